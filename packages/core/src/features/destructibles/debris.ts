import { addComponent, entityExists, removeEntity } from 'bitecs'
import {
  afterContacts,
  type Component,
  check,
  defineComponent,
  defineRunningState,
  type FeatureState,
  type IdMultimap,
  type Physics,
  type Scalar,
} from '../../api/index.js'

/** What `Debris.with` takes. */
export interface DebrisSettings {
  /** The seconds left until the entity is removed. Default `null`: no limit. */
  lifetime?: number | null
}

/** The store of `Debris`, for what is removed by age or by the budget. */
export type DebrisComponent = Component<object, DebrisSettings>

/** The running state of `Debris`. */
export interface DebrisRunningState {
  /** Seconds. The budget removes the oldest first. */
  age: number
  /** The first of the pieces that came from the same whole, or 0. */
  family: number
  /** The seconds for which those still do each other no harm. */
  partingTime: number
  /** The body that it has broken off locally, which it does no harm in that time either; or 0. */
  origin: number
}

interface DebrisRecord {
  readonly addedAt: number
  /** `Infinity` if it stays. */
  readonly expiresAt: number
  /** Shared by the pieces of one whole, and by the pieces of those. 0 for debris that did not come from a break. */
  readonly family: number
  /** The body that it has broken off locally, or 0. */
  readonly origin: number
}

/** Seconds after a break during which the pieces of its family do each other no harm. */
const PARTING_TIME = 0.5
/** Seconds. A lifetime that is a whole number of ticks must not last one more through rounding. */
const ROUNDING = 1e-9
/** Seconds. Only differences of times are used, but their last bits depend on this. */
const START_TIME = 0.5
/** A running state has whole microseconds, so that it reads back as it was written at any time. */
const STEPS_PER_SECOND = 1e6

/** The `Debris` component: it removes pieces that are too old, or too many. */
export class DebrisTable {
  readonly Debris: DebrisComponent
  readonly budget: Scalar
  private readonly records: Map<number, DebrisRecord>
  /** The pieces of each family. */
  private readonly members: IdMultimap
  /** For each family that broke lately, the time until which it is parting. Earliest first. */
  private readonly partingUntil: Map<number, number>
  private readonly lastFamily: Scalar
  /** Simulated seconds. */
  private readonly time: Scalar
  /** No debris expires before this time. */
  private readonly nextExpiry: Scalar

  constructor(
    private readonly physics: Physics,
    state: FeatureState,
  ) {
    this.budget = state.scalar(Number.POSITIVE_INFINITY)
    this.records = state.map()
    this.members = state.multimap()
    this.partingUntil = state.map()
    this.lastFamily = state.scalar()
    this.time = state.scalar(START_TIME)
    this.nextExpiry = state.scalar(Number.POSITIVE_INFINITY)
    const { records, time } = this
    this.Debris = defineComponent(physics, {
      name: 'Debris',
      live: {},
      check: check.settings<DebrisSettings>({ lifetime: check.orNull(check.nonNegative) }),
      add: (entity) =>
        records.set(entity, { addedAt: time.value, expiresAt: Number.POSITIVE_INFINITY, family: 0, origin: 0 }),
      set: (entity, { lifetime }) => {
        if (lifetime === undefined) return
        this.update(entity, { expiresAt: time.value + (lifetime ?? Number.POSITIVE_INFINITY) })
      },
      get(entity): DebrisSettings {
        const left = (records.get(entity)?.expiresAt ?? Number.POSITIVE_INFINITY) - time.value
        return { lifetime: Number.isFinite(left) ? Math.max(left, 0) : null }
      },
      remove: (entity) => {
        this.members.delete(this.familyOf(entity), entity)
        records.delete(entity)
      },
    })
    defineRunningState<DebrisRunningState>(physics, this.Debris, {
      layout: { age: check.nonNegative, family: 'entity', partingTime: check.nonNegative, origin: 'entity' },
      read: (entity, isKept) => this.readState(entity, isKept),
      write: (entity, running) => this.writeState(entity, running),
    })
    afterContacts(physics, this.isDue, () => this.removeDue())
  }

