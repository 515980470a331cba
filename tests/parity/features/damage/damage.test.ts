import { type Backend, installProjectiles, type Shape } from '@bitphys/core'
import { addComponent, addEntity } from 'bitecs'
import { expect, test } from 'vitest'
import {
  box,
  capsule,
  cylinder,
  expectNear,
  NO_GRAVITY,
  onEachBackend,
  type Spawn,
  sphere,
  turn,
} from '../../context.js'
import { createArena } from './damage-arena.js'

const RATES = [30, 60, 144, 240]
const PHASES = [0, 1, 2, 3, 4, 5].map((phase) => phase / 6)
const GRAVITY = 9.81

const FLOOR_MESH: Shape = {
  type: 'mesh',
  vertices: [-1, 0, -1, 1, 0, -1, 1, 0, 1, -1, 0, 1],
  indices: [0, 2, 1, 0, 3, 2],
}
const LEGS = [-0.4, 0.4].flatMap((x) => [-0.4, 0.4].map((z) => [x, -0.25, z]))

type Arena = Awaited<ReturnType<typeof createArena>>

/** Each makes a floor whose top is at y = 0 around `x`. */
const floors = {
  'a box': ({ spawn }: Arena, x: number) => spawn({ shape: box(1, 0.5, 1), position: [x, -0.5, 0] }),
  'two triangles': ({ spawn }: Arena, x: number) => spawn({ shape: FLOOR_MESH, position: [x, 0, 0] }),
  'two tiles': ({ spawn }: Arena, x: number) => {
    for (const side of [-0.25, 0.75]) spawn({ shape: box(0.5, 0.5, 1), position: [x + side, -0.5, 0] })
  },
}

/** Each makes a body of 10 kg that reaches 0.5 m below its entity. */
const fallers = {
  'a box': ({ victim }: Arena, options: Spawn) => victim({ ...options, shape: box() }),
  'a ball': ({ victim }: Arena, options: Spawn) => victim({ ...options, shape: sphere() }),
  'four colliders': ({ victim, spawn }: Arena, options: Spawn) => {
    const table = victim(options)
    for (const position of LEGS) spawn({ parent: table, shape: box(0.1, 0.25, 0.1), position })
    return table
  },
}

/** Lands bodies at every rate and phase, and returns the impulses of each one's damage. */
async function land(backend: Backend, floor: keyof typeof floors, faller: keyof typeof fallers, speed: number) {
  const impulses: number[][] = []
  for (const tickRate of RATES) {
    const arena = await createArena(backend, { tickRate, gravity: [0, 0, 0] })
    const bodies = PHASES.map((phase, index) => {
      floors[floor](arena, index * 4)
      const position = [index * 4, 0.55 + (phase * speed) / tickRate, 0]
      return fallers[faller](arena, { position, body: { mass: 10, linearVelocity: [0, -speed, 0] } })
    })
    arena.run(tickRate / 3)
    impulses.push(...bodies.map(arena.amountsOf))
  }
  return impulses
}

