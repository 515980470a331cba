import { type Clock, TICK_ROUNDING } from '../../base/clock.js'
import { IntList } from '../../base/collections/int-list.js'
import { IntSet } from '../../base/collections/int-set.js'
import { dot, vec3 } from '../../base/math/vector.js'
import type { StateStore } from '../../base/store/state-store.js'
import { ONE_WAY_COSINE, readOneWay } from '../../state/colliders/directions.js'
import { SOLVED } from '../../state/colliders/filter.js'
import type { EngineLink } from '../bodies/engine-link.js'
import type { SweepHit } from '../ccd/sweeper.js'
import { Arrival, type ArrivalParts } from './arrival.js'

const up = vec3()

export interface OneWayParts extends ArrivalParts {
  link: EngineLink
  clock: Clock
}

/**
 * One-way colliders. Engines know nothing of them: whenever a body is near one and not on its solid side, the two are
 * excluded from each other. Sweeps, containment and joints see that through the filter.
 */
export class OneWay {
  /** By the entity of a body: the seconds for which no one-way collider holds it. */
  readonly dropTime: Float64Array
  private readonly dropping: IntSet
  /** The entities of the bodies that must be judged anew, though they have not moved. */
  private readonly unsettled: IntSet
  private readonly arrival: Arrival
  /** The bodies to look around. Empty between looks. */
  private readonly moved: IntSet
  private readonly nearby = new IntList()
  private wakes = false

  constructor(
    store: StateStore,
    private readonly parts: OneWayParts,
  ) {
    this.dropTime = store.column(Float64Array)
    this.dropping = store.intSet()
    this.unsettled = store.intSet()
    this.arrival = new Arrival(parts)
    this.moved = new IntSet(store.capacity)
  }

  private get isUnused(): boolean {
    return this.parts.colliders.oneWay.count === 0 && this.parts.filter.passages.isEmpty
  }

  drop(entity: number, seconds: number): void {
    if (seconds > 0 !== this.dropping.has(entity)) this.unsettled.add(entity)
    this.dropTime[entity] = seconds
    if (seconds > 0) this.dropping.add(entity)
    else this.dropping.delete(entity)
  }

  /** Whether a body is passing or dropping through. */
  concerns(entity: number): boolean {
    return this.dropping.has(entity) || this.parts.filter.passages.platformsOf.get(entity).size > 0
  }

  /** Gives a body the state that it had in a saved game. */
  resume(entity: number, platforms: readonly number[], dropTime: number): void {
    const { passages } = this.parts.filter
    const before = [...passages.platformsOf.get(entity)]
    for (const platform of [...before, ...platforms]) {
      if (platform !== 0 && passages.set(platform, entity, platforms.includes(platform))) this.unsettled.add(entity)
    }
    this.drop(entity, dropTime)
  }

  /** Before the game's changes are sent to the engine. */
  beginTick(): void {
    const { bodies, colliders, paths, clock } = this.parts
    const { unsettled, moved } = this
    if (!this.isUnused) {
      for (let i = 0; i < unsettled.count; i++) moved.add(bodies.ofEntity[unsettled.items[i]])
      for (let i = 0; i < bodies.changedByGame.count; i++) moved.add(bodies.changedByGame.items[i])
      for (let i = 0; i < colliders.changed.count; i++) moved.add(colliders.body[colliders.changed.items[i]])
      paths.seconds = clock.dt
      this.lookAround(true)
    }
    unsettled.clear()
  }

  /** After all that moves bodies in a slice. */
  endSlice(): void {
    const { steppedInSlice } = this.parts.bodies
    if (!this.isUnused) {
      for (let i = 0; i < steppedInSlice.count; i++) this.moved.add(steppedInSlice.items[i])
      this.lookAround(false)
    }
    this.send()
  }

  endTick(): void {
    const { dropping, dropTime } = this
    const { dt } = this.parts.clock
    for (let i = dropping.count - 1; i >= 0; i--) {
      const entity = dropping.items[i]
      dropTime[entity] -= dt
      if (dropTime[entity] < dt * TICK_ROUNDING) this.drop(entity, 0)
    }
  }

