import type { SceneShape } from '@bitphys/core'
import { BufferAttribute, BufferGeometry, Quaternion } from 'three'
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js'
import { heightfieldOutline } from '../debug/outlines.js'

function trianglesOf(shapes: readonly SceneShape[], index: number): BufferGeometry[] {
  const shape = shapes[index]
  if (shape?.type === 'compound') {
    return shape.children.flatMap(({ shape: child, position = [0, 0, 0], rotation = [0, 0, 0, 1] }) => {
      const turn = new Quaternion().fromArray(Array.from(rotation)).normalize()
      const parts = trianglesOf(shapes, child)
      return parts.map((part) => part.applyQuaternion(turn).translate(position[0], position[1], position[2]))
    })
  }
  if (shape?.type === 'heightfield') {
    const { cellSize = 1 } = shape
    const [x, z] = typeof cellSize === 'number' ? [cellSize, cellSize] : Array.from(cellSize)
    return [heightfieldOutline(shape).scale(x, 1, z)]
  }
  if (shape?.type !== 'mesh') return []
  const geometry = new BufferGeometry().setIndex(new BufferAttribute(Uint32Array.from(shape.indices), 1))
  return [geometry.setAttribute('position', new BufferAttribute(Float32Array.from(shape.vertices), 3))]
}

/** The meshes and heightfields in one of a scene's shapes, or `undefined` if it has none. */
export function colliderGeometry(shapes: readonly SceneShape[], index: number): BufferGeometry | undefined {
  const parts = trianglesOf(shapes, index)
  const geometry = parts.length > 1 ? mergeGeometries(parts) : parts.at(0)
  geometry?.computeVertexNormals()
  return geometry
}
