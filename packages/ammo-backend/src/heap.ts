import { HeapMap, PhysicsError, type Quat, type Vec3 } from '@bitphys/core/backend'
import type { Kernel } from './kernel.js'
import { ARRAY_DATA } from './layout.js'
import { ARGUMENT_COUNT } from './records.js'

/** A function in the wasm. Objects are passed as byte addresses. */
export type WasmFunction = (...values: number[]) => number

/** What the derived loader gives. */
export interface AmmoModule {
  readonly [binding: `_emscripten_bind_${string}`]: WasmFunction
  readonly HEAP32: Int32Array
  readonly HEAPF32: Float32Array
  readonly HEAPF64: Float64Array
  readonly table: WebAssembly.Table
  readonly memory: WebAssembly.Memory
  _malloc(bytes: number): number
  onHeapGrown?: () => void
}

/**
 * The memory of one instance. A number named `at` is an index into `ints` and `floats`, and an `address` is in bytes:
 * `at = address >> 2`. The views are replaced when the heap grows, so read them again after any call into the wasm.
 */
export class Heap {
  ints: Int32Array
  floats: Float32Array
  doubles: Float64Array
  readonly kernel: Kernel
  /** Where the kernel's arguments are, in `doubles`. */
  readonly argumentsAt: number
  /**
   * Where a prefetch leaves what it has read, or V8 would drop the loads. Loads that nothing waits for are fetched many at
   * a time, where those of the real work would be fetched one by one.
   */
  prefetched = 0
  /** What snapshots copy of it. */
  readonly map: HeapMap

  constructor(
    readonly ammo: AmmoModule,
    kernel: WebAssembly.Module,
  ) {
    this.ints = ammo.HEAP32
    this.floats = ammo.HEAPF32
    this.doubles = ammo.HEAPF64
    ammo.onHeapGrown = () => {
      this.ints = ammo.HEAP32
      this.floats = ammo.HEAPF32
      this.doubles = ammo.HEAPF64
    }
    this.map = new HeapMap(this, this.allocate(1))
    const argumentsAddress = this.allocate(2 * ARGUMENT_COUNT)
    this.argumentsAt = argumentsAddress >> 3
    const { exports } = new WebAssembly.Instance(kernel, {
      env: { memory: ammo.memory },
      heap: { ARGUMENTS: argumentsAddress },
    })
    this.kernel = { ...exports } as unknown as Kernel
  }

  /** Calls a binding by name, such as `'btSphereShape_btSphereShape_1'`. Too slow for a loop over bodies. */
  call(name: string, ...values: number[]): number {
    const binding = this.ammo[`_emscripten_bind_${name}`]
    if (!binding) throw new Error(`The loader has only the bindings that src/ named at npm run engine, and not ${name}`)
    return binding(...values)
  }

  /** The address of that many zeroed words. */
  allocate(words: number): number {
    const address = words < 2 ** 29 ? this.ammo._malloc(words * 4) : 0
    if (address === 0) {
      throw new PhysicsError('limit-exceeded', `The heap of ammo.js has no room for ${words * 4} more bytes`)
    }
    this.ints.fill(0, address >> 2, (address >> 2) + words)
    return address
  }

  /** The build exports no `free`, but this binding is nothing else. */
  free(address: number): void {
    this.map.release(address)
    this.ammo._emscripten_bind_VoidPtr___destroy___0(address)
  }

  functionAt(pointer: number): WasmFunction {
    return this.ammo.table.get(pointer)
  }

  /** A virtual method, for what has no binding. It takes the object as its first argument. */
  method(address: number, slot: number): WasmFunction {
    return this.functionAt(this.ints[(this.ints[address >> 2] >> 2) + slot])
  }

  /** Where the items of the `btAlignedObjectArray` at `at` begin. */
  itemsOf(at: number): number {
    return this.ints[at + ARRAY_DATA] >> 2
  }
}

// Core's own functions of this kind see arrays of every type, which makes them several times slower than these.

export function load(out: Vec3, floats: Float32Array, at: number): Vec3 {
  out[0] = floats[at]
  out[1] = floats[at + 1]
  out[2] = floats[at + 2]
  return out
}

export function loadQuat(out: Quat, floats: Float32Array, at: number): Quat {
  out[0] = floats[at]
  out[1] = floats[at + 1]
  out[2] = floats[at + 2]
  out[3] = floats[at + 3]
  return out
}

export function clear(floats: Float32Array, at: number): void {
  floats[at] = 0
  floats[at + 1] = 0
  floats[at + 2] = 0
}

export function store(floats: Float32Array, at: number, vector: Vec3): void {
  floats[at] = vector[0]
  floats[at + 1] = vector[1]
  floats[at + 2] = vector[2]
}
