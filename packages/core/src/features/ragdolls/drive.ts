import {
  type BodyView,
  createBodyView,
  getParent,
  getWorldTransform,
  math,
  type Physics,
  teleport,
  type Vec3,
} from '../../api/index.js'
import { CUT_SPIN } from './animated-pose.js'
import { advancePose, PartTarget, STILL_SPEED, type TickPlan, toWorld } from './part-target.js'
import { FREQUENCY } from './powered-joints.js'
import { MAX_PART_SPIN, type Rig } from './rig.js'
import { copyPose, type RagdollRunningState } from './running-state.js'
import {
  BONE_VELOCITY,
  FRAME,
  FRAME_SPIN,
  FRAME_VELOCITY,
  REFERENCE,
  REFERENCE_POSE,
  type Row,
  SUPPORT,
  TARGET,
  TARGET_SPIN,
  TARGET_VELOCITY,
} from './storage.js'
import { UNPOWERED } from './strengths.js'
import { type EntityVelocity, TELEPORT_SPEED_CHANGE, type VelocityTracker } from './velocity-tracker.js'

/** A part with this much support stays near its bone. */
export const UPRIGHT_SUPPORT = 0.5

/** Metres. The pull on a part grows no further beyond this distance from its bone, which bounds it to about 7 g. */
const MAX_STRETCH = 0.5
/** Metres. A figure that has been held back this far, as by a door frame, is put on its bones again. */
const LOST_DISTANCE = 2
/** m/s. A hip that is faster than this in the entity's space has been cut to another clip. */
const CUT_SPEED = 30
/** rad/s. An entity whose spin changes by more than this in a tick has been turned round at once. */
const TELEPORT_SPIN_CHANGE = 15

const UNIT = math.vec3(1, 0, 0)
const frameStart = math.createScaledPose()
const frameEnd = math.createScaledPose()
const entityPose = math.createScaledPose()
const partPose = math.createScaledPose()
const localPose = math.createScaledPose()
const pose = math.createPose()
const velocity = math.vec3()
const spin = math.vec3()
const error = math.vec3()
const last = math.vec3()
const localCenter = math.vec3()

/** Scratch: one for each part of the largest ragdoll so far. */
const targets: PartTarget[] = []
const plan: TickPlan = { targets, frame: frameEnd, distance: math.ANY_DOUBLE, seconds: math.ANY_DOUBLE, slices: 1 }

/** Sets `out` to the change of a velocity that adds the target's own change, and then one implicit step of a spring. */
function findPull(out: Vec3, actual: Vec3, target: Vec3, before: Vec3, gap: Vec3, support: number, dt: number): Vec3 {
  const stiffness = support * FREQUENCY * FREQUENCY
  const resistance = 1 + 2 * Math.sqrt(support) * FREQUENCY * dt + stiffness * dt * dt
  for (let axis = 0; axis < 3; axis++) {
    const excess = actual[axis] + support * (target[axis] - before[axis]) - target[axis]
    out[axis] = target[axis] + (excess + stiffness * gap[axis] * dt) / resistance - actual[axis]
  }
  return out
}

/**
 * Carries powered parts along with their bones. Each gets the change of velocity that the animation has in this tick, so it
 * does not lag however soft it is. A spring takes back whatever else has moved it. That is in proportion to its mass, so every
 * way in which the figure can bend returns at the same rate.
 */
export class Drive {
  private readonly body: BodyView
  /** Kilograms: each part with all that hangs from it. */
  private readonly hangingMasses: number[]

  constructor(
    private readonly physics: Physics,
    private readonly rig: Rig,
    private readonly row: Row,
    private readonly partRows: readonly Row[],
    private readonly tracker: VelocityTracker,
  ) {
    const { definition, links } = rig.blueprint
    this.body = createBodyView(physics)
    this.hangingMasses = definition.parts.map((part) => part.mass)
    for (const { child, parent } of [...links].reverse()) this.hangingMasses[parent] += this.hangingMasses[child]
    while (targets.length < partRows.length) targets.push(new PartTarget())
  }

  /** Starts from `poses`, in the space of an entity that moves so. */
  begin(poses: readonly math.Pose[], motion: EntityVelocity): void {
    const { row } = this
    row.writePose(FRAME, getWorldTransform(this.physics, this.rig.entity, entityPose))
    row.writeVector(FRAME_VELOCITY, motion.velocity)
    row.writeVector(FRAME_SPIN, motion.spin)
    for (const [index, part] of this.partRows.entries()) {
      part.writePose(TARGET, poses[index])
      for (const field of [TARGET_VELOCITY, TARGET_SPIN, BONE_VELOCITY]) part.writeVector(field, math.vec3())
    }
    this.noteReference()
  }

  /** Takes the velocities that the parts have now for those of their bones. */
  adoptVelocities(): void {
    const { body } = this
    for (const [index, part] of this.partRows.entries()) {
      if (!body.read(this.rig.parts[index])) continue
      part.writeVector(TARGET_VELOCITY, body.linearVelocity)
      part.writeVector(TARGET_SPIN, body.angularVelocity)
    }
  }

