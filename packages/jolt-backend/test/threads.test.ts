import { execFile } from 'node:child_process'
import { once } from 'node:events'
import os from 'node:os'
import { promisify } from 'node:util'
import { Worker } from 'node:worker_threads'
import { createPhysics, getStats } from '@bitphys/core'
import {
  CONTACT_COLLIDER_A,
  CONTACT_COLLIDER_B,
  CONTACT_POINT_COUNT,
  CONTACT_STRIDE,
  type StepResult,
} from '@bitphys/core/backend'
import { createWorld } from 'bitecs'
import { afterEach, expect, onTestFinished, test, vi } from 'vitest'
import type { Shape } from '../../core/src/geometry/shapes/shape.js'
import { type JoltBackendOptions, joltBackend } from '../src/index.js'
import { CONTACT_SUB_BODY_SHIFT, JOBS_WORKER_COUNT } from '../src/layout.js'
import { SubBodyOrder } from '../src/sub-body-order.js'
import type { Assignment } from '../src/threads/workers.js'
import { ball, box, Rig } from './rig.js'

afterEach(() => {
  vi.restoreAllMocks()
  vi.unstubAllGlobals()
})

async function createRig(options: JoltBackendOptions) {
  const rig = await Rig.create(512, options)
  onTestFinished(() => rig.engine.dispose())
  return rig
}

/** Balls that rest on y = 0 and stay awake. */
function addBalls(rig: Rig, speed = 0) {
  const place = (index: number) => [(index % 20) + 0.4, 0.3, Math.floor(index / 20)] as [number, number, number]
  rig.addAll(
    Array.from({ length: 400 }, (_, index) => ({
      shape: ball(0.3),
      position: place(index),
      velocity: [speed, 0, 0],
      canSleep: false,
    })),
  )
}

/** Returns the ends of the workers that start from now on, and lets `tamper` change what they are given. */
function watchWorkers(tamper?: (assignment: Assignment) => object) {
  const exits: Promise<unknown>[] = []
  const { postMessage } = Worker.prototype
  vi.spyOn(Worker.prototype, 'postMessage').mockImplementation(function (this: Worker, assignment) {
    exits.push(once(this, 'exit').catch(() => {}))
    postMessage.call(this, tamper?.(assignment) ?? assignment)
  })
  return exits
}

/** The words of each pair's contacts, in their order. */
function contactsByPair({ contactInts, contactCount }: StepResult) {
  const pairs: Record<string, number[]> = {}
  for (let at = 0; at < contactCount * CONTACT_STRIDE; at += CONTACT_STRIDE) {
    const pair = `${contactInts[at + CONTACT_COLLIDER_A]} ${contactInts[at + CONTACT_COLLIDER_B]}`
    pairs[pair] = [...(pairs[pair] ?? []), ...contactInts.subarray(at, at + CONTACT_STRIDE)]
  }
  return pairs
}

test("a body made of several of Jolt's has its contacts in one order, in a heap that grew after the start", async () => {
  const field: Shape = { type: 'heightfield', heights: new Float32Array(600 * 600), columns: 600, rows: 600 }
  const slabs = Array.from({ length: 9999 }, (_, index) => ({
    shape: box(0.4, 0.1, 0.4),
    position: [index % 100, -0.1, Math.floor(index / 100)],
  }))
  const runs = []
  for (const threads of [1, 3]) {
    const rig = await createRig({ threads })
    const { heap } = Reflect.get(rig.engine, 'world')
    // What is added after this lies beyond the memory that the workers started with.
    heap.allocate(heap.bytes.length, 'ballast')
    rig.add({ motion: 'static', shape: { type: 'compound', children: [...slabs, { shape: field }] } })
    addBalls(rig)
    runs.push(Array.from({ length: 10 }, () => contactsByPair(rig.step())))
    expect(rig.step().contactCount).toBeGreaterThanOrEqual(800)
  }
  expect(runs[1]).toEqual(runs[0])
})

