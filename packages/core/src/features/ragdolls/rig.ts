import { addComponent, addComponents, addEntity, getComponent, hasComponent, removeEntity } from 'bitecs'
import {
  getChildren,
  getMassProperties,
  getWorldTransform,
  ignoreCollision,
  type JointSettings,
  type math,
  type Physics,
  type Vec3,
} from '../../api/index.js'
import { installImpactDamage } from '../damage/index.js'
import type { Blueprint, BlueprintPart } from './blueprint.js'
import type { RagdollPartComponent, RagdollPartSettings, RagdollValues } from './ragdoll.js'
import { UNPOWERED } from './strengths.js'

/** rad/s. The joints of a part that spins faster come apart, since its anchors move too far in one tick. */
export const MAX_PART_SPIN = 20
/** rad/s. A powered part must keep up with any animation, and its motors hold its joint shut. */
const MAX_POWERED_SPIN = 100

const AT_REST = { linearVelocity: [0, 0, 0], angularVelocity: [0, 0, 0] }

/** The entities of one ragdoll: a body for each part and the joints between them, all children of its entity. Immutable. */
export class Rig {
  readonly parts: number[] = []
  /** By the index of the part that hangs from each. The hip has none. */
  readonly joints: number[] = []
  /** Whether the entities were all there already and whole, as they are in a copy. */
  readonly isAdopted: boolean

  constructor(
    private readonly physics: Physics,
    private readonly RagdollPart: RagdollPartComponent,
    readonly entity: number,
    readonly blueprint: Blueprint,
  ) {
    this.isAdopted = this.build()
  }

  /**
   * Adopts the children marked as its parts and joints, and sets up those that are missing or stripped. Returns whether all
   * were whole. If it throws, it adds none.
   */
  private build(): boolean {
    const { physics, entity, RagdollPart, parts, joints } = this
    const { world } = physics
    const { Transform, Parent, Collider, Rigidbody, Joint } = physics.components
    const marked = getChildren(physics, entity).filter((child) => hasComponent(world, child, RagdollPart))
    const made: number[] = []
    const findOrAdd = (name: string, joint: boolean): number => {
      const found = marked.find((child) => {
        const mark: RagdollPartSettings = getComponent(world, child, RagdollPart)
        return mark.name === name && mark.joint === joint
      })
      if (found !== undefined) return found
      const member = addEntity(world)
      made.push(member)
      addComponents(world, member, Parent.with({ entity }), RagdollPart.with({ name, joint }))
      return member
    }

    let wereWhole = true
    try {
      addComponent(world, entity, Transform)
      for (const plan of this.blueprint.definition.parts) {
        const part = findOrAdd(plan.name, false)
        parts.push(part)
        if ([Transform, Collider, Rigidbody].every((component) => hasComponent(world, part, component))) continue
        wereWhole = false
        this.addPartComponents(part, plan)
      }
      for (const { child, parent, joint } of this.blueprint.links) {
        joints[child] = findOrAdd(joint.a, true)
        const found: JointSettings | undefined = getComponent(world, joints[child], Joint)
        if (found?.a === parts[child] && found.b === parts[parent]) continue
        wereWhole = false
        addComponent(world, joints[child], Joint.with({ ...joint, a: parts[child], b: parts[parent] }))
      }
    } catch (thrown) {
      for (const member of made.reverse()) removeEntity(world, member)
      throw thrown
    }
    for (const part of parts) ignoreCollision(physics, part, entity)
    return wereWhole
  }

  /** Makes the parts dynamic, or else kinematic and switched on or off as hitboxes. */
  configure(values: RagdollValues, isLimp: boolean): void {
    const { world, components } = this.physics
    const { linearDamping, angularDamping, solverIterations } = values
    const filter = isLimp ? values.whileLimp : values.whileAnimated
    const collider = components.Collider.with({ ...filter, enabled: isLimp || values.hitboxes })
    const body = components.Rigidbody.with(
      isLimp
        ? { motion: 'dynamic', linearDamping, angularDamping, solverIterations }
        : { motion: 'kinematic', ...AT_REST },
    )
    for (const part of this.parts) addComponents(world, part, collider, body)
  }

