import type JoltModule from 'jolt-physics/wasm-compat'
import { type CreateEngine, jointFrame, memoize } from '../engine.js'
import { ANGULAR_DAMPING, DT, FRICTION, type ShapePlan, STILL, UNTURNED } from '../scene.js'

export type Jolt = Awaited<ReturnType<typeof JoltModule>>
type Of<Name extends keyof Jolt> = Jolt[Name] extends abstract new (
  ...values: never
) => infer Instance
  ? Instance
  : never

export const STATIC = 0
export const MOVING = 1
/** Metres, as in the Jolt backend. */
const SLOP = 0.004

export function createInterface(jolt: Jolt): Of<'JoltInterface'> {
  const pairs = new jolt.ObjectLayerPairFilterTable(2)
  pairs.EnableCollision(MOVING, STATIC)
  pairs.EnableCollision(MOVING, MOVING)
  const trees = new jolt.BroadPhaseLayerInterfaceTable(2, 2)
  for (const layer of [STATIC, MOVING]) trees.MapObjectToBroadPhaseLayer(layer, new jolt.BroadPhaseLayer(layer))
  const settings = new jolt.JoltSettings()
  settings.mMaxBodies = 16_384
  settings.mMaxContactConstraints = 20_000
  settings.mMaxWorkerThreads = 0
  settings.mObjectLayerPairFilter = pairs
  settings.mBroadPhaseLayerInterface = trees
  settings.mObjectVsBroadPhaseLayerFilter = new jolt.ObjectVsBroadPhaseLayerFilterTable(trees, 2, pairs, 2)
  return new jolt.JoltInterface(settings)
}

function createShape(jolt: Jolt, shape: ShapePlan): Of<'Shape'> {
  if (shape.type === 'box')
    return new jolt.BoxShape(new jolt.Vec3(shape.halfExtents[0], shape.halfExtents[1], shape.halfExtents[2]))
  if (shape.type === 'sphere') return new jolt.SphereShape(shape.radius)
  if (shape.type === 'capsule') return new jolt.CapsuleShape(shape.halfHeight, shape.radius)
  if (shape.type === 'hull') {
    const { points } = shape
    const hull = new jolt.ConvexHullShapeSettings()
    for (let i = 0; i < points.length; i += 3)
      hull.mPoints.push_back(new jolt.Vec3(points[i], points[i + 1], points[i + 2]))
    return hull.Create().Get()
  }
  const { vertices, indices } = shape
  const mesh = new jolt.MeshShapeSettings()
  for (let i = 0; i < vertices.length; i += 3) {
    mesh.mTriangleVertices.push_back(new jolt.Float3(vertices[i], vertices[i + 1], vertices[i + 2]))
  }
  for (let i = 0; i < indices.length; i += 3) {
    mesh.mIndexedTriangles.push_back(new jolt.IndexedTriangle(indices[i], indices[i + 1], indices[i + 2], 0))
  }
  return mesh.Create().Get()
}

