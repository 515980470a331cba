import {
  CONTACT_COLLIDER_A,
  CONTACT_COLLIDER_B,
  CONTACT_GAP,
  CONTACT_NORMAL,
  CONTACT_POINT,
  CONTACT_POINT_COUNT,
  CONTACT_STRIDE,
  IntList,
  MIN_BOUNCE_SPEED,
  type StepResult,
} from '@bitphys/core/backend'
import type { Piece } from './body.js'
import type { Colliders } from './colliders.js'
import type { Heap } from './heap.js'
import {
  BODY_ANGULAR,
  BODY_LINEAR,
  BODY_ORIGIN,
  MANIFOLD_BODY_A,
  MANIFOLD_BODY_B,
  MANIFOLD_COUNT,
  MANIFOLD_POINTS,
  POINT_FRICTION,
  POINT_FRICTION_IMPULSE,
  POINT_GAP,
  POINT_IMPULSE,
  POINT_NORMAL,
  POINT_ON_A,
  POINT_ON_B,
  POINT_RESTITUTION,
  POINT_WORDS,
} from './layout.js'
import type { Manifolds } from './manifolds.js'

/** Metres. An overlap this shallow is left alone, so that a resting contact does not come and go. */
const SLOP = 0.001

/** Between the narrow phase and the solver: reports each manifold, and tells the solver how to treat its points. */
export class Contacts {
  /** The length of the current step. */
  seconds = 0.5
  /** The points that bounce in this step. */
  private readonly bounces = new IntList()

  constructor(
    private readonly heap: Heap,
    private readonly colliders: Colliders,
    private readonly result: StepResult,
  ) {}

  prepare(manifolds: Manifolds): void {
    const { result } = this
    if (result.contactInts.length < manifolds.count * CONTACT_STRIDE) {
      result.contactInts = new Int32Array(2 * manifolds.count * CONTACT_STRIDE)
      result.contactFloats = new Float32Array(result.contactInts.buffer)
    }
    result.contactCount = 0
    for (let index = 0; index < manifolds.count; index++) {
      const at = manifolds.ats[index]
      if (this.heap.ints[at + MANIFOLD_COUNT] === 0) continue
      this.report(at, manifolds.piecesA[index], manifolds.piecesB[index])
      this.instruct(at, manifolds.piecesA[index], manifolds.piecesB[index])
    }
  }

  /** After the solver. The impulse of a bounce is no guess at the next step's. */
  forgetBounces(): void {
    const { floats } = this.heap
    while (this.bounces.count > 0) {
      const point = this.bounces.pop()
      floats[point + POINT_IMPULSE] = 0
      floats[point + POINT_FRICTION_IMPULSE] = 0
    }
  }

  private report(at: number, a: Piece, b: Piece): void {
    const { floats, ints } = this.heap
    const { contactInts, contactFloats } = this.result
    const contact = this.result.contactCount++ * CONTACT_STRIDE
    const count = ints[at + MANIFOLD_COUNT]
    let deepest = at + MANIFOLD_POINTS
    let x = 0
    let y = 0
    let z = 0
    for (let index = 0, point = deepest; index < count; index++, point += POINT_WORDS) {
      x += floats[point + POINT_ON_A] + floats[point + POINT_ON_B]
      y += floats[point + POINT_ON_A + 1] + floats[point + POINT_ON_B + 1]
      z += floats[point + POINT_ON_A + 2] + floats[point + POINT_ON_B + 2]
      if (floats[point + POINT_GAP] < floats[deepest + POINT_GAP]) deepest = point
    }
    contactInts[contact + CONTACT_COLLIDER_A] = a.collider
    contactInts[contact + CONTACT_COLLIDER_B] = b.collider
    contactInts[contact + CONTACT_POINT_COUNT] = count
    contactFloats[contact + CONTACT_POINT] = x / (2 * count)
    contactFloats[contact + CONTACT_POINT + 1] = y / (2 * count)
    contactFloats[contact + CONTACT_POINT + 2] = z / (2 * count)
    contactFloats[contact + CONTACT_GAP] = floats[deepest + POINT_GAP]
    for (let axis = 0; axis < 3; axis++) {
      contactFloats[contact + CONTACT_NORMAL + axis] = floats[deepest + POINT_NORMAL + axis]
    }
  }

  private instruct(at: number, a: Piece, b: Piece): void {
    const { floats, ints } = this.heap
    const { rootFriction, restitution } = this.colliders
    const friction = rootFriction[a.collider] * rootFriction[b.collider]
    const bounciness = Math.max(restitution[a.collider], restitution[b.collider])
    // The narrow phase saw the pieces, and the solver must see their bodies.
    ints[at + MANIFOLD_BODY_A] = a.body.at << 2
    ints[at + MANIFOLD_BODY_B] = b.body.at << 2
    for (let index = 0; index < ints[at + MANIFOLD_COUNT]; index++) {
      const point = at + MANIFOLD_POINTS + index * POINT_WORDS
      const gap = floats[point + POINT_GAP]
      const bounces = bounciness > 0 && this.strikes(point, a.body.at, b.body.at)
      floats[point + POINT_FRICTION] = friction
      floats[point + POINT_RESTITUTION] = bounces ? bounciness : 0
      // Bullet takes the speed that would close a gap out of the rebound, so a bounce is shown none.
      if (gap < 0 || bounces) floats[point + POINT_GAP] = Math.min(0, gap + SLOP)
      if (bounces) this.bounces.push(point)
    }
  }

  /** Whether the point closes within this step, and fast enough to bounce. */
  private strikes(point: number, bodyA: number, bodyB: number): boolean {
    const { floats } = this.heap
    let approach = 0
    for (let side = 0; side < 2; side++) {
      const body = side === 0 ? bodyA : bodyB
      for (let axis = 0; axis < 3; axis++) {
        const second = (axis + 1) % 3
        const third = (axis + 2) % 3
        const speed =
          floats[body + BODY_LINEAR + axis] +
          floats[body + BODY_ANGULAR + second] *
            (floats[point + POINT_ON_A + third] - floats[body + BODY_ORIGIN + third]) -
          floats[body + BODY_ANGULAR + third] *
            (floats[point + POINT_ON_A + second] - floats[body + BODY_ORIGIN + second])
        approach += (side === 0 ? -speed : speed) * floats[point + POINT_NORMAL + axis]
      }
    }
    return approach > MIN_BOUNCE_SPEED && approach * this.seconds > floats[point + POINT_GAP]
  }
}
