import { MAX_EFFORT } from '../../backend/effort.js'
import type { BodyDescription, BodyPart, ColliderDescription, Engine } from '../../backend/engine.js'
import type { IntSet } from '../../base/collections/int-set.js'
import type { Faults } from '../../base/faults.js'
import type { Vec3 } from '../../base/math/types.js'
import { DYNAMIC, STATIC } from '../../base/roles.js'
import type { StateStore } from '../../base/store/state-store.js'
import type { Value, ValueColumn } from '../../base/store/values.js'
import type { Geometry } from '../../geometry/shapes/geometry.js'
import type { BodyTable } from '../../state/bodies/body-table.js'
import type { ColliderTable } from '../../state/colliders/collider-table.js'
import type { Filter } from '../../state/colliders/filter.js'

const NOTHING: readonly never[] = []

function sameNumbers(a: ArrayLike<number>, b: ArrayLike<number>): boolean {
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false
  return a.length === b.length
}

function sameCollider(a: ColliderDescription, b: ColliderDescription): boolean {
  if (a === b) return true
  return (
    a.friction === b.friction &&
    a.restitution === b.restitution &&
    a.frictionRule === b.frictionRule &&
    a.restitutionRule === b.restitutionRule &&
    a.layer === b.layer &&
    sameNumbers(a.mask, b.mask) &&
    sameNumbers(a.excluded, b.excluded) &&
    sameNumbers(a.surfaceVelocity ?? NOTHING, b.surfaceVelocity ?? NOTHING)
  )
}

export interface LinkParts {
  bodies: BodyTable
  colliders: ColliderTable
  filter: Filter
  faults: Faults
  /** Takes a body that the engine has no room for out of the simulation. */
  reject(body: number): void
}

/** Knows what the engine holds, and sends it what has changed, in an order that depends on ids alone. */
export class EngineLink {
  private readonly held: ValueColumn<BodyDescription>
  private readonly gravity: Value<Vec3>
  private readonly isUniform: Value<boolean>
  private readonly described: ValueColumn<ColliderDescription>
  /** For each geometry in the engine, the number of parts that use it. */
  private readonly shapeUsers: Map<Geometry, number>
  /** The parts of the disabled colliders of dynamic bodies. Their shapes are kept ready, so that enabling is quick. */
  private readonly prepared: Map<number, readonly BodyPart[]>
  /** By body: the parts that `removeParts` has taken out of it, whose shapes the engine may still hold. */
  private readonly removedParts: Map<number, readonly BodyPart[]>

  constructor(
    store: StateStore,
    public engine: Engine,
    gravity: Vec3,
    private readonly parts: LinkParts,
  ) {
    this.held = store.valueColumn(parts.bodies.ids)
    this.gravity = store.value(gravity)
    this.isUniform = store.value(true)
    this.described = store.valueColumn()
    this.shapeUsers = store.map()
    this.prepared = store.map()
    this.removedParts = store.map()
    engine.setGravity(gravity)
  }

  setGravity(gravity: Vec3): void {
    this.gravity.value = gravity
    this.engine.setGravity(gravity)
  }

  setUniformGravity(isUniform: boolean): void {
    if (isUniform !== this.isUniform.value) this.engine.setUniformGravity?.(isUniform)
    this.isUniform.value = isUniform
  }

  holds(body: number): boolean {
    return this.held.get(body) !== undefined
  }

  /** Whether the engine is about to be sent another material or filter for a solid collider. */
  isOutdated(collider: number): boolean {
    const old = this.parts.colliders.changed.has(collider) && this.described.get(collider)
    return old ? !sameCollider(old, this.parts.filter.describe(collider)) : false
  }

  /** Sends the changes that need no rebuild. Call it first, since on an engine that cannot take them it asks for one. */
  sendTuning(): void {
    const { bodies } = this.parts
    const { tuningDirty, descriptionDirty } = bodies
    for (let i = 0, count = this.keepHeld(tuningDirty); i < count; i++) {
      const body = tuningDirty.items[i]
      const description = bodies.descriptionOf(body)
      if (description?.motion === 'static' && !descriptionDirty.has(body)) this.removeLostParts(description)
      if (!description || descriptionDirty.has(body)) continue
      if (description.motion !== 'dynamic' || this.engine.tuneBody) this.held.set(body, description)
      else descriptionDirty.add(body)
      if (description.motion === 'dynamic') this.engine.tuneBody?.(description)
    }
    tuningDirty.clear()
  }

  /** `parts` are those that the engine holds, in the same order, less any that the body has lost. */
  private removeLostParts({ id, parts }: BodyDescription): void {
    let kept = 0
    const lost: BodyPart[] = []
    for (const part of this.held.get(id)?.parts ?? NOTHING) {
      if (part === parts[kept]) kept++
      else lost.push(part)
    }
    if (lost.length === 0) return
    if (this.engine.removeParts) {
      this.engine.removeParts(id, new Set(lost.map((part) => part.collider)))
      this.removedParts.set(id, lost.concat(this.removedParts.get(id) ?? NOTHING))
    } else this.parts.bodies.descriptionDirty.add(id)
  }

