// Keeps a point's friction impulse as a vector, and chooses the tangents from it.
// Bullet aims a point's friction along its slip. At rest that is noise, and the last step's impulse is then applied in
// a direction that has nothing to do with it, so that stacks creep.

import type { Vec3 } from '@bitphys/core/backend'

/** A wanted impulse whose part along the surface is a smaller share of it than this has no direction there. */
const LEAST_SHARE_SQUARED = 1e-10

/** Sets two tangents, of which the first is aimed at the impulse that a point is likely to need. */
export function aimFriction(along: Vec3, across: Vec3, normal: Vec3, wanted: Vec3): void {
  const normalX = normal[0]
  const normalY = normal[1]
  const normalZ = normal[2]
  // The second tangent comes first, as a cross product with the normal is square to it however small it is.
  let x = wanted[1] * normalZ - wanted[2] * normalY
  let y = wanted[2] * normalX - wanted[0] * normalZ
  let z = wanted[0] * normalY - wanted[1] * normalX
  const wantedSquared = wanted[0] * wanted[0] + wanted[1] * wanted[1] + wanted[2] * wanted[2]
  if (x * x + y * y + z * z <= LEAST_SHARE_SQUARED * wantedSquared) {
    const isAlongZ = Math.abs(normalZ) > Math.SQRT1_2
    x = isAlongZ ? 0 : -normalY
    y = isAlongZ ? -normalZ : normalX
    z = isAlongZ ? normalY : 0
  }
  const factor = 1 / Math.sqrt(x * x + y * y + z * z)
  across[0] = x * factor
  across[1] = y * factor
  across[2] = z * factor
  along[0] = (normalY * z - normalZ * y) * factor
  along[1] = (normalZ * x - normalX * z) * factor
  along[2] = (normalX * y - normalY * x) * factor
}
