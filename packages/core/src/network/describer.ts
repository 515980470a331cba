import { hasComponent } from 'bitecs'
import { listTemporaryExclusions } from '../api/contacts/temporary-exclusions.js'
import type { AnyStateLayout, Physics, Vec3 } from '../api/index.js'
import { isZero } from '../api/origin/origin.js'
import { simulationOf } from '../api/physics.js'
import { isRecord } from '../base/checks.js'
import { DYNAMIC } from '../base/roles.js'
import { areSame, checkData, checkRecord, type Stored, withoutDefaults } from '../scene/json.js'
import { writeState } from '../scene/state-codec.js'
import type { Simulation } from '../tick/simulation.js'
import { hasMotion } from './motion.js'
import { areAlike, type Moment, type StateNode, stopTimer } from './node.js'
import { measurePointsFrom } from './origins.js'
import type { Replicator, StateWriter } from './replicators.js'
import { type Resource, ResourceWriter } from './resources.js'

/** A component as it was last written. */
interface Written {
  readonly replicator: Replicator
  readonly sources: readonly unknown[] | undefined
  readonly stored: unknown
  readonly resources: readonly Resource[]
}

/** An entity as it was last described. */
interface Description {
  node: StateNode | undefined
  /** A received node that is known to say the same as `node`. */
  match: Stored | undefined
  /** By the place of each replicator. */
  readonly written: (Written | undefined)[]
}

/** What spares a `Describer` the work on components that have not changed. It cannot change a result. */
export class DescriptionCache {
  readonly resources = new ResourceWriter()
  /** By entity. */
  readonly entities: (Description | undefined)[] = []
}

function haveSameItems(a: readonly unknown[], b: readonly unknown[] | undefined): boolean {
  if (a.length !== b?.length) return false
  for (let at = 0; at < a.length; at++) if (a[at] !== b[at]) return false
  return true
}

/** Rounds the vectors and rotations of a running state to single precision, which halves their bytes. */
function roundVectors(layout: AnyStateLayout, stored: unknown): unknown {
  if (typeof layout === 'string') return Array.isArray(stored) ? stored.map(Math.fround) : stored
  if (Array.isArray(stored)) return stored.map((item) => roundVectors(Reflect.get(layout, 0), item))
  if (!isRecord(stored)) return stored
  const entries = Object.entries(stored).map(([key, item]) => [key, roundVectors(Reflect.get(layout, key), item)])
  return Object.fromEntries(entries)
}

/** Says what entities are like at one moment, in the terms of a state. It changes nothing. */
export class Describer {
  /** What the nodes so far name. */
  readonly resources = new Set<Resource>()
  private readonly simulation: Simulation
  private readonly writer: StateWriter
  private readonly parting = new Map<number, number[]>()

  /** `idOf` gives `null` for an entity that the state cannot name. Positions are measured from the world position `origin`. */
  constructor(
    private readonly physics: Physics,
    private readonly replicators: readonly Replicator[],
    private readonly cache: DescriptionCache,
    private readonly idOf: (entity: number) => number | null,
    private readonly now: Moment,
    origin: Vec3,
  ) {
    this.simulation = simulationOf(physics)
    const { resources } = cache
    const { shape, ragdoll } = resources
    this.writer = { node: idOf, origin, shape, ragdoll, geometry: (geometry) => resources.geometry(geometry) }
    for (const pair of listTemporaryExclusions(this.simulation)) {
      const [a, b] = pair.map(idOf)
      if (a === null || b === null) continue
      const first = a < b ? pair[0] : pair[1]
      this.parting.set(first, [...(this.parting.get(first) ?? []), Math.max(a, b)])
    }
  }

