import { FIRST_ROTATION, type JointMotion } from '../../backend/joints.js'
import { atan2 } from '../../base/math/portable.js'
import type { Pose } from '../../base/math/pose.js'
import { conjugate, multiplyQuats, quat } from '../../base/math/quaternion.js'
import type { Vec3 } from '../../base/math/types.js'
import { dot, length, vec3 } from '../../base/math/vector.js'

const FULL_TURN = 2 * Math.PI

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

/** How the frames of a joint stand to each other, in world space. wasm/joints/coordinates.ts has the same definitions. */
export class Coordinates {
  /** The six axes. An angle lies within half a turn of the middle of its limits. */
  readonly values = new Float64Array(6)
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
    const { values, basis, gap } = this
    for (let axis = 0; axis < 3; axis++) values[axis] = dot(gap, basis[axis])
    if (joint.isRadial) values[0] = length(gap)
  }

  /** Below, X is the twist axis, and Y and Z are the two that follow it. A swing is its axis times its angle. */
  private measureAngles({ twistAxis, axes }: JointMotion): void {
    const { values } = this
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
  }
}
