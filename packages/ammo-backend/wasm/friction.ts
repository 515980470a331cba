// Keeps a point's friction impulse as a vector, and chooses the tangents from it.
// Bullet aims a point's friction along its slip. At rest that is noise, and the last step's impulse is then applied in
// a direction that has nothing to do with it, so that stacks creep.

/** A wanted impulse whose part along the surface is a smaller share of it than this has no direction there. */
const LEAST_SHARE_SQUARED = 1e-10

export let alongX: f64 = 0
export let alongY: f64 = 0
export let alongZ: f64 = 0
export let acrossX: f64 = 0
export let acrossY: f64 = 0
export let acrossZ: f64 = 0

/** Sets two tangents, of which the first is aimed at the impulse that a point is likely to need. */
export function aimFriction(normalX: f64, normalY: f64, normalZ: f64, wantedX: f64, wantedY: f64, wantedZ: f64): void {
  // The second tangent comes first, as a cross product with the normal is square to it however small it is.
  let x = wantedY * normalZ - wantedZ * normalY
  let y = wantedZ * normalX - wantedX * normalZ
  let z = wantedX * normalY - wantedY * normalX
  const wantedSquared = wantedX * wantedX + wantedY * wantedY + wantedZ * wantedZ
  if (x * x + y * y + z * z <= LEAST_SHARE_SQUARED * wantedSquared) {
    const isAlongZ = abs(normalZ) > Math.SQRT1_2
    x = isAlongZ ? 0 : -normalY
    y = isAlongZ ? -normalZ : normalX
    z = isAlongZ ? normalY : 0
  }
  const factor = 1 / sqrt(x * x + y * y + z * z)
  acrossX = x * factor
  acrossY = y * factor
  acrossZ = z * factor
  alongX = (normalY * z - normalZ * y) * factor
  alongY = (normalZ * x - normalX * z) * factor
  alongZ = (normalX * y - normalY * x) * factor
}
