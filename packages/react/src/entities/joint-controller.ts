import { check, getIdentity, getJointState, type JointBreak, onJointBreak } from '@bitphys/core'
import { addComponent, hasComponent, removeComponent } from 'bitecs'
import type { RefObject } from 'react'
import { type Object3D, Vector3 } from 'three'
import type { Handle } from '../lifecycle/handle.js'
import { changesOf, isEmpty, isEqual, partition, type Values } from '../values.js'
import type { Stage } from '../world/stage.js'
import type { Controller } from './controller.js'
import { ManagedEntity } from './managed-entity.js'
import { Placement } from './placement.js'

/** An entity, or the `ref` of an element. */
export type JointEnd = number | RefObject<number | null>

export interface JointState {
  a: JointEnd | null
  /** `undefined` for the world. */
  b: JointEnd | null | undefined
  settings: Values
  onBreak?: (event: JointBreak) => void
}

/** A change of one of these makes the joint anew, as the bodies stand then. */
const PLACING_PROPS = ['type', 'anchor', 'anchorB', 'axis', 'normal', 'frameA', 'frameB']
const AXIS_DEFAULTS = { limits: null, limitSpring: null, motor: null, spring: null, friction: 0 }
const DEFAULTS = {
  ...AXIS_DEFAULTS,
  swingLimits: null,
  breakForce: null,
  breakTorque: null,
  collideConnected: false,
  enabled: true,
}

const entityOf = (end: JointEnd | null): number | null => (typeof end === 'object' ? (end?.current ?? null) : end)

/** A joint that has been made. */
interface Made {
  readonly entity: ManagedEntity
  /** The identities of its ends, since an end that is mounted again may get the same id. */
  readonly a: object | undefined
  readonly b: object | null | undefined
  readonly placing: Values
  /** The first length of a `distance` joint, which its defaults depend on. */
  readonly length: number | undefined
  settings: Values
}

/** Runs a `<Joint>`. The joint exists while both of its ends do. */
export class JointController implements Controller<JointState> {
  private state: JointState | undefined
  private made: Made | undefined
  /** The entity that each end given as a number stood for at first. The next owner of its id must not be joined. */
  private pinned = new Map<JointEnd | null | undefined, object>()
  private stopListening: (() => void) | undefined

  constructor(
    private readonly stage: Stage,
    private readonly object: Object3D,
    private readonly handle: Handle<number>,
  ) {}

  update(state: JointState): void {
    this.state = state
    if (this.stage.isClosed) return
    this.pin(state)
    if (state.onBreak) this.stopListening ??= onJointBreak(this.stage.physics, this.broke)
    // An end whose effects come later is not ready yet, and the next frame takes it in.
    if (this.isBody(state.a) && (state.b === undefined || this.isBody(state.b))) this.connect(state)
  }

  watch(): void {
    const { state, made } = this
    if (!state || !this.object.parent) return
    const a = this.identify(state.a)
    const b = state.b === undefined ? null : this.identify(state.b)
    if (a === undefined || b === undefined) this.disconnect()
    else if (a !== made?.a || b !== made.b) this.connect(state)
    else this.handle.set(made.entity.isAlive ? made.entity.id : null)
  }

  dispose(): void {
    this.stopListening?.()
    this.disconnect()
  }

  private identify(end: JointEnd | null): object | undefined {
    const identity = getIdentity(this.stage.physics, entityOf(end) ?? 0)
    return identity === (this.pinned.get(end) ?? identity) ? identity : undefined
  }

  private pin(state: JointState): void {
    const pinned: typeof this.pinned = new Map()
    for (const side of ['a', 'b'] as const) {
      const end = state[side]
      if (typeof end !== 'number') continue
      const identity = this.pinned.get(end) ?? getIdentity(this.stage.physics, end)
      pinned.set(end, identity ?? check.refuse(`Joint.${side}`, 'an entity that exists', end, 'no-entity'))
    }
    this.pinned = pinned
  }

  private isBody(end: JointEnd | null): boolean {
    const { world, components } = this.stage.physics
    const has = (store: object) => hasComponent(world, entityOf(end) ?? 0, store)
    return this.identify(end) !== undefined && (has(components.Rigidbody) || has(components.Collider))
  }

  private connect(state: JointState): void {
    const { physics } = this.stage
    const { Joint } = physics.components
    const [placing, settings] = partition(state.settings, (key) => PLACING_PROPS.includes(key))
    const a = this.identify(state.a)
    const b = state.b === undefined ? null : this.identify(state.b)
    const { made } = this
    if (made && made.a === a && made.b === b && isEqual(made.placing, placing)) {
      const changes = changesOfJoint(made.settings, settings, made.length)
      if (made.entity.isAlive && !isEmpty(changes)) addComponent(physics.world, made.entity.id, Joint.with(changes))
      made.settings = settings
      return
    }

    const ends = { a: entityOf(state.a) ?? 0, b: state.b === undefined ? null : entityOf(state.b) }
    const setter = Joint.with({ ...settings, ...this.toWorld(placing), ...ends })
    const entity = made?.entity.isAlive ? made.entity : new ManagedEntity(this.stage)
    this.made = undefined
    try {
      removeComponent(physics.world, entity.id, Joint)
      addComponent(physics.world, entity.id, setter)
    } catch (error) {
      entity.dispose()
      throw error
    }
    const length = placing.type === 'distance' ? getJointState(physics, entity.id).offset : undefined
    this.made = { entity, a, b, placing, length, settings }
    this.handle.set(entity.id)
  }

  private disconnect(): void {
    this.handle.set(null)
    this.made?.entity.dispose()
    this.made = undefined
  }

  /** The points and directions are given in the space that the element is in. */
  private toWorld(placing: Values): Values {
    const matrix = new Placement(this.stage, this.object.parent).toWorld()
    const result = { ...placing }
    for (const key of ['anchor', 'anchorB', 'axis', 'normal'].filter((name) => name in placing)) {
      const vector = new Vector3(...check.vector(placing[key], `Joint.${key}`))
      result[key] = (
        key.startsWith('anchor') ? vector.applyMatrix4(matrix) : vector.transformDirection(matrix)
      ).toArray()
    }
    if (!placing.axis && !placing.frameA && !placing.frameB)
      result.axis = new Vector3(1, 0, 0).transformDirection(matrix).toArray()
    return result
  }

  private readonly broke = (event: JointBreak): void => {
    if (this.made?.entity.isAlive && event.joint === this.made.entity.id) this.state?.onBreak?.(event)
  }
}

/** Says outright what a new `distance` joint would choose: it is a rod unless told otherwise, and rests at its length. */
function completeDistance(settings: Values, length: number): Values {
  const { limits, spring, motor } = settings
  const isRod = limits === undefined && !spring && !motor
  return { ...settings, limits: isRod ? [length, length] : limits, spring: spring && { rest: length, ...spring } }
}

function changesOfJoint(old: Values, next: Values, length: number | undefined): Values {
  if (length !== undefined) return changesOf(completeDistance(old, length), completeDistance(next, length), DEFAULTS)
  const changes = changesOf(old, next, DEFAULTS)
  if (!('axes' in changes)) return changes
  // Core changes only the axes that it is given, and of each only the settings given.
  const before: Values = { ...Object(old.axes) }
  const axes = Object.entries(changesOf(before, { ...Object(next.axes) }, {})).map(([name, axis]) => [
    name,
    axis ? changesOf(Object(before[name]), Object(axis), AXIS_DEFAULTS) : null,
  ])
  return { ...changes, axes: Object.fromEntries(axes) }
}
