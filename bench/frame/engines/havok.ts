import load, { type HavokPhysicsWithBindings as Havok, type HP_BodyId, type HP_ShapeId } from '@babylonjs/havok'
import { type CreateEngine, type Heard, jointFrames, memoize } from '../engine.js'
import { ANGULAR_DAMPING, DENSITY, DT, FRICTION, type ShapePlan, STILL, UNTURNED } from '../scene.js'

/** The type of a trigger's event, which the enum lacks. */
const ENTERED = 8
/** Indices of 32-bit words in Havok's records. */
const EVENT = { bodyA: 2, bodyB: 18 }
const RAY_RESULT = { body: 2, normalY: 14 }

/** Embind wraps an enum's number in an object. */
const numberOf = (member: unknown): number => (member as { value: number }).value
const keyOf = (body: HP_BodyId): number => Number(BigInt.asIntN(32, body[0]))

function copyToHeap(havok: Havok, array: Float32Array | Uint32Array | Int32Array): number {
  const address = havok._malloc(array.byteLength)
  havok.HEAPU8.set(new Uint8Array(array.buffer, array.byteOffset, array.byteLength), address)
  return address
}

function createShape(havok: Havok, shape: ShapePlan): HP_ShapeId {
  switch (shape.type) {
    case 'box': {
      const [x, y, z] = shape.halfExtents
      return havok.HP_Shape_CreateBox(STILL, UNTURNED, [2 * x, 2 * y, 2 * z])[1]
    }
    case 'sphere':
      return havok.HP_Shape_CreateSphere(STILL, shape.radius)[1]
    case 'capsule':
      return havok.HP_Shape_CreateCapsule([0, -shape.halfHeight, 0], [0, shape.halfHeight, 0], shape.radius)[1]
    case 'hull':
      return havok.HP_Shape_CreateConvexHull(copyToHeap(havok, shape.points), shape.points.length / 3)[1]
    case 'mesh': {
      const [vertices, indices] = [copyToHeap(havok, shape.vertices), copyToHeap(havok, shape.indices)]
      return havok.HP_Shape_CreateMesh(vertices, shape.vertices.length / 3, indices, shape.indices.length / 3)[1]
    }
  }
}

/** Havok reports each point of a contact, and nothing for a removed body. Counting points gives one report a pair. */
class PairCounter {
  private readonly points = new Map<number, Map<number, number>>()

  constructor(private readonly heard: Heard) {}

  count(a: number, b: number, change: number): void {
    const [ofA, ofB] = [this.partnersOf(a), this.partnersOf(b)]
    const before = ofA.get(b) ?? 0
    if (before + change > 0) {
      ofA.set(b, before + change)
      ofB.set(a, before + change)
      if (before === 0) this.heard.begun++
    } else if (ofA.delete(b) && ofB.delete(a)) this.heard.ended++
  }

  forget(body: number): void {
    for (const other of this.points.get(body)?.keys() ?? []) {
      this.partnersOf(other).delete(body)
      this.heard.ended++
    }
    this.points.delete(body)
  }

  private partnersOf(body: number): Map<number, number> {
    let partners = this.points.get(body)
    if (!partners) {
      partners = new Map()
      this.points.set(body, partners)
    }
    return partners
  }
}

