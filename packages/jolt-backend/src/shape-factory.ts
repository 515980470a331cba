import { length, PhysicsError, type Quat, type Vec3 } from '@bitphys/core/backend'
import type { Heap } from './heap.js'
import { ARRAY_DATA } from './layout.js'
import type { Jolt } from './load.js'

/** Metres. A centre of mass this near to the origin is there but for rounding. */
const CENTER_TOLERANCE = 1e-6

/** With the scratch space that building takes. */
const BYTES_PER_CHILD = 512

export interface PlacedShape {
  readonly shape: number
  readonly position: Vec3
  readonly rotation: Quat
}

/** Makes Jolt shapes out of settings and other shapes. Each that is returned holds one reference for the caller. */
export class ShapeFactory {
  constructor(
    readonly jolt: Jolt,
    readonly heap: Heap,
  ) {}

  retain(shape: number): number {
    this.jolt.Shape_AddRef_0(shape)
    return shape
  }

  release(shape: number): void {
    this.heap.checkIntact()
    this.jolt.Shape_Release_0(shape)
  }

  /** Builds a shape and destroys its settings. Returns 0 if Jolt refuses them. */
  tryCreate(settings: number): number {
    const { jolt } = this
    const result = jolt.ShapeSettings_Create_0(settings)
    const shape = jolt.ShapeResult_IsValid_0(result) ? this.retain(jolt.ShapeResult_Get_0(result)) : 0
    jolt.ShapeResult_Clear_0(result)
    jolt.ShapeSettings___destroy___0(settings)
    return shape
  }

  /** The address of the first element of one of Jolt's arrays. */
  dataOf(array: number): number {
    return this.heap.ints[(array + ARRAY_DATA) >> 2]
  }

  /** Takes over the caller's reference to `shape`. */
  scaled(shape: number, scale: Vec3): number {
    if (scale.every((factor) => factor === 1)) return shape
    return this.wrap(shape, this.jolt.ScaledShape_ScaledShape_2(shape, this.heap.vector(scale)))
  }

  /** Moves the centre of mass to the origin, where core has put the body's. Takes over the reference to `shape`. */
  centered(shape: number): number {
    const at = this.jolt.Shape_GetCenterOfMass_0(shape) >> 2
    const { floats } = this.heap
    const offset = [-floats[at], -floats[at + 1], -floats[at + 2]]
    if (length(offset) <= CENTER_TOLERANCE) return shape
    const moved = this.jolt.OffsetCenterOfMassShape_OffsetCenterOfMassShape_2(shape, this.heap.vector(offset))
    return this.wrap(shape, moved)
  }

  /** Children keep their order in sub-shape ids. A single child is only moved, and takes no bits of them. */
  compound(children: readonly PlacedShape[]): number {
    const { jolt, heap } = this
    heap.reserve(children.length * BYTES_PER_CHILD, `a body of ${children.length} parts`)
    const settings = jolt.StaticCompoundShapeSettings_StaticCompoundShapeSettings_0()
    for (const { shape, position, rotation } of children) {
      jolt.CompoundShapeSettings_AddShapeShape_4(settings, heap.vector(position), heap.rotation(rotation), shape, 0)
    }
    const compound = this.tryCreate(settings)
    if (compound !== 0) return this.centered(compound)
    throw new PhysicsError('limit-exceeded', `Jolt cannot build one shape from these ${children.length} parts`)
  }

  private wrap(inner: number, outer: number): number {
    this.release(inner)
    return this.retain(outer)
  }
}

/** The power of two that makes a shape at least this large. Jolt's builders drop what is under a millimetre or so. */
export function enlargement(size: number, wanted: number): number {
  let factor = 1
  while (size * factor < wanted) factor *= 2
  return factor
}
