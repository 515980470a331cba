// What the backend does to make Jolt keep the promises of the interface.

import type { Vec3 } from '@bitphys/core/backend'
import { expect, test } from 'vitest'
import type { Shape } from '../../core/src/geometry/shapes/shape.js'
import { ball, box, Rig, TICK } from './rig.js'

function hullOfBox(x: number, y: number, z: number): Shape {
  const signs = [-1, 1]
  return {
    type: 'hull',
    points: signs.flatMap((a) => signs.flatMap((b) => signs.flatMap((c) => [a * x, b * y, c * z]))),
  }
}

test('damping is exact when the step length changes, also for a body that slept through the change', async () => {
  const rig = await Rig.create()
  const drifter = { shape: ball(0.5), gravityScale: 0, linearDamping: 3, angularDamping: 1 }
  const awake = rig.add({ ...drifter, velocity: [100, 0, 0], spin: [0, 10, 0] })
  const sleeper = rig.add({ ...drifter, position: [0, 9, 0], asleep: true })
  rig.step(0.25)
  rig.step(0.05)
  rig.state(sleeper)[7] = 100
  rig.engine.moveVelocity(sleeper)
  rig.engine.wake(sleeper)
  rig.step(0.05)
  expect(rig.state(awake)[7]).toBeCloseTo(100 * Math.exp(-3 * 0.35), 3)
  expect(rig.state(awake)[11]).toBeCloseTo(10 * Math.exp(-0.35), 3)
  expect(rig.state(sleeper)[7]).toBeCloseTo(100 * Math.exp(-3 * 0.05), 3)
})

test('a body that wakes and falls asleep in one long step is in its result, once', async () => {
  const rig = await Rig.create()
  const sleeper = rig.add({ shape: box(0.5), gravityScale: 0, asleep: true })
  const waker = rig.add({ shape: box(0.5), gravityScale: 0, position: [1, 0, 0] })
  const { bodyCount, bodyIds, bodyAsleep } = rig.step(1)
  expect([...bodyIds.subarray(0, bodyCount)].sort()).toEqual([sleeper, waker])
  expect([...bodyAsleep.subarray(0, bodyCount)]).toEqual([1, 1])
  expect(rig.step().bodyCount).toBe(0)
})

test('a body without parts keeps spinning', async () => {
  const rig = await Rig.create()
  const id = rig.add({ gravityScale: 0, spin: [0, 1, 0] })
  rig.run(90)
  expect(rig.state(id)[11]).toBe(1)
})

test('a platform at 2 cm/s keeps its rider awake and moving until it stops', async () => {
  const rig = await Rig.create()
  const deck = rig.add({ motion: 'kinematic', shape: box(2, 0.5, 2) })
  const rider = rig.add({ shape: box(0.5), position: [0, 1, 0], asleep: true })
  const drive = (speed: number) => {
    rig.state(deck)[7] = speed
    rig.engine.movePose(deck)
    rig.engine.moveVelocity(deck)
    const result = rig.step()
    rig.state(deck)[0] += speed * TICK
    return result
  }
  for (let step = 0; step < 180; step++) expect(drive(0.02).bodyAsleep[0]).toBe(0)
  expect(rig.state(rider)[0]).toBeCloseTo(0.06, 2)
  drive(0)
  expect(rig.run(45).bodyCount).toBe(0)
})

test('a new filter applies to a pair whose contact Jolt has cached', async () => {
  const rig = await Rig.create()
  const floor = rig.addFloor()
  const crate = rig.add({ shape: box(0.5), position: [0, 0.5, 0] })
  expect(rig.run(5).contactCount).toBe(1)
  rig.setCollider(floor, { mask: new Int32Array(4) })
  rig.engine.refilter(floor)
  expect(rig.step().contactCount).toBe(0)
  expect(rig.state(crate)[8]).toBeLessThan(0)
})

