import {
  applyState,
  type Backend,
  captureState,
  decodeState,
  encodeState,
  getStateHash,
  installScenes,
  NotReplicated,
  PhysicsError,
  saveScene,
  setNetworkId,
} from '@bitphys/core'
import { addComponent, addEntity, query } from 'bitecs'
import { describe, expect, it } from 'vitest'
import { HUMANOID } from '../../golden/scenes/ragdolls.js'
import { backends, box, type Context, createContext, onEachBackend, seededRandom, sphere } from '../context.js'
import { installEverything } from '../scene/scene-fixture.js'
import { createPeers } from './peers.js'

const STRESS = Number(process.env.STRESS ?? 1)

/** A client that is in step with a small world, which has since moved on. */
async function createGame(backend: Backend) {
  const peers = await createPeers(backend, { onError() {} })
  const { server, client } = peers
  const { Character, Health, Joint } = installEverything(server.physics)
  installEverything(client.physics)
  server.ground()
  const [a, b] = [0, 1].map((x) => server.spawn({ shape: box(0.3), position: [x, 2, 0], body: {} }))
  addEntity(server.world, Joint.with({ type: 'hinge', a, b, limits: [-1, 1] }))
  const hero = addEntity(
    server.world,
    server.Transform.with({ position: [3, 0, 0] }),
    Character.with({ move: [1, 0, 0] }),
    Health,
  )
  server.run(2)
  const baseline = peers.sync().state
  server.spawn({ shape: { type: 'compound', children: [{ shape: sphere() }] }, position: [0, 5, 0], body: {} })
  server.run(5)
  client.run(5)
  return {
    ...peers,
    hero,
    receive: (bytes: Uint8Array) =>
      applyState(
        client.physics,
        decodeState(client.physics, bytes, () => baseline),
      ),
  }
}

function fingerprintOf({ physics }: Context) {
  return [getStateHash(physics), physics.ticks, JSON.stringify(saveScene(physics))]
}

function expectRefusal(context: Context, act: () => unknown, message: string | RegExp) {
  const before = fingerprintOf(context)
  expect(act).toThrow(PhysicsError)
  expect(act).toThrow(message)
  expect(fingerprintOf(context)).toEqual(before)
}

const varint = (value: number): number[] =>
  value < 128 ? [value] : [128 + (value % 128), ...varint(Math.floor(value / 128))]
/** Stands for the version that is written today. */
const VERSION = -1
/** The start of a state with the serial 9 whose baseline is the first, and whose header is that one's. */
const START = [0xb9, VERSION, 9, 8, 0, 0]
/** The same, and then one change, to the first crate. */
const CRATE = [...START, 1, ...varint(1_000_001)]
const NAN = [0, 0, 0xc0, 0x7f]

// These are refused before any engine is involved.
describe('bytes that are malformed', () => {
  const [backend] = backends

  it('are refused wherever they are cut off, and with anything after their end', async () => {
    const { server, client, transmit, receive } = await createGame(backend)
    for (const bytes of [transmit().bytes, encodeState(captureState(server.physics))]) {
      for (let length = 0; length < bytes.length; length++) {
        expect(() => receive(bytes.subarray(0, length))).toThrow('it is cut off')
      }
      expectRefusal(client, () => receive(Uint8Array.of(...bytes, 0)), '1 bytes follow its end')
      expect(receive(bytes)).toBe(bytes[3] !== 0)
    }
  })

  it.each<[string, number[], string]>([
    ['another format', [...Buffer.from('{"nodes":[]}')], 'not bytes from encodeState'],
    ['another version', [0xb9, 1, 1, 0, 0], 'of version 1, and this bitphys reads version'],
    ['an unknown baseline', [0xb9, VERSION, 9, 3, 0, 0, 0], 'the serial 6 as its baseline'],
    ['a huge tick', [0xb9, VERSION, 9, 8, ...varint(2 ** 40), 0, 0], 'too high for a tick'],
    ['a huge count of entities', [...START, ...varint(2 ** 50)], '0 bytes left for 1125899906842624 items'],
    ['a huge list', [...CRATE, 64, 9, ...varint(2 ** 32)], 'bytes left for 4294967296 items'],
    ['an endless number', [...START, ...Array(99).fill(255)], 'too large'],
    ['endless nesting', [...CRATE, 64, ...Array(50_000).fill([9, 1]).flat()], 'more than 136 levels'],
    ['an unknown entity', [...START, 1, 7, 16], 'the entity 7 is neither described nor in the baseline'],
    ['the removal of an unknown entity', [...START, 1, 7, 128], 'neither described'],
    ['a NaN', [...CRATE, 64, 5, ...NAN], 'a number is NaN'],
    ['a rotation of length 0', [...CRATE, 16 + 2, 0, 0, 0, ...varint(79_999)], 'a rotation has the length 0'],
    ['a position out of range', [...CRATE, 16 + 1, ...varint(2 ** 52), 0, 0], 'out of range'],
    ['sleep without a body', [...CRATE, 32], 'bad flags'],
    [
      'a parent that does not exist',
      [...CRATE, 64, 10, 1, 1, 6, ...Buffer.from('parent'), 16 + 14],
      'parent must be the network id of an entity',
    ],
    [
      'an entity that is its own parent',
      [...CRATE, 64, 10, 1, 1, 6, ...Buffer.from('parent'), ...varint(16 + 2_000_002)],
      'hierarchy',
    ],
  ])('are refused with %s', async (_, bytes, message) => {
    const { server, client, receive } = await createGame(backend)
    const version = encodeState(captureState(server.physics))[1]
    expectRefusal(client, () => receive(Uint8Array.from(bytes, (byte) => (byte === VERSION ? version : byte))), message)
  })
})

