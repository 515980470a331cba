import { CONTACT_RANGE } from '../../backend/engine.js'
import type { JointAxis, JointEnd, JointMotion } from '../../backend/joints.js'
import type { IntSet } from '../../base/collections/int-set.js'
import { createPose } from '../../base/math/pose.js'
import { STATIC } from '../../base/roles.js'
import type { IdPool } from '../../base/store/ids.js'
import type { StateStore } from '../../base/store/state-store.js'
import type { IdMultimap } from '../../base/store/values.js'
import { type Filter, SOLVED } from '../../state/colliders/filter.js'
import { GroundSearch, type GroundSearchParts } from './ground-search.js'
import { JointGroups } from './groups.js'
import { LoadPatch } from './load-patch.js'
import { LoadSearch } from './load-search.js'

/** Metres. A contact is kept until its colliders are this far apart, since each change lays out the group anew. */
const KEPT_RANGE = 0.06

const NEVER = Number.POSITIVE_INFINITY
const FREE: JointAxis = { min: -NEVER, max: NEVER, limitSpring: null, spring: null, motor: null, friction: 0 }
const CONTACT: JointMotion = {
  axes: new Array<JointAxis>(6).fill(FREE),
  twistAxis: 0,
  isRadial: false,
  isCone: false,
  isContact: true,
  breakForce: NEVER,
  breakTorque: NEVER,
}
const CENTRE = createPose()

// The integers of a contact.
const LOAD = 0
const LIGHT = 1
const LOAD_BODY = 2
const LIGHT_BODY = 3
const INTS = 4

export interface LoadContactsParts extends GroundSearchParts {
  filter: Filter
}

/**
 * Gives the joint solver the contacts of heavy loads with light bodies that joints hold in place, such as a boulder on the
 * planks of a bridge. An engine would push the plank aside, the joints would pull it back, and the boulder would sink through.
 * The ground is such a load too, for a light body that joints press into it.
 */
export class LoadContacts {
  private readonly groups: JointGroups
  private readonly search: LoadSearch
  private readonly grounds: GroundSearch
  private readonly patch: LoadPatch
  private readonly ids: IdPool
  private readonly held: IntSet
  private readonly ints: Int32Array
  /** For the collider of a load, the light colliders that it has contacts with. */
  private readonly partners: IdMultimap
  /** What an id is raised by for the engine, to set it apart from those of joints. */
  private readonly firstId: number

  constructor(
    store: StateStore,
    private readonly parts: LoadContactsParts,
  ) {
    const { bodies, colliders, joints, space } = parts
    this.groups = new JointGroups(store, bodies, joints)
    this.search = new LoadSearch(store.capacity, bodies, colliders, this.groups)
    this.grounds = new GroundSearch(store.capacity, parts, this.groups)
    this.patch = new LoadPatch(colliders, space)
    this.ids = store.idPool()
    this.held = store.intSet()
    this.ints = store.column(Int32Array, INTS, this.ids)
    this.partners = store.multimap()
    this.firstId = store.capacity
  }

  /** Before bodies are sent: takes out the contacts of those that are about to go or to change. */
  withdraw(): void {
    const { held, ints } = this
    const { descriptionDirty } = this.parts.bodies
    for (let i = held.count - 1; i >= 0; i--) {
      const at = held.items[i] * INTS
      if (descriptionDirty.has(ints[at + LOAD_BODY]) || descriptionDirty.has(ints[at + LIGHT_BODY])) {
        this.remove(held.items[i])
      }
    }
  }

  /** After the engine has been replaced. */
  forget(): void {
    while (this.held.count > 0) this.release(this.held.items[0])
  }

  /** After the origin has moved. A sleeper's patch is in world space too, and a step that wakes it uses that. */
  resend(): void {
    const { held, ints, patch } = this
    const { colliders } = this.parts
    for (let i = 0; i < held.count; i++) {
      const [load, light, loadBody, lightBody] = ints.subarray(held.items[i] * INTS)
      const isSame = colliders.body[load] === loadBody && colliders.body[light] === lightBody
      if (!isSame || !patch.find(load, light, KEPT_RANGE)) patch.count = 0
      this.sendPatch(held.items[i])
    }
  }

