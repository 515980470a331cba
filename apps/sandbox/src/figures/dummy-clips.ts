import { AnimationClip, Euler, Quaternion, QuaternionKeyframeTrack, Vector3, VectorKeyframeTrack } from 'three'
import { boneName, HIP_HEIGHT, INTO_ARMATURE } from './dummy.js'

const KEYS = 32

/** Radians about X, Y and Z for each bone, and the centimetres that the hips are lowered by. */
interface Posture {
  turns: Record<string, number[]>
  drop: number
}

/** In radians, for one side of the body. */
interface Limbs {
  /** The thigh forward, and the knee and the ankle from straight. */
  stride: number
  knee: number
  ankle?: number
  /** The arm up from the horizontal, then forward; and the elbow from straight. */
  raise: number
  swing: number
  elbow: number
}

/** `limbs` gives the left side at a phase of the cycle. The right is `lag` behind it. */
function bothSides(limbs: (phase: number) => Limbs, phase: number, lag: number): Posture['turns'] {
  const sides = [['Left', 1, limbs(phase)] as const, ['Right', -1, limbs(phase - lag)] as const]
  return Object.fromEntries(
    sides.flatMap(([side, sign, { stride, knee, ankle = 0, raise, swing, elbow }]) => [
      [`${side}UpLeg`, [-stride, 0, 0]],
      [`${side}Leg`, [knee, 0, 0]],
      [`${side}Foot`, [-ankle, 0, 0]],
      [`${side}Shoulder`, [0, 0, sign * 0.3 * Math.max(raise, 0)]],
      [`${side}Arm`, [-swing, 0, sign * raise]],
      [`${side}ForeArm`, [0, -sign * elbow, 0]],
      [`${side}HandMiddle1`, [0, 0, -sign * (0.5 + 0.4 * Math.sin(phase))]],
    ]),
  )
}

/** `vigour` is 1 for a walk. */
function gait(vigour: number): (phase: number) => Posture {
  const limbs = (phase: number): Limbs => ({
    stride: vigour * (0.1 + 0.4 * Math.sin(phase)),
    knee: vigour * (0.1 + 0.8 * Math.max(Math.cos(phase + 0.4), 0) ** 2),
    raise: -1.35,
    swing: -0.4 * vigour * Math.sin(phase),
    elbow: 0.35 * vigour ** 2,
  })
  return (phase) => ({
    turns: {
      ...bothSides(limbs, phase, Math.PI),
      Hips: [0, -0.08 * vigour * Math.sin(phase), 0],
      Spine: [0.06 * vigour, 0.08 * vigour * Math.sin(phase), 0],
      Spine2: [0.03 * vigour, 0.08 * vigour * Math.sin(phase), 0],
      Neck: [-0.06 * vigour, -0.08 * vigour * Math.sin(phase), 0],
    },
    drop: 4 * vigour * Math.sin(phase) ** 2,
  })
}

/** Its arms go higher than the shoulders of the ragdoll allow. */
function cheer(phase: number): Posture {
  const limbs = (at: number) => ({ stride: 0, knee: 0, raise: 1.1 + 0.3 * Math.sin(at), swing: 0, elbow: 0.3 })
  return { turns: { ...bothSides(limbs, phase, Math.PI), Spine1: [-0.1, 0, 0.15 * Math.sin(phase)] }, drop: 0 }
}

function squat(phase: number): Posture {
  const depth = 0.55 * (1 - Math.cos(phase))
  const limbs = () => ({ stride: depth, knee: 2 * depth, ankle: depth, raise: -1.4, swing: 1.3 * depth, elbow: 0.1 })
  const legLength = 83
  return {
    turns: { ...bothSides(limbs, phase, 0), Spine: [0.4 * depth, 0, 0] },
    drop: legLength * (1 - Math.cos(depth)),
  }
}

function record(name: string, seconds: number, postureAt: (phase: number) => Posture): AnimationClip {
  const times = Array.from({ length: KEYS + 1 }, (_, key) => (seconds * key) / KEYS)
  const postures = times.map((time) => postureAt((2 * Math.PI * time) / seconds))
  const rotations = Object.keys(postures[0].turns).map((bone) => {
    const values = postures.flatMap(({ turns }) => {
      const [x, y, z] = turns[bone]
      const rotation = new Quaternion().setFromEuler(new Euler(x, y, z))
      return (bone === 'Hips' ? rotation.premultiply(INTO_ARMATURE) : rotation).toArray()
    })
    return new QuaternionKeyframeTrack(`${boneName(bone)}.quaternion`, times, values)
  })
  const places = postures.flatMap(({ drop }) =>
    new Vector3(0, HIP_HEIGHT - drop, 0).applyQuaternion(INTO_ARMATURE).toArray(),
  )
  const position = new VectorKeyframeTrack(`${boneName('Hips')}.position`, times, places)
  return new AnimationClip(name, seconds, [...rotations, position])
}

/** The dummy's animations, which all loop on the spot. */
export function createDummyClips(): AnimationClip[] {
  return [
    record('walk', 1.1, gait(1)),
    record('run', 0.7, gait(1.9)),
    record('cheer', 0.9, cheer),
    record('squat', 2, squat),
  ]
}
