import type { Quat, Vec3 } from '@bitphys/core'
import loadPhysX from 'physx-js-webidl'
import { type CreateEngine, Drawing, type Heard, jointFrames, memoize, poseOf } from '../engine.js'
import { ANGULAR_DAMPING, DENSITY, DT, FRICTION, type ShapePlan, STILL, UNTURNED } from '../scene.js'

// biome-ignore lint/suspicious/noExplicitAny: the published types lack pointers, and put static methods where they are not
type Binding = any

/** Its loader refuses to run outside a browser, so it sees a browser's globals while it starts. */
export function load(wasmBinary: ArrayBuffer): Promise<Binding> {
  const { process } = globalThis
  if (!process) return (loadPhysX as Binding)({ wasmBinary })
  Object.assign(globalThis, { process: undefined, window: {} })
  const loading = (loadPhysX as Binding)({ wasmBinary })
  Object.assign(globalThis, { process, window: undefined })
  return loading
}

function createListener(px: Binding, heard: Heard): Binding {
  const arrays = px.NativeArrayHelpers.prototype
  const { eNOTIFY_TOUCH_FOUND: found, eNOTIFY_TOUCH_LOST: lost } = px.PxPairFlagEnum
  return Object.assign(new px.PxSimulationEventCallbackImpl(), {
    onConstraintBreak() {},
    onWake() {},
    onSleep() {},
    onContact(_header: number, pairs: number, count: number) {
      for (let i = 0; i < count; i++) {
        const { events } = arrays.getContactPairAt(pairs, i)
        if (events.isSet(found)) heard.begun++
        if (events.isSet(lost)) heard.ended++
      }
    },
    onTrigger(pairs: number, count: number) {
      for (let i = 0; i < count; i++) {
        if (arrays.getTriggerPairAt(pairs, i).status === found) heard.begun++
        else heard.ended++
      }
    },
  })
}

function createGeometry(px: Binding, cooking: Binding, shape: ShapePlan): Binding {
  const top = px.PxTopLevelFunctions.prototype
  function fill(triples: Binding, array: Float32Array | Uint32Array): void {
    const data = px._webidl_malloc(array.byteLength)
    px.HEAPU8.set(new Uint8Array(array.buffer, array.byteOffset, array.byteLength), data)
    Object.assign(triples, { data, count: array.length / 3, stride: 12 })
  }
  if (shape.type === 'box') return new px.PxBoxGeometry(...shape.halfExtents)
  if (shape.type === 'sphere') return new px.PxSphereGeometry(shape.radius)
  if (shape.type === 'capsule') return new px.PxCapsuleGeometry(shape.radius, shape.halfHeight)
  if (shape.type === 'hull') {
    const hull = new px.PxConvexMeshDesc()
    fill(hull.points, shape.points)
    hull.flags.raise(px.PxConvexFlagEnum.eCOMPUTE_CONVEX)
    return new px.PxConvexMeshGeometry(top.CreateConvexMesh(cooking, hull))
  }
  const mesh = new px.PxTriangleMeshDesc()
  fill(mesh.points, shape.vertices)
  fill(mesh.triangles, shape.indices)
  return new px.PxTriangleMeshGeometry(top.CreateTriangleMesh(cooking, mesh))
}

