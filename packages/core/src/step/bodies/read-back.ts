import { STATE_LINEAR, STATE_STRIDE, type StepResult } from '../../backend/engine.js'
import { IntList } from '../../base/collections/int-list.js'
import { PhysicsError } from '../../base/errors.js'
import type { Faults } from '../../base/faults.js'
import { composePoses, createPose, POSE_STRIDE, relativePose, writePose } from '../../base/math/pose.js'
import { DYNAMIC } from '../../base/roles.js'
import type { BodyTable } from '../../state/bodies/body-table.js'
import type { Velocities } from '../../state/bodies/velocities.js'
import type { Transforms } from '../../state/hierarchy/transforms.js'
import type { Interpolation } from '../../state/interpolation.js'

/** With at least this share of all bodies awake, sorting them by a pass over all ids pays for itself. */
const DENSE_SHARE = 1 / 16

const ORIGIN = createPose()
const pose = createPose()
const inverseFrame = createPose()
const flatPose = new Float64Array(POSE_STRIDE)

// These two run for every awake body. They are written out because V8 unrolls no loop itself.

function keepState(before: Float64Array, states: Float64Array, at: number): void {
  before[at] = states[at]
  before[at + 1] = states[at + 1]
  before[at + 2] = states[at + 2]
  before[at + 3] = states[at + 3]
  before[at + 4] = states[at + 4]
  before[at + 5] = states[at + 5]
  before[at + 6] = states[at + 6]
  before[at + 7] = states[at + 7]
  before[at + 8] = states[at + 8]
  before[at + 9] = states[at + 9]
  before[at + 10] = states[at + 10]
  before[at + 11] = states[at + 11]
  before[at + 12] = states[at + 12]
}

/** Returns false if the state is not finite. A velocity that is not has spoilt the pose too. */
function takeState(states: Float64Array, at: number, result: Float32Array, from: number): boolean {
  states[at] = result[from]
  states[at + 1] = result[from + 1]
  states[at + 2] = result[from + 2]
  states[at + 3] = result[from + 3]
  states[at + 4] = result[from + 4]
  states[at + 5] = result[from + 5]
  states[at + 6] = result[from + 6]
  states[at + 7] = result[from + 7]
  states[at + 8] = result[from + 8]
  states[at + 9] = result[from + 9]
  states[at + 10] = result[from + 10]
  states[at + 11] = result[from + 11]
  states[at + 12] = result[from + 12]
  return Number.isFinite(result[from] + result[from + 1] + result[from + 2] + result[from + 6])
}

/** Brings what the engine did back into the bodies' states, and from there into the components. */
export class ReadBack {
  private readonly inTrees = new IntList()
  private readonly order = new IntList()
  private readonly entryOf: Int32Array

  constructor(
    private readonly bodies: BodyTable,
    private readonly transforms: Transforms,
    private readonly velocities: Velocities,
    private readonly interpolation: Interpolation,
    private readonly faults: Faults,
  ) {
    this.entryOf = new Int32Array(bodies.entity.length)
  }

  /** After each slice. */
  receive(result: StepResult): void {
    const { bodies } = this
    const { states, before, asleep } = bodies
    const { bodyIds, bodyStates, bodyAsleep } = result
    const order = this.orderOf(result)
    for (let k = 0; k < order.count; k++) {
      const i = order.items[k]
      const body = bodyIds[i]
      bodies.markStepped(body)
      keepState(before, states, body * STATE_STRIDE)
      if (asleep[body] !== bodyAsleep[i]) bodies.setAsleep(body, bodyAsleep[i])
      if (!takeState(states, body * STATE_STRIDE, bodyStates, i * STATE_STRIDE)) this.rescue(body)
    }
    if (result.overflowed) {
      const message = 'The engine had no room for all contacts, so bodies may sink into each other: raise maxBodies'
      this.faults.add(new PhysicsError('limit-exceeded', message, { field: 'maxBodies' }))
    }
  }

  /** After the last slice of a tick. */
  publish(): void {
    const { transforms, inTrees } = this
    this.landStepped()
    for (let i = 0; i < inTrees.count; i++) transforms.landInTree(inTrees.items[i])
    inTrees.clear()
  }

  /**
   * Nothing may follow this loop. V8 compiles a long loop while it first runs, and would then fall out of that code at
   * what follows, on every tick.
   */
  private landStepped(): void {
    const { bodies, transforms, velocities, interpolation, inTrees } = this
    const { stepped, states, motion, hasFrame } = bodies
    for (let i = 0; i < stepped.count; i++) {
      const body = stepped.items[i]
      const entity = bodies.entity[body]
      const source = hasFrame[body] ? this.findEntityPose(body) : states
      const start = hasFrame[body] ? 0 : body * STATE_STRIDE
      interpolation.land(entity, source, start)
      if (motion[body] !== DYNAMIC) continue
      velocities.publish(entity, states, body)
      if (transforms.land(entity, source, start)) inTrees.push(entity)
    }
  }

  /** The entries of a result, by rising id if there are many: every table is then walked once, front to back. */
  private orderOf({ bodyCount, bodyIds }: StepResult): IntList {
    const { order, entryOf } = this
    const { highest } = this.bodies.ids
    order.clear()
    if (bodyCount < highest * DENSE_SHARE) {
      for (let i = 0; i < bodyCount; i++) order.push(i)
      return order
    }
    for (let i = 0; i < bodyCount; i++) entryOf[bodyIds[i]] = i + 1
    for (let body = 1; body <= highest; body++) {
      if (entryOf[body] !== 0) order.push(entryOf[body] - 1)
      entryOf[body] = 0
    }
    return order
  }

  private findEntityPose(body: number): Float64Array {
    relativePose(inverseFrame, this.bodies.get(body).frame, ORIGIN)
    writePose(flatPose, 0, composePoses(pose, this.bodies.readPose(pose, body), inverseFrame))
    return flatPose
  }

  /** Extreme masses or forces can overflow inside an engine. The body goes back to where it was, at rest. */
  private rescue(body: number): void {
    const { bodies } = this
    const at = body * STATE_STRIDE
    bodies.states.set(bodies.before.subarray(at, at + STATE_LINEAR), at)
    bodies.states.fill(0, at + STATE_LINEAR, at + STATE_STRIDE)
    bodies.poseDirty.add(body)
    bodies.commitVelocity(body)
    const message = 'The engine gave a body a pose or velocity that is not finite, so it was stopped where it had been'
    this.faults.addCaught(new PhysicsError('backend-failed', message), bodies.entity[body])
  }
}
