import { hasComponent } from 'bitecs'
import { getMotion, getWorldTransform, isSleeping, math, type Physics, teleport } from '../../api/index.js'
import { AnimatedPose, ease } from './animated-pose.js'
import { JointEasing } from './joint-easing.js'
import { inheritMotion } from './momentum.js'
import type { RagdollState, RagdollValues } from './ragdoll.js'
import type { Rig } from './rig.js'
import { copyPose, type RagdollRunningState } from './running-state.js'
import { SelfCollision } from './self-collision.js'
import { findStandingPose } from './standing-pose.js'
import {
  ELAPSED,
  HIDES_COLLIDER,
  HIP_OFFSET,
  type RagdollStorage,
  RECOVERY_TIME,
  type Row,
  STATE,
  TICK_TIME,
  WAS_AWAKE,
} from './storage.js'
import { type EntityVelocity, VelocityTracker } from './velocity-tracker.js'

const STATES: readonly RagdollState[] = ['animated', 'limp', 'recovering']

const toHip = math.vec3()
const hipOffset = math.vec3()
const rotation = math.quat()

/** One ragdoll whose entities exist, and the changes between its states. It is an immutable view of the `storage`. */
export class RagdollInstance {
  readonly animation: AnimatedPose
  readonly velocityTracker: VelocityTracker
  private readonly easing: JointEasing
  private readonly selfCollision: SelfCollision
  private readonly row: Row
  private readonly partRows: readonly Row[]

  /** `readValues` gives the present settings of its `Ragdoll`. */
  constructor(
    private readonly physics: Physics,
    private readonly storage: RagdollStorage,
    readonly rig: Rig,
    private readonly readValues: (entity: number) => RagdollValues,
  ) {
    this.row = storage.ragdollRows.take()
    this.partRows = rig.parts.map(() => storage.partRows.take())
    this.animation = new AnimatedPose(rig.blueprint, this.row, this.partRows)
    this.velocityTracker = new VelocityTracker(physics, rig.entity, this.row)
    this.easing = new JointEasing(physics, rig, storage, this.row)
    this.selfCollision = new SelfCollision(physics, rig, storage, this.row)
  }

  get state(): RagdollState {
    return STATES[this.row.get(STATE)]
  }

  get values(): RagdollValues {
    return this.readValues(this.rig.entity)
  }

  /** From 0 to 1: how far the blend into its state has come. */
  get blend(): number {
    return this.state === 'animated' ? 1 : ease(this.row.get(ELAPSED), this.blendTime)
  }

  /** As `blend`, at the moment between two ticks that the last frame was drawn at. */
  get drawnBlend(): number {
    if (this.state === 'animated') return 1
    return ease(this.row.get(ELAPSED) + this.physics.alpha * this.row.get(TICK_TIME), this.blendTime)
  }

  /** Whether `advance` has anything to do. A body still moves in the tick in which it falls asleep. */
  get isBusy(): boolean {
    const { state, row } = this
    if (state !== 'limp') return state === 'recovering'
    return row.get(WAS_AWAKE) === 1 || row.get(ELAPSED) < this.blendTime || !isSleeping(this.physics, this.rig.parts[0])
  }

  /** True for the adopted parts of a copy of a limp ragdoll. */
  get hasDynamicParts(): boolean {
    return getMotion(this.physics, this.rig.parts[0]) === 'dynamic'
  }

  private get blendTime(): number {
    return this.state === 'limp' ? this.values.blendTime : this.row.get(RECOVERY_TIME)
  }

  /** Brings the parts up to date with `values`. */
  configure(): void {
    const isLimp = this.state === 'limp'
    this.rig.configure(this.values, isLimp)
    if (isLimp) this.selfCollision.begin(this.values.selfCollision)
    else this.jumpToPose()
  }

  pose(poses: ArrayLike<number>, seconds: number): void {
    const isFirst = !this.animation.isPosed
    const current = this.animation.write(poses, seconds)
    if (this.state !== 'animated' || !this.values.hitboxes) return
    // The first pose is a teleport, so that hitboxes hit nothing on their way from the rest pose.
    if (isFirst) this.jumpToPose()
    else this.rig.pose(current)
  }

  goLimp(entityVelocity: EntityVelocity = this.velocityTracker.read()): void {
    const { physics, rig, animation } = this
    const poses = this.jumpToPose()
    this.enter('limp')
    this.row.writeVector(HIP_OFFSET, poses[0].position)
    this.easing.begin(poses)
    this.configure()
    inheritMotion(physics, rig, entityVelocity, animation)
  }

  /** For a copy of a limp ragdoll, whose parts are already where they belong and moving. */
  resumeLimp(): void {
    const { world, components } = this.physics
    this.enter('limp')
    this.row.set(HIDES_COLLIDER, hasComponent(world, this.rig.entity, components.Collider) ? 1 : 0)
    this.easing.resume()
    this.configure()
  }

