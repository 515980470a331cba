import { getComponent, hasComponent } from 'bitecs'
import {
  afterContacts,
  type Contact,
  defineComponent,
  findOverlaps,
  getChildren,
  isInPrefab,
  math,
  onDispose,
  type Physics,
  reportError,
} from '../../api/index.js'
import { type Attack, bodyOf, createStrike, Listeners, type Strike, type Target } from '../damage/extension.js'
import { breakApart } from './break-apart.js'
import { DebrisPool } from './debris.js'
import {
  checkDestructible,
  DEFAULTS,
  type DestructibleComponent,
  type DestructibleSettings,
  type ShatterEvent,
} from './destructible.js'
import { collidersOf } from './pieces.js'
import type { Breaking } from './scatter.js'

interface Whole {
  readonly entity: number
  settings: Required<DestructibleSettings>
  stopListening(): void
}

/** Decides when destructibles break. */
export class Wholes implements Target {
  readonly Destructible: DestructibleComponent
  readonly debris: DebrisPool
  readonly onShatter: Listeners<ShatterEvent>
  readonly ofEntity = new Map<number, Whole>()
  /** Those whose pieces have not been looked at yet. */
  private readonly unprepared = new Set<number>()

  constructor(private readonly physics: Physics) {
    const { ofEntity, unprepared } = this
    this.debris = new DebrisPool(physics)
    this.onShatter = new Listeners(physics, 'onShatter')
    this.Destructible = defineComponent(physics, {
      name: 'Destructible',
      live: {},
      check: checkDestructible,
      add: (entity) => this.add(entity),
      set(entity, settings) {
        const whole = ofEntity.get(entity)
        if (whole) whole.settings = { ...whole.settings, ...settings }
      },
      get: (entity) => checkDestructible(ofEntity.get(entity)?.settings ?? DEFAULTS, 'Destructible'),
      remove(entity) {
        ofEntity.get(entity)?.stopListening()
        ofEntity.delete(entity)
        unprepared.delete(entity)
      },
    })
    afterContacts(physics, () => unprepared.size > 0, this.prepare)
    onDispose(physics, () => {
      ofEntity.clear()
      this.onShatter.clear()
    })
  }

  concerns(collider: number): boolean {
    return this.ofEntity.get(collider)?.settings.broken === false
  }

  exposes(sensor: number): boolean {
    return this.concerns(sensor)
  }

  /** Pieces that are flying apart do not hurt or break each other. */
  excuses({ collider, sourceBody }: Breaking): boolean {
    return sourceBody !== null && this.debris.areParting(sourceBody, bodyOf(this.physics, collider))
  }

  plan({ strikes }: Attack): (() => void)[] {
    return strikes.flatMap((strike) => {
      const whole = this.ofEntity.get(strike.collider)
      const minImpulse = whole?.settings.minImpulse ?? null
      return whole && minImpulse !== null && strike.impulse > minImpulse ? [() => this.shatter(whole, strike)] : []
    })
  }

  /** Returns the pieces: none if it has broken before, or is gone. */
  shatter(whole: Whole, strike: Breaking): number[] {
    const { entity, settings } = whole
    if (this.ofEntity.get(entity) !== whole || settings.broken) return []
    const pieces = breakApart(this.physics, this.debris, strike, entity, settings)
    whole.settings = { ...settings, broken: true }
    const { cause, source, point, impulse } = strike
    this.onShatter.tell({ entity, pieces: [...pieces], cause, source, point: math.vec3(...point), impulse })
    return pieces
  }

  readonly shatterByDeath = (death: Strike & { entity: number }): void => {
    const whole = this.ofEntity.get(death.entity)
    if (whole && !isInPrefab(this.physics, death.entity)) this.shatter(whole, death)
  }

  private add(entity: number): void {
    const added = (contact: Contact): void => {
      if (contact.sensor && contact.self === entity && !contact.otherRemoved) this.enter(whole, contact)
    }
    const whole: Whole = {
      entity,
      settings: DEFAULTS,
      stopListening: this.physics.addContactListener({ added }, { entity }),
    }
    this.ofEntity.set(entity, whole)
    this.unprepared.add(entity)
  }

  private enter(whole: Whole, contact: Contact): void {
    const { physics } = this
    const { Collider } = physics.components
    const { other, otherLayer } = contact
    const { brokenBy, broken } = whole.settings
    if (broken || (brokenBy && !brokenBy.includes(otherLayer))) return
    if (!hasComponent(physics.world, other, Collider) || getComponent(physics.world, other, Collider).sensor) return
    // Nothing has stopped it, so it meets the pieces head-on, whichever way the sensor's surface faces.
    const normal = math.subtract(math.vec3(), contact.otherVelocity, contact.selfVelocity)
    const entry: Breaking = {
      ...createStrike(physics, 'blow', whole.entity, math.vec3(...contact.point)),
      cause: 'entry',
      source: other,
      sourceBody: contact.otherBody,
      sourceLayer: otherLayer,
      approachSpeed: math.normalize(normal),
      normal,
      sourceVelocity: math.vec3(...contact.otherVelocity),
    }
    if (!this.excuses(entry)) this.shatter(whole, entry)
  }

  /** Finding which pieces overlap is the slowest part of a break, and the answer is remembered. */
  private readonly prepare = (): void => {
    const { physics, unprepared } = this
    for (const entity of unprepared) {
      unprepared.delete(entity)
      if (isInPrefab(physics, entity)) continue
      try {
        findOverlaps(
          physics,
          getChildren(physics, entity).flatMap((piece) => collidersOf(physics, piece)),
        )
      } catch (thrown) {
        reportError(physics, thrown, entity)
      }
    }
  }
}
