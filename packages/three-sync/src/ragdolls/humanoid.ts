import { check } from '@bitphys/core'
import { MathUtils, Matrix4, type Object3D, Quaternion, Vector3 } from 'three'
import { type Humanoid, type HumanoidBone, SIDES, type Side } from './find-bones.js'
import type { RestPose } from './rest-pose.js'

/** A joint in the entity's space at rest, with its angles in radians. */
export interface SegmentJoint {
  type: 'hinge' | 'coneTwist'
  parent: HumanoidBone
  /** The joint's frame as the part holds it. */
  frameA: Quaternion
  /** As the parent holds it: the middle of a cone, or a hinge that is straight. */
  frameB: Quaternion
  limits: number[]
  swingLimits?: number[]
}

/** One part of the default ragdoll, before it is fitted. */
export interface Segment {
  name: HumanoidBone
  bone: Object3D
  form: 'box' | 'sphere' | 'capsule'
  /** Where the part ends, in the entity's space. */
  end: Vector3
  /** The axes of its shape. */
  rotation: Quaternion
  /** Half its width and depth as shares of the length of the back, for when it has no skin. */
  girth: [number, number]
  /** Its share of the whole mass, before that of absent parts is shared out. */
  massShare: number
  joint?: SegmentJoint
}

/** In degrees. `flex` is the swing that the anatomy favours, `splay` the one across it. */
interface Cone {
  flex: number
  splay: number
  twist: number
}

const BACK: Cone = { flex: 25, splay: 20, twist: 20 }
const NECK: Cone = { flex: 40, splay: 30, twist: 50 }
const SHOULDER: Cone = { flex: 85, splay: 80, twist: 60 }
const HIP: Cone = { flex: 65, splay: 40, twist: 30 }
const ANKLE: Cone = { flex: 35, splay: 20, twist: 15 }
const KNEE_DEGREES = 140
const ELBOW_DEGREES = 140
/** The sine of the least bend at rest that shows which plane a limb bends in. */
const CLEAR_BEND = 0.2
/** Metres. Bones that are nearer than this give no direction. */
const SAME_PLACE = 1e-6

/** The rotation whose X axis is `x`, and whose Z axis is as near to `z` as that allows. */
function frameAlong(x: Vector3, z: Vector3): Quaternion {
  const y = new Vector3().crossVectors(z, x)
  if (y.length() < SAME_PLACE) return new Quaternion().setFromUnitVectors(new Vector3(1, 0, 0), x)
  y.normalize()
  return new Quaternion().setFromRotationMatrix(new Matrix4().makeBasis(x, y, new Vector3().crossVectors(x, y)))
}

function mix(...terms: [Vector3, number][]): Vector3 {
  return terms.reduce((sum, [axis, share]) => sum.addScaledVector(axis, share), new Vector3()).normalize()
}

/** `axis` is the part's own, `middle` that of its range, and it flexes about `across`. */
function cone(parent: HumanoidBone, axis: Vector3, middle: Vector3, across: Vector3, range: Cone): SegmentJoint {
  const frameA = frameAlong(axis, across)
  const frameB = new Quaternion().setFromUnitVectors(axis, middle).multiply(frameA)
  const limits = [-range.twist, range.twist].map(MathUtils.degToRad)
  const swingLimits = [range.splay, range.flex].map(MathUtils.degToRad)
  return { type: 'coneTwist', parent, frameA, frameB, limits, swingLimits }
}

/** A limb that is straight at 0, and bends right-handed about `usual`, or about what its rest pose shows. */
function hinge(parent: HumanoidBone, upper: Vector3, lower: Vector3, usual: Vector3, degrees: number): SegmentJoint {
  const shown = new Vector3().crossVectors(upper, lower)
  const isClear = shown.length() > CLEAR_BEND && shown.dot(usual) > (shown.length() * usual.length()) / 2
  const axis = (isClear ? shown : usual.clone().projectOnPlane(lower)).normalize()
  const limits = [0, MathUtils.degToRad(degrees)]
  return { type: 'hinge', parent, frameA: frameAlong(axis, lower), frameB: frameAlong(axis, upper), limits }
}

/** The parts, proportions and joints of a person, laid along the bones of one model. */
export class Anatomy {
  readonly forward: Vector3
  /** Metres from the hips to the head. */
  readonly backLength: number
  private readonly up: Vector3
  private readonly left: Vector3

  constructor(
    private readonly bones: Humanoid,
    private readonly rest: RestPose,
  ) {
    this.backLength = rest.positionOf(bones.hips).distanceTo(rest.positionOf(bones.head))
    this.up = this.direction(bones.hips, bones.head)
    // In a mirror, the bones that are called left are on the right.
    const handedness = rest.matrixOf(bones.hips).determinant() < 0 ? -1 : 1
    const across = this.direction(bones.rightUpperLeg, bones.leftUpperLeg).multiplyScalar(handedness)
    this.forward = across.cross(this.up).normalize()
    this.left = new Vector3().crossVectors(this.up, this.forward)
  }

