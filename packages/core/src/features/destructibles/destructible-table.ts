import { getComponent, hasComponent } from 'bitecs'
import {
  afterContacts,
  type Callbacks,
  type Contact,
  createCallbacks,
  defineComponent,
  type FeatureState,
  findOverlaps,
  getChildren,
  isInPrefab,
  math,
  onDispose,
  type Physics,
  reportError,
  type Scalar,
} from '../../api/index.js'
import { type Attack, type AttackReceiver, type AttackSite, bodyOf, createSite } from '../damage/extension.js'
import { breakApart } from './break-apart.js'
import { DebrisTable } from './debris.js'
import {
  checkDestructible,
  DEFAULTS,
  type DestructibleComponent,
  type DestructibleSettings,
  type ShatterEvent,
} from './destructible.js'
import { collidersOf } from './pieces.js'
import type { BreakSite } from './scatter.js'

interface DestructibleRecord {
  /** Tells this `Destructible` from a later one on the same entity id. */
  readonly serial: number
  readonly settings: Readonly<Required<DestructibleSettings>>
  readonly stopListening: () => void
}

/** The `Destructible` component: it decides when each one breaks. */
export class DestructibleTable implements AttackReceiver {
  readonly Destructible: DestructibleComponent
  readonly debris: DebrisTable
  readonly onShatter: Callbacks<ShatterEvent>
  private readonly records: Map<number, DestructibleRecord>
  private readonly lastSerial: Scalar
  /** The entities that `prepare` has yet to see, in the order of adding. */
  private readonly unprepared: Map<number, true>

  constructor(
    private readonly physics: Physics,
    state: FeatureState,
  ) {
    this.records = state.map()
    this.lastSerial = state.scalar()
    this.unprepared = state.map()
    const { records, unprepared } = this
    this.debris = new DebrisTable(physics, state)
    this.onShatter = createCallbacks(physics, 'onShatter', (event) => event.entity)
    this.Destructible = defineComponent(physics, {
      name: 'Destructible',
      live: {},
      check: checkDestructible,
      add: (entity) => this.add(entity),
      set: (entity, settings) => this.set(entity, settings),
      get: (entity) => checkDestructible(this.settingsOf(entity) ?? DEFAULTS, 'Destructible'),
      remove(entity) {
        records.get(entity)?.stopListening()
        records.delete(entity)
        unprepared.delete(entity)
      },
    })
    afterContacts(physics, () => unprepared.size > 0, this.prepare)
    onDispose(physics, () => {
      records.clear()
      this.onShatter.clear()
    })
  }

  settingsOf(entity: number): DestructibleRecord['settings'] | undefined {
    return this.records.get(entity)?.settings
  }

  concerns(collider: number): boolean {
    return this.settingsOf(collider)?.broken === false
  }

  acceptsSensor(sensor: number): boolean {
    return this.concerns(sensor)
  }

  /** Pieces that are flying apart do not hurt or break each other. */
  cancels({ collider, sourceBody }: BreakSite): boolean {
    return sourceBody !== null && this.debris.areParting(sourceBody, bodyOf(this.physics, collider))
  }

  plan(attacks: readonly Attack[]): (() => void)[] {
    return attacks.flatMap(({ sites }) => sites.flatMap((site) => this.planBreak(site) ?? []))
  }

  /** Returns the pieces: none if it has broken before, or is no destructible. */
  shatter(entity: number, site: BreakSite): number[] {
    const settings = this.settingsOf(entity)
    if (!settings || settings.broken) return []
    const pieces = breakApart(this.physics, this.debris, site, entity, settings)
    this.set(entity, { broken: true })
    const { cause, source, point, impulse } = site
    this.onShatter.run({ entity, pieces: [...pieces], cause, source, point: math.vec3(...point), impulse })
    return pieces
  }

  readonly shatterByDeath = (death: AttackSite & { entity: number }): void => {
    if (this.records.has(death.entity) && !isInPrefab(this.physics, death.entity)) this.shatter(death.entity, death)
  }

  private planBreak(site: AttackSite): (() => void) | undefined {
    const record = this.records.get(site.collider)
    const isStrongEnough = site.impulse > (record?.settings.minImpulse ?? Number.POSITIVE_INFINITY)
    if (!record || !isStrongEnough) return undefined
    return () => {
      if (this.records.get(site.collider)?.serial === record.serial) this.shatter(site.collider, site)
    }
  }

  private add(entity: number): void {
    const added = (contact: Contact): void => {
      const hasEntered = contact.sensor && !contact.resumed && !contact.otherRemoved
      if (hasEntered && contact.self === entity) this.shatterByEntry(entity, contact)
    }
    this.records.set(entity, {
      serial: ++this.lastSerial.value,
      settings: DEFAULTS,
      stopListening: this.physics.addContactListener({ added }, { entity }),
    })
    this.unprepared.set(entity, true)
  }

  private set(entity: number, settings: DestructibleSettings): void {
    const record = this.records.get(entity)
    if (record) this.records.set(entity, { ...record, settings: { ...record.settings, ...settings } })
  }

  private shatterByEntry(entity: number, contact: Contact): void {
    const { physics } = this
    const { Collider } = physics.components
    const { other, otherLayer } = contact
    const { brokenBy, broken } = this.settingsOf(entity) ?? DEFAULTS
    if (broken || (brokenBy && !brokenBy.includes(otherLayer))) return
    if (!hasComponent(physics.world, other, Collider) || getComponent(physics.world, other, Collider).sensor) return
    // The normal is the direction of travel, since a sensor's surface deflects nothing.
    const normal = math.subtract(math.vec3(), contact.otherVelocity, contact.selfVelocity)
    const entry: BreakSite = {
      ...createSite(physics, 'blow', entity, math.vec3(...contact.point)),
      cause: 'entry',
      source: other,
      sourceBody: contact.otherBody,
      sourceLayer: otherLayer,
      approachSpeed: math.normalize(normal),
      normal,
      sourceVelocity: math.vec3(...contact.otherVelocity),
    }
    if (!this.cancels(entry)) this.shatter(entity, entry)
  }

  /** Finds ahead of time which pieces overlap. That is the slowest part of a break, and core caches the answer. */
  private readonly prepare = (): void => {
    const { physics, unprepared } = this
    for (const entity of unprepared.keys()) {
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
