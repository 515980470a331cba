// How each component goes into a state and comes out of one. That is its scene codec and its running state, and what it
// takes to use those on every tick and on an entity that exists already.

import { addComponent, getComponent } from 'bitecs'
import { type AnyRunningState, type check, findRunningState, type Physics } from '../api/index.js'
import { keepExactPosition } from '../api/origin/exact-position.js'
import { isZero } from '../api/origin/origin.js'
import { simulationOf } from '../api/physics.js'
import { isRecord } from '../base/checks.js'
import { createScaledPose, POSE_STRIDE } from '../base/math/pose.js'
import type { Vec3 } from '../base/math/types.js'
import { add } from '../base/math/vector.js'
import { JUMP, KINEMATIC, POSITION } from '../base/roles.js'
import { findRagdollTable } from '../features/ragdolls/install.js'
import type { ComponentLoader, SceneCodec, SceneReader, SceneWriter } from '../scene/codec.js'
import { isCharacter } from '../scene/codecs/character.js'
import { readTransform, writeTransform } from '../scene/codecs/transform.js'
import type { SceneGeometry } from '../scene/format.js'
import { installSceneFeature, type NodeInfoSettings } from '../scene/install.js'
import { areSame, checkRecord, NO_POSE, type Stored, shorten, toStored, withoutDefaults } from '../scene/json.js'
import { checkMeshWith } from '../scene/meshes.js'
import { FREE_AXIS } from '../state/joints/values.js'
import { hasMotion } from './motion.js'
import { measureFrom } from './origins.js'

export interface StateWriter extends SceneWriter {
  geometry(geometry: SceneGeometry): number
  /** The world position that positions are measured from. */
  readonly origin: Vec3
}

export interface StateReader extends SceneReader {
  geometry: check.Check<SceneGeometry>
  /** Whether the entity that is being read has a motion, which then says where it is. */
  readonly hasMotion: boolean
}

export interface Replicator {
  readonly name: string
  readonly component: object
  readonly running: AnyRunningState | undefined
  write(entity: number, writer: StateWriter): unknown
  read(stored: unknown, reader: StateReader): ComponentLoader
  /** What `read` must get to turn one stored form into another, or `undefined` if the component has to be added anew. */
  change(from: unknown, to: unknown): unknown
  /** Values of which one is replaced whenever `write` would give something else, if that is known. */
  sourcesOf?(entity: number, writer: StateWriter): unknown[] | undefined
}

/** Only the settings that differ. One that is left out of `to` goes back to its default. */
function changeSettings(from: unknown, to: unknown, defaults: object): Stored | undefined {
  if (!isRecord(from) || !isRecord(to)) return undefined
  const dropped = Object.keys(from).filter((key) => !Object.hasOwn(to, key))
  if (!dropped.every((key) => Object.hasOwn(defaults, key))) return undefined
  const changed = Object.entries(to).filter(([key, value]) => !areSame(value, from[key]))
  return Object.fromEntries([...changed, ...dropped.map((key) => [key, Reflect.get(defaults, key)])])
}

const JOINT_DEFAULTS = { breakForce: null, breakTorque: null, collideConnected: false, enabled: true }

/** A joint is read whole, and keeps what it is not given. */
function changeJoint(from: unknown, to: unknown): Stored | undefined {
  if (!isRecord(from) || !isRecord(to) || from.type !== to.type) return undefined
  const reset = (old: Stored, defaults: object) => Object.entries(defaults).filter(([key]) => key in old)
  const joint = { ...Object.fromEntries(reset(from, { ...JOINT_DEFAULTS, ...FREE_AXIS, swingLimits: null })), ...to }
  if (!isRecord(from.axes)) return joint
  const locked = Object.keys(from.axes).map((name) => [name, null])
  const axes = Object.entries(checkRecord(to.axes ?? {}, 'Joint.axes'))
  const free = axes.map(([name, axis]) => [name, { ...FREE_AXIS, ...checkRecord(axis, `Joint.axes.${name}`) }])
  return { ...joint, axes: Object.fromEntries([...locked, ...free]) }
}

