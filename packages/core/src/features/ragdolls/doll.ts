import { getComponent, hasComponent } from 'bitecs'
import { getMotion, getWorldTransform, isSleeping, math, type Physics, teleport } from '../../api/index.js'
import { Animation, ease } from './animation.js'
import { Easing } from './easing.js'
import { findFooting } from './footing.js'
import { inheritMotion } from './momentum.js'
import type { RagdollState, RagdollValues } from './ragdoll.js'
import type { Rig } from './rig.js'
import { SelfCollision } from './self-collision.js'
import { Travel } from './travel.js'

const toHip = math.vec3()
const rotation = math.quat()

/** One ragdoll whose entities exist, and the changes between its states. */
export class Doll {
  state: RagdollState = 'animated'
  readonly animation: Animation
  readonly travel: Travel
  /** The seconds that it has been in its state. */
  private elapsed = 0
  /** The length of its last tick in this state. */
  private tickTime = 0
  /** While it recovers: the poses that it lay in, and how long the way from them is to take. */
  private fallen: readonly math.Pose[] = []
  private recoveryTime = 0
  /** While it is limp: where the hip was from the entity at first, in the entity's space. */
  private readonly hipOffset = math.vec3()
  /** Whether it has switched off its entity's own collider, and must switch that on again. */
  private hidesCollider = false
  private wasAwake = false
  private readonly easing: Easing
  private readonly selfCollision: SelfCollision

  constructor(
    private readonly physics: Physics,
    readonly rig: Rig,
    public values: RagdollValues,
  ) {
    this.animation = new Animation(rig.blueprint)
    this.travel = new Travel(physics, rig.entity)
    this.easing = new Easing(physics)
    this.selfCollision = new SelfCollision(physics)
  }

  /** From 0 to 1: how far the blend into its state has come. */
  get blend(): number {
    return this.state === 'animated' ? 1 : ease(this.elapsed, this.blendTime)
  }

  /** As `blend`, with the part of a tick that the last frame went past it. */
  get drawnBlend(): number {
    return this.state === 'animated' ? 1 : ease(this.elapsed + this.physics.alpha * this.tickTime, this.blendTime)
  }

  /** Whether `advance` has anything to do. A body still moves in the tick in which it falls asleep. */
  get isBusy(): boolean {
    if (this.state !== 'limp') return this.state === 'recovering'
    return this.wasAwake || this.elapsed < this.blendTime || !isSleeping(this.physics, this.rig.parts[0])
  }

  /** Whether its parts are dynamic, as those that a copy adopts may be. */
  get liesLimp(): boolean {
    return getMotion(this.physics, this.rig.parts[0]) === 'dynamic'
  }

  private get blendTime(): number {
    return this.state === 'limp' ? this.values.blendTime : this.recoveryTime
  }

  /** Brings the parts up to date with `values`. */
  configure(): void {
    const isLimp = this.state === 'limp'
    this.rig.configure(this.values, isLimp)
    if (isLimp) this.selfCollision.begin(this.rig, this.values.selfCollision)
    else this.jumpToPose()
  }

  pose(poses: ArrayLike<number>, seconds: number): void {
    const isFirst = !this.animation.isPosed
    this.animation.take(poses, seconds)
    if (this.state !== 'animated' || !this.values.hitboxes) return
    // The way from the rest pose is no real motion, and must fling nothing.
    if (isFirst) this.jumpToPose()
    else this.rig.pose(this.animation.current)
  }

  goLimp(carrier = this.travel.read()): void {
    const { physics, rig, animation } = this
    const poses = this.jumpToPose()
    this.enter('limp')
    math.readVector(this.hipOffset, poses[0].position)
    this.easing.begin(rig, poses)
    this.configure()
    inheritMotion(physics, rig, carrier, animation)
  }

