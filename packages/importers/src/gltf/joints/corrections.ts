import type { Exporter } from '../exporter.js'
import { AXES } from '../file/matrices.js'
import { FIRST_ANGLE, type WrittenDrive, type WrittenJoint, type WrittenLimit } from './written-joint.js'

type Warn = (message: string) => void

/** Godot's solver takes a bias or a softness from 0 to this, which its add-on writes as a stiffness. */
const LARGEST_BIAS = 1
/** Godot's default across a slider's axis. */
const SLIDER_SOFTNESS = 1
/** Godot's default. Its hinge motors are limited by the impulse of one tick. */
const GODOT_TICK_RATE = 60

/** The joint as its editor simulates it. */
export function correctJoint(joint: WrittenJoint, exporter: Exporter | undefined, warn: Warn): WrittenJoint {
  if (exporter === 'Blender') return correctBlender(joint, warn)
  if (exporter === 'Godot') return correctGodot(joint, warn)
  if (joint.dialect.name === 'KHR') return joint
  // OMI's joints come from Godot's add-on, even in a file that has lost its generator.
  const isBias = ({ spring }: WrittenLimit): boolean => spring !== undefined && spring.stiffness <= LARGEST_BIAS
  return { ...joint, limits: joint.limits.map((limit) => (isBias(limit) ? { ...limit, spring: undefined } : limit)) }
}

/**
 * One hard limit for each axis. Both editors leave an axis free if its limits are the wrong way round, and measure angles
 * clockwise, except in the joint that slides along X and turns about it.
 */
function toHardLimits(limits: readonly WrittenLimit[], isPiston: boolean): WrittenLimit[] {
  return limits
    .filter(({ min, max }) => min <= max)
    .flatMap((limit) =>
      limit.axes.map((axis) => {
        const range = axis < FIRST_ANGLE || isPiston ? {} : { min: 0 - limit.max, max: 0 - limit.min }
        return { ...limit, ...range, axes: [axis], spring: undefined }
      }),
    )
}

/** Whether a limit is on the offsets along Y and Z together. */
function isAcrossX({ axes }: WrittenLimit): boolean {
  return axes.length === 2 && axes.includes(1) && axes.includes(2)
}

/** Blender's springs pull toward zero within hard limits, and the add-on writes them as those limits' softness. */
function correctBlender(joint: WrittenJoint, warn: Warn): WrittenJoint {
  const { limits } = joint
  if (limits.length + joint.drives.length === 0) {
    warn(
      "it holds nothing: Blender's add-on writes no Motor constraint, and no spring on an axis without limits. " +
        "Use a Generic constraint with the add-on's drives, or give the spring's axes limits",
    )
  }
  const drives = [...joint.drives]
  for (const { place, axes, spring } of limits) {
    if (!spring || drives.some(({ axis }) => axis === axes[0])) continue
    drives.push({ place, axis: axes[0], position: 0, velocity: 0, ...spring, isAcceleration: false })
  }
  return { ...joint, limits: toHardLimits(limits, limits.some(isAcrossX)), drives }
}

/** The add-on calls every drive linear, and writes a motor as a speed with no damping. */
function correctGodot(joint: WrittenJoint, warn: Warn): WrittenJoint {
  // A generic joint can have the limits of a slider or a hinge, but with another softness and damping.
  const isSlider = joint.limits.some((limit) => isAcrossX(limit) && limit.spring?.stiffness === SLIDER_SOFTNESS)
  const isHinge = joint.limits.some(({ axes, spring }) => `${axes}` === `${AXES}` && spring?.damping === 0)
  const limits = toHardLimits(joint.limits, isSlider)
  const isLocked = (axis: number): boolean =>
    limits.some(({ axes, min, max }) => axes[0] === axis && min === 0 && max === 0)

  const drives = joint.drives.flatMap((drive, index): WrittenDrive[] => {
    const { place, axis, position, velocity, maxForce } = drive
    // The linear drives come first, in the order of their axes.
    const followsAngles = joint.drives.slice(0, index).some((other) => other.axis >= axis)
    const hasTwin = joint.drives.slice(index + 1).some((other) => other.axis <= axis)
    const isAngular = axis >= FIRST_ANGLE || followsAngles || isLocked(axis)
    if (!isAngular && !hasTwin && !isLocked(FIRST_ANGLE + axis)) {
      warn(`${place} is taken as linear: Godot's add-on does not write whether a drive is linear or angular`)
    }
    const signed = (value: number | undefined) => value && (isAngular ? -value : value)
    const placed = { ...drive, axis: isAngular ? FIRST_ANGLE + (axis % FIRST_ANGLE) : axis }
    if (velocity === undefined) return [{ ...placed, position: signed(position) }]
    // A motor wins over a spring on its axis, and a force of zero is left out of the file.
    const force = (maxForce ?? 0) * (isHinge ? GODOT_TICK_RATE : 1)
    return [{ ...placed, position: undefined, velocity: signed(velocity), maxForce: force, isRigid: true }]
  })
  return { ...joint, limits, drives }
}
