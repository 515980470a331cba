import type { Physics } from '../api.js'
import { type Life, Lives } from './health.js'
import {
  type DamageScaleSettings,
  damageBy,
  defineDamageScale,
  defineImpactDamage,
  type ImpactDamageSettings,
  type SettingsStore,
} from './rules.js'
import { type Attack, nearestIn, type Strike, type Target } from './strike.js'

/** Turns attacks into damage. */
export class Wounds implements Target {
  readonly lives: Lives
  readonly rules: SettingsStore<ImpactDamageSettings>
  readonly scales: SettingsStore<DamageScaleSettings>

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
    const worst = new Map<Life, { strike: Strike; amount: number }>()
    for (const strike of strikes) {
      const life = this.lifeOf(strike.collider)
      if (!life || spared?.has(life) || this.isOwn(strike)) continue
      const amount = (damageOf?.(strike) ?? this.byRule(strike)) * this.scaleOf(strike)
      if (amount > (worst.get(life)?.amount ?? 0)) worst.set(life, { strike, amount })
    }
    for (const life of worst.keys()) spared?.add(life)
    return Array.from(
      worst,
      ([life, { strike, amount }]) =>
        () =>
          this.lives.hurt(life, strike, amount),
    )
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
