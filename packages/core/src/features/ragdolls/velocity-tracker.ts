import { hasComponent } from 'bitecs'
import { getMotion, getWorldTransform, math, type Physics, type Vec3 } from '../../api/index.js'
import { leadAfter } from './animated-pose.js'
import { advancePose } from './part-target.js'
import type { RagdollRunningState } from './running-state.js'
import {
  FRAME_MOTION,
  HAS_LAST_POSE,
  LAST_POSE,
  MOVE_LEAD,
  MOVE_TIME,
  RAW_VELOCITY,
  type Row,
  SPIN,
  TICK_MOTION,
  VELOCITY,
} from './storage.js'

/** m/s. A velocity that changes by more than this from one sample to the next is a teleport. */
export const TELEPORT_SPEED_CHANGE = 15

const pose = math.createScaledPose()
const last = math.createPose()
const measured = math.vec3()
const change = math.vec3()
const spin = math.vec3()
const ZERO = math.vec3()

/** In world space: m/s and rad/s. */
export interface EntityVelocity {
  velocity: Vec3
  spin: Vec3
}

/** A tick, or the gap between two frames. */
export type Interval = 'tick' | 'frame'

/**
 * The velocity of a ragdoll's entity. Without a moving body it is measured from the entity's poses. Moves within ticks and
 * moves between frames are measured apart, each over its own time, so the first do not depend on the frame rate.
 */
export class VelocityTracker {
  constructor(
    private readonly physics: Physics,
    private readonly entity: number,
    private readonly row: Row,
  ) {}

  /** Call at the end of each tick and at the start of each frame, with its seconds. */
  sample(interval: Interval, seconds: number): void {
    const { row } = this
    getWorldTransform(this.physics, this.entity, pose)
    if (row.get(HAS_LAST_POSE) === 1 && seconds > 0) {
      const motion = interval === 'tick' ? TICK_MOTION : FRAME_MOTION
      row.readPose(last, LAST_POSE)
      math.scale(measured, math.subtract(measured, pose.position, last.position), 1 / seconds)
      math.subtract(change, measured, row.readVector(change, motion + RAW_VELOCITY))
      if (math.length(change) < TELEPORT_SPEED_CHANGE) {
        math.scale(spin, math.turnBetween(spin, last.rotation, pose.rotation), 1 / seconds)
        row.writeVector(motion + VELOCITY, measured)
        row.writeVector(motion + SPIN, spin)
      }
      row.writeVector(motion + RAW_VELOCITY, measured)
      const isMoved = math.length(measured) + math.length(row.readVector(spin, motion + SPIN)) > 0
      if (interval === 'frame') row.set(MOVE_TIME, isMoved ? seconds : 0)
      const lead = row.get(MOVE_LEAD)
      row.set(
        MOVE_LEAD,
        interval === 'frame' && isMoved ? lead + seconds : leadAfter(lead, seconds, row.get(MOVE_TIME)),
      )
    }
    row.writePose(LAST_POSE, pose)
    row.set(HAS_LAST_POSE, 1)
  }

  /** Takes the entity's `pose` back to where it is after a tick of `seconds`, if the frame's ticks share its last move. */
  holdBack(pose: math.Pose, seconds: number): void {
    const { row } = this
    const lead = leadAfter(row.get(MOVE_LEAD), seconds, row.get(MOVE_TIME))
    advancePose(
      pose,
      row.readVector(measured, FRAME_MOTION + VELOCITY),
      row.readVector(spin, FRAME_MOTION + SPIN),
      -lead,
    )
  }

  reset(): void {
    this.row.set(MOVE_LEAD, 0)
    this.row.set(MOVE_TIME, 0)
    this.row.set(HAS_LAST_POSE, 0)
    for (const motion of [TICK_MOTION, FRAME_MOTION]) {
      for (const field of [RAW_VELOCITY, VELOCITY, SPIN]) this.row.writeVector(motion + field, ZERO)
    }
  }

  readState(): Pick<RagdollRunningState, 'tickMotion' | 'frameMotion' | 'moveLead'> {
    const [tickMotion, frameMotion] = [TICK_MOTION, FRAME_MOTION].map((motion) => ({
      velocity: this.row.readVector(math.vec3(), motion + VELOCITY),
      spin: this.row.readVector(math.vec3(), motion + SPIN),
    }))
    return { tickMotion, frameMotion, moveLead: this.row.get(MOVE_LEAD) }
  }

  writeState({ tickMotion, frameMotion, moveLead }: RagdollRunningState): void {
    this.reset()
    this.row.set(MOVE_LEAD, moveLead)
    this.row.set(MOVE_TIME, moveLead)
    for (const motion of [TICK_MOTION, FRAME_MOTION]) {
      const { velocity, spin } = motion === TICK_MOTION ? tickMotion : frameMotion
      for (const field of [RAW_VELOCITY, VELOCITY]) this.row.writeVector(motion + field, velocity)
      this.row.writeVector(motion + SPIN, spin)
    }
  }

  read(): EntityVelocity {
    const { physics, entity, row } = this
    const slot = physics.slotOf(entity)
    const { Rigidbody: body } = physics.components
    if (!hasComponent(physics.world, entity, body) || getMotion(physics, entity) === 'static') {
      const total = (field: number): Vec3 =>
        math.add(
          math.vec3(),
          row.readVector(measured, TICK_MOTION + field),
          row.readVector(change, FRAME_MOTION + field),
        )
      return { velocity: total(VELOCITY), spin: total(SPIN) }
    }
    return {
      velocity: math.vec3(body.linearVelocityX[slot], body.linearVelocityY[slot], body.linearVelocityZ[slot]),
      spin: math.vec3(body.angularVelocityX[slot], body.angularVelocityY[slot], body.angularVelocityZ[slot]),
    }
  }
}