  /** Before each slice. */
  update(): void {
    const { held, search, grounds } = this
    if (!this.parts.link.engine.joints?.setPatch) return
    this.groups.refresh()
    for (let i = held.count - 1; i >= 0; i--) this.review(held.items[i])
    search.run()
    for (let i = 0; i < search.pairs.count; i += 2) this.addBetween(search.pairs.items[i], search.pairs.items[i + 1])
    grounds.run()
    for (let i = 0; i < grounds.pairs.count; i += 2) this.consider(grounds.pairs.items[i], grounds.pairs.items[i + 1])
  }

  private review(id: number): void {
    const { bodies, colliders, filter } = this.parts
    const { ints } = this
    const load = ints[id * INTS + LOAD]
    const light = ints[id * INTS + LIGHT]
    const loadBody = ints[id * INTS + LOAD_BODY]
    const lightBody = ints[id * INTS + LIGHT_BODY]
    const isGround = bodies.motion[loadBody] === STATIC
    if (bodies.asleep[lightBody] && (isGround || bodies.asleep[loadBody])) return
    const lights = isGround ? this.groups.burdened : this.groups.anchored
    const isSame = colliders.body[load] === loadBody && colliders.body[light] === lightBody
    const isWanted = isSame && lights.has(lightBody) && filter.meeting(load, light) === SOLVED
    if (!isWanted || !this.patch.find(load, light, KEPT_RANGE)) {
      this.remove(id)
      return
    }
    this.send(id)
    if (isGround) this.grounds.grounded.add(light)
  }

  private addBetween(loadBody: number, lightBody: number): void {
    const { bodies } = this.parts
    const loads = bodies.get(loadBody).colliders
    const lights = bodies.get(lightBody).colliders
    for (let i = 0; i < loads.length; i++) for (let k = 0; k < lights.length; k++) this.consider(loads[i], lights[k])
  }

  private consider(load: number, light: number): void {
    const { colliders, filter, link } = this.parts
    if (this.partners.get(load).has(light) || this.partners.get(light).has(load)) return
    if (!link.holds(colliders.body[load]) || !link.holds(colliders.body[light])) return
    if (filter.meeting(load, light) !== SOLVED || this.held.count === this.firstId - 1) return
    if (this.patch.find(load, light, CONTACT_RANGE)) this.add(load, light)
  }

  private add(load: number, light: number): void {
    const { colliders, link } = this.parts
    const id = this.ids.take()
    const a = this.describeEnd(colliders.body[load])
    const b = this.describeEnd(colliders.body[light])
    this.held.add(id)
    this.ints.set([load, light, a.body, b.body], id * INTS)
    this.partners.add(load, light)
    link.engine.joints?.set({ id: this.firstId + id, a, b, ...CONTACT })
    this.send(id)
  }

  private describeEnd(body: number): JointEnd {
    const { inverseMass, inverseMoments, turns } = this.parts.bodies.get(body).inertia
    return { body, frame: CENTRE, inverseMass, inverseMoments, turns }
  }

  /** Sends the patch that was found last. Its bodies are solved as one group, so neither may sleep alone. */
  private send(id: number): void {
    const { bodies } = this.parts
    const { ints } = this
    this.sendPatch(id)
    for (let at = id * INTS + LOAD_BODY; at <= id * INTS + LIGHT_BODY; at++) {
      if (bodies.asleep[ints[at]]) bodies.wake(ints[at])
    }
  }

  private sendPatch(id: number): void {
    const { bodies, link } = this.parts
    const { ints, patch } = this
    const isOnGround = patch.count > 0 && bodies.motion[ints[id * INTS + LOAD_BODY]] === STATIC
    if (isOnGround && this.grounds.mayBeSeam(ints[id * INTS + LOAD], ints[id * INTS + LIGHT], patch.normal))
      patch.count = 0
    link.engine.joints?.setPatch?.(this.firstId + id, patch)
  }

  private remove(id: number): void {
    this.parts.link.engine.joints?.remove(this.firstId + id)
    this.release(id)
  }

  private release(id: number): void {
    this.partners.delete(this.ints[id * INTS + LOAD], this.ints[id * INTS + LIGHT])
    this.held.delete(id)
    this.ids.give(id)
  }
}
