// Works out and checks all that applying a state will change, before anything is changed.

import { getAllEntities } from 'bitecs'
import { check, math, type Physics, PhysicsError } from '../api/index.js'
import { isZero, locateOrigin } from '../api/origin/origin.js'
import { simulationOf } from '../api/physics.js'
import { show } from '../base/checks.js'
import { messageOf } from '../base/errors.js'
import type { ComponentLoader } from '../scene/codec.js'
import { SCENE_LIMITS } from '../scene/format.js'
import { areSame, refuseExcess, type Stored } from '../scene/json.js'
import { readState } from '../scene/state-codec.js'
import { Describer } from './describer.js'
import { hasMotion } from './motion.js'
import { checkNetworkId, checkNode, type Moment, type StateNode, startTimer } from './node.js'
import { withTransform } from './origins.js'
import type { Replication } from './replication.js'
import type { Replicator, StateReader } from './replicators.js'
import { ResourceReader } from './resources.js'
import type { EntityState, State } from './state.js'

/** What is to happen to one entity whose node differs from the state's. */
export interface EntityChange {
  readonly target: EntityState
  readonly node: StateNode
  /** What it is like now. A new entity has none. */
  readonly own: StateNode | undefined
  /** It has a motion if the target has one, and only then. */
  readonly isSameKind: boolean
  readonly removals: Replicator[]
  /** `references` are the network ids of the entities that `load` is to get. */
  readonly loads: { replicator: Replicator; load: ComponentLoader; references: number[] }[]
}

const NOTHING: Stored = {}

/** The same error, naming the entity as the other process knows it. */
export function atId(thrown: unknown, id: number): PhysicsError {
  const message = `The state is refused at network id ${id}: ${messageOf(thrown).replace(/ \(entity -?\d+\)$/, '')}`
  if (!(thrown instanceof PhysicsError)) return new PhysicsError('callback-failed', message, { cause: thrown })
  return new PhysicsError(thrown.code, message, { field: thrown.field, value: thrown.value })
}

export class Plan {
  /** The state's entities, without those that this process keeps to itself. Parents come first. */
  readonly targets: EntityState[]
  /** The entities to remove. */
  readonly surplus = new Set<number>()
  readonly changes: EntityChange[]
  private readonly byId = new Map<number, EntityState>()
  private readonly resources: ResourceReader
  /** Where the sender's origin lies in this world. */
  private readonly pose: math.Pose

  constructor(
    private readonly physics: Physics,
    private readonly replication: Replication,
    state: State,
    readonly now: Moment,
  ) {
    this.resources = new ResourceReader(state.header.resources)
    this.pose = { position: locateOrigin(simulationOf(physics), state.header.origin), rotation: math.quat() }
    for (const target of isZero(this.pose.position) ? state.entities : state.entities.map(withTransform)) {
      const entity = replication.ids.find(target.id)
      if (entity === undefined || !replication.isBelowLocal(entity)) this.byId.set(target.id, target)
    }
    if (state.header.settings) this.findSurplus()
    this.targets = this.sortByDepth()
    this.changes = this.compare(this.targets)
    this.checkRoom()
  }

  /** The entity of a network id, if it exists and is to stay. */
  entityOf(id: number): number | undefined {
    const entity = this.replication.ids.find(id)
    return entity === undefined || this.surplus.has(entity) ? undefined : entity
  }

  /** The changes that these entities need, as the world stands. */
  compare(targets: readonly EntityState[]): EntityChange[] {
    const { ids, replicators, cache } = this.replication
    const idOf = (entity: number): number | null => (this.surplus.has(entity) ? null : (ids.of(entity) ?? null))
    const describer = new Describer(this.physics, replicators.inUse, cache, idOf, this.now, this.pose.position)
    const simulation = simulationOf(this.physics)
    const changes: EntityChange[] = []
    for (const target of targets) {
      const entity = this.entityOf(target.id)
      const own = entity === undefined ? undefined : describer.describe(entity, target.node)
      // A node means something else with a motion than without.
      const isSameKind =
        entity !== undefined && hasMotion(simulation, this.physics.slotOf(entity)) === (target.motion !== undefined)
      try {
        if (!isSameKind || !describer.matches(entity, target.node))
          changes.push(this.planChange(target, own, isSameKind))
      } catch (thrown) {
        throw atId(thrown, target.id)
      }
    }
    return changes
  }

  /** Checks a running state. `entityOf` turns the network ids in it into entities. */
  readRunning({ name, running }: Replicator, stored: unknown, entityOf: (id: number) => number): unknown {
    const entity: check.Check<number> = (value, field) => entityOf(this.checkReference(value, field))
    const started = startTimer('state', name, stored, this.now)
    return running && readState(running.layout, started, `state.${name}`, { pose: this.pose, entity })
  }

