import { entityExists, observe, onRemove, removeEntity } from 'bitecs'
import {
  afterContacts,
  afterMoves,
  atTickEnd,
  beforeEngine,
  beforeTicks,
  type Callbacks,
  check,
  createCallbacks,
  defineComponent,
  defineRunningState,
  type FeatureState,
  getChildren,
  isInPrefab,
  math,
  onDispose,
  onOriginShift,
  type Physics,
  PhysicsError,
  reportError,
  reserveLayers,
  type Vec3,
} from '../../api/index.js'
import { type Blueprint, copyDefinition } from './blueprint.js'
import {
  type CheckedRagdoll,
  createRagdollCheck,
  DEFAULT_RAGDOLL,
  DEFAULT_RAGDOLL_PART,
  layersOf,
  type RagdollChange,
  type RagdollComponent,
  type RagdollPartComponent,
  type RagdollPartSettings,
  type RagdollSettings,
  type RagdollState,
  type RagdollValues,
} from './ragdoll.js'
import { RagdollInstance } from './ragdoll-instance.js'
import { Rig } from './rig.js'
import { checkFit, createBlankState, createLayout, type RagdollRunningState } from './running-state.js'
import { RagdollStorage } from './storage.js'
import { fromNames, keepNames, type Strengths, toNames } from './strengths.js'
import type { Interval } from './velocity-tracker.js'

/** An entity's `Ragdoll`. A change replaces the whole record. */
interface RagdollRecord {
  readonly values: RagdollValues
  readonly blueprint: Blueprint | undefined
  /** Made when it is first needed, since the parts of a copy or a loaded scene may come after the component. */
  readonly instance: RagdollInstance | undefined
  readonly startsLimp: boolean
  readonly startsPowered: Strengths | undefined
  /** The state that it is to be built with, if its parts are there already. */
  readonly resumed: RagdollRunningState | undefined
  /** What `onRagdollChange` last reported. */
  readonly announced: Readonly<Pick<RagdollChange, 'state' | 'hitboxes'>>
  readonly releaseLayers: (() => void) | undefined
}

const NEW_RECORD: RagdollRecord = {
  values: DEFAULT_RAGDOLL,
  blueprint: undefined,
  instance: undefined,
  startsLimp: false,
  startsPowered: undefined,
  resumed: undefined,
  announced: { state: null, hitboxes: false },
  releaseLayers: undefined,
}

/** All the ragdolls of one `physics`. Its maps are keyed by entity. */
export class RagdollTable {
  readonly Ragdoll: RagdollComponent
  readonly RagdollPart: RagdollPartComponent
  readonly changeCallbacks: Callbacks<RagdollChange>
  private readonly storage: RagdollStorage
  private readonly records: Map<number, RagdollRecord>
  /** The ragdolls that wait for their parts, in the order in which they are to be built. */
  private readonly unbuilt: Map<number, true>
  /** The ragdolls of which the game has removed or stripped a part or a joint, in the order in which they are to be rebuilt. */
  private readonly incomplete: Map<number, true>
  private readonly partSettings: Map<number, Readonly<RagdollPartSettings>>
  /** The ragdoll of each part and joint. */
  private readonly owners: Map<number, number>
  /** Scratch: the ragdolls that this tick advances. */
  private readonly busy: number[] = []
  /** Scratch: those that it drives. */
  private readonly powered: RagdollInstance[] = []
  private isDisposed = false

