import { atan, cos, sin } from '../../base/math/portable.js'
import { multiplyQuats, normalizeQuat, quat, rotate, rotateBack } from '../../base/math/quaternion.js'
import type { Quat, Vec3 } from '../../base/math/types.js'
import { add, addScaled, dot, setVector, subtract, vec3 } from '../../base/math/vector.js'
import { isSurface, type Part } from './geometry.js'
import { TENSOR_COLUMN, TENSOR_ROW } from './hull.js'

export interface CombinedMass {
  /** Kilograms. Zero if no part is a solid. */
  mass: number
  center: Vec3
  /** xx, yy, zz, xy, xz, yz about `center`, in kg·m². */
  tensor: Float64Array
}

/** A product of inertia below this share of the sum of the moments is rounding. */
const NEGLIGIBLE = 1e-12
/** Each turn clears the largest product, and the rest then shrink quadratically. */
const MAX_TURNS = 32

const axes = [vec3(), vec3(), vec3()]
const turned = new Float64Array(6)

/** The tensor as seen along `axes`. */
function alongAxes(out: Float64Array, tensor: Float64Array): void {
  for (let entry = 0; entry < 6; entry++) {
    const a = axes[TENSOR_ROW[entry]]
    const b = axes[TENSOR_COLUMN[entry]]
    out[entry] =
      a[0] * (tensor[0] * b[0] + tensor[3] * b[1] + tensor[4] * b[2]) +
      a[1] * (tensor[3] * b[0] + tensor[1] * b[1] + tensor[5] * b[2]) +
      a[2] * (tensor[4] * b[0] + tensor[5] * b[1] + tensor[2] * b[2])
  }
}

function setAxes(turn: typeof rotate, rotation: Quat): void {
  for (let index = 0; index < 3; index++) {
    setVector(axes[index], 0, 0, 0)[index] = 1
    turn(axes[index], rotation, axes[index])
  }
}

/** What a part weighs at a density of 1, with `center` in the frame that the part lies in. */
function solidOf({
  geometry,
  position,
  rotation,
}: Part): { volume: number; center: Vec3; inertia: Float64Array } | null {
  if (isSurface(geometry)) return null
  const share = geometry.type === 'hull' && geometry.massShare
  if (!share) return { volume: geometry.volume, center: position, inertia: geometry.inertia }
  return { ...share, center: add(vec3(), position, rotate(vec3(), rotation, share.center)) }
}

/** The mass of several parts together. Meshes and heightfields have none. */
export function combineMass(items: readonly { part: Part; density: number }[]): CombinedMass {
  let mass = 0
  const center = vec3()
  const tensor = new Float64Array(6)
  const arm = vec3()
  for (const { part, density } of items) {
    const solid = solidOf(part)
    if (!solid || density === 0) continue
    // A running mean, so that a lone part's centre is its position to the last bit.
    const share = solid.volume * density
    mass += share
    addScaled(center, center, subtract(arm, solid.center, center), share / mass)
  }
  for (const { part, density } of items) {
    const solid = solidOf(part)
    if (!solid) continue
    setAxes(rotateBack, part.rotation)
    alongAxes(turned, solid.inertia)
    subtract(arm, solid.center, center)
    for (let entry = 0; entry < 6; entry++) {
      const shift = (entry < 3 ? dot(arm, arm) : 0) - arm[TENSOR_ROW[entry]] * arm[TENSOR_COLUMN[entry]]
      tensor[entry] += density * (turned[entry] + solid.volume * shift)
    }
  }
  return { mass, center, tensor }
}

/** The frame in which the tensor is diagonal, by Jacobi's method: exactly the identity if it is so already. */
export function principalAxes(tensor: Float64Array): { moments: Vec3; rotation: Quat } {
  const rotation = quat()
  turned.set(tensor)
  for (let turns = 0; turns < MAX_TURNS; turns++) {
    let entry = 3
    for (let other = 4; other < 6; other++) if (Math.abs(turned[other]) > Math.abs(turned[entry])) entry = other
    if (Math.abs(turned[entry]) <= NEGLIGIBLE * (turned[0] + turned[1] + turned[2])) break
    const about = 3 - TENSOR_ROW[entry] - TENSOR_COLUMN[entry]
    const angle = atan((2 * turned[entry]) / (turned[(about + 1) % 3] - turned[(about + 2) % 3])) / 2
    const turn = quat(0, 0, 0, cos(angle / 2))
    turn[about] = sin(angle / 2)
    normalizeQuat(rotation, multiplyQuats(rotation, rotation, turn))
    setAxes(rotate, rotation)
    alongAxes(turned, tensor)
  }
  return { moments: vec3(turned[0], turned[1], turned[2]), rotation }
}
