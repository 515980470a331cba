import {
  type Backend,
  type DestructibleSettings,
  getMassProperties,
  installDestructibles,
  math,
  type PhysicsOptions,
  type ShatterEvent,
} from '@bitphys/core'
import { addComponent } from 'bitecs'
import { box, type Spawn } from '../../context.js'
import { createArena } from '../damage/damage-arena.js'

export const DORMANT = { enabled: false }

export interface Wall extends Spawn {
  settings?: DestructibleSettings
  /** Metres by which each brick is larger than its place. */
  swell?: number
}

/** A context with destructibles, which logs their breaks. */
export async function createQuarry(backend: Backend, options: Partial<PhysicsOptions> = {}) {
  const arena = await createArena(backend, options)
  const { physics, world, spawn, velocity, spin } = arena
  const layer = installDestructibles(physics)
  const breaks: ShatterEvent[] = []
  layer.onShatter((event) => breaks.push(event))
  return {
    ...arena,
    ...layer,
    breaks,
    /** 3 by 3 bricks of 1 kg: 0.2 m thick along X, and 1.5 m high and wide. */
    wall({ settings, swell = 0, ...whole }: Wall = {}) {
      const entity = spawn({ shape: box(0.1, 0.75, 0.75), ...whole })
      addComponent(world, entity, layer.Destructible.with(settings))
      const shape = box(0.1, 0.25 + swell, 0.25 + swell)
      const pieces = [-0.5, 0, 0.5].flatMap((y) =>
        [-0.5, 0, 0.5].map((z) =>
          spawn({ parent: entity, shape, position: [0, y, z], collider: DORMANT, body: { mass: 1 } }),
        ),
      )
      return { entity, pieces }
    },
    /** Kinetic, in joules. */
    energy: (bodies: number[]) =>
      bodies.reduce((sum, body) => {
        const { mass, inertia, inertiaRotation } = getMassProperties(physics, body)
        const turning = math.rotateBack(math.vec3(), inertiaRotation, spin(body))
        const spinning = math.dot(turning, math.multiply(math.vec3(), turning, inertia))
        return sum + (mass * math.length(velocity(body)) ** 2 + spinning) / 2
      }, 0),
    momentum: (bodies: number[]) =>
      bodies.reduce(
        (sum, body) => math.addScaled(sum, sum, velocity(body), getMassProperties(physics, body).mass),
        math.vec3(),
      ),
  }
}
