import type { JointDescription, JointLoad } from '../../backend/joints.js'
import type { Callbacks } from '../../base/callbacks.js'
import { ANY_DOUBLE } from '../../base/math/double.js'
import { composePoses, createPose } from '../../base/math/pose.js'
import { DYNAMIC } from '../../base/roles.js'
import type { BodyTable } from '../../state/bodies/body-table.js'
import type { Kinematics } from '../../state/bodies/kinematics.js'
import type { JointTable } from '../../state/joints/joint-table.js'
import type { JointBreak } from '../../state/joints/settings.js'
import type { EngineLink } from '../bodies/engine-link.js'
import type { JointLink } from './joint-link.js'

const load: JointLoad = { force: ANY_DOUBLE, torque: ANY_DOUBLE, overloaded: false }

export interface JointMonitorParts {
  joints: JointTable
  jointLink: JointLink
  bodies: BodyTable
  kinematics: Kinematics
  link: EngineLink
}

/** Looks after the joints that the engine holds: wakes what hangs from them, and finds those that break. */
export class JointMonitor {
  constructor(private readonly parts: JointMonitorParts) {}

  /** Before each slice: keeps awake what a slow kinematic body drags or a slow motor turns. An engine would let it sleep. */
  wakeJoined(): void {
    const { joints, bodies, kinematics } = this.parts
    const { needsWake, asleep, motion } = bodies
    const { running } = joints.motors
    if (joints.all.count === 0) return
    for (let i = 0; i < running.count; i++) this.wakeEnds(joints.get(running.items[i]).held)
    for (let i = 0; i < joints.all.count && (bodies.hasSleepers || kinematics.awake.count > 0); i++) {
      const { held } = joints.get(joints.all.items[i])
      if (!held) continue
      const a = held.a.body
      const b = held.b.body
      const isHalfAsleep = asleep[a] !== asleep[b] && motion[a] === motion[b]
      if (isHalfAsleep || this.isDragging(a) || this.isDragging(b)) this.wakeEnds(held)
    }
    // An engine may wake only one more link of a chain in each step. This loop also reaches what it adds to the set.
    for (let i = 0; i < needsWake.count && bodies.hasSleepers; i++) {
      const attached = joints.of(bodies.entity[needsWake.items[i]])
      if (attached.size === 0) continue
      for (const joint of attached) {
        const { held } = joints.get(joint)
        if (held && asleep[held.a.body]) bodies.wake(held.a.body)
        if (held && asleep[held.b.body]) bodies.wake(held.b.body)
      }
    }
  }

  /** After each slice: switches off the joints that could not hold. */
  findBreaks(): void {
    const { bodies, joints, jointLink, link } = this.parts
    for (let i = 0; i < joints.breakable.count; i++) {
      const record = joints.get(joints.breakable.items[i])
      const { held } = record
      if (!held) continue
      link.engine.joints?.readLoad(held.id, load)
      if (!load.overloaded) continue
      const pose = bodies.readPose(createPose(), held.a.body)
      joints.addBreak(record.entity, composePoses(pose, pose, held.a.frame).position)
      jointLink.takeOut(held)
      joints.set(record.entity, { ...joints.valuesOf(record.entity), enabled: false })
    }
  }

  /** Reports the tick's breaks in order of entity. A joint that a callback has removed meanwhile is skipped. */
  deliver(callbacks: Callbacks<JointBreak, void>): void {
    const { broken } = this.parts.joints
    for (const [joint, event] of [...broken].sort(([first], [second]) => first - second)) {
      if (broken.delete(joint)) callbacks.run(event)
    }
  }

  private wakeEnds(held: JointDescription | undefined): void {
    if (!held) return
    this.parts.bodies.wake(held.a.body)
    this.parts.bodies.wake(held.b.body)
  }

  private isDragging(body: number): boolean {
    const { bodies, kinematics } = this.parts
    return bodies.motion[body] !== DYNAMIC && kinematics.awake.has(body) && kinematics.isMoving(body)
  }
}