  constructor(
    private readonly physics: Physics,
    state: FeatureState,
  ) {
    this.changeCallbacks = createCallbacks(physics, 'onRagdollChange', (change) => change.entity)
    this.storage = new RagdollStorage(state)
    this.records = state.map()
    this.unbuilt = state.map()
    this.incomplete = state.map()
    this.partSettings = state.map()
    this.owners = state.map()
    const { records, partSettings } = this
    this.Ragdoll = defineComponent(physics, {
      name: 'Ragdoll',
      live: {},
      check: createRagdollCheck(),
      add: (entity) => records.set(entity, NEW_RECORD),
      set: (entity, settings) => this.set(entity, settings),
      get: (entity) => this.get(entity),
      remove: (entity) => this.remove(entity),
    })
    defineRunningState<RagdollRunningState>(physics, this.Ragdoll, {
      layout: createLayout(),
      read: (entity, isKept) => {
        const running = this.readState(entity)
        return { ...running, ground: running.ground.filter(isKept) }
      },
      write: (entity, running) => this.writeState(entity, running),
    })
    this.RagdollPart = defineComponent(physics, {
      name: 'RagdollPart',
      live: {},
      check: check.settings<RagdollPartSettings>({ name: check.name, joint: check.boolean }),
      add: (entity) => partSettings.set(entity, DEFAULT_RAGDOLL_PART),
      set: (entity, settings) => partSettings.set(entity, { ...partSettings.get(entity), ...settings }),
      get: (entity): RagdollPartSettings => ({ ...partSettings.get(entity) }),
      remove: (entity) => this.removeMember(entity),
    })
    beforeTicks(physics, (seconds) => {
      this.buildWaiting()
      this.trackVelocities('frame', seconds)
    })
    beforeEngine(physics, this.findPowered, (dt) => {
      for (const instance of this.powered) instance.drive(dt)
    })
    onOriginShift(physics, (offset, isRestore) => {
      if (!isRestore) this.shift(offset)
    })
    afterMoves(physics, this.notePowered, () => {})
    afterContacts(physics, this.findBusy, (dt) => this.advanceBusy(dt))
    // What a tick leaves to be built cannot wait for the next frame, which may be several ticks away.
    atTickEnd(physics, this.trackUnlessWaiting, (dt) => {
      this.buildWaiting()
      this.trackVelocities('tick', dt)
    })
    const { Transform, Collider, Rigidbody, Joint } = physics.components
    for (const component of [Transform, Collider, Rigidbody, Joint]) {
      onDispose(physics, observe(physics.world, onRemove(component), this.markIncomplete))
    }
    onDispose(physics, () => {
      this.isDisposed = true
    })
  }

  /** The ragdoll of an entity, if it has one that can be simulated. Builds it if that is still to do. */
  find(entity: number): RagdollInstance | undefined {
    if (this.incomplete.has(entity)) this.invalidate(entity)
    if (this.unbuilt.has(entity)) this.build(entity)
    return this.records.get(entity)?.instance
  }

  /** As `find`, but it builds nothing. */
  findBuilt(entity: number): RagdollInstance | undefined {
    return this.incomplete.has(entity) ? undefined : this.records.get(entity)?.instance
  }

  findByPart(part: number): RagdollInstance | undefined {
    return this.findBuilt(this.owners.get(part) ?? 0)
  }

  require(entity: number, call: string): RagdollInstance {
    const instance = this.find(entity)
    if (instance) return instance
    const message = `${call} needs an entity that has a Ragdoll with a definition and is no prefab`
    const code = typeof entity === 'number' && entityExists(this.physics.world, entity) ? 'no-body' : 'no-entity'
    throw new PhysicsError(code, message, { field: `${call}: entity`, value: entity, entity })
  }

  /** Values of which one is replaced whenever the settings of a ragdoll change. */
  sourcesOf(entity: number): unknown[] {
    const record = this.records.get(entity)
    return [record, record?.instance?.state, record?.instance?.strengths, record?.instance?.reaction]
  }

  /** The ragdolls of an entity and of all below it. */
  findBelow(entity: number): RagdollInstance[] {
    const instance = this.find(entity)
    return instance ? [instance] : getChildren(this.physics, entity).flatMap((child) => this.findBelow(child))
  }

  /** Runs the `onRagdollChange` callbacks if the ragdoll has changed since they last ran for it. */
  announce(entity: number): void {
    const record = this.records.get(entity)
    if (!record?.instance) return
    const { instance } = record
    this.notify(entity, record, instance.state, !instance.isSimulated && record.values.hitboxes)
    // A callback may have removed or replaced it.
    if (this.records.get(entity)?.instance === instance) instance.updateEntityCollider()
  }

  /** Replaces an entity's record, if it still has one. */
  private update(entity: number, changes: Partial<RagdollRecord>): void {
    const record = this.records.get(entity)
    if (record) this.records.set(entity, { ...record, ...changes })
  }

  private readonly valuesOf = (entity: number): RagdollValues => (this.records.get(entity) ?? NEW_RECORD).values

