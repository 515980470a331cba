import {
  afterContacts,
  type Callbacks,
  type Component,
  check,
  createCallbacks,
  defineComponent,
  defineRunningState,
  type FeatureState,
  onDispose,
  type Physics,
  reportError,
} from '../../api/index.js'
import { type AttackSite, createSite, positionOf } from './attack.js'

/** The live field of `Health`, indexed by slot. */
export interface HealthFields {
  /** Damage never takes it below 0. At 0 the entity is dead, and takes no damage until this is raised. */
  current: Float64Array
}

/** What `Health.with` takes, in the game's own points. */
export interface HealthSettings {
  /** Default 100. When it changes, full health stays full, and any other is clamped to it. */
  max?: number
  /** Default: `max`. */
  current?: number
}

/** The store of `Health`, for what can be hurt and die. */
export type HealthComponent = Component<HealthFields, HealthSettings>

/** The running state of a `Health`. */
export interface HealthRunningState {
  /** It has had a tick or taken damage, so setting it to 0 is a death. */
  hasLived: boolean
  /** It has been set to 0, and the death has yet to be reported. */
  isDying: boolean
}

/** Damage or a death. The object is the game's to keep. */
export interface DamageEvent extends AttackSite {
  /** The entity with the `Health`. */
  entity: number
  /** The whole damage, even if less health was left. */
  amount: number
}

/** Returns a new amount, or `false` to cancel the damage. It may also write `event.amount`. */
export type DamageFilter = (event: DamageEvent) => unknown

/** Identifies one `Health` from its adding to its removal. The next one on the same entity id gets another handle. */
export interface HealthHandle {
  readonly entity: number
}

const DEFAULT_MAX = 100

/** The `Health` component, and the events of damage and death. */
export class HealthTable {
  readonly Health: HealthComponent
  /** In the order of adding, which is the order in which deaths by a write are reported. */
  readonly handles: Map<number, HealthHandle>
  readonly beforeDamage: Callbacks<DamageEvent, void, unknown>
  readonly onDamage: Callbacks<DamageEvent>
  readonly onDeath: Callbacks<DamageEvent>
  private readonly max: Float64Array
  /** `Health.current` when it was last checked. The entity is dead if this is not above 0. */
  private readonly lastSeen: Float64Array
  /** 0 until the entity's first tick or damage, so that one that is made with no health reports no death. */
  private readonly hasLived: Uint8Array
  /** Scratch: the healths that `findWrites` has just found to need a closer look. */
  private readonly written: HealthHandle[] = []
  private readonly slotOf: Physics['slotOf']

  constructor(
    private readonly physics: Physics,
    state: FeatureState,
  ) {
    const { slotOf } = physics
    this.slotOf = slotOf
    const current = state.column(Float64Array)
    const entityOf = (event: DamageEvent): number => event.entity
    this.handles = state.map()
    this.max = state.column(Float64Array)
    this.lastSeen = state.column(Float64Array)
    this.hasLived = state.column(Uint8Array)
    this.beforeDamage = createCallbacks(physics, 'beforeDamage', entityOf)
    this.onDamage = createCallbacks(physics, 'onDamage', entityOf)
    this.onDeath = createCallbacks(physics, 'onDeath', entityOf)
    this.Health = defineComponent(physics, {
      name: 'Health',
      live: { current },
      check: check.settings<HealthSettings>({ max: check.positive, current: check.finite }),
      add: (entity) => {
        this.handles.set(entity, { entity })
        for (const column of [current, this.max, this.lastSeen]) column[slotOf(entity)] = DEFAULT_MAX
        this.hasLived[slotOf(entity)] = 0
      },
      set: (entity, settings) => this.set(entity, settings),
      get: (entity): HealthSettings => ({ max: this.max[slotOf(entity)], current: current[slotOf(entity)] }),
      remove: (entity) => this.handles.delete(entity),
    })
    defineRunningState<HealthRunningState>(physics, this.Health, {
      layout: { hasLived: 'flag', isDying: 'flag' },
      read: (entity) => ({
        hasLived: this.hasLived[slotOf(entity)] === 1,
        isDying: this.lastSeen[slotOf(entity)] > 0 && current[slotOf(entity)] <= 0,
      }),
      write: (entity, { hasLived, isDying }) => {
        const slot = slotOf(entity)
        this.hasLived[slot] = hasLived ? 1 : 0
        if (Number.isFinite(current[slot])) this.lastSeen[slot] = isDying ? this.max[slot] : current[slot]
      },
    })
    afterContacts(physics, this.findWrites, () => {
      for (const health of this.written.splice(0)) this.noticeWrite(health)
    })
    onDispose(physics, () => {
      this.handles.clear()
      for (const callbacks of [this.beforeDamage, this.onDamage, this.onDeath]) callbacks.clear()
    })
  }

