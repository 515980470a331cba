import { entityExists, removeEntity } from 'bitecs'
import {
  afterContacts,
  check,
  defineComponent,
  getChildren,
  isInPrefab,
  onDispose,
  onFrame,
  onRenderTransforms,
  type Physics,
  PhysicsError,
  reportError,
} from '../../api/index.js'
import { type Blueprint, copyDefinition } from './blueprint.js'
import { Doll } from './doll.js'
import {
  type CheckedRagdoll,
  createRagdollCheck,
  DEFAULT_RAGDOLL,
  type RagdollChange,
  type RagdollComponent,
  type RagdollPartComponent,
  type RagdollPartSettings,
  type RagdollSettings,
  type RagdollState,
  type RagdollValues,
} from './ragdoll.js'
import { Rig } from './rig.js'

/** An entity's `Ragdoll`. */
interface Entry {
  readonly entity: number
  values: RagdollValues
  blueprint?: Blueprint
  /** Made when it is first needed, since the parts of a copy or a loaded scene may come after the component. */
  doll?: Doll
  startsLimp: boolean
  /** What the listeners last heard. */
  told: Omit<RagdollChange, 'entity' | 'previous'>
}

const NOTHING_TOLD = { state: null, hitboxes: false }

/** All the ragdolls of one `physics`. */
export class Troupe {
  readonly Ragdoll: RagdollComponent
  readonly RagdollPart: RagdollPartComponent
  readonly listeners = new Set<{ callback: (change: RagdollChange) => void }>()
  private readonly entries = new Map<number, Entry>()
  private readonly unbuilt = new Set<Entry>()
  private readonly marks = new Map<number, Required<RagdollPartSettings>>()
  /** The ragdoll of each part and joint. */
  private readonly owners = new Map<number, Entry>()
  /** Ragdolls that have lost a part or a joint to the game. */
  private readonly broken = new Set<Entry>()
  private readonly busy: Entry[] = []
  private seconds = 0.5
  private isDisposed = false

  constructor(private readonly physics: Physics) {
    this.Ragdoll = defineComponent(physics, {
      name: 'Ragdoll',
      live: {},
      check: createRagdollCheck(physics),
      add: (entity) =>
        this.entries.set(entity, { entity, values: DEFAULT_RAGDOLL, startsLimp: false, told: NOTHING_TOLD }),
      set: (entity, settings) => this.set(entity, settings),
      get: (entity) => this.get(entity),
      remove: (entity) => this.remove(entity),
    })
    this.RagdollPart = defineComponent(physics, {
      name: 'RagdollPart',
      live: {},
      check: check.settings<RagdollPartSettings>({ name: check.name, joint: check.boolean }),
      add: (entity) => this.marks.set(entity, { name: 'part', joint: false }),
      set: (entity, settings) => Object.assign(this.marks.get(entity) ?? {}, settings),
      get: (entity): RagdollPartSettings => ({ ...this.marks.get(entity) }),
      remove: (entity) => this.loseMember(entity),
    })
    onFrame(physics, (seconds) => this.beginFrame(seconds))
    afterContacts(physics, this.findWork, (dt) => this.endTick(dt))
    onRenderTransforms(physics, () => {
      if (this.seconds > 0) this.entries.forEach(this.watch)
      // A frame may be drawn twice.
      this.seconds = 0
    })
    onDispose(physics, () => {
      this.isDisposed = true
    })
  }

  /** The ragdoll of an entity, if it has one that can be simulated. */
  find(entity: number): Doll | undefined {
    const entry = this.entries.get(entity)
    if (entry && this.broken.has(entry)) this.replace(entry)
    if (entry && this.unbuilt.has(entry)) this.build(entry)
    return entry?.doll
  }

  require(entity: number, call: string): Doll {
    const doll = this.find(entity)
    if (doll) return doll
    const message = `${call} needs an entity that has a Ragdoll with a definition and is no prefab`
    const code = typeof entity === 'number' && entityExists(this.physics.world, entity) ? 'no-body' : 'no-entity'
    throw new PhysicsError(code, message, { field: `${call}: entity`, value: entity, entity })
  }

  /** The ragdolls of an entity and of all below it. */
  findBelow(entity: number): Doll[] {
    const doll = this.find(entity)
    return doll ? [doll] : getChildren(this.physics, entity).flatMap((child) => this.findBelow(child))
  }

