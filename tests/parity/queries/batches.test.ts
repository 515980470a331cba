import { createBatchCaster, createCaster, raycast, raycastAll, restoreSnapshot, takeSnapshot } from '@bitphys/core'
import { addComponent, removeEntity } from 'bitecs'
import { expect, test } from 'vitest'
import {
  box,
  type Context,
  capsule,
  createContext,
  cylinder,
  onEachBackend,
  seededRandom,
  sphere,
  turn,
} from '../context.js'
import { boxHull, flatField, gridMesh } from '../shapes/surfaces.js'

const COUNT = 300
const pair = { type: 'compound', children: [{ shape: sphere(0.3) }, { shape: box(0.2), position: [0, 0.6, 0] }] }

function fill({ spawn }: Context): number[] {
  spawn({ shape: gridMesh(12, 1, (x, z) => 0.3 * Math.sin(x + z)), scale: [1, 2, 0.7] })
  spawn({ shape: flatField(9, 3), position: [0, -1, 0] })
  const shapes = [box(0.4, 0.3, 0.5), sphere(0.4), capsule(), cylinder(0.4, 0.3), boxHull(0.4), pair]
  return Array.from({ length: 36 }, (_, i) =>
    spawn({
      shape: shapes[i % 6],
      position: [1.4 * (i % 7) - 4, 2, 1.4 * Math.floor(i / 7) - 3],
      rotation: turn([1, 0, 0], i),
      collider: { layer: i % 5 ? 'default' : 'debris', sensor: i % 11 === 0 },
      body: i % 4 ? {} : undefined,
    }),
  )
}

const random = seededRandom(4)
const origins = Float64Array.from({ length: 3 * COUNT }, (_, at) => (at % 3 === 1 ? 4 * random() : 10 * random() - 5))
const directions = Float32Array.from({ length: 3 * COUNT }, () => random() - 0.5)
const rays = Array.from({ length: COUNT }, (_, i) => ({
  origin: origins.subarray(3 * i, 3 * i + 3),
  direction: directions.subarray(3 * i, 3 * i + 3),
}))

onEachBackend('many casts', (backend) => {
  test('a batch gives what single casts do', async () => {
    const context = await createContext(backend)
    fill(context)
    context.run(20)
    const maxDistance = Float32Array.from({ length: COUNT }, (_, i) => i / 30)
    for (const options of [{}, { shape: sphere(0.2), ignoreLayers: ['debris'], sensors: true }]) {
      const hits = {
        entities: new Uint32Array(COUNT),
        bodies: new Int32Array(COUNT),
        distances: new Float64Array(COUNT),
        points: new Float64Array(3 * COUNT),
        normals: new Float64Array(3 * COUNT),
      }
      const hitCount = createBatchCaster(context.physics, options)({ origins, directions, maxDistance }, hits)
      const cast = createCaster(context.physics, options)
      const miss = { entity: 0, body: 0, distance: Infinity, point: [0, 0, 0], normal: [0, 0, 0] }
      for (const [i, { origin, direction }] of rays.entries()) {
        expect({
          entity: hits.entities[i],
          body: hits.bodies[i],
          distance: hits.distances[i],
          point: [...hits.points.subarray(3 * i, 3 * i + 3)],
          normal: [...hits.normals.subarray(3 * i, 3 * i + 3)],
        }).toEqual(cast(origin, direction, maxDistance[i]) ?? miss)
      }
      expect(hitCount).toBe(hits.entities.filter(Boolean).length)
      expect(hitCount).toBeGreaterThan(COUNT / 4)
    }
  })

  test('a bad batch is refused by name, and nothing is written', async () => {
    const { physics, ground } = await createContext(backend)
    ground()
    const cast = createBatchCaster(physics)
    const good = { origins: Float32Array.of(0, 1, 0, 0, 2, 0), directions: Float32Array.of(0, -1, 0, 0, -3, 0) }
    const distances = Float32Array.of(7, 7)
    for (const [casts, hits, field] of [
      [{ origins: [0, 1, 0] }, {}, 'casts.origins'],
      [{ origins: Float32Array.of(0, 1, 0, 0, Number.NaN, 0) }, {}, 'casts.origins of cast 1'],
      [{ directions: Float32Array.of(0, -1, 0, 0, 0, 0) }, {}, 'casts.directions of cast 1'],
      [{ count: 3 }, {}, 'casts.origins'],
      [{ count: 0.5 }, {}, 'casts.count'],
      [{ maxDistance: Float32Array.of(1, -1) }, {}, 'casts.maxDistance of cast 1'],
      [{}, { normals: new Float32Array(5) }, 'hits.normals'],
      [{}, { entities: new Uint8Array(2) }, 'hits.entities'],
    ]) {
      expect(() => cast({ ...good, ...casts }, { distances, ...hits })).toThrow(field)
    }
    expect([...distances]).toEqual([7, 7])
    expect(cast({ ...good, count: 1 }, { distances })).toBe(1)
    expect([...distances]).toEqual([1, 7])
  })

  test('the first hit is the first of all, however many a filter turns down', async () => {
    const context = await createContext(backend)
    const { physics, spawn } = context
    const entities = fill(context)
    context.run(10)
    // The predicate casts too.
    const predicate = (entity: number) => raycast(physics, rays[entity])?.entity !== -1 && entity % 3 === 0
    for (const filter of [{}, { layers: ['debris'], sensors: true }, { exclude: entities.slice(5) }, { predicate }]) {
      for (const ray of rays) {
        expect(raycast(physics, { ...ray, ...filter })).toEqual(raycastAll(physics, { ...ray, ...filter })[0] ?? null)
      }
    }
    const row = Array.from({ length: 20 }, (_, i) => spawn({ shape: box(), position: [2 * (i >> 1), 50, 0] }))
    for (const [index, entity] of row.entries()) {
      const asked: number[] = []
      const query = {
        origin: [-5, 50, 0],
        direction: [1, 0, 0],
        predicate: (each) => asked.push(each) > 0 && each >= entity,
      }
      expect(raycast(physics, query)?.entity).toBe(entity)
      expect(asked.slice(0, index + 1)).toEqual(row.slice(0, index + 1))
    }
  })

  test('casts after a restore see what they saw when the snapshot was taken', async () => {
    const context = await createContext(backend)
    const { world, physics, run, Rigidbody, Collider } = context
    const entities = fill(context)
    const castAll = () => rays.map((ray) => raycastAll(physics, { ...ray, sensors: true }))
    for (const looksBetween of [true, false]) {
      run(25)
      const snapshot = takeSnapshot(physics)
      const expected = castAll()
      for (const entity of entities.slice(0, 6)) removeEntity(world, entity)
      addComponent(world, entities[8], Rigidbody.with({}))
      addComponent(world, entities[12], Collider.with({ shape: box(2), sensor: true }))
      fill(context)
      run(5)
      if (looksBetween) expect(castAll()).not.toEqual(expected)
      restoreSnapshot(physics, snapshot)
      expect(castAll()).toEqual(expected)
    }
  })
})
