import { STATE_ANGULAR, STATE_LINEAR, STATE_STRIDE } from '../../backend/engine.js'
import type { Archive } from '../../base/archive.js'
import { IntList } from '../../base/collections/int-list.js'
import type { IntSet } from '../../base/collections/int-set.js'
import { createPose, POSE_STRIDE, type Pose, readPose } from '../../base/math/pose.js'
import { integrateQuat } from '../../base/math/quaternion.js'
import { shiftPoints } from '../../base/math/shift.js'
import type { Vec3, Vec3Like } from '../../base/math/types.js'
import { add, addScaled, cross, dot, length, readVector, setVector, subtract, vec3 } from '../../base/math/vector.js'
import { DYNAMIC, KINEMATIC } from '../../base/roles.js'
import type { Scalar } from '../../base/store/columns.js'
import { BoundsTree } from '../../geometry/trees/bounds-tree.js'
import { SPHERE_STRIDE } from '../../state/colliders/collider-table.js'
import type { FeatureKey } from '../../tick/features.js'
import type { Simulation } from '../../tick/simulation.js'
import { followShifts } from '../origin/origin.js'

/** Metres. A body that moves less than this in a tick is found by looking this much further around. */
const SHORT_TRAVEL = 0.1

const widened = new Float64Array(6)
const swept = new Float64Array(6)
const arm = vec3()

/** How one body is expected to move through the coming step. */
export class PredictedMotion {
  readonly start = createPose()
  readonly linear = vec3()
  readonly angular = vec3()
  moves = false

  poseAt(out: Pose, seconds: number): Pose {
    addScaled(out.position, this.start.position, this.linear, seconds)
    integrateQuat(out.rotation, this.start.rotation, this.angular, seconds)
    return out
  }

  /** The velocity of the body at a world `point`, `seconds` into the step. */
  velocityAt(out: Vec3, point: Vec3Like, seconds: number): Vec3 {
    addScaled(arm, subtract(arm, point, this.start.position), this.linear, -seconds)
    return add(out, cross(out, this.angular, arm), this.linear)
  }
}

const predicted = new PredictedMotion()

/** Where bodies will be during the coming step: a kinematic one exactly, a dynamic one by its velocity. */
export class Forecast {
  /** The colliders that travel far in this tick, each in the box of its whole way. */
  private readonly filed: IntSet
  private readonly boxes: Float32Array
  /** A cache of those. */
  private readonly travellers = new BoundsTree()
  /** The tick for which they were filed. */
  private readonly tick: Scalar
  private readonly filedBefore = new IntList()

  constructor(private readonly simulation: Simulation) {
    const { store } = simulation
    this.filed = store.intSet()
    this.boxes = store.column(Float32Array, 6)
    this.tick = store.scalar(-1)
    store.add(this)
  }

  serialize(archive: Archive): void {
    if (archive.isLoading) this.refillTree()
  }

  shift(offset: Vec3): void {
    for (const corner of [0, 3]) shiftPoints(this.boxes, 6, corner, this.simulation.entities.highest + 1, offset)
    this.refillTree()
  }

  private refillTree(): void {
    this.travellers.clear()
    for (let i = 0; i < this.filed.count; i++) this.putInTree(this.filed.items[i])
  }

  /** A mover counts as standing at its target. */
  read(body: number, out: PredictedMotion): PredictedMotion {
    const { bodies, kinematics, transforms } = this.simulation
    const entity = bodies.entity[body]
    const isMover = bodies.mover[entity] !== 0
    if (isMover) readPose(out.start, transforms.world, entity * POSE_STRIDE)
    else bodies.readPose(out.start, body)
    if (bodies.motion[body] === DYNAMIC && !bodies.asleep[body]) {
      readVector(out.linear, bodies.states, body * STATE_STRIDE + STATE_LINEAR)
      readVector(out.angular, bodies.states, body * STATE_STRIDE + STATE_ANGULAR)
    } else if (bodies.motion[body] === KINEMATIC && !isMover && kinematics.awake.has(body)) {
      kinematics.plan(body, out.linear, out.angular)
    } else {
      setVector(out.linear, 0, 0, 0)
      setVector(out.angular, 0, 0, 0)
    }
    out.moves = dot(out.linear, out.linear) + dot(out.angular, out.angular) > 0
    return out
  }

