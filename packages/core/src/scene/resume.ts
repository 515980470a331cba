// The running state of a saved game: checked with the rest of the file, and applied once all nodes have their components.

import {
  type AnyRunningState,
  type BodyRunningState,
  findRunningState,
  getGravity,
  math,
  type Physics,
  PhysicsError,
  type PhysicsSettings,
} from '../api/index.js'
import { simulationOf } from '../api/physics.js'
import { show } from '../base/checks.js'
import { DYNAMIC } from '../base/roles.js'
import type { SceneCodec, SceneReader } from './codec.js'
import { type ContactPlan, readContacts, resumeContacts, type StoredContacts } from './contacts.js'
import type { SceneSettings } from './format.js'
import { describeNode, type NamedNode } from './paths.js'
import { readState, type StateContext } from './state-codec.js'

/** m/s². Gravity that differs by less than this leaves sleepers as they are. */
const SAME_GRAVITY = 1e-4

/** One component's state on one node, as the file holds it. */
export interface NodeState {
  node: number
  codec: SceneCodec
  running: AnyRunningState
  stored: unknown
}

/** Reads with the index of each node plus one for its entity, which does not exist yet. */
export function contextOf({ pose, node }: SceneReader, entities?: readonly number[]): StateContext {
  return { pose, entity: (value, field) => (entities ? entities[node(value, field)] : node(value, field) + 1) }
}

/** `codec` is that of the node's component of this name, if it has one. */
export function checkNodeState(
  physics: Physics,
  { node, name, stored }: { node: number; name: string; stored: unknown },
  codec: SceneCodec | undefined,
  reader: SceneReader,
): NodeState {
  const running = codec && findRunningState(physics, codec.component)
  if (!running) {
    const message = `state has ${show(name)}, but the node has no such component, or that has no running state`
    throw new PhysicsError('unknown-setting', message, { field: `state.${name}` })
  }
  readState(running.layout, stored, `state.${name}`, contextOf(reader))
  return { node, codec, running, stored }
}

/** Makes the entities of one load go on where the saved game was. */
export class Resumption {
  private sleepers: number[] = []

  constructor(
    private readonly physics: Physics,
    private readonly reader: SceneReader,
    private readonly nodes: readonly NamedNode[],
    private readonly entities: readonly number[],
  ) {}

  /** `atNode` makes an error name its node. */
  run(states: readonly NodeState[], stored: StoredContacts, atNode: (thrown: unknown, node: number) => Error): void {
    const simulation = simulationOf(this.physics)
    const { bodies, colliders, forcedSleep, changes } = simulation
    const plan = readContacts(stored, contextOf(this.reader, this.entities))
    if (states.length + plan.pairs.length + plan.outside.length + plan.blows.length === 0) return
    // Bodies come last, since a feature may still change them.
    const { Rigidbody } = this.physics.components
    const isOfBody = ({ codec }: NodeState): boolean => codec.component === Rigidbody
    for (const state of [...states.filter((other) => !isOfBody(other)), ...states.filter(isOfBody)]) {
      try {
        this.write(state, isOfBody(state))
      } catch (thrown) {
        throw atNode(thrown, state.node)
      }
    }
    changes.apply()

    this.checkColliders(plan)
    const loaded = new Set(this.entities.map(this.physics.slotOf))
    const isOutside = (collider: number): boolean => !loaded.has(collider)
    const unsupported = new Set(resumeContacts(simulation, plan, isOutside).map((collider) => colliders.body[collider]))
    const sleepers = this.sleepers.map((slot) => bodies.ofEntity[slot]).filter((body) => !unsupported.has(body))
    for (const body of sleepers) forcedSleep.addPairs(body, stored.contacts === undefined ? undefined : isOutside)
    for (const body of sleepers) forcedSleep.request(body)
  }

  /** Gives the world its `changes`. The scene's sleepers then wake unless they have the gravity that they had. */
  settle({ gravity }: SceneSettings, changes: PhysicsSettings): void {
    const { bodies } = simulationOf(this.physics)
    const sleepers = this.sleepers.map((slot) => bodies.ofEntity[slot]).filter((body) => bodies.asleep[body])
    this.physics.configure(changes)
    const now = getGravity(this.physics)
    const change = gravity && math.rotate(math.vec3(), this.reader.pose.rotation, math.readVector(math.vec3(), gravity))
    const isSame = !change || math.length(math.subtract(change, change, now)) < SAME_GRAVITY
    for (const body of sleepers) {
      if (isSame) bodies.setAsleep(body, 1)
      else bodies.wake(body)
    }
  }

  private write({ node, codec, running, stored }: NodeState, isOfBody: boolean): void {
    const { bodies, changes } = simulationOf(this.physics)
    const entity = this.entities[node]
    const slot = this.physics.slotOf(entity)
    const state = readState(running.layout, stored, `state.${codec.name}`, contextOf(this.reader, this.entities))
    if (isOfBody) {
      changes.apply()
      const body = bodies.ofEntity[slot]
      const bodyState = state as BodyRunningState
      // Sleepers are put to sleep together, once they have their contacts.
      if (bodyState.asleep && bodies.motion[body] === DYNAMIC && bodies.simulated[body]) {
        bodyState.asleep = false
        this.sleepers.push(slot)
      }
    }
    running.write(entity, state)
  }

  private checkColliders({ pairs }: ContactPlan): void {
    const { colliders } = simulationOf(this.physics)
    for (const [index, pair] of pairs.entries()) {
      for (const side of ['a', 'b'] as const) {
        if (colliders.records.get(this.physics.slotOf(pair[side]))) continue
        const field = `scene.contacts[${index}].${side}`
        const node = describeNode(this.nodes, this.entities.indexOf(pair[side]))
        throw new PhysicsError('no-body', `${field} must have a Collider, but ${node} has none`, { field })
      }
    }
  }
}
