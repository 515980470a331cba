import { STATE_LINEAR, STATE_STRIDE, type StepResult } from '../backend/engine.js'
import { IntList } from '../collections/int-list.js'
import { PhysicsError } from '../errors.js'
import { DYNAMIC } from '../hierarchy/roles.js'
import type { Transforms } from '../hierarchy/transforms.js'
import { composePoses, createPose, POSE_STRIDE, relativePose, writePose } from '../math/pose.js'
import type { Interpolation } from '../render/interpolation.js'
import type { Faults } from '../tick/faults.js'
import type { BodyTable } from './body-table.js'
import type { Velocities } from './velocities.js'

const ORIGIN = createPose()
const pose = createPose()
const inverseFrame = createPose()
const flatPose = new Float64Array(POSE_STRIDE)

/** Brings what the engine did back into the bodies' states, and from there into the components. */
export class ReadBack {
  private readonly inTrees = new IntList()

  constructor(
    private readonly bodies: BodyTable,
    private readonly transforms: Transforms,
    private readonly velocities: Velocities,
    private readonly interpolation: Interpolation,
    private readonly faults: Faults,
  ) {}

  /** After each slice. */
  receive(result: StepResult): void {
    const { bodies } = this
    const { states, asleep } = bodies
    const { bodyIds, bodyStates, bodyAsleep } = result
    for (let i = 0; i < result.bodyCount; i++) {
      const body = bodyIds[i]
      bodies.beginStep(body)
      let sum = 0
      for (let k = 0, from = i * STATE_STRIDE, to = body * STATE_STRIDE; k < STATE_STRIDE; k++) {
        const value = bodyStates[from + k]
        states[to + k] = value
        sum += value
      }
      if (asleep[body] !== bodyAsleep[i]) bodies.setAsleep(body, bodyAsleep[i])
      if (!Number.isFinite(sum)) this.rescue(body)
    }
    if (result.overflowed) {
      const message = 'The engine had no room for all contacts, so bodies may sink into each other: raise maxBodies'
      this.faults.add(new PhysicsError('limit-exceeded', message, { field: 'maxBodies' }))
    }
  }

  /** After the last slice of a tick. */
  publish(): void {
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
    for (let i = 0; i < inTrees.count; i++) transforms.landInTree(inTrees.items[i])
    inTrees.clear()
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
    bodies.displaced.add(body)
    bodies.commitVelocity(body)
    const message = 'The engine gave a body a pose or velocity that is not finite, so it was stopped where it had been'
    this.faults.add(new PhysicsError('backend-failed', message, { entity: bodies.entity[body] }))
  }
}