  /** Makes a part a hitbox if it is unpowered. Any other is dynamic, with as much weight and damping as it lacks support. */
  configurePowered(index: number, values: RagdollValues, strength: number, support: number): void {
    const { world, components } = this.physics
    const collider = components.Collider.with({
      ...(strength === 0 ? values.whileLimp : values.whileAnimated),
      enabled: true,
    })
    const body = components.Rigidbody.with(
      support === UNPOWERED
        ? { motion: 'kinematic', ...AT_REST }
        : {
            motion: 'dynamic',
            gravityScale: 1 - support,
            linearDamping: (1 - support) * values.linearDamping,
            angularDamping: (1 - support) * values.angularDamping,
            maxAngularSpeed: strength > 0 ? MAX_POWERED_SPIN : MAX_PART_SPIN,
            solverIterations: values.solverIterations,
          },
    )
    addComponents(world, this.parts[index], collider, body)
  }

  /** Undoes what `configurePowered` sets and `configure` does not. */
  unpower(): void {
    const { world, components } = this.physics
    const body = components.Rigidbody.with({ gravityScale: 1, maxAngularSpeed: MAX_PART_SPIN })
    for (const part of this.parts) addComponent(world, part, body)
  }

  setVelocities(index: number, linearVelocity: Vec3, angularVelocity: Vec3): void {
    const { world, components } = this.physics
    addComponent(world, this.parts[index], components.Rigidbody.with({ linearVelocity, angularVelocity }))
  }

  /** Writes each part's `Transform`, which for a hitbox is its target. */
  pose(poses: readonly math.Pose[]): void {
    for (let index = 0; index < poses.length; index++) this.posePart(index, poses[index])
  }

  posePart(index: number, { position, rotation }: math.Pose): void {
    const { Transform } = this.physics.components
    const slot = this.physics.slotOf(this.parts[index])
    Transform.positionX[slot] = position[0]
    Transform.positionY[slot] = position[1]
    Transform.positionZ[slot] = position[2]
    Transform.rotationX[slot] = rotation[0]
    Transform.rotationY[slot] = rotation[1]
    Transform.rotationZ[slot] = rotation[2]
    Transform.rotationW[slot] = rotation[3]
  }

  /** Each part's pose in the space of the ragdoll's entity. */
  readPoses(): math.Pose[] {
    const { world, components } = this.physics
    return this.parts.map((part) => {
      // A dynamic part's `Transform` follows a move of the entity only once that has been taken in.
      getWorldTransform(this.physics, part)
      return getComponent(world, part, components.Transform)
    })
  }

  /** The parts, and then the joints. */
  get members(): number[] {
    return [...this.parts, ...this.joints.slice(1)]
  }

  private addPartComponents(part: number, plan: BlueprintPart): void {
    const { physics } = this
    const { Transform, Collider, Rigidbody } = physics.components
    const { position, rotation, shape, offset, mass, damageScale } = plan
    const { friction, restitution, frictionCombine, restitutionCombine, rollingResistance } = plan
    addComponents(
      physics.world,
      part,
      Transform.with({ position, rotation }),
      Collider.with({
        standIn: true,
        shape,
        center: offset.position,
        rotation: offset.rotation,
        friction,
        restitution,
        frictionCombine,
        restitutionCombine,
        rollingResistance,
        enabled: false,
      }),
      Rigidbody.with({ motion: 'kinematic', mass, maxAngularSpeed: MAX_PART_SPIN }),
      installImpactDamage(physics).DamageScale.with({ taken: damageScale }),
    )
    // A thin limb turns so easily about its length that the solver shakes it, so every axis gets the largest moment.
    const moment = Math.max(...getMassProperties(physics, part).inertia)
    addComponent(physics.world, part, Rigidbody.with({ inertia: [moment, moment, moment] }))
  }
}
