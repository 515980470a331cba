import type { Quat, Vec3 } from '@bitphys/core'
import type AmmoTypes from 'ammojs-typed'
import { Quaternion } from 'three'
import { type CreateEngine, type JointFrame, jointFrames, memoize } from '../engine.js'
import { ANGULAR_DAMPING, DENSITY, DT, FRICTION, type ShapePlan, UNTURNED } from '../scene.js'

type Ammo = typeof AmmoTypes

const DISABLE_DEACTIVATION = 4
const KINEMATIC_OBJECT = 2
/** Bullet adds a margin of 4 cm outside a hull's points, so those of a rock are drawn in by about that. */
const HULL_SCALE = 0.91
const ROCK_VOLUME = 0.35
/** Bullet's hinge turns about Z. */
const Z_TO_X = new Quaternion(0, Math.SQRT1_2, 0, Math.SQRT1_2)

function volumeOf(shape: ShapePlan): number {
  if (shape.type === 'box') return 8 * shape.halfExtents[0] * shape.halfExtents[1] * shape.halfExtents[2]
  if (shape.type === 'hull' || shape.type === 'mesh') return ROCK_VOLUME
  const length = shape.type === 'capsule' ? 2 * shape.halfHeight : 0
  return Math.PI * shape.radius ** 2 * (length + (4 / 3) * shape.radius)
}

function createShape(ammo: Ammo, shape: ShapePlan): AmmoTypes.btCollisionShape {
  const vectorAt = (array: ArrayLike<number>, at: number) => new ammo.btVector3(array[at], array[at + 1], array[at + 2])
  if (shape.type === 'box') return new ammo.btBoxShape(vectorAt(shape.halfExtents, 0))
  if (shape.type === 'sphere') return new ammo.btSphereShape(shape.radius)
  if (shape.type === 'capsule') return new ammo.btCapsuleShape(shape.radius, 2 * shape.halfHeight)
  if (shape.type === 'hull') {
    const hull = new ammo.btConvexHullShape()
    const points = shape.points.map((value) => value * HULL_SCALE)
    for (let at = 0; at < points.length; at += 3) hull.addPoint(vectorAt(points, at), true)
    return hull
  }
  const mesh = new ammo.btTriangleMesh()
  const corner = (at: number) => vectorAt(shape.vertices, 3 * shape.indices[at])
  for (let at = 0; at < shape.indices.length; at += 3) mesh.addTriangle(corner(at), corner(at + 1), corner(at + 2))
  return new ammo.btBvhTriangleMeshShape(mesh, true)
}

/** The step alone. */
export const create: CreateEngine = async (scene, { readWasm }) => {
  const load = (await import('ammojs-typed/wasm')).default as unknown as (settings: object) => Promise<Ammo>
  const ammo = await load.call({}, { wasmBinary: await readWasm('ammo') })
  const configuration = new ammo.btDefaultCollisionConfiguration()
  const dispatcher = new ammo.btCollisionDispatcher(configuration)
  const solver = new ammo.btSequentialImpulseConstraintSolver()
  const world = new ammo.btDiscreteDynamicsWorld(dispatcher, new ammo.btDbvtBroadphase(), solver, configuration)
  world.setGravity(new ammo.btVector3(0, scene.gravity, 0))
  const shapeOf = memoize((shape: ShapePlan) => createShape(ammo, shape))
  const bodies: AmmoTypes.btRigidBody[] = []
  const [vector, inertia, from, to] = [0, 1, 2, 3].map(() => new ammo.btVector3(0, 0, 0))
  const turn = new ammo.btQuaternion(...UNTURNED)
  const transform = new ammo.btTransform()
  const closest = new ammo.ClosestRayResultCallback(from, to)

  function place(position: Vec3, rotation: Quat): AmmoTypes.btTransform {
    vector.setValue(...position)
    turn.setValue(...rotation)
    transform.setOrigin(vector)
    transform.setRotation(turn)
    return transform
  }
  const pivotOf = (frame: JointFrame) => new ammo.btVector3(...frame.position.toArray())
  function hingeFrameOf(frame: JointFrame): AmmoTypes.btTransform {
    const { x, y, z, w } = frame.rotation.multiply(Z_TO_X)
    return new ammo.btTransform(new ammo.btQuaternion(x, y, z, w), pivotOf(frame))
  }

  return {
    add({ shape, position, rotation = UNTURNED, velocity, motion }, index) {
      const mass = motion ? 0 : DENSITY * volumeOf(shape)
      inertia.setValue(0, 0, 0)
      if (mass > 0) shapeOf(shape).calculateLocalInertia(mass, inertia)
      const settings = new ammo.btRigidBodyConstructionInfo(mass, null as never, shapeOf(shape), inertia)
      const body = new ammo.btRigidBody(settings)
      ammo.destroy(settings)
      body.setCenterOfMassTransform(place(position, rotation))
      body.setFriction(Math.sqrt(FRICTION))
      body.setDamping(0, ANGULAR_DAMPING)
      body.setUserIndex(index)
      if (motion === 'kinematic') body.setCollisionFlags(KINEMATIC_OBJECT)
      if (motion !== 'static' && !scene.sleeps) body.setActivationState(DISABLE_DEACTIVATION)
      if (scene.ccd && mass > 0) {
        body.setCcdMotionThreshold(0.2)
        body.setCcdSweptSphereRadius(0.15)
      }
      if (velocity) {
        vector.setValue(...velocity)
        body.setLinearVelocity(vector)
      }
      world.addRigidBody(body)
      bodies[index] = body
    },
    remove(index) {
      world.removeRigidBody(bodies[index])
      ammo.destroy(bodies[index])
    },
    join(joint) {
      const [a, b] = jointFrames(joint, scene)
      const [parent, child] = [bodies[joint.parent], bodies[joint.child]]
      if (joint.type === 'point') {
        world.addConstraint(new ammo.btPoint2PointConstraint(parent, child, pivotOf(a), pivotOf(b)), true)
        return
      }
      const hinge = new ammo.btHingeConstraint(parent, child, hingeFrameOf(a), hingeFrameOf(b), true)
      if (joint.limits) hinge.setLimit(...joint.limits, 0.9, 0.3, 1)
      world.addConstraint(hinge, true)
    },
    move: ({ index, position, rotation }) => bodies[index].setWorldTransform(place(position, rotation)),
    cast({ origin, direction, reach }, hit) {
      from.setValue(...origin)
      to.setValue(origin[0] + direction[0] * reach, origin[1] + direction[1] * reach, origin[2] + direction[2] * reach)
      closest.set_m_closestHitFraction(1)
      closest.set_m_collisionObject(null as never)
      world.rayTest(from, to, closest)
      if (!closest.hasHit()) return false
      hit.index = closest.get_m_collisionObject().getUserIndex()
      hit.distance = closest.get_m_closestHitFraction() * reach
      hit.normalY = closest.get_m_hitNormalWorld().y()
      return true
    },
    step: () => void world.stepSimulation(DT, 0),
    pose(index) {
      const pose = bodies[index].getWorldTransform()
      const [at, turn] = [pose.getOrigin(), pose.getRotation()]
      return { position: [at.x(), at.y(), at.z()], rotation: [turn.x(), turn.y(), turn.z(), turn.w()] }
    },
  }
}