/** The step alone, on the SIMD build as it is published, with no worker threads in use. */
export const create: CreateEngine = async (scene) => {
  const { default: load } = await import('jolt-physics/wasm-compat-multithread')
  const jolt: Jolt = await load()
  const world = createInterface(jolt)
  const system = world.GetPhysicsSystem()
  const bodyInterface = system.GetBodyInterfaceNoLock()
  const settings = system.GetPhysicsSettings()
  settings.mPenetrationSlop = SLOP
  system.SetPhysicsSettings(settings)
  system.SetGravity(new jolt.Vec3(0, scene.gravity, 0))

  const shapeOf = memoize((plan: ShapePlan) => {
    const shape = createShape(jolt, plan)
    shape.AddRef()
    return shape
  })
  const template = new jolt.BodyCreationSettings()
  template.mFriction = FRICTION
  template.mLinearDamping = 0
  template.mAngularDamping = ANGULAR_DAMPING
  template.mAllowSleeping = !!scene.sleeps
  if (scene.ccd) template.mMotionQuality = jolt.EMotionQuality_LinearCast
  const joined = scene.joints && new jolt.GroupFilterTable(scene.bodies.length)
  if (joined) {
    template.mCollisionGroup.SetGroupFilter(joined)
    template.mCollisionGroup.SetGroupID(0)
  }
  const motions = {
    static: jolt.EMotionType_Static,
    kinematic: jolt.EMotionType_Kinematic,
    dynamic: jolt.EMotionType_Dynamic,
  }
  const bodies: Of<'Body'>[] = []
  const [targetPosition, targetRotation] = [new jolt.RVec3(), new jolt.Quat()]

  const ray = new jolt.RRayCast()
  const raySettings = new jolt.RayCastSettings()
  const closest = new jolt.CastRayClosestHitCollisionCollector()
  const [byTree, byLayer] = [new jolt.BroadPhaseLayerFilter(), new jolt.ObjectLayerFilter()]
  const [byBody, byShape] = [new jolt.BodyFilter(), new jolt.ShapeFilter()]
  const [query, locks] = [system.GetNarrowPhaseQueryNoLock(), system.GetBodyLockInterfaceNoLock()]
  const { mOrigin: from, mDirection: along } = ray
  const found = closest.mHit

  return {
    add({ shape, position, rotation = UNTURNED, velocity = STILL, motion }, index) {
      template.SetShape(shapeOf(shape))
      template.mPosition.Set(...position)
      template.mRotation.Set(...rotation)
      template.mLinearVelocity.Set(...velocity)
      template.mMotionType = motions[motion ?? 'dynamic']
      template.mObjectLayer = motion === 'static' ? STATIC : MOVING
      template.mUserData = index
      if (joined) template.mCollisionGroup.SetSubGroupID(index)
      bodies[index] = bodyInterface.CreateBody(template)
      bodyInterface.AddBody(bodies[index].GetID(), jolt.EActivation_Activate)
    },
    remove(index) {
      bodyInterface.RemoveBody(bodies[index].GetID())
      bodyInterface.DestroyBody(bodies[index].GetID())
    },
    join(joint) {
      const made = joint.type === 'hinge' ? new jolt.HingeConstraintSettings() : new jolt.PointConstraintSettings()
      made.mPoint1 = made.mPoint2 = new jolt.RVec3(...joint.anchor)
      if (made instanceof jolt.HingeConstraintSettings) {
        const { axis, normal } = jointFrame(joint, { position: STILL })
        made.mHingeAxis1 = made.mHingeAxis2 = new jolt.Vec3(...axis)
        made.mNormalAxis1 = made.mNormalAxis2 = new jolt.Vec3(...normal)
        if (joint.limits) [made.mLimitsMin, made.mLimitsMax] = joint.limits
      }
      system.AddConstraint(made.Create(bodies[joint.parent], bodies[joint.child]))
      joined?.DisableCollision(joint.parent, joint.child)
    },
    prepare: () => system.OptimizeBroadPhase(),
    move({ index, position, rotation }) {
      targetPosition.Set(...position)
      targetRotation.Set(...rotation)
      bodies[index].MoveKinematic(targetPosition, targetRotation, DT)
    },
    cast({ origin, direction, reach }, hit) {
      from.Set(...origin)
      along.Set(direction[0] * reach, direction[1] * reach, direction[2] * reach)
      closest.Reset()
      query.CastRay(ray, raySettings, closest, byTree, byLayer, byBody, byShape)
      if (!closest.HadHit()) return false
      const body = locks.TryGetBody(found.mBodyID)
      hit.index = body.GetUserData()
      hit.distance = found.mFraction * reach
      hit.normalY = body.GetWorldSpaceSurfaceNormal(found.mSubShapeID2, ray.GetPointOnRay(found.mFraction)).GetY()
      return true
    },
    step: () => world.Step(DT, 1),
    pose(index) {
      const [at, turn] = [bodies[index].GetPosition(), bodies[index].GetRotation()]
      return {
        position: [at.GetX(), at.GetY(), at.GetZ()],
        rotation: [turn.GetX(), turn.GetY(), turn.GetZ(), turn.GetW()],
      }
    },
  }
}
