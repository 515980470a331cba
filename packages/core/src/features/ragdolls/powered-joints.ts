import { addComponent, getComponent } from 'bitecs'
import {
  getMassProperties,
  getWorldTransform,
  type JointSettings,
  math,
  type Physics,
  type Quat,
  steerMotor,
  type Vec3,
} from '../../api/index.js'
import type { BlueprintJoint, PartLink } from './blueprint.js'
import { STILL_SPEED, type TickPlan, toWorld } from './part-target.js'
import type { Rig } from './rig.js'
import { JOINT_RANGES, type Row } from './storage.js'

/** rad/s: the natural frequency of a figure at full strength. It is damped critically, so a hit has faded in 0.6 s. */
export const FREQUENCY = 12

/** Radians. A limit that the animation comes this near to is moved that far beyond it. */
const NEAR_LIMIT = 0.04
const LIMIT_MARGIN = 0.12
/** The widest limit that a `sixDof` takes. */
const MAX_REACH = (175 * Math.PI) / 180
/** m/s: how fast an anchor may move on its parent, as it must after a cut to another clip. */
const MAX_ANCHOR_SPEED = 8

const ROTATIONS = ['rotationX', 'rotationY', 'rotationZ'] as const
const OFFSETS = ['x', 'y', 'z'] as const

const frameA = math.createPose()
const frameB = math.createPose()
const bend = math.quat()
const offset = math.vec3()
const change = math.vec3()
const rate = math.vec3()
const angles = math.vec3()
const endAngles = math.vec3()

/** To a millionth. A target that changed by rounding errors alone would keep its bodies awake. */
function round(value: number): number {
  return Math.round(value * 1e6) / 1e6
}

/** The twist and the two swings of a joint between bones that are turned so. They are as `getJointState` measures them. */
function measureAngles(out: Vec3, plan: BlueprintJoint, child: Quat, parent: Quat): Vec3 {
  math.conjugate(bend, math.multiplyQuats(bend, parent, plan.frameB.rotation))
  math.multiplyQuats(bend, math.multiplyQuats(bend, bend, child), plan.frameA.rotation)
  const sign = bend[3] < 0 ? -1 : 1
  const x = bend[0]
  const w = bend[3]
  const halfCosine = Math.sqrt(x * x + w * w)
  const halfSine = Math.sqrt(bend[1] * bend[1] + bend[2] * bend[2])
  const factor = halfSine * halfCosine > 0 ? (2 * math.atan2(halfSine, halfCosine)) / (halfCosine * halfSine) : 0
  out[0] = 2 * math.atan2(sign * x, sign * w)
  out[1] = factor * (w * bend[1] - x * bend[2])
  out[2] = factor * (w * bend[2] + x * bend[1])
  return out
}

/** From frame B to frame A, along the axes of frame B. It leaves the world poses of the two in `frameA` and `frameB`. */
function measureOffset(out: Vec3, plan: BlueprintJoint, child: math.Pose, parent: math.Pose, scale: Vec3): void {
  toWorld(frameA, child, scale, plan.frameA)
  toWorld(frameB, parent, scale, plan.frameB)
  math.rotateBack(out, frameB.rotation, math.subtract(out, frameA.position, frameB.position))
}

/**
 * The joints of powered parts. An animation moves the bones between two parts, twists elbows and passes limits, which a
 * hinge or a cone cannot follow. So each is a `sixDof`, whose rigid motors move the anchor and whose limits widen as needed.
 */
export class PoweredJoints {
  constructor(
    private readonly physics: Physics,
    private readonly rig: Rig,
    private readonly partRows: readonly Row[],
  ) {}

  /** Makes a joint a `sixDof` with the limits of its definition. */
  begin({ child, joint: plan }: PartLink): void {
    const { world, components } = this.physics
    const [aboutY, aboutZ] = plan.type === 'hinge' ? [0, 0] : (plan.swingLimits ?? [MAX_REACH, MAX_REACH])
    const ranges = [...(plan.limits ?? [-MAX_REACH, MAX_REACH]), -aboutY, aboutY, -aboutZ, aboutZ]
    for (const [index, end] of ranges.entries()) this.partRows[child].set(JOINT_RANGES + index, end)
    const moved = { motor: { position: 0, maxSpeed: MAX_ANCHOR_SPEED } }
    const axes = { x: moved, y: moved, z: moved, ...this.describeLimits(child) }
    const joint = components.Joint.with({ type: 'sixDof', frameA: plan.frameA, frameB: plan.frameB, axes })
    addComponent(world, this.rig.joints[child], joint)
  }

  /** Goes on with the limits that a joint has, as one that was saved does. */
  resume({ child }: PartLink): void {
    const { world, components } = this.physics
    const { axes }: JointSettings = getComponent(world, this.rig.joints[child], components.Joint)
    for (const [axis, name] of ROTATIONS.entries()) {
      const limits = axes?.[name]?.limits ?? [-MAX_REACH, MAX_REACH]
      for (const end of [0, 1]) this.partRows[child].set(JOINT_RANGES + 2 * axis + end, limits[end])
    }
  }