onEachBackend('impact damage', (backend) => {
  test('is (impulse − minImpulse) × damagePerImpulse, and its event describes the blow', async () => {
    const { victim, spawn, run, damages, Health } = await createArena(backend, NO_GRAVITY)
    const wall = victim({ shape: box(0.5, 2, 2), position: [2, 0, 0] }, { minImpulse: 20, damagePerImpulse: 2 })
    const ball = spawn({ shape: sphere(), collider: { layer: 'rock' }, body: { mass: 10, linearVelocity: [5, 0, 0] } })
    run(60)
    expect(damages).toHaveLength(1)
    const [event] = damages
    expect(event).toMatchObject({ entity: wall, collider: wall, source: ball, sourceBody: ball, sourceLayer: 'rock' })
    expectNear([event.amount, event.impulse, event.approachSpeed], [60, 50, 5], 0.01)
    expectNear([...event.normal, ...event.sourceVelocity, ...event.velocity], [1, 0, 0, 5, 0, 0, 0, 0, 0], 0.001)
    expectNear(event.point, [1.5, 0, 0], 0.09)
    expectNear(Health.current[wall], 1e9 - 60, 0.01)
  })

  test.each([4, 150])('follows the restitution of the pair, by its combine rule, at %d m/s', async (speed) => {
    const { victim, spawn, run, amountsOf } = await createArena(backend, NO_GRAVITY)
    const walls = ([null, 'average', 'min', 'multiply', 'max'] as const).map((restitutionCombine, z) => {
      const body = { mass: 2, linearVelocity: [speed, 0, 0] }
      spawn({ shape: sphere(0.1), position: [-0.5, 0, z], collider: { restitution: 0.8, restitutionCombine }, body })
      return victim({ shape: box(0.1), position: [0, 0, z], collider: { restitution: 0.3 } })
    })
    run(20)
    const restitutions = walls.flatMap(amountsOf).map((amount) => amount / (2 * speed) - 1)
    expectNear(restitutions, [0.8, 0.55, 0.3, 0.24, 0.8], 0.01)
  })

  test.each([
    ['a box', 'a box', 5],
    ['a box', 'two triangles', 5],
    ['a box', 'two tiles', 5],
    ['a box', 'two tiles', 40],
    ['a ball', 'two triangles', 5],
    ['a ball', 'a box', 300],
    ['four colliders', 'a box', 5],
    ['four colliders', 'two tiles', 40],
  ] as const)('%s on %s at %d m/s counts once and equally, at any rate and phase', async (faller, floor, speed) => {
    for (const impulses of await land(backend, floor, faller, speed)) expectNear(impulses, 10 * speed, 0.1 * speed)
  })

  test.each([
    ['a box', box(), 0],
    ['a ball', sphere(0.1), 0],
    ['a cylinder', cylinder(), 0],
    ['a box tilted by 1°', box(), 0.0175],
    ['a box tilted by 8°', box(), 0.14],
  ])('%s that falls about a metre is hurt once, by its speed at the floor', async (_, shape, tilt) => {
    const half = shape.type === 'sphere' ? shape.radius : 0.5 * (Math.cos(tilt) + Math.sin(tilt))
    const masses: number[] = []
    for (const tickRate of RATES) {
      const { victim, ground, run, amountsOf } = await createArena(backend, { tickRate })
      ground()
      const heights = PHASES.map((phase) => 1 + phase * 0.15)
      const rotation = turn([0, 0, 1], tilt)
      const bodies = heights.map((y, x) =>
        victim({ shape, rotation, position: [x * 3, half + y, 0], body: { mass: 10 } }),
      )
      run(tickRate)
      for (const [index, body] of bodies.entries()) {
        expect(amountsOf(body)).toHaveLength(1)
        masses.push(amountsOf(body)[0] / Math.sqrt(2 * GRAVITY * heights[index]))
      }
    }
    expect(Math.max(...masses) / Math.min(...masses), `${masses}`).toBeLessThan(1.05)
    if (tilt < 0.1) expectNear(masses[0], 10, 0.2)
  })

  test.each([30, 60, 240])('resting, loads, rolling, sliding and waking do none at %d Hz', async (tickRate) => {
    const { victim, spawn, run, damages, physics } = await createArena(backend, { tickRate })
    victim({ shape: box(200, 0.5, 200), position: [0, -0.5, 0] })
    for (const [index, load] of [1, 10, 30].entries()) {
      victim({ shape: box(), position: [index * 3, 0.5, 10], body: { mass: 1000 } })
      victim({ shape: box(), position: [index * 3, 1.5, 10], body: { mass: 1000 * load } })
    }
    for (let level = 0; level < 5; level++)
      victim({ shape: box(), position: [-5, 0.5 + level, 10], body: { mass: 5000 } })
    const rolling = { mass: 5000, linearVelocity: [20, 0, 0], angularVelocity: [0, 0, -40] }
    victim({ shape: sphere(), position: [0, 0.5, 0], body: rolling })
    victim({ shape: cylinder(), rotation: turn([1, 0, 0], Math.PI / 2), position: [0, 0.5, 3], body: rolling })
    victim({ shape: box(), position: [0, 0.5, 6], body: { mass: 5000, linearVelocity: [20, 0, 0] } })
    const cells = { type: 'heightfield', heights: new Float32Array(200 * 20), columns: 200, rows: 20 } as const
    spawn({ shape: cells, position: [0, 5, -30] })
    victim({ shape: sphere(), position: [-90, 5.5, -30], body: rolling })
    victim({ shape: box(), position: [-90, 5.5, -33.3], body: { mass: 5000, linearVelocity: [20, 0, 0] } })
    run(2 * tickRate)
    physics.configure({ gravity: [0, -9.9, 0] })
    run(tickRate)
    expect(damages.map(({ point, approachSpeed }) => ({ point, approachSpeed }))).toEqual([])
  })

  test.each([30, 60, 240])(
    'a load that the engine cannot hold up sinks in without a strike at %d Hz',
    async (tickRate) => {
      const { victim, ground, run, damages, listen, velocity } = await createArena(backend, { tickRate })
      ground()
      victim({ shape: box(), position: [0, 0.5, 0], body: { mass: 1 } })
      const load = victim({ shape: box(), position: [0, 1.5, 0], body: { mass: 100_000_000 } })
      const log = listen()
      run(tickRate * 0.2)
      expect(velocity(load)[1]).toBeLessThan(tickRate < 240 ? -1 : -0.4)
      expect(log.strikes()).toEqual([])
      expect(damages).toEqual([])
    },
  )

  test('a pole that lands on its end and then topples is hurt twice, alike at every rate', async () => {
    const falls: number[] = []
    for (const tickRate of RATES) {
      const { victim, ground, run, amountsOf } = await createArena(backend, { tickRate })
      ground({ friction: 1 })
      const pose = { position: [0, 1.3, 0], rotation: turn([0, 0, 1], 0.15) }
      const pole = victim(
        { ...pose, shape: capsule(0.05, 1), collider: { friction: 1 }, body: { mass: 10 } },
        { minSpeed: 1.5 },
      )
      run(2 * tickRate)
      expect(amountsOf(pole)).toHaveLength(2)
      falls.push(amountsOf(pole)[1])
    }
    // Hinged at its foot, its middle would come down at √(3 g L) / 2. The foot slips, which takes a little off that.
    for (const fall of falls) expectNear(fall, 5 * Math.sqrt(3 * GRAVITY * 2), 4)
    expect(Math.max(...falls) / Math.min(...falls), `${falls}`).toBeLessThan(1.05)
  })

  test('a fast shot, a kinematic paddle and a projectile follow one rule', async () => {
    const { victim, spawn, run, amountsOf, physics, world, Transform } = await createArena(backend, NO_GRAVITY)
    const rule = { minImpulse: 10, damagePerImpulse: 0.5 }
    const [shot, batted, sniped] = [0, 5, 10].map((z) =>
      victim({ shape: box(), position: [5, 0, z], body: { mass: 4 } }, rule),
    )
    spawn({ shape: sphere(0.02), body: { mass: 1, linearVelocity: [150, 0, 0] } })
    spawn({ shape: box(0.05, 1, 1), position: [0, 0, 5], body: { motion: 'kinematic', linearVelocity: [30, 0, 0] } })
    const bullet = installProjectiles(physics).Projectile.with({ mass: 1, velocity: [150, 0, 0] })
    addComponent(world, addEntity(world, Transform.with({ position: [0, 0, 10] })), bullet)
    run(30)
    // 0.8 kg × 150 m/s, and 4 kg × 30 m/s.
    for (const target of [shot, batted, sniped]) expectNear(amountsOf(target), (120 - 10) * 0.5, 0.5)
  })

  test('a ball that rattles between two walls strikes each time', async () => {
    const { victim, spawn, run, amountsOf } = await createArena(backend, NO_GRAVITY)
    for (const x of [-1, 1]) spawn({ shape: box(0.4, 2, 2), position: [x, 0, 0] })
    const ball = victim({
      shape: sphere(0.1),
      collider: { restitution: 0.9 },
      body: { mass: 1, linearVelocity: [25, 0, 0] },
    })
    run(11)
    expectNear(
      amountsOf(ball),
      [0, 1, 2, 3].map((bounce) => 1.9 * 25 * 0.9 ** bounce),
      0.5,
    )
  })
})