  /**
   * For a plain body that has not changed it is the same object as last time, so states share most of their nodes.
   * `received` is the node that it is to be compared with.
   */
  describe(entity: number, received?: Stored): StateNode {
    const { tree, filter, slots } = this.simulation
    const slot = slots.find(entity)
    const last = this.recordOf(entity)
    const { written } = last
    if (written.length !== this.replicators.length) {
      written.length = this.replicators.length
      last.node = undefined
    }
    let state: Stored | undefined
    for (let place = 0; place < this.replicators.length; place++) {
      const replicator = this.replicators[place]
      const old = written[place]
      const present = this.has(entity, replicator) ? this.writeSettings(replicator, entity, old) : undefined
      if (present !== old) {
        last.node = undefined
        written[place] = present
      }
      if (present?.stored === undefined) continue
      for (let i = 0; i < present.resources.length; i++) this.resources.add(present.resources[i])
      const running = this.writeRunning(replicator, entity, received?.state)
      if (running) state = { ...state, [replicator.name]: running }
    }
    // No state has the id −1, so a parent that cannot be named differs from any other.
    const parent = tree.parent[slot] === 0 ? undefined : (this.idOf(slots.idOf(tree.parent[slot])) ?? -1)
    const ignores = this.idsOf(filter.ignored.partnersOf(slot))
    const parting = this.parting.get(entity)?.sort((a, b) => a - b)
    const old = last.node
    const isSame = old !== undefined && old.parent === parent && areSame(old.state, state)
    if (isSame && areSame(old.ignores, ignores) && areSame(old.parting, parting)) return old

    const components: Stored = {}
    for (const { replicator, stored } of written.flatMap((each) => each ?? [])) {
      if (stored !== undefined) components[replicator.name] = stopTimer('components', replicator.name, stored, this.now)
    }
    last.node = withoutDefaults({ parent, components, state, ignores, parting }, {})
    last.match = undefined
    return last.node
  }

  /** Whether the node that `describe` has just given for an entity says the same as another. */
  matches(entity: number, other: Stored): boolean {
    const last = this.recordOf(entity)
    if (last.match !== other && last.node && areAlike(last.node, other)) last.match = other
    return last.match === other
  }

  /** In the game's own arrays, the pose of a collider or a parent outlasts its `Transform`. */
  private has(entity: number, { name, component }: Replicator): boolean {
    const { world, transforms, tree } = this.simulation
    if (hasComponent(world, entity, component)) return true
    if (name !== 'Transform' || !transforms.fields.borrowsAny) return false
    const { components, slotOf } = this.physics
    return hasComponent(world, entity, components.Collider) || tree.firstChild[slotOf(entity)] !== 0
  }

  private recordOf(entity: number): Description {
    const { entities } = this.cache
    const slot = this.physics.slotOf(entity)
    const record = entities[slot] ?? { node: undefined, match: undefined, written: [] }
    entities[slot] = record
    return record
  }

  private idsOf(slots: ReadonlySet<number>): number[] | undefined {
    if (slots.size === 0) return undefined
    const ids = [...slots].flatMap((slot) => this.idOf(this.simulation.slots.idOf(slot)) ?? [])
    return ids.length > 0 ? ids.sort((a, b) => a - b) : undefined
  }

  private writeSettings(replicator: Replicator, entity: number, last: Written | undefined): Written {
    const { cache, writer } = this
    const sources = replicator.sourcesOf?.(entity, writer)
    if (sources && last?.replicator === replicator && haveSameItems(sources, last.sources)) return last
    cache.resources.used = []
    const given = replicator.write(entity, writer)
    // This refuses a NaN in a live field, and copies what is the game's.
    const stored = given === undefined ? given : checkData(given, `The ${replicator.name} of entity ${entity}`)
    return { replicator, sources, stored, resources: cache.resources.used }
  }

  private writeRunning({ name, component, running }: Replicator, entity: number, received: unknown): unknown {
    if (!running) return undefined
    const { simulation, idOf } = this
    const { bodies, forces, oneWay } = simulation
    const isBody = component === this.physics.components.Rigidbody
    const slot = this.physics.slotOf(entity)
    const body = bodies.ofEntity[slot]
    const isPlain = bodies.motion[body] === DYNAMIC && !forces.isPushed(body) && !oneWay.concerns(slot)
    if (isBody && (!bodies.simulated[body] || isPlain)) return undefined
    const state = running.read(entity, (other) => idOf(other) !== null)
    const { origin } = this.writer
    let written = writeState(running.layout, state, idOf)
    if (!isZero(origin))
      written = measurePointsFrom(origin, running.layout, written, Reflect.get(Object(received), name))
    let stored = checkRecord(roundVectors(running.layout, written), name)
    if (isBody && hasMotion(simulation, slot)) {
      const { asleep: _, started: __, linearVelocity: ___, angularVelocity: ____, ...rest } = stored
      stored = rest
    }
    const stopped = checkRecord(stopTimer('state', name, stored, this.now), name)
    return Object.keys(stopped).length > 0
      ? checkData(stopped, `The state of the ${name} of entity ${entity}`)
      : undefined
  }
}
