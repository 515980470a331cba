import { getComponent, hasComponent, observe, onRemove } from 'bitecs'
import {
  addImpulse,
  afterContacts,
  type Component,
  type Contact,
  check,
  defineComponent,
  defineRunningState,
  type FeatureState,
  getMassProperties,
  getWorldTransform,
  type IdMultimap,
  isPushable,
  math,
  onDispose,
  type Physics,
  type Plain,
  type Vec3,
  type Vec3Input,
} from '../../api/index.js'
import { type AttackSite, createSite } from './attack.js'
import type { AttackDispatcher } from './attack-dispatcher.js'
import type { DamageReceiver } from './damage-receiver.js'
import type { HealthHandle } from './health.js'

/** What `Hitbox.with` takes. */
export interface HitboxSettings {
  /** Default 0. It needs no `ImpactDamage`. */
  damage?: number
  /** N·s; default 0. */
  impulse?: number
  /** Which way it pushes, in its entity's space. Default `null`: along its swing, or away from it if it is slow. */
  direction?: Vec3Input | null
}

/** The store of `Hitbox`, which makes a sensor attack what it meets. */
export type HitboxComponent = Component<object, HitboxSettings>

/** The running state of a `Hitbox`: what it skips until it is enabled again. */
export interface HitboxRunningState {
  /** The bodies that it has attacked. */
  attacked: number[]
  /** The entities whose `Health` it has hurt. */
  hurt: number[]
}

/** m/s. A hitbox that closes more slowly was switched on over its victim, so the contact's normal says little. */
const SWING_SPEED = 0.5

interface HitboxRecord {
  readonly settings: Readonly<Required<Plain<HitboxSettings>>>
  /** The healths that it has hurt since it was enabled. */
  readonly alreadyHurt: ReadonlySet<HealthHandle>
  readonly stopListening: () => void
}

/** A collider that a hitbox has met in this tick. */
interface PendingSite {
  site: AttackSite
  body: number
}

/** The `Hitbox` component: sensors that attack what they meet, once for each time that they are enabled. */
export class HitboxTable {
  readonly Hitbox: HitboxComponent
  /** In the order of adding, which is the order in which they attack. */
  private readonly records: Map<number, HitboxRecord>
  /** For each hitbox, the bodies that it has attacked since it was enabled. */
  private readonly attacked: IdMultimap
  /** Scratch, by hitbox: the contact listeners fill it, and `attackAll` empties it in the same tick. */
  private readonly pending = new Map<number, PendingSite[]>()

  constructor(
    private readonly physics: Physics,
    state: FeatureState,
    private readonly receiver: DamageReceiver,
    private readonly attacks: AttackDispatcher,
  ) {
    const records = state.map<number, HitboxRecord>()
    const { nonNegative } = check
    this.records = records
    this.attacked = state.multimap()
    this.Hitbox = defineComponent(physics, {
      name: 'Hitbox',
      live: {},
      check: check.settings<Plain<HitboxSettings>>({
        damage: nonNegative,
        impulse: nonNegative,
        direction: check.orNull(check.direction),
      }),
      add: (entity) => this.add(entity),
      set(entity, settings) {
        const record = records.get(entity)
        if (record) records.set(entity, { ...record, settings: { ...record.settings, ...settings } })
      },
      get(entity): HitboxSettings {
        const { direction, ...amounts } = records.get(entity)?.settings ?? {}
        return { ...amounts, direction: direction ? Array.from(direction) : null }
      },
      remove: (entity) => {
        records.get(entity)?.stopListening()
        records.delete(entity)
        this.pending.delete(entity)
        this.clearAttacked(entity)
      },
    })
    const { handles } = receiver.healths
    defineRunningState<HitboxRunningState>(physics, this.Hitbox, {
      layout: { attacked: ['entity'], hurt: ['entity'] },
      read: (entity, isKept) => ({
        attacked: [...this.attacked.get(entity)].filter(isKept),
        hurt: [...(records.get(entity)?.alreadyHurt ?? [])]
          .filter((health) => handles.get(health.entity) === health && isKept(health.entity))
          .map((health) => health.entity),
      }),
      write: (entity, { attacked, hurt }) => {
        const record = records.get(entity)
        const alreadyHurt = new Set(hurt.flatMap((victim) => handles.get(victim) ?? []))
        if (record) records.set(entity, { ...record, alreadyHurt })
        this.clearAttacked(entity)
        this.markAttacked(entity, attacked)
      },
    })
    afterContacts(physics, this.isDue, this.attackAll)
    onDispose(physics, () => records.clear())
    for (const component of [physics.components.Collider, physics.components.Rigidbody]) {
      onDispose(physics, observe(physics.world, onRemove(component), this.forget))
    }
  }

