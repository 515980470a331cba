import type { Physics } from '../../api/index.js'
import { type Life, Lives } from './health.js'
import {
  type DamageScaleSettings,
  damageBy,
  defineDamageScale,
  defineImpactDamage,
  type ImpactDamageSettings,
  type SettingsStore,
} from './rules.js'
import { type Attack, bodyOf, nearestIn, type Strike, type Target } from './strike.js'

interface Wound {
  strike: Strike
  amount: number
}

/** Turns attacks into damage. */
export class Wounds implements Target {
  readonly lives: Lives
  readonly rules: SettingsStore<ImpactDamageSettings>
  readonly scales: SettingsStore<DamageScaleSettings>
  private readonly plannedBlows = new Map<Life, Wound[]>()

  constructor(private readonly physics: Physics) {
    this.lives = new Lives(physics)
    this.rules = defineImpactDamage(physics)
    this.scales = defineDamageScale(physics)
  }

  /** The health that damage to `entity` is taken from. */
  lifeOf(entity: number): Life | undefined {
    return this.lives.ofEntity.get(nearestIn(this.physics, this.lives.ofEntity, entity))
  }

  shareHealth(a: number, b: number): boolean {
    const life = this.lifeOf(a)
    return life !== undefined && life === this.lifeOf(b)
  }

  concerns(collider: number): boolean {
    return this.lifeOf(collider) !== undefined
  }

  /** A sensor below a `Health` is most often a range of sight or hearing, so it takes more to make it a place to hit. */
  exposes(sensor: number): boolean {
    return this.scales.values.has(sensor) || this.lives.ofEntity.has(sensor)
  }

  /** Each health takes the worst of an attack's strikes on it. */
  plan({ strikes, damageOf, spared }: Attack): (() => void)[] {
    const worst = new Map<Life, Wound>()
    for (const strike of strikes) {
      const life = this.lifeOf(strike.collider)
      if (!life || spared?.has(life) || this.isOwn(strike)) continue
      const amount = (damageOf?.(strike) ?? this.byRule(strike)) * this.scaleOf(strike)
      if (amount > (worst.get(life)?.amount ?? 0)) worst.set(life, { strike, amount })
    }
    for (const life of worst.keys()) spared?.add(life)
    return [...worst].flatMap(([life, wound]) => {
      if (this.merge(life, wound)) return []
      return () => {
        this.plannedBlows.delete(life)
        this.lives.hurt(life, wound.strike, wound.amount)
      }
    })
  }

  /**
   * A hitter that lands on several bodies of one health at once, such as a ragdoll's parts, makes a blow on each, of
   * which the worst counts. Returns true if `wound` has become part of one that is planned already.
   */
  private merge(life: Life, wound: Wound): boolean {
    const { cause, sourceBody, collider } = wound.strike
    if (cause !== 'blow') return false
    const planned = this.plannedBlows.get(life) ?? []
    const body = bodyOf(this.physics, collider)
    const twin = planned.find(
      ({ strike }) => strike.sourceBody === sourceBody && bodyOf(this.physics, strike.collider) !== body,
    )
    if (!twin) this.plannedBlows.set(life, [...planned, wound])
    else if (wound.amount > twin.amount) Object.assign(twin, wound)
    return twin !== undefined
  }

  private isOwn({ collider, source, sourceBody }: Strike): boolean {
    return source !== null && sourceBody !== null && this.shareHealth(collider, source)
  }

  private byRule(strike: Strike): number {
    const { values } = this.rules
    const settings = values.get(nearestIn(this.physics, values, strike.collider))
    return settings ? damageBy(settings, strike) : 0
  }

  private scaleOf({ collider, source }: Strike): number {
    const { values } = this.scales
    return (values.get(collider)?.taken ?? 1) * (values.get(source ?? 0)?.dealt ?? 1)
  }
}