  /**
   * Sends new materials and filters. A body that gets any counts as changed by the game, but for a static compound, which may
   * be very large: it returns the colliders of those.
   */
  sendColliders(): readonly number[] {
    const { bodies, colliders, filter } = this.parts
    const { changed } = colliders
    if (changed.count === 0) return NOTHING
    changed.sort()
    const refiltered = new Set<number>()
    const ofCompounds: number[] = []
    for (let i = 0; i < changed.count; i++) {
      const collider = changed.items[i]
      const body = colliders.body[collider]
      if (body === 0 || colliders.sensor[collider]) {
        this.described.set(collider, undefined)
        continue
      }
      const old = this.described.get(collider)
      const description = filter.describe(collider)
      if (old && sameCollider(old, description)) continue
      this.described.set(collider, description)
      this.engine.setCollider(collider, description)
      if (!this.holds(body) || bodies.descriptionDirty.has(body)) continue
      refiltered.add(body)
      if (bodies.motion[body] === STATIC && bodies.get(body).colliders.length > 1) ofCompounds.push(collider)
      else bodies.changedByGame.add(body)
    }
    for (const body of refiltered) this.engine.refilter(body)
    return ofCompounds
  }

  /** Sends a collider's new exclusions at once, and wakes nothing. The engine must have all of the game's changes. */
  sendFilter(collider: number): void {
    const body = this.parts.colliders.body[collider]
    const old = this.described.get(collider)
    const description = old && this.holds(body) && this.parts.filter.describe(collider)
    if (!description || sameCollider(old, description)) return
    this.described.set(collider, description)
    this.engine.setCollider(collider, description)
    this.engine.refilter(body)
  }

  /** Adds, replaces and removes bodies, in one batch each way. Those that are keys of `sleepers` are added asleep. */
  sendBodies(sleepers: ReadonlyMap<number, unknown>): void {
    const outdated = this.prepareShapes()
    this.exchangeBodies(sleepers)
    for (const parts of outdated) this.releaseShapes(parts, parts.length)
  }

  /** Returns the parts that need no longer be kept ready. */
  private prepareShapes(): readonly (readonly BodyPart[])[] {
    const { bodies, colliders } = this.parts
    const { refitted } = colliders
    if (refitted.count === 0) return NOTHING
    refitted.sort()
    const outdated: (readonly BodyPart[])[] = []
    for (let i = 0; i < refitted.count; i++) {
      const collider = refitted.items[i]
      const old = this.prepared.get(collider)
      if (old) {
        outdated.push(old)
        this.prepared.delete(collider)
      }
      const record = colliders.records.get(collider)
      if (!record || colliders.seenEnabled[collider] || colliders.sensor[collider]) continue
      const isDynamic = bodies.motion[bodies.ofEntity[colliders.owner[collider]]] === DYNAMIC
      if (!isDynamic || !this.retainShapes(record.bodyParts)) continue
      this.prepared.set(collider, record.bodyParts)
      try {
        this.engine.prepareBody?.(record.bodyParts)
      } catch (thrown) {
        this.parts.faults.addCaught(thrown, collider)
      }
    }
    refitted.clear()
    return outdated
  }

  private exchangeBodies(sleepers: ReadonlyMap<number, unknown>): void {
    const { bodies } = this.parts
    const { descriptionDirty } = bodies
    if (descriptionDirty.count === 0) return
    descriptionDirty.sort()
    const leaving: BodyDescription[] = []
    const coming: BodyDescription[] = []
    for (let i = 0; i < descriptionDirty.count; i++) {
      const body = descriptionDirty.items[i]
      const old = this.held.get(body)
      if (old) leaving.push(old)
      const wanted = bodies.descriptionOf(body)
      const fits = wanted !== undefined && this.retainShapes(wanted.parts)
      if (wanted && !fits) this.parts.reject(body)
      this.held.set(body, fits ? wanted : undefined)
      if (fits) coming.push(sleepers.has(body) ? { ...wanted, asleep: true } : wanted)
      bodies.poseDirty.delete(body)
      bodies.needsWake.delete(body)
      if (bodies.motion[body] === DYNAMIC) bodies.velocityDirty.delete(body)
    }
    descriptionDirty.clear()
    if (leaving.length > 0) this.engine.removeBodies(leaving.map((body) => body.id))
    for (const body of leaving) {
      this.releaseShapes(body.parts, body.parts.length)
      const removed = this.removedParts.get(body.id)
      if (!removed) continue
      this.removedParts.delete(body.id)
      this.releaseShapes(removed, removed.length)
    }
    if (coming.length > 0) this.add(coming)
  }

