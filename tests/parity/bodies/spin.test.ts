import type { RigidbodySettings } from '@bitphys/core'
import { expect, test } from 'vitest'
import {
  box,
  type Context,
  capsule,
  createContext,
  cylinder,
  expectNear,
  NO_GRAVITY,
  onEachBackend,
  seededRandom,
  turn,
} from '../context.js'

const DEGREE = Math.PI / 180

/** Half extents, in metres. */
const BOXES = {
  pencil: [0.004, 0.09, 0.004],
  pole: [0.03, 1.5, 0.03],
  ruler: [0.001, 0.15, 0.015],
  slab: [0.05, 0.2, 0.5],
  tile: [0.3, 0.005, 0.3],
  'near cube': [0.5, 0.52, 0.55],
}

const dot = (a: number[], b: number[]) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
const cross = (a: number[], b: number[]) =>
  [0, 1, 2].map((i) => a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3])
const angleBetween = (a: number[], b: number[]) => Math.atan2(Math.hypot(...cross(a, b)), dot(a, b))

function rotate([x, y, z, w]: number[], vector: number[], sign = 1) {
  const twice = cross([x, y, z], vector).map((part) => 2 * part)
  return cross([x, y, z], twice).map((part, axis) => vector[axis] + sign * w * twice[axis] + part)
}

/** Spawns a box in a random pose with a random spin of this speed, and measures its momentum about the axes that are not locked. */
function tumble(
  context: Context,
  random: () => number,
  half: number[],
  speed: number,
  settings: RigidbodySettings = {},
) {
  const free = [0, 1, 2].map((axis) => (settings.lockRotation?.[axis] ? 0 : 1))
  const direction = free.map((share) => share * (random() - 0.5))
  const angularVelocity = direction.map((part) => (part * speed) / Math.hypot(...direction))
  const entity = context.spawn({
    shape: box(half[0], half[1], half[2]),
    rotation: [0, 0, 0, 0].map(() => random() - 0.5),
    // Each has a layer that meets nothing.
    collider: { collidesWith: [] },
    body: { angularVelocity, angularDamping: 0, maxAngularSpeed: 1e5, canSleep: false, ...settings },
  })
  const moments = half.map((part) => dot(half, half) - part * part)
  function measure() {
    const rotation = context.rotation(entity)
    const spin = context.spin(entity)
    const local = rotate(rotation, spin, -1).map((part, axis) => part * moments[axis])
    const momentum = rotate(rotation, local).map((part, axis) => part * free[axis])
    return { momentum, size: Math.hypot(...momentum), energy: dot(momentum, spin) }
  }
  return { entity, measure, start: measure() }
}

type Tumbler = ReturnType<typeof tumble>

/** The worst that any of them does over a time: degrees off, and the shares by which momentum and energy change. */
function follow({ run }: Context, tumblers: Tumbler[], ticks: number) {
  const worst = { degrees: 0, size: 0, gain: 0, loss: 0 }
  for (let tick = 0; tick < ticks; tick += 5) {
    run(5)
    for (const { measure, start } of tumblers) {
      const { momentum, size, energy } = measure()
      worst.degrees = Math.max(worst.degrees, angleBetween(momentum, start.momentum) / DEGREE)
      worst.size = Math.max(worst.size, Math.abs(size / start.size - 1))
      worst.gain = Math.max(worst.gain, energy / start.energy - 1)
      worst.loss = Math.max(worst.loss, 1 - energy / start.energy)
    }
  }
  return worst
}

