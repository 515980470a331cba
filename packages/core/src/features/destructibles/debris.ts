import { addComponent, removeEntity } from 'bitecs'
import {
  afterContacts,
  type Component,
  check,
  defineComponent,
  type FeatureState,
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

interface DebrisRecord {
  /** `Infinity` if it stays. */
  readonly expiresAt: number
  /** Shared by the pieces of one whole, and by the pieces of those. 0 for debris that did not come from a break. */
  readonly family: number
}

/** Seconds after a break during which the pieces of its family do each other no harm. */
const PARTING_TIME = 0.5
/** Seconds. A lifetime that is a whole number of ticks must not last one more through rounding. */
const ROUNDING = 1e-9
/** Seconds. Only differences of times are used, but their last bits depend on this. */
const START_TIME = 0.5

/** The `Debris` component: it removes pieces that are too old, or too many. */
export class DebrisTable {
  readonly Debris: DebrisComponent
  readonly budget: Scalar
  /** Oldest first. */
  private readonly records: Map<number, DebrisRecord>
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
    this.partingUntil = state.map()
    this.lastFamily = state.scalar()
    this.time = state.scalar(START_TIME)
    this.nextExpiry = state.scalar(Number.POSITIVE_INFINITY)
    const { records, time } = this
    this.Debris = defineComponent(physics, {
      name: 'Debris',
      live: {},
      check: check.settings<DebrisSettings>({ lifetime: check.orNull(check.nonNegative) }),
      add: (entity) => records.set(entity, { expiresAt: Number.POSITIVE_INFINITY, family: 0 }),
      set: (entity, { lifetime }) => {
        if (lifetime === undefined) return
        const expiresAt = time.value + (lifetime ?? Number.POSITIVE_INFINITY)
        this.setRecord(entity, { expiresAt, family: this.familyOf(entity) })
      },
      get(entity): DebrisSettings {
        const left = (records.get(entity)?.expiresAt ?? Number.POSITIVE_INFINITY) - time.value
        return { lifetime: Number.isFinite(left) ? Math.max(left, 0) : null }
      },
      remove: (entity) => records.delete(entity),
    })
    afterContacts(physics, this.isDue, () => this.removeDue())
  }

  /** Makes debris of the pieces of `whole`. With no `lifetime` they last as long as the whole would have. */
  addPieces(whole: number, pieces: readonly number[], lifetime: number | null): void {
    const inherited = this.records.get(whole)?.expiresAt ?? Number.POSITIVE_INFINITY
    const family = this.familyOf(whole) || ++this.lastFamily.value
    const record = { expiresAt: lifetime === null ? inherited : this.time.value + lifetime, family }
    this.startParting(family)
    for (const piece of pieces) {
      addComponent(this.physics.world, piece, this.Debris)
      this.setRecord(piece, record)
    }
  }

  areParting(a: number, b: number): boolean {
    const family = this.familyOf(a)
    return family !== 0 && family === this.familyOf(b) && this.time.value < (this.partingUntil.get(family) ?? 0)
  }

  /** The oldest debris that must go if `count` more are to fit the budget, other than `kept`. */
  surplus(count: number, kept = 0): number[] {
    const oldest: number[] = []
    for (const entity of this.records.keys()) {
      if (this.records.size + count - oldest.length <= this.budget.value) break
      if (entity !== kept) oldest.push(entity)
    }
    return oldest
  }

  remove(entities: readonly number[]): void {
    // Removing one may remove another that has been put below it.
    for (const entity of entities) if (this.records.has(entity)) removeEntity(this.physics.world, entity)
  }

  private familyOf(entity: number): number {
    return this.records.get(entity)?.family ?? 0
  }

  private setRecord(entity: number, record: DebrisRecord): void {
    this.records.set(entity, record)
    this.nextExpiry.value = Math.min(this.nextExpiry.value, record.expiresAt)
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
