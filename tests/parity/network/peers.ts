import {
  applyState,
  type Backend,
  type CaptureOptions,
  captureState,
  decodeState,
  encodeState,
  findByNetworkId,
  getNetworkId,
  type NetworkState,
  type PhysicsOptions,
} from '@bitphys/core'
import { addEntity, removeEntity } from 'bitecs'
import { createContext } from '../context.js'

/** Two worlds whose entity ids differ, and a line that loses nothing. */
export async function createPeers(backend: Backend, options: Partial<PhysicsOptions> = {}, clientBackend = backend) {
  const server = await createContext(backend, options)
  const client = await createContext(clientBackend, options)
  // Ids are handed out again in reverse.
  for (const entity of Array.from({ length: 50 }, () => addEntity(client.world))) removeEntity(client.world, entity)
  let sent: NetworkState | undefined
  let received: NetworkState | undefined

  /** The server's state as the client has it, sent as its difference from the last. */
  function transmit(captureOptions?: CaptureOptions) {
    const state = captureState(server.physics, captureOptions)
    const bytes = encodeState(state, sent)
    const baseline = received
    sent = state
    received = decodeState(client.physics, bytes, () => baseline)
    return { state: received, bytes }
  }

  return {
    server,
    client,
    transmit,
    /** Transmits and applies. */
    sync(captureOptions?: CaptureOptions) {
      const { state, bytes } = transmit(captureOptions)
      return { state, bytes, differed: applyState(client.physics, state) }
    },
    /** The client's entity for one of the server's, or 0. */
    twin: (entity: number) => findByNetworkId(client.physics, getNetworkId(server.physics, entity) ?? -1) ?? 0,
    runBoth(ticks: number) {
      server.run(ticks)
      client.run(ticks)
    },
  }
}

export type Peers = Awaited<ReturnType<typeof createPeers>>
