// Races the scene that the address names, in a browser.

import ammoWasm from 'ammojs-typed/ammo.wasm.wasm?url'
import { ammoSettings } from './ammo.js'
import { race } from './race.js'

const query = new URLSearchParams(location.search)
ammoSettings.locateFile = () => ammoWasm
const only = new RegExp(query.get('only') ?? '.')
Object.assign(globalThis, { results: race(query.get('scene') ?? '', { turns: 10, only }) })