  /** Chooses the dynamic part by which a teleport of the whole is noticed. */
  setReference(part: number): void {
    if (part === this.row.get(REFERENCE)) return
    this.row.set(REFERENCE, part)
    this.noteReference()
  }

  /** Call after each step. */
  noteReference(): void {
    this.row.writePose(REFERENCE_POSE, this.readReference())
  }

  /** Before a step, at whose end the bones are to be at `poses` in the entity's space. The result is reused. */
  run(poses: readonly math.Pose[], dt: number): TickPlan {
    const { row, partRows, rig, body } = this
    this.readFrameStart()
    const hasJumped = this.planFrame(dt)
    const { scale } = frameEnd
    const isCut = this.isCut(poses, dt)
    for (let index = 0; index < partRows.length; index++) {
      const part = partRows[index]
      const target = targets[index]
      toWorld(target.start, frameStart, scale, isCut ? poses[index] : part.readPose(pose, TARGET))
      toWorld(target.end, frameEnd, scale, poses[index])
      part.writePose(TARGET, poses[index])
      if (hasJumped && part.get(SUPPORT) === UNPOWERED) teleport(this.physics, rig.parts[index], target.start)
    }
    if (this.isLost()) this.placeParts()

    for (let index = 0; index < partRows.length; index++) {
      const part = partRows[index]
      const target = targets[index]
      const support = part.get(SUPPORT)
      const isDynamic = body.read(rig.parts[index])
      if (isDynamic) {
        math.subtract(localCenter, body.center.position, body.transform.position)
        math.rotateBack(localCenter, body.transform.rotation, localCenter)
      } else math.multiply(localCenter, rig.blueprint.definition.parts[index].offset.position, scale)
      target.measure(localCenter, dt)
      if (support === UNPOWERED) this.aim(index, target.end)
      else if (isDynamic && support > 0) this.pull(part, target, support, isCut || hasJumped, dt)
      part.writeVector(TARGET_VELOCITY, target.velocity)
      part.writeVector(TARGET_SPIN, target.spin)
      math.subtract(velocity, target.end.position, target.start.position)
      part.writeVector(BONE_VELOCITY, math.scale(velocity, velocity, 1 / dt))
    }
    this.bearWeights()
    row.writePose(FRAME, frameEnd)
    plan.distance = hasJumped ? Number.POSITIVE_INFINITY : math.length(row.readVector(velocity, FRAME_VELOCITY)) * dt
    plan.seconds = dt
    plan.slices = body.substeps
    return plan
  }

  /** The world poses that the parts were pulled toward `seconds` before the end of the last tick. The list is reused. */
  readTargets(seconds: number): readonly PartTarget[] {
    const { scale } = getWorldTransform(this.physics, this.rig.entity, entityPose)
    this.readFrameStart()
    for (let index = 0; index < this.partRows.length; index++) {
      const part = this.partRows[index]
      const { end } = targets[index]
      toWorld(end, frameStart, scale, part.readPose(pose, TARGET))
      advancePose(end, part.readVector(velocity, BONE_VELOCITY), part.readVector(spin, TARGET_SPIN), -seconds)
    }
    return targets
  }

  readState(): Pick<RagdollRunningState, 'frame' | 'targets'> {
    const read = (row: Row, at: math.Pose, linear: number, angular: number) => ({
      ...copyPose(at),
      velocity: row.readVector(math.vec3(), linear),
      spin: row.readVector(math.vec3(), angular),
    })
    return {
      frame: read(this.row, this.readFrameStart(), FRAME_VELOCITY, FRAME_SPIN),
      targets: this.partRows.map((part) => read(part, part.readPose(pose, TARGET), TARGET_VELOCITY, TARGET_SPIN)),
    }
  }

  writeState({ frame, targets: saved }: RagdollRunningState): void {
    this.begin(saved, frame)
    this.row.writePose(FRAME, frame)
    for (const [index, part] of this.partRows.entries()) {
      for (const field of [TARGET_VELOCITY, BONE_VELOCITY]) part.writeVector(field, saved[index].velocity)
      part.writeVector(TARGET_SPIN, saved[index].spin)
    }
  }

  private readReference(): math.Pose {
    return getWorldTransform(this.physics, this.rig.parts[this.row.get(REFERENCE)], partPose)
  }

  /** Where the last tick left the entity, or where a teleport has taken that since. */
  private readFrameStart(): math.Pose {
    const { row } = this
    math.relativePose(frameStart, row.readPose(pose, REFERENCE_POSE), row.readPose(frameStart, FRAME))
    math.composePoses(frameStart, this.readReference(), frameStart)
    math.normalizeQuat(frameStart.rotation, frameStart.rotation)
    return frameStart
  }

