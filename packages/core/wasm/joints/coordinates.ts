// Measures a joint. src/state/joints/coordinates.ts has the same definitions, for `getJointState`.

import { atan2, FULL_TURN, most } from '../math'
import { CONE, Coordinates, FIRST_ROTATION, Joint } from './records'

/** A floor for the cosine of half the swing. Near a swing of half a turn, the rates would grow without bound. */
const LEAST_HALF_COSINE: f64 = 0.05
/** Below this sine of half the swing, the swing has no direction. */
const LEAST_HALF_SINE: f64 = 1e-9
/** Below this one, as in any hinge, two terms of a series give the swing within 2e-11 rad. */
const SMALL_HALF_SINE: f64 = 0.01

/** Finds only what the joint's rows use, and the rates of its angles only on request. */
export function measure(out: Coordinates, joint: Joint, withRates: bool): void {
  const a = joint.a
  const b = joint.b
  const armA = out.armA
  const armB = out.armB
  a.axes.apply(armA, joint.anchorA)
  b.axes.apply(armB, joint.anchorB)
  out.gap.set(
    a.position.x - b.position.x + armA.x - armB.x,
    a.position.y - b.position.y + armA.y - armB.y,
    a.position.z - b.position.z + armA.z - armB.z,
  )
  if (joint.hasAngles || !(joint.isPinned || joint.isRadial)) {
    out.rotation.setProduct(b.rotation.x, b.rotation.y, b.rotation.z, b.rotation.w, joint.frameB)
    if (withRates || !joint.isPinned) out.basis.setRotation(out.rotation)
  }
  if (joint.isRadial) measureDistance(out)
  else if (!joint.isPinned) measureOffsets(out)
  if (!joint.hasAngles) return
  out.relative.setProduct(a.rotation.x, a.rotation.y, a.rotation.z, a.rotation.w, joint.frameA)
  out.relative.setProduct(-out.rotation.x, -out.rotation.y, -out.rotation.z, out.rotation.w, out.relative)
  measureAngles(out, joint, withRates)
  if (joint.isCone) measureCone(out, joint)
}

function measureOffsets(out: Coordinates): void {
  for (let axis = 0; axis < 3; axis++) {
    out.rate(axis).copy(out.basis.axis(axis))
    out.setValue(axis, out.gap.dot(out.rate(axis)))
  }
}

/** The second and third rates are across the line between the frames. */
function measureDistance(out: Coordinates): void {
  const distance = out.gap.length
  const along = out.rate(0)
  const across = out.rate(1)
  out.setValue(0, distance)
  if (distance > 0) along.setScaled(out.gap, 1 / distance)
  else along.set(1, 0, 0)
  across.setPerpendicular(along)
  out.rate(2).setCross(along, across)
}

/** Below, X is the twist axis, and Y and Z are the two that follow it. A swing is its axis times its angle. */
function measureAngles(out: Coordinates, joint: Joint, withRates: bool): void {
  const axisX = joint.twistAxis
  const axisY = axisX === 2 ? 0 : axisX + 1
  const axisZ = axisX === 0 ? 2 : axisX - 1
  const x = out.relative.at(axisX)
  const aboutY = out.relative.at(axisY)
  const aboutZ = out.relative.at(axisZ)
  const w = out.relative.w
  const halfCosine = sqrt(x * x + w * w)
  const halfSine = sqrt(aboutY * aboutY + aboutZ * aboutZ)
  const hasDirection = halfSine > LEAST_HALF_SINE && halfCosine > 0
  let y: f64 = 1
  let z: f64 = 0
  let swing: f64 = 0
  if (halfSine > SMALL_HALF_SINE) swing = 2 * atan2(halfSine, halfCosine)
  else if (halfSine > LEAST_HALF_SINE) swing = halfSine * (2 + halfSine * halfSine * (1.0 / 3))
  if (hasDirection) {
    const inverse = 1 / (halfCosine * halfSine)
    y = (w * aboutY - x * aboutZ) * inverse
    z = (w * aboutZ + x * aboutY) * inverse
  }
  out.setValue(FIRST_ROTATION + axisY, swing * y)
  out.setValue(FIRST_ROTATION + axisZ, swing * z)
  if (joint.hasTwist) {
    const twist = 2 * atan2(x, w)
    const axis = joint.axis(FIRST_ROTATION + axisX)
    const middle = isFinite(axis.min) ? (axis.min + axis.max) / 2 : 0
    out.setValue(FIRST_ROTATION + axisX, twist - FULL_TURN * nearest((twist - middle) * (1 / FULL_TURN)))
  }
  if (!withRates) return

  const halfTangent = halfSine / most(halfCosine, LEAST_HALF_COSINE)
  const swingCotangent = hasDirection ? (swing * (1 / halfTangent - halfTangent)) / 2 : 1
  const along = out.first
  const across = out.second
  const around = out.third
  along.setScaled(out.basis.axis(axisY), y)
  along.addScaled(out.basis.axis(axisZ), z)
  across.setScaled(out.basis.axis(axisZ), y)
  across.addScaled(out.basis.axis(axisY), -z)
  around.setScaled(out.basis.axis(axisX), swing)
  around.addScaled(across, swingCotangent)
  const rateX = out.rate(FIRST_ROTATION + axisX)
  const rateY = out.rate(FIRST_ROTATION + axisY)
  const rateZ = out.rate(FIRST_ROTATION + axisZ)
  rateX.copy(out.basis.axis(axisX))
  rateX.addScaled(across, -halfTangent)
  rateY.setScaled(along, y)
  rateY.addScaled(around, -z)
  rateZ.setScaled(along, z)
  rateZ.addScaled(around, y)
}

/** The distance to the ellipse's tangent, at the point that lies in the swing's direction. */
function measureCone(out: Coordinates, joint: Joint): void {
  const reachY = joint.axis(FIRST_ROTATION + 1).max
  const reachZ = joint.axis(FIRST_ROTATION + 2).max
  const y = out.value(FIRST_ROTATION + 1) / reachY
  const z = out.value(FIRST_ROTATION + 2) / reachZ
  const share = sqrt(y * y + z * z)
  const slopeY = (share > 0 ? y / share : 1) / reachY
  const slopeZ = (share > 0 ? z / share : 0) / reachZ
  const inverseSlope = 1 / sqrt(slopeY * slopeY + slopeZ * slopeZ)
  out.setValue(CONE, (share - 1) * inverseSlope)
  out.rate(CONE).setScaled(out.rate(FIRST_ROTATION + 1), slopeY * inverseSlope)
  out.rate(CONE).addScaled(out.rate(FIRST_ROTATION + 2), slopeZ * inverseSlope)
}
