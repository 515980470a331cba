import { check, math, type SceneComponents, type Vec3 } from '@bitphys/core'
import { type Context, Unusable } from '../context.js'
import type { UnityNode } from '../hierarchy/nodes.js'
import { mirrorVector, scaled, sum, tidy } from '../space.js'

/** Each setting, its field in Unity, and its sign: a mirror also reverses a torque. */
const VECTORS = [
  ['force', 'm_Force', 1],
  ['localForce', 'm_RelativeForce', 1],
  ['torque', 'm_Torque', -1],
  ['localTorque', 'm_RelativeTorque', -1],
] as const

/** The sum of an object's ConstantForces: of those that are enabled, or of all if none is. */
export function convertConstantForces(node: UnityNode, { mirror }: Context): SceneComponents['ConstantForce'] {
  if (node.body !== node) throw new Unusable('Its object has no Rigidbody')
  const all = node.components.filter(({ type }) => type === 'ConstantForce').map(({ fields }) => fields)
  const enabled = all.filter((fields) => fields.flag('m_Enabled', true))
  const settings: SceneComponents['ConstantForce'] = enabled.length > 0 ? {} : { enabled: false }
  for (const [name, key, sign] of VECTORS) {
    const parts = (enabled.length > 0 ? enabled : all).map((fields) => fields.vector(key))
    const total: Vec3 = check.vector(sum(...parts), key)
    if (math.length(total) > 0) settings[name] = tidy(mirrorVector(scaled(total, sign), mirror))
  }
  return settings
}
