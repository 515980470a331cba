import type { FeatureState, Physics } from '../../api/index.js'
import { type Attack, type AttackReceiver, type AttackSite, bodyOf, nearestIn } from './attack.js'
import { type HealthHandle, HealthTable } from './health.js'
import {
  type DamageScaleSettings,
  damageBy,
  defineDamageScale,
  defineImpactDamage,
  type ImpactDamageSettings,
  type SettingsStore,
} from './rules.js'

interface PlannedDamage {
  site: AttackSite
  amount: number
}

/** Turns attacks into damage. */
export class DamageReceiver implements AttackReceiver {
  readonly healths: HealthTable
  readonly rules: SettingsStore<ImpactDamageSettings>
  readonly scales: SettingsStore<DamageScaleSettings>

  constructor(
    private readonly physics: Physics,
    state: FeatureState,
  ) {
    this.healths = new HealthTable(physics, state)
    this.rules = defineImpactDamage(physics, state)
    this.scales = defineDamageScale(physics, state)
  }

  /** The health that damage to `entity` is taken from. */
  healthOf(entity: number): HealthHandle | undefined {
    const { handles } = this.healths
    return handles.get(nearestIn(this.physics, handles, entity))
  }

  /** The nearest `ImpactDamage` at or above `entity`. */
  rulesOf(entity: number): Required<ImpactDamageSettings> | undefined {
    const { values } = this.rules
    return values.get(nearestIn(this.physics, values, entity))
  }

  shareHealth(a: number, b: number): boolean {
    const health = this.healthOf(a)
    return health !== undefined && health === this.healthOf(b)
  }

  concerns(collider: number): boolean {
    return this.healthOf(collider) !== undefined
  }

  /** A sensor needs its own `Health` or `DamageScale`. One that is merely below a `Health` is often a range of sight. */
  acceptsSensor(sensor: number): boolean {
    return this.scales.values.has(sensor) || this.healths.handles.has(sensor)
  }

  plan(attacks: readonly Attack[]): (() => void)[] {
    const blows = new Map<HealthHandle, PlannedDamage[]>()
    const effects: (() => void)[] = []
    for (const attack of attacks) {
      for (const [health, damage] of this.worstOf(attack)) {
        attack.alreadyHurt?.add(health)
        if (!this.mergeBlow(blows, health, damage))
          effects.push(() => this.healths.hurt(health, damage.site, damage.amount))
      }
    }
    return effects
  }

  /** For each health, the site at which an attack does it the most damage. */
  private worstOf({ sites, damageOf, alreadyHurt }: Attack): Map<HealthHandle, PlannedDamage> {
    const worst = new Map<HealthHandle, PlannedDamage>()
    for (const site of sites) {
      const health = this.healthOf(site.collider)
      if (!health || alreadyHurt?.has(health) || this.isSelfInflicted(site)) continue
      const amount = (damageOf?.(site) ?? this.byRule(site)) * this.scaleOf(site)
      if (amount > (worst.get(health)?.amount ?? 0)) worst.set(health, { site, amount })
    }
    return worst
  }

  /**
   * Returns true if `damage` has been merged into one of `blows`, and otherwise adds it to them. A body that lands on
   * several bodies of one health at once, such as a ragdoll's parts, makes a blow on each, and only the worst counts.
   */
  private mergeBlow(blows: Map<HealthHandle, PlannedDamage[]>, health: HealthHandle, damage: PlannedDamage): boolean {
    const { cause, sourceBody, collider } = damage.site
    if (cause !== 'blow') return false
    const planned = blows.get(health) ?? []
    const body = bodyOf(this.physics, collider)
    const twin = planned.find(
      ({ site }) => site.sourceBody === sourceBody && bodyOf(this.physics, site.collider) !== body,
    )
    if (!twin) blows.set(health, [...planned, damage])
    else if (damage.amount > twin.amount) Object.assign(twin, damage)
    return twin !== undefined
  }

  private isSelfInflicted({ collider, source, sourceBody }: AttackSite): boolean {
    return source !== null && sourceBody !== null && this.shareHealth(collider, source)
  }

  private byRule(site: AttackSite): number {
    const settings = this.rulesOf(site.collider)
    return settings ? damageBy(settings, site) : 0
  }

  private scaleOf({ collider, source }: AttackSite): number {
    const { values } = this.scales
    return (values.get(collider)?.taken ?? 1) * (values.get(source ?? 0)?.dealt ?? 1)
  }
}
