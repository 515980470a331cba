import { math, type Physics } from '../../api/index.js'
import { Drive, UPRIGHT_SUPPORT } from './drive.js'
import { Footing } from './footing.js'
import type { JointEasing } from './joint-easing.js'
import { PoweredJoints } from './powered-joints.js'
import type { RagdollValues } from './ragdoll.js'
import type { Rig } from './rig.js'
import type { RagdollRunningState } from './running-state.js'
import type { SelfCollision } from './self-collision.js'
import {
  FOOTING_WAIT,
  type RagdollStorage,
  type Row,
  STRENGTH,
  SUPPORT,
  TARGET_SPIN,
  TARGET_VELOCITY,
} from './storage.js'
import { findSupports, type Strengths, UNPOWERED } from './strengths.js'
import type { VelocityTracker } from './velocity-tracker.js'

/** A foot with less support than this would sag into the ground, so it meets the ground. */
const CARRIED_SUPPORT = 0.9

/** The parts of a `RagdollInstance` that its power works with. */
export interface PowerParts {
  rig: Rig
  storage: RagdollStorage
  row: Row
  partRows: readonly Row[]
  easing: JointEasing
  selfCollision: SelfCollision
  velocityTracker: VelocityTracker
}

/**
 * Sets up the bodies and joints of a powered ragdoll by their strengths. A part's support, the least strength between it and
 * the hip, carries it along with its bone. What strength it has beyond that goes to the motors of its joint, so a figure
 * with weak hips falls while its arms go on with the animation.
 */
export class Power {
  readonly drive: Drive
  private readonly joints: PoweredJoints
  private readonly footing: Footing

  constructor(
    physics: Physics,
    private readonly parts: PowerParts,
  ) {
    const { rig, storage, row, partRows, velocityTracker } = parts
    this.drive = new Drive(physics, rig, row, partRows, velocityTracker)
    this.joints = new PoweredJoints(physics, rig, partRows)
    this.footing = new Footing(physics, rig, storage, row)
  }

  supportOf(part: number): number {
    return this.parts.partRows[part].get(SUPPORT)
  }

  /** Whether the hip is carried, as opposed to falling or lying. */
  get isUpright(): boolean {
    return !this.isWeak(0)
  }

  /** Changes what differs from the present strengths, or with `isNew` sets up everything. */
  apply(strengths: Strengths, values: RagdollValues, isNew: boolean): void {
    const { rig, partRows, easing, selfCollision } = this.parts
    const old = partRows.map((row) => ({ strength: row.get(STRENGTH), support: row.get(SUPPORT) }))
    const wasWeak = old.map((_, part) => this.isWeak(part))
    const supports = this.store(strengths)
    for (const [part, support] of supports.entries()) {
      if (!isNew && support === old[part].support && strengths[part] > 0 === old[part].strength > 0) continue
      rig.configurePowered(part, values, strengths[part], support)
      if (!isNew && old[part].support === UNPOWERED) this.giveTargetVelocities(part)
    }

    const slackened = rig.blueprint.links.filter(
      ({ child }) => strengths[child] === 0 && (isNew || old[child].strength),
    )
    easing.begin(slackened.length > 0 ? rig.readPoses() : [], slackened, (part) => strengths[part] === 0)
    for (const link of rig.blueprint.links) {
      const { child } = link
      if (strengths[child] <= 0) continue
      const isFresh = isNew || old[child].strength <= 0
      const muscle = strengths[child] - supports[child]
      if (isFresh) this.joints.begin(link)
      if (isFresh || muscle !== old[child].strength - old[child].support) this.joints.setMuscle(link, muscle)
    }

    // An animation lets parts overlap, so two that both follow it must not collide.
    if (isNew || wasWeak.some((was, part) => was !== this.isWeak(part))) {
      selfCollision.begin((a, b) => values.selfCollision && (this.isWeak(a) || this.isWeak(b)))
    }
    this.footing.choose((part) => supports[part] >= CARRIED_SUPPORT)
  }

  /** Before a step, at whose end the bones are to be at `poses` in the entity's space. */
  run(poses: readonly math.Pose[], dt: number): void {
    const { rig, partRows } = this.parts
    const plan = this.drive.run(poses, dt)
    for (const link of rig.blueprint.links) {
      const strength = partRows[link.child].get(STRENGTH)
      if (strength > 0) this.joints.steer(link, plan, strength > this.supportOf(link.child))
    }
    this.footing.advance(plan)
  }

  /** Gives the parts that were not powered, and are now dynamic, the velocities that they had. */
  releaseUnpowered(): void {
    for (const part of this.parts.partRows.keys())
      if (this.supportOf(part) === UNPOWERED) this.giveTargetVelocities(part)
  }

  /** Undoes all that a limp or an animated ragdoll does not set up for itself. */
  end(): void {
    this.footing.choose(() => false)
    this.parts.rig.unpower()
  }

  readState(): Pick<RagdollRunningState, 'frame' | 'targets' | 'ground' | 'groundWait'> {
    const groundWait = Math.max(this.parts.row.get(FOOTING_WAIT), 0)
    return { ...this.drive.readState(), ground: this.footing.ground, groundWait }
  }

  /** Its parts and joints must already be as those strengths have them. */
  writeState(state: RagdollRunningState, strengths: Strengths): void {
    const { rig, row } = this.parts
    const supports = this.store(strengths)
    for (const link of rig.blueprint.links) if (strengths[link.child] > 0) this.joints.resume(link)
    this.drive.writeState(state)
    this.footing.choose((part) => supports[part] >= CARRIED_SUPPORT, state.ground)
    row.set(FOOTING_WAIT, state.groundWait)
  }

  private isWeak(part: number): boolean {
    return this.supportOf(part) !== UNPOWERED && this.supportOf(part) < UPRIGHT_SUPPORT
  }

  /** Returns the supports. */
  private store(strengths: Strengths): Strengths {
    const { rig, partRows } = this.parts
    const supports = findSupports(rig.blueprint, strengths)
    for (const [part, row] of partRows.entries()) {
      row.set(STRENGTH, strengths[part])
      row.set(SUPPORT, supports[part])
    }
    this.drive.setReference(supports.indexOf(Math.max(...supports)))
    return supports
  }

  private giveTargetVelocities(part: number): void {
    const { rig, partRows } = this.parts
    const row = partRows[part]
    rig.setVelocities(part, row.readVector(math.vec3(), TARGET_VELOCITY), row.readVector(math.vec3(), TARGET_SPIN))
  }
}
