import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'
import { expect, onTestFinished, test } from 'vitest'
import { checkLayout } from '../src/check-layout.js'
import { ammoBackend } from '../src/index.js'
import { loadAmmo } from '../src/load.js'
import { box, createRig } from './rig.js'

test('a wasm that is missing or broken is a backend-failed error, and the next attempt starts afresh', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'bitphys-ammo-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  const file = join(folder, 'moved.wasm')
  const backend = ammoBackend({ wasmUrl: pathToFileURL(file) })
  const failure = { name: 'PhysicsError', code: 'backend-failed', message: expect.stringContaining('moved.wasm') }

  await expect(createRig(4, backend)).rejects.toMatchObject(failure)
  writeFileSync(file, '<!doctype html>')
  await expect(createRig(4, backend)).rejects.toMatchObject(failure)
  const emptyModule = new Uint8Array([0, 0x61, 0x73, 0x6d, 1, 0, 0, 0])
  writeFileSync(file, emptyModule)
  await expect(createRig(4, backend)).rejects.toMatchObject(failure)

  copyFileSync(new URL('../engine/ammo.wasm', import.meta.url), file)
  const { add, run, stateOf } = await createRig(4, backend)
  add(0, box(0.5), [0, 0, 0])
  run(60)
  expect(stateOf(0)[1]).toBeCloseTo(-4.987, 3)
})

test('options are checked by name', () => {
  expect(() => ammoBackend({ wasmUrl: 3 as never })).toThrow(/ammoBackend\.wasmUrl/)
  expect(() => ammoBackend({ threads: 2 } as never)).toThrow(/no setting 'threads'/)
})

test('a build with another layout is refused', async () => {
  const heap = await loadAmmo(undefined)
  const getter = heap.ammo._emscripten_bind_btTransform_getOrigin_0
  Object.assign(heap.ammo, { _emscripten_bind_btTransform_getOrigin_0: (pose: number) => getter(pose) + 4 })
  expect(() => checkLayout(heap)).toThrow(/OBJECT_ORIGIN has moved/)
})

test('the wasm instance of a disposed engine is collected, though the engine is kept', async () => {
  setFlagsFromString('--expose-gc')
  const collect = runInNewContext('gc')
  const useAndDispose = async () => {
    const { engine, add, run } = await createRig(4)
    add(0, { type: 'heightfield', heights: [0, 0, 0, 0], columns: 2, rows: 2 }, [0, 0, 0], { motion: 'static' })
    add(1, box(0.25), [0, 0.25, 0])
    expect(run(5).contactCount).toBe(1)
    const memory = new WeakRef(Reflect.get(engine, 'heap').ints.buffer)
    engine.dispose()
    return { engine, memory }
  }
  const { engine, memory } = await useAndDispose()
  for (let attempt = 0; attempt < 20 && memory.deref(); attempt++) {
    await new Promise((resolve) => setTimeout(resolve, 10))
    collect()
  }
  expect(memory.deref()).toBeUndefined()
  expect(engine).toBeDefined()
})
