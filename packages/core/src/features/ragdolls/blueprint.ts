import { type CombineRule, check, math, PhysicsError, type Shape, type Vec3 } from '../../api/index.js'
import type { RagdollDefinition } from './definition.js'

/** Every pair of parts is compared when a ragdoll goes limp, so their number is bounded. */
const MAX_PARTS = 256

export const DEFAULT_MATERIAL = {
  friction: 0.6,
  restitution: 0,
  frictionCombine: null,
  restitutionCombine: null,
  rollingResistance: 0,
  damageScale: 1,
}

const checkRule = check.orNull(check.oneOf<CombineRule>(['average', 'min', 'multiply', 'max']))

export interface BlueprintPart extends math.Pose {
  name: string
  bone: string
  shape: Shape
  offset: math.Pose
  mass: number
  friction: number
  restitution: number
  frictionCombine: CombineRule | null
  restitutionCombine: CombineRule | null
  rollingResistance: number
  damageScale: number
}

export interface BlueprintJoint {
  type: 'hinge' | 'coneTwist'
  a: string
  b: string
  frameA: math.Pose
  frameB: math.Pose
  limits?: number[]
  swingLimits?: number[]
  friction: number
}

/** A joint with the indices of its parts. */
export interface PartLink {
  child: number
  parent: number
  joint: BlueprintJoint
}

/** A checked definition, with every default filled in. */
export interface Blueprint {
  definition: { parts: BlueprintPart[]; joints: BlueprintJoint[]; forward: Vec3 }
  /** Parents first. */
  links: PartLink[]
  /** Kilograms. */
  mass: number
}

type GivenJoint = Omit<BlueprintJoint, 'frameB'> & Partial<BlueprintJoint>

const checkPose: check.Check<math.Pose> = (value, field) => ({
  ...math.createPose(),
  ...check.settings<math.Pose>({ position: check.vector, rotation: check.rotation })(value, field),
})

function checkPair(item: check.Check<number>): check.Check<number[]> {
  return (value, field) => {
    const pair = check.listOf(item)(value, field)
    return pair.length === 2 ? pair : check.refuse(field, 'two angles', value)
  }
}

const checkRange: check.Check<number[]> = (value, field) => {
  const range = checkPair(check.between(-Math.PI, Math.PI))(value, field)
  return range[0] <= range[1] ? range : check.refuse(field, '[min, max] with min no greater than max', value)
}

const checkPart: check.Check<BlueprintPart> = (value, field) => {
  const given = check.settings<BlueprintPart>({
    name: check.name,
    bone: check.name,
    position: check.vector,
    rotation: check.rotation,
    shape: check.shape,
    offset: checkPose,
    mass: check.between(1e-6, 1e9),
    friction: check.nonNegative,
    restitution: check.between(0, 1),
    frictionCombine: checkRule,
    restitutionCombine: checkRule,
    rollingResistance: check.nonNegative,
    damageScale: check.nonNegative,
  })(value, field)
  const name = check.required(given.name, `${field}.name`)
  const shape = check.required(given.shape, `${field}.shape`)
  const mass = check.required(given.mass, `${field}.mass`)
  return {
    name,
    bone: name,
    ...math.createPose(),
    shape,
    offset: math.createPose(),
    mass,
    ...DEFAULT_MATERIAL,
    ...given,
  }
}

const checkJoint: check.Check<GivenJoint> = (value, field) => {
  const given = check.settings<BlueprintJoint>({
    type: check.oneOf(['hinge', 'coneTwist']),
    a: check.name,
    b: check.name,
    frameA: checkPose,
    frameB: checkPose,
    limits: checkRange,
    swingLimits: checkPair(check.between(0, Math.PI)),
    friction: check.nonNegative,
  })(value, field)
  const type = check.required(given.type, `${field}.type`)
  const a = check.required(given.a, `${field}.a`)
  const b = check.required(given.b, `${field}.b`)
  if (type === 'hinge' && given.swingLimits)
    check.refuse(`${field}.swingLimits`, 'absent on a hinge', given.swingLimits)
  return { type, a, b, frameA: math.createPose(), friction: 0, ...given }
}

