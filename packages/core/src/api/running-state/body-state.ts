import * as check from '../../base/checks.js'
import { vec3 } from '../../base/math/vector.js'
import { DYNAMIC, FOLLOWER, KINEMATIC } from '../../base/roles.js'
import type { PendingForces } from '../../state/bodies/forces.js'
import type { KinematicProgress } from '../../state/bodies/kinematics.js'
import { findBody } from '../bodies/operations.js'
import { putToSleep } from '../bodies/sleep.js'
import { type Physics, simulationOf } from '../physics.js'
import type { RunningState } from './running-state.js'

/** The running state of a `Rigidbody`. */
export interface BodyRunningState extends KinematicProgress, PendingForces {
  asleep: boolean
  /** It holds its own pose, where a new body follows its `Transform` and its parent until its first tick. */
  started: boolean
  /** The one-way colliders that it is passing through, and the seconds that are left of `dropThrough`. */
  passing: number[]
  dropTime: number
}

export function createBodyState(physics: Physics): RunningState<BodyRunningState> {
  const simulation = simulationOf(physics)
  const { bodies, kinematics, forces, transforms, tree, joints, forcedSleep, link, space, filter, oneWay } = simulation
  const { slots } = simulation

  /** 0 unless it is simulated. */
  function bodyOf(entity: number): number {
    const body = findBody(simulation, entity, 'The state of a Rigidbody')
    return bodies.simulated[body] ? body : 0
  }

  function staysAsleep(body: number, isKept: (slot: number) => boolean): boolean {
    if (bodies.motion[body] === KINEMATIC) return !kinematics.awake.has(body) && !kinematics.isDriven(body)
    if (!bodies.asleep[body] || forces.isPushed(body)) return false
    for (const joint of joints.of(bodies.entity[body])) {
      const { a, b, enabled } = joints.get(joint).values
      if (enabled && !(isKept(joint) && isKept(a) && (b === null || isKept(b)))) return false
    }
    return forcedSleep.outlastsChanges(body, (collider) => link.isOutdated(collider))
  }

  return {
    layout: {
      asleep: 'flag',
      started: 'flag',
      passing: ['entity', 'unordered'],
      dropTime: check.nonNegative,
      linearVelocity: 'vector',
      angularVelocity: 'vector',
      wayLeft: 'vector',
      turnLeft: 'vector',
      ticksLeft: check.between(-1, check.MAX_MAGNITUDE),
      force: 'vector',
      torque: 'vector',
      frameForce: 'vector',
      frameTorque: 'vector',
      impulseLeft: 'vector',
      angularImpulseLeft: 'vector',
      impulseTicks: check.nonNegative,
    },
    read(id, isKept) {
      const body = bodyOf(id)
      const entity = slots.find(id)
      const isKinematic = bodies.motion[body] === KINEMATIC
      const canFollow = isKinematic || (bodies.motion[body] === DYNAMIC && tree.parent[entity] !== 0)
      const still = { linearVelocity: vec3(), angularVelocity: vec3(), wayLeft: vec3(), turnLeft: vec3(), ticksLeft: 0 }
      return {
        asleep: staysAsleep(body, (slot) => isKept(slots.idOf(slot))),
        started: canFollow && transforms.roles[entity] !== FOLLOWER,
        passing: Array.from(filter.passages.platformsOf.get(entity), (slot) => slots.idOf(slot)).filter(isKept),
        dropTime: oneWay.dropTime[entity],
        ...(isKinematic ? kinematics.readProgress(body) : still),
        ...forces.readPending(body),
      }
    },
    write(id, state) {
      const body = bodyOf(id)
      const entity = slots.find(id)
      oneWay.resume(entity, state.passing.map(physics.slotOf), state.dropTime)
      if (body !== 0 && state.started) transforms.setRole(entity, bodies.motion[body])
      if (bodies.motion[body] === KINEMATIC) {
        kinematics.writeProgress(body, state, state.asleep)
        space.outdate(body)
      }
      if (bodies.motion[body] !== DYNAMIC) return
      if (state.asleep && !bodies.asleep[body]) putToSleep(physics, id)
      if (!state.asleep && bodies.asleep[body]) bodies.wake(body)
      forces.writePending(body, state)
    },
  }
}
