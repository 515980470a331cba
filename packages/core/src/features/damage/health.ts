import {
  afterContacts,
  type Component,
  check,
  defineComponent,
  onDispose,
  type Physics,
  reportError,
} from '../../api/index.js'
import { Listeners } from './listeners.js'
import { createStrike, positionOf, type Strike } from './strike.js'

/** The live field of `Health`, indexed by entity. */
export interface HealthFields {
  /** Damage never takes it below 0. At 0 the entity is dead, and takes no damage until this is raised. */
  current: Float64Array
}

/** What `Health.with` takes, in the game's own points. */
export interface HealthSettings {
  /** Default 100. Changing it keeps full health full, and cuts any other down to it. */
  max?: number
  /** Default: `max`. */
  current?: number
}

/** The store of `Health`, for what can be hurt and die. */
export type HealthComponent = Component<HealthFields, HealthSettings>

/** Damage or a death. The object is the game's to keep. */
export interface DamageEvent extends Strike {
  /** The entity with the `Health`. */
  entity: number
  /** In full, also where that is more than the health that was left. */
  amount: number
}

/** Returns a new amount, or `false` to cancel the damage. It may also write `event.amount`. */
export type DamageFilter = (event: DamageEvent) => unknown

/** One entity's health. A new owner of its id has another, so this also tells whether the entity is still there. */
export interface Life {
  readonly entity: number
  max: number
  /** `Health.current` when it was last looked at. The entity is dead if this is not above 0. */
  seen: number
  /** False until its first tick or damage: what is made with no health has not died. */
  hasLived: boolean
}

const DEFAULT_MAX = 100

/** `Health`, and the events that come of it. */
export class Lives {
  readonly Health: HealthComponent
  readonly ofEntity = new Map<number, Life>()
  readonly beforeDamage: Listeners<DamageEvent, unknown>
  readonly onDamage: Listeners<DamageEvent>
  readonly onDeath: Listeners<DamageEvent>
  private readonly written: Life[] = []

  constructor(private readonly physics: Physics) {
    const current = new Float64Array(physics.maxEntities + 1)
    this.beforeDamage = new Listeners(physics, 'beforeDamage')
    this.onDamage = new Listeners(physics, 'onDamage')
    this.onDeath = new Listeners(physics, 'onDeath')
    this.Health = defineComponent(physics, {
      name: 'Health',
      live: { current },
      check: check.settings<HealthSettings>({ max: check.positive, current: check.finite }),
      add: (entity) => {
        this.ofEntity.set(entity, { entity, max: DEFAULT_MAX, seen: DEFAULT_MAX, hasLived: false })
        current[entity] = DEFAULT_MAX
      },
      set: (entity, settings) => this.set(entity, settings),
      get: (entity): HealthSettings => ({ max: this.ofEntity.get(entity)?.max, current: current[entity] }),
      remove: (entity) => this.ofEntity.delete(entity),
    })
    afterContacts(physics, this.findWrites, () => {
      for (const life of this.written.splice(0)) this.notice(life)
    })
    onDispose(physics, () => {
      this.ofEntity.clear()
      for (const listeners of [this.beforeDamage, this.onDamage, this.onDeath]) listeners.clear()
    })
  }

  /** Returns the damage that was done. */
  hurt(life: Life, strike: Strike, amount: number): number {
    const { entity } = life
    const { current } = this.Health
    if (!this.notice(life)) return 0
    const event: DamageEvent = { ...strike, entity, amount }
    let lastGood = amount
    this.beforeDamage.tell(event, (result) => {
      const changed = typeof result === 'number' ? result : event.amount
      event.amount = lastGood
      lastGood = result === false || lastGood === 0 ? 0 : check.nonNegative(changed, 'beforeDamage: amount')
      event.amount = lastGood
    })
    event.amount = lastGood
    if (lastGood === 0 || !this.notice(life)) return 0

    current[entity] = Math.max(current[entity] - lastGood, 0)
    life.seen = current[entity]
    const isFatal = life.seen === 0
    this.onDamage.tell(event)
    if (isFatal && this.exists(life)) this.onDeath.tell(event)
    return lastGood
  }

  private exists(life: Life): boolean {
    return this.ofEntity.get(life.entity) === life
  }

  private set(entity: number, settings: HealthSettings): void {
    const life = this.ofEntity.get(entity)
    if (!life) return
    const { current } = this.Health
    const { max } = settings
    if (max !== undefined) {
      current[entity] = current[entity] === life.max ? max : Math.min(current[entity], max)
      life.max = max
    }
    current[entity] = settings.current ?? current[entity]
    // Setting it to nothing is left to be noticed as a death.
    if (current[entity] > 0 || (!life.hasLived && Number.isFinite(current[entity]))) life.seen = current[entity]
  }

  private readonly findWrites = (): boolean => {
    if (this.ofEntity.size > 0) this.ofEntity.forEach(this.findWrite)
    return this.written.length > 0
  }

  private readonly findWrite = (life: Life): void => {
    const value = this.Health.current[life.entity]
    life.hasLived = true
    if (value > 0 && value <= life.max) life.seen = value
    else if (value !== life.seen) this.written.push(life)
  }

  /** Takes in a write to `current`, which may be a death. Returns whether the entity is there and alive. */
  private notice(life: Life): boolean {
    if (!this.exists(life)) return false
    const { physics } = this
    const { entity, seen } = life
    const { current } = this.Health
    life.hasLived = true
    try {
      life.seen = check.finite(current[entity], 'Health.current')
    } catch (thrown) {
      current[entity] = seen
      reportError(physics, thrown, entity)
    }
    if (seen <= 0 || life.seen > 0) return life.seen > 0
    this.onDeath.tell({ ...createStrike(physics, 'direct', entity, positionOf(physics, entity)), entity, amount: 0 })
    return false
  }
}
