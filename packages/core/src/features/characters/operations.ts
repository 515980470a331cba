import { check, math, type Physics, type Vec3Like } from '../../api/index.js'
import { requireWalker } from './install.js'

/**
 * Makes a character jump `height` metres on the next tick. In the air that works within its `coyoteTime` of leaving the
 * ground, or if it lands within its `jumpBuffer`.
 */
export function jump(physics: Physics, entity: number, height: number): void {
  const checked = check.positive(height, 'jump: height')
  const walker = requireWalker(physics, entity, 'jump')
  if (!walker.values.enabled) return
  walker.jumpHeight = checked
  walker.jumpLeft = walker.values.jumpBuffer
}

/**
 * Gives a character `velocity` m/s on top of its own move, for a dash, a jump pad or knock-back. That fades by its
 * `groundDrag` and `airDrag`, and loses the part that runs into a wall.
 */
export function addExternalVelocity(physics: Physics, entity: number, velocity: Vec3Like): void {
  const checked = check.vector(velocity, 'addExternalVelocity: velocity')
  const { external, values } = requireWalker(physics, entity, 'addExternalVelocity')
  if (values.enabled) math.add(external, external, checked)
}