  segments(): Segment[] {
    return [...this.trunk(), ...SIDES.flatMap((side) => [...this.arm(side), ...this.leg(side)])]
  }

  private trunk(): Segment[] {
    const { up, forward, left, rest } = this
    const { hips, spine, chest, head } = this.bones
    const rotation = frameAlong(left, forward)
    const stoop = mix([up, 1], [forward, 0.15])
    const block = (name: HumanoidBone, bone: Object3D, next: Object3D, massShare: number): Segment => {
      return { name, bone, form: 'box', end: rest.positionOf(next), rotation, girth: [0.26, 0.17], massShare }
    }
    const crown = rest.positionOf(head).addScaledVector(up, 0.36 * this.backLength)
    const skull: Segment = { ...block('head', head, head, 0.08), form: 'sphere', end: crown, girth: [0.18, 0.18] }
    return [
      block('hips', hips, spine ?? chest, spine ? 0.15 : 0.21),
      ...(spine ? [{ ...block('spine', spine, chest, 0.13), joint: cone('hips', up, stoop, left, BACK) }] : []),
      {
        ...block('chest', chest, head, spine ? 0.19 : 0.26),
        joint: cone(spine ? 'spine' : 'hips', up, stoop, left, BACK),
      },
      { ...skull, joint: cone('chest', up, up, left, NECK) },
    ]
  }

  private arm(side: Side): Segment[] {
    const { up, forward, bones } = this
    const [upperArm, lowerArm] = [`${side}UpperArm`, `${side}LowerArm`] as const
    const [upper, lower] = this.limb(upperArm, lowerArm, bones[`${side}Hand`])
    const middle = mix([this.outward(side), 1], [forward, 0.45], [up, -0.4])
    const bend = new Vector3().crossVectors(upper.axis, forward)
    return [
      { ...upper, girth: [0.08, 0.08], massShare: 0.03, joint: cone('chest', upper.axis, middle, forward, SHOULDER) },
      {
        ...lower,
        girth: [0.07, 0.07],
        massShare: 0.025,
        joint: hinge(upperArm, upper.axis, lower.axis, bend, ELBOW_DEGREES),
      },
    ]
  }

  private leg(side: Side): Segment[] {
    const { up, forward, left, bones } = this
    const [upperLeg, lowerLeg, name] = [`${side}UpperLeg`, `${side}LowerLeg`, `${side}Foot`] as const
    const foot = bones[name]
    const [upper, lower] = this.limb(upperLeg, lowerLeg, foot)
    const middle = mix([up, -1], [forward, 0.7], [this.outward(side), 0.2])
    const knee = hinge(upperLeg, upper.axis, lower.axis, left, KNEE_DEGREES)
    const leg: Segment[] = [
      { ...upper, girth: [0.12, 0.12], massShare: 0.09, joint: cone('hips', upper.axis, middle, left, HIP) },
      { ...lower, girth: [0.09, 0.09], massShare: foot ? 0.045 : 0.08, joint: knee },
    ]
    if (!foot) return leg
    const end = lower.end.clone().addScaledVector(forward, 0.3 * this.backLength)
    const rotation = frameAlong(left, forward)
    const joint = cone(lowerLeg, lower.axis, lower.axis, left, ANKLE)
    // A foot of its true weight, 1.5%, is pressed into the ground by a body that lands on it.
    return [...leg, { name, bone: foot, form: 'box', end, rotation, girth: [0.07, 0.06], massShare: 0.035, joint }]
  }

  /** Two capsules. Without a bone at its `tip`, the second goes straight on for the length of the first. */
  private limb(upper: `${Side}Upper${'Arm' | 'Leg'}`, lower: `${Side}Lower${'Arm' | 'Leg'}`, tip?: Object3D) {
    const { bones, rest } = this
    const middle = rest.positionOf(bones[lower])
    const upperAxis = this.direction(bones[upper], bones[lower])
    const capsule = (name: typeof upper | typeof lower, axis: Vector3, end: Vector3) => {
      const rotation = new Quaternion().setFromUnitVectors(new Vector3(0, 1, 0), axis)
      return { name, bone: bones[name], form: 'capsule' as const, axis, end, rotation }
    }
    return [
      capsule(upper, upperAxis, middle),
      tip
        ? capsule(lower, this.direction(bones[lower], tip), rest.positionOf(tip))
        : capsule(lower, upperAxis, rest.positionOf(bones[upper]).lerp(middle, 2)),
    ]
  }

  private outward(side: Side): Vector3 {
    const { rest, bones, left } = this
    const offset = rest.positionOf(bones[`${side}UpperLeg`]).sub(rest.positionOf(bones.hips))
    return left.clone().multiplyScalar(Math.sign(offset.dot(left)))
  }

  private direction(from: Object3D, to: Object3D): Vector3 {
    const way = this.rest.positionOf(to).sub(this.rest.positionOf(from))
    if (Number.isFinite(way.length()) && way.length() > SAME_PLACE) return way.normalize()
    return check.refuse(
      `ragdollFromSkeleton: the distance from '${from.name}' to '${to.name}'`,
      'positive',
      way.length(),
    )
  }
}