  readState(): RagdollRunningState {
    const { row } = this
    const recovering = this.state === 'recovering'
    return {
      built: true,
      recovering,
      elapsed: row.get(ELAPSED),
      tickTime: row.get(TICK_TIME),
      recoveryTime: row.get(RECOVERY_TIME),
      hidesCollider: row.get(HIDES_COLLIDER) === 1,
      wasAwake: row.get(WAS_AWAKE) === 1,
      hipOffset: row.readVector(math.vec3(), HIP_OFFSET),
      fallenPoses: recovering ? (this.storage.fallenPoses.get(row.id) ?? []).map(copyPose) : [],
      ...this.animation.readState(),
      ...this.selfCollision.readState(),
      ...this.velocityTracker.readState(),
    }
  }

  /** Its parts and joints must already be as that state has them. */
  writeState(state: RagdollRunningState, isLimp: boolean): void {
    const { row } = this
    this.enter(isLimp ? 'limp' : state.recovering ? 'recovering' : 'animated')
    row.set(ELAPSED, state.elapsed)
    row.set(TICK_TIME, state.tickTime)
    row.set(RECOVERY_TIME, state.recoveryTime)
    row.set(HIDES_COLLIDER, state.hidesCollider ? 1 : 0)
    row.set(WAS_AWAKE, state.wasAwake ? 1 : 0)
    row.writeVector(HIP_OFFSET, state.hipOffset)
    this.storage.fallenPoses.set(row.id, state.fallenPoses)
    this.animation.writeState(state)
    this.selfCollision.writeState(state)
    this.velocityTracker.writeState(state)
    if (isLimp) this.easing.resume()
  }

  recover(duration: number): void {
    const { physics, rig } = this
    const lying = rig.parts.map((part) => getWorldTransform(physics, part))
    teleport(physics, rig.entity, findStandingPose(physics, rig, this.values.whileLimp))
    for (const [index, { position, rotation }] of lying.entries()) {
      teleport(physics, rig.parts[index], { position, rotation })
    }
    this.storage.fallenPoses.set(this.row.id, rig.readPoses())
    this.row.set(RECOVERY_TIME, duration)
    this.velocityTracker.reset()
    this.enter(duration > 0 ? 'recovering' : 'animated')
    this.configure()
  }

  /** Call after each tick in which it is busy. */
  advance(seconds: number): void {
    const { row } = this
    row.set(ELAPSED, row.get(ELAPSED) + seconds)
    row.set(TICK_TIME, seconds)
    if (this.state === 'limp') {
      this.easing.advance(seconds)
      this.selfCollision.advance(seconds)
      this.followHip()
      row.set(WAS_AWAKE, isSleeping(this.physics, this.rig.parts[0]) ? 0 : 1)
    } else if (this.blend < 1) {
      if (this.values.hitboxes) this.rig.pose(this.blendedPoses())
    } else {
      this.enter('animated')
      this.rig.pose(this.animation.read())
    }
  }

  /** Switches the entity's collider off while the ragdoll is limp or recovering, since it is the upright figure's shape. */
  updateEntityCollider(isFallen: boolean): void {
    const { world, components } = this.physics
    const { entity } = this.rig
    const hidesCollider = this.row.get(HIDES_COLLIDER) === 1
    if (isFallen === hidesCollider || !hasComponent(world, entity, components.Collider)) return
    if (isFallen && components.Collider.enabled[entity] === 0) return
    this.row.set(HIDES_COLLIDER, isFallen ? 1 : 0)
    components.Collider.enabled[entity] = isFallen ? 0 : 1
  }

  /** Gives its storage back. It must not be used afterwards. */
  release(): void {
    this.storage.release(this.row, this.partRows)
  }

  private enter(state: RagdollState): void {
    this.row.set(STATE, STATES.indexOf(state))
    this.row.set(ELAPSED, 0)
    this.row.set(TICK_TIME, 0)
  }

  /** The animation's poses, blended with the fallen ones during a recovery. */
  private blendedPoses(): readonly math.Pose[] {
    const fallen = this.state === 'recovering' && this.storage.fallenPoses.get(this.row.id)
    return fallen ? this.animation.blendFrom(fallen, this.blend) : this.animation.read()
  }

  /** Teleports the parts to their bones, and returns those poses. */
  private jumpToPose(): readonly math.Pose[] {
    const { rig } = this
    const poses = this.blendedPoses()
    rig.pose(poses)
    for (const part of rig.parts) {
      const { position, rotation } = getWorldTransform(this.physics, part)
      teleport(this.physics, part, { position, rotation })
    }
    return poses
  }

  /** Moves the entity toward its hip. The hip's `Transform` is local to the entity, so it is the way left to go. */
  private followHip(): void {
    const { Transform } = this.physics.components
    const { entity } = this.rig
    const hip = this.rig.parts[0]
    math.setVector(toHip, Transform.positionX[hip], Transform.positionY[hip], Transform.positionZ[hip])
    math.addScaled(toHip, toHip, this.row.readVector(hipOffset, HIP_OFFSET), this.blend - 1)
    for (const part of this.rig.parts) {
      // Hold a pinned part still in the world. Otherwise it would move with the entity and drag the hip for ever.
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
