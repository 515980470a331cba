import { hasComponent } from 'bitecs'
import { getMotion, getWorldTransform, isSleeping, math, type Physics, teleport, type Vec3 } from '../../api/index.js'
import { AnimatedPose, ease } from './animated-pose.js'
import { JointEasing } from './joint-easing.js'
import { inheritMotion } from './momentum.js'
import { Power } from './power.js'
import type { RagdollState, RagdollValues } from './ragdoll.js'
import type { Rig } from './rig.js'
import { copyPose, createBlankState, type RagdollRunningState, REACTIONS, type Reaction } from './running-state.js'
import { SelfCollision } from './self-collision.js'
import { findStandingPose } from './standing-pose.js'
import {
  ELAPSED,
  FRAME,
  HIDES_COLLIDER,
  HIP_OFFSET,
  LAST_POSE,
  type RagdollStorage,
  REACTION,
  REACTION_TIME,
  RECOVERY_TIME,
  REFERENCE_POSE,
  type Row,
  STATE,
  TICK_TIME,
  WAS_AWAKE,
} from './storage.js'
import { type Strengths, UNPOWERED, uniformStrengths } from './strengths.js'
import { type EntityVelocity, VelocityTracker } from './velocity-tracker.js'

const STATES: readonly RagdollState[] = ['animated', 'limp', 'recovering', 'powered']

/** Seconds, as are the next three. */
export const DEFAULT_RECOVERY_TIME = 0.5
/** How long a flinch lasts after the last hit. */
const FLINCH_TIME = 0.9
/** How long a figure that was knocked down lies still, and how long it then takes to get up. */
const LYING_TIME = 0.6
const RISING_TIME = 0.8
/** m/s. A hip that is slower than this lies still. */
const LYING_SPEED = 0.3
/** Metres and radians. Parts that are this near to their bones need no blend. */
const SETTLED_DISTANCE = 0.005
const SETTLED_ANGLE = 0.02

const toHip = math.vec3()
const hipOffset = math.vec3()
const rotation = math.quat()