function createTransform(physics: Physics): Omit<Replicator, 'name' | 'running'> {
  const simulation = simulationOf(physics)
  const { transforms, tree } = simulation
  const { slotOf } = physics
  const { seen, stride } = transforms.fields
  const SCALE_FIELD = 7
  /** Whether its `Transform` is measured from another origin than the state's. */
  const isDisplaced = (slot: number, origin: Readonly<Vec3>): boolean => !isZero(origin) && tree.parent[slot] === 0
  return {
    component: physics.components.Transform,
    write(entity, { origin }) {
      const { scale, ...own } = writeTransform(physics, entity)
      if (hasMotion(simulation, slotOf(entity))) return withoutDefaults({ scale }, {})
      if (isDisplaced(slotOf(entity), origin)) {
        const { position } = transforms.readWorld(slotOf(entity), pose)
        own.position = measureFrom(origin, position)?.map((part) => shorten(Math.fround(part)))
      }
      return withoutDefaults({ ...own, scale }, {})
    },
    read(stored, reader) {
      const whole = { ...(!reader.hasMotion && NO_POSE), scale: [1, 1, 1], ...checkRecord(stored, 'Transform') }
      const load = readTransform(physics, whole, undefined)
      return (entity, entities) => {
        load(entity, entities)
        const slot = slotOf(entity)
        // Or it would travel there, and hit what is on the way.
        const jump = transforms.roles[slot] === KINEMATIC ? JUMP : 0
        const { position } = transforms.readLocal(slot, pose)
        if (!reader.hasMotion && isDisplaced(slot, reader.pose.position)) {
          add(position, position, reader.pose.position)
          transforms.setLocal(slot, pose, POSITION | jump)
          keepExactPosition(simulation, slot, position)
        } else if (jump) transforms.setLocal(slot, pose, jump)
      }
    },
    change: (_, to) => to,
    sourcesOf(entity, { origin }) {
      const sources = []
      const first = hasMotion(simulation, slotOf(entity)) ? SCALE_FIELD : 0
      for (let field = first; field < POSE_STRIDE; field++) sources.push(seen[field * stride + slotOf(entity)])
      if (first === 0 && isDisplaced(slotOf(entity), origin)) {
        sources.push(...origin, ...transforms.readWorld(slotOf(entity), pose).position)
      }
      return sources
    },
  }
}

function createNodeInfo(physics: Physics): Omit<Replicator, 'name' | 'running'> {
  const { api, infos } = installSceneFeature(physics)
  const BLANK = { name: '', mesh: null, data: null }
  return {
    component: api.NodeInfo,
    write(entity, writer) {
      const { name, mesh, data }: NodeInfoSettings = getComponent(physics.world, entity, api.NodeInfo)
      const stored = toStored(mesh?.type === 'inline' ? { ...mesh, geometry: writer.geometry(mesh.geometry) } : mesh)
      return withoutDefaults({ name, mesh: stored, data }, BLANK)
    },
    read(stored, reader) {
      const info = checkRecord(stored, 'NodeInfo')
      const mesh = info.mesh && checkMeshWith(reader.geometry)(info.mesh, 'NodeInfo.mesh')
      const component: { with(settings: object): object } = api.NodeInfo
      const setter = component.with({ ...info, mesh })
      return (entity) => addComponent(physics.world, entity, setter)
    },
    change: (from, to) => changeSettings(from, to, BLANK),
    sourcesOf: (entity) => [infos.get(entity)],
  }
}

