import { addComponent, getComponent, hasComponent, removeComponent, removeEntity } from 'bitecs'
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
import { breakLocally } from './break-locally.js'
import { DebrisTable } from './debris.js'
import {
  type BreakEvent,
  checkDestructible,
  DEFAULTS,
  type DestructibleComponent,
  type DestructibleSettings,
  type ShatterEvent,
} from './destructible.js'
import { PieceTable } from './piece-table.js'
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
  readonly pieces: PieceTable
  readonly onBreak: Callbacks<BreakEvent>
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
    this.pieces = new PieceTable(physics, state)
    this.onBreak = createCallbacks(physics, 'onBreak', (event) => event.entity)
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
      this.onBreak.clear()
      this.onShatter.clear()
    })
  }

  settingsOf(entity: number): DestructibleRecord['settings'] | undefined {
    return this.records.get(entity)?.settings
  }

  concerns(collider: number): boolean {
    return this.settingsOf(this.pieces.wholeOf(collider))?.broken === false
  }

  acceptsSensor(sensor: number): boolean {
    return this.settingsOf(sensor)?.broken === false
  }

  /** Pieces that are flying apart do not hurt or break each other. */
  cancels({ collider, sourceBody }: BreakSite): boolean {
    return sourceBody !== null && this.debris.areParting(sourceBody, bodyOf(this.physics, collider))
  }

  plan(attacks: readonly Attack[]): (() => void)[] {
    return attacks.flatMap(({ sites }) => Array.from(this.strongestOf(sites), (entry) => this.planBreak(...entry)))
  }

  /** Returns the pieces that are freed: none if it has shattered before, or is no destructible. */
  shatter(entity: number, site: BreakSite, isLocal = true): number[] {
    const { physics, debris } = this
    const settings = this.settingsOf(entity)
    if (!settings || settings.broken) return []
    const radius = isLocal && !this.pieces.isStanding(entity) ? settings.radius : null
    if (radius === null && !this.pieces.hasStanding(entity)) {
      return this.announce(entity, site, breakApart(physics, debris, site, entity, settings), [])
    }
    const { pieces, chunks } = breakLocally(physics, this, site, entity, { ...settings, radius })
    if (pieces.length === 0) return []
    // Through bitECS, so that those who draw it hear of this as they do when a network state says so.
    if (!settings.damaged) addComponent(physics.world, entity, this.Destructible.with({ damaged: true }))
    return this.announce(entity, site, pieces, chunks)
  }

  readonly shatterByDeath = (death: AttackSite & { entity: number }): void => {
    const { entity } = death
    if (this.records.has(entity) && !isInPrefab(this.physics, entity)) this.shatter(entity, death, false)
  }

  /** Tells of a break, and of the whole's end if it has no pieces left. Returns `pieces`. */
  private announce(entity: number, site: BreakSite, pieces: number[], chunks: number[]): number[] {
    const { cause, source, point, impulse } = site
    const describe = (): ShatterEvent => ({
      entity,
      pieces: [...pieces],
      cause,
      source,
      point: math.vec3(...point),
      impulse,
    })
    const serial = this.records.get(entity)?.serial
    // The debris budget may have removed it, with what it lay below.
    const isEnd = serial === undefined || !this.pieces.hasStanding(entity)
    if (isEnd) this.set(entity, { broken: true })
    this.onBreak.run({ ...describe(), chunks })
    if (isEnd) this.onShatter.run(describe())
    if (isEnd && this.records.get(entity)?.serial === serial) this.clearAway(entity)
    return pieces
  }

  /** A body that was nothing but its pieces would fall for ever without them. */
  private clearAway(entity: number): void {
    const { world, components } = this.physics
    if (!this.settingsOf(entity)?.damaged || hasComponent(world, entity, components.Collider)) return
    if (hasComponent(world, entity, this.debris.Debris)) removeEntity(world, entity)
    else removeComponent(world, entity, components.Rigidbody)
  }

  /** For each whole that an attack breaks, the site where it is strongest. */
  private strongestOf(sites: readonly AttackSite[]): Map<number, AttackSite> {
    const strongest = new Map<number, AttackSite>()
    for (const site of sites) {
      const whole = this.pieces.wholeOf(site.collider)
      const least = strongest.get(whole)?.impulse ?? this.settingsOf(whole)?.minImpulse ?? Number.POSITIVE_INFINITY
      if (site.impulse > least) strongest.set(whole, site)
    }
    return strongest
  }

  private planBreak(whole: number, site: AttackSite): () => void {
    const serial = this.records.get(whole)?.serial
    return () => {
      if (this.records.get(whole)?.serial === serial) this.shatter(whole, site)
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
    if (settings.radius) this.unprepared.set(entity, true)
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

  /** Whether its pieces take its place before any break. A sensor waits, and so does what is itself a piece. */
  private standsAsPieces(entity: number): boolean {
    const { world, components } = this.physics
    const { radius, broken } = this.settingsOf(entity) ?? DEFAULTS
    if (radius === null || broken || this.pieces.isStanding(entity)) return false
    if (this.pieces.hasStanding(entity) || !hasComponent(world, entity, components.Collider)) return true
    const { enabled, sensor } = getComponent(world, entity, components.Collider)
    return enabled && !sensor
  }

  /** Finds ahead of time which pieces overlap or touch. That is the slowest part of a break, and core caches the answer. */
  private readonly prepare = (): void => {
    const { physics, unprepared } = this
    for (const entity of unprepared.keys()) {
      unprepared.delete(entity)
      if (isInPrefab(physics, entity)) continue
      try {
        const children = getChildren(physics, entity)
        if (children.length > 0 && this.standsAsPieces(entity)) this.pieces.assemble(entity)
        else
          findOverlaps(
            physics,
            children.flatMap((piece) => collidersOf(physics, piece)),
          )
      } catch (thrown) {
        reportError(physics, thrown, entity)
      }
    }
  }
}
