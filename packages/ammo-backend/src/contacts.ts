import {
  CONTACT_COLLIDER_A,
  CONTACT_COLLIDER_B,
  CONTACT_GAP,
  CONTACT_NORMAL,
  CONTACT_POINT,
  CONTACT_POINT_COUNT,
  CONTACT_STRIDE,
  type StepResult,
} from '@bitphys/core/backend'
import type { WorldPart } from './body.js'
import type { Heap } from './heap.js'
import * as records from './records.js'

const { MANIFOLD_COUNT, MANIFOLD_NORMAL, MANIFOLD_POINTS, POINT_GAP, POINT_ON_A, POINT_WORDS } = records

/** Writes the raw contacts of a step, one for each manifold. */
export class Contacts {
  constructor(
    private readonly heap: Heap,
    private readonly result: StepResult,
  ) {}

  /** Empties the list of raw contacts, and makes room for that many. */
  startReport(capacity: number): void {
    const { result } = this
    result.contactCount = 0
    if (result.contactInts.length >= capacity * CONTACT_STRIDE) return
    result.contactInts = new Int32Array(2 * capacity * CONTACT_STRIDE)
    result.contactFloats = new Float32Array(result.contactInts.buffer)
  }

  report(at: number, a: WorldPart, b: WorldPart): void {
    const { floats, ints } = this.heap
    const { contactInts, contactFloats } = this.result
    const contact = this.result.contactCount++ * CONTACT_STRIDE
    const count = ints[at + MANIFOLD_COUNT]
    let x = 0
    let y = 0
    let z = 0
    let gaps = 0
    let leastGap = Number.MAX_VALUE
    for (let index = 0; index < count; index++) {
      const point = at + MANIFOLD_POINTS + index * POINT_WORDS
      const gap = floats[point + POINT_GAP]
      x += floats[point + POINT_ON_A]
      y += floats[point + POINT_ON_A + 1]
      z += floats[point + POINT_ON_A + 2]
      gaps += gap
      if (gap < leastGap) leastGap = gap
    }
    const normalX = floats[at + MANIFOLD_NORMAL]
    const normalY = floats[at + MANIFOLD_NORMAL + 1]
    const normalZ = floats[at + MANIFOLD_NORMAL + 2]
    contactInts[contact + CONTACT_COLLIDER_A] = a.collider
    contactInts[contact + CONTACT_COLLIDER_B] = b.collider
    contactInts[contact + CONTACT_POINT_COUNT] = count
    contactFloats[contact + CONTACT_NORMAL] = normalX
    contactFloats[contact + CONTACT_NORMAL + 1] = normalY
    contactFloats[contact + CONTACT_NORMAL + 2] = normalZ
    contactFloats[contact + CONTACT_POINT] = (x - (normalX * gaps) / 2) / count
    contactFloats[contact + CONTACT_POINT + 1] = (y - (normalY * gaps) / 2) / count
    contactFloats[contact + CONTACT_POINT + 2] = (z - (normalZ * gaps) / 2) / count
    contactFloats[contact + CONTACT_GAP] = leastGap
  }
}