/** Transforms and vectors are read and written in its heap, which saves the wrappers. */
export const create: CreateEngine = async (scene, { heard, readWasm }) => {
  const px = await load(await readWasm('physx'))
  const top = px.PxTopLevelFunctions.prototype
  const { PxPairFlagEnum: Pair, PxShapeFlagEnum: Use, PxRigidBodyFlagEnum: Flag } = px
  const scale = new px.PxTolerancesScale()
  const allocator = new px.PxDefaultAllocator()
  const foundation = top.CreateFoundation(px.PHYSICS_VERSION, allocator, new px.PxDefaultErrorCallback())
  const physics = top.CreatePhysics(px.PHYSICS_VERSION, foundation, scale)
  const settings = Object.assign(new px.PxSceneDesc(scale), {
    gravity: new px.PxVec3(0, scene.gravity, 0),
    cpuDispatcher: top.DefaultCpuDispatcherCreate(0),
    filterShader: top.DefaultFilterShader(),
    simulationEventCallback: createListener(px, heard),
  })
  settings.flags.raise(px.PxSceneFlagEnum.eENABLE_ACTIVE_ACTORS)
  if (scene.ccd) settings.flags.raise(px.PxSceneFlagEnum.eENABLE_CCD)
  const world = physics.createScene(settings)

  let floats = new Float32Array(0)
  let words = new Int32Array(0)
  /** Growing the heap detaches its views. */
  function refreshViews(): void {
    if (floats.length > 0) return
    floats = new Float32Array(px.HEAPU8.buffer)
    words = new Int32Array(px.HEAPU8.buffer)
  }
  function write(target: Binding, values: Vec3 | Quat, offset = 0): Binding {
    refreshViews()
    for (let i = 0; i < values.length; i++) floats[(target.ptr >> 2) + offset + i] = values[i]
    return target
  }
  const transform = new px.PxTransform(px.PxIDENTITYEnum.PxIdentity)
  const place = (position: Vec3, rotation: Quat): Binding => write(write(transform, rotation), position, 4)
  const [from, along] = [new px.PxVec3(), new px.PxVec3()]

  const material = physics.createMaterial(FRICTION, FRICTION, 0)
  const cooking = new px.PxCookingParams(scale)
  const reports = Pair.eNOTIFY_TOUCH_FOUND | Pair.eNOTIFY_TOUCH_LOST | (scene.ccd ? Pair.eDETECT_CCD_CONTACT : 0)
  const filter = new px.PxFilterData(1, 1, reports, 0)
  const sensors = new Set(scene.bodies.filter((body) => body.sensor).map((body) => body.shape))
  const shapeOf = memoize((plan: ShapePlan) => {
    const use = new px.PxShapeFlags(
      sensors.has(plan) ? Use.eTRIGGER_SHAPE : Use.eSIMULATION_SHAPE | Use.eSCENE_QUERY_SHAPE,
    )
    const shape = physics.createShape(createGeometry(px, cooking, plan), material, false, use)
    shape.setSimulationFilterData(filter)
    // Its capsules lie along X.
    if (plan.type === 'capsule') shape.setLocalPose(place(STILL, [0, 0, Math.SQRT1_2, Math.SQRT1_2]))
    return shape
  })

  // It looks for the closest hit only if the buffer has no room for others, and the binding has no such buffer.
  const hits = new px.PxRaycastBuffer10()
  refreshViews()
  words[words.indexOf(hits.getTouches().ptr, hits.ptr >> 2) + 1] = 0
  if (hits.getMaxNbTouches() !== 0) throw new Error('PxRaycastBuffer10 has another layout')
  const closest = hits.block
  const hitFlags = new px.PxHitFlags(px.PxHitFlagEnum.eDEFAULT)

  const drawing = new Drawing(scene)
  const bodies: Binding[] = []
  const indices = new Map<number, number>()
  return {
    matrices: drawing.matrices,
    add({ shape, position, rotation = UNTURNED, velocity, motion }, index) {
      place(position, rotation)
      const body = motion === 'static' ? physics.createRigidStatic(transform) : physics.createRigidDynamic(transform)
      body.attachShape(shapeOf(shape))
      if (motion !== 'static') {
        px.PxRigidBodyExt.prototype.updateMassAndInertia(body, DENSITY)
        body.setAngularDamping(ANGULAR_DAMPING)
        if (motion === 'kinematic') body.setRigidBodyFlag(Flag.eKINEMATIC, true)
        if (scene.ccd) body.setRigidBodyFlag(Flag.eENABLE_CCD, true)
        if (!scene.sleeps) body.setSleepThreshold(0)
        if (velocity) body.setLinearVelocity(write(along, velocity))
      }
      world.addActor(body)
      bodies[index] = body
      indices.set(body.ptr, index)
    },
    remove(index) {
      indices.delete(bodies[index].ptr)
      bodies[index].release()
    },
    join(joint) {
      const [a, b] = jointFrames(joint, scene).map(
        ({ position, rotation }) => new px.PxTransform(new px.PxVec3(...position), new px.PxQuat(...rotation)),
      )
      const kind = joint.type === 'hinge' ? 'RevoluteJointCreate' : 'SphericalJointCreate'
      const made = top[kind](physics, bodies[joint.parent], a, bodies[joint.child], b)
      if (!joint.limits) return
      made.setLimit(new px.PxJointAngularLimitPair(...joint.limits))
      made.setRevoluteJointFlag(px.PxRevoluteJointFlagEnum.eLIMIT_ENABLED, true)
    },
    move: ({ index, position, rotation }) => bodies[index].setKinematicTarget(place(position, rotation)),
    cast({ origin, direction, reach }, hit) {
      if (!world.raycast(write(from, origin), write(along, direction), reach, hits, hitFlags)) return false
      hit.index = indices.get(closest.actor.ptr) ?? 0
      hit.distance = closest.distance
      hit.normalY = closest.normal.y
      return true
    },
    step() {
      world.simulate(DT)
      world.fetchResults(true)
      const awake = px.SupportFunctions.prototype.PxScene_getActiveActors(world)
      const count = awake.size()
      const first = count > 0 ? awake.begin().ptr >> 2 : 0
      refreshViews()
      for (let i = 0; i < count; i++) {
        const index = indices.get(words[first + i]) ?? 0
        const at = bodies[index].getGlobalPose().ptr >> 2
        drawing.rotation.fromArray(floats, at)
        drawing.position.fromArray(floats, at + 4)
        drawing.write(index)
      }
    },
    pose(index) {
      const { p, q } = bodies[index].getGlobalPose()
      return poseOf(p, q)
    },
  }
}
