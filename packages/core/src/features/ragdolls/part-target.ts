import { math, type Vec3 } from '../../api/index.js'

/** m/s or rad/s. A bone that is slower than this holds still, and its part may sleep. */
export const STILL_SPEED = 1e-4

const arm = math.vec3()

/** How the animation moves one part in this tick, in world space. */
export class PartTarget {
  /** The pose of its bone. */
  readonly start = math.createPose()
  readonly end = math.createPose()
  /** Its centre of mass at the start, and the velocities that take it to the end. */
  readonly center = math.vec3()
  readonly velocity = math.vec3()
  readonly spin = math.vec3()

  /** Finds the rest from the two poses. `localCenter` is along the bone's axes. */
  measure(localCenter: Vec3, seconds: number): void {
    const { start, end, center, velocity, spin } = this
    math.add(center, start.position, math.rotate(arm, start.rotation, localCenter))
    math.add(velocity, end.position, math.rotate(arm, end.rotation, localCenter))
    math.scale(velocity, math.subtract(velocity, velocity, center), 1 / seconds)
    math.scale(spin, math.turnBetween(spin, start.rotation, end.rotation), 1 / seconds)
  }

  velocityAt(out: Vec3, point: Vec3): Vec3 {
    return math.add(out, this.velocity, math.cross(arm, this.spin, math.subtract(arm, point, this.center)))
  }
}

/** What the animation does to a whole ragdoll in this tick. */
export interface TickPlan {
  /** By the index of the part. There may be more. */
  readonly targets: PartTarget[]
  /** The world pose of the entity at the end, and the metres that it goes. */
  readonly frame: math.ScaledPose
  distance: number
  seconds: number
  slices: number
}

/** A pose in the space of an entity at `frame`, in world space. */
export function toWorld(out: math.Pose, frame: math.Pose, scale: Vec3, local: math.Pose): math.Pose {
  math.rotate(arm, frame.rotation, math.multiply(arm, local.position, scale))
  math.add(out.position, frame.position, arm)
  math.multiplyQuats(out.rotation, frame.rotation, local.rotation)
  return out
}

/** Moves a pose on for `seconds`, which may be negative. */
export function advancePose(pose: math.Pose, velocity: Vec3, spin: Vec3, seconds: number): void {
  math.addScaled(pose.position, pose.position, velocity, seconds)
  math.integrateQuat(pose.rotation, pose.rotation, spin, seconds)
}