  /** Gives a joint motors that turn all that hangs from it with `strength`, or none at 0. */
  setMuscle({ child }: PartLink, strength: number): void {
    const { world, components } = this.physics
    const inertia = strength > 0 ? this.measureLoad(child) : 0
    const stiffness = strength * FREQUENCY * FREQUENCY * inertia
    const damping = 2 * Math.sqrt(strength) * FREQUENCY * inertia
    const turned = { motor: strength > 0 ? { position: 0, stiffness, damping } : null }
    const axes = { rotationX: turned, rotationY: turned, rotationZ: turned }
    addComponent(world, this.rig.joints[child], components.Joint.with({ axes }))
  }

  /** Sets the motors of a joint for a tick in which its two parts are to move so. */
  steer({ child, parent, joint: plan }: PartLink, tick: TickPlan, hasMuscle: boolean): void {
    const { physics } = this
    const { seconds, slices } = tick
    const { scale } = tick.frame
    const a = tick.targets[child]
    const b = tick.targets[parent]
    const joint = this.rig.joints[child]
    measureAngles(endAngles, plan, a.end.rotation, b.end.rotation)
    if (this.widen(this.partRows[child], endAngles)) {
      addComponent(physics.world, joint, physics.components.Joint.with({ axes: this.describeLimits(child) }))
    }

    if (slices > 1) measureOffset(change, plan, a.end, b.end, scale)
    measureOffset(offset, plan, a.start, b.start, scale)
    // The rate that the solver will measure, which for turning parts is not that at which the offset changes.
    math.subtract(rate, a.velocityAt(rate, frameA.position), b.velocityAt(angles, frameA.position))
    math.rotateBack(rate, frameB.rotation, rate)
    if (slices > 1) {
      // All slices share one target, so it is that of the middle one. The two rates differ less in a shorter step.
      math.subtract(change, change, offset)
      math.addScaled(offset, offset, change, (1 - 1 / slices) / 2)
      math.addScaled(rate, math.scale(rate, rate, 1 / slices), change, (1 - 1 / slices) / seconds)
    }
    if (math.length(rate) < STILL_SPEED) math.setVector(rate, 0, 0, 0)
    for (let axis = 0; axis < 3; axis++) steerMotor(physics, joint, OFFSETS[axis], round(offset[axis]), rate[axis])
    if (!hasMuscle) return

    math.subtract(rate, endAngles, measureAngles(angles, plan, a.start.rotation, b.start.rotation))
    // A twist that wraps round is no motion.
    const isMoving = math.length(rate) > STILL_SPEED * seconds && math.length(rate) < Math.PI
    math.scale(rate, rate, isMoving ? 1 / seconds : 0)
    for (let axis = 0; axis < 3; axis++) steerMotor(physics, joint, ROTATIONS[axis], round(angles[axis]), rate[axis])
  }

  /** Makes room for `wanted` angles. Returns whether that has changed a limit. */
  private widen(row: Row, wanted: Vec3): boolean {
    let isChanged = false
    for (let end = 0; end < 6; end++) {
      const sign = end % 2 === 0 ? -1 : 1
      const reach = sign * row.get(JOINT_RANGES + end)
      const angle = sign * wanted[end >> 1]
      if (angle < reach - NEAR_LIMIT || reach >= MAX_REACH) continue
      row.set(JOINT_RANGES + end, sign * Math.min(angle + LIMIT_MARGIN, MAX_REACH))
      isChanged = true
    }
    return isChanged
  }

  private describeLimits(part: number): NonNullable<JointSettings['axes']> {
    const [twist, aboutY, aboutZ] = [0, 2, 4].map((at) =>
      [at, at + 1].map((end) => Math.min(Math.max(this.partRows[part].get(JOINT_RANGES + end), -MAX_REACH), MAX_REACH)),
    )
    // A `sixDof` twists about the axis that turns furthest past 90°, which must stay X.
    const swing = Math.max(-aboutY[0], aboutY[1], -aboutZ[0], aboutZ[1])
    if (swing > Math.max(Math.PI / 2, -twist[0])) twist[1] = Math.max(twist[1], swing)
    return { rotationX: { limits: twist }, rotationY: { limits: aboutY }, rotationZ: { limits: aboutZ } }
  }

  /** The moment of inertia, about its bone's origin, of a part and all that hangs from it in the rest pose. */
  private measureLoad(top: number): number {
    const { physics, rig } = this
    const { definition, links } = rig.blueprint
    const { scale } = getWorldTransform(physics, rig.entity)
    const below = [top]
    for (const { child, parent } of links) if (below.includes(parent)) below.push(child)
    return below.reduce((sum, index) => {
      const part = definition.parts[index]
      const { position } = math.composePoses(frameA, part, part.offset)
      math.multiply(position, math.subtract(position, position, definition.parts[top].position), scale)
      const { mass, inertia } = getMassProperties(physics, rig.parts[index])
      return sum + inertia[0] + mass * math.dot(position, position)
    }, 0)
  }
}
