import { math, type SceneComponents, type SceneMesh, type SceneNode } from '@bitphys/core'
import { type Context, orLeftOut } from './context.js'
import type { UnityNode } from './hierarchy/nodes.js'
import { planArticulation } from './joints/articulations.js'
import { isJoint, type JointPlan, planJoint } from './joints/joints.js'
import { proBuilderOf } from './meshes/probuilder.js'
import { convertBody } from './physics/bodies.js'
import { convertCharacter } from './physics/characters.js'
import { type ColliderPlan, type ColliderSources, isCollider, planCollider } from './physics/colliders.js'
import { convertConstantForces } from './physics/constant-forces.js'
import { faceForward, type PlacedWheel, placeWheels, planWheel, type WheelPlan } from './physics/wheels.js'
import type { UnityObject } from './prefabs/objects.js'
import { type Terrains, terrainOf } from './terrain/terrains.js'
import { referenceOf } from './text/values.js'

/** Components that take part in Unity's physics, and have no counterpart. */
const NOT_SIMULATED = /Collider|Joint|Effector2D$|^(Rigidbody2D|ConstantForce2D|Cloth)$/

/** What becomes of one object's components, besides colliders and joints. */
export interface Converted {
  components: SceneComponents
  mesh?: SceneMesh
  /** Those that have no counterpart. */
  others: UnityObject[]
}

/** Turns the components of each object into those of a scene, which do not yet name any node or shape. */
export class Conversion {
  readonly converted = new Map<UnityNode, Converted>()
  /** Only of the nodes that have any. */
  readonly colliders = new Map<UnityNode, ColliderPlan[]>()
  readonly joints: JointPlan[] = []
  readonly wheels: PlacedWheel[] = []
  /** By their body. */
  private readonly wheelPlans = new Map<UnityNode, WheelPlan[]>()

  constructor(
    private readonly sources: ColliderSources,
    private readonly terrains: Terrains,
    private readonly context: Context,
  ) {}

  /** Parents come first in `nodes`. */
  async convert(nodes: readonly UnityNode[]): Promise<void> {
    for (const node of nodes) await this.convertBody(node)
    for (const [node, converted] of this.converted) {
      for (const component of node.components) {
        await orLeftOut(this.context, node, component, () => this.convertComponent(node, component, converted))
      }
    }
    this.settleBodies()
    this.makeVehicles()
  }

  /** Bodies go first, since a joint must know whether the body at its other end could be imported. */
  private async convertBody(node: UnityNode): Promise<void> {
    const { context, sources } = this
    const components: SceneComponents = {}
    const controller = node.component('CharacterController')
    const body = node.rigidbody
    const character =
      controller &&
      (await orLeftOut(context, node, controller, () => convertCharacter(node, controller, sources.layers, context)))
    if (character) components.Character = character
    if (character && body)
      context.warnings.add(node.path, 'Its Rigidbody is left out, since a Character is its own body')
    const rigidbody =
      !character && body && (await orLeftOut(context, node, body, () => convertBody(node, body.fields, context)))
    if (rigidbody) components.Rigidbody = rigidbody
    node.body = rigidbody ? node : character ? undefined : node.parent?.body
    this.converted.set(node, { components, others: [] })
  }

  private async convertComponent(node: UnityNode, component: UnityObject, converted: Converted): Promise<void> {
    const { context, sources } = this
    const { type } = component
    if (isCollider(component)) this.addColliders(node, [await planCollider(node, component, sources, context)])
    else if (component === terrainOf(node)) this.addColliders(node, await this.terrains.plan(node, component, sources))
    else if (isJoint(component)) this.joints.push(planJoint(node, component, context))
    else if (type === 'ArticulationBody' && component === node.rigidbody) {
      const joint = node.body === node ? planArticulation(node, component, context) : undefined
      if (joint) this.joints.push(joint)
    } else if (type === 'WheelCollider') {
      const wheel = planWheel(node, component, context)
      if (!this.wheelPlans.get(wheel.body)?.push(wheel)) this.wheelPlans.set(wheel.body, [wheel])
    } else if (type === 'ConstantForce') converted.components.ConstantForce = convertConstantForces(node, context)
    else if (type === 'MeshFilter') converted.mesh = await this.visibleMesh(node, component)
    else if (!/^(Rigidbody|CharacterController|MeshRenderer|Terrain)$/.test(type)) {
      converted.others.push(component)
      if (NOT_SIMULATED.test(type))
        context.warnings.add(node.path, `Its ${type} is left out: there is no such thing here`)
    }
  }

  private addColliders(node: UnityNode, plans: ColliderPlan[]): void {
    if (plans.length > 0) this.colliders.set(node, [...(this.colliders.get(node) ?? []), ...plans])
  }

  private async visibleMesh(node: UnityNode, filter: UnityObject): Promise<SceneNode['mesh']> {
    if (!referenceOf(filter.values.m_Mesh) && !proBuilderOf(node)) return undefined
    const mesh = await this.sources.meshes.visible(node, filter)
    if (mesh.type === 'gltf') return mesh
    const renderer = node.component('MeshRenderer')
    if (!renderer?.fields.flag('m_Enabled', true)) mesh.visible = false
    if (node.world.position !== node.origin) {
      mesh.position = math.add(math.vec3(), node.pointInEntity(node.origin), mesh.position ?? math.vec3())
    }
    return mesh
  }

  private makeVehicles(): void {
    for (const [body, plans] of this.wheelPlans) {
      const components = this.converted.get(body)?.components
      if (components?.Rigidbody?.motion !== 'dynamic') continue
      components.Vehicle = {}
      for (const wheel of placeWheels(plans, components.Rigidbody.mass ?? 1, this.context)) this.wheels.push(wheel)
      if (this.context.mirror === 'z') faceForward(body, components)
    }
  }

  /** In Unity a body sleeps by being inactive, and in a scene by having only disabled colliders. */
  private settleBodies(): void {
    const hasColliders = new Set<UnityNode | undefined>()
    const hasEnabled = new Set<UnityNode | undefined>()
    for (const [{ body, isActive }, plans] of this.colliders) {
      hasColliders.add(body)
      if (isActive && plans.some(({ isEnabled }) => isEnabled)) hasEnabled.add(body)
    }
    const { warnings } = this.context
    for (const [node, { components }] of this.converted) {
      const body = components.Rigidbody
      if (body?.motion !== 'dynamic') continue
      if (!node.isActive && !hasColliders.has(node)) {
        body.motion = 'kinematic'
        warnings.add(node.path, 'It is inactive and has no collider to disable, so its Rigidbody is made kinematic')
      } else if (node.isActive && hasColliders.has(node) && !hasEnabled.has(node)) {
        warnings.add(node.path, 'All its colliders are disabled, so its Rigidbody does not move until one is enabled')
      }
    }
  }
}
