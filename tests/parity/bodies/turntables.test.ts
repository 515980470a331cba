import { addEntity } from 'bitecs'
import { expect, test } from 'vitest'
import { box, type Context, capsule, createContext, cylinder, onEachBackend, type Spawn } from '../context.js'

/** Sets a rider down at `radius` along X, with the speed of the place under it. */
function ride({ spawn }: Context, rate: number, radius: number, height: number, rider: Spawn) {
  const body = { linearVelocity: [0, 0, -rate * radius], angularVelocity: [0, rate, 0], ...rider.body }
  return spawn({ ...rider, position: [radius, height, 0], body })
}

/** Metres that the furthest of the riders moves on the table in 30 s, after a second to settle. */
function drift({ run, position, rotation }: Context, table: number, riders: number[], tickRate: number) {
  function places() {
    const [, y, , w] = rotation(table)
    const angle = 2 * Math.atan2(y, w)
    return riders.map((rider) => {
      const [x, , z] = position(rider)
      return [x * Math.cos(angle) - z * Math.sin(angle), x * Math.sin(angle) + z * Math.cos(angle)]
    })
  }
  run(tickRate)
  const start = places()
  run(30 * tickRate)
  return Math.max(...places().map(([x, z], index) => Math.hypot(x - start[index][0], z - start[index][1])))
}

const TABLES = [
  { rate: 1, radius: 1.3, half: 0.25, tickRate: 60 },
  { rate: -1, radius: 3, half: 0.25, tickRate: 30 },
  { rate: 2, radius: 0.8, half: 0.1, tickRate: 30 },
  { rate: 3.5, radius: 0.12, half: 0.02, tickRate: 60 },
  { rate: 0.2, radius: 20, half: 1, tickRate: 60 },
  { rate: 1.5, radius: 1.5, half: 0.25, tickRate: 120 },
]

onEachBackend('turntables', (backend) => {
  test.each(TABLES)(
    'a crate keeps its place $radius m out at $rate rad/s and $tickRate Hz',
    async ({ rate, radius, half, tickRate }) => {
      const context = await createContext(backend, { tickRate })
      const body = { motion: 'kinematic' as const, angularVelocity: [0, rate, 0] }
      const table = context.spawn({ shape: cylinder(2 * radius, 0.1), position: [0, -0.1, 0], body })
      const crate = ride(context, rate, radius, half, { shape: box(half) })
      const drum = ride(context, rate, -radius, half, { shape: cylinder(half, half) })
      expect(drift(context, table, [crate, drum], tickRate)).toBeLessThan(0.02)
    },
  )

  test('so do a crate on another, and a body that cannot turn', async () => {
    const context = await createContext(backend)
    const riders = [
      ride(context, 1, 1.5, 0.1, { shape: box(0.6, 0.1, 0.6) }),
      ride(context, 1, 1.85, 0.35, { shape: box(0.15) }),
      ride(context, 1, -2, 0.75, { shape: capsule(), body: { lockRotation: [true, true, true] } }),
    ]
    const body = { motion: 'kinematic' as const, angularVelocity: [0, 1, 0] }
    const table = context.spawn({ shape: box(3, 0.1, 3), position: [0, -0.1, 0], body })
    expect(drift(context, table, riders, 60)).toBeLessThan(0.02)
  })

  test('so does a crate on a dynamic turntable', async () => {
    const context = await createContext(backend)
    const body = { mass: 5000, angularVelocity: [0, 1, 0], angularDamping: 0 }
    const table = context.spawn({ shape: cylinder(2, 0.1), position: [0, -0.1, 0], body })
    addEntity(context.world, context.Joint.with({ type: 'hinge', a: table, b: null, axis: [0, 1, 0] }))
    const crate = ride(context, 1, 1.3, 0.25, { shape: box(0.25), body: { mass: 20 } })
    expect(drift(context, table, [crate], 60)).toBeLessThan(0.02)
    expect(context.spin(table)[1]).toBeGreaterThan(0.95)
  })

  test('a crate slides off when friction cannot hold it', async () => {
    const context = await createContext(backend)
    const body = { motion: 'kinematic' as const, angularVelocity: [0, 2.2, 0] }
    context.spawn({ shape: cylinder(2, 0.1), position: [0, -0.1, 0], body })
    const crate = ride(context, 2.2, 1.3, 0.1, { shape: box(0.25, 0.1, 0.25) })
    context.run(240)
    expect(context.position(crate)[1]).toBeLessThan(-1)
  })
})
