import { check, math, type SceneComponents, type Vec3 } from '@bitphys/core'
import { type Context, Unusable } from '../context.js'
import type { UnityNode } from '../hierarchy/nodes.js'
import type { UnityObject } from '../prefabs/objects.js'
import { mirrorVector, product, rotated, scaled, sum, tidy, turnAbout } from '../space.js'
import type { Fields } from '../text/fields.js'
import { isDynamic } from './bodies.js'
import { centerOf } from './colliders.js'
import { UNITY_DEFAULT } from './materials.js'

type Wheel = NonNullable<SceneComponents['Wheel']>

/** Wheels that are ahead of the middle one by less than this many radii are level with it. */
const SAME_AXLE = 0.5

/** A WheelCollider, before it is given a node. */
export interface WheelPlan {
  node: UnityNode
  body: UnityNode
  /** In the world, with the vehicle at rest. */
  hub: Vec3
  /** N/m and N·s/m. */
  spring: number
  damper: number
  settings: Wheel & { radius: number }
}

/** A wheel's settings for its whole vehicle. */
export interface PlacedWheel extends Pick<WheelPlan, 'node' | 'body' | 'hub'> {
  settings: Wheel
}

const clamp = (value: number, least: number, most: number): number => tidy([Math.min(Math.max(value, least), most)])[0]

function amount(fields: Fields, key: string, fallback: number): number {
  return check.nonNegative(fields.number(key, fallback), key)
}

/** A tyre has one grip, so it is given the mean of Unity's two curves. Those take no notice of the ground's material. */
function tyreOf(fields: Fields): Wheel {
  const [forward, sideways] = [fields.group('m_ForwardFriction'), fields.group('m_SidewaysFriction')]
  const mean = (key: string, fallback: number): number =>
    [forward, sideways].reduce(
      (total, curve) => total + amount(curve, key, fallback) * amount(curve, 'm_Stiffness', 1),
      0,
    ) / 2
  const peak = mean('m_ExtremumValue', 1)
  return {
    grip: clamp(peak / UNITY_DEFAULT.friction, 0, 100),
    slideGrip: clamp(mean('m_AsymptoteValue', 0.625) / peak || 0, 0, 1),
    peakSlip: clamp(amount(forward, 'm_ExtremumSlip', 0.4), 0.001, 1),
    peakSlipAngle: clamp(amount(sideways, 'm_ExtremumSlip', 0.2), 0.001, 1),
  }
}

/** Unity's spring bears the wheel's load at `targetPosition`, from 0 at the bottom of the travel to 1 at `m_Center`. */
export function planWheel(node: UnityNode, collider: UnityObject, context: Context): WheelPlan {
  const { body } = node
  const { fields } = collider
  if (!body || !isDynamic(body)) throw new Unusable('It is not on a dynamic Rigidbody')
  if (!fields.flag('m_Enabled', true) || (body.isActive && !node.isActive)) throw new Unusable('It is disabled')
  const scale = Math.abs(node.world.scale[1])
  const suspension = fields.group('m_SuspensionSpring')
  const [radius, travel] = tidy([
    check.between(0.001, 1000)(scale * fields.number('m_Radius', 0.5), 'Its radius'),
    check.between(0, 1000)(scale * fields.number('m_SuspensionDistance', 0.3), 'Its suspension distance'),
  ])
  const restCompression = clamp(amount(suspension, 'targetPosition', 0.5), 0, 1)
  return {
    node,
    body,
    hub: sum(centerOf(node, collider, context), rotated(body.world.rotation, [0, travel * (restCompression - 1), 0])),
    spring: amount(suspension, 'spring', 35_000),
    damper: amount(suspension, 'damper', 4500),
    settings: { radius, travel, restCompression, ...tyreOf(fields) },
  }
}

/** Scripts steer and drive Unity's wheels. Here all are driven, and those in front steer. */
export function placeWheels(wheels: WheelPlan[], mass: number, { mirror }: Context): PlacedWheel[] {
  const forward = rotated(wheels[0].body.world.rotation, mirrorVector([0, 0, 1], mirror))
  const places = wheels.map(({ hub }) => math.dot(hub, forward))
  const middle = (Math.min(...places) + Math.max(...places)) / 2
  const load = mass / wheels.length
  return wheels.map(({ spring, damper, settings, ...wheel }, index) => ({
    ...wheel,
    settings: {
      ...settings,
      frequency: clamp(Math.sqrt(spring / load) / (2 * Math.PI), 0.01, 1000),
      dampingRatio: clamp(damper / (2 * Math.sqrt(spring * load)) || 0, 0, 100),
      ...(places[index] - middle > SAME_AXLE * settings.radius && { steered: true }),
      driven: true,
    },
  }))
}

/**
 * A `Vehicle` faces +Z, and mirroring Z makes Unity's face the other way. Half a turn and a scale that undoes it leave all
 * on the body where it was.
 */
export function faceForward({ world }: UnityNode, { ConstantForce }: SceneComponents): void {
  const signs = [-1, 1, -1]
  world.rotation = product(world.rotation, turnAbout(1, Math.PI))
  world.scale = scaled(world.scale, signs)
  for (const key of ['localForce', 'localTorque'] as const) {
    if (ConstantForce?.[key]) ConstantForce[key] = tidy(scaled(ConstantForce[key], signs))
  }
}