function linkParts(parts: readonly BlueprintPart[], joints: readonly GivenJoint[], field: string): PartLink[] {
  const names = parts.map((part) => part.name)
  const indexOf = (name: string, where: string): number =>
    names.includes(name) ? names.indexOf(name) : check.refuse(where, `one of the parts ${names.join(', ')}`, name)
  return joints.map((joint, index) => {
    const where = `${field}.joints[${index}]`
    const child = indexOf(joint.a, `${where}.a`)
    const parent = indexOf(joint.b, `${where}.b`)
    if (child === parent) check.refuse(`${where}.b`, 'another part than a', joint.b)
    if (child === 0) check.refuse(`${where}.a`, 'another part than the first, from which all hang', joint.a)
    if (joints.findIndex((other) => other.a === joint.a) !== index) {
      check.refuse(`${where}.a`, 'a part that hangs from no other joint', joint.a)
    }
    const atRest = math.composePoses(math.createPose(), parts[child], joint.frameA)
    const frameB = joint.frameB ?? math.relativePose(atRest, parts[parent], atRest)
    return { child, parent, joint: { ...joint, frameB } }
  })
}

function sortFromHip(parts: readonly BlueprintPart[], links: readonly PartLink[], field: string): PartLink[] {
  const sorted = links.filter((link) => link.parent === 0)
  for (const { child } of sorted) sorted.push(...links.filter((link) => link.parent === child))
  const loose = parts.filter((_, part) => part > 0 && !sorted.some((link) => link.child === part))
  if (loose.length === 0) return sorted
  const value = loose.map((part) => part.name)
  const message = `${field}.joints must hang every part from '${parts[0].name}', but leave out ${value.join(', ')}`
  throw new PhysicsError('invalid-value', message, { field: `${field}.joints`, value })
}

/** Checks a {@link RagdollDefinition}. */
export const checkDefinition: check.Check<Blueprint> = (value, field) => {
  const given = check.settings<{ parts: BlueprintPart[]; joints: GivenJoint[]; forward: Vec3 }>({
    parts: check.listOf(checkPart),
    joints: check.listOf(checkJoint),
    forward: check.direction,
  })(value, field)
  const parts = check.required(given.parts, `${field}.parts`)
  if (parts.length === 0 || parts.length > MAX_PARTS) check.refuse(`${field}.parts`, `1 to ${MAX_PARTS} parts`, parts)
  for (const [index, { name }] of parts.entries()) {
    const isFirst = parts.findIndex((part) => part.name === name) === index
    if (!isFirst) check.refuse(`${field}.parts[${index}].name`, 'a name that no other part has', name)
  }
  const links = linkParts(parts, given.joints ?? [], field)
  return {
    definition: { parts, joints: links.map((link) => link.joint), forward: given.forward ?? math.vec3(0, 0, 1) },
    links: sortFromHip(parts, links, field),
    mass: parts.reduce((sum, part) => sum + part.mass, 0),
  }
}

/** The definition in a form that the game may change without harm. */
export function copyDefinition({ definition: { parts, joints, forward } }: Blueprint): RagdollDefinition {
  const copyPose = ({ position, rotation }: math.Pose) => ({ position: [...position], rotation: [...rotation] })
  return {
    parts: parts.map((part) => ({ ...part, ...copyPose(part), offset: copyPose(part.offset) })),
    joints: joints.map(({ frameA, frameB, limits, swingLimits, ...joint }) => ({
      ...joint,
      frameA: copyPose(frameA),
      frameB: copyPose(frameB),
      ...(limits && { limits: [...limits] }),
      ...(swingLimits && { swingLimits: [...swingLimits] }),
    })),
    forward: [...forward],
  }
}
