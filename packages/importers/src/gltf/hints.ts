import { type Fields, itemAt } from './file/fields.js'
import { INSTANCING } from './file/meshes.js'
import type { GltfNode } from './file/node-tree.js'
import type { Fit } from './shapes/mesh-shapes.js'

/** Which meshes of a glTF get a collider that its physics does not give them. */
export const COLLIDER_CHOICES = ['named', 'mesh', 'hull', 'box', 'none'] as const
export type ColliderChoice = (typeof COLLIDER_CHOICES)[number]

/** What a node's name, or the option `colliders`, asks for. */
export interface Hint {
  /** Without it, no collider. */
  readonly fit?: Fit
  readonly isDynamic?: boolean
  readonly isSensor?: boolean
  /** The mesh is not drawn. */
  readonly isHidden?: boolean
  /** The children whose meshes stand for its own. */
  readonly parts?: readonly GltfNode[]
}

const NOT_IMPORTED: Hint = { isHidden: true }
const MESH: Hint = { fit: 'mesh' }
const HULL: Hint = { fit: 'hull' }

/** Godot's import hints, in the order that it tries them. */
const NODE_HINTS = Object.entries<Hint>({
  noimp: NOT_IMPORTED,
  colonly: { fit: 'mesh', isHidden: true },
  convcolonly: { fit: 'hull', isHidden: true },
  rigid: { fit: 'hull', isDynamic: true },
  col: MESH,
  convcol: HULL,
  navmesh: { isHidden: true },
  occonly: { isHidden: true },
})
const MESH_HINTS = Object.entries({ col: MESH, convcol: HULL })

/** Our own two, and Unreal's. */
const SUFFIXES = Object.entries<Hint>({ '-trigger': { fit: 'hull', isSensor: true, isHidden: true }, '-nocol': {} })
const PREFIXES = Object.entries<Hint>({
  UCX_: { fit: 'hull', isHidden: true },
  UBX_: { fit: 'box', isHidden: true },
  USP_: { fit: 'sphere', isHidden: true },
})

/** In lower case, and without the number that an editor puts after the name of a copy, such as `.001` or `_2`. */
function stemOf(name: string): string {
  return /^.*[^\d\s._]/s.exec(name)?.[0].toLowerCase() ?? ''
}

function findGodotHint(hints: [string, Hint][], stem: string): Hint | undefined {
  return hints.find(
    ([word]) => stem.endsWith(`-${word}`) || stem.endsWith(`_${word}`) || stem.includes(`$${word}`),
  )?.[1]
}

function readName({ name, fields }: GltfNode, meshes: readonly Fields[]): Hint | undefined {
  const stem = stemOf(name)
  const meshName = itemAt(meshes, fields.values.mesh)?.values.name
  return (
    SUFFIXES.find(([suffix]) => stem.endsWith(suffix))?.[1] ??
    findGodotHint(NODE_HINTS, stem) ??
    PREFIXES.find(([prefix]) => name.startsWith(prefix))?.[1] ??
    (typeof meshName === 'string' ? findGodotHint(MESH_HINTS, stemOf(meshName)) : undefined)
  )
}

/** The hint of each node that has one and no physics. A parent must come before its children. */
export function readHints(
  nodes: readonly GltfNode[],
  meshes: readonly Fields[],
  hasPhysics: (node: GltfNode) => boolean,
  choice: ColliderChoice,
): Map<GltfNode, Hint> {
  const hints = new Map<GltfNode, Hint>()
  for (const node of choice === 'none' ? [] : nodes) {
    if (hints.has(node) || hasPhysics(node)) continue
    const hasMesh = node.fields.has('mesh')
    const hint = node.parent && hints.get(node.parent) === NOT_IMPORTED ? NOT_IMPORTED : readName(node, meshes)
    if (hint) hints.set(node, hint)
    else if (hasMesh && choice !== 'named' && choice !== 'none') hints.set(node, { fit: choice })
    if (!hint || hint === NOT_IMPORTED || hasMesh) continue

    // Optimisers move a node's mesh to an unnamed child, whose transform undoes the quantisation.
    const moved = node.children.filter((child) => child.name === '' && child.fields.has('mesh') && !hasPhysics(child))
    const parts = moved.filter(({ fields }) => !fields.extension(INSTANCING))
    for (const child of moved) hints.set(child, { ...hint, isDynamic: false })
    for (const child of parts) hints.set(child, { isHidden: hint.isHidden })
    if (moved.length > 0) hints.set(node, parts.length > 0 ? { ...hint, parts } : { ...hint, fit: undefined })
  }
  return hints
}
