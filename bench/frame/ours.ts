import { type Backend, type Contact, createPhysics, type Physics, type Shape } from '@bitphys/core'
import { createThreeSync } from '@bitphys/three-sync'
import { addEntity, createWorld } from 'bitecs'
import { type Contestant, createInstances, hear } from './contestant.js'
import { type BodyPlan, DT, type ScenePlan, SIZE, SLAB } from './scenes.js'

const SHAPES: Record<BodyPlan['kind'], Shape> = {
  box: { type: 'box', halfExtents: [SIZE, SIZE, SIZE] },
  sphere: { type: 'sphere', radius: SIZE },
  capsule: { type: 'capsule', radius: SIZE / 2, halfHeight: SIZE },
}

export async function createStage(plan: ScenePlan, backend: Backend): Promise<Physics> {
  const maxBodies = Math.max(plan.bodies.length + 1, 16_384)
  const physics = await createPhysics(createWorld(), { backend, gravity: [0, plan.gravity, 0], maxBodies })
  const { Transform, Collider } = physics.components
  if (plan.ground === 'slab') {
    const shape: Shape = { type: 'box', halfExtents: [SLAB, 0.5, SLAB] }
    addEntity(physics.world, Transform.with({ position: [0, -0.5, 0] }), Collider.with({ shape }))
  } else if (plan.ground)
    addEntity(physics.world, Transform, Collider.with({ shape: { type: 'mesh', ...plan.ground } }))
  return physics
}

export function addBody(physics: Physics, body: BodyPlan, canSleep: boolean, ccd: boolean): number {
  const { Transform, Collider, Rigidbody } = physics.components
  return addEntity(
    physics.world,
    Transform.with({ position: body.position }),
    Collider.with({ shape: SHAPES[body.kind] }),
    Rigidbody.with({ linearVelocity: body.velocity, canSleep, ccd }),
  )
}

/** The whole frame: `update`, a listener on everything, and instance matrices. */
export async function ours(
  plan: ScenePlan,
  backend: Backend,
  ccd = plan.usesDefaults,
): Promise<Contestant & { physics: Physics; entities: number[] }> {
  const physics = await createStage(plan, backend)
  const view = createThreeSync(physics)
  const mesh = createInstances(plan)
  const entities = plan.bodies.map((body) => addBody(physics, body, plan.usesDefaults, ccd))
  for (const [index, entity] of entities.entries()) view.bindInstance(entity, mesh, index)
  const listen = (contact: Contact): void => hear(contact.self, contact.other)
  physics.addContactListener({ added: listen, removed: listen })
  return {
    physics,
    entities,
    frame() {
      physics.update(DT)
      view.update()
    },
    heights: () => entities.map((entity) => physics.components.Transform.positionY[entity]),
    dispose: () => physics.dispose(),
  }
}
