import type { World } from 'bitecs'
import { onDispose, type Physics } from '../../api/index.js'
import { internals, simulationOf } from '../../api/physics.js'
import { Callbacks } from '../../base/callbacks.js'
import * as check from '../../base/checks.js'
import { asWorkerError, createFaults, packError } from '../errors.js'
import type { Frame, GameTypes, ToPage, ToWorker } from '../messages.js'
import { Channel, type Port } from '../port.js'
import { FrameWriter } from './frame-writer.js'
import { createHost, type PhysicsHost } from './physics-host.js'
import { Ticker } from './ticker.js'

/** How a worker makes its world. Both get the `data` that the page gave to `connectPhysics`. */
export interface HostOptions<Game extends GameTypes = GameTypes, W extends World = World> {
  /** Returns what `createPhysics` returns. */
  create(data: Game['data']): Physics<W> | Promise<Physics<W>>
  /** Adds the game's entities and systems. The page connects when it has finished. */
  setup(host: PhysicsHost<Game, W>, data: Game['data']): unknown
}

/** Runs a world for the page at the other end of `port`: the worker's `self`, or in Node its `parentPort`. */
export function hostPhysics<Game extends GameTypes = GameTypes, W extends World = World>(
  port: Port,
  options: HostOptions<Game, W>,
): void {
  const channel = new Channel<ToWorker<Game>, ToPage<Game>>(port, 'hostPhysics: port')
  const given = check.settings<HostOptions<Game, W>>({ create: check.callback, setup: check.callback })(
    options,
    'hostPhysics',
  )
  const create = check.required(given.create, 'hostPhysics.create')
  const setup = check.required(given.setup, 'hostPhysics.setup')
  const faults = createFaults(report)
  const inputs = new Callbacks<Game['input']>('onInput', faults)
  let hasStarted = false
  let hasEnded = false
  let physics: Physics<W> | undefined
  let ticker: Ticker<Game> | undefined

  function report(thrown: unknown): void {
    const error = asWorkerError(thrown)
    for (const each of [error, ...error.others]) channel.post({ bitphys: 'error', error: packError(each) })
  }

  function post(frame: Frame<Game>): void {
    channel.post(frame, [frame.buffer])
  }

  async function start(data: Game['data']): Promise<void> {
    hasStarted = true
    const created = await create(data)
    if (!internals.has(created)) check.refuse('The result of hostPhysics.create', 'a physics', created)
    physics = created
    // A promise waits for the game's own `onDispose` callbacks, which may send events.
    onDispose(physics, () => void Promise.resolve().then(end))
    if (hasEnded) return physics.dispose()
    const writer = new FrameWriter<Game>(physics)
    await setup(createHost(physics, writer, inputs), data)
    const { options, slots } = simulationOf(physics)
    const { maxEntities, maxFrameTime } = options
    ticker = new Ticker(physics, writer, post, report)
    ticker.advance({ time: 0, poll: true, buffers: [], lists: [] })
    channel.post({ bitphys: 'ready', maxEntities, maxFrameTime, slotMask: slots.mask })
  }

  function end(): void {
    if (hasEnded) return
    hasEnded = true
    try {
      physics?.dispose()
    } catch (thrown) {
      report(thrown)
    }
    ticker?.flush()
    channel.post({ bitphys: 'ended' })
    channel.stopListening()
  }

  function fail(thrown: unknown): void {
    report(thrown)
    end()
  }

  channel.onUncaught(report)
  channel.onClose(end)
  channel.onMessage((message) => {
    switch (message.bitphys) {
      case 'start':
        if (!hasStarted) start(message.data).catch(fail)
        break
      case 'input':
        inputs.run(message.input)
        faults.deliver()
        break
      case 'advance':
        ticker?.advance(message)
        break
      case 'dispose':
        end()
    }
  })
  channel.post({ bitphys: 'hello' })
}
