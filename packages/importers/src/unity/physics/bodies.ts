import { type AxisFlags, check, math, type SceneComponents, type Vec3 } from '@bitphys/core'
import type { Context } from '../context.js'
import type { UnityNode } from '../hierarchy/nodes.js'
import { AXES, mirrorRotation, mirrorVector, rotated, sum, tidy } from '../space.js'
import type { Fields } from '../text/fields.js'

type Rigidbody = NonNullable<SceneComponents['Rigidbody']>

/** The bits of `m_Constraints` for X. Those for Y and Z follow. */
const FREEZE_POSITION = 2
const FREEZE_ROTATION = 16
/** The cosine of 1°. */
const ALIGNED = 0.99985
/** Kilograms: the range that Unity keeps a mass in. */
const LEAST_MASS = 1e-7
const MOST_MASS = 1e9
/** What is left of a speed after one of Unity's steps under a drag that would stop it dead. */
const LEAST_KEPT = 1e-6
/** Unity takes a moment of zero for an infinite one. This many kg·m² for each kg come to the same. */
const IMMOVABLE_MOMENT = 1e6

/** The nearest ArticulationBody above `node`. */
export function parentLinkOf({ parent }: UnityNode): UnityNode | undefined {
  return !parent || parent.rigidbody?.type === 'ArticulationBody' ? parent : parentLinkOf(parent)
}

export function isDynamic(node: UnityNode | undefined): boolean {
  const fields = node?.rigidbody?.fields
  if (!node || !fields || fields.flag('m_IsKinematic')) return false
  // Only the root of an articulation can be immovable.
  return !fields.flag('m_Immovable') || parentLinkOf(node) !== undefined
}

/** Unity multiplies a speed by 1 − drag × step on each of its steps. This damping loses as much in a second. */
function dampingOf(fields: Fields, keys: string[], fallback: number, timestep: number): number {
  const key = fields.nameAmong(...keys)
  const kept = Math.max(1 - Math.max(fields.number(key, fallback), 0) * timestep, LEAST_KEPT)
  return tidy([check.nonNegative(Math.abs(math.log(kept)) / timestep, key)])[0]
}

function flagsOf(bits: number, first: number): AxisFlags {
  return [(bits & first) !== 0, (bits & (first << 1)) !== 0, (bits & (first << 2)) !== 0]
}

/** Unity freezes rotation about a body's own axes, and a scene about those of the world. */
function lockedInWorld(node: UnityNode, frozen: AxisFlags, { warnings }: Context): AxisFlags {
  const count = frozen.filter(Boolean).length
  if (count === 3) return frozen
  // One axis differs from the other two: it is the only frozen one, or the only free one.
  const odd = frozen.indexOf(count === 1)
  const direction = rotated(node.world.rotation, AXES[odd]).map(Math.abs)
  const nearest = direction.indexOf(Math.max(...direction))
  if (direction[nearest] < ALIGNED) {
    const what = `Its ${count === 1 ? 'frozen' : 'free'} rotation about its own ${'XYZ'[odd]} axis`
    warnings.add(node.path, `${what} is about the nearest axis of the world, ${'XYZ'[nearest]}`)
  }
  const isLocked = (axis: number): boolean => (axis === nearest) === (count === 1)
  return [isLocked(0), isLocked(1), isLocked(2)]
}

/** What Unity 2022 and later let a designer set in place of the values that the colliders give. */
function massDistribution(node: UnityNode, fields: Fields, mass: number, { mirror }: Context): Rigidbody {
  const settings: Rigidbody = {}
  if (!fields.flag('m_ImplicitCom', true)) {
    // Unity turns it with the object, but does not scale it.
    const offset = rotated(node.world.rotation, mirrorVector(fields.vector('m_CenterOfMass'), mirror))
    settings.centerOfMass = tidy(check.vector(node.pointInEntity(sum(node.origin, offset)), 'm_CenterOfMass'))
  }
  if (!fields.flag('m_ImplicitTensor', true)) {
    const moments: Vec3 = check.vector(fields.vector('m_InertiaTensor', [1, 1, 1]), 'm_InertiaTensor')
    settings.inertia = moments.map((moment) => (moment > 0 ? moment : IMMOVABLE_MOMENT * mass))
    const rotation = mirrorRotation(fields.rotation('m_InertiaRotation'), mirror)
    settings.inertiaRotation = tidy(math.readQuat(math.quat(), check.rotation(rotation, 'm_InertiaRotation')))
  }
  return settings
}

export function convertBody(node: UnityNode, fields: Fields, context: Context): Rigidbody {
  const { timestep, maxAngularSpeed } = context.settings
  const mass = Math.min(Math.max(check.nonNegative(fields.number('m_Mass', 1), 'm_Mass'), LEAST_MASS), MOST_MASS)
  const linearDamping = dampingOf(fields, ['m_LinearDamping', 'm_Drag'], 0, timestep)
  const constraints = fields.number('m_Constraints', 0)
  const lockPosition = flagsOf(constraints, FREEZE_POSITION)
  const frozen = flagsOf(constraints, FREEZE_ROTATION)
  return {
    motion: isDynamic(node) ? 'dynamic' : 'kinematic',
    mass,
    ...massDistribution(node, fields, mass, context),
    ...(linearDamping > 0 && { linearDamping }),
    angularDamping: dampingOf(fields, ['m_AngularDamping', 'm_AngularDrag'], 0.05, timestep),
    ...(!fields.flag('m_UseGravity', true) && { gravityScale: 0 }),
    ...(maxAngularSpeed > 0 && Number.isFinite(maxAngularSpeed) && { maxAngularSpeed }),
    ...(lockPosition.includes(true) && { lockPosition }),
    ...(frozen.includes(true) && { lockRotation: lockedInWorld(node, frozen, context) }),
  }
}