  /** Tells the engine of the passages that have begun or ended. That wakes nothing else on the platform. */
  send(): void {
    const { bodies, filter, link } = this.parts
    const { changedPlatforms, changedBodies } = filter.passages
    if (changedPlatforms.count === 0) return
    changedPlatforms.sort()
    changedBodies.sort()
    for (let i = 0; i < changedPlatforms.count; i++) link.sendFilter(changedPlatforms.items[i])
    for (let i = 0; i < changedBodies.count; i++) {
      const body = bodies.ofEntity[changedBodies.items[i]]
      if (body !== 0) for (const collider of bodies.get(body).colliders) link.sendFilter(collider)
    }
    changedPlatforms.clear()
    changedBodies.clear()
  }

  /** Whether a hit that a sweep has found counts. One that does not begins a passage, which lasts for this slice at least. */
  admits(a: number, b: number, hit: SweepHit): boolean {
    const { bodies, colliders, filter } = this.parts
    if (colliders.oneWay.count === 0) return true
    let isSolid = true
    for (let sign = 1; sign >= -1; sign -= 2) {
      const platform = sign > 0 ? b : a
      if (!readOneWay(up, this.parts, platform)) continue
      const body = colliders.body[sign > 0 ? a : b]
      const entity = bodies.entity[body]
      const passes =
        this.dropping.has(entity) ||
        sign * dot(hit.touch.normal, up) < ONE_WAY_COSINE ||
        (filter.passages.has(platform, entity) && this.arrival.isInside(platform, body, hit))
      if (!passes) continue
      filter.passages.set(platform, entity, true)
      isSolid = false
    }
    return isSolid
  }

  /** Judges each pair of a platform and a body of which either has moved. It searches from whichever are fewer. */
  private lookAround(wakes: boolean): void {
    const { bodies, colliders, filter } = this.parts
    const { moved } = this
    const { oneWay } = colliders
    const { bodiesIn, platformsOf, isEmpty } = filter.passages
    const isFromPlatforms = oneWay.count < moved.count
    this.wakes = wakes
    for (let i = 0; i < moved.count && !(isFromPlatforms && isEmpty); i++) {
      const body = moved.items[i]
      if (!bodies.simulated[body]) continue
      const members = bodies.get(body).colliders
      for (const platform of platformsOf.get(bodies.entity[body])) this.judge(platform, body)
      for (let k = 0; k < members.length; k++) {
        for (const entity of bodiesIn.get(members[k])) this.judge(members[k], bodies.ofEntity[entity])
        if (!isFromPlatforms) this.findNewcomers(members[k])
      }
    }
    for (let i = 0; isFromPlatforms && i < oneWay.count; i++) this.findNewcomers(oneWay.items[i])
    moved.clear()
  }

  private findNewcomers(collider: number): void {
    const { colliders, filter, space } = this.parts
    const { nearby, moved } = this
    const body = colliders.body[collider]
    if (body === 0 || colliders.sensor[collider]) return
    space.findNear(collider, space.everything, nearby)
    const isPlatform = colliders.oneWay.has(collider)
    for (let i = 0; i < nearby.count; i++) {
      const other = nearby.items[i]
      if (!isPlatform && !colliders.oneWay.has(other)) continue
      if (!(moved.has(body) || moved.has(colliders.body[other])) || filter.meeting(collider, other) !== SOLVED) continue
      if (isPlatform) this.judge(collider, colliders.body[other])
      if (colliders.oneWay.has(other)) this.judge(other, body)
    }
  }

  private judge(platform: number, body: number): void {
    const { bodies, colliders, filter } = this.parts
    if (!bodies.simulated[body]) return
    const entity = bodies.entity[body]
    const passes = this.arrival.passes(platform, body, filter.passages.has(platform, entity), this.dropping.has(entity))
    if (!filter.passages.set(platform, entity, passes) || !this.wakes) return
    bodies.wake(body)
    bodies.wake(colliders.body[platform])
  }
}
