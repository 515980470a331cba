import {
  type BodyDescription,
  type BodyPart,
  type ColliderDescription,
  type Engine,
  LAYER_WORDS,
  type Quat,
  STATE_STRIDE,
  type StepResult,
  type Vec3,
} from '@bitphys/core/backend'
import { StateStore } from '../../core/src/base/store/state-store.js'
import { checkShape } from '../../core/src/geometry/shapes/check-shape.js'
import { GeometryCache } from '../../core/src/geometry/shapes/geometry-cache.js'
import type { Shape } from '../../core/src/geometry/shapes/shape.js'
import { type JoltBackendOptions, joltBackend } from '../src/index.js'

export const TICK = 1 / 60

export const box = (x: number, y = x, z = x): Shape => ({ type: 'box', halfExtents: [x, y, z] })
export const ball = (radius: number): Shape => ({ type: 'sphere', radius })

export interface Spawn extends Partial<BodyDescription> {
  shape?: Shape
  scale?: Vec3
  position?: Vec3
  rotation?: Quat
  velocity?: Vec3
  spin?: Vec3
  collider?: Partial<ColliderDescription>
}

/** Plays core's part for one engine. Each body has one collider, with the body's id. */
export class Rig {
  private readonly geometries = new GeometryCache(new StateStore(1))
  private readonly users = new Map<BodyPart['geometry'], number>()
  private readonly parts = new Map<number, readonly BodyPart[]>()
  private nextId = 0

  constructor(
    readonly engine: Engine,
    readonly states: Float64Array,
  ) {}

  static async create(maxBodies = 64, options?: JoltBackendOptions): Promise<Rig> {
    const states = new Float64Array(maxBodies * STATE_STRIDE)
    const engine = await joltBackend(options).createEngine({ maxBodies, maxIds: maxBodies, states })
    engine.setGravity([0, -9.81, 0])
    return new Rig(engine, states)
  }

  addAll(spawns: Spawn[]): number[] {
    const bodies = spawns.map((spawn) => this.describe(spawn))
    this.engine.addBodies(bodies)
    return bodies.map(({ id }) => id)
  }

  add(spawn: Spawn): number {
    return this.addAll([spawn])[0]
  }

  /** A slab with its top at y = 0. */
  addFloor(): number {
    return this.add({ motion: 'static', shape: box(150, 1, 150), position: [0, -1, 0] })
  }

  remove(ids: number[]): void {
    this.engine.removeBodies(ids)
    for (const parts of ids.map((id) => this.parts.get(id) ?? [])) {
      for (const { geometry } of parts) if (this.countUser(geometry, -1) === 0) this.engine.destroyShape(geometry)
      this.geometries.release(parts)
    }
  }

  setCollider(id: number, settings?: Partial<ColliderDescription>): void {
    const mask = new Int32Array(LAYER_WORDS).fill(-1)
    this.engine.setCollider(id, {
      friction: 0.5,
      restitution: 0,
      frictionRule: 0,
      restitutionRule: 0,
      layer: 0,
      mask,
      excluded: [],
      ...settings,
    })
  }

  step(seconds = TICK): StepResult {
    const result = this.engine.step(seconds, 1)
    for (let index = 0; index < result.bodyCount; index++) {
      const state = result.bodyStates.subarray(index * STATE_STRIDE, (index + 1) * STATE_STRIDE)
      this.states.set(state, result.bodyIds[index] * STATE_STRIDE)
    }
    return result
  }

  run(steps: number): StepResult {
    for (let done = 1; done < steps; done++) this.step()
    return this.step()
  }

  /** Position, rotation, velocity and spin. */
  state(id: number): Float64Array {
    return this.states.subarray(id * STATE_STRIDE, (id + 1) * STATE_STRIDE)
  }

  private countUser(geometry: BodyPart['geometry'], change: number): number {
    const count = (this.users.get(geometry) ?? 0) + change
    this.users.set(geometry, count)
    return count
  }

  private describe({ shape, scale, position, rotation, velocity, spin, collider, ...body }: Spawn): BodyDescription {
    const id = body.id ?? this.nextId++
    const zero: Vec3 = [0, 0, 0]
    const identity: Quat = [0, 0, 0, 1]
    const placement = { scale: scale ?? ([1, 1, 1] as Vec3), center: zero, rotation: identity }
    const found = shape ? this.geometries.acquire(checkShape(shape, 'shape'), placement, false) : []
    const parts = found.map((part) => ({ ...part, collider: id }))
    for (const { geometry } of parts) if (this.countUser(geometry, 1) === 1) this.engine.createShape(geometry)
    this.parts.set(id, parts)
    this.setCollider(id, collider)
    this.state(id).set([...(position ?? zero), ...(rotation ?? identity), ...(velocity ?? zero), ...(spin ?? zero)])
    const moment = 0.25 * (parts[0]?.geometry.outerRadius ?? 1) ** 2
    return {
      id,
      parts,
      motion: 'dynamic',
      mass: 1,
      inertia: [moment, moment, moment],
      linearDamping: 0,
      angularDamping: 0,
      gravityScale: 1,
      maxSpeed: 500,
      maxAngularSpeed: 500,
      lockedAxes: 0,
      canSleep: true,
      asleep: false,
      ...body,
    }
  }
}