  private set(entity: number, { definition, limp, powered, ...values }: Partial<CheckedRagdoll>): void {
    const blueprint = definition ?? this.records.get(entity)?.blueprint
    const strengths = powered ? fromNames(check.required(blueprint, 'Ragdoll.definition'), powered) : undefined
    if (values.whileAnimated || values.whileLimp) this.reserveLayers(entity, { ...this.valuesOf(entity), ...values })
    // A change applies to the ragdoll as it was saved.
    if (this.records.get(entity)?.resumed) this.find(entity)
    this.update(entity, { values: { ...this.valuesOf(entity), ...values } })
    const names = definition && this.get(entity).powered
    if (definition) this.update(entity, { blueprint: definition, resumed: undefined })
    if (definition || this.incomplete.has(entity)) this.invalidate(entity)
    if (definition) this.update(entity, { startsPowered: names ? keepNames(definition, names) : undefined })
    const instance = this.records.get(entity)?.instance
    if (!instance) {
      if (limp !== undefined) this.update(entity, { startsLimp: limp })
      if (powered !== undefined) this.update(entity, { startsPowered: strengths })
      return
    }
    if (limp === true && instance.state !== 'limp') instance.goLimp()
    else if (strengths && limp !== true) {
      if (instance.state === 'powered' && Object.keys(values).length > 0) instance.configure()
      instance.setStrengths(strengths)
    } else if (limp === false && instance.state === 'limp') instance.recover(0)
    else if (powered === null && instance.state === 'powered') instance.recover(0)
    else instance.configure()
    this.announce(entity)
  }

  /** One layer too many is refused now, and not when the ragdoll goes limp. */
  private reserveLayers(entity: number, values: RagdollValues): void {
    const releaseLayers = reserveLayers(this.physics, layersOf(values), "Ragdoll's layer")
    this.records.get(entity)?.releaseLayers?.()
    this.update(entity, { releaseLayers })
  }

  private get(entity: number): RagdollSettings {
    const record = this.records.get(entity)
    if (!record) return {}
    const { values, blueprint, instance, startsLimp, startsPowered } = record
    const strengths = instance ? (instance.state === 'powered' ? instance.presentStrengths : undefined) : startsPowered
    const copyFilter = ({ layer, collidesWith, ignores }: RagdollValues['whileLimp']) => ({
      layer,
      collidesWith: collidesWith && [...collidesWith],
      ignores: ignores && [...ignores],
    })
    return {
      ...values,
      ...(blueprint && { definition: copyDefinition(blueprint) }),
      whileAnimated: copyFilter(values.whileAnimated),
      whileLimp: copyFilter(values.whileLimp),
      limp: instance ? instance.state === 'limp' : startsLimp,
      powered: blueprint && strengths ? toNames(blueprint, strengths) : null,
    }
  }

  private shift(offset: Readonly<Vec3>): void {
    for (const [entity, { instance, resumed }] of this.records) {
      instance?.shift(offset)
      if (!resumed) continue
      const position = math.subtract(math.vec3(), resumed.frame.position, offset)
      this.update(entity, { resumed: { ...resumed, frame: { ...resumed.frame, position } } })
    }
  }

  private readState(entity: number): RagdollRunningState {
    const record = this.records.get(entity)
    if (record?.resumed) return { ...record.resumed }
    return record?.instance && !this.incomplete.has(entity) ? record.instance.readState() : createBlankState()
  }

  private writeState(entity: number, state: RagdollRunningState): void {
    const record = this.records.get(entity)
    if (!record?.blueprint || !state.built) return
    checkFit(state, record.blueprint.definition.parts.length)
    const { instance } = record
    if (instance) instance.writeState(state, instance.state === 'limp')
    else this.update(entity, { resumed: state })
    this.announce(entity)
  }

  private remove(entity: number): void {
    const record = this.records.get(entity)
    if (!record) return
    record.releaseLayers?.()
    this.records.delete(entity)
    this.unbuilt.delete(entity)
    // A callback may give this id to a new ragdoll in the middle of `advanceBusy`.
    if (this.busy.includes(entity)) this.busy[this.busy.indexOf(entity)] = 0
    if (this.isDisposed) return
    this.dismantle(entity, record.instance)
    this.notify(entity, record, null, false)
  }

