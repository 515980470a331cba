import { atan2 } from '../../base/math/portable.js'
import type { Pose } from '../../base/math/pose.js'
import { conjugate, multiplyQuats, quat } from '../../base/math/quaternion.js'
import type { Vec3 } from '../../base/math/types.js'
import { dot, normalize, readVector, setVector, vec3 } from '../../base/math/vector.js'
import { FIRST_ROTATION, type JointMotion } from '../joints.js'

/** The seventh coordinate: the radians by which the swing is outside the joint's cone, or inside if negative. */
export const CONE = 6

export const FULL_TURN = 2 * Math.PI

/** A floor for the cosine of half the swing. Near a swing of half a turn, the rates would grow without bound. */
const LEAST_HALF_COSINE = 0.05
/** Below this sine of half the swing, the swing has no direction. */
const LEAST_HALF_SINE = 1e-9

const relative = quat()

/** A copy of `rotate` for this file. The shared one is called with many types of array, and is several times slower. */
function findArm(out: Vec3, { rotation }: Pose, { position }: Pose): void {
  const x = 2 * (rotation[1] * position[2] - rotation[2] * position[1])
  const y = 2 * (rotation[2] * position[0] - rotation[0] * position[2])
  const z = 2 * (rotation[0] * position[1] - rotation[1] * position[0])
  out[0] = position[0] + rotation[3] * x + rotation[1] * z - rotation[2] * y
  out[1] = position[1] + rotation[3] * y + rotation[2] * x - rotation[0] * z
  out[2] = position[2] + rotation[3] * z + rotation[0] * y - rotation[1] * x
}

/** How the frames of a joint stand to each other, and how that changes as the bodies move. In world space. */
export class Coordinates {
  /** The six axes and {@link CONE}. An angle lies within half a turn of the middle of its limits. */
  readonly values = new Float64Array(7)
  /** The rate of each value is this vector times the relative velocity, linear or angular. */
  readonly rates = Array.from({ length: 7 }, () => vec3())
  /** The axes of frame B. */
  readonly basis = [vec3(), vec3(), vec3()]
  /** From the centre of each body to its frame, and from frame B to frame A. */
  readonly armA = vec3()
  readonly armB = vec3()
  readonly gap = vec3()
  private readonly rotationB = quat()

  /** `frameA` is in the space of `poseA`, and `frameB` in that of `poseB`. */
  measure(joint: JointMotion, poseA: Pose, frameA: Pose, poseB: Pose, frameB: Pose): void {
    const { rotationB } = this
    this.measureGap(poseA, frameA, poseB, frameB)
    multiplyQuats(rotationB, poseB.rotation, frameB.rotation)
    multiplyQuats(relative, conjugate(relative, rotationB), poseA.rotation)
    multiplyQuats(relative, relative, frameA.rotation)
    this.findBasis()
    this.measureOffsets(joint)
    this.measureAngles(joint)
    if (joint.isCone) this.measureCone(joint)
  }

  /** Finds only the arms and the gap. */
  measureGap(poseA: Pose, frameA: Pose, poseB: Pose, frameB: Pose): void {
    const { armA, armB, gap } = this
    findArm(armA, poseA, frameA)
    findArm(armB, poseB, frameB)
    for (let i = 0; i < 3; i++) gap[i] = poseA.position[i] - poseB.position[i] + armA[i] - armB[i]
  }

  private findBasis(): void {
    const x = this.rotationB[0]
    const y = this.rotationB[1]
    const z = this.rotationB[2]
    const w = this.rotationB[3]
    const { basis } = this
    basis[0][0] = 1 - 2 * (y * y + z * z)
    basis[0][1] = 2 * (x * y + z * w)
    basis[0][2] = 2 * (x * z - y * w)
    basis[1][0] = 2 * (x * y - z * w)
    basis[1][1] = 1 - 2 * (x * x + z * z)
    basis[1][2] = 2 * (y * z + x * w)
    basis[2][0] = 2 * (x * z + y * w)
    basis[2][1] = 2 * (y * z - x * w)
    basis[2][2] = 1 - 2 * (x * x + y * y)
  }

  private measureOffsets(joint: JointMotion): void {
    const { values, rates, basis, gap } = this
    for (let axis = 0; axis < 3; axis++) values[axis] = dot(gap, readVector(rates[axis], basis[axis]))
    if (!joint.isRadial) return
    values[0] = normalize(readVector(rates[0], gap))
    if (values[0] === 0) setVector(rates[0], 1, 0, 0)
  }

  /** Below, X is the twist axis, and Y and Z are the two that follow it. A swing is its axis times its angle. */
  private measureAngles({ twistAxis, axes }: JointMotion): void {
    const { values, rates, basis } = this
    const axisY = (twistAxis + 1) % 3
    const axisZ = (twistAxis + 2) % 3
    const x = relative[twistAxis]
    const w = relative[3]
    const halfCosine = Math.sqrt(x * x + w * w)
    const halfSine = Math.sqrt(relative[axisY] ** 2 + relative[axisZ] ** 2)
    const hasDirection = halfSine > LEAST_HALF_SINE && halfCosine > 0
    const y = hasDirection ? (w * relative[axisY] - x * relative[axisZ]) / (halfCosine * halfSine) : 1
    const z = hasDirection ? (w * relative[axisZ] + x * relative[axisY]) / (halfCosine * halfSine) : 0
    const swing = 2 * atan2(halfSine, halfCosine)
    const twist = 2 * atan2(x, w)
    const { min, max } = axes[FIRST_ROTATION + twistAxis]
    const middle = Number.isFinite(min) ? (min + max) / 2 : 0
    values[FIRST_ROTATION + twistAxis] = twist - FULL_TURN * Math.round((twist - middle) / FULL_TURN)
    values[FIRST_ROTATION + axisY] = swing * y
    values[FIRST_ROTATION + axisZ] = swing * z

    const halfTangent = halfSine / Math.max(halfCosine, LEAST_HALF_COSINE)
    const swingCotangent = hasDirection ? (swing * (1 / halfTangent - halfTangent)) / 2 : 1
    for (let i = 0; i < 3; i++) {
      const along = basis[axisY][i] * y + basis[axisZ][i] * z
      const across = basis[axisZ][i] * y - basis[axisY][i] * z
      const around = basis[twistAxis][i] * swing + across * swingCotangent
      rates[FIRST_ROTATION + twistAxis][i] = basis[twistAxis][i] - across * halfTangent
      rates[FIRST_ROTATION + axisY][i] = along * y - around * z
      rates[FIRST_ROTATION + axisZ][i] = along * z + around * y
    }
  }

  /** The distance to the ellipse's tangent, at the point that lies in the swing's direction. */
  private measureCone({ axes }: JointMotion): void {
    const { values, rates } = this
    const reachY = axes[FIRST_ROTATION + 1].max
    const reachZ = axes[FIRST_ROTATION + 2].max
    const y = values[FIRST_ROTATION + 1] / reachY
    const z = values[FIRST_ROTATION + 2] / reachZ
    const share = Math.sqrt(y * y + z * z)
    const slopeY = (share > 0 ? y / share : 1) / reachY
    const slopeZ = (share > 0 ? z / share : 0) / reachZ
    const slope = Math.sqrt(slopeY * slopeY + slopeZ * slopeZ)
    values[CONE] = (share - 1) / slope
    for (let i = 0; i < 3; i++) {
      rates[CONE][i] = (rates[FIRST_ROTATION + 1][i] * slopeY + rates[FIRST_ROTATION + 2][i] * slopeZ) / slope
    }
  }
}
