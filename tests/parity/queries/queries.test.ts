import { castShape, createCaster, overlapShape, raycast, raycastAll, teleport } from '@bitphys/core'
import { addComponent, removeEntity } from 'bitecs'
import { expect, test } from 'vitest'
import {
  box,
  capsule,
  createContext,
  cylinder,
  expectNear,
  NO_GRAVITY,
  onEachBackend,
  seededRandom,
  sphere,
  turn,
} from '../context.js'

const DOWN = [0, -1, 0]
const EAST = { origin: [-5, 0, 0], direction: [2, 0, 0] }

onEachBackend('queries', (backend) => {
  test('rays and shapes agree with the closed form all over a 300 m slab', async () => {
    const { physics, spawn } = await createContext(backend)
    const slab = spawn({ shape: box(150, 0.5, 150), position: [0, -0.5, 0] })
    const random = seededRandom(1)
    const tilt = turn([0, 0, 1], Math.PI / 4)
    const pair = { type: 'compound', children: [{ shape: sphere(0.1) }, { shape: box(0.1), position: [0, -1, 0] }] }
    const casts = [
      [undefined, undefined, 0],
      [sphere(0.05), undefined, 0.05],
      [capsule(0.3, 0.6), undefined, 0.9],
      [box(0.5), tilt, Math.SQRT1_2],
      [cylinder(0.2, 0.6), tilt, 0.8 * Math.SQRT1_2],
      [pair, undefined, 1.1],
    ]
    for (let i = 0; i < 100; i++) {
      const origin = [random() * 260 - 130, 2 + random() * 8, random() * 260 - 130]
      const direction = [random() * 2 - 1, -1, random() * 2 - 1]
      for (const [shape, rotation, reach] of casts) {
        const hit = shape
          ? castShape(physics, { shape, rotation, origin, direction })
          : raycast(physics, { origin, direction })
        expect(hit.entity).toBe(slab)
        expectNear(
          [hit.distance, hit.point[1], ...hit.normal],
          [(origin[1] - reach) * Math.hypot(...direction), 0, 0, 1, 0],
          0.002,
        )
        if (!shape) continue
        const overlapsAt = (y: number) =>
          overlapShape(physics, { shape, rotation, position: [origin[0], y, origin[2]] })
        expect([overlapsAt(reach - 0.002), overlapsAt(reach + 0.002)]).toEqual([[slab], []])
      }
    }
  })

  test('a cast that starts inside hits at distance 0', async () => {
    const { physics, spawn } = await createContext(backend)
    const entity = spawn({ shape: box(2) })
    const origin = [0, 1.5, 0]
    const ray = raycast(physics, { origin, direction: [1, 0, 0] })
    const swept = castShape(physics, { shape: sphere(), origin, direction: [1, 0, 0] })
    expect([ray, swept]).toMatchObject([
      { entity, distance: 0, point: origin },
      { entity, distance: 0 },
    ])
    expectNear([...ray.normal, ...swept.normal], [-1, 0, 0, 0, 1, 0], 1e-6)
  })

  test('filters choose by layer, entity, sensor and predicate', async () => {
    const { physics, spawn } = await createContext(backend)
    const zone = spawn({ shape: box(), position: [-2, 0, 0], collider: { sensor: true } })
    const owner = spawn({ body: {} })
    const part = spawn({ parent: owner, shape: box(), collider: { layer: 'red' } })
    const wall = spawn({ shape: box(), position: [2, 0, 0] })
    // A predicate may itself query.
    const isUnderSky = (entity) => raycast(physics, { origin: [2, 9, 0], direction: DOWN }).entity === entity
    for (const [filter, wanted] of [
      [{}, [part, wall]],
      [{ sensors: true }, [zone, part, wall]],
      [{ layers: ['red'] }, [part]],
      [{ layers: ['unheard of'] }, []],
      [{ ignoreLayers: ['red'] }, [wall]],
      [{ exclude: [owner] }, [wall]],
      [{ predicate: isUnderSky }, [wall]],
    ]) {
      expect(raycastAll(physics, { ...EAST, ...filter }).map((hit) => hit.entity)).toEqual(wanted)
      expect(overlapShape(physics, { shape: sphere(9), position: [0, 0, 0], ...filter })).toEqual(wanted)
      const firsts = [
        raycast(physics, { ...EAST, ...filter }),
        castShape(physics, { shape: sphere(), ...EAST, ...filter }),
        createCaster(physics, filter)(EAST.origin, EAST.direction, 99),
      ]
      expect(firsts.map((hit) => hit?.entity)).toEqual(Array(3).fill(wanted[0]))
    }
    expectNear(
      raycastAll(physics, { ...EAST, maxDistance: 6.4 }).map((hit) => hit.distance),
      [4.5],
      1e-6,
    )
    expect(raycast(physics, { ...EAST, maxDistance: 4.4 })).toBeNull()
  })

  test('queries see setters, functions and removals at once, and live fields from the next tick', async () => {
    const { world, physics, spawn, run, Transform, Collider } = await createContext(backend, NO_GRAVITY)
    const distance = () => raycast(physics, EAST)?.distance
    const ball = spawn({ shape: sphere(1), body: { linearVelocity: [0, 0, 0] } })
    expect(distance()).toBe(4)
    addComponent(world, ball, Collider.with({ shape: sphere(2) }))
    expect(distance()).toBe(3)
    teleport(physics, ball, { position: [1, 0, 0] })
    expect(distance()).toBe(4)
    Transform.positionX[ball] = 3
    expect(distance()).toBe(4)
    run(1)
    expect(distance()).toBe(6)
    removeEntity(world, ball)
    expect(distance()).toBeUndefined()
  })

  test('queries follow moving bodies', async () => {
    const { physics, spawn, run, position } = await createContext(backend, NO_GRAVITY)
    const random = seededRandom(4)
    const balls = Array.from({ length: 100 }, (_, i) =>
      spawn({
        shape: sphere(0.2),
        position: [0, 0, i],
        body: { linearVelocity: [random() * 40 - 20, random() * 4, 0] },
      }),
    )
    for (let round = 0; round < 5; round++) {
      run(7)
      const found = balls
        .map(position)
        .map(([x, , z]) => raycast(physics, { origin: [x, 50, z], direction: DOWN })?.entity)
      expect(found).toEqual(balls)
    }
  })
})
