import { type Backend, type BodyDescription, type Geometry, STATE_STRIDE, type Vec3 } from '@bitphys/core/backend'
import { StateStore } from '../../core/src/base/store/state-store.js'
import { checkShape } from '../../core/src/geometry/shapes/check-shape.js'
import { GeometryCache } from '../../core/src/geometry/shapes/geometry-cache.js'
import type { Shape } from '../../core/src/geometry/shapes/shape.js'
import { ammoBackend } from '../src/index.js'

export const TICK = 1 / 60

/** An engine with no core around it. */
export async function createRig(maxBodies = 16_384, backend: Backend = ammoBackend()) {
  const states = new Float64Array(maxBodies * STATE_STRIDE)
  const engine = await backend.createEngine({ maxBodies, maxIds: maxBodies, states })
  const cache = new GeometryCache(new StateStore(1))
  const users = new Map<Geometry, number>()
  const bodies = new Map<number, BodyDescription>()
  engine.setGravity([0, -9.81, 0])

  /** `state` is the start of a body's state: its position, then its rotation and velocities if they matter. */
  function add(id: number, shape: Shape, state: number[], settings: Partial<BodyDescription> = {}): void {
    const motion = settings.motion ?? 'dynamic'
    const scale: Vec3 = [1, 1, 1]
    const parts = cache
      .acquire(checkShape(shape, 'shape'), { scale, center: [0, 0, 0], rotation: [0, 0, 0, 1] }, motion === 'dynamic')
      .map((part) => ({ ...part, collider: id }))
    for (const { geometry } of parts) {
      if (!users.has(geometry)) engine.createShape(geometry)
      users.set(geometry, (users.get(geometry) ?? 0) + 1)
    }
    states.set([0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0], id * STATE_STRIDE)
    states.set(state, id * STATE_STRIDE)
    const moment = 0.25 * parts[0].geometry.outerRadius ** 2
    const body: BodyDescription = {
      id,
      motion,
      parts,
      mass: 1,
      inertia: [moment, moment, moment],
      linearDamping: 0,
      angularDamping: 0.05,
      gravityScale: 1,
      maxSpeed: 500,
      maxAngularSpeed: 500,
      lockedAxes: 0,
      canSleep: true,
      asleep: false,
      ...settings,
    }
    bodies.set(id, body)
    engine.setCollider(id, {
      friction: 0.5,
      restitution: 0,
      frictionRule: 0,
      restitutionRule: 0,
      layer: 0,
      mask: new Int32Array(4).fill(-1),
      excluded: [],
    })
    engine.addBodies([body])
  }

  function remove(ids: number[]): void {
    engine.removeBodies(ids)
    for (const id of ids) {
      const parts = bodies.get(id)?.parts ?? []
      for (const { geometry } of parts) {
        users.set(geometry, (users.get(geometry) ?? 0) - 1)
        if (users.get(geometry) === 0 && users.delete(geometry)) engine.destroyShape(geometry)
      }
      cache.release(parts)
    }
  }

  /** Steps, keeps `states` up to date, and returns the last result. */
  function run(steps: number, slices = 1) {
    for (let step = 1; ; step++) {
      const result = engine.step(TICK / slices, slices)
      for (let index = 0; index < result.bodyCount; index++) {
        const state = result.bodyStates.subarray(index * STATE_STRIDE, (index + 1) * STATE_STRIDE)
        states.set(state, result.bodyIds[index] * STATE_STRIDE)
      }
      if (step >= steps) return result
    }
  }

  const stateOf = (id: number) => [...states.subarray(id * STATE_STRIDE, (id + 1) * STATE_STRIDE)]
  return { engine, states, add, remove, run, stateOf }
}

export const box = (x: number, y = x, z = x): Shape => ({ type: 'box', halfExtents: [x, y, z] })
