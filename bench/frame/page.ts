// Plays the scene that the address names, for one contestant, in a browser.

import havok from '@babylonjs/havok/lib/esm/HavokPhysics.wasm?url'
import ammo from 'ammojs-typed/ammo.wasm.wasm?url'
import physx from 'physx-js-webidl/physx-js-webidl.wasm?url'
import type { WasmName } from './engine.js'
import { isName } from './engines/index.js'
import { Player } from './player.js'

const query = new URLSearchParams(location.search)
const name = query.get('name') ?? ''
if (!isName(name)) throw new Error(`No contestant is called ${name}`)
const readWasm = async (wasm: WasmName) => (await fetch({ ammo, havok, physx }[wasm])).arrayBuffer()
Object.assign(globalThis, { starting: Player.start(query.get('scene') ?? '', name, readWasm) })
