import { type Backend, getWorldTransform, loadScene, math, type SceneFile } from '@bitphys/core'
import { createContext } from '../../../../tests/parity/context.js'

export { backends, expectNear, onEachBackend, seededRandom, turn } from '../../../../tests/parity/context.js'

export const DEGREE = Math.PI / 180

/** Loads a scene as it would come back from a file. */
export async function load(backend: Backend, scene: SceneFile, gravity?: number[]) {
  const { physics } = await createContext(backend, { gravity: gravity ?? scene.settings?.gravity })
  const level = loadScene(physics, JSON.parse(JSON.stringify(scene)))
  const find = (name: string) => level.find(name) ?? -1
  const { Rigidbody } = physics.components
  return {
    physics,
    level,
    find,
    run(seconds: number) {
      for (let tick = 0; tick < seconds * 60; tick++) physics.tick()
    },
    position: (name: string) => getWorldTransform(physics, find(name)).position,
    /** Where one of an object's own axes points. */
    direction: (name: string, axis: number[]) =>
      math.rotate(math.vec3(), getWorldTransform(physics, find(name)).rotation, axis),
    speed: (entity: number) =>
      Math.hypot(
        Rigidbody.linearVelocityX[entity],
        Rigidbody.linearVelocityY[entity],
        Rigidbody.linearVelocityZ[entity],
      ),
  }
}
