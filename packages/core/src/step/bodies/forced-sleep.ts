import { CONTACT_RANGE, STATE_LINEAR, STATE_STRIDE } from '../../backend/engine.js'
import { IntList } from '../../base/collections/int-list.js'
import { addScaled, readVector } from '../../base/math/vector.js'
import { DYNAMIC } from '../../base/roles.js'
import type { StateStore } from '../../base/store/state-store.js'
import { createTouch } from '../../geometry/touch.js'
import type { BodyTable } from '../../state/bodies/body-table.js'
import type { Forces } from '../../state/bodies/forces.js'
import type { Velocities } from '../../state/bodies/velocities.js'
import type { ColliderTable } from '../../state/colliders/collider-table.js'
import { type Filter, SOLVED } from '../../state/colliders/filter.js'
import { Impact } from '../../state/contacts/contact.js'
import { IS_SENSOR, IS_SUBMITTED, type PairTable } from '../../state/contacts/pair-table.js'
import type { JointTable } from '../../state/joints/joint-table.js'
import type { Space } from '../../state/space.js'
import { PARTING_GAP } from '../contacts/lifecycle.js'
import type { ContactRecorder } from '../contacts/recorder.js'

const touch = createTouch()
const impact = new Impact()

export interface ForcedSleepParts {
  bodies: BodyTable
  colliders: ColliderTable
  velocities: Velocities
  forces: Forces
  pairs: PairTable
  recorder: ContactRecorder
  joints: JointTable
  filter: Filter
  space: Space
}

/**
 * Puts bodies to sleep at the game's request. Changes wake bodies only when the next step sends them to the engine, so
 * earlier ones would undo the request. It therefore keeps a description of all that the body depends on, and holds against
 * those changes if that is still the same.
 */
export class ForcedSleep {
  /** The bodies that have been put to sleep since the last step, each with its dependencies at that time. */
  readonly requests: Map<number, readonly unknown[]>
  private readonly nearby = new IntList()

  constructor(
    store: StateStore,
    private readonly parts: ForcedSleepParts,
  ) {
    this.requests = store.map()
  }

  /** A dynamic body, all that would wake it by touching it or by a joint, and the sleepers next to those. */
  findIsland(start: number): Set<number> {
    const { bodies, colliders, joints, space } = this.parts
    const island = new Set([start])
    const isNew = (body: number): boolean =>
      bodies.motion[body] === DYNAMIC && bodies.simulated[body] === 1 && !island.has(body)
    for (const body of island) {
      if (bodies.asleep[body]) continue
      for (const [own, other] of this.findNeighbours(body)) {
        const otherBody = colliders.body[other]
        if (isNew(otherBody) && space.nearest(own, other, CONTACT_RANGE, touch)) island.add(otherBody)
      }
      for (const joint of joints.of(bodies.entity[body])) {
        if (joints.get(joint).values.enabled) for (const end of this.endsOf(joint)) if (isNew(end)) island.add(end)
      }
    }
    return island
  }

  /**
   * Adds the pairs that a step would have found. A sleeper is woken through its pairs when what it rests on goes.
   * `isWanted` chooses among the other colliders.
   */
  addPairs(body: number, isWanted: (collider: number) => boolean = () => true): void {
    const { pairs, recorder, space } = this.parts
    for (const [own, other] of this.findNeighbours(body)) {
      if (!isWanted(other) || pairs.findEitherWay(own, other) !== 0) continue
      if (!space.nearest(own, other, PARTING_GAP, touch)) continue
      addScaled(impact.point, touch.point, touch.normal, touch.distance / 2)
      readVector(impact.normal, touch.normal)
      impact.gap = touch.distance
      impact.approachSpeed = 0
      impact.impulse = 0
      recorder.submit(own, other, impact)
    }
  }

  /** Stops one simulated dynamic body and puts it to sleep. Call it once the pairs of all such bodies are in the table. */
  request(body: number): void {
    const { bodies, velocities, forces } = this.parts
    // An engine takes a body's sleep with its description.
    if (!bodies.asleep[body]) bodies.descriptionDirty.add(body)
    bodies.setAsleep(body, 1)
    bodies.states.fill(0, body * STATE_STRIDE + STATE_LINEAR, (body + 1) * STATE_STRIDE)
    velocities.publish(bodies.entity[body], bodies.states, body)
    forces.drop(body)
    this.requests.set(body, this.listDependencies(body))
  }