  private build(entity: number): void {
    const { physics } = this
    const record = this.records.get(entity)
    if (!record?.blueprint || !this.canBuild(entity)) return
    this.unbuilt.delete(entity)
    const rig = new Rig(physics, this.RagdollPart, entity, record.blueprint)
    const instance = new RagdollInstance(physics, this.storage, rig, this.valuesOf)
    this.update(entity, { instance, resumed: undefined })
    for (const member of rig.members) this.owners.set(member, entity)
    if (record.resumed && rig.isAdopted) instance.writeState(record.resumed, record.startsLimp)
    else if (record.startsLimp) {
      if (rig.isAdopted && instance.hasDynamicParts) instance.resumeLimp()
      else instance.goLimp()
    } else if (!record.startsPowered) instance.configure()
    else if (rig.isAdopted) instance.resumePowered(record.startsPowered)
    else instance.setStrengths(record.startsPowered)
    this.announce(entity)
  }

  /** Removes a ragdoll's parts and joints. */
  private dismantle(entity: number, instance: RagdollInstance | undefined): void {
    this.incomplete.delete(entity)
    if (!instance) return
    this.update(entity, {
      instance: undefined,
      startsLimp: instance.state === 'limp',
      startsPowered: instance.strengths,
    })
    for (const member of instance.rig.members.reverse()) {
      if (this.owners.get(member) !== entity) continue
      this.owners.delete(member)
      removeEntity(this.physics.world, member)
    }
    instance.updateEntityCollider(false)
    instance.release()
  }

  /** Dismantles a ragdoll, to be built again when it is next needed. */
  private invalidate(entity: number): void {
    this.dismantle(entity, this.records.get(entity)?.instance)
    const record = this.records.get(entity)
    if (!record) return
    this.unbuilt.set(entity, true)
    this.notify(entity, record, null, false)
  }

  private removeMember(member: number): void {
    this.markIncomplete(member)
    this.partSettings.delete(member)
    this.owners.delete(member)
  }

  private readonly markIncomplete = (member: number): void => {
    const owner = this.owners.get(member)
    if (owner !== undefined) this.incomplete.set(owner, true)
  }

  private notify(entity: number, { announced }: RagdollRecord, state: RagdollState | null, hitboxes: boolean): void {
    if (announced.state === state && announced.hitboxes === hitboxes) return
    this.update(entity, { announced: { state, hitboxes } })
    this.changeCallbacks.run({ entity, state, previous: announced.state, hitboxes })
  }

  private buildWaiting(): void {
    this.incomplete.forEach(this.tryToBuild)
    this.unbuilt.forEach(this.tryToBuild)
  }

  private readonly tryToBuild = (_: true, entity: number): void => {
    try {
      this.find(entity)
    } catch (thrown) {
      reportError(this.physics, thrown, entity)
    }
  }

  private canBuild(entity: number): boolean {
    return this.records.get(entity)?.blueprint !== undefined && !isInPrefab(this.physics, entity)
  }

  /** Returns whether a ragdoll waits to be built. */
  private readonly trackUnlessWaiting = (dt: number): boolean => {
    for (const entity of this.unbuilt.keys()) if (this.canBuild(entity)) return true
    if (this.incomplete.size > 0) return true
    this.trackVelocities('tick', dt)
    return false
  }

  private trackVelocities(interval: Interval, seconds: number): void {
    for (const { instance } of this.records.values()) {
      if (!instance || instance.state === 'limp' || this.incomplete.has(instance.rig.entity)) continue
      instance.velocityTracker.sample(interval, seconds)
    }
  }

  private readonly findPowered = (): boolean => {
    this.powered.length = 0
    for (const { instance } of this.records.values()) {
      if (instance?.state === 'powered' && !this.incomplete.has(instance.rig.entity)) this.powered.push(instance)
    }
    return this.powered.length > 0
  }

  /** It writes no live field, so it always says that nothing is due. */
  private readonly notePowered = (): boolean => {
    if (this.powered.length === 0 || !this.findPowered()) return false
    for (const instance of this.powered) instance.power.drive.noteReference()
    return false
  }

  private readonly findBusy = (dt: number): boolean => {
    this.busy.length = 0
    for (const { instance } of this.records.values()) {
      if (!instance) continue
      const { entity } = instance.rig
      instance.animation.passTime(dt)
      if (!this.incomplete.has(entity) && instance.isBusy) this.busy.push(entity)
    }
    return this.busy.length > 0
  }

  private advanceBusy(dt: number): void {
    for (const entity of this.busy) {
      const record = this.records.get(entity)
      if (!record?.instance || this.incomplete.has(entity)) continue
      record.instance.advance(dt)
      if (record.instance.state !== record.announced.state) this.announce(entity)
    }
  }
}
