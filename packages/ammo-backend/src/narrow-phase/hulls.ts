// A normal that can be read off a large hull's face. Bullet's is a little off there, which hides no seam and sets small things rolling.

import { CONTACT_RANGE, type HullGeometry, vec3 } from '@bitphys/core/backend'
import type { WorldPart } from '../body.js'
import { load } from '../heap.js'
import { directionToWorld, pointToLocal } from '../pose.js'
import { BODY_ORIGIN } from '../records.js'
import { type FacePlace, RIM_WIDTH } from './boxes.js'
import type { Witness } from './detector.js'
import { supportPoint } from './support.js'

const local = vec3()

/** As `meetsBoxFace`, for a part and the hull of `other`. */
export function meetsHullFace(
  witness: Witness,
  floats: Float32Array,
  part: WorldPart,
  other: WorldPart,
  { planes }: HullGeometry,
): FacePlace {
  pointToLocal(local, floats, other.at, load(local, floats, part.at + BODY_ORIGIN))
  let face = 0
  let highest = -Number.MAX_VALUE
  for (let at = 0; at < planes.length; at += 4) {
    const height = planes[at] * local[0] + planes[at + 1] * local[1] + planes[at + 2] * local[2] - planes[at + 3]
    if (height <= highest) continue
    highest = height
    face = at
  }
  for (let axis = 0; axis < 3; axis++) local[axis] = planes[face + axis]
  directionToWorld(witness.normal, floats, other.at, local)
  pointToLocal(local, floats, other.at, supportPoint(witness.onA, floats, part, witness.normal, -1))
  const gap = planes[face] * local[0] + planes[face + 1] * local[1] + planes[face + 2] * local[2] - planes[face + 3]
  witness.gap = gap
  if (gap > CONTACT_RANGE) return 'within'
  for (let axis = 0; axis < 3; axis++) local[axis] -= gap * planes[face + axis]
  let place: FacePlace = 'within'
  for (let at = 0; at < planes.length; at += 4) {
    if (at === face) continue
    const inset = planes[at + 3] - planes[at] * local[0] - planes[at + 1] * local[1] - planes[at + 2] * local[2]
    if (inset < -RIM_WIDTH) return 'outside'
    if (inset < Math.max(0, -gap)) place = 'rim'
  }
  return place
}