test.each([
  ['tiny', 0.002, 0.002],
  ['thin', 2, 0.002],
  ['large', 20, 20],
])('a %s hull keeps its true size', async (_, half, halfHeight) => {
  const rig = await Rig.create()
  rig.addFloor()
  rig.add({ shape: hullOfBox(half, halfHeight, half), position: [0, halfHeight + 0.01, 0] })
  const { contactCount, contactFloats } = rig.step()
  expect(contactCount).toBe(1)
  expect(contactFloats[9]).toBeCloseTo(0.01, 4)
})

test.each([
  [2, 2],
  [700, 5],
  [9, 300],
  [130, 130],
])('a heightfield of %i by %i samples has the heights and diagonals of its data', async (columns, rows) => {
  const rig = await Rig.create()
  // The slope makes the whole range far more than 16 bits of millimetres.
  const heightAt = (column: number, row: number) => 0.3 * (column + row) + 0.2 * Math.sin(column * row * 7 + column)
  const heights = Array.from({ length: columns * rows }, (_, at) => heightAt(at % columns, Math.floor(at / columns)))
  rig.add({ motion: 'static', shape: { type: 'heightfield', heights, columns, rows, cellSize: [2, 1.5] } })
  for (let probe = 0; probe <= 20; probe++) {
    const column = Math.round((probe / 20) * (columns - 2))
    const row = Math.round((((probe * 8) % 21) / 20) * (rows - 2))
    // A point in the first triangle of the cell, which is in another plane if the cell is cut the other way.
    const first = heightAt(column, row)
    const rise: Vec3 = [heightAt(column + 1, row) - first, 0, heightAt(column, row + 1) - first]
    const height = first + 0.4 * rise[0] + 0.25 * rise[2]
    const x = (column + 0.4 - (columns - 1) / 2) * 2
    const z = (row + 0.25 - (rows - 1) / 2) * 1.5
    const id = rig.add({ id: 1, shape: ball(0.05), position: [x, height + 0.06, z] })
    const { contactCount, contactFloats } = rig.step()
    expect(contactCount).toBe(1)
    const gap = 0.06 / Math.hypot(rise[0] / 2, 1, rise[2] / 1.5) - 0.05
    expect(Math.abs(contactFloats[9] - gap)).toBeLessThan(0.001)
    rig.remove([id])
  }
})

test.each([
  ['box', box(0.25)],
  ['ball', ball(0.25)],
])('a %s slides over a floor of separate tiles without a hop, and falls off its end', async (_, shape) => {
  const rig = await Rig.create()
  for (let x = 0; x < 8; x++) rig.add({ motion: 'static', shape: box(0.5), position: [x, -0.5, 0] })
  for (let speed = 1; speed <= 20; speed += 0.37) {
    const id = rig.add({ id: 8, shape, position: [0, 0.248, 0], velocity: [speed, 0, 0], collider: { friction: 0 } })
    const state = rig.state(id)
    for (let step = 0; step < (60 * 7) / speed; step++) {
      rig.step()
      expect(Math.abs(state[1] - 0.25)).toBeLessThan(0.005)
    }
    expect(state[7] / speed).toBeCloseTo(1, 2)
    rig.run(90)
    expect(state[1]).toBeLessThan(-1)
    rig.remove([id])
  }
})

test('what hangs over an edge still meets things beneath the floor that it stands on', async () => {
  const rig = await Rig.create()
  rig.add({ motion: 'static', shape: box(5, 0.5, 0.5), position: [0, -0.5, 0] })
  rig.add({ motion: 'static', shape: box(0.5, 0.2, 0.2), position: [2.5, -0.5, 1] })
  const children = [{ shape: box(0.5, 0.1, 1) }, { shape: box(0.1, 0.4, 0.1), position: [0, -0.3, 1] }]
  const hook = rig.add({
    shape: { type: 'compound', children },
    position: [0, 0.1, 0],
    velocity: [2, 0, 0],
    lockedAxes: 0b111100,
    collider: { friction: 0 },
  })
  rig.run(90)
  expect(rig.state(hook)[0]).toBeCloseTo(1.9, 1)
})
