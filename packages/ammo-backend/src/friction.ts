// Bullet aims a point's friction along its slip. At rest that is noise, and the last step's impulse is then applied in
// a direction that has nothing to do with it, so that stacks creep. Here the impulse is kept as a vector instead.

import type { Vec3 } from '@bitphys/core/backend'
import type { Heap } from './heap.js'
import {
  POINT_HAS_TANGENTS,
  POINT_LAST_FRICTION,
  POINT_NORMAL,
  POINT_TANGENT_IMPULSES,
  POINT_TANGENTS,
  VECTOR_WORDS,
} from './layout.js'

/** A wanted impulse whose part along the surface is a smaller share of it than this has no direction there. */
const LEAST_SHARE_SQUARED = 1e-10

/** Aims the first tangent at the impulse that the point is likely to need: its last one, less the `slip` momentum. */
export function aimFriction({ floats, ints }: Heap, point: number, slip: Vec3, hasTwoRows: boolean): void {
  const normalX = floats[point + POINT_NORMAL]
  const normalY = floats[point + POINT_NORMAL + 1]
  const normalZ = floats[point + POINT_NORMAL + 2]
  const lastX = floats[point + POINT_LAST_FRICTION]
  const lastY = floats[point + POINT_LAST_FRICTION + 1]
  const lastZ = floats[point + POINT_LAST_FRICTION + 2]
  const wantedX = lastX - slip[0]
  const wantedY = lastY - slip[1]
  const wantedZ = lastZ - slip[2]

  // The second tangent comes first, as a cross product with the normal is square to it however small it is.
  let acrossX = wantedY * normalZ - wantedZ * normalY
  let acrossY = wantedZ * normalX - wantedX * normalZ
  let acrossZ = wantedX * normalY - wantedY * normalX
  if (
    acrossX ** 2 + acrossY ** 2 + acrossZ ** 2 <=
    LEAST_SHARE_SQUARED * (wantedX ** 2 + wantedY ** 2 + wantedZ ** 2)
  ) {
    const isAlongZ = Math.abs(normalZ) > Math.SQRT1_2
    acrossX = isAlongZ ? 0 : -normalY
    acrossY = isAlongZ ? -normalZ : normalX
    acrossZ = isAlongZ ? normalY : 0
  }
  const factor = 1 / Math.sqrt(acrossX ** 2 + acrossY ** 2 + acrossZ ** 2)
  acrossX *= factor
  acrossY *= factor
  acrossZ *= factor
  const alongX = normalY * acrossZ - normalZ * acrossY
  const alongY = normalZ * acrossX - normalX * acrossZ
  const alongZ = normalX * acrossY - normalY * acrossX

  const along = point + POINT_TANGENTS
  const across = along + VECTOR_WORDS
  floats[along] = alongX
  floats[along + 1] = alongY
  floats[along + 2] = alongZ
  floats[across] = acrossX
  floats[across + 1] = acrossY
  floats[across + 2] = acrossZ
  floats[point + POINT_TANGENT_IMPULSES] = lastX * alongX + lastY * alongY + lastZ * alongZ
  floats[point + POINT_TANGENT_IMPULSES + 1] = hasTwoRows ? lastX * acrossX + lastY * acrossY + lastZ * acrossZ : 0
  ints[point + POINT_HAS_TANGENTS] = 1
}

/** Adds the friction impulse that the solver gave to the point `from` to what the point `to` starts with. */
export function passFriction(floats: Float32Array, from: number, to: number): void {
  const along = floats[from + POINT_TANGENT_IMPULSES]
  const across = floats[from + POINT_TANGENT_IMPULSES + 1]
  for (let axis = 0; axis < 3; axis++) {
    const tangent = from + POINT_TANGENTS + axis
    floats[to + POINT_LAST_FRICTION + axis] += along * floats[tangent] + across * floats[tangent + VECTOR_WORDS]
  }
}