  /** For a copy of a limp ragdoll, whose parts are already where they belong and moving. */
  resumeLimp(): void {
    const { world, components } = this.physics
    this.enter('limp')
    this.hidesCollider = hasComponent(world, this.rig.entity, components.Collider)
    this.easing.resume(this.rig, (joint) => getComponent(world, joint, components.Joint).frameA.rotation)
    this.configure()
  }

  recover(duration: number): void {
    const { physics, rig } = this
    const lying = rig.parts.map((part) => getWorldTransform(physics, part))
    teleport(physics, rig.entity, findFooting(physics, rig, this.values.whileLimp))
    for (const [index, { position, rotation }] of lying.entries()) {
      teleport(physics, rig.parts[index], { position, rotation })
    }
    this.fallen = rig.readPoses()
    this.recoveryTime = duration
    this.travel.forget()
    this.enter(duration > 0 ? 'recovering' : 'animated')
    this.configure()
  }

  /** After each tick in which it is busy. */
  advance(seconds: number): void {
    this.elapsed += seconds
    this.tickTime = seconds
    if (this.state === 'limp') {
      this.easing.advance(seconds)
      this.selfCollision.advance(seconds)
      this.followHip()
      this.wasAwake = !isSleeping(this.physics, this.rig.parts[0])
    } else if (this.blend < 1) {
      if (this.values.hitboxes) this.rig.pose(this.animation.blendFrom(this.fallen, this.blend))
    } else {
      this.enter('animated')
      this.rig.pose(this.animation.current)
    }
  }

  /** The entity's own collider stands for the upright figure, so it is off from the fall until that is upright again. */
  updateOwnCollider(isFallen: boolean): void {
    const { world, components } = this.physics
    const { entity } = this.rig
    if (isFallen === this.hidesCollider || !hasComponent(world, entity, components.Collider)) return
    if (isFallen && components.Collider.enabled[entity] === 0) return
    this.hidesCollider = isFallen
    components.Collider.enabled[entity] = isFallen ? 0 : 1
  }

  private enter(state: RagdollState): void {
    this.state = state
    this.elapsed = 0
    this.tickTime = 0
  }

  /** Puts the parts where the bones are, hitting nothing on the way. Returns those poses. */
  private jumpToPose(): readonly math.Pose[] {
    const { animation, rig } = this
    const poses = this.state === 'recovering' ? animation.blendFrom(this.fallen, this.blend) : animation.current
    rig.pose(poses)
    for (const part of rig.parts) {
      const { position, rotation } = getWorldTransform(this.physics, part)
      teleport(this.physics, part, { position, rotation })
    }
    return poses
  }

  /** The hip's `Transform` is local to the entity, so it says how far the entity has to go in its parent's space. */
  private followHip(): void {
    const { Transform } = this.physics.components
    const { entity } = this.rig
    const hip = this.rig.parts[0]
    math.setVector(toHip, Transform.positionX[hip], Transform.positionY[hip], Transform.positionZ[hip])
    math.addScaled(toHip, toHip, this.hipOffset, this.blend - 1)
    for (const part of this.rig.parts) {
      // A part that the game has pinned would be carried along, and drag the hip after it for ever.
      if (getMotion(this.physics, part) === 'dynamic') continue
      Transform.positionX[part] -= toHip[0]
      Transform.positionY[part] -= toHip[1]
      Transform.positionZ[part] -= toHip[2]
    }
    toHip[0] *= Transform.scaleX[entity]
    toHip[1] *= Transform.scaleY[entity]
    toHip[2] *= Transform.scaleZ[entity]
    rotation[0] = Transform.rotationX[entity]
    rotation[1] = Transform.rotationY[entity]
    rotation[2] = Transform.rotationZ[entity]
    rotation[3] = Transform.rotationW[entity]
    math.rotate(toHip, math.normalizeQuat(rotation, rotation), toHip)
    Transform.positionX[entity] += toHip[0]
    Transform.positionY[entity] += toHip[1]
    Transform.positionZ[entity] += toHip[2]
  }
}