onEachBackend('bad bytes', (backend) => {
  it.each<[string, unknown, string | RegExp]>([
    ['Health', { max: -1 }, 'Health.max must be a positive'],
    ['Collider', { shape: 5 }, 'the hash of a shape that the state has'],
    ['Joint', { type: 'fixed', a: 77 }, 'the network id of an entity that the state or this world has, but is 77'],
    ['Mana', 3, "there is no component 'Mana'"],
    // Only the entity can refuse this, after the others have been changed.
    ['Character', { radius: 2 }, /network id \d+: Character.height must be at least twice the radius/],
  ])('are refused whole with a bad %s', async (name, stored, message) => {
    const { server, client, hero, transmit, receive } = await createGame(backend)
    const tag = {}
    addComponent(server.world, hero, tag)
    installScenes(server.physics).addCodec({ name, component: tag, write: () => stored, read: () => () => {} })
    const { bytes } = transmit()
    expectRefusal(client, () => receive(bytes), message)
  })

  it('are refused for more entities than fit, for a level that is missing, and inside a tick', async () => {
    const { server, client, transmit, receive } = await createGame(backend)
    const small = await createContext(backend, { maxEntities: 20 })
    const level = server.spawn({ shape: box() })
    addComponent(server.world, level, NotReplicated)
    setNetworkId(server.physics, level, 3)
    const { Ragdoll, Joint } = installEverything(server.physics)
    const whole = () => decodeState(small.physics, encodeState(captureState(server.physics)))
    for (let count = 0; count < 17; count++) addEntity(small.world)
    expectRefusal(small, () => applyState(small.physics, whole()), 'needs 23 entities, but maxEntities is 20')
    addEntity(server.world, server.Transform, Ragdoll.with({ definition: HUMANOID }))
    server.run(1)
    expectRefusal(small, whole, 'more entities than maxEntities')

    const state = captureState(server.physics)
    let thrown: unknown
    client.physics.onTick(() => {
      try {
        applyState(client.physics, state)
      } catch (error) {
        thrown = error
      }
    })
    client.run(1)
    expect(thrown).toMatchObject({ code: 'invalid-state' })
    addEntity(server.world, Joint.with({ type: 'point', a: query(server.world, [server.Rigidbody])[0], b: level }))
    const { bytes } = transmit()
    expectRefusal(client, () => receive(bytes), 'but is 3')
  })

  it('either apply or leave no trace, with any bytes changed at random', async () => {
    const { server, client, transmit, receive } = await createGame(backend)
    const messages = [transmit().bytes, encodeState(captureState(server.physics))]
    const random = seededRandom(7)
    const outcomes = { refused: 0, applied: 0 }
    let hash = getStateHash(client.physics)
    for (let trial = 0; trial < 400 * STRESS; trial++) {
      const bytes = messages[trial % 2].slice()
      for (let left = 1 + random() * 2; left >= 1; left--) bytes[Math.floor(random() * bytes.length)] = random() * 256
      try {
        receive(bytes)
      } catch (error) {
        expect(error).toBeInstanceOf(PhysicsError)
        expect(getStateHash(client.physics)).toBe(hash)
        outcomes.refused++
        continue
      }
      outcomes.applied++
      client.run(2)
      for (const entity of query(client.world, [client.Transform])) {
        expect([...client.position(entity), ...client.rotation(entity)].every(Number.isFinite)).toBe(true)
      }
      receive(messages[1])
      hash = getStateHash(client.physics)
    }
    expect(Math.min(outcomes.refused, outcomes.applied)).toBeGreaterThan(20)
  }, 120_000)
})