/** What the library's own codecs need besides. */
function specialise(physics: Physics, codec: SceneCodec): Partial<Replicator> {
  const simulation = simulationOf(physics)
  const { bodies, colliders, joints, velocities, slots } = simulation
  const { slotOf } = physics
  switch (codec.name) {
    case 'Collider':
      return {
        // A character has one, even if there is nothing to say about it.
        write: (entity, writer) => codec.write(entity, writer) ?? {},
        sourcesOf: (entity) => [
          colliders.records.get(slotOf(entity))?.values,
          colliders.enabled[slotOf(entity)],
          bodies.mover[slotOf(entity)] && isCharacter(physics, entity),
        ],
      }
    case 'Rigidbody': {
      const hasVelocities = (entity: number): boolean =>
        !hasMotion(simulation, slotOf(entity)) || bodies.motion[bodies.ofEntity[slotOf(entity)]] === KINEMATIC
      return {
        write(entity, writer) {
          const stored = checkRecord(codec.write(entity, writer), 'Rigidbody')
          const { linearVelocity: _, angularVelocity: __, ...settings } = stored
          return hasVelocities(entity) ? stored : settings
        },
        sourcesOf(entity) {
          const sources: unknown[] = [bodies.rigidbodies.get(slotOf(entity))]
          if (!hasVelocities(entity)) return sources
          const body = bodies.ofEntity[slotOf(entity)]
          if (bodies.motion[body] !== KINEMATIC)
            return [...sources, ...velocities.fields.readSeen(slotOf(entity), 0, six)]
          return [...sources, ...simulation.kinematics.driveOf(body, 0), ...simulation.kinematics.driveOf(body, 3)]
        },
      }
    }
    case 'Joint':
      return {
        change: changeJoint,
        write(entity, writer) {
          const stored = codec.write(entity, writer)
          if (isZero(writer.origin) || !isRecord(stored) || !isRecord(stored.frameB) || 'b' in stored) return stored
          const position = measureFrom(writer.origin, stored.frameB.position)
          return { ...stored, frameB: withoutDefaults({ ...stored.frameB, position }, {}) }
        },
        sourcesOf(entity, { node, origin }) {
          const values = joints.find(slotOf(entity))?.values
          // The numbers of a motor change in place.
          if (!values || values.motor || Object.values(values.axes).some((axis) => axis?.motor)) return undefined
          return [values, node(slots.idOf(values.a)), values.b && node(slots.idOf(values.b)), ...origin]
        },
      }
    case 'Ragdoll':
      return { sourcesOf: (entity) => findRagdollTable(physics)?.sourcesOf(entity) }
    case 'Health':
      return {
        change(_, to) {
          const { max = 100, ...rest } = checkRecord(to, 'Health')
          return { max, current: max, ...rest }
        },
      }
    default:
      return {}
  }
}

const pose = createScaledPose()
const six = [0, 0, 0, 0, 0, 0]

/** The replicators of one `physics`. */
export class Replicators {
  private readonly basic: readonly Replicator[]
  private readonly ofCodec = new WeakMap<SceneCodec, Replicator>()
  private readonly codecs

  constructor(private readonly physics: Physics) {
    this.codecs = installSceneFeature(physics).codecs
    this.basic = [
      { name: 'Transform', running: undefined, ...createTransform(physics) },
      { name: 'NodeInfo', running: undefined, ...createNodeInfo(physics) },
    ]
  }

  /** In the order of loading. */
  get names(): string[] {
    return [...this.basic.map(({ name }) => name), ...this.codecs.names]
  }

  /** Those whose components are defined already, in the order of loading. */
  get inUse(): Replicator[] {
    // A listener is nothing but callbacks, which each process has for itself.
    const codecs = this.codecs.inUse.filter(({ component }) => component !== this.physics.components.ContactListener)
    return [...this.basic, ...codecs.map((codec) => this.wrap(codec))]
  }

  /** Installs the feature that the component belongs to. */
  find(name: string): Replicator | undefined {
    const codec = this.codecs.find(name)
    return codec ? this.wrap(codec) : this.basic.find((replicator) => replicator.name === name)
  }

  private wrap(codec: SceneCodec): Replicator {
    const { physics } = this
    const { name, component, defaults } = codec
    const replicator = this.ofCodec.get(codec) ?? {
      name,
      component,
      running: findRunningState(physics, component),
      write: (entity, writer) => codec.write(entity, writer),
      read: (stored, reader) => codec.read(stored, reader),
      change: (from, to) => (defaults ? changeSettings(from, to, defaults) : to),
      ...(this.codecs.isBuiltIn(codec) && specialise(physics, codec)),
    }
    this.ofCodec.set(codec, replicator)
    return replicator
  }
}
