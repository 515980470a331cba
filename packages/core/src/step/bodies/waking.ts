import { CONTACT_RANGE } from '../../backend/engine.js'
import { IntList } from '../../base/collections/int-list.js'
import { DYNAMIC } from '../../base/roles.js'
import { createTouch } from '../../geometry/touch.js'
import type { BodyTable } from '../../state/bodies/body-table.js'
import type { ColliderTable } from '../../state/colliders/collider-table.js'
import { type Filter, SOLVED } from '../../state/colliders/filter.js'
import type { PairTable } from '../../state/contacts/pair-table.js'
import type { Space } from '../../state/space.js'

const touch = createTouch()

/** Wakes what depends on a body. Engines do not: they let a sleeper hang in the air when its floor is taken away. */
export class Waking {
  private readonly nearby = new IntList()

  constructor(
    private readonly bodies: BodyTable,
    private readonly colliders: ColliderTable,
    private readonly pairs: PairTable,
    private readonly filter: Filter,
    private readonly space: Space,
  ) {}

  /** Wakes the bodies that the game has changed, what they touch, and what they have been put into. */
  wakeChanged(): void {
    const { bodies } = this
    for (let i = 0; i < bodies.changedByGame.count; i++) {
      const body = bodies.changedByGame.items[i]
      if (!bodies.descriptionOf(body) && !bodies.mover[bodies.entity[body]]) continue
      bodies.wake(body)
      this.wakeTouching(body)
      if (bodies.motion[body] !== DYNAMIC && bodies.hasSleepers) this.wakeNearby(body)
    }
  }

  wakeTouching(body: number): void {
    const { bodies, colliders, pairs } = this
    const members = bodies.get(body).colliders
    for (let i = 0; i < members.length; i++) {
      if (colliders.sensor[members[i]]) continue
      for (let end = pairs.firstEnd[members[i]]; end !== 0; end = pairs.nextEnd(end)) {
        const other = pairs.colliderAt(end ^ 1)
        if (!colliders.sensor[other]) bodies.wake(colliders.body[other])
      }
    }
  }

  wakeAll(): void {
    for (let body = 1; body <= this.bodies.ids.highest; body++) this.bodies.wake(body)
  }

  private wakeNearby(body: number): void {
    const { bodies, colliders, space, nearby } = this
    for (const collider of bodies.get(body).colliders) {
      space.findNear(collider, space.everything, nearby)
      for (let i = 0; i < nearby.count; i++) {
        const other = nearby.items[i]
        if (!bodies.asleep[colliders.body[other]] || this.filter.meeting(collider, other) !== SOLVED) continue
        if (space.nearest(collider, other, CONTACT_RANGE, touch)) bodies.wake(colliders.body[other])
      }
    }
  }
}