  private findSurplus(): void {
    const { replication, surplus } = this
    const { joints, slots } = simulationOf(this.physics)
    for (const entity of replication.list(replication.replicators.inUse)) {
      if (!this.byId.has(replication.ids.of(entity) ?? -1)) surplus.add(entity)
    }
    // A joint goes with its ends, so one that is to stay is made anew.
    for (const entity of surplus) {
      for (const slot of joints.naming(slots.find(entity))) {
        const joint = slots.idOf(slot)
        if (!replication.isBelowLocal(joint)) surplus.add(joint)
      }
    }
  }

  private parentOf({ node }: EntityState): EntityState | undefined {
    return typeof node.parent === 'number' ? this.byId.get(node.parent) : undefined
  }

  private sortByDepth(): EntityState[] {
    const levels: EntityState[][] = []
    for (const target of this.byId.values()) {
      let depth = -1
      for (let at: EntityState | undefined = target; at; at = this.parentOf(at)) {
        // A cycle ends here too.
        if (++depth >= SCENE_LIMITS.depth) refuseExcess("The state's hierarchy", depth + 1, depth, 'levels or more')
      }
      levels[depth] ??= []
      levels[depth].push(target)
    }
    return levels.flat()
  }

  private checkRoom(): void {
    const { world, maxEntities } = this.physics
    const added = this.changes.filter(({ own }) => !own).length
    const needed = added === 0 ? 0 : getAllEntities(world).length - this.surplus.size + added
    if (needed <= maxEntities) return
    const message = `The state needs ${needed} entities, but maxEntities is ${maxEntities}: raise it in createPhysics`
    throw new PhysicsError('limit-exceeded', message, { field: 'maxEntities' })
  }

  private checkReference(value: unknown, field: string): number {
    const id = checkNetworkId(value, field)
    if (this.byId.has(id) || this.entityOf(id) !== undefined) return id
    return check.refuse(field, 'the network id of an entity that the state or this world has', id, 'no-entity')
  }

  private find(name: string): Replicator {
    const replicator = this.replication.replicators.find(name)
    if (replicator) return replicator
    const message = `there is no component ${show(name)}: give it a codec with addCodec, as the sender has`
    throw new PhysicsError('unknown-setting', message, { field: `components.${name}` })
  }

  private planChange(target: EntityState, own: StateNode | undefined, isSameKind: boolean): EntityChange {
    const node = checkNode(target.node, 'node')
    const { parent, components = NOTHING, state = NOTHING, ignores = [], parting = [] } = node
    const present = own?.components ?? NOTHING
    if (parent !== undefined) this.checkReference(parent, 'parent')
    for (const other of [...ignores, ...parting]) {
      if (this.checkReference(other, 'What it ignores') === target.id) check.refuse('What it ignores', 'another', other)
    }
    const dropped = Object.keys(present).filter((name) => !Object.hasOwn(components, name))
    const change: EntityChange = {
      target,
      node,
      own,
      isSameKind,
      removals: dropped.map((name) => this.find(name)),
      loads: [],
    }
    for (const [name, stored] of Object.entries(components)) {
      const replicator = this.find(name)
      const from = Object.hasOwn(present, name) ? present[name] : undefined
      if (areSame(from, stored)) continue
      const difference = from === undefined ? stored : replicator.change(from, stored)
      if (difference === undefined) change.removals.push(replicator)
      const references: number[] = []
      const settings = startTimer('components', name, difference === undefined ? stored : difference, this.now)
      change.loads.push({
        replicator,
        references,
        load: replicator.read(settings, this.createReader(target, references)),
      })
    }
    for (const [name, stored] of Object.entries(state)) {
      const replicator = Object.hasOwn(components, name) ? this.find(name) : undefined
      if (!replicator?.running)
        check.refuse('A key of state', 'a component of the entity that has a running state', name)
      this.readRunning(replicator, stored, () => 0)
    }
    return change
  }

  private createReader({ motion }: EntityState, references: number[]): StateReader {
    const { shape, ragdoll, geometry } = this.resources
    const places = new Map<number, number>()
    const node: check.Check<number> = (value, field) => {
      const id = this.checkReference(value, field)
      const place = places.get(id) ?? references.push(id) - 1
      places.set(id, place)
      return place
    }
    return { pose: this.pose, node, shape, ragdoll, geometry, hasMotion: motion !== undefined }
  }
}
