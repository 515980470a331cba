import {
  type Backend,
  type ColliderSettings,
  installVehicles,
  isSleeping,
  math,
  type PhysicsOptions,
} from '@bitphys/core'
import { backends, box, createContext } from '../../context.js'
import { addVehicle, MODELS, type Model, type Placement } from './models.js'

export const G = 9.81
/** Forces come from core, so the dear rate runs on one backend only, unless `STRESS` is set. */
export const ratesOn = (backend: Backend) =>
  process.env.STRESS ? [30, 60, 120, 240] : backend === backends[0] ? [30, 240] : [60]
/** Metres between the vehicles of a fleet. */
export const LANE = 40

/** A world for vehicles, in which time is given in seconds. */
export async function createTrack(backend: Backend, options: Partial<PhysicsOptions> = {}) {
  const context = await createContext(backend, { maxBodies: 128, maxEntities: 512, ...options })
  const { physics, spawn, velocity, rotation } = context
  const tickRate = options.tickRate ?? 60
  const add = (model: Model, placement?: Placement) => ({ model, ...addVehicle(physics, model, placement) })
  const axis = (entity: number, local: number[]) => math.rotate(math.vec3(), rotation(entity), local)
  return {
    ...context,
    ...installVehicles(physics),
    add,
    axis,
    /** A slab of 2 km whose top goes through the origin. */
    road: (collider?: ColliderSettings, turned = [0, 0, 0, 1]) =>
      spawn({
        shape: box(1000, 0.5, 1000),
        position: math.rotate(math.vec3(), turned, [0, -0.5, 0]),
        rotation: turned,
        collider,
      }),
    /** Every model, side by side along X. */
    fleet: ({ position = [0, 0, 0], ...placement }: Placement = {}) =>
      MODELS.map((model, lane) => {
        const x = position[0] + (lane - 1) * LANE
        return { x, ...add(model, { ...placement, position: [x, position[1], position[2]] }) }
      }),
    /** Runs for `seconds`, or until `afterEach` returns true. */
    drive(seconds: number, afterEach?: (time: number) => unknown) {
      for (let tick = 1; tick <= Math.round(seconds * tickRate); tick++) {
        physics.tick()
        if (afterEach?.(tick / tickRate) === true) return
      }
    },
    speed: (entity: number) => math.length(velocity(entity)),
    sleeps: (entity: number) => isSleeping(physics, entity),
    /** Radians from upright. */
    tilt: (entity: number) => math.acos(Math.min(axis(entity, [0, 1, 0])[1], 1)),
    /** Radians between where it faces and where it goes. */
    driftAngle: (entity: number) =>
      Math.abs(
        math.atan2(
          math.dot(velocity(entity), axis(entity, [1, 0, 0])),
          math.dot(velocity(entity), axis(entity, [0, 0, 1])),
        ),
      ),
  }
}

export type Track = Awaited<ReturnType<typeof createTrack>>