  /** An engine whose heap is full adds none of a batch, so those bodies stay out of the simulation. */
  private add(coming: readonly BodyDescription[]): void {
    try {
      this.engine.addBodies(coming)
      for (const body of coming) this.restoreEffort(this.engine, body)
    } catch (thrown) {
      this.parts.faults.addCaught(thrown, this.parts.bodies.entity[coming[0].id])
      for (const { id, parts } of coming) {
        this.held.set(id, undefined)
        this.releaseShapes(parts, parts.length)
        this.parts.reject(id)
      }
    }
  }

  sendEffort(body: number): void {
    const { effort, effortLimit } = this.parts.bodies
    if (this.held.get(body)?.motion === 'dynamic') this.engine.setEffort?.(body, effort[body], effortLimit[body])
  }

  /** An engine forgets a body's effort with the body. */
  private restoreEffort(engine: Engine, { id, motion }: BodyDescription): void {
    const { effort, effortLimit } = this.parts.bodies
    const isUsual = effort[id] === 0 && effortLimit[id] === MAX_EFFORT
    if (motion === 'dynamic' && !isUsual) engine.setEffort?.(id, effort[id], effortLimit[id])
  }

  /** Sends poses and velocities that core has set, and wakes bodies. */
  sendMotion(): void {
    const { poseDirty, velocityDirty, needsWake, motion } = this.parts.bodies
    const { engine } = this
    for (let i = 0, count = this.keepHeld(poseDirty); i < count; i++) engine.movePose(poseDirty.items[i])
    for (let i = 0, count = this.keepHeld(velocityDirty); i < count; i++) {
      if (motion[velocityDirty.items[i]] !== STATIC) engine.moveVelocity(velocityDirty.items[i])
    }
    for (let i = 0, count = this.keepHeld(needsWake); i < count; i++) {
      if (motion[needsWake.items[i]] === DYNAMIC) engine.wake(needsWake.items[i])
    }
    poseDirty.clear()
    velocityDirty.clear()
    needsWake.clear()
  }

  /** Fills `engine` with what the present one holds, and goes on with it. If that throws, nothing has changed. */
  replace(engine: Engine): void {
    const { bodies } = this.parts
    // A body that is to be rebuilt may already have another's state, and is added afresh on the next tick anyway.
    const held = Array.from({ length: bodies.ids.highest }, (_, index) => this.held.get(index + 1) ?? []).flat()
    const kept = held.filter((body) => !bodies.descriptionDirty.has(body.id))
    const geometries = [...kept.map((body) => body.parts), ...this.prepared.values()]
      .flat()
      .map((part) => part.geometry)
    engine.setGravity(this.gravity.value)
    engine.setUniformGravity?.(this.isUniform.value)
    for (const geometry of new Set(geometries)) engine.createShape(geometry)
    this.described.forEach((description, collider) => void engine.setCollider(collider, description))
    if (kept.length > 0) engine.addBodies(kept.map((body) => ({ ...body, asleep: bodies.asleep[body.id] === 1 })))

    for (const body of kept) this.restoreEffort(engine, body)
    for (const { id } of held) if (bodies.descriptionDirty.has(id)) this.held.set(id, undefined)
    this.shapeUsers.clear()
    this.removedParts.clear()
    for (const geometry of geometries) this.shapeUsers.set(geometry, (this.shapeUsers.get(geometry) ?? 0) + 1)
    this.engine.dispose()
    this.engine = engine
  }

  /** Sorts a set of bodies, without those that the engine does not hold, and returns their number. */
  private keepHeld(set: IntSet): number {
    for (let i = set.count - 1; i >= 0; i--) if (!this.holds(set.items[i])) set.delete(set.items[i])
    set.sort()
    return set.count
  }

  private retainShapes(parts: readonly BodyPart[]): boolean {
    for (let index = 0; index < parts.length; index++) {
      const { geometry, collider } = parts[index]
      const users = this.shapeUsers.get(geometry) ?? 0
      try {
        if (users === 0) this.engine.createShape(geometry)
      } catch (thrown) {
        this.parts.faults.addCaught(thrown, collider)
        this.releaseShapes(parts, index)
        return false
      }
      this.shapeUsers.set(geometry, users + 1)
    }
    return true
  }

  /** Lets go of the shapes of the first `count` parts. */
  private releaseShapes(parts: readonly BodyPart[], count: number): void {
    for (let i = 0; i < count; i++) {
      const { geometry } = parts[i]
      const users = (this.shapeUsers.get(geometry) ?? 1) - 1
      if (users > 0) this.shapeUsers.set(geometry, users)
      else {
        this.shapeUsers.delete(geometry)
        this.engine.destroyShape(geometry)
      }
    }
  }
}
