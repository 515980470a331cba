import type { BodyPart } from '../../backend/engine.js'
import { IntList } from '../../base/collections/int-list.js'
import { DYNAMIC } from '../../base/roles.js'
import type { StateStore } from '../../base/store/state-store.js'
import { closestPoints } from '../../geometry/distance/closest.js'
import { Placed } from '../../geometry/placed.js'
import { createTouch } from '../../geometry/touch.js'
import { SOLVED } from '../../state/colliders/filter.js'
import type { CoreSlideParts } from './core-slide.js'

/** A part is embedded if it lies deeper in static geometry than this share of its inner radius. */
const DEPTH_SHARE = 0.5

const NO_PARTS: readonly BodyPart[] = []
const own = new Placed()
const target = new Placed()
const touch = createTouch()
const bounds = new Float64Array(6)
const nearby = new IntList()

/**
 * Knows the bodies of several parts that the game has put across static geometry, such as a chair with its legs through
 * the floor. Until such a body is free only its thickest part is contained, so that the others can follow it out.
 */
export class Embedding {
  private readonly isEmbedded: Uint8Array
  private readonly thickest: BodyPart[] = []

  constructor(
    store: StateStore,
    private readonly parts: CoreSlideParts,
  ) {
    this.isEmbedded = store.column(Uint8Array, 1, parts.bodies.ids)
  }

  /** Looks at the body as it was posed in `states`. */
  update(body: number, states = this.parts.bodies.states): void {
    const { bodies, space } = this.parts
    const parts = bodies.descriptionOf(body)?.parts ?? NO_PARTS
    this.isEmbedded[body] = 0
    if (bodies.motion[body] !== DYNAMIC || parts.length < 2) return
    for (let i = 0; i < parts.length && !this.isEmbedded[body]; i++) {
      space.place(own, parts[i], body, states)
      if (this.liesDeep(parts[i].collider)) this.isEmbedded[body] = 1
    }
  }

  /** For a body that moves in this slice. The result holds until the next call. */
  partsToContain(body: number): readonly BodyPart[] {
    const { bodies } = this.parts
    const { thickest } = this
    const parts = bodies.descriptionOf(body)?.parts ?? NO_PARTS
    if (this.isEmbedded[body]) this.update(body, bodies.before)
    if (!this.isEmbedded[body]) return parts
    thickest[0] = parts[0]
    for (let i = 1; i < parts.length; i++) {
      if (parts[i].geometry.innerRadius > thickest[0].geometry.innerRadius) thickest[0] = parts[i]
    }
    return thickest
  }

  /** Whether `own`, a part of `collider`, is embedded. */
  private liesDeep(collider: number): boolean {
    const { colliders, filter, space } = this.parts
    own.bounds(bounds)
    nearby.clear()
    space.refresh(space.statics).tree.query(bounds, nearby)
    for (let i = 0; i < nearby.count; i++) {
      const other = nearby.items[i]
      if (filter.meeting(collider, other) !== SOLVED) continue
      const parts = colliders.get(other).bodyParts
      for (let k = 0; k < parts.length; k++) {
        space.place(target, parts[k], colliders.body[other])
        if (closestPoints(own, target, 0, touch) && touch.distance < -DEPTH_SHARE * own.geometry.innerRadius)
          return true
      }
    }
    return false
  }
}
