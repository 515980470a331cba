import { math, type SceneJoint } from '@bitphys/core'
import type { Context } from '../context.js'
import type { UnityNode } from '../hierarchy/nodes.js'
import { isDynamic } from '../physics/bodies.js'
import { tidy } from '../space.js'
import type { JointPlan } from './joints.js'
import type { Warn } from './motion.js'

/** m/s: the most that a spring may give its bodies in the first step, and the speed at which it is reeled. */
const THROW_SPEED = 5
const REEL_SPEED = 1

function inverseMassOf(node: UnityNode | undefined): number {
  return isDynamic(node) ? 1 / (node?.rigidbody?.fields.number('m_Mass', 1) ?? 1) : 0
}

/**
 * The settings for a SpringJoint that was saved so far out of its range that it would shoot its bodies through the
 * level. `undefined` for any other joint.
 */
export function reelIn(plan: JointPlan, context: Context, warn: Warn): SceneJoint | undefined {
  const { type, limits, limitSpring } = plan.settings
  if (type !== 'distance' || !limits || !limitSpring?.stiffness) return undefined
  const [length] = tidy([math.length(math.subtract(math.vec3(), plan.frames[0].position, plan.frames[1].position))])
  const position = Math.min(Math.max(length, Number(limits[0])), Number(limits[1]))
  const { timestep } = context.settings
  const rate = limitSpring.stiffness * (inverseMassOf(plan.owner) + inverseMassOf(plan.connected)) * timestep
  // No spring closes more than its whole gap in one step.
  const speed = Math.abs(length - position) * Math.min(rate, 1 / timestep)
  if (!(speed > THROW_SPEED)) return undefined
  warn(
    `starts ${length.toFixed(2)} m long, and would throw its body at ${speed.toFixed(0)} m/s in one step. It is a rod that goes to ` +
      `${position} m at ${REEL_SPEED} m/s instead. To keep it a spring, start it nearer to its range`,
  )
  return { type, limits: null, motor: { position, maxSpeed: REEL_SPEED } }
}
