import { Client } from '../net/client.js'
import { BUTTONS, TICK_RATE } from '../net/game.js'
import { Line } from '../net/line.js'
import { Server } from '../net/server.js'
import { showWorld } from '../net/view.js'
import { defineScene, type Pad, WASD } from '../stage/scene.js'

/** For each client, the button of each key. */
const KEYS: Record<string, keyof typeof BUTTONS>[] = [
  { KeyW: 'up', KeyS: 'down', KeyA: 'left', KeyD: 'right', Space: 'jump', KeyF: 'throw' },
  { ArrowUp: 'up', ArrowDown: 'down', ArrowLeft: 'left', ArrowRight: 'right', Period: 'jump', Comma: 'throw' },
]
const PADS: Pad[] = [
  { hint: 'Orange plays on the left,', stick: WASD, buttons: { Space: 'jump', KeyF: 'throw' } },
  {
    hint: 'and teal on the right.',
    stick: { up: 'ArrowUp', left: 'ArrowLeft', down: 'ArrowDown', right: 'ArrowRight' },
    buttons: { Period: 'jump', Comma: 'throw' },
  },
]
const { up, down, left, right, jump } = BUTTONS
/** Until its keys are used, a player holds each of these in turn. */
const ROUTINE = [
  up,
  BUTTONS.throw,
  left,
  up + jump,
  right,
  up + BUTTONS.throw,
  down,
  down + right,
  down + jump,
  left,
  0,
]
/** Seconds. */
const ROUTINE_STEP = 0.4

export default defineScene({
  title: 'Multiplayer',
  description:
    'A server and two clients, each with a world of its own. A client predicts, so its player answers at once, and ' +
    'rewinds when the server disagrees. Push the crates, and break the wall with a ball.',
  hint: 'Orange: W A S D, Space to jump, F to throw. Teal: the arrows, full stop to jump, comma to throw.',
  camera: { position: [0, 10.5, 7], target: [0, 0, 0.8] },
  shadowReach: 10,
  tickRate: TICK_RATE,
  settings: { delay: 80, loss: 5 },
  controls: {
    delay: { label: 'delay (ms)', min: 0, max: 300, step: 10 },
    loss: { label: 'loss (%)', min: 0, max: 50, step: 1 },
  },

  async build(stage, settings) {
    const random = (): number => stage.random()
    const peers = [await stage.addPeer(), await stage.addPeer()]
    const views = [stage, ...peers].map(showWorld)
    const server = new Server(stage.physics)
    const seats = peers.map(({ physics }, slot) => {
      const toClient = new Line<Uint8Array>(settings, random, (bytes) => client.receive(bytes))
      const connection = server.connect(toClient.send)
      const toServer = new Line<string>(settings, random, (text) => connection?.receive(text))
      const client = new Client(physics, toServer.send)
      return { client, toClient, toServer, keys: KEYS[slot], isPlayed: false }
    })

    /** Each count of both clients for the last second. */
    let rates = seats.map(({ client }) => ({ ...client.counts }))
    stage.every(1, () => {
      rates = seats.map(({ client }) => ({ ...client.counts }))
      for (const { client } of seats) Object.assign(client.counts, { states: 0, corrections: 0, bytes: 0 })
    })

    return {
      panes: [
        { title: 'Orange', stage: peers[0] },
        { title: 'Server', stage },
        { title: 'Teal', stage: peers[1] },
      ],
      frame(seconds) {
        for (const [slot, { client, toClient, toServer, keys, isPlayed }] of seats.entries()) {
          const held = Array.from(stage.keys, (code) => BUTTONS[keys[code]] ?? 0).reduce(
            (sum, button) => sum | button,
            0,
          )
          const step = Math.floor(stage.time / ROUTINE_STEP) + 3 * slot
          client.input = isPlayed ? held : ROUTINE[step % ROUTINE.length]
          toClient.advance(seconds)
          client.update(seconds)
          toServer.advance(seconds)
        }
      },
      draw() {
        for (const draw of views) draw()
      },
      key(code) {
        for (const seat of seats) seat.isPlayed ||= code in seat.keys
      },
      pads: PADS,
      click() {},
      readouts: {
        'ticks ahead': () => seats.map(({ client }) => client.physics.ticks - stage.physics.ticks).join(', '),
        'rewinds/s': () => rates.map(({ corrections }) => corrections).join(', '),
        'kB/s received': () => rates.map(({ bytes }) => (bytes / 1000).toFixed(1)).join(', '),
      },
    }
  },
})
