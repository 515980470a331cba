import type { NodePhysics } from './extensions.js'
import { type Fields, isObject, itemAt } from './file/fields.js'
import { INSTANCING } from './file/meshes.js'
import type { GltfNode, NodeTree } from './file/node-tree.js'
import type { Hint } from './hints.js'

/** What must be decoded for a level's colliders. */
export interface Needs {
  meshes: Fields[]
  /** The nodes whose GPU instances each get a collider. */
  instanced: GltfNode[]
}

/** A wrong index is passed over here, and reported where its collider is made. */
export function listNeeds(
  { all, inScene }: NodeTree,
  meshes: readonly Fields[],
  physics: ReadonlyMap<GltfNode, NodePhysics>,
  hints: ReadonlyMap<GltfNode, Hint>,
): Needs {
  const users: unknown[] = []
  const subtrees = new Set<GltfNode | undefined>()
  const instanced: GltfNode[] = []
  for (const node of inScene) {
    const { fit, parts = [node] } = hints.get(node) ?? {}
    if (fit) for (const { fields } of parts) users.push(fields.values)
    const { collider, trigger, dialect } = physics.get(node) ?? {}
    for (const user of [collider, trigger]) {
      if (!user) continue
      for (const geometry of [user.values, user.values.geometry].filter(isObject)) {
        const shape = itemAt(dialect?.shapes ?? [], geometry.shape)?.values
        users.push(geometry, shape?.convex, shape?.trimesh)
        subtrees.add(itemAt(all, geometry.node))
      }
    }
    if ((fit || collider || trigger) && node.fields.has('mesh') && node.fields.extension(INSTANCING))
      instanced.push(node)
  }
  // A set's iterator also visits what is added on the way.
  for (const node of subtrees) {
    users.push(node?.fields.values)
    for (const child of node?.children ?? []) subtrees.add(child)
  }
  const needed = new Set(users.filter(isObject).map((user) => user.mesh))
  return { meshes: meshes.filter((_, index) => needed.has(index)), instanced }
}
