import * as check from '../../base/checks.js'
import { PhysicsError } from '../../base/errors.js'
import { asWorkerError, cannotSend, unpackError } from '../errors.js'
import type { Frame, GameTypes, ToPage, ToWorker } from '../messages.js'
import { Channel, type Port } from '../port.js'
import { Connection } from './connection.js'
import type { RemotePhysics } from './remote-physics.js'

/** What `connectPhysics` takes. */
export interface ConnectOptions<Game extends GameTypes = GameTypes> {
  /** A copy goes to the worker's `create` and `setup`. */
  data?: Game['data']
  /** Gets the worker's errors as they arrive, and those of the page's callbacks. Without it `update` throws them. */
  onError?: (error: PhysicsError) => void
}

/**
 * Starts the world of a worker that calls `hostPhysics`. It resolves when the worker's `setup` has finished. If anything
 * fails before that, it rejects and ends the worker.
 */
export function connectPhysics<Game extends GameTypes = GameTypes>(
  port: Port,
  options: ConnectOptions<Game> = {},
): Promise<RemotePhysics<Game>> {
  return new Promise((resolve, reject) => {
    const channel = new Channel<ToPage<Game>, ToWorker<Game>>(port, 'connectPhysics: port')
    const { onError } = check.settings<{ data: unknown; onError: (error: PhysicsError) => void }>({
      data: (value) => value,
      onError: check.callback,
    })(options, 'connectPhysics')
    const early: Frame<Game>[] = []
    let connection: Connection<Game> | undefined

    function fail(error: PhysicsError): void {
      if (connection) connection.report(error)
      else {
        channel.post({ bitphys: 'dispose' })
        channel.close()
        reject(error)
      }
    }

    function start(): void {
      try {
        channel.post({ bitphys: 'start', data: options.data })
      } catch (cause) {
        fail(cannotSend('connectPhysics.data', options.data, cause))
      }
    }

    function end(): void {
      channel.close()
      if (connection) connection.hasEnded = true
    }

    channel.onUncaught((thrown) => fail(asWorkerError(thrown)))
    channel.onClose(() => {
      end()
      fail(new PhysicsError('worker-failed', 'The worker has ended'))
    })
    channel.onMessage((message) => {
      switch (message.bitphys) {
        case 'hello':
          return start()
        case 'ready':
          connection = new Connection(channel, message, onError)
          for (const frame of early.splice(0)) connection.receive(frame)
          return resolve(connection.remote)
        case 'frame':
          return connection ? connection.receive(message) : early.push(message)
        case 'error':
          return fail(unpackError(message.error))
        case 'ended':
          end()
          return reject(new PhysicsError('disposed', 'The worker disposed its physics before the page had connected'))
      }
    })
    start()
  })
}
