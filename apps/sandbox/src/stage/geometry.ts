import type { CompoundChild, HeightfieldShape, Shape } from '@bitphys/core'
import {
  BoxGeometry,
  BufferGeometry,
  CapsuleGeometry,
  CylinderGeometry,
  Float32BufferAttribute,
  PlaneGeometry,
  Quaternion,
  SphereGeometry,
  Vector3,
} from 'three'
import { ConvexGeometry } from 'three/addons/geometries/ConvexGeometry.js'
import { RoundedBoxGeometry } from 'three/addons/geometries/RoundedBoxGeometry.js'
import { mergeGeometries, toCreasedNormals } from 'three/addons/utils/BufferGeometryUtils.js'

const ROUND_SEGMENTS = 20
/** Metres. A bevel catches the light, which tells flush boxes apart. */
const BEVEL = 0.03
/** Radians between faces, above which an edge is drawn sharp. */
const CREASE_ANGLE = 0.6

const geometries = new WeakMap<Shape, BufferGeometry>()

/** What a shape looks like. One shape object gives one geometry. */
export function geometryOf(shape: Shape): BufferGeometry {
  const geometry = geometries.get(shape) ?? createGeometry(shape)
  geometries.set(shape, geometry)
  return geometry
}

function createGeometry(shape: Shape): BufferGeometry {
  switch (shape.type) {
    case 'box': {
      const [width, height, depth] = Array.from(shape.halfExtents, (half) => 2 * half)
      const isThin = Math.min(width, height, depth) < 5 * BEVEL
      return isThin ? new BoxGeometry(width, height, depth) : new RoundedBoxGeometry(width, height, depth, 1, BEVEL)
    }
    case 'sphere':
      return new SphereGeometry(shape.radius, ROUND_SEGMENTS, ROUND_SEGMENTS / 2)
    case 'capsule':
      return new CapsuleGeometry(shape.radius, 2 * shape.halfHeight, ROUND_SEGMENTS / 4, ROUND_SEGMENTS)
    case 'cylinder':
      return new CylinderGeometry(shape.radius, shape.radius, 2 * shape.halfHeight, ROUND_SEGMENTS)
    case 'hull':
      return new ConvexGeometry(
        Array.from({ length: shape.points.length / 3 }, (_, index) => new Vector3().fromArray(shape.points, index * 3)),
      )
    case 'mesh': {
      const positions = new Float32BufferAttribute(Array.from(shape.vertices), 3)
      const triangles = new BufferGeometry().setAttribute('position', positions).setIndex(Array.from(shape.indices))
      return toCreasedNormals(triangles, CREASE_ANGLE)
    }
    case 'heightfield':
      return heightfieldGeometry(shape)
    case 'compound':
      return mergeGeometries(shape.children.map(childGeometry))
  }
}

function heightfieldGeometry({ heights, columns, rows, cellSize = 1 }: HeightfieldShape): BufferGeometry {
  const [cellX, cellZ] = typeof cellSize === 'number' ? [cellSize, cellSize] : Array.from(cellSize)
  const geometry = new PlaneGeometry((columns - 1) * cellX, (rows - 1) * cellZ, columns - 1, rows - 1)
  const positions = geometry.rotateX(-Math.PI / 2).getAttribute('position')
  for (let sample = 0; sample < heights.length; sample++) positions.setY(sample, heights[sample])
  geometry.computeVertexNormals()
  return geometry
}

function childGeometry({ shape, position = [0, 0, 0], rotation = [0, 0, 0, 1] }: CompoundChild): BufferGeometry {
  const geometry = createGeometry(shape)
  // Only geometries with the same attributes can be merged.
  return (geometry.index ? geometry.toNonIndexed() : geometry)
    .deleteAttribute('uv')
    .applyQuaternion(new Quaternion().fromArray(Array.from(rotation)))
    .translate(position[0], position[1], position[2])
}
