import { type JointView, math } from '@bitphys/core'
import { Color, Quaternion, Vector3 } from 'three'

/** Metres. */
const AXIS_LENGTH = 0.15
const LIMIT_RADIUS = 0.12
/** Radians. */
const ARC_STEP = Math.PI / 12
const CONE_SEGMENTS = 16
const SEGMENTS_PER_SPOKE = 4

const AXES = [new Vector3(1, 0, 0), new Vector3(0, 1, 0), new Vector3(0, 0, 1)]
const AXIS_COLORS = [new Color(0xff4040), new Color(0x40e040), new Color(0x4080ff)]
const LIMIT_COLOR = new Color(0xff9a1f)
const LINK_COLOR = new Color(0xffffff)
const INACTIVE_COLOR = new Color(0x70403c)

const originA = new Vector3()
const originB = new Vector3()
const turnA = new Quaternion()
const turnB = new Quaternion()
const from = new Vector3()
const to = new Vector3()
const swing = new Vector3()

export type DrawLine = (from: Vector3, to: Vector3, color: Color) => void

/** Draws the axes of the frame on `a`, the limits within which they move about the frame on `b`, and a line between. */
export function drawJoint(joint: Readonly<JointView>, line: DrawLine): void {
  const { frameA, frameB, axes, active, isCone } = joint
  originA.fromArray(frameA.position)
  originB.fromArray(frameB.position)
  turnA.fromArray(frameA.rotation)
  turnB.fromArray(frameB.rotation)
  for (let axis = 0; axis < 3; axis++) {
    to.copy(AXES[axis]).applyQuaternion(turnA).multiplyScalar(AXIS_LENGTH).add(originA)
    line(originA, to, active ? AXIS_COLORS[axis] : INACTIVE_COLOR)
  }
  if (!active) return
  line(originB, originA, LINK_COLOR)
  if (isCone) drawCone(axes[4].max, axes[5].max, line)
  for (let axis = 0; axis < 3; axis++) {
    if (joint.type !== 'distance' && isRange(axes[axis])) drawTravel(axis, axes[axis], line)
    if ((axis === 0 || !isCone) && isRange(axes[3 + axis])) drawArc(axis, axes[3 + axis], line)
  }
}

type Limits = JointView['axes'][number]

function isRange({ min, max }: Limits): boolean {
  return min < max && Number.isFinite(max - min)
}

function toWorld(point: Vector3, size: number): Vector3 {
  return point.multiplyScalar(size).applyQuaternion(turnB).add(originB)
}

function drawTravel(axis: number, { min, max }: Limits, line: DrawLine): void {
  line(toWorld(from.copy(AXES[axis]), min), toWorld(to.copy(AXES[axis]), max), LIMIT_COLOR)
}

/** A twist is shown by where the Y axis can go, and a swing by where the X axis can. */
function drawArc(axis: number, { min, max }: Limits, line: DrawLine): void {
  const steps = Math.ceil((max - min) / ARC_STEP)
  from.copy(originB)
  for (let step = 0; step <= steps; step++) {
    to.copy(AXES[axis === 0 ? 1 : 0]).applyAxisAngle(AXES[axis], min + ((max - min) * step) / steps)
    line(from, toWorld(to, LIMIT_RADIUS), LIMIT_COLOR)
    from.copy(to)
  }
  line(from, originB, LIMIT_COLOR)
}

function drawCone(reachY: number, reachZ: number, line: DrawLine): void {
  for (let step = 0; step <= CONE_SEGMENTS; step++) {
    const around = (2 * Math.PI * step) / CONE_SEGMENTS
    const angle = swing.set(0, reachY * math.cos(around), reachZ * math.sin(around)).length()
    toWorld(to.copy(AXES[0]).applyAxisAngle(swing.normalize(), angle), LIMIT_RADIUS)
    if (step > 0) line(from, to, LIMIT_COLOR)
    if (step > 0 && step % SEGMENTS_PER_SPOKE === 0) line(originB, to, LIMIT_COLOR)
    from.copy(to)
  }
}
