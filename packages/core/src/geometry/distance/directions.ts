import type { Vec3, Vec3Like } from '../../base/math/types.js'
import { cross, normalize, setVector } from '../../base/math/vector.js'

/** Two unit vectors that, with the unit vector `forward` as the third, make a right-handed frame. */
export function perpendiculars(right: Vec3, up: Vec3, forward: Vec3Like): void {
  if (Math.abs(forward[0]) > Math.abs(forward[1])) setVector(right, -forward[2], 0, forward[0])
  else setVector(right, 0, forward[2], -forward[1])
  normalize(right)
  cross(up, forward, right)
}
