import * as rapier from '@dimforge/rapier3d-simd-compat'
import { type CreateEngine, Drawing, jointFrames, memoize, poseOf } from '../engine.js'
import { ANGULAR_DAMPING, DENSITY, FRICTION, type ShapePlan } from '../scene.js'

const { ColliderDesc, JointData, RigidBodyDesc } = rapier

function describe(shape: ShapePlan): rapier.ColliderDesc {
  if (shape.type === 'box') return ColliderDesc.cuboid(shape.halfExtents[0], shape.halfExtents[1], shape.halfExtents[2])
  if (shape.type === 'sphere') return ColliderDesc.ball(shape.radius)
  if (shape.type === 'capsule') return ColliderDesc.capsule(shape.halfHeight, shape.radius)
  if (shape.type === 'mesh') return ColliderDesc.trimesh(shape.vertices, shape.indices)
  return new ColliderDesc(new rapier.ConvexPolyhedron(shape.points))
}

const MOTIONS = {
  static: RigidBodyDesc.fixed,
  kinematic: RigidBodyDesc.kinematicPositionBased,
  dynamic: RigidBodyDesc.dynamic,
}

/** The SIMD build. */
export const create: CreateEngine = async (scene, { heard }) => {
  await rapier.init()
  const world = new rapier.World({ x: 0, y: scene.gravity, z: 0 })
  const events = new rapier.EventQueue(true)
  const drawing = new Drawing(scene)
  const bodies: rapier.RigidBody[] = []
  const colliderOf = memoize((shape: ShapePlan) =>
    describe(shape).setFriction(FRICTION).setDensity(DENSITY).setActiveEvents(rapier.ActiveEvents.COLLISION_EVENTS),
  )
  const ray = new rapier.Ray({ x: 0, y: 0, z: 0 }, { x: 0, y: 0, z: 0 })
  const turn = { x: 0, y: 0, z: 0, w: 1 }
  const hear = (_a: number, _b: number, began: boolean): void => void (began ? heard.begun++ : heard.ended++)

  function draw(body: rapier.RigidBody): void {
    body.translation(drawing.position)
    body.rotation(turn)
    drawing.rotation.set(turn.x, turn.y, turn.z, turn.w)
    drawing.write(Number(body.userData))
  }

  return {
    matrices: drawing.matrices,
    add({ shape, position, rotation, velocity, motion, sensor }, index) {
      const body = MOTIONS[motion ?? 'dynamic']().setTranslation(...position)
      body.setCanSleep(!!scene.sleeps).setCcdEnabled(!!scene.ccd).setAngularDamping(ANGULAR_DAMPING).setUserData(index)
      if (rotation) body.setRotation(drawing.rotation.fromArray(rotation))
      if (velocity) body.setLinvel(...velocity)
      bodies[index] = world.createRigidBody(body)
      world.createCollider(colliderOf(shape).setSensor(!!sensor), bodies[index])
    },
    remove: (index) => world.removeRigidBody(bodies[index]),
    join(joint) {
      const [a, b] = jointFrames(joint, scene)
      const data =
        joint.type === 'hinge'
          ? JointData.revolute(a.position, b.position, { x: 1, y: 0, z: 0 })
          : JointData.spherical(a.position, b.position)
      const made = world.createImpulseJoint(data, bodies[joint.parent], bodies[joint.child], true)
      made.setFrameX1(a.rotation)
      made.setFrameX2(b.rotation)
      made.setContactsEnabled(false)
      if (joint.limits && made instanceof rapier.UnitImpulseJoint) made.setLimits(...joint.limits)
    },
    move({ index, position, rotation }) {
      bodies[index].setNextKinematicTranslation(drawing.position.fromArray(position))
      bodies[index].setNextKinematicRotation(drawing.rotation.fromArray(rotation))
    },
    cast({ origin, direction, reach }, hit) {
      ray.origin.x = origin[0]
      ray.origin.y = origin[1]
      ray.origin.z = origin[2]
      ray.dir.x = direction[0]
      ray.dir.y = direction[1]
      ray.dir.z = direction[2]
      const found = world.castRayAndGetNormal(ray, reach, true)
      if (!found) return false
      hit.index = Number(found.collider.parent()?.userData)
      hit.distance = found.timeOfImpact
      hit.normalY = found.normal.y
      return true
    },
    step() {
      world.step(events)
      events.drainCollisionEvents(hear)
      world.forEachActiveRigidBody(draw)
    },
    pose: (index) => poseOf(bodies[index].translation(), bodies[index].rotation()),
  }
}
