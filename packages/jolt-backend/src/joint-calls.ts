import type { JointStepFunctions } from '@bitphys/core/backend'
import type { Heap } from './heap.js'
import { CONSTRAINT_BUILD_ISLANDS, CONSTRAINT_IS_ACTIVE, CONSTRAINT_METHOD_COUNT } from './layout.js'
import type { Extension, JoltInstance } from './load.js'

/** The exports of wasm/joints.ts, in the order of a constraint's table of methods from `CONSTRAINT_IS_ACTIVE` on. */
const METHODS = ['isActive', 'setUp', 'warmStart', 'solve', 'correct', 'buildIslands', 'chooseSplit']

export interface JointCalls {
  /** The address of a table of methods for a constraint that stands for a group. */
  readonly methods: number
  /** What another thread needs to make the same calls, in this order. */
  readonly extensions: Extension[]
}

/** Connects Jolt to wasm/joints.ts, and that to core's kernel. `original` is the table of one of Jolt's constraints. */
export function addJointCalls(
  instance: JoltInstance,
  heap: Heap,
  step: JointStepFunctions,
  original: number,
): JointCalls {
  const { wasmTable: table, wasmMemory: memory } = instance.jolt
  const originals = {
    kernelBegin: table.grow(1, step.begin),
    kernelWarmStart: table.grow(1, step.warmStart),
    kernelSolve: table.grow(1, step.solve),
    kernelCorrect: table.grow(1, step.correct),
    joltBuildIslands: heap.ints[(original >> 2) + CONSTRAINT_BUILD_ISLANDS],
  }
  const joints = Object.fromEntries(Object.entries(originals).map(([name, index]) => [name, table.get(index)]))
  const { exports } = new WebAssembly.Instance(instance.jointsWasm, { env: { memory }, joints })
  const entries = new Map(METHODS.map((name) => [table.grow(1, exports[name]), name]))

  const methods = heap.allocate(CONSTRAINT_METHOD_COUNT * 4, 'joints')
  heap.ints.copyWithin(methods >> 2, original >> 2, (original >> 2) + CONSTRAINT_METHOD_COUNT)
  heap.ints.set([...entries.keys()], (methods >> 2) + CONSTRAINT_IS_ACTIVE)
  const kernelEntries = new Map([
    [originals.kernelBegin, 'begin'],
    [originals.kernelWarmStart, 'warmStart'],
    [originals.kernelSolve, 'solve'],
    [originals.kernelCorrect, 'correct'],
  ])
  const extensions = [
    { module: instance.jointKernel, imports: {}, entries: kernelEntries },
    { module: instance.jointsWasm, imports: {}, originals, entries },
  ]
  return { methods, extensions }
}
