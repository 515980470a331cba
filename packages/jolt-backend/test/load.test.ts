import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'
import { afterAll, afterEach, expect, test, vi } from 'vitest'
import { capacityFor } from '../src/capacity.js'
import { checkLayout } from '../src/check-layout.js'
import { Heap } from '../src/heap.js'
import { type JoltBuild, joltBackend } from '../src/index.js'
import * as layout from '../src/layout.js'
import { detectBuild, loadJolt } from '../src/load.js'
import { Shapes } from '../src/shapes.js'
import { System } from '../src/system.js'
import { ball, box, Rig } from './rig.js'

const BUILDS: JoltBuild[] = ['simd', 'default']
const folder = mkdtempSync(join(tmpdir(), 'bitphys-jolt-'))

afterEach(() => vi.restoreAllMocks())
afterAll(() => rmSync(folder, { recursive: true }))

test('both builds give the same bits', async () => {
  const states = []
  for (const build of BUILDS) {
    const rig = await Rig.create(64, { build })
    rig.addFloor()
    for (let index = 0; index < 40; index++) {
      const shape = index % 2 ? box(0.3) : ball(0.3)
      rig.add({ shape, position: [Math.sin(index) * 0.4, 1 + index * 0.7, Math.cos(index * 3) * 0.4] })
    }
    expect(rig.run(180).contactCount).toBeGreaterThan(20)
    states.push(rig.states)
  }
  expect(states[0]).toEqual(states[1])
})

test('the default build runs where there is no SIMD or no shared memory', () => {
  expect(detectBuild()).toBe('simd')
  vi.spyOn(WebAssembly, 'validate').mockReturnValueOnce(false)
  expect(detectBuild()).toBe('default')
  vi.spyOn(WebAssembly, 'Memory').mockImplementationOnce(
    class {
      constructor() {
        throw new TypeError('no shared memory')
      }
    } as never,
  )
  expect(detectBuild()).toBe('default')
})

test('a failed load is an error, and is tried again', async () => {
  const options = { build: 'simd', wasmUrl: join(folder, 'jolt.wasm') } as const
  const failure = { name: 'PhysicsError', code: 'backend-failed', message: expect.stringContaining(options.wasmUrl) }
  const copy = (build: JoltBuild) =>
    copyFileSync(new URL(`../engine/jolt-${build}.wasm`, import.meta.url), options.wasmUrl)

  await expect(Rig.create(4, options)).rejects.toMatchObject(failure)
  writeFileSync(options.wasmUrl, '<!doctype html>')
  await expect(Rig.create(4, options)).rejects.toMatchObject(failure)
  copy('default')
  await expect(Rig.create(4, options)).rejects.toMatchObject(failure)
  copy('simd')
  expect((await Rig.create(4, options)).step().bodyCount).toBe(0)
})

test.each([
  [{ build: 'fast' }, 'invalid-value', 'joltBackend.build'],
  [{ wasmUrl: 3 }, 'invalid-value', 'joltBackend.wasmUrl'],
  [{ threads: 0 }, 'invalid-value', 'joltBackend.threads'],
  [{ threads: 1.5 }, 'invalid-value', 'joltBackend.threads'],
  [{ threads: '2' }, 'invalid-value', 'joltBackend.threads'],
  [{ wasm: 'x' }, 'unknown-setting', 'joltBackend.wasm'],
])('the options %j are refused', (options, code, field) => {
  expect(() => joltBackend(options as never)).toThrow(expect.objectContaining({ code, field }))
})

test.each(['BODY_ROTATION', 'MOTION_TORQUE', 'MOTION_SLEEP_TIMER', 'MANIFOLD_POINTS_2', 'SYSTEM_CACHE_2'] as const)(
  'the layout check notices a wrong %s',
  async (name) => {
    const { jolt } = await loadJolt('simd')
    const heap = new Heap(jolt)
    const system = new System(jolt, heap, capacityFor({ maxBodies: 1, maxIds: 1, states: new Float64Array() }))
    const wrong = { ...layout }
    wrong[name] += 4
    expect(() => checkLayout(jolt, heap, system, new Shapes(jolt, heap, []), wrong)).toThrow(`${name} differs`)
  },
)

test.each(BUILDS)('a disposed world of the %s build is collected, even while its engine is held', async (build) => {
  setFlagsFromString('--expose-gc')
  const collect = runInNewContext('gc')
  const rig = await Rig.create(4, { build })
  const buffer = new WeakRef(rig.step().bodyIds.buffer)
  rig.engine.dispose()
  // A WeakRef holds its target until the task that read it has ended, and V8's compiler may while it works in the background.
  const isCollected = () => [collect(), buffer.deref() === undefined][1]
  await expect.poll(isCollected, { timeout: 5000 }).toBe(true)
  expect(() => rig.step()).toThrow('disposed')
})
