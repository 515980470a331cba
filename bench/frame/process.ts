// Plays one scene for one contestant, in a process of its own. A number asks for a turn, and 0 for the outcome.

import { isName } from './engines/index.js'
import { Player } from './player.js'
import { readWasm } from './read-wasm.js'

const [scene, name] = process.argv.slice(2)
if (!isName(name)) throw new Error(`No contestant is called ${name}`)
const player = await Player.start(scene, name, readWasm)
process.on('message', (frames: number) => {
  if (frames > 0) player.takeTurn(frames)
  process.send?.(frames > 0 ? {} : player.finish())
})
// Workers would keep it alive.
process.on('disconnect', () => process.exit())
process.send?.({})