  /** Lists each collider that may be within `bounds` at some time of the coming step. */
  findWithin(bounds: Float64Array, out: IntList): void {
    const { space, clock } = this.simulation
    if (this.tick.value !== clock.ticks) this.fileAll()
    for (let axis = 0; axis < 3; axis++) {
      widened[axis] = bounds[axis] - SHORT_TRAVEL
      widened[axis + 3] = bounds[axis + 3] + SHORT_TRAVEL
    }
    out.clear()
    space.refresh(space.everything).tree.query(widened, out)
    if (this.travellers.isEmpty) return
    const near = out.count
    this.travellers.query(bounds, out)
    // A traveller may be in both trees. After the step it may also be near, though its expected way was not.
    const { items, count } = out
    out.clear()
    for (let i = 0; i < count; i++) {
      let isTwice = false
      if (i < near && this.filed.has(items[i])) for (let k = near; k < count; k++) isTwice ||= items[k] === items[i]
      if (!isTwice) out.push(items[i])
    }
  }

  /** Call when a body's motion has changed during the tick. */
  file(body: number): void {
    const { bodies, colliders, clock } = this.simulation
    if (!bodies.simulated[body]) return
    const end = this.read(body, predicted).start.position
    addScaled(end, end, predicted.linear, clock.dt)
    const travel = length(subtract(arm, end, readVector(arm, bodies.states, body * STATE_STRIDE)))
    if (travel + length(predicted.angular) * bodies.turnReach[body] * clock.dt <= SHORT_TRAVEL) return
    const members = bodies.get(body).colliders
    for (let i = 0; i < members.length; i++) {
      const at = members[i] * SPHERE_STRIDE
      const radius = length(readVector(arm, colliders.spheres, at)) + colliders.spheres[at + 3]
      for (let axis = 0; axis < 3; axis++) {
        const start = bodies.states[body * STATE_STRIDE + axis]
        this.boxes[6 * members[i] + axis] = Math.min(start, end[axis]) - radius
        this.boxes[6 * members[i] + axis + 3] = Math.max(start, end[axis]) + radius
      }
      this.putInTree(members[i])
      this.filed.add(members[i])
    }
  }

  private putInTree(collider: number): void {
    for (let side = 0; side < 6; side++) swept[side] = this.boxes[6 * collider + side]
    this.travellers.put(collider, swept)
  }

  private fileAll(): void {
    const { bodies, kinematics, clock } = this.simulation
    const { filed, filedBefore: stale } = this
    for (let i = 0; i < filed.count; i++) stale.push(filed.items[i])
    filed.clear()
    this.tick.value = clock.ticks
    this.fileDynamic(bodies.stepped)
    this.fileDynamic(bodies.velocityDirty)
    for (let i = 0; i < kinematics.awake.count; i++) this.file(kinematics.awake.items[i])
    for (let i = 0; i < stale.count; i++) if (!this.filed.has(stale.items[i])) this.travellers.remove(stale.items[i])
    stale.clear()
  }

  private fileDynamic({ items, count }: IntSet): void {
    const { motion } = this.simulation.bodies
    for (let i = 0; i < count; i++) if (motion[items[i]] === DYNAMIC) this.file(items[i])
  }
}

const FORECAST: FeatureKey<Forecast> = { name: 'forecast' }

export function forecastOf(simulation: Simulation): Forecast {
  return simulation.features.install(FORECAST, () => followShifts(simulation, new Forecast(simulation)))
}
