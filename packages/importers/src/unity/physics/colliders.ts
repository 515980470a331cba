import { check, math, type Quat, type SceneMesh, type Vec3 } from '@bitphys/core'
import { type Context, Unusable } from '../context.js'
import type { UnityNode } from '../hierarchy/nodes.js'
import type { Meshes } from '../meshes/meshes.js'
import type { UnityObject } from '../prefabs/objects.js'
import { mirrorVector } from '../space.js'
import type { Filter, Layers } from './layers.js'
import type { Materials, Surface } from './materials.js'
import { boxForm, capsuleForm, type Form, meshForm, sphereForm, THICKNESS } from './shapes.js'

/** Metres from its object. */
const FARTHEST_CENTER = 1e5

export function isCollider({ type }: UnityObject): boolean {
  return /^(Box|Sphere|Capsule|Mesh)Collider$/.test(type)
}

/** A collider, before it is given a node. */
export interface ColliderPlan extends Form {
  node: UnityNode
  type: string
  /** In the world. */
  center: Vec3
  /** For one in metres that does not turn with its object. */
  worldRotation?: Quat
  /** What the node of one in metres draws. */
  mesh?: SceneMesh
  isEnabled: boolean
  isTrigger: boolean
  surface: Surface
  filter: Filter
}

export interface ColliderSources {
  meshes: Meshes
  materials: Materials
  layers: Layers
}

/** Where the `m_Center` of a collider or a CharacterController is in the world. */
export function centerOf(node: UnityNode, { fields }: UnityObject, { mirror }: Context): Vec3 {
  const center = node.pointInWorld(mirrorVector(check.vector(fields.vector('m_Center'), 'm_Center'), mirror))
  const distance = math.length(math.subtract(math.vec3(), center, node.origin))
  if (distance > FARTHEST_CENTER) throw new Unusable(`Its center is more than ${FARTHEST_CENTER} m from its object`)
  return center
}

/** Of a box, a sphere or a capsule. */
export function primitiveForm({ type, fields }: UnityObject, scale: Vec3): Form {
  if (type === 'BoxCollider') return boxForm(fields.vector('m_Size', [1, 1, 1]), scale)
  return type === 'SphereCollider' ? sphereForm(fields, scale) : capsuleForm(fields, scale)
}

async function formOf(node: UnityNode, collider: UnityObject, meshes: Meshes): Promise<Form> {
  const { scale } = node.world
  if (collider.type !== 'MeshCollider') return primitiveForm(collider, scale)
  return meshForm(await meshes.shape(node, collider), collider.fields.flag('m_Convex'), scale)
}

export async function planCollider(
  node: UnityNode,
  collider: UnityObject,
  { meshes, materials, layers }: ColliderSources,
  context: Context,
): Promise<ColliderPlan> {
  const { type, fields } = collider
  const form = await formOf(node, collider, meshes)
  if (form.isThickened) context.warnings.add(node.path, `Its ${type} has no thickness, and is given ${THICKNESS} m`)
  return {
    ...form,
    node,
    type,
    center: centerOf(node, collider, context),
    isEnabled: fields.flag('m_Enabled', true),
    isTrigger: fields.flag('m_IsTrigger'),
    surface: await materials.surface(node, collider),
    filter: layers.filter(node, collider),
  }
}
