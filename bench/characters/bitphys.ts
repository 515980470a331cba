import { type Backend, createPhysics, installCharacters } from '@bitphys/core'
import { addEntity, createWorld } from 'bitecs'
import { HEIGHTS, moveX, moveZ, SAMPLES, STARTS, survey, type Walk } from './walk.js'

/** A whole frame: the controller, the engine's step, contacts and interpolation. */
export async function createBitphysWalk(backend: Backend): Promise<Walk> {
  const world = createWorld()
  const physics = await createPhysics(world, { backend })
  const { Transform, Collider } = physics.components
  const { Character } = installCharacters(physics)
  const shape = { type: 'heightfield', heights: HEIGHTS, columns: SAMPLES, rows: SAMPLES } as const
  addEntity(world, Transform.with(), Collider.with({ shape }))
  const entities = STARTS.map((position) => addEntity(world, Transform.with({ position }), Character.with()))
  let tick = 0
  return {
    name: `bitphys on ${backend.name}, whole frame`,
    tick() {
      for (let walker = 0; walker < entities.length; walker++) {
        Character.moveX[entities[walker]] = moveX(walker, tick)
        Character.moveZ[entities[walker]] = moveZ(walker, tick)
      }
      physics.tick()
      tick++
    },
    survey: () =>
      survey((walker) => {
        const entity = entities[walker]
        return [Transform.positionX[entity], Transform.positionZ[entity], Character.grounded[entity] === 1]
      }),
    dispose: () => physics.dispose(),
  }
}
