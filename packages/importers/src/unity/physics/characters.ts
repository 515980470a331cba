import { check, type SceneComponents } from '@bitphys/core'
import type { Context } from '../context.js'
import type { UnityNode } from '../hierarchy/nodes.js'
import type { UnityObject } from '../prefabs/objects.js'
import { DEGREE, sum, tidy } from '../space.js'
import { centerOf } from './colliders.js'
import type { Layers } from './layers.js'

/** Radians: the steepest ground that a character can be given. Unity allows up to 180°. */
const STEEPEST_SLOPE = 1.56
/** Metres. */
const checkSize = check.between(0.01, 1000)

/** A `Character` stands at its entity's origin, so this moves the node to the feet. Its children keep their places. */
export function convertCharacter(
  node: UnityNode,
  controller: UnityObject,
  layers: Layers,
  context: Context,
): SceneComponents['Character'] {
  const { fields } = controller
  const [x, y, z] = node.world.scale.map(Math.abs)
  const scaledRadius = checkSize(fields.number('m_Radius', 0.5) * Math.max(x, z), 'Its radius')
  const [radius, height, stepHeight, maxSlope] = tidy([
    scaledRadius,
    checkSize(Math.max(fields.number('m_Height', 2) * y, 2 * scaledRadius), 'Its height'),
    check.nonNegative(fields.number('m_StepOffset', 0.3), 'm_StepOffset'),
    Math.min(check.nonNegative(fields.number('m_SlopeLimit', 45), 'm_SlopeLimit') * DEGREE, STEEPEST_SLOPE),
  ])
  const isEnabled = node.isActive && fields.flag('m_Enabled', true)
  node.world.position = sum(centerOf(node, controller, context), [0, -height / 2, 0])
  return {
    radius,
    height,
    stepHeight,
    maxSlope,
    ...layers.filter(node, controller),
    ...(!isEnabled && { enabled: false }),
  }
}
