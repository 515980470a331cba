import { addComponent, removeEntity } from 'bitecs'
import { afterContacts, type Component, check, defineComponent, type Physics } from '../../api/index.js'

/** What `Debris.with` takes. */
export interface DebrisSettings {
  /** The seconds left until the entity is removed. Default `null`: no limit. */
  lifetime?: number | null
}

/** The store of `Debris`, for what is removed by age or by the budget. */
export type DebrisComponent = Component<object, DebrisSettings>

/** The pieces of one whole, and the pieces of those. */
interface Brood {
  /** Until this time they are still parting, and do each other no harm. */
  partsUntil: number
}

interface Scrap {
  /** `Infinity` if it stays. */
  expiresAt: number
  brood: Brood | undefined
}

/** Seconds. */
const PARTING_TIME = 0.5
/** Seconds. A lifetime that is a whole number of ticks must not last one more through rounding. */
const ROUNDING = 1e-9

/** The pieces that have broken off, oldest first. */
export class DebrisPool {
  readonly Debris: DebrisComponent
  budget = Number.POSITIVE_INFINITY
  private readonly scraps = new Map<number, Scrap>()
  /** Simulated seconds. */
  private time = 0.5
  private nextExpiry = Number.POSITIVE_INFINITY

  constructor(private readonly physics: Physics) {
    const { scraps } = this
    this.Debris = defineComponent(physics, {
      name: 'Debris',
      live: {},
      check: check.settings<DebrisSettings>({ lifetime: check.orNull(check.nonNegative) }),
      add: (entity) => scraps.set(entity, { expiresAt: Number.POSITIVE_INFINITY, brood: undefined }),
      set: (entity, { lifetime }) => {
        if (lifetime !== undefined) this.expire(entity, this.time + (lifetime ?? Number.POSITIVE_INFINITY))
      },
      get: (entity): DebrisSettings => {
        const left = (scraps.get(entity)?.expiresAt ?? Number.POSITIVE_INFINITY) - this.time
        return { lifetime: Number.isFinite(left) ? Math.max(left, 0) : null }
      },
      remove: (entity) => scraps.delete(entity),
    })
    afterContacts(physics, this.isDue, () => this.clearUp())
  }

  /** Makes debris of the pieces of `whole`. With no `lifetime` they last as long as the whole would have. */
  adopt(whole: number, pieces: readonly number[], lifetime: number | null): void {
    const parent = this.scraps.get(whole)
    const brood = parent?.brood ?? { partsUntil: 0 }
    brood.partsUntil = this.time + PARTING_TIME
    const expiresAt = lifetime === null ? (parent?.expiresAt ?? Number.POSITIVE_INFINITY) : this.time + lifetime
    for (const piece of pieces) {
      addComponent(this.physics.world, piece, this.Debris)
      this.scraps.set(piece, { expiresAt, brood })
    }
    this.nextExpiry = Math.min(this.nextExpiry, expiresAt)
  }

  areParting(a: number, b: number): boolean {
    const brood = this.scraps.get(a)?.brood
    return brood !== undefined && brood === this.scraps.get(b)?.brood && this.time < brood.partsUntil
  }

  /** The oldest debris that must go if `count` more are to fit the budget, other than `kept`. */
  surplus(count: number, kept = 0): number[] {
    const oldest: number[] = []
    for (const entity of this.scraps.keys()) {
      if (this.scraps.size + count - oldest.length <= this.budget) break
      if (entity !== kept) oldest.push(entity)
    }
    return oldest
  }

  remove(entities: readonly number[]): void {
    // Removing one may remove another that has been put below it.
    for (const entity of entities) if (this.scraps.has(entity)) removeEntity(this.physics.world, entity)
  }

  private expire(entity: number, expiresAt: number): void {
    const scrap = this.scraps.get(entity)
    if (scrap) scrap.expiresAt = expiresAt
    this.nextExpiry = Math.min(this.nextExpiry, expiresAt)
  }

  private readonly isDue = (dt: number): boolean => {
    this.time += dt
    return this.nextExpiry <= this.time + ROUNDING || this.scraps.size > this.budget
  }

  private clearUp(): void {
    const expired: number[] = []
    this.nextExpiry = Number.POSITIVE_INFINITY
    for (const [entity, { expiresAt }] of this.scraps) {
      if (expiresAt <= this.time + ROUNDING) expired.push(entity)
      else this.nextExpiry = Math.min(this.nextExpiry, expiresAt)
    }
    this.remove(expired)
    this.remove(this.surplus(0))
  }
}