/** One ragdoll whose entities exist, and the changes between its states. It is an immutable view of the `storage`. */
export class RagdollInstance {
  readonly animation: AnimatedPose
  readonly velocityTracker: VelocityTracker
  readonly power: Power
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
    const { row, partRows, easing, selfCollision, velocityTracker } = this
    this.power = new Power(physics, { rig, storage, row, partRows, easing, selfCollision, velocityTracker })
  }

  get state(): RagdollState {
    return STATES[this.row.get(STATE)]
  }

  /** Whether any of its parts is dynamic. */
  get isSimulated(): boolean {
    return this.state === 'limp' || this.state === 'powered'
  }

  get reaction(): Reaction {
    return REACTIONS[this.row.get(REACTION)]
  }

  /** Those that the game has asked for, while it is powered. */
  get strengths(): Strengths | undefined {
    return this.state === 'powered' ? this.storage.strengths.get(this.row.id) : undefined
  }

  /** Those that it has. A flinch gives the unpowered parts full strength. */
  get presentStrengths(): Strengths {
    const strengths = this.strengths ?? uniformStrengths(this.rig.blueprint, UNPOWERED)
    return this.reaction === 'flinch' ? strengths.map((strength) => (strength === UNPOWERED ? 1 : strength)) : strengths
  }

  get values(): RagdollValues {
    return this.readValues(this.rig.entity)
  }

  /** The origin has moved. */
  shift(offset: Readonly<Vec3>): void {
    const { row } = this
    for (const field of [LAST_POSE, FRAME, REFERENCE_POSE]) {
      for (let axis = 0; axis < 3; axis++) row.set(field + axis, row.get(field + axis) - offset[axis])
    }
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

  /** The seconds by which the last frame was drawn before the end of the last tick. */
  get drawnDelay(): number {
    return (1 - this.physics.alpha) * this.row.get(TICK_TIME)
  }

  /** Whether `advance` has anything to do. A body still moves in the tick in which it falls asleep. */
  get isBusy(): boolean {
    const { state, row } = this
    if (state !== 'limp') return state !== 'animated'
    if (this.reaction === 'down') return true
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
    const { state, values } = this
    if (state === 'powered') {
      this.power.apply(this.presentStrengths, values, true)
      return
    }
    this.rig.configure(values, state === 'limp')
    if (state === 'limp') this.selfCollision.begin(() => values.selfCollision)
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

  /** One that is limp already stays down. */
  goLimp(entityVelocity: EntityVelocity = this.velocityTracker.read()): void {
    const { physics, rig, animation, state } = this
    this.forgetPower()
    if (state === 'limp') return
    const poses = state === 'powered' ? rig.readPoses() : this.jumpToPose()
    this.enter('limp')
    this.row.writeVector(HIP_OFFSET, poses[0].position)
    this.easing.begin(poses, rig.blueprint.links, () => false)
    this.configure()
    if (state === 'powered') this.power.releaseUnpowered()
    else inheritMotion(physics, rig, entityVelocity, animation)
  }

  /** Powers it, or changes its strengths. */
  setStrengths(strengths: Strengths): void {
    if (this.strengths?.every((strength, part) => strength === strengths[part])) return
    this.storage.strengths.set(this.row.id, strengths)
    if (this.reaction !== 'flinch') this.react('none')
    this.applyStrengths()
  }

  /** For a copy of a powered ragdoll, whose parts are already where they belong and moving. */
  resumePowered(strengths: Strengths): void {
    this.storage.strengths.set(this.row.id, strengths)
    this.enter('powered')
    this.row.set(RECOVERY_TIME, 0)
    this.configure()
    this.power.drive.begin(this.rig.readPoses(), this.velocityTracker.read())
    this.power.drive.adoptVelocities()
  }

  /** Powers all its parts for a moment, so that they can take a hit. */
  flinch(entityVelocity?: EntityVelocity): void {
    this.react('flinch')
    this.applyStrengths(entityVelocity)
  }

  /** Makes it go limp until it lies still. It then gets up, and is powered as before. */
  knockDown(entityVelocity?: EntityVelocity): void {
    const strengths = this.storage.strengths.get(this.row.id)
    this.goLimp(entityVelocity)
    if (strengths) this.storage.strengths.set(this.row.id, strengths)
    this.react('down')
  }

  /** Call before each step while it is powered. */
  drive(seconds: number): void {
    const { animation, row } = this
    const poses = animation.sample(seconds)
    const share = ease(row.get(ELAPSED) + seconds, row.get(RECOVERY_TIME))
    const fallen = share < 1 && this.storage.fallenPoses.get(row.id)
    this.power.run(fallen ? animation.blendFrom(fallen, poses, share) : poses, seconds)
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
    const isPowered = this.state === 'powered'
    const isRising = recovering || (isPowered && this.blend < 1)
    return {
      ...createBlankState(),
      built: true,
      recovering,
      elapsed: row.get(ELAPSED),
      tickTime: row.get(TICK_TIME),
      recoveryTime: row.get(RECOVERY_TIME),
      hidesCollider: row.get(HIDES_COLLIDER) === 1,
      wasAwake: row.get(WAS_AWAKE) === 1,
      hipOffset: row.readVector(math.vec3(), HIP_OFFSET),
      reaction: row.get(REACTION),
      reactionTime: row.get(REACTION_TIME),
      strengths: [...(this.storage.strengths.get(row.id) ?? [])],
      ...(isPowered && this.power.readState()),
      fallenPoses: isRising ? (this.storage.fallenPoses.get(row.id) ?? []).map(copyPose) : [],
      ...this.animation.readState(),
      ...this.selfCollision.readState(),
      ...this.velocityTracker.readState(),
    }
  }

  /** Its parts and joints must already be as that state has them. */
  writeState(state: RagdollRunningState, isLimp: boolean): void {
    const { row } = this
    const isPowered = !isLimp && state.targets.length > 0
    row.set(
      STATE,
      STATES.indexOf(isLimp ? 'limp' : isPowered ? 'powered' : state.recovering ? 'recovering' : 'animated'),
    )
    row.set(REACTION, state.reaction)
    row.set(REACTION_TIME, state.reactionTime)
    if (state.strengths.length > 0) this.storage.strengths.set(row.id, state.strengths)
    else this.storage.strengths.delete(row.id)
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
    if (this.isSimulated) this.easing.resume()
    if (isPowered) this.power.writeState(state, this.presentStrengths)
  }

  recover(duration: number): void {
    const isUpright = this.state === 'powered' && this.power.isUpright
    const seconds = isUpright && this.isSettled() ? 0 : duration
    if (!isUpright) this.standEntity()
    this.forgetPower()
    this.beginRise(seconds)
    this.enter(seconds > 0 ? 'recovering' : 'animated')
    this.configure()
  }

  /** Call after each tick in which it is busy. */
  advance(seconds: number): void {
    const { row } = this
    row.set(ELAPSED, row.get(ELAPSED) + seconds)
    row.set(TICK_TIME, seconds)
    if (this.isSimulated) {
      this.easing.advance(seconds)
      this.selfCollision.advance(seconds)
    }
    if (this.state === 'powered') {
      if (this.reaction === 'flinch') this.advanceFlinch(seconds)
    } else if (this.state === 'limp') {
      this.followHip()
      row.set(WAS_AWAKE, isSleeping(this.physics, this.rig.parts[0]) ? 0 : 1)
      if (this.reaction === 'down') this.advanceKnockDown(seconds)
    } else if (this.blend < 1) {
      if (this.values.hitboxes) this.rig.pose(this.blendedPoses())
    } else {
      this.enter('animated')
      this.rig.pose(this.animation.read())
      this.react('none')
      if (this.storage.strengths.has(row.id)) this.applyStrengths()
    }
  }

  /** Switches the entity's collider off while the ragdoll is limp or recovering, since it is the upright figure's shape. */
  updateEntityCollider(isFallen = this.state === 'limp' || this.state === 'recovering'): void {
    const { world, components } = this.physics
    const { entity } = this.rig
    const hidesCollider = this.row.get(HIDES_COLLIDER) === 1
    if (isFallen === hidesCollider || !hasComponent(world, entity, components.Collider)) return
    if (isFallen && components.Collider.enabled[this.physics.slotOf(entity)] === 0) return
    this.row.set(HIDES_COLLIDER, isFallen ? 1 : 0)
    components.Collider.enabled[this.physics.slotOf(entity)] = isFallen ? 0 : 1
  }

  /** Gives its storage back. It must not be used afterwards. */
  release(): void {
    this.storage.release(this.row, this.partRows)
  }

  private react(reaction: Reaction): void {
    this.row.set(REACTION, REACTIONS.indexOf(reaction))
    this.row.set(REACTION_TIME, 0)
  }

  private forgetPower(): void {
    this.react('none')
    this.storage.strengths.delete(this.row.id)
  }

  private advanceFlinch(seconds: number): void {
    const { row } = this
    row.set(REACTION_TIME, row.get(REACTION_TIME) + seconds)
    if (row.get(REACTION_TIME) < FLINCH_TIME || this.blend < 1) return
    this.react('none')
    if (this.strengths) this.applyStrengths()
    else this.recover(this.values.blendTime)
  }

  private advanceKnockDown(seconds: number): void {
    const { row, storage } = this
    const { linearVelocityX, linearVelocityY, linearVelocityZ } = this.physics.components.Rigidbody
    const hip = this.physics.slotOf(this.rig.parts[0])
    const isStill = math.hypot(linearVelocityX[hip], linearVelocityY[hip], linearVelocityZ[hip]) < LYING_SPEED
    row.set(REACTION_TIME, isStill ? row.get(REACTION_TIME) + seconds : 0)
    if (row.get(REACTION_TIME) < LYING_TIME) return
    const strengths = storage.strengths.get(row.id)
    this.recover(RISING_TIME)
    if (strengths) storage.strengths.set(row.id, strengths)
    this.react('rising')
  }

  /** Gives the parts their `presentStrengths`, from whatever state it is in. */
  private applyStrengths(entityVelocity?: EntityVelocity): void {
    const { physics, rig, row, power, state } = this
    if (state === 'powered') {
      const wasSlack = power.supportOf(0) === 0
      power.apply(this.presentStrengths, this.values, false)
      if (!wasSlack || power.supportOf(0) === 0) return
      this.beginRise(DEFAULT_RECOVERY_TIME)
      power.drive.begin(rig.readPoses(), this.velocityTracker.read())
      return
    }
    if (state === 'limp') {
      this.standEntity()
      this.beginRise(DEFAULT_RECOVERY_TIME)
    } else this.jumpToPose()
    if (state === 'animated') row.set(RECOVERY_TIME, 0)
    // The blend of a recovery goes on.
    const elapsed = state === 'recovering' ? row.get(ELAPSED) : 0
    this.enter('powered')
    row.set(ELAPSED, elapsed)
    this.configure()
    const motion = entityVelocity ?? this.velocityTracker.read()
    power.drive.begin(rig.readPoses(), motion)
    if (state === 'limp') return
    inheritMotion(physics, rig, motion, this.animation)
    power.drive.adoptVelocities()
  }

  /** Puts the entity where it is to stand, and leaves the parts where they lie. */
  private standEntity(): void {
    const { physics, rig } = this
    const lying = rig.parts.map((part) => getWorldTransform(physics, part))
    teleport(physics, rig.entity, findStandingPose(physics, rig, this.values.whileLimp))
    for (const [index, { position, rotation }] of lying.entries()) {
      teleport(physics, rig.parts[index], { position, rotation })
    }
    this.velocityTracker.reset()
  }

  /** Starts a blend from where the parts are to the animation. */
  private beginRise(seconds: number): void {
    this.storage.fallenPoses.set(this.row.id, this.rig.readPoses())
    this.row.set(RECOVERY_TIME, seconds)
    this.row.set(ELAPSED, 0)
  }

  /** Whether every part of a powered ragdoll is where its bone is. */
  private isSettled(): boolean {
    const targets = this.power.drive.readTargets(0)
    const isNear = (part: number, index: number): boolean => {
      const { position, rotation } = getWorldTransform(this.physics, part)
      const { end } = targets[index]
      if (math.length(math.subtract(position, position, end.position)) > SETTLED_DISTANCE) return false
      return math.length(math.turnBetween(position, rotation, end.rotation)) < SETTLED_ANGLE
    }
    return this.blend === 1 && this.rig.parts.every(isNear)
  }

  private enter(state: RagdollState): void {
    if (this.state === 'powered') this.power.end()
    this.row.set(STATE, STATES.indexOf(state))
    this.row.set(ELAPSED, 0)
    this.row.set(TICK_TIME, 0)
  }

  /** The animation's poses, blended with the fallen ones during a recovery. */
  private blendedPoses(): readonly math.Pose[] {
    const fallen = this.state === 'recovering' && this.storage.fallenPoses.get(this.row.id)
    return fallen ? this.animation.blendFrom(fallen, this.animation.read(), this.blend) : this.animation.read()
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
    const { slotOf } = this.physics
    const slot = slotOf(this.rig.entity)
    const hip = slotOf(this.rig.parts[0])
    math.setVector(toHip, Transform.positionX[hip], Transform.positionY[hip], Transform.positionZ[hip])
    math.addScaled(toHip, toHip, this.row.readVector(hipOffset, HIP_OFFSET), this.blend - 1)
    for (const part of this.rig.parts) {
      // Hold a pinned part still in the world. Otherwise it would move with the entity and drag the hip for ever.
      if (getMotion(this.physics, part) === 'dynamic') continue
      Transform.positionX[slotOf(part)] -= toHip[0]
      Transform.positionY[slotOf(part)] -= toHip[1]
      Transform.positionZ[slotOf(part)] -= toHip[2]
    }
    toHip[0] *= Transform.scaleX[slot]
    toHip[1] *= Transform.scaleY[slot]
    toHip[2] *= Transform.scaleZ[slot]
    rotation[0] = Transform.rotationX[slot]
    rotation[1] = Transform.rotationY[slot]
    rotation[2] = Transform.rotationZ[slot]
    rotation[3] = Transform.rotationW[slot]
    math.rotate(toHip, math.normalizeQuat(rotation, rotation), toHip)
    Transform.positionX[slot] += toHip[0]
    Transform.positionY[slot] += toHip[1]
    Transform.positionZ[slot] += toHip[2]
  }
}
