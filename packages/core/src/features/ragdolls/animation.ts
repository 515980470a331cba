import { math, type Quat, type Vec3 } from '../../api/index.js'
import type { Blueprint } from './blueprint.js'

/** A pose in a flat array: position, then rotation. */
export const POSE_LENGTH = 7

/** rad/s. A bone that turns faster than this has not moved: its animation was cut to another. */
const CUT_SPIN = 80
/** Seconds. After this long without a new pose, the animation counts as stopped. */
const STOPPED_AFTER = 0.1

const turn = math.vec3()
const from = math.createPose()
const to = math.createPose()

/** Goes from 0 to 1 with no speed at either end. */
export function ease(elapsed: number, duration: number): number {
  if (elapsed >= duration) return 1
  const share = elapsed / duration
  return share * share * (3 - 2 * share)
}

export function slerp(out: Quat, a: Quat, b: Quat, share: number): Quat {
  return math.integrateQuat(out, a, math.turnBetween(turn, a, b), share)
}

function blend(out: math.Pose, a: math.Pose, b: math.Pose, share: number): math.Pose {
  slerp(out.rotation, a.rotation, b.rotation, share)
  math.addScaled(out.position, a.position, math.subtract(turn, b.position, a.position), share)
  return out
}

function copyPoses(out: readonly math.Pose[], poses: readonly math.Pose[]): void {
  for (let part = 0; part < out.length; part++) {
    math.readVector(out[part].position, poses[part].position)
    math.readQuat(out[part].rotation, poses[part].rotation)
  }
}

/** Where the bones of one ragdoll's parts are in its entity's space, and how they move there. */
export class Animation {
  readonly current: math.Pose[]
  /** Whether the game has ever given a pose. */
  isPosed = false
  private readonly blended: math.Pose[]
  private readonly previous: math.Pose[]
  /** The seconds from `previous` to `current`, or 0 if nothing is known of the motion. */
  private interval = 0
  /** The seconds since `current` was given. */
  private age = 0

  constructor(private readonly blueprint: Blueprint) {
    const { parts } = blueprint.definition
    this.current = parts.map(math.createPose)
    this.previous = parts.map(math.createPose)
    this.blended = parts.map(math.createPose)
    copyPoses(this.current, parts)
  }

  take(poses: ArrayLike<number>, seconds: number): void {
    const { current } = this
    // A frame that takes no time says nothing new about the speed, so a pause keeps it.
    if (seconds > 0) {
      copyPoses(this.previous, current)
      this.interval = this.isPosed ? seconds : 0
    }
    for (let part = 0; part < current.length; part++) {
      const { rotation } = math.readPose(current[part], poses, part * POSE_LENGTH)
      math.normalizeQuat(rotation, rotation)
    }
    this.age = 0
    this.isPosed = true
  }

  passTime(seconds: number): void {
    this.age += seconds
  }

  /** The poses `share` of the way from `start`. Each part turns on its parent, so that no limb changes its length. */
  blendFrom(start: readonly math.Pose[], share: number): readonly math.Pose[] {
    const { current, blended } = this
    blend(blended[0], start[0], current[0], share)
    for (const { child, parent } of this.blueprint.links) {
      math.relativePose(from, start[parent], start[child])
      math.relativePose(to, current[parent], current[child])
      math.composePoses(blended[child], blended[parent], blend(to, from, to, share))
    }
    return blended
  }

  /** The velocity of the hip's bone and the spin of every part, in the entity's space; `undefined` if all is still. */
  measure(): { velocity: Vec3; spins: Vec3[] } | undefined {
    const { current, previous, interval } = this
    if (interval === 0 || this.age > interval + STOPPED_AFTER) return undefined
    const spins = current.map(({ rotation }, part) =>
      math.scale(math.vec3(), math.turnBetween(turn, previous[part].rotation, rotation), 1 / interval),
    )
    if (spins.some((spin) => math.length(spin) > CUT_SPIN)) return undefined
    const travel = math.subtract(math.vec3(), current[0].position, previous[0].position)
    return { velocity: math.scale(travel, travel, 1 / interval), spins }
  }
}
