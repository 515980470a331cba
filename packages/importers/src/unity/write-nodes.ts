import { math, SCENE_LIMITS, type SceneComponents, type SceneNode } from '@bitphys/core'
import type { Conversion } from './conversion.js'
import type { UnityNode } from './hierarchy/nodes.js'
import { localTransform } from './hierarchy/poses.js'
import { jointComponent } from './joints/joints.js'
import type { ColliderPlan } from './physics/colliders.js'
import type { Destructibles } from './physics/destructibles.js'
import type { Expansion } from './prefabs/expand.js'
import type { ShapeTable } from './shape-table.js'
import { tidy } from './space.js'
import type { UserData } from './user-data.js'

export interface NodeSources {
  conversion: Conversion
  destructibles: Destructibles
  prefabs: Expansion['sources']
  userData: UserData
  shapes: ShapeTable
}

function colliderComponent(plan: ColliderPlan, isDormant: boolean, shapes: ShapeTable): SceneComponents['Collider'] {
  const center = plan.shape ? tidy(plan.node.pointInEntity(plan.center)) : []
  return {
    shape: shapes.add(plan.shape ?? plan.inMetres()),
    ...(center.some((part) => part !== 0) && { center }),
    ...(plan.rotation && { rotation: tidy(plan.rotation) }),
    ...plan.surface,
    ...(plan.isTrigger && { sensor: true }),
    ...plan.filter,
    ...((isDormant || !plan.isEnabled) && { enabled: false }),
  }
}

/** A collider that is given in metres has a node that undoes the scale of its object. */
function colliderNode(plan: ColliderPlan, Collider: SceneComponents['Collider']): SceneNode {
  const { type, node, center, mesh, worldRotation = node.world.rotation } = plan
  const world = { position: center, rotation: worldRotation, scale: math.vec3(1, 1, 1) }
  const components = plan.shape ? { Collider } : { Transform: localTransform(world, node), Collider }
  return { name: type, parent: node.index, components, ...(mesh && { mesh }) }
}

/** A node for each object, in the order of `nodes`, and then one for each further collider, joint and wheel. */
export function writeNodes(nodes: readonly UnityNode[], sources: NodeSources): SceneNode[] {
  const { conversion, destructibles, prefabs, userData, shapes } = sources
  for (const [index, node] of nodes.entries()) node.index = index
  const further: SceneNode[] = []

  function write(node: UnityNode): SceneNode {
    const { components: own, mesh, others = [] } = conversion.converted.get(node) ?? {}
    const Transform = localTransform(node.world, node.parent)
    const components: SceneComponents = { ...(Object.keys(Transform).length > 0 && { Transform }), ...own }
    for (const plan of conversion.colliders.get(node) ?? []) {
      const collider = colliderComponent(plan, !node.isActive || destructibles.inPieces.has(node), shapes)
      // A character has its capsule where its entity's collider would be.
      if (components.Collider || components.Character || !plan.shape) further.push(colliderNode(plan, collider))
      else components.Collider = collider
    }
    if (destructibles.wholes.has(node)) components.Destructible = destructibles.wholes.get(node)
    const isHidden = !node.isActive && !destructibles.inPieces.has(node)
    const data = userData.of(node, others, prefabs.get(node.transform))
    return {
      name: node.name.slice(0, SCENE_LIMITS.nameLength),
      ...(node.parent && { parent: node.parent.index }),
      ...(Object.keys(components).length > 0 && { components }),
      ...(mesh && { mesh: isHidden ? { ...mesh, visible: false } : mesh }),
      ...(data && { data }),
    }
  }

  const written = nodes.map(write)
  for (const joint of conversion.joints) {
    const parent = destructibles.wholes.has(joint.owner) ? joint.owner.parent : joint.owner
    further.push({
      name: joint.type,
      ...(parent && { parent: parent.index }),
      components: { Joint: jointComponent(joint) },
    })
  }
  for (const { node, body, hub, settings } of conversion.wheels) {
    const Transform = localTransform({ position: hub, rotation: body.world.rotation, scale: math.vec3(1, 1, 1) }, node)
    further.push({ name: 'WheelCollider', parent: node.index, components: { Transform, Wheel: settings } })
  }
  return written.concat(further)
}
