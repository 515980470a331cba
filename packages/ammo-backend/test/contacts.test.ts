// What the narrow phase and the rows add to Bullet, seen through whole worlds.

import { getSeparation, type Shape, teleport } from '@bitphys/core'
import { removeEntity } from 'bitecs'
import { expect, test } from 'vitest'
import {
  box,
  capsule,
  createContext,
  cylinder,
  expectNear,
  NO_GRAVITY,
  seededRandom,
  sphere,
} from '../../../tests/parity/context.js'
import { boxHull, gridMesh } from '../../../tests/parity/shapes/surfaces.js'
import { ammoBackend } from '../src/index.js'

const backend = ammoBackend()
const SLICK = { friction: 0 }

test.each([0.002, 0.02, 0.3])('turned parts of %d m push each other along their true normal', async (size) => {
  const { physics, world, spawn, run, position, velocity } = await createContext(backend, NO_GRAVITY)
  const random = seededRandom(1)
  const anyVector = (length: number) => Array.from({ length }, () => random() - 0.5)
  const shapes = [box(size), cylinder(size, size / 2), capsule(size / 2, size), boxHull(size, size / 2, size)]
  let astray = 0
  for (let trial = 0; trial < 320; trial++) {
    const fixed = spawn({ shape: shapes[trial % 4], rotation: anyVector(4), collider: SLICK })
    const away = anyVector(3)
    const start = away.map((part) => (5 * size * part) / Math.hypot(...away))
    const moving = spawn({
      shape: shapes[(trial >> 2) % 4],
      position: start,
      rotation: anyVector(4),
      body: { ccd: false, lockRotation: [true, true, true] },
    })
    const { normal, distance } = getSeparation(physics, fixed, moving, 10) ?? expect.unreachable()
    teleport(physics, moving, {
      position: position(moving).map((part, axis) => part + normal[axis] * (distance - size / 1000)),
    })
    const { linearVelocityX, linearVelocityY, linearVelocityZ } = physics.components.Rigidbody
    for (const [axis, field] of [linearVelocityX, linearVelocityY, linearVelocityZ].entries())
      field[moving] = 0.2 * normal[axis]
    run(1)
    // What is left of the speed is the sine of the normal's error, or what closes the gap to a rounded corner.
    const left = velocity(moving)
    const along = left.reduce((sum, part, axis) => sum + part * normal[axis], 0)
    if (Math.hypot(...left.map((part, axis) => part - along * normal[axis])) > 0.2 * 0.2) astray++
    for (const entity of [fixed, moving]) removeEntity(world, entity)
  }
  expect(astray).toBe(0)
})

test.each([0, 0.5, 1.5])('tumbling boxes with restitution 1 and friction %d gain no energy', async (friction) => {
  const { spawn, ground, run, position, velocity, spin } = await createContext(backend)
  const random = seededRandom(2)
  ground({ friction })
  const cubes = Array.from({ length: 16 }, (_, index) =>
    spawn({
      shape: box(0.3),
      position: [(index % 4) * 30 - 45, 0.6 + random(), (index >> 2) * 30 - 45],
      rotation: [0, 0, 0, 0].map(() => random() - 0.5),
      collider: { friction, restitution: 1 },
      body: { ccd: false, angularDamping: 0, angularVelocity: [0, 0, 0].map(() => 6 * random() - 3) },
    }),
  )
  /** For each kilogram. The velocity is that of half a tick ago. */
  function energyOf(cube: number) {
    const [x, y, z] = velocity(cube)
    return (
      (x * x + (y - 9.81 / 120) ** 2 + z * z + 0.06 * Math.hypot(...spin(cube)) ** 2) / 2 + 9.81 * position(cube)[1]
    )
  }
  const start = cubes.map(energyOf)
  let most = 0
  for (let tick = 0; tick < 300; tick++) {
    run(1)
    for (const [index, cube] of cubes.entries()) most = Math.max(most, energyOf(cube) / start[index])
  }
  expect(most).toBeLessThan(1.005)
})

/** A floor from x = -10 to 10 with a wall along its far side. */
const walledFloor: Shape = {
  type: 'mesh',
  vertices: [-10, 0, -40, -10, 0, 40, 10, 0, -40, 10, 0, 40, -10, 2, -40, 10, 2, -40],
  indices: [0, 1, 2, 1, 3, 2, 0, 2, 4, 2, 5, 4],
}

