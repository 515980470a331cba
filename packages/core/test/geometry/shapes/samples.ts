import fc from 'fast-check'
import { type BufferGeometry, Euler, Quaternion } from 'three'
import type { Quat, Vec3 } from '../../../src/base/math/types.js'
import { StateStore } from '../../../src/base/store/state-store.js'
import { checkShape } from '../../../src/geometry/shapes/check-shape.js'
import type { Part } from '../../../src/geometry/shapes/geometry.js'
import { GeometryCache, type Placement } from '../../../src/geometry/shapes/geometry-cache.js'
import type { HeightfieldShape, MeshShape, Shape } from '../../../src/geometry/shapes/shape.js'
import { startSpaceKernel } from '../../../src/kernel/space-kernel.js'

startSpaceKernel()

export const IDENTITY: Quat = [0, 0, 0, 1]
export const UNMOVED: Placement = { scale: [1, 1, 1], center: [0, 0, 0], rotation: IDENTITY }

export function partsOf(
  shape: Shape,
  placement: Partial<Placement> = {},
  convexOnly = false,
  keepsHollows = false,
): Part[] {
  return new GeometryCache(new StateStore(1)).acquire(
    checkShape(shape, 'shape'),
    { ...UNMOVED, ...placement },
    convexOnly,
    keepsHollows,
  )
}

export function turned(x: number, y: number, z: number): Quat {
  const rotation = new Quaternion().setFromEuler(new Euler(x, y, z))
  return [rotation.x, rotation.y, rotation.z, rotation.w]
}

export function box(x: number, y = x, z = x): Shape {
  return { type: 'box', halfExtents: [x, y, z] }
}

export function meshOf(geometry: BufferGeometry): MeshShape {
  const vertices = geometry.attributes.position.array
  return {
    type: 'mesh',
    vertices,
    indices: geometry.index?.array ?? Array.from({ length: vertices.length / 3 }, (_, at) => at),
  }
}

export function terrain(columns: number, rows: number, cellSize: number, bumps: number): HeightfieldShape {
  const heights = Array.from({ length: columns * rows }, (_, at) => bumps * Math.sin(at * at))
  return { type: 'heightfield', heights, columns, rows, cellSize }
}

/** Evenly spread, where fast-check's own doubles crowd around zero. */
export function between(min: number, max: number): fc.Arbitrary<number> {
  return fc.noBias(fc.integer({ min: 0, max: 1e6 })).map((step) => min + ((max - min) * step) / 1e6)
}

export function triple(value: fc.Arbitrary<number>): fc.Arbitrary<Vec3> {
  return fc.tuple(value, value, value)
}

export const quarterTurn = triple(fc.integer({ min: 0, max: 3 }).map((turns) => (turns * Math.PI) / 2)).map((angles) =>
  turned(...angles),
)
export const anyRotation = triple(between(-Math.PI, Math.PI)).map((angles) => turned(...angles))

/** `STRESS=20` in the environment runs twenty times as many cases. */
export function check<Values>(property: fc.IProperty<Values>, runs: number): void {
  fc.assert(property, { seed: 20, numRuns: runs * Number(process.env.STRESS ?? 1), endOnFailure: true })
}
