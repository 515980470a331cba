import type * as RapierModule from '@dimforge/rapier3d-compat'
import { type Contestant, HandDrawing, hear } from './contestant.js'
import { ANGULAR_DAMPING, FRICTION, type ScenePlan, SIZE, SLAB } from './scenes.js'

type Rapier = typeof RapierModule

/** Rapier at its defaults, doing the same job: a step, its collision events, and the matrices of awake bodies. */
export async function rapier(plan: ScenePlan, hasSimd: boolean): Promise<Contestant> {
  const loaded: unknown = await (hasSimd
    ? import('@dimforge/rapier3d-simd-compat')
    : import('@dimforge/rapier3d-compat'))
  const { ActiveEvents, ColliderDesc, EventQueue, RigidBodyDesc, World, init } = loaded as Rapier
  await init()
  const world = new World({ x: 0, y: plan.gravity, z: 0 })
  if (plan.ground === 'slab') world.createCollider(ColliderDesc.cuboid(SLAB, 0.5, SLAB).setTranslation(0, -0.5, 0))
  else if (plan.ground) world.createCollider(ColliderDesc.trimesh(plan.ground.vertices, plan.ground.indices))
  const shapes = {
    box: ColliderDesc.cuboid(SIZE, SIZE, SIZE),
    sphere: ColliderDesc.ball(SIZE),
    capsule: ColliderDesc.capsule(SIZE, SIZE / 2),
  }
  const bodies = plan.bodies.map(({ kind, position, velocity }, index) => {
    const motion = RigidBodyDesc.dynamic()
      .setTranslation(...position)
      .setLinvel(...velocity)
    const body = world.createRigidBody(
      motion.setCanSleep(plan.usesDefaults).setAngularDamping(ANGULAR_DAMPING).setUserData(index),
    )
    world.createCollider(
      shapes[kind].setDensity(1000).setFriction(FRICTION).setActiveEvents(ActiveEvents.COLLISION_EVENTS),
      body,
    )
    return body
  })
  const events = new EventQueue(true)
  const drawing = new HandDrawing(plan)

  function draw(body: RapierModule.RigidBody): void {
    const { x, y, z, w } = body.rotation()
    drawing.position.copy(body.translation())
    drawing.rotation.set(x, y, z, w)
    drawing.write(Number(body.userData))
  }

  return {
    frame() {
      world.step(events)
      events.drainCollisionEvents(hear)
      world.forEachActiveRigidBody(draw)
    },
    heights: () => bodies.map((body) => body.translation().y),
    dispose: () => world.free(),
  }
}