  /** Makes `hitbox`, if it is one, skip `bodies` until it is enabled again. */
  markAttacked(hitbox: number, bodies: readonly number[]): void {
    if (this.records.has(hitbox)) for (const body of bodies) this.attacked.add(hitbox, body)
  }

  private clearAttacked(hitbox: number): void {
    for (const body of this.attacked.get(hitbox)) this.attacked.delete(hitbox, body)
  }

  private add(entity: number): void {
    const added = (contact: Contact): void => {
      const record = this.records.get(entity)
      if (record && contact.self === entity) this.meet(record, contact)
    }
    this.records.set(entity, {
      settings: { damage: 0, impulse: 0, direction: null },
      alreadyHurt: new Set(),
      stopListening: this.physics.addContactListener({ added }, { entity }),
    })
  }

  /** Forgets a removed collider or body, so that the next owner of its id can be attacked. */
  private readonly forget = (entity: number): void => {
    if (!this.attacked.isEmpty) for (const hitbox of this.records.keys()) this.attacked.delete(hitbox, entity)
    for (const [hitbox, met] of this.pending)
      this.pending.set(
        hitbox,
        met.filter(({ site }) => site.collider !== entity),
      )
  }

  private readonly isDue = (): boolean => {
    this.records.forEach(this.resetIfDisabled)
    return this.pending.size > 0
  }

  private readonly resetIfDisabled = (record: HitboxRecord, entity: number): void => {
    if (this.physics.components.Collider.enabled[this.physics.slotOf(entity)] !== 0) return
    // A health can outlive every body through which it was hurt.
    if (record.alreadyHurt.size === 0 && this.attacked.get(entity).size === 0) return
    this.clearAttacked(entity)
    this.records.set(entity, { ...record, alreadyHurt: new Set() })
  }

  private meet(record: HitboxRecord, contact: Contact): void {
    const { physics } = this
    const { self, other, otherBody } = contact
    if (contact.otherRemoved || this.attacked.get(self).has(otherBody) || this.receiver.shareHealth(self, other)) return
    const { Collider } = physics.components
    if (!hasComponent(physics.world, other, Collider) || !hasComponent(physics.world, self, Collider)) return
    const isSensor: boolean = getComponent(physics.world, other, Collider).sensor
    if (isSensor && (this.records.has(other) || !this.attacks.acceptsSensor(other))) return
    const site: AttackSite = {
      ...createSite(physics, 'hitbox', other, math.vec3(...contact.point)),
      source: self,
      sourceBody: contact.selfBody,
      sourceLayer: getComponent(physics.world, self, Collider).layer,
      normal: this.directionOf(record, contact),
      impulse: record.settings.impulse,
      approachSpeed: contact.approachSpeed,
      sourceVelocity: math.vec3(...contact.selfVelocity),
    }
    const met = this.pending.get(self) ?? []
    met.push({ site, body: otherBody })
    this.pending.set(self, met)
  }

  private directionOf({ settings }: HitboxRecord, contact: Contact): Vec3 {
    const { physics } = this
    const { position, rotation } = getWorldTransform(physics, contact.self)
    if (settings.direction) return math.rotate(math.vec3(), rotation, settings.direction)
    const along = math.subtract(math.vec3(), math.vec3(), contact.normal)
    if (contact.approachSpeed >= SWING_SPEED || !isPushable(physics, contact.other)) return along
    const away = math.subtract(position, getMassProperties(physics, contact.other).centerOfMass, position)
    return math.normalize(away) > 0 ? away : along
  }

  private readonly attackAll = (): void => {
    try {
      for (const [entity, record] of this.records) this.attack(entity, record)
    } finally {
      this.pending.clear()
    }
  }

  private attack(entity: number, record: HitboxRecord): void {
    const { physics } = this
    const met = this.pending.get(entity)
    if (!met?.length) return
    // The attack adds to this set, so it must be a new one: saved states share the old.
    const alreadyHurt = new Set(record.alreadyHurt)
    this.records.set(entity, { ...record, alreadyHurt })
    for (const { site, body } of met) {
      if (!this.attacked.get(entity).has(body) && site.impulse > 0 && isPushable(physics, site.collider)) {
        addImpulse(physics, site.collider, math.scale(math.vec3(), site.normal, site.impulse), site.point)
      }
      this.markAttacked(entity, [body])
    }
    const sites = met.map(({ site }) => site)
    this.attacks.launch([{ sites, damageOf: () => record.settings.damage, alreadyHurt }])
  }
}