test('workers stay out while there is little to share, and results are the same as they come and go', async () => {
  const [alone, shared] = [await createRig({ threads: 1 }), await createRig({ threads: 3 })]
  const { heap } = Reflect.get(shared.engine, 'world')
  const workersAtWork = () => heap.ints[(Reflect.get(shared.engine, 'jobSystem') + JOBS_WORKER_COUNT) >> 2]
  expect(workersAtWork()).toBe(2)
  function run(steps: number) {
    for (const rig of [alone, shared]) rig.run(steps)
    expect(shared.states).toEqual(alone.states)
    return workersAtWork()
  }
  for (const rig of [alone, shared]) addBalls(rig)
  expect(run(1)).toBe(0)
  const [floor] = [alone, shared].map((rig) => rig.addFloor())
  expect(run(20)).toBe(2)
  for (const rig of [alone, shared]) rig.remove([floor])
  expect(run(5)).toBe(0)
})

test('contacts that threads bring in any order of sub-bodies are sorted, and keep their order within a sub-body', () => {
  const contact = (name: number, subBody = 0) =>
    Array.from({ length: CONTACT_STRIDE }, (_, word) =>
      word === CONTACT_POINT_COUNT ? name | (subBody << CONTACT_SUB_BODY_SHIFT) : name,
    )
  const contactInts = Int32Array.from([contact(5, 3), contact(4, 1), contact(2), contact(3, 1), contact(1)].flat())
  new SubBodyOrder().sort({ contactInts, contactCount: 5 } as StepResult)
  expect([...contactInts]).toEqual([2, 1, 4, 3, 5].flatMap((name) => contact(name)))
})

test.each([
  [1, 1],
  [2, 2],
  [6, 3],
])("with %i processors, 'auto' takes %i", async (processors, threads) => {
  vi.spyOn(os, 'availableParallelism').mockReturnValue(processors)
  expect((await createRig({ threads: 'auto' })).engine.getStats().threads).toBe(threads)
})

test('workers end on setBackend and on dispose', async () => {
  const exits = watchWorkers()
  const physics = await createPhysics(createWorld(), { backend: joltBackend({ threads: 3 }), maxBodies: 16 })
  expect([getStats(physics).threads, exits.length]).toEqual([3, 2])
  await physics.setBackend(joltBackend({ threads: 2 }))
  expect([getStats(physics).threads, exits.length]).toEqual([2, 3])
  await Promise.all(exits.slice(0, 2))
  physics.tick()
  physics.dispose()
  await exits[2]
})

test('workers do not keep Node alive', async () => {
  const script = `
    import { Rig } from '${new URL('rig.ts', import.meta.url)}'
    const rig = await Rig.create(4, { threads: 2 })
    rig.step()
    console.log(String(rig.engine.getStats().threads))`
  const flags = ['--import=tsx', '--conditions=bitphys-source', '--input-type=module', '--eval', script]
  const { stdout, stderr } = await promisify(execFile)(process.execPath, flags, { timeout: 100_000 })
  expect([stdout, stderr]).toEqual(['2\n', ''])
})

test.each<[string, JoltBackendOptions, () => unknown]>([
  ['not cross-origin isolated', {}, () => vi.stubGlobal('crossOriginIsolated', false)],
  ['default build has no threads', { build: 'default' }, () => {}],
  ['a worker did not start', {}, () => watchWorkers((assignment) => ({ ...assignment, module: null }))],
])('one thread runs, and the console says once: %s', async (reason, options, prepare) => {
  const warn = vi.spyOn(console, 'warn').mockImplementation(() => {})
  prepare()
  for (let world = 0; world < 2; world++) {
    const rig = await createRig({ ...options, threads: 2 })
    rig.addFloor()
    addBalls(rig)
    expect([rig.step().contactCount, rig.engine.getStats().threads]).toEqual([400, 1])
  }
  expect(warn.mock.calls).toEqual([[expect.stringContaining(reason)]])
})

test('a worker that traps fails the step, and the others end', async () => {
  // Without the step module's method for hits in its table, a worker traps on the first that it finds.
  const exits = watchWorkers(({ extensions: [stepModule, ...others], ...assignment }) => {
    const entries = new Map([...stepModule.entries].filter(([, name]) => name !== 'onValidate'))
    return { ...assignment, extensions: [{ ...stepModule, entries }, ...others] }
  })
  const rig = await createRig({ threads: 3 })
  rig.addFloor()
  // Jolt looks anew only at pairs that have moved.
  addBalls(rig, 0.5)
  const failure = expect.objectContaining({
    code: 'backend-failed',
    message: expect.stringMatching(/worker.*(table|null function)/),
  })
  expect(() => rig.run(10_000)).toThrow(failure)
  expect(() => rig.step()).toThrow(failure)
  await Promise.all(exits)
})
