import type AmmoTypes from 'ammojs-typed'
import { type Contestant, HandDrawing, hear } from './contestant.js'
import { ANGULAR_DAMPING, DT, FRICTION, type ScenePlan, SIZE, SLAB, type Terrain } from './scenes.js'

type Ammo = typeof AmmoTypes
type Rigidbody = AmmoTypes.btRigidBody
type CollisionShape = AmmoTypes.btCollisionShape

const DISABLE_DEACTIVATION = 4
const DENSITY = 1000
const VOLUMES = { box: 8, sphere: (4 / 3) * Math.PI, capsule: (2 / 3) * Math.PI }

/** The published loader finds its wasm by itself in Node, and must be told where it is in a browser. */
export const ammoSettings: { locateFile?: () => string } = {}

async function load(): Promise<Ammo> {
  const factory = (await import('ammojs-typed/wasm')).default as unknown as (settings: object) => Promise<Ammo>
  return factory.call({}, { ...ammoSettings })
}

function createMesh(ammo: Ammo, { vertices, indices }: Terrain): CollisionShape {
  const mesh = new ammo.btTriangleMesh()
  const corners = [0, 1, 2].map(() => new ammo.btVector3())
  for (let i = 0; i < indices.length; i += 3) {
    for (const [k, corner] of corners.entries()) {
      const at = indices[i + k] * 3
      corner.setValue(vertices[at], vertices[at + 1], vertices[at + 2])
    }
    mesh.addTriangle(corners[0], corners[1], corners[2])
  }
  return new ammo.btBvhTriangleMeshShape(mesh, true)
}

interface Built extends Contestant {
  dispatcher: AmmoTypes.btDispatcher
  bodies: Rigidbody[]
}

function build(ammo: Ammo, plan: ScenePlan, hasMotionStates: boolean): Built {
  const configuration = new ammo.btDefaultCollisionConfiguration()
  const dispatcher = new ammo.btCollisionDispatcher(configuration)
  const solver = new ammo.btSequentialImpulseConstraintSolver()
  const world = new ammo.btDiscreteDynamicsWorld(dispatcher, new ammo.btDbvtBroadphase(), solver, configuration)
  const vector = (values: readonly number[]) => new ammo.btVector3(values[0], values[1], values[2])
  world.setGravity(vector([0, plan.gravity, 0]))

  const add = (shape: CollisionShape, position: readonly number[], mass: number): Rigidbody => {
    const pose = new ammo.btTransform(new ammo.btQuaternion(0, 0, 0, 1), vector(position))
    const inertia = vector([0, 0, 0])
    if (mass > 0) shape.calculateLocalInertia(mass, inertia)
    const motionState = hasMotionStates ? new ammo.btDefaultMotionState(pose) : (null as never)
    const body = new ammo.btRigidBody(new ammo.btRigidBodyConstructionInfo(mass, motionState, shape, inertia))
    body.setCenterOfMassTransform(pose)
    body.setFriction(Math.sqrt(FRICTION))
    body.setDamping(0, ANGULAR_DAMPING)
    world.addRigidBody(body)
    return body
  }

  if (plan.ground === 'slab') add(new ammo.btBoxShape(vector([SLAB, 0.5, SLAB])), [0, -0.5, 0], 0)
  else if (plan.ground) add(createMesh(ammo, plan.ground), [0, 0, 0], 0)
  const shapes = {
    box: new ammo.btBoxShape(vector([SIZE, SIZE, SIZE])),
    sphere: new ammo.btSphereShape(SIZE),
    capsule: new ammo.btCapsuleShape(SIZE / 2, 2 * SIZE),
  }
  const bodies = plan.bodies.map(({ kind, position, velocity }, index) => {
    const body = add(shapes[kind], position, DENSITY * VOLUMES[kind] * SIZE ** 3)
    body.setLinearVelocity(vector(velocity))
    body.setUserIndex(index + 1)
    if (!plan.usesDefaults) body.setActivationState(DISABLE_DEACTIVATION)
    return body
  })
  const heights = (): number[] => bodies.map((body) => body.getWorldTransform().getOrigin().y())
  return { dispatcher, bodies, heights, frame: () => void world.stepSimulation(DT, 0) }
}

/** The step alone. */
export async function bareAmmo(plan: ScenePlan): Promise<Contestant> {
  return build(await load(), plan, false)
}

/** With motion states, and contacts found by comparing each step's manifolds with the last. */
export async function usualAmmo(plan: ScenePlan): Promise<Contestant> {
  const ammo = await load()
  const { dispatcher, bodies, frame: step, heights } = build(ammo, plan, true)
  const drawing = new HandDrawing(plan)
  const pose = new ammo.btTransform()
  let touching = new Set<number>()

  function reportContacts(): void {
    const before = touching
    touching = new Set()
    for (let index = 0, count = dispatcher.getNumManifolds(); index < count; index++) {
      const manifold = dispatcher.getManifoldByIndexInternal(index)
      if (manifold.getNumContacts() === 0) continue
      const pair = (manifold.getBody0().getUserIndex() << 15) + manifold.getBody1().getUserIndex()
      touching.add(pair)
      if (!before.delete(pair)) hear(pair, 0)
    }
    for (const pair of before) hear(pair, 0)
  }

  function frame(): void {
    step()
    reportContacts()
    for (let index = 0; index < bodies.length; index++) {
      if (!bodies[index].isActive()) continue
      bodies[index].getMotionState().getWorldTransform(pose)
      const position = pose.getOrigin()
      const rotation = pose.getRotation()
      drawing.position.set(position.x(), position.y(), position.z())
      drawing.rotation.set(rotation.x(), rotation.y(), rotation.z(), rotation.w())
      drawing.write(index)
    }
  }
  return { frame, heights }
}
