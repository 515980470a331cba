import { math, type Quat, type Vec3 } from '../../api/index.js'
import type { Blueprint } from './blueprint.js'
import { copyPose, type RagdollRunningState } from './running-state.js'
import {
  IS_POSED,
  LATEST_POSE,
  POSE_A,
  POSE_AGE,
  POSE_B,
  POSE_INTERVAL,
  POSE_LEAD,
  POSE_LENGTH,
  type Row,
} from './storage.js'

/** rad/s. A faster spin of a bone counts as a cut to another clip, not as motion. */
export const CUT_SPIN = 80
/** Seconds. After this long without a new pose, the animation counts as stopped. */
const STOPPED_AFTER = 0.1
/** Seconds. Less than this is rounding. */
const LEAST_LEAD = 1e-9

const turn = math.vec3()
const previous = math.createPose()
const from = math.createPose()
const to = math.createPose()

/** Smoothstep: goes from 0 to 1 over `duration`, with no speed at either end. */
export function ease(elapsed: number, duration: number): number {
  if (elapsed >= duration) return 1
  const share = elapsed / duration
  return share * share * (3 - 2 * share)
}

/** How far something that takes `interval` is still ahead of the ticks, if it was by `lead` and `seconds` have passed. */
export function leadAfter(lead: number, seconds: number, interval: number): number {
  return lead - seconds < LEAST_LEAD ? 0 : Math.min(lead - seconds, interval)
}

export function slerp(out: Quat, a: Quat, b: Quat, share: number): Quat {
  return math.integrateQuat(out, a, math.turnBetween(turn, a, b), share)
}

function blend(out: math.Pose, a: math.Pose, b: math.Pose, share: number): math.Pose {
  slerp(out.rotation, a.rotation, b.rotation, share)
  math.addScaled(out.position, a.position, math.subtract(turn, b.position, a.position), share)
  return out
}

/** The poses that the game's animation gives one ragdoll's bones, in its entity's space. Lists of poses are reused. */
export class AnimatedPose {
  /** Scratch. */
  private readonly poses: readonly math.Pose[]
  private readonly blended: readonly math.Pose[]

  /** Starts in the rest pose. */
  constructor(
    private readonly blueprint: Blueprint,
    private readonly row: Row,
    private readonly partRows: readonly Row[],
  ) {
    const { parts } = blueprint.definition
    this.poses = parts.map(math.createPose)
    this.blended = parts.map(math.createPose)
    for (const [index, part] of parts.entries()) partRows[index].writePose(POSE_A, part)
  }

  get isPosed(): boolean {
    return this.row.get(IS_POSED) === 1
  }

  private get latestField(): number {
    return this.row.get(LATEST_POSE) === POSE_A ? POSE_A : POSE_B
  }

  private get previousField(): number {
    return this.row.get(LATEST_POSE) === POSE_A ? POSE_B : POSE_A
  }

  read(): readonly math.Pose[] {
    const { poses, partRows } = this
    for (let part = 0; part < poses.length; part++) partRows[part].readPose(poses[part], this.latestField)
    return poses
  }

  /** The poses `seconds` after the last tick. Those of a frame are spread over its ticks. */
  sample(seconds: number): readonly math.Pose[] {
    const { row, partRows } = this
    const poses = this.read()
    const lead = leadAfter(row.get(POSE_LEAD), seconds, row.get(POSE_INTERVAL))
    for (let part = 0; lead > 0 && part < poses.length; part++) {
      partRows[part].readPose(previous, this.previousField)
      blend(poses[part], poses[part], previous, lead / row.get(POSE_INTERVAL))
    }
    return poses
  }

  /** Stores poses that come `seconds` after the last, and returns them as `read` would. */
  write(numbers: ArrayLike<number>, seconds: number): readonly math.Pose[] {
    const { poses, row, partRows } = this
    // A frame that takes no time keeps the previous pose, so that a pause does not lose the bones' velocities.
    if (seconds > 0) {
      row.set(LATEST_POSE, this.previousField)
      row.set(POSE_INTERVAL, this.isPosed ? seconds : 0)
      row.set(POSE_LEAD, row.get(POSE_LEAD) + seconds)
    }
    const field = this.latestField
    for (let part = 0; part < poses.length; part++) {
      const pose = math.readPose(poses[part], numbers, part * POSE_LENGTH)
      math.normalizeQuat(pose.rotation, pose.rotation)
      partRows[part].writePose(field, pose)
    }
    row.set(POSE_AGE, 0)
    row.set(IS_POSED, 1)
    return poses
  }

  readState(): Pick<RagdollRunningState, 'poses' | 'previousPoses' | 'poseInterval' | 'poseAge' | 'poseLead'> {
    const { row, partRows, isPosed } = this
    const poseInterval = row.get(POSE_INTERVAL)
    const copyAll = (field: number): math.Pose[] => partRows.map((part) => copyPose(part.readPose(previous, field)))
    return {
      poses: isPosed ? copyAll(this.latestField) : [],
      previousPoses: poseInterval > 0 ? copyAll(this.previousField) : [],
      poseInterval,
      poseAge: isPosed ? row.get(POSE_AGE) : 0,
      poseLead: row.get(POSE_LEAD),
    }
  }

  writeState({ poses, previousPoses, poseInterval, poseAge, poseLead }: RagdollRunningState): void {
    const { row, partRows } = this
    for (const [index, part] of this.blueprint.definition.parts.entries()) {
      partRows[index].writePose(this.latestField, poses[index] ?? part)
      partRows[index].writePose(this.previousField, previousPoses[index] ?? part)
    }
    row.set(IS_POSED, poses.length > 0 ? 1 : 0)
    row.set(POSE_INTERVAL, poseInterval)
    row.set(POSE_AGE, poseAge)
    row.set(POSE_LEAD, poseLead)
  }

  passTime(seconds: number): void {
    const { row } = this
    row.set(POSE_AGE, row.get(POSE_AGE) + seconds)
    row.set(POSE_LEAD, leadAfter(row.get(POSE_LEAD), seconds, row.get(POSE_INTERVAL)))
  }

  /** The poses `share` of the way from `start` to `current`. Each part turns on its parent, so that no limb changes its length. */
  blendFrom(start: readonly math.Pose[], current: readonly math.Pose[], share: number): readonly math.Pose[] {
    const { blended } = this
    blend(blended[0], start[0], current[0], share)
    for (const { child, parent } of this.blueprint.links) {
      math.relativePose(from, start[parent], start[child])
      math.relativePose(to, current[parent], current[child])
      math.composePoses(blended[child], blended[parent], blend(to, from, to, share))
    }
    return blended
  }

  /** The hip's velocity and every part's spin, in the entity's space; `undefined` if the animation stopped or was cut. */
  measureVelocities(): { velocity: Vec3; spins: Vec3[] } | undefined {
    const { row, partRows } = this
    const interval = row.get(POSE_INTERVAL)
    if (interval === 0 || row.get(POSE_AGE) > interval + STOPPED_AFTER) return undefined
    const current = this.read()
    const spins = current.map(({ rotation }, part) => {
      partRows[part].readPose(previous, this.previousField)
      return math.scale(math.vec3(), math.turnBetween(turn, previous.rotation, rotation), 1 / interval)
    })
    if (spins.some((spin) => math.length(spin) > CUT_SPIN)) return undefined
    const shift = math.subtract(
      math.vec3(),
      current[0].position,
      partRows[0].readPose(previous, this.previousField).position,
    )
    return { velocity: math.scale(shift, shift, 1 / interval), spins }
  }
}
