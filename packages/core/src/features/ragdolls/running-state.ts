import { check, math, type Quat, type StateLayout, type Vec3 } from '../../api/index.js'
import { UNPOWERED } from './strengths.js'

/** What a ragdoll is doing about a hit, if its `ImpactDamage` has a `knockDownImpulse`. */
export const REACTIONS = ['none', 'flinch', 'down', 'rising'] as const
export type Reaction = (typeof REACTIONS)[number]

/** The velocities are in world space. */
interface MovingPose {
  position: Vec3
  rotation: Quat
  velocity: Vec3
  spin: Vec3
}

/** The running state of a `Ragdoll`. Times are in seconds, and poses in the space of its entity, one for each part. */
export interface RagdollRunningState {
  /** Its parts exist. The rest counts only then. */
  built: boolean
  /** Whether it is limp or powered is a setting. */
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
  /** How far the last pose, and the last move of its entity between frames, are ahead of the ticks. */
  poseLead: number
  moveLead: number
  /** The indices of the parts that ignore each other until they no longer overlap, and the time until they are tested. */
  overlaps: { a: number; b: number }[]
  overlapWait: number
  /** How its entity moved in the last tick, and between the last two frames, in world space. */
  tickMotion: { velocity: Vec3; spin: Vec3 }
  frameMotion: { velocity: Vec3; spin: Vec3 }
  /** The index of its `Reaction`, and the time since the last hit of a flinch or for which it has lain still. */
  reaction: number
  reactionTime: number
  /** Those that it has when a reaction is over, with −1 for a part that is not powered. Empty if none is. */
  strengths: number[]
  /** While it is powered: where the last tick took its entity in world space, and each bone in the space of that. */
  frame: MovingPose
  targets: MovingPose[]
  /** The colliders that its feet pass through, and the time until it looks for them again. */
  ground: number[]
  groundWait: number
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
    poseLead: nonNegative,
    moveLead: nonNegative,
    overlaps: [{ a: check.wholeNumber(0, 1e6), b: check.wholeNumber(0, 1e6) }],
    overlapWait: nonNegative,
    tickMotion: { velocity: 'vector', spin: 'vector' },
    frameMotion: { velocity: 'vector', spin: 'vector' },
    reaction: check.wholeNumber(0, REACTIONS.length - 1),
    reactionTime: nonNegative,
    strengths: [(value, field) => (value === UNPOWERED ? UNPOWERED : check.between(0, 1)(value, field))],
    frame: { position: 'point', rotation: 'rotation', velocity: 'vector', spin: 'vector' },
    targets: [{ position: 'localVector', rotation: 'localRotation', velocity: 'vector', spin: 'vector' }],
    ground: ['entity'],
    groundWait: nonNegative,
  }
}

export function createBlankState(): RagdollRunningState {
  const still = { velocity: math.vec3(), spin: math.vec3() }
  return {
    ...{ built: false, recovering: false, hidesCollider: false, wasAwake: false },
    ...{ elapsed: 0, tickTime: 0, recoveryTime: 0, poseInterval: 0, poseAge: 0, overlapWait: 0 },
    ...{ hipOffset: math.vec3(), tickMotion: still, frameMotion: still },
    ...{ fallenPoses: [], poses: [], previousPoses: [], overlaps: [] },
    ...{ poseLead: 0, moveLead: 0, reaction: 0, reactionTime: 0, groundWait: 0 },
    ...{ strengths: [], frame: { ...math.createPose(), ...still }, targets: [], ground: [] },
  }
}

/** Refuses a state that does not fit a ragdoll of `partCount` parts. */
export function checkFit(state: RagdollRunningState, partCount: number): void {
  const isNeeded = {
    fallenPoses: state.recovering || (state.targets.length > 0 && state.elapsed < state.recoveryTime),
    strengths: state.targets.length > 0 && REACTIONS[state.reaction] !== 'flinch',
    targets: false,
    poses: state.poseInterval > 0,
    previousPoses: state.poseInterval > 0,
  }
  for (const key of ['fallenPoses', 'poses', 'previousPoses', 'strengths', 'targets'] as const) {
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
