import { math, type ScenePrimitiveMesh, type Shape } from '@bitphys/core'
import { type Mirror, tidy } from '../space.js'

export type Primitive = ScenePrimitiveMesh['primitive']

/** The guid of Unity's own resources, and the ids of the meshes among them. */
export const BUILT_IN_GUID = '0000000000000000e000000000000000'
export const PRIMITIVES: Record<string, Primitive | undefined> = {
  10202: 'cube',
  10206: 'cylinder',
  10207: 'sphere',
  10208: 'capsule',
  10209: 'plane',
  10210: 'quad',
}

/** As many as Unity's cylinder has. */
const SIDES = 20
const RINGS_PER_CAP = 5
const RADIUS = 0.5

function ring(radius: number, y: number): number[] {
  const angles = Array.from({ length: SIDES }, (_, side) => (2 * Math.PI * side) / SIDES)
  return angles.flatMap((angle) => [radius * math.cos(angle), y, radius * math.sin(angle)])
}

function roundedPoints(halfHeight: number): number[] {
  const angles = Array.from({ length: RINGS_PER_CAP }, (_, step) => (step * Math.PI) / 2 / RINGS_PER_CAP)
  return [1, -1].flatMap((side) => [
    ...angles.flatMap((angle) => ring(RADIUS * math.cos(angle), side * (halfHeight + RADIUS * math.sin(angle)))),
    ...[0, side * (halfHeight + RADIUS), 0],
  ])
}

/** What a MeshCollider makes of a built-in mesh. Round ones are hulls, since a mesh stretches with uneven scale. */
export function primitiveShape(primitive: Primitive, mirror: Mirror): Shape {
  switch (primitive) {
    case 'cube':
      return { type: 'box', halfExtents: [0.5, 0.5, 0.5] }
    case 'cylinder':
      return { type: 'hull', points: tidy([...ring(RADIUS, 1), ...ring(RADIUS, -1)]) }
    case 'sphere':
      return { type: 'hull', points: tidy(roundedPoints(0)) }
    case 'capsule':
      return { type: 'hull', points: tidy(roundedPoints(0.5)) }
    case 'plane':
      return { type: 'mesh', vertices: [-5, 0, -5, -5, 0, 5, 5, 0, 5, 5, 0, -5], indices: [0, 1, 2, 0, 2, 3] }
    case 'quad': {
      // In Unity it faces −Z.
      const indices = mirror === 'z' ? [0, 1, 2, 0, 2, 3] : [0, 2, 1, 0, 3, 2]
      return { type: 'mesh', vertices: [-0.5, -0.5, 0, 0.5, -0.5, 0, 0.5, 0.5, 0, -0.5, 0.5, 0], indices }
    }
  }
}
