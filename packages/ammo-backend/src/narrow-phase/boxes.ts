// Normals that can be read off a box's faces, without Bullet's search. Its algorithm for two boxes sees only points
// that already overlap, which makes stacks rock, and on a large box its general one gives a normal that trembles.

import { CONTACT_RANGE, vec3 } from '@bitphys/core/backend'
import type { WorldPart } from '../body.js'
import { load } from '../heap.js'
import { VECTOR_WORDS } from '../layout.js'
import { pointToLocal } from '../pose.js'
import { BODY_BASIS, BODY_ORIGIN } from '../records.js'
import type { Witness } from './detector.js'
import { supportPoint } from './support.js'

/** Metres. Two edges must separate the boxes by this much more than any face to count. */
const FACE_PREFERENCE = 0.0005
/** Edges whose cross product is shorter than this give no axis. */
const LEAST_SINE = 0.01

/** A's centre in B's frame. */
const center = vec3()
const local = vec3()
/** At 3i + j, how far A's axis j points along B's axis i, and the size of that. */
const turn = new Float64Array(9)
const size = new Float64Array(9)

/**
 * `'within'`: the face gives the answer without a search, since the part is out of range of its plane, or is nearest to it
 * well within its edges. `'rim'`: the part is nearest to it at an edge, where another way out may be shorter.
 */
export type FacePlace = 'within' | 'rim' | 'outside'

/** Metres. A point this far beyond a face is still at its rim, so that two faces with a hairline between them act as one. */
export const RIM_WIDTH = 0.0005

/** Where `part` is nearest to the face of `box` that is toward it. Fills `witness` for that face. */
export function meetsBoxFace(witness: Witness, floats: Float32Array, part: WorldPart, box: WorldPart): FacePlace {
  const { bounds } = box
  pointToLocal(center, floats, box.at, load(center, floats, part.at + BODY_ORIGIN))
  let axis = 0
  for (let other = 1; other < 3; other++) {
    if (Math.abs(center[other]) - bounds[3 + other] > Math.abs(center[axis]) - bounds[3 + axis]) axis = other
  }
  const side = center[axis] < 0 ? -1 : 1
  for (let row = 0; row < 3; row++) witness.normal[row] = side * floats[box.at + BODY_BASIS + row * VECTOR_WORDS + axis]
  pointToLocal(local, floats, box.at, supportPoint(witness.onA, floats, part, witness.normal, -1))
  witness.gap = side * local[axis] - bounds[3 + axis]
  if (witness.gap > CONTACT_RANGE) return 'within'
  const second = (axis + 1) % 3
  const third = (axis + 2) % 3
  const inset = Math.min(bounds[3 + second] - Math.abs(local[second]), bounds[3 + third] - Math.abs(local[third]))
  if (inset >= Math.max(0, -witness.gap)) return 'within'
  return inset >= -RIM_WIDTH ? 'rim' : 'outside'
}

/**
 * Whether two boxes are out of range, or are separated best by a face of one of them and not by two edges. If so, `witness`
 * has the gap and the normal, but no point.
 */
export function boxesMeetOnFace(witness: Witness, floats: Float32Array, a: WorldPart, b: WorldPart): boolean {
  const boundsA = a.bounds
  const boundsB = b.bounds
  pointToLocal(center, floats, b.at, load(center, floats, a.at + BODY_ORIGIN))
  for (let i = 0; i < 3; i++) {
    for (let j = 0; j < 3; j++) {
      const axisB = b.at + BODY_BASIS + i
      const axisA = a.at + BODY_BASIS + j
      const cosine =
        floats[axisB] * floats[axisA] +
        floats[axisB + VECTOR_WORDS] * floats[axisA + VECTOR_WORDS] +
        floats[axisB + 2 * VECTOR_WORDS] * floats[axisA + 2 * VECTOR_WORDS]
      turn[3 * i + j] = cosine
      size[3 * i + j] = Math.abs(cosine)
    }
  }

  let gap = -Number.MAX_VALUE
  let axis = 0
  let side = 1
  for (let face = 0; face < 6; face++) {
    const isOfB = face < 3
    const i = isOfB ? face : face - 3
    const along = isOfB ? center[i] : center[0] * turn[i] + center[1] * turn[3 + i] + center[2] * turn[6 + i]
    const reach = isOfB
      ? boundsB[3 + i] + boundsA[3] * size[3 * i] + boundsA[4] * size[3 * i + 1] + boundsA[5] * size[3 * i + 2]
      : boundsA[3 + i] + boundsB[3] * size[i] + boundsB[4] * size[3 + i] + boundsB[5] * size[6 + i]
    if (Math.abs(along) - reach <= gap) continue
    gap = Math.abs(along) - reach
    axis = (isOfB ? b.at : a.at) + BODY_BASIS + i
    side = along < 0 ? -1 : 1
  }
  witness.gap = gap
  for (let row = 0; row < 3; row++) witness.normal[row] = side * floats[axis + row * VECTOR_WORDS]
  return gap > CONTACT_RANGE || !edgesSeparateBetter(witness, boundsA, boundsB)
}

/** Whether two edges separate the boxes better than any face. If their gap is out of range: false, with it in `witness`. */
function edgesSeparateBetter(witness: Witness, boundsA: Float64Array, boundsB: Float64Array): boolean {
  let isBetter = false
  for (let i = 0; i < 3; i++) {
    const i1 = i === 2 ? 0 : i + 1
    const i2 = i === 0 ? 2 : i - 1
    for (let j = 0; j < 3; j++) {
      const j1 = j === 2 ? 0 : j + 1
      const j2 = j === 0 ? 2 : j - 1
      const along = center[i2] * turn[3 * i1 + j] - center[i1] * turn[3 * i2 + j]
      const reachB = boundsB[3 + i1] * size[3 * i2 + j] + boundsB[3 + i2] * size[3 * i1 + j]
      const reachA = boundsA[3 + j1] * size[3 * i + j2] + boundsA[3 + j2] * size[3 * i + j1]
      const sine = Math.sqrt(size[3 * i1 + j] * size[3 * i1 + j] + size[3 * i2 + j] * size[3 * i2 + j])
      if (sine < LEAST_SINE) continue
      const gap = (Math.abs(along) - reachA - reachB) / sine
      if (gap > CONTACT_RANGE) {
        witness.gap = gap
        return false
      }
      isBetter ||= gap > witness.gap + FACE_PREFERENCE
    }
  }
  return isBetter
}