  /** Returns the damage that was done. */
  hurt(health: HealthHandle, site: AttackSite, amount: number): number {
    const { entity } = health
    const slot = this.slotOf(entity)
    const { current } = this.Health
    if (!this.noticeWrite(health)) return 0
    const event: DamageEvent = { ...site, entity, amount }
    let lastValid = amount
    this.beforeDamage.run(event, undefined, (result) => {
      const changed = typeof result === 'number' ? result : event.amount
      // If the check throws, the next callback sees the last valid amount.
      event.amount = lastValid
      lastValid = result === false || lastValid === 0 ? 0 : check.nonNegative(changed, 'beforeDamage: amount')
      event.amount = lastValid
    })
    event.amount = lastValid
    if (lastValid === 0 || !this.noticeWrite(health)) return 0

    current[slot] = Math.max(current[slot] - lastValid, 0)
    this.lastSeen[slot] = current[slot]
    const isFatal = current[slot] === 0
    this.onDamage.run(event)
    if (isFatal && this.exists(health)) this.onDeath.run(event)
    return lastValid
  }

  private exists(health: HealthHandle): boolean {
    return this.handles.get(health.entity) === health
  }

  private set(entity: number, settings: HealthSettings): void {
    const { current } = this.Health
    const { max } = settings
    const slot = this.slotOf(entity)
    if (max !== undefined) {
      current[slot] = current[slot] === this.max[slot] ? max : Math.min(current[slot], max)
      this.max[slot] = max
    }
    current[slot] = settings.current ?? current[slot]
    // A living entity that is set to 0 keeps its `lastSeen`, so that the next tick reports its death.
    const value = current[slot]
    if (value > 0 || (!this.hasLived[slot] && Number.isFinite(value))) this.lastSeen[slot] = value
  }

  private readonly findWrites = (): boolean => {
    if (this.handles.size > 0) this.handles.forEach(this.findWrite)
    return this.written.length > 0
  }

  private readonly findWrite = (health: HealthHandle, entity: number): void => {
    const slot = this.slotOf(entity)
    const value = this.Health.current[slot]
    this.hasLived[slot] = 1
    if (value > 0 && value <= this.max[slot]) this.lastSeen[slot] = value
    else if (value !== this.lastSeen[slot]) this.written.push(health)
  }

  /** Checks what the game has written to `current`, and reports a death. Returns whether the entity exists and is alive. */
  private noticeWrite(health: HealthHandle): boolean {
    if (!this.exists(health)) return false
    const { physics, lastSeen } = this
    const { entity } = health
    const slot = this.slotOf(entity)
    const { current } = this.Health
    const before = lastSeen[slot]
    this.hasLived[slot] = 1
    try {
      lastSeen[slot] = check.finite(current[slot], 'Health.current')
    } catch (thrown) {
      current[slot] = before
      reportError(physics, thrown, entity)
    }
    if (lastSeen[slot] > 0) return true
    if (before <= 0) return false
    this.onDeath.run({ ...createSite(physics, 'direct', entity, positionOf(physics, entity)), entity, amount: 0 })
    return false
  }
}