test.each([
  { name: 'meshes with walls', shape: walledFloor, height: 0 },
  { name: 'long hulls', shape: boxHull(10, 0.5, 40), height: -0.5 },
])('the seam between two $name deflects nothing', async ({ shape, height }) => {
  const { spawn, run, velocity } = await createContext(backend)
  const random = seededRandom(3)
  for (const x of [-10, 10]) spawn({ shape, position: [x, height, 0], collider: SLICK })
  const sliders = Array.from({ length: 60 }, (_, lane) => {
    const size = [0.03, 0.1, 0.3][lane % 3]
    const speed = [1, 3, 8, 15, 40][lane % 5]
    const shapes = [sphere(size), box(size), cylinder(size, size), capsule(size / 2, size / 2)]
    const position = [-size - speed * (0.02 + 0.05 * random()), size, lane - 30]
    return { speed, entity: spawn({ shape: shapes[lane % 4], position, body: { linearVelocity: [speed, 0, 0] } }) }
  })
  run(20)
  for (const { speed, entity } of sliders) expectNear(velocity(entity), [speed, 0, 0], 0.01 * speed)
})

test('uneven ground in two meshes guides a ball as it does in one', async () => {
  const heightAt = (x: number, z: number) => 0.3 * Math.sin(x / 2 + 0.5) + 0.2 * Math.cos(z / 3)
  async function slideOver(middles: number[], cells: number) {
    const { spawn, run, velocity } = await createContext(backend)
    for (const [x, z] of middles.flatMap((x) => middles.map((z) => [x, z]))) {
      spawn({ shape: gridMesh(cells, 1, (u, v) => heightAt(x + u, z + v)), position: [x, 0, z], collider: SLICK })
    }
    const balls = Array.from({ length: 30 }, (_, lane) => {
      const [x, z] = [-0.8 - lane * 0.031, lane * 1.2 - 17.7]
      return spawn({
        shape: sphere(0.2),
        position: [x, heightAt(x, z) + 0.25, z],
        body: { linearVelocity: [3 + (lane % 3) * 2, 0, 0] },
      })
    })
    run(40)
    return balls.flatMap(velocity)
  }
  expectNear(await slideOver([-10, 10], 20), await slideOver([0], 40), 0.1)
})

test('a wall in another mesh still stops what meets only its foot', async () => {
  const { spawn, ground, run, position } = await createContext(backend)
  ground(SLICK)
  spawn({ shape: { type: 'mesh', vertices: [0, 0, -2, 0, 0, 2, 0, 1, 2, 0, 1, -2], indices: [0, 1, 2, 0, 2, 3] } })
  const pyramid: Shape = { type: 'hull', points: [-0.4, 0, -0.4, 0.4, 0, -0.4, 0.4, 0, 0.4, -0.4, 0, 0.4, 0, 0.2, 0] }
  const slider = spawn({ shape: pyramid, position: [-1, 0, 0], body: { linearVelocity: [1, 0, 0] } })
  run(90)
  expectNear(position(slider)[0], -0.4, 0.005)
})

test('a ball that slides past the end of a wall is not deflected, though wall and floor are one mesh', async () => {
  const { spawn, run, velocity } = await createContext(backend)
  const vertices = [-50, 0, -5, -50, 0, 5, 50, 0, -5, 50, 0, 5, 0, 0, 0, 0, 0, 2, 0, 1, 2, 0, 1, 0]
  const shape: Shape = { type: 'mesh', vertices, indices: [0, 1, 2, 1, 3, 2, 4, 5, 6, 4, 6, 7] }
  const balls = Array.from({ length: 24 }, (_, lane) => {
    spawn({ shape, position: [0, 0, 12 * lane], collider: SLICK })
    const speed = [3, 15, 60][lane % 3]
    const position = [-speed / 20 - 0.004 * lane, 0.2, 12 * lane - 0.2 - (lane % 2 === 0 ? 0.003 : 0.017)]
    return { speed, entity: spawn({ shape: sphere(0.2), position, body: { linearVelocity: [speed, 0, 0] } }) }
  })
  run(15)
  for (const { speed, entity } of balls) expectNear(velocity(entity), [speed, 0, 0], 0.01)
})
