import { getComponent, hasComponent, observe, onRemove } from 'bitecs'
import {
  addImpulse,
  afterContacts,
  type Component,
  type Contact,
  check,
  defineComponent,
  getMassProperties,
  getWorldTransform,
  isPushable,
  math,
  onDispose,
  type Physics,
  type Vec3,
  type Vec3Like,
} from '../../api/index.js'
import type { Attacks } from './attacks.js'
import { createStrike, type Strike } from './strike.js'
import type { Wounds } from './wounds.js'

/** What `Hitbox.with` takes. */
export interface HitboxSettings {
  /** Default 0. It needs no `ImpactDamage`. */
  damage?: number
  /** N·s; default 0. */
  impulse?: number
  /** Which way it pushes, in its entity's space. Default `null`: the way that it swings into the body, or else away. */
  direction?: Vec3Like | null
}

/** The store of `Hitbox`, which makes a sensor strike what it meets. */
export type HitboxComponent = Component<object, HitboxSettings>

/** m/s. A hitbox that closes more slowly was switched on over its victim, so the contact's normal says little. */
const SWING_SPEED = 0.5

interface Swing {
  settings: Required<HitboxSettings>
  /** The bodies that it has pushed since it was enabled, and whatever it has hurt. */
  readonly pushed: Set<number>
  readonly spared: Set<object>
  /** What it has met in this tick, each with its body. */
  met: { strike: Strike; body: number }[]
  stop(): void
}

/** Sensors that strike what they meet, once for each time that they are enabled. */
export class Hitboxes {
  readonly Hitbox: HitboxComponent
  private readonly swings = new Map<number, Swing>()
  private hasMet = false

  constructor(
    private readonly physics: Physics,
    private readonly wounds: Wounds,
    private readonly attacks: Attacks,
  ) {
    const { swings } = this
    const { nonNegative } = check
    this.Hitbox = defineComponent(physics, {
      name: 'Hitbox',
      live: {},
      check: check.settings<HitboxSettings>({
        damage: nonNegative,
        impulse: nonNegative,
        direction: check.orNull(check.direction),
      }),
      add: (entity) => this.add(entity),
      set(entity, settings) {
        const swing = swings.get(entity)
        if (swing) swing.settings = { ...swing.settings, ...settings }
      },
      get(entity): HitboxSettings {
        const { direction, ...amounts } = swings.get(entity)?.settings ?? {}
        return { ...amounts, direction: direction ? Array.from(direction) : null }
      },
      remove(entity) {
        swings.get(entity)?.stop()
        swings.delete(entity)
      },
    })
    afterContacts(physics, this.isDue, () => {
      this.hasMet = false
      for (const swing of swings.values()) if (swing.met.length > 0) this.land(swing)
    })
    onDispose(physics, () => swings.clear())
    for (const component of [physics.components.Collider, physics.components.Rigidbody]) {
      onDispose(physics, observe(physics.world, onRemove(component), this.forget))
    }
  }

  /** Counts `bodies` as struck by `hitbox`, if it is one, until it is enabled again. */
  spare(hitbox: number, bodies: readonly number[]): void {
    for (const body of bodies) this.swings.get(hitbox)?.pushed.add(body)
  }

  private add(entity: number): void {
    const meet = (contact: Contact): void => {
      if (contact.self === entity) this.meet(swing, contact)
    }
    const swing: Swing = {
      settings: { damage: 0, impulse: 0, direction: null },
      pushed: new Set(),
      spared: new Set(),
      met: [],
      stop: this.physics.addContactListener({ added: meet }, { entity }),
    }
    this.swings.set(entity, swing)
  }

  /** The next owner of an id has not been struck. */
  private readonly forget = (entity: number): void => {
    for (const swing of this.swings.values()) {
      swing.pushed.delete(entity)
      if (swing.met.length > 0) swing.met = swing.met.filter((met) => met.strike.collider !== entity)
    }
  }

  private readonly isDue = (): boolean => {
    if (this.swings.size > 0) this.swings.forEach(this.rearm)
    return this.hasMet
  }

  private readonly rearm = (swing: Swing, entity: number): void => {
    if (swing.pushed.size === 0 || this.physics.components.Collider.enabled[entity] !== 0) return
    swing.pushed.clear()
    swing.spared.clear()
  }

  private meet(swing: Swing, contact: Contact): void {
    const { physics } = this
    const { self, other, otherBody } = contact
    if (contact.otherRemoved || swing.pushed.has(otherBody) || this.wounds.shareHealth(self, other)) return
    const { Collider } = physics.components
    if (!hasComponent(physics.world, other, Collider) || !hasComponent(physics.world, self, Collider)) return
    const isSensor: boolean = getComponent(physics.world, other, Collider).sensor
    if (isSensor && (this.swings.has(other) || !this.attacks.exposes(other))) return
    const strike: Strike = {
      ...createStrike(physics, 'hitbox', other, math.vec3(...contact.point)),
      source: self,
      sourceBody: contact.selfBody,
      sourceLayer: getComponent(physics.world, self, Collider).layer,
      normal: this.directionOf(swing, contact),
      impulse: swing.settings.impulse,
      approachSpeed: contact.approachSpeed,
      sourceVelocity: math.vec3(...contact.selfVelocity),
    }
    swing.met.push({ strike, body: otherBody })
    this.hasMet = true
  }

  private directionOf({ settings }: Swing, contact: Contact): Vec3 {
    const { physics } = this
    const { position, rotation } = getWorldTransform(physics, contact.self)
    if (settings.direction) return math.rotate(math.vec3(), rotation, settings.direction)
    const along = math.subtract(math.vec3(), math.vec3(), contact.normal)
    if (contact.approachSpeed >= SWING_SPEED || !isPushable(physics, contact.other)) return along
    const away = math.subtract(position, getMassProperties(physics, contact.other).centerOfMass, position)
    return math.normalize(away) > 0 ? away : along
  }

  private land(swing: Swing): void {
    const { physics } = this
    const { met, pushed, spared } = swing
    swing.met = []
    for (const { strike, body } of met) {
      if (!pushed.has(body) && strike.impulse > 0 && isPushable(physics, strike.collider)) {
        addImpulse(physics, strike.collider, math.scale(math.vec3(), strike.normal, strike.impulse), strike.point)
      }
      pushed.add(body)
    }
    const strikes = met.map(({ strike }) => strike)
    this.attacks.launch([{ strikes, damageOf: () => swing.settings.damage, spared }])
  }
}
