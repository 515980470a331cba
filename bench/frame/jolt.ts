import type JoltModule from 'jolt-physics/wasm-compat'
import { type Contestant, HandDrawing, hear } from './contestant.js'
import { ANGULAR_DAMPING, DT, FRICTION, type ScenePlan, SIZE, SLAB, type Terrain } from './scenes.js'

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
  settings.mMaxContactConstraints = 16_384
  settings.mMaxWorkerThreads = 0
  settings.mObjectLayerPairFilter = pairs
  settings.mBroadPhaseLayerInterface = trees
  settings.mObjectVsBroadPhaseLayerFilter = new jolt.ObjectVsBroadPhaseLayerFilterTable(trees, 2, pairs, 2)
  return new jolt.JoltInterface(settings)
}

function createMesh(jolt: Jolt, { vertices, indices }: Terrain): Of<'Shape'> {
  const settings = new jolt.MeshShapeSettings()
  for (let i = 0; i < vertices.length; i += 3) {
    settings.mTriangleVertices.push_back(new jolt.Float3(vertices[i], vertices[i + 1], vertices[i + 2]))
  }
  for (let i = 0; i < indices.length; i += 3) {
    settings.mIndexedTriangles.push_back(new jolt.IndexedTriangle(indices[i], indices[i + 1], indices[i + 2], 0))
  }
  return settings.Create().Get()
}

function build(jolt: Jolt, plan: ScenePlan): Contestant & { system: Of<'PhysicsSystem'>; bodies: Of<'Body'>[] } {
  const world = createInterface(jolt)
  const system = world.GetPhysicsSystem()
  const settings = system.GetPhysicsSettings()
  settings.mPenetrationSlop = SLOP
  system.SetPhysicsSettings(settings)
  system.SetGravity(new jolt.Vec3(0, plan.gravity, 0))

  const template = new jolt.BodyCreationSettings()
  template.mFriction = FRICTION
  template.mLinearDamping = 0
  template.mAngularDamping = ANGULAR_DAMPING
  template.mAllowSleeping = plan.usesDefaults
  const add = (shape: Of<'Shape'>, position: readonly number[], velocity?: readonly number[]): Of<'Body'> => {
    template.SetShape(shape)
    template.mPosition.Set(position[0], position[1], position[2])
    if (velocity) template.mLinearVelocity.Set(velocity[0], velocity[1], velocity[2])
    template.mMotionType = velocity ? jolt.EMotionType_Dynamic : jolt.EMotionType_Static
    template.mObjectLayer = velocity ? MOVING : STATIC
    const body = system.GetBodyInterface().CreateBody(template)
    system.GetBodyInterface().AddBody(body.GetID(), jolt.EActivation_Activate)
    return body
  }

  if (plan.ground === 'slab') add(new jolt.BoxShape(new jolt.Vec3(SLAB, 0.5, SLAB)), [0, -0.5, 0])
  else if (plan.ground) add(createMesh(jolt, plan.ground), [0, 0, 0])
  const shapes = {
    box: new jolt.BoxShape(new jolt.Vec3(SIZE, SIZE, SIZE)),
    sphere: new jolt.SphereShape(SIZE),
    capsule: new jolt.CapsuleShape(SIZE, SIZE / 2),
  }
  const bodies = plan.bodies.map((body) => add(shapes[body.kind], body.position, body.velocity))
  system.OptimizeBroadPhase()
  return {
    system,
    bodies,
    frame: () => world.Step(DT, 1),
    heights: () => bodies.map((body) => body.GetPosition().GetY()),
  }
}

/** The step alone, on the SIMD build as it is published, with no worker threads in use. */
export async function bareJolt(plan: ScenePlan): Promise<Contestant> {
  const { default: load } = await import('jolt-physics/wasm-compat-multithread')
  return build(await load(), plan)
}

/** The default build through its public wrappers, as Jolt's own examples use it. */
export async function usualJolt(plan: ScenePlan): Promise<Contestant> {
  const { default: load } = await import('jolt-physics/wasm-compat')
  const jolt = await load()
  const { system, bodies, frame: step, heights } = build(jolt, plan)
  const drawing = new HandDrawing(plan)
  const listener = new jolt.ContactListenerJS()
  listener.OnContactValidate = () => jolt.ValidateResult_AcceptAllContactsForThisBodyPair
  listener.OnContactPersisted = () => {}
  listener.OnContactAdded = (a: number, b: number) =>
    hear(jolt.wrapPointer(a, jolt.Body).GetUserData(), jolt.wrapPointer(b, jolt.Body).GetUserData())
  listener.OnContactRemoved = (address: number) => {
    const pair = jolt.wrapPointer(address, jolt.SubShapeIDPair)
    hear(pair.GetBody1ID().GetIndex(), pair.GetBody2ID().GetIndex())
  }
  system.SetContactListener(listener)

  function frame(): void {
    step()
    for (let index = 0; index < bodies.length; index++) {
      if (!bodies[index].IsActive()) continue
      const position = bodies[index].GetPosition()
      drawing.position.set(position.GetX(), position.GetY(), position.GetZ())
      const rotation = bodies[index].GetRotation()
      drawing.rotation.set(rotation.GetX(), rotation.GetY(), rotation.GetZ(), rotation.GetW())
      drawing.write(index)
    }
  }
  return { frame, heights }
}