  /** Whether a sleeper will still be one once the changes so far have been sent. */
  outlastsChanges(body: number, isRefiltered: (collider: number) => boolean): boolean {
    if (this.requests.has(body)) return this.holds(body)
    const { bodies, colliders, pairs, joints, filter, space } = this.parts
    if (bodies.fields?.disturbs(body)) return false
    const { changedByGame } = bodies
    const isChanged = (collider: number): boolean =>
      changedByGame.has(colliders.body[collider]) || colliders.body[collider] === 0 || isRefiltered(collider)
    for (const own of bodies.get(body).colliders) {
      if (isChanged(own)) return false
      for (let end = pairs.firstEnd[own]; end !== 0; end = pairs.nextEnd(end)) {
        if (pairs.hasFlag(end >> 1, IS_SENSOR | IS_SUBMITTED)) continue
        const other = pairs.colliderAt(end ^ 1)
        if (isChanged(other) || filter.meeting(own, other) !== SOLVED) return false
      }
    }
    for (const joint of joints.of(bodies.entity[body])) {
      if (joints.changed.has(joint) || joints.motors.written.has(joint)) return false
      if (this.endsOf(joint).some((end) => changedByGame.has(end))) return false
    }
    const isPutNear = ([own, other]: [number, number]): boolean =>
      changedByGame.has(colliders.body[other]) && space.nearest(own, other, CONTACT_RANGE, touch)
    return changedByGame.count === 0 || !this.findNeighbours(body).some(isPutNear)
  }

  /** Whether a body has been put to sleep since the last step, and nothing has disturbed it since. */
  private holds(body: number): boolean {
    const before = this.requests.get(body)
    if (!before || !this.parts.bodies.asleep[body]) return false
    const now = this.listDependencies(body)
    return now.length === before.length && now.every((item, index) => item === before[index])
  }

  /** Runs `shift`, which gives every pose new numbers and changes nothing by that. The requests that held still do. */
  keepThrough(shift: () => void): void {
    const holding = [...this.requests.keys()].filter((body) => this.holds(body))
    shift()
    for (const body of holding) this.requests.set(body, this.listDependencies(body))
  }

  /** Before changes are sent: drops the requests that no longer hold. */
  review(): void {
    if (this.requests.size === 0) return
    for (const body of this.requests.keys()) {
      if (this.holds(body)) continue
      this.requests.delete(body)
      this.parts.bodies.wake(body)
    }
  }

  /** After changes are sent: takes back what they have woken. */
  commit(): void {
    const { bodies } = this.parts
    if (this.requests.size === 0) return
    for (const body of this.requests.keys()) {
      if (bodies.simulated[body]) bodies.setAsleep(body, 1)
      bodies.needsWake.delete(body)
    }
    this.requests.clear()
  }

  /** The bodies that a joint holds. The world is 0. */
  private endsOf(joint: number): number[] {
    const { bodies, joints } = this.parts
    const { ownerA, ownerB } = joints.get(joint)
    return [bodies.ofEntity[ownerA], bodies.ofEntity[ownerB]]
  }

  /** Each collider of a body with each solid one that may be near it, in order of entity. */
  private findNeighbours(body: number): [own: number, other: number][] {
    const { bodies, filter, space } = this.parts
    const { nearby } = this
    return bodies.get(body).colliders.flatMap((own) => {
      space.findNear(own, space.everything, nearby)
      const others = Array.from(nearby.items.subarray(0, nearby.count))
      return others
        .filter((other) => filter.meeting(own, other) === SOLVED)
        .map((other): [number, number] => [own, other])
    })
  }

  /** Numbers and immutable values, of which at least one is replaced by any change that should wake the body. */
  private listDependencies(body: number): unknown[] {
    const { bodies, colliders, pairs, joints, filter, space } = this.parts
    const list: unknown[] = bodies.fields?.listDependencies(body) ?? []
    const addBody = (other: number): void => {
      const at = other * STATE_STRIDE
      list.push(bodies.descriptionOf(other), ...bodies.states.subarray(at, at + STATE_LINEAR))
    }
    for (const own of bodies.get(body).colliders) {
      list.push(own, colliders.revision[own])
      for (let end = pairs.firstEnd[own]; end !== 0; end = pairs.nextEnd(end)) {
        if (pairs.hasFlag(end >> 1, IS_SENSOR | IS_SUBMITTED)) continue
        const other = pairs.colliderAt(end ^ 1)
        list.push(other, colliders.revision[other], filter.meeting(own, other))
        addBody(colliders.body[other])
      }
    }
    for (const [own, other] of this.findNeighbours(body)) {
      if (bodies.motion[colliders.body[other]] === DYNAMIC || pairs.findEitherWay(own, other) !== 0) continue
      if (space.nearest(own, other, CONTACT_RANGE, touch)) addBody(colliders.body[other])
    }
    for (const joint of joints.of(bodies.entity[body])) {
      // Motors change in place.
      list.push(JSON.stringify(joints.valuesOf(joint)))
      for (const end of this.endsOf(joint)) addBody(end)
    }
    return list
  }
}