  /** Sets `frameEnd` to where this step leaves the entity. Returns whether it jumps there, taking the dynamic parts along. */
  private planFrame(dt: number): boolean {
    const { physics, row, body } = this
    getWorldTransform(physics, this.rig.entity, entityPose)
    getWorldTransform(physics, this.rig.entity, frameEnd)
    this.tracker.holdBack(frameEnd, dt)
    let carrier: number | null = this.rig.entity
    while (carrier !== null && !body.read(carrier)) carrier = getParent(physics, carrier)
    if (carrier !== null) {
      math.relativePose(pose, body.center, frameEnd)
      advancePose(body.center, body.linearVelocity, body.angularVelocity, dt)
      math.composePoses(frameEnd, body.center, pose)
    }

    math.scale(velocity, math.subtract(velocity, frameEnd.position, frameStart.position), 1 / dt)
    math.scale(spin, math.turnBetween(spin, frameStart.rotation, frameEnd.rotation), 1 / dt)
    const hasJumped =
      math.length(math.subtract(last, velocity, row.readVector(last, FRAME_VELOCITY))) > TELEPORT_SPEED_CHANGE ||
      math.length(math.subtract(last, spin, row.readVector(last, FRAME_SPIN))) > TELEPORT_SPIN_CHANGE
    row.writeVector(FRAME_VELOCITY, velocity)
    row.writeVector(FRAME_SPIN, spin)
    if (!hasJumped) return false
    for (const part of this.isUpright ? this.rig.parts : []) {
      math.relativePose(pose, frameStart, getWorldTransform(physics, part, partPose))
      if (body.read(part)) teleport(physics, part, math.composePoses(pose, frameEnd, pose))
    }
    math.readVector(frameStart.position, frameEnd.position, 0)
    math.readQuat(frameStart.rotation, frameEnd.rotation, 0)
    return true
  }

  private get isUpright(): boolean {
    const support = this.partRows[0].get(SUPPORT)
    return support === UNPOWERED || support >= UPRIGHT_SUPPORT
  }

  private isCut(poses: readonly math.Pose[], dt: number): boolean {
    for (let index = poses.length - 1; index >= 0; index--) {
      this.partRows[index].readPose(pose, TARGET)
      if (math.length(math.turnBetween(spin, pose.rotation, poses[index].rotation)) > CUT_SPIN * dt) return true
    }
    return math.length(math.subtract(error, poses[0].position, pose.position)) > CUT_SPEED * dt
  }

  private isLost(): boolean {
    math.subtract(error, targets[this.row.get(REFERENCE)].start.position, this.readReference().position)
    return this.isUpright && math.length(error) > LOST_DISTANCE * Math.max(frameEnd.scale[1], 1)
  }

  private placeParts(): void {
    for (const [index, part] of this.rig.parts.entries()) teleport(this.physics, part, targets[index].start)
  }

  /** Sends a kinematic part to a world pose in this step. */
  private aim(index: number, end: math.Pose): void {
    math.readVector(partPose.position, end.position, 0)
    math.readQuat(partPose.rotation, end.rotation, 0)
    this.rig.posePart(index, math.relativeScaledPose(localPose, entityPose, partPose))
    // Asking for it takes in the write, which would otherwise reach only the next step.
    getWorldTransform(this.physics, this.rig.parts[index], partPose)
  }

  /** Pulls the part that `body` has read. */
  private pull(part: Row, target: PartTarget, support: number, isCut: boolean, dt: number): void {
    const { body } = this
    math.clampLength(math.subtract(error, target.center, body.center.position), MAX_STRETCH)
    findPull(velocity, body.linearVelocity, target.velocity, part.readVector(last, TARGET_VELOCITY), error, support, dt)
    math.turnBetween(error, body.transform.rotation, target.start.rotation)
    findPull(spin, body.angularVelocity, target.spin, part.readVector(last, TARGET_SPIN), error, support, dt)
    // A hit may spin a part no faster, beside its bone, than it may spin a limp one.
    math.clampLength(math.subtract(spin, math.add(spin, spin, body.angularVelocity), target.spin), MAX_PART_SPIN)
    math.add(spin, spin, target.spin)
    if (isCut || math.length(target.velocity) + math.length(target.spin) > STILL_SPEED) {
      body.setVelocities(math.add(velocity, velocity, body.linearVelocity), spin)
      return
    }
    // As a load it wakes nothing, so a figure that holds still can sleep. A part has one moment about every axis.
    body.respond(error, last, UNIT, UNIT)
    math.scale(spin, math.subtract(spin, spin, body.angularVelocity), last[0] > 0 ? 1 / (last[0] * dt) : 0)
    body.load(math.scale(velocity, velocity, body.mass / dt), spin)
  }

  /** Lets a part bear the weight of the weaker ones that hang from it, which would otherwise bend the whole figure. */
  private bearWeights(): void {
    const { body, partRows, rig } = this
    for (const { child, parent } of rig.blueprint.links) {
      const support = partRows[child].get(SUPPORT)
      const excess = partRows[parent].get(SUPPORT) - support
      if (excess <= 0 || !body.read(rig.parts[child])) continue
      math.scale(velocity, body.gravity, (-excess * this.hangingMasses[child]) / (1 - support))
      math.readVector(error, body.transform.position, 0)
      if (!body.read(rig.parts[parent])) continue
      body.load(velocity, math.cross(spin, math.subtract(error, error, body.center.position), velocity))
    }
  }
}