onEachBackend('spin', (backend) => {
  for (const tickRate of [30, 60]) {
    test.each(Object.entries(BOXES))(`a free %s keeps its momentum and energy at ${tickRate} Hz`, async (_, half) => {
      const context = await createContext(backend, { tickRate, ...NO_GRAVITY })
      const random = seededRandom(tickRate)
      const tumblers = [0.05, 1, 5, 8, 30, 120, 400].map((speed) => tumble(context, random, half, speed))
      const worst = follow(context, tumblers, 10 * tickRate)
      expect(worst.degrees).toBeLessThan(2)
      expect(worst.size).toBeLessThan(0.02)
      expect(worst.gain).toBeLessThan(0.002)
      expect(worst.loss).toBeLessThan(0.04)
    })
  }

  test.each(Object.entries(BOXES))('a %s with locked axes keeps its momentum about the others', async (_, half) => {
    const context = await createContext(backend, NO_GRAVITY)
    const random = seededRandom(4)
    const tumblers = [1, 2, 4, 3, 5, 6].flatMap((bits) => {
      const lockRotation: [boolean, boolean, boolean] = [(bits & 1) > 0, (bits & 2) > 0, (bits & 4) > 0]
      return [1, 8, 30].map((speed) => tumble(context, random, half, speed, { lockRotation }))
    })
    const worst = follow(context, tumblers, 300)
    expect(worst.degrees).toBeLessThan(2)
    expect(worst.size).toBeLessThan(0.02)
    expect(worst.gain).toBeLessThan(0.002)
  })

  test('a tumbling body stays within its speed limit', async () => {
    const context = await createContext(backend, NO_GRAVITY)
    const random = seededRandom(5)
    const tumblers = Object.values(BOXES).map((half) => tumble(context, random, half, 10, { maxAngularSpeed: 10 }))
    for (let tick = 0; tick < 120; tick++) {
      context.run(1)
      for (const { entity } of tumblers) expect(Math.hypot(...context.spin(entity))).toBeLessThan(10.001)
    }
  })

  test.each([0, 1, 2])('a slab flips only if it spins about its middle axis (axis %i)', async (axis) => {
    const { spawn, run, rotation } = await createContext(backend, NO_GRAVITY)
    const direction = [0, 1, 2].map((other) => (other === axis ? 1 : 0))
    const body = { angularDamping: 0, angularVelocity: direction.map((part) => 0.05 + 8 * part) }
    const slab = spawn({ shape: box(0.05, 0.2, 0.5), body })
    let least = 1
    for (let tick = 0; tick < 300; tick++) {
      run(1)
      least = Math.min(least, rotate(rotation(slab), direction)[axis])
    }
    expectNear(least, axis === 1 ? -1 : 1, 0.05)
  })

  test('a thrown disc wobbles about twice as fast as it spins', async () => {
    const { spawn, run, rotation } = await createContext(backend, NO_GRAVITY)
    const disc = spawn({ shape: cylinder(0.15, 0.002), body: { angularDamping: 0, angularVelocity: [1, 10, 0] } })
    // Its axis circles the momentum at |L| / I, where I is the moment about a diameter: half that about the axis.
    const momentum = [1, 20, 0]
    const rate = Math.hypot(...momentum)
    const axis = momentum.map((part) => part / rate)
    for (let tick = 1; tick <= 60; tick++) {
      run(1)
      expectNear(rotate(rotation(disc), [0, 1, 0]), rotate(turn(axis, (rate * tick) / 60), [0, 1, 0]), 0.015)
    }
  })

  test.each([30, 60])('a turning pole topples, at %i Hz', async (tickRate) => {
    const { spawn, ground, run, position } = await createContext(backend, { tickRate })
    ground()
    const poles = [0.2, 1, 2].flatMap((size, row) =>
      [1, 3, 10].map((speed, column) => {
        const pole = spawn({
          shape: capsule(0.05 * size, 0.95 * size),
          position: [row * 30 - 30, 1.02 * size, column * 30 - 30],
          rotation: turn([0, 0, 1], 0.14),
          body: { angularVelocity: [0, speed, 0] },
        })
        return { pole, size }
      }),
    )
    run(5 * tickRate)
    for (const { pole, size } of poles) expectNear(position(pole)[1], 0.05 * size, 0.01)
  })
})
