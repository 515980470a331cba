// ProBuilder keeps an object's faces in a script, and builds the mesh when Unity opens it. A prefab has no other copy.

import type { SceneGeometry } from '@bitphys/core'
import { Unusable } from '../context.js'
import type { UnityNode } from '../hierarchy/nodes.js'
import type { UnityObject } from '../prefabs/objects.js'
import { Fields } from '../text/fields.js'
import { integersOf } from '../text/hex.js'
import { listOf } from '../text/values.js'

/** The fields of a `ProBuilderMesh`, and of the `pb_Object` of ProBuilder 2 and 3. */
const LAYOUTS = [
  { positions: 'm_Positions', faces: 'm_Faces', indices: 'm_Indexes' },
  { positions: '_vertices', faces: '_quads', indices: '_indices' },
]

function layoutOf({ type, document }: UnityObject): (typeof LAYOUTS)[number] | undefined {
  if (type !== 'MonoBehaviour') return undefined
  return LAYOUTS.find(({ positions, faces }) => document.mentions(faces) && document.mentions(positions))
}

export function proBuilderOf(node: UnityNode): UnityObject | undefined {
  return node.components.find(layoutOf)
}

/** The triangles, still in Unity's space. */
export function readProBuilderMesh(script: UnityObject): SceneGeometry {
  const layout = layoutOf(script) ?? LAYOUTS[0]
  const entries = (key: string): Fields[] =>
    Array.from(listOf(script.values[key]), (entry) => new Fields(entry, script.document, `${key}.`))
  const vertices = entries(layout.positions).flatMap((point) => ['x', 'y', 'z'].map((axis) => point.number(axis, 0)))
  if (!vertices.every(Number.isFinite)) throw new Unusable('Its ProBuilder mesh has a position that is not finite')
  const faces = entries(layout.faces).map((face) => integersOf(face, layout.indices))
  if (faces.some(({ length }) => length % 3 !== 0))
    throw new Unusable('Its ProBuilder mesh has a face that is cut short')
  return { vertices, indices: faces.flat() }
}
