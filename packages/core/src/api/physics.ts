import type { World } from 'bitecs'
import type { Backend } from '../backend/engine.js'
import { refuse } from '../base/checks.js'
import type { ContactCallbacks } from '../state/contacts/contact.js'
import type { JointComponent } from '../state/joints/settings.js'
import type { PhysicsSettings } from '../tick/options.js'
import type { Scheduler } from '../tick/scheduler.js'
import type { Simulation } from '../tick/simulation.js'
import type { ColliderComponent } from './components/collider.js'
import type { ContactListenerComponent } from './components/contact-listener.js'
import type { ParentComponent } from './components/parent.js'
import type { RigidbodyComponent } from './components/rigidbody.js'
import type { RenderTransformComponent, TransformComponent } from './components/transform.js'

/** The stores of one `physics`. */
export interface PhysicsComponents {
  readonly Transform: TransformComponent
  readonly RenderTransform: RenderTransformComponent
  readonly Parent: ParentComponent
  readonly Collider: ColliderComponent
  readonly Rigidbody: RigidbodyComponent
  readonly ContactListener: ContactListenerComponent
  readonly Joint: JointComponent
}

/** Runs once a tick, with the tick's length in seconds and its number, counted from 0. */
export type TickSystem = (dt: number, tick: number) => void

/** Which contacts a listener hears. */
export interface ListenerOptions {
  /** Only those of this collider or, for a body's entity, of all its colliders. It is `self` then. */
  entity?: number
  /** Only those whose `other` is on this layer. */
  layer?: string
}

/** The physics of one bitECS world. Whatever registers a callback returns the function that removes it. */
export interface Physics<W extends World = World> {
  readonly world: W
  readonly components: PhysicsComponents
  /** How far `RenderTransform` is from the last tick but one (0) to the last (1). Within a tick it is 0. */
  readonly alpha: number
  /** The number of ticks begun. Between ticks, it is the number of the next one. */
  readonly ticks: number
  /** Whether the tick that is running, or else the next one, ran before a snapshot was restored. Skip sounds then. */
  readonly isReplaying: boolean
  /** The highest slot that can have a physics component. */
  readonly maxEntities: number
  /** An entity's index in live fields: its id, less the version in a world with versioned ids. It checks nothing. */
  readonly slotOf: (entity: number) => number
  /** Runs the ticks that a frame of `seconds` makes due, then writes `RenderTransform`. */
  update(seconds: number): void
  /** A frame of exactly one tick. */
  tick(): void
  /** Runs `system` at the start of every tick. */
  onTick(system: TickSystem): () => void
  /** Runs `system` at the end of every tick, after the contact callbacks. */
  afterTick(system: TickSystem): () => void
  addContactListener(listener: ContactCallbacks, options?: ListenerOptions): () => void
  /** Changes the settings given. New gravity wakes every body. */
  configure(settings: PhysicsSettings): void
  /** Moves the world to another engine as it stands. If that fails to load, the present one goes on. */
  setBackend(backend: Backend): Promise<void>
  /** Frees the engine and removes all physics components from the world. Calling it again does nothing. */
  dispose(): void
}

/** What stands behind each `Physics`, out of the game's reach. */
export const internals = new WeakMap<Physics, { simulation: Simulation; scheduler: Scheduler }>()

function internalsOf(physics: Physics): { simulation: Simulation; scheduler: Scheduler } {
  const found = internals.get(physics) ?? refuse('physics', 'what createPhysics resolved to', physics)
  found.simulation.assertLive()
  return found
}

export function simulationOf(physics: Physics): Simulation {
  return internalsOf(physics).simulation
}

export function schedulerOf(physics: Physics): Scheduler {
  return internalsOf(physics).scheduler
}