/** Matrices come from its body buffer, and events from its heap. It has no switch for ccd. */
export const create: CreateEngine = async (scene, { heard, readWasm }) => {
  const havok = await load({ wasmBinary: await readWasm('havok') })
  const { ConstraintAxis: Axis, ConstraintAxisLimitMode: Mode, MotionType, MaterialCombine } = havok
  const motions = { static: MotionType.STATIC, kinematic: MotionType.KINEMATIC, dynamic: MotionType.DYNAMIC }
  const started = numberOf(havok.EventType.COLLISION_STARTED)
  const finished = numberOf(havok.EventType.COLLISION_FINISHED)
  const world = havok.HP_World_Create()[1]
  const address = Number(world[0])
  havok.HP_World_SetGravity(world, [0, scene.gravity, 0])
  const shapeOf = memoize((shape: ShapePlan) => {
    const id = createShape(havok, shape)
    havok.HP_Shape_SetMaterial(id, [FRICTION, FRICTION, 0, MaterialCombine.GEOMETRIC_MEAN, MaterialCombine.MAXIMUM])
    havok.HP_Shape_SetDensity(id, DENSITY)
    return { id, mass: shape.type === 'mesh' ? undefined : havok.HP_Shape_BuildMassProperties(id)[1] }
  })
  const bodies: HP_BodyId[] = []
  const indices = new Map<number, number>()
  const pairs = new PairCounter(heard)
  const matrices = new Float32Array(scene.bodies.length * 16)
  const matrixOffsets = new Int32Array(scene.bodies.length).fill(-1)
  // A ray that meets every layer, and room for its result.
  const ray = copyToHeap(havok, new Int32Array(16).fill(~0, 6, 8))
  const result = copyToHeap(havok, new Int32Array(32))

  function reportContacts(): void {
    const words = havok.HEAP32
    let event = havok.HP_World_GetCollisionEvents(world)[1]
    for (; event; event = havok.HP_World_GetNextCollisionEvent(address, event)) {
      const at = event >> 2
      if (words[at] !== started && words[at] !== finished) continue
      pairs.count(words[at + EVENT.bodyA], words[at + EVENT.bodyB], words[at] === started ? 1 : -1)
    }
    event = havok.HP_World_GetTriggerEvents(world)[1]
    for (; event; event = havok.HP_World_GetNextTriggerEvent(world, event)) {
      if (words[event >> 2] === ENTERED) heard.begun++
      else heard.ended++
    }
  }

  function copyMatrices(): void {
    const floats = havok.HEAPF32
    const buffer = havok.HP_World_GetBodyBuffer(world)[1]
    for (let index = 0; index < matrixOffsets.length; index++) {
      if (matrixOffsets[index] < 0) continue
      const from = (buffer + matrixOffsets[index]) >> 2
      const to = 16 * index
      // It has no list of awake bodies, so a sleeper is one that has not moved.
      const sleeps =
        scene.sleeps &&
        matrices[to + 13] === floats[from + 13] &&
        matrices[to + 12] === floats[from + 12] &&
        matrices[to + 14] === floats[from + 14] &&
        matrices[to] === floats[from]
      if (sleeps) continue
      for (let column = 0; column < 16; column += 4) {
        matrices[to + column] = floats[from + column]
        matrices[to + column + 1] = floats[from + column + 1]
        matrices[to + column + 2] = floats[from + column + 2]
      }
      matrices[to + 15] = 1
    }
  }

  return {
    matrices,
    add({ shape, position, rotation = UNTURNED, velocity, motion, sensor }, index) {
      const body = havok.HP_Body_Create()[1]
      const { id, mass } = shapeOf(shape)
      const moves = motion !== 'static'
      if (sensor) havok.HP_Shape_SetTrigger(id, true)
      havok.HP_Body_SetShape(body, id)
      havok.HP_Body_SetMotionType(body, motions[motion ?? 'dynamic'])
      havok.HP_Body_SetQTransform(body, [position, rotation])
      havok.HP_Body_SetEventMask(body, started | finished)
      if (moves && mass) {
        havok.HP_Body_SetMassProperties(body, mass)
        havok.HP_Body_SetLinearDamping(body, 0)
        havok.HP_Body_SetAngularDamping(body, ANGULAR_DAMPING)
      }
      havok.HP_World_AddBody(world, body, false)
      if (moves && !scene.sleeps) havok.HP_Body_SetActivationControl(body, havok.ActivationControl.ALWAYS_ACTIVE)
      if (velocity) havok.HP_Body_SetLinearVelocity(body, velocity)
      if (moves) matrixOffsets[index] = havok.HP_Body_GetWorldTransformOffset(body)[1]
      bodies[index] = body
    },
    remove(index) {
      pairs.forget(keyOf(bodies[index]))
      havok.HP_World_RemoveBody(world, bodies[index])
      havok.HP_Body_Release(bodies[index])
    },
    join(joint) {
      const [a, b] = jointFrames(joint, scene)
      const id = havok.HP_Constraint_Create()[1]
      havok.HP_Constraint_SetParentBody(id, bodies[joint.parent])
      havok.HP_Constraint_SetChildBody(id, bodies[joint.child])
      havok.HP_Constraint_SetAnchorInParent(id, a.position.toArray(), a.axis, a.normal)
      havok.HP_Constraint_SetAnchorInChild(id, b.position.toArray(), b.axis, b.normal)
      const locked = [Axis.LINEAR_X, Axis.LINEAR_Y, Axis.LINEAR_Z]
      if (joint.type === 'hinge') locked.push(Axis.ANGULAR_Y, Axis.ANGULAR_Z)
      for (const axis of locked) havok.HP_Constraint_SetAxisMode(id, axis, Mode.LOCKED)
      if (joint.limits) {
        havok.HP_Constraint_SetAxisMode(id, Axis.ANGULAR_X, Mode.LIMITED)
        havok.HP_Constraint_SetAxisMinLimit(id, Axis.ANGULAR_X, joint.limits[0])
        havok.HP_Constraint_SetAxisMaxLimit(id, Axis.ANGULAR_X, joint.limits[1])
      }
      havok.HP_Constraint_SetCollisionsEnabled(id, 0)
      havok.HP_Constraint_SetEnabled(id, 1)
    },
    // Only a scene that replaces no bodies casts rays.
    prepare: () => bodies.forEach((body, index) => void indices.set(keyOf(body), index)),
    move: ({ index, position, rotation }) =>
      void havok.HP_Body_SetTargetQTransform(bodies[index], [position, rotation]),
    cast({ origin, direction, reach }, hit) {
      const floats = havok.HEAPF32
      for (let axis = 0; axis < 3; axis++) {
        floats[(ray >> 2) + axis] = origin[axis]
        floats[(ray >> 2) + 3 + axis] = origin[axis] + direction[axis] * reach
      }
      if (!havok.HP_World_CastRay(address, ray, result, 1)) return false
      hit.index = indices.get(havok.HEAP32[(result >> 2) + RAY_RESULT.body]) ?? 0
      hit.distance = floats[result >> 2] * reach
      hit.normalY = floats[(result >> 2) + RAY_RESULT.normalY]
      return true
    },
    step() {
      havok.HP_World_Step(world, DT)
      reportContacts()
      copyMatrices()
    },
    pose(index) {
      const [position, rotation] = havok.HP_Body_GetQTransform(bodies[index])[1]
      return { position, rotation }
    },
  }
}
