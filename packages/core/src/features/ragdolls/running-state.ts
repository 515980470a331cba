import { check, math, type StateLayout, type Vec3 } from '../../api/index.js'

/** The running state of a `Ragdoll`. Times are in seconds, and poses in the space of its entity, one for each part. */
export interface RagdollRunningState {
  /** Its parts exist. The rest counts only then. */
  built: boolean
  /** Whether it is limp is a setting. */
  recovering: boolean
  /** The time since it went limp or began to recover, the length of its last tick, and that of the whole recovery. */
  elapsed: number
  tickTime: number
  recoveryTime: number
  /** It has switched off its entity's collider, and will switch that on again. */
  hidesCollider: boolean
  wasAwake: boolean
  /** Where its hip was when it went limp. */
  hipOffset: Vec3
  /** Where a recovery starts from. */
  fallenPoses: math.Pose[]
  /** The last two poses that the game gave, the time between them, and the time since. */
  poses: math.Pose[]
  previousPoses: math.Pose[]
  poseInterval: number
  poseAge: number
  /** The indices of the parts that ignore each other until they no longer overlap, and the time until they are tested. */
  overlaps: { a: number; b: number }[]
  overlapWait: number
  /** How its entity moved in the last tick, and between the last two frames, in world space. */
  tickMotion: { velocity: Vec3; spin: Vec3 }
  frameMotion: { velocity: Vec3; spin: Vec3 }
}

export function createLayout(): StateLayout<RagdollRunningState> {
  const { nonNegative } = check
  const poses = [{ position: 'localVector', rotation: 'localRotation' }] as const
  return {
    built: 'flag',
    recovering: 'flag',
    elapsed: nonNegative,
    tickTime: nonNegative,
    recoveryTime: nonNegative,
    hidesCollider: 'flag',
    wasAwake: 'flag',
    hipOffset: 'localVector',
    fallenPoses: poses,
    poses,
    previousPoses: poses,
    poseInterval: nonNegative,
    poseAge: nonNegative,
    overlaps: [{ a: check.wholeNumber(0, 1e6), b: check.wholeNumber(0, 1e6) }],
    overlapWait: nonNegative,
    tickMotion: { velocity: 'vector', spin: 'vector' },
    frameMotion: { velocity: 'vector', spin: 'vector' },
  }
}

export function createBlankState(): RagdollRunningState {
  const still = { velocity: math.vec3(), spin: math.vec3() }
  return {
    ...{ built: false, recovering: false, hidesCollider: false, wasAwake: false },
    ...{ elapsed: 0, tickTime: 0, recoveryTime: 0, poseInterval: 0, poseAge: 0, overlapWait: 0 },
    ...{ hipOffset: math.vec3(), tickMotion: still, frameMotion: still },
    ...{ fallenPoses: [], poses: [], previousPoses: [], overlaps: [] },
  }
}

/** Refuses a state that does not fit a ragdoll of `partCount` parts. */
export function checkFit(state: RagdollRunningState, partCount: number): void {
  const isNeeded = {
    fallenPoses: state.recovering,
    poses: state.poseInterval > 0,
    previousPoses: state.poseInterval > 0,
  }
  for (const key of ['fallenPoses', 'poses', 'previousPoses'] as const) {
    const { length } = state[key]
    if (length === partCount || (length === 0 && !isNeeded[key])) continue
    check.refuse(`state.Ragdoll.${key}.length`, `${partCount}, the number of parts`, length)
  }
  for (const [index, { a, b }] of state.overlaps.entries()) {
    if (a < b && b < partCount) continue
    check.refuse(`state.Ragdoll.overlaps[${index}]`, `two rising indices below ${partCount}`, [a, b])
  }
}

export function copyPose({ position, rotation }: math.Pose): math.Pose {
  return { position: math.vec3(...position), rotation: check.rotation(rotation, 'rotation') }
}
