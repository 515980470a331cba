import { math, type Plain, type RagdollJointDefinition, type SceneRagdoll } from '@bitphys/core'
import type { Warnings } from '../../result.js'
import type { Conversion } from '../conversion.js'
import type { UnityNode } from '../hierarchy/nodes.js'
import type { ColliderPlan } from '../physics/colliders.js'
import type { Expansion } from '../prefabs/expand.js'
import type { ShapeTable } from '../shape-table.js'
import { type Mirror, mirrorVector, product, tidy } from '../space.js'
import type { JointPlan } from './joints.js'

/** A trunk and four limbs. Fewer are a chain or a toy. */
const FEWEST_PARTS = 5
const MOST_PARTS = 256
/** Kilograms. */
const LEAST_MASS = 1e-6
/** Radians. What a swing without a limit is given beside one that has a limit. */
const FREE_SWING = (175 * Math.PI) / 180

export interface RagdollSources {
  conversion: Conversion
  prefabs: Expansion['sources']
  mirror: Mirror
  shapes: ShapeTable
  warnings: Warnings
}

type Limb = JointPlan & { connected: UnityNode }

function groupBy<Key, Item>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>()
  for (const item of items) if (!groups.get(keyOf(item))?.push(item)) groups.set(keyOf(item), [item])
  return groups
}

/** A joint that only turns, and hangs a bone from one above it. */
function isLimb(joint: JointPlan): joint is Limb {
  const { axes, owner, connected } = joint
  return axes?.slice(0, 3).every((axis) => axis === null) === true && !!connected && owner.isBelow(connected)
}

function poseIn(space: math.Pose, pose: math.Pose): math.Pose {
  const { position, rotation } = math.relativePose(math.createPose(), space, pose)
  return { position: tidy(position), rotation: tidy(rotation) }
}

/** The nearest object at or above the hip that is the top of a model or of an instance. Failing that, the topmost. */
function modelOf(node: UnityNode, prefabs: RagdollSources['prefabs']): UnityNode {
  const isSkinned = node.children.some((child) => child.component('SkinnedMeshRenderer'))
  const isModel = isSkinned || node.component('Animator') || prefabs.has(node.transform)
  return isModel || !node.parent ? node : modelOf(node.parent, prefabs)
}

function uniqueNames(bones: UnityNode[]): Map<UnityNode, string> {
  const taken = new Set<string>()
  const names = new Map<UnityNode, string>()
  for (const bone of bones) {
    const base = bone.name || 'part'
    let name = base
    for (let count = 2; taken.has(name); count++) name = `${base} ${count}`
    taken.add(name)
    names.set(bone, name)
  }
  return names
}

function solidOf(bone: UnityNode, colliders: ColliderPlan[], shapes: ShapeTable) {
  const children = colliders.map(({ inMetres, node, center, rotation = math.quat() }) => ({
    shape: inMetres(),
    ...poseIn(bone.world, { position: center, rotation: product(node.world.rotation, rotation) }),
  }))
  const { shape, ...offset } = children[0]
  const solid =
    children.length === 1 ? { shape: shapes.add(shape), offset } : { shape: shapes.add({ type: 'compound', children }) }
  return { ...solid, ...colliders[0].surface }
}

function jointOf(
  { owner, connected, frames, axes }: Limb,
  names: Map<UnityNode, string>,
): Plain<RagdollJointDefinition> {
  const [twist, ...swings] = (axes ?? []).slice(3).map((axis) => (axis ? axis.limits : [0, 0]))
  const isHinge = swings.every((swing) => swing?.[1] === 0)
  const limits = twist?.map((angle) => Math.min(Math.max(angle, -Math.PI), Math.PI))
  return {
    type: isHinge ? 'hinge' : 'coneTwist',
    a: names.get(owner) ?? '',
    b: names.get(connected) ?? '',
    frameA: poseIn(owner.world, frames[0]),
    frameB: poseIn(connected.world, frames[1]),
    ...(limits && { limits }),
    ...(!isHinge && swings.some(Boolean) && { swingLimits: swings.map((swing) => swing?.[1] ?? FREE_SWING) }),
  }
}

/** Each skeleton of jointed bones, as the Ragdoll Wizard makes them, as a definition. */
export function findRagdolls(sources: RagdollSources): SceneRagdoll[] {
  const { conversion, prefabs, mirror, shapes, warnings } = sources
  // A bone hangs from its first such joint. A second one only holds it back.
  const limbOf = new Map(
    conversion.joints
      .filter(isLimb)
      .reverse()
      .map((limb) => [limb.owner, limb]),
  )
  const below = groupBy([...limbOf.values()].reverse(), (limb) => limb.connected)
  if (below.size === 0) return []
  const solids = [...conversion.colliders.values()].flat().filter(({ isTrigger }) => !isTrigger)
  const collidersOf = groupBy(solids, ({ node }) => node.body)

  const ragdolls: SceneRagdoll[] = []
  for (const [hip, first] of below) {
    if (limbOf.has(hip)) continue
    const limbs = [...first]
    for (const { owner } of limbs) for (const limb of below.get(owner) ?? []) limbs.push(limb)
    const bones = [hip, ...limbs.map(({ owner }) => owner)]
    if (bones.length < FEWEST_PARTS || !bones.some((bone) => (below.get(bone)?.length ?? 0) > 1)) continue
    const bare = bones.find((bone) => !collidersOf.has(bone))
    if (bare || bones.length > MOST_PARTS) {
      const cause = bare ? `"${bare.name}" has no solid collider` : `it has more than ${MOST_PARTS} parts`
      warnings.add(hip.path, `Its bodies and joints are imported, but no ragdoll definition, since ${cause}`)
      continue
    }
    const model = modelOf(hip, prefabs)
    const names = uniqueNames(bones)
    const parts = [...names].map(([bone, name]) => ({
      name,
      ...(bone.name && bone.name !== name && { bone: bone.name }),
      ...poseIn(model.world, bone.world),
      ...solidOf(bone, collidersOf.get(bone) ?? [], shapes),
      mass: Math.max(conversion.converted.get(bone)?.components.Rigidbody?.mass ?? 0, LEAST_MASS),
    }))
    const forward = tidy(mirrorVector([0, 0, 1], mirror))
    ragdolls.push({
      name: model.name,
      node: model.index,
      parts,
      joints: limbs.map((limb) => jointOf(limb, names)),
      forward,
    })
  }
  return ragdolls
}