  /** Tells the listeners if anything has changed since they last heard of the entity. */
  announce(entity: number): void {
    const entry = this.entries.get(entity)
    if (!entry?.doll) return
    const { doll } = entry
    this.tell(entry, doll.state, doll.state !== 'limp' && doll.values.hitboxes)
    if (entry.doll === doll) doll.updateOwnCollider(doll.state !== 'animated')
  }

  private set(entity: number, { definition, limp, ...values }: Partial<CheckedRagdoll>): void {
    const entry = this.entries.get(entity)
    if (!entry) return
    entry.values = { ...entry.values, ...values }
    if (definition) {
      entry.blueprint = definition
      this.replace(entry)
    }
    const { doll } = entry
    if (!doll) {
      entry.startsLimp = limp ?? entry.startsLimp
      return
    }
    doll.values = entry.values
    if (limp === true && doll.state !== 'limp') doll.goLimp()
    else if (limp === false && doll.state === 'limp') doll.recover(0)
    else doll.configure()
    this.announce(entity)
  }

  private get(entity: number): RagdollSettings {
    const entry = this.entries.get(entity)
    if (!entry) return {}
    const { values, blueprint, doll, startsLimp } = entry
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
      limp: doll ? doll.state === 'limp' : startsLimp,
    }
  }

  private remove(entity: number): void {
    const entry = this.entries.get(entity)
    if (!entry) return
    this.entries.delete(entity)
    this.unbuilt.delete(entry)
    if (this.isDisposed) return
    this.dismantle(entry)
    this.tell(entry, null, false)
  }

  private build(entry: Entry): void {
    const { physics } = this
    const { entity, blueprint } = entry
    if (!blueprint || isInPrefab(physics, entity)) return
    this.unbuilt.delete(entry)
    const rig = new Rig(physics, this.RagdollPart, entity, blueprint)
    rig.build()
    const doll = new Doll(physics, rig, entry.values)
    entry.doll = doll
    for (const member of rig.members) this.owners.set(member, entry)
    if (!entry.startsLimp) doll.configure()
    else if (rig.isAdopted && doll.liesLimp) doll.resumeLimp()
    else doll.goLimp()
    this.announce(entity)
  }

  private dismantle(entry: Entry): void {
    const { doll } = entry
    entry.doll = undefined
    this.broken.delete(entry)
    if (!doll) return
    entry.startsLimp = doll.state === 'limp'
    for (const member of doll.rig.members.reverse()) {
      if (this.owners.get(member) !== entry) continue
      this.owners.delete(member)
      removeEntity(this.physics.world, member)
    }
    doll.updateOwnCollider(false)
  }

  private replace(entry: Entry): void {
    this.dismantle(entry)
    this.unbuilt.add(entry)
    this.tell(entry, null, false)
  }

  private loseMember(member: number): void {
    const entry = this.owners.get(member)
    this.marks.delete(member)
    this.owners.delete(member)
    if (entry) this.broken.add(entry)
  }

  private tell(entry: Entry, state: RagdollState | null, hitboxes: boolean): void {
    const { told, entity } = entry
    if (told.state === state && told.hitboxes === hitboxes) return
    entry.told = { state, hitboxes }
    for (const { callback } of [...this.listeners]) {
      try {
        callback({ entity, state, previous: told.state, hitboxes })
      } catch (thrown) {
        reportError(this.physics, thrown, entity)
      }
    }
  }

  private beginFrame(seconds: number): void {
    this.seconds = seconds
    this.broken.forEach(this.mend)
    this.unbuilt.forEach(this.mend)
  }

  private readonly mend = ({ entity }: Entry): void => {
    try {
      this.find(entity)
    } catch (thrown) {
      reportError(this.physics, thrown, entity)
    }
  }

  private readonly watch = ({ doll }: Entry): void => {
    if (doll && doll.state !== 'limp') doll.travel.watch(this.seconds)
  }

  private readonly findWork = (dt: number): boolean => {
    this.busy.length = 0
    for (const entry of this.entries.values()) {
      entry.doll?.animation.passTime(dt)
      if (!this.broken.has(entry) && entry.doll?.isBusy) this.busy.push(entry)
    }
    return this.busy.length > 0
  }

  private endTick(dt: number): void {
    for (const entry of this.busy) {
      if (!entry.doll || this.broken.has(entry)) continue
      entry.doll.advance(dt)
      if (entry.doll.state !== entry.told.state) this.announce(entry.entity)
    }
  }
}