  /** Makes debris of the pieces of `whole`. With no `lifetime` they last as long as the whole would have. */
  addPieces(whole: number, pieces: readonly number[], lifetime: number | null, origin = 0): void {
    const inherited = this.records.get(whole)?.expiresAt ?? Number.POSITIVE_INFINITY
    const family = this.familyOf(whole) || ++this.lastFamily.value
    const record = { expiresAt: lifetime === null ? inherited : this.time.value + lifetime, family, origin }
    this.startParting(family)
    for (const piece of pieces) {
      addComponent(this.physics.world, piece, this.Debris)
      this.update(piece, record)
    }
  }

  /** Whether the body `a` is still moving away from `b` after a break. */
  areParting(a: number, b: number): boolean {
    const family = this.familyOf(a)
    const areKin = family !== 0 && (family === this.familyOf(b) || this.records.get(a)?.origin === b)
    return areKin && this.time.value < (this.partingUntil.get(family) ?? 0)
  }

  /** The oldest debris that must go if `count` more are to fit the budget, other than `kept`. */
  surplus(count: number, kept = 0): number[] {
    const excess = this.records.size + count - this.budget.value
    if (excess <= 0) return []
    const others = [...this.records].filter(([entity]) => entity !== kept)
    others.sort(([, first], [, second]) => first.addedAt - second.addedAt)
    return others.slice(0, excess).map(([entity]) => entity)
  }

  remove(entities: readonly number[]): void {
    // Removing one may remove another that has been put below it.
    for (const entity of entities) if (this.records.has(entity)) removeEntity(this.physics.world, entity)
  }

  private familyOf(entity: number): number {
    return this.records.get(entity)?.family ?? 0
  }

  private update(entity: number, changes: Partial<DebrisRecord>): void {
    const old = this.records.get(entity)
    if (!old) return
    const record = { ...old, ...changes }
    this.records.set(entity, record)
    this.nextExpiry.value = Math.min(this.nextExpiry.value, record.expiresAt)
    if (record.family === old.family) return
    this.members.delete(old.family, entity)
    if (record.family !== 0) this.members.add(record.family, entity)
  }

  private readState(entity: number, isKept: (entity: number) => boolean): DebrisRunningState {
    const { value: now } = this.time
    const family = this.familyOf(entity)
    const age = Math.round((now - (this.records.get(entity)?.addedAt ?? now)) * STEPS_PER_SECOND) / STEPS_PER_SECOND
    const left = (this.partingUntil.get(family) ?? 0) - now
    const partingTime = Math.max(Math.ceil((left - ROUNDING) * STEPS_PER_SECOND), left > 0 ? 1 : 0) / STEPS_PER_SECOND
    const from = this.records.get(entity)?.origin ?? 0
    const origin = left > 0 && entityExists(this.physics.world, from) && isKept(from) ? from : 0
    for (const first of this.members.get(family)) if (isKept(first)) return { age, family: first, partingTime, origin }
    return { age, family: 0, partingTime: 0, origin: 0 }
  }

  private writeState(entity: number, { age, family: first, partingTime, origin }: DebrisRunningState): void {
    if (first !== 0 && this.familyOf(first) === 0) this.update(first, { family: ++this.lastFamily.value })
    const family = this.familyOf(first)
    this.update(entity, { addedAt: this.time.value - age, family, origin })
    // It must read back as the first, also in a family that has come about in another order.
    for (const member of this.members.get(family)) {
      if (member === first) break
      this.members.delete(family, member)
      this.members.add(family, member)
    }
    if (partingTime > 0) this.partingUntil.set(family, this.time.value + partingTime)
    else this.partingUntil.delete(family)
  }

  /** Also drops the families that have finished parting. */
  private startParting(family: number): void {
    const { partingUntil, time } = this
    for (const [other, until] of partingUntil) {
      if (until > time.value) break
      partingUntil.delete(other)
    }
    // Deleting it first moves it to the end.
    partingUntil.delete(family)
    partingUntil.set(family, time.value + PARTING_TIME)
  }

  private readonly isDue = (dt: number): boolean => {
    this.time.value += dt
    return this.nextExpiry.value <= this.time.value + ROUNDING || this.records.size > this.budget.value
  }

  private removeDue(): void {
    const { time, nextExpiry } = this
    const expired: number[] = []
    nextExpiry.value = Number.POSITIVE_INFINITY
    for (const [entity, { expiresAt }] of this.records) {
      if (expiresAt <= time.value + ROUNDING) expired.push(entity)
      else nextExpiry.value = Math.min(nextExpiry.value, expiresAt)
    }
    this.remove(expired)
    this.remove(this.surplus(0))
  }
}
