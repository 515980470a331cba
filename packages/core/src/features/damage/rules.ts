import { type Component, check, defineComponent, type FeatureState, type Physics } from '../../api/index.js'
import type { AttackSite } from './attack.js'

/** Damage is (impulse − `minImpulse`) × `damagePerImpulse`. */
export interface DamageRule {
  /** N·s; default 0. */
  minImpulse?: number
  /** Default 1. */
  damagePerImpulse?: number
  /** m/s. A slower blow or projectile does none, however heavy it is. Default 0. */
  minSpeed?: number
}

/** What `ImpactDamage.with` takes. */
export interface ImpactDamageSettings extends DamageRule {
  /** Rules for sources on these layers. A field that one leaves out falls back to the general rule. */
  layers?: Readonly<Record<string, DamageRule>>
  /**
   * N·s. A `Ragdoll` flinches from a lighter hit. From this one on it is knocked down, and gets up again if it lives.
   * Default `null`: it does neither.
   */
  knockDownImpulse?: number | null
}

/** What `DamageScale.with` takes: plain factors. */
export interface DamageScaleSettings {
  /** Multiplies the damage that is taken through this collider. Default 1. */
  taken?: number
  /** Multiplies the damage that this collider, hitbox or projectile does. Default 1. */
  dealt?: number
}

/** The store of `ImpactDamage`, which turns impulses into damage. */
export type ImpactDamageComponent = Component<object, ImpactDamageSettings>
/** The store of `DamageScale`, for a collider that takes or deals more or less. */
export type DamageScaleComponent = Component<object, DamageScaleSettings>

/** A component that has settings and nothing else. */
export interface SettingsStore<Settings extends object> {
  component: Component<object, Settings>
  values: ReadonlyMap<number, Required<Settings>>
}

function defineSettings<Settings extends object>(
  physics: Physics,
  state: FeatureState,
  name: string,
  defaults: Required<Settings>,
  checks: check.Checks<Settings>,
): SettingsStore<Settings> {
  const values = state.map<number, Required<Settings>>()
  const checkSettings = check.settings<Settings>(checks)
  const component = defineComponent<object, Settings, Partial<Settings>>(physics, {
    name,
    live: {},
    check: checkSettings,
    add: (entity) => values.set(entity, defaults),
    set: (entity, settings) => values.set(entity, { ...defaults, ...values.get(entity), ...settings }),
    // Checking makes a deep copy.
    get: (entity) => ({ ...defaults, ...checkSettings(values.get(entity) ?? defaults, name) }),
    remove: (entity) => values.delete(entity),
  })
  return { component, values }
}

export function defineImpactDamage(physics: Physics, state: FeatureState): SettingsStore<ImpactDamageSettings> {
  const { nonNegative } = check
  const ruleChecks = { minImpulse: nonNegative, damagePerImpulse: nonNegative, minSpeed: nonNegative }
  const checkRule = check.settings<DamageRule>(ruleChecks)
  const layers: check.Check<Record<string, DamageRule>> = (value, field) =>
    typeof value === 'object' && value !== null && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).map(([layer, rule]) => [layer, checkRule(rule, `${field}.${layer}`)]))
      : check.refuse(field, 'an object with a rule for each layer', value)
  const defaults = { minImpulse: 0, damagePerImpulse: 1, minSpeed: 0, layers: {}, knockDownImpulse: null }
  const checks = { ...ruleChecks, layers, knockDownImpulse: check.orNull(nonNegative) }
  return defineSettings<ImpactDamageSettings>(physics, state, 'ImpactDamage', defaults, checks)
}

export function defineDamageScale(physics: Physics, state: FeatureState): SettingsStore<DamageScaleSettings> {
  const checks = { taken: check.nonNegative, dealt: check.nonNegative }
  return defineSettings<DamageScaleSettings>(physics, state, 'DamageScale', { taken: 1, dealt: 1 }, checks)
}

/** The damage at a site before it is scaled. */
export function damageBy(settings: Required<ImpactDamageSettings>, site: AttackSite): number {
  const { sourceLayer, cause } = site
  const hasOwnRule = sourceLayer !== null && Object.hasOwn(settings.layers, sourceLayer)
  const rule = hasOwnRule ? { ...settings, ...settings.layers[sourceLayer] } : settings
  if (cause !== 'explosion' && site.approachSpeed < rule.minSpeed) return 0
  return Math.max(site.impulse - rule.minImpulse, 0) * rule.damagePerImpulse
}
