import { type Backend, createCaster, createPhysics, getWorldTransform, type Physics } from '@bitphys/core'
import { createThreeSync } from '@bitphys/three-sync'
import { addEntity, createWorld, removeEntity } from 'bitecs'
import { BoxGeometry, InstancedMesh } from 'three'
import type { Engine, Heard } from '../engine.js'
import { type BodyPlan, DT, type Scene, STILL } from '../scene.js'

/** An empty world with the scene's gravity. */
export function createStage(scene: Scene, backend: Backend): Promise<Physics> {
  const maxBodies = Math.max(scene.bodies.length + 1, 16_384)
  return createPhysics(createWorld(), { backend, gravity: [0, scene.gravity, 0], maxBodies })
}

export function addBody(physics: Physics, body: BodyPlan, canSleep: boolean, ccd: boolean): number {
  const { Transform, Collider, Rigidbody } = physics.components
  const { shape, position, rotation, velocity = STILL, motion, sensor } = body
  const transform = Transform.with(rotation ? { position, rotation } : { position })
  const collider = Collider.with(sensor ? { shape, sensor } : { shape })
  if (motion === 'static') return addEntity(physics.world, transform, collider)
  const rigidbody = Rigidbody.with(motion ? { motion } : { linearVelocity: velocity, canSleep, ccd })
  return addEntity(physics.world, transform, collider, rigidbody)
}

export interface Ours extends Engine {
  physics: Physics
  entities: number[]
}

/** The whole frame: `update`, a listener on everything, and instance matrices. */
export async function bitphys(scene: Scene, backend: Backend, heard: Heard, ccd = !!scene.sleeps): Promise<Ours> {
  const physics = await createStage(scene, backend)
  const { Transform, Joint } = physics.components
  const view = createThreeSync(physics)
  const mesh = new InstancedMesh(new BoxGeometry(), undefined, scene.bodies.length)
  const caster = createCaster(physics)
  const entities: number[] = []
  const indices: number[] = []
  physics.addContactListener({ added: () => void heard.begun++, removed: () => void heard.ended++ })
  return {
    physics,
    entities,
    matrices: mesh.instanceMatrix.array,
    add(body, index) {
      const entity = addBody(physics, body, !!scene.sleeps, ccd)
      if (body.motion !== 'static') view.bindInstance(entity, mesh, index)
      entities[index] = entity
      indices[entity] = index
    },
    remove: (index) => removeEntity(physics.world, entities[index]),
    join({ type, parent, child, anchor, axis, limits }) {
      const [a, b] = [entities[child], entities[parent]]
      addEntity(physics.world, Joint.with({ type, a, b, anchor, axis, ...(limits && { limits }) }))
    },
    move({ index, position, rotation }) {
      const entity = entities[index]
      Transform.positionX[entity] = position[0]
      Transform.positionY[entity] = position[1]
      Transform.positionZ[entity] = position[2]
      Transform.rotationX[entity] = rotation[0]
      Transform.rotationY[entity] = rotation[1]
      Transform.rotationZ[entity] = rotation[2]
      Transform.rotationW[entity] = rotation[3]
    },
    cast({ origin, direction, reach }, hit) {
      const found = caster(origin, direction, reach)
      if (!found) return false
      hit.index = indices[found.entity]
      hit.distance = found.distance
      hit.normalY = found.normal[1]
      return true
    },
    step() {
      physics.update(DT)
      view.update()
    },
    pose: (index) => getWorldTransform(physics, entities[index]),
  }
}

/** A scene's bodies in a world of ours, for the suites that measure nothing else. */
export async function build(scene: Scene, backend: Backend, ccd?: boolean): Promise<Ours> {
  const ours = await bitphys(scene, backend, { begun: 0, ended: 0 }, ccd)
  scene.bodies.forEach(ours.add)
  return ours
}
