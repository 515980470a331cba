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

  /** Wakes the bodies that the game has changed, and what touches or lies in them or in the changed static `colliders`. */
  wakeChanged(colliders: readonly number[]): void {
    const { bodies } = this
    for (let i = 0; i < colliders.length; i++) {
      if (this.colliders.body[colliders[i]] === 0) continue
      this.wakePartners(colliders[i])
      if (bodies.hasSleepers) this.wakeNearby(colliders[i])
    }
    for (let i = 0; i < bodies.changedByGame.count; i++) {
      const body = bodies.changedByGame.items[i]
      if (!bodies.descriptionOf(body) && !bodies.mover[bodies.entity[body]]) continue
      bodies.wake(body)
      this.wakeTouching(body)
      if (bodies.motion[body] === DYNAMIC || !bodies.hasSleepers) continue
      for (const collider of bodies.get(body).colliders) this.wakeNearby(collider)
    }
  }

  wakeTouching(body: number): void {
    const members = this.bodies.get(body).colliders
    for (let i = 0; i < members.length; i++) this.wakePartners(members[i])
  }

  wakeAll(): void {
    for (let body = 1; body <= this.bodies.ids.highest; body++) this.bodies.wake(body)
  }

  private wakePartners(collider: number): void {
    const { bodies, colliders, pairs } = this
    if (colliders.sensor[collider]) return
    for (let end = pairs.firstEnd[collider]; end !== 0; end = pairs.nextEnd(end)) {
      const other = pairs.colliderAt(end ^ 1)
      if (!colliders.sensor[other]) bodies.wake(colliders.body[other])
    }
  }

  private wakeNearby(collider: number): void {
    const { bodies, colliders, space, nearby } = this
    space.findNear(collider, space.everything, nearby)
    for (let i = 0; i < nearby.count; i++) {
      const other = nearby.items[i]
      if (!bodies.asleep[colliders.body[other]] || this.filter.meeting(collider, other) !== SOLVED) continue
      if (space.nearest(collider, other, CONTACT_RANGE, touch)) bodies.wake(colliders.body[other])
    }
  }
}
