import { check, PhysicsError } from '@bitphys/core'
import type { Object3D } from 'three'
import { findNode, isBelow, isBone, nodesOf, plain } from './nodes.js'
import { findHumanoidShape, type HumanoidShape } from './skeleton-shape.js'

/** The usual words for each limb bone, best first, without their side. */
const LIMB_WORDS = {
  UpperArm: ['upperarm', 'uparm', 'arm'],
  LowerArm: ['lowerarm', 'forearm', 'elbow'],
  Hand: ['hand', 'wrist'],
  UpperLeg: ['upperleg', 'upleg', 'thigh'],
  LowerLeg: ['lowerleg', 'shin', 'calf', 'leg', 'knee'],
  Foot: ['foot', 'ankle'],
}

export const SIDES = ['left', 'right'] as const
export type Side = (typeof SIDES)[number]
type Limb = keyof typeof LIMB_WORDS
const LIMBS: readonly Limb[] = ['UpperArm', 'LowerArm', 'Hand', 'UpperLeg', 'LowerLeg', 'Foot']

/** The bones that a humanoid ragdoll is made from. Each but the hands becomes the part of that name. */
export type HumanoidBone = 'hips' | 'spine' | 'chest' | 'head' | `${Side}${Limb}`

/** The model's names for bones. Those that are left out are guessed. */
export type HumanoidBoneNames = { [Role in HumanoidBone]?: string }

type OptionalBone = 'spine' | `${Side}${'Hand' | 'Foot'}`
type FoundBones = { [Role in HumanoidBone]?: Object3D }
export type Humanoid = FoundBones & Record<Exclude<HumanoidBone, OptionalBone>, Object3D>

const ROLES: readonly HumanoidBone[] = [
  'hips',
  'spine',
  'chest',
  'head',
  ...SIDES.flatMap((side) => LIMBS.map((limb) => `${side}${limb}` as const)),
]
const OPTIONAL: readonly HumanoidBone[] = ['spine', 'leftHand', 'rightHand', 'leftFoot', 'rightFoot']

/** The prefixes that Mixamo, Rigify, VRoid and 3ds Max give every name, in the form that `plain` leaves. */
const KNOWN_PREFIX = /^(mixamorig\d*|def|jbipc?(?=hips|spine|chest|upperchest|head)|jbip|bip\d+)/
const MAX_LISTED_BONES = 24
const FIELD = 'ragdollFromSkeleton.bones'

/**
 * Finds the bones of a humanoid, or says which are missing and how to name them. The game's `names` count first, then a
 * file's own map of `roles`, then the usual names, and where those fail the shape of the skeleton.
 */
export function findHumanoid(
  model: Object3D,
  names: HumanoidBoneNames,
  roles?: ReadonlyMap<string, Object3D>,
): Humanoid {
  const nodes = nodesOf(model)
  const bones = nodes.filter(isBone)
  const candidates = bones.length > 0 ? bones : nodes
  const given: FoundBones = {}
  for (const role of ROLES) {
    const name = names[role]
    // A VRM's back has up to three bones, which are chosen from as in any other rig.
    if (roles?.has(role) && role !== 'spine' && role !== 'chest') given[role] = roles.get(role)
    if (name === undefined) continue
    given[role] = findNode(nodes, name) ?? check.refuse(`${FIELD}.${role}`, 'the name of a bone of the model', name)
  }
  let found = guessBones(given, candidates)
  const shape = isComplete(found) ? undefined : findHumanoidShape(model, candidates)
  if (shape) found = guessBones({ ...rolesOf(shape, found), ...given }, [])
  if (!isComplete(found)) throw describeMissing(found, bones)
  for (const role of ROLES) {
    const twin = ROLES.find((other) => found[role] && found[other] === found[role])
    if (twin && twin !== role) check.refuse(`${FIELD}.${role}`, `another bone than ${twin}`, found[role]?.name)
  }
  return found
}

export function checkBoneNames(value: unknown, field: string): HumanoidBoneNames {
  return check.settings<Record<string, string>>(Object.fromEntries(ROLES.map((role) => [role, check.name])))(
    value,
    field,
  )
}

/** The bones of a shape. Any that is `named` already settles which side is which. */
function rolesOf({ hips, chest, head, arms, legs }: HumanoidShape, named: FoundBones): FoundBones {
  const place = (sides: readonly Side[]): FoundBones => {
    const found: FoundBones = { hips, chest, head }
    for (const [index, side] of sides.entries()) {
      const [arm, leg] = [arms[index], legs[index]]
      const bones = [arm.upper, arm.lower, arm.end, leg.upper, leg.lower, leg.end]
      for (const [at, limb] of LIMBS.entries()) found[`${side}${limb}`] = bones[at]
    }
    return found
  }
  const agreement = (found: FoundBones): number => ROLES.filter((role) => named[role] === found[role]).length
  const [plainly, mirrored] = [place(SIDES), place(['right', 'left'])]
  return agreement(mirrored) > agreement(plainly) ? mirrored : plainly
}

/** `given`, and whatever else the names of `bones` and the places of those bones tell. */
function guessBones(given: FoundBones, bones: readonly Object3D[]): FoundBones {
  const found = { ...given }
  const named = indexByWord(bones)
  for (const side of SIDES) {
    const sided = (...words: string[]) =>
      named(...words.flatMap((word) => [side + word, word + side, side[0] + word, word + side[0]]))
    // A 'leg' is the lower one, unless a knee hangs from it.
    const [leg, knee] = [sided('leg'), sided('knee')]
    if (leg && knee && isBelow(knee, leg) && !sided(...LIMB_WORDS.UpperLeg)) {
      found[`${side}UpperLeg`] ??= leg
      found[`${side}LowerLeg`] ??= knee
    }
    for (const limb of LIMBS) found[`${side}${limb}`] ??= sided(...LIMB_WORDS[limb])
  }
  // Rigify numbers one chain from the hips, 'spine', to the head, 'spine.006'.
  const chainHead = named('spine006')
  found.head ??= named('head') ?? chainHead
  found.hips ??=
    named('hips', 'hip', 'pelvis') ??
    (chainHead && named('spine')) ??
    commonAncestor(found.leftUpperLeg, found.rightUpperLeg)
  // Rigs differ in how many bones the back has, so the chest is the one that carries both arms.
  const fork = commonAncestor(found.leftUpperArm, found.rightUpperArm)
  const isOnBack = fork && found.hips && isBelow(fork, found.hips)
  found.chest ??= isOnBack ? fork : named('upperchest', 'chest', 'spine003', 'spine2', 'spine03')
  if (found.hips && found.chest && isBelow(found.chest, found.hips)) found.spine ??= midway(found.hips, found.chest)
  return found
}

/** Returns a function that finds the bone for the first of some words that has one. */
function indexByWord(bones: readonly Object3D[]): (...words: string[]) => Object3D | undefined {
  const words = bones.map((bone) => plain(bone.name).replace(KNOWN_PREFIX, ''))
  // Any other prefix shows in the name of the hips.
  const prefix = words.map((word) => /^(.*)(hips|pelvis)$/.exec(word)?.[1]).find((start) => start !== undefined) ?? ''
  return (...wanted) => {
    const spellings = wanted.flatMap((word) => [prefix + word, word])
    return bones[spellings.map((word) => words.indexOf(word)).find((index) => index >= 0) ?? -1]
  }
}

function commonAncestor(a: Object3D | undefined, b: Object3D | undefined): Object3D | undefined {
  if (!a || !b) return undefined
  for (let at = a.parent; at; at = at.parent) if (isBelow(b, at)) return at
  return undefined
}

/** The middle one of the bones between two. */
function midway(hips: Object3D, chest: Object3D): Object3D | undefined {
  const between: Object3D[] = []
  for (let at = chest.parent; at && at !== hips; at = at.parent) between.push(at)
  return between[Math.floor(between.length / 2)]
}

function missingFrom(found: FoundBones): HumanoidBone[] {
  return ROLES.filter((role) => !found[role] && !OPTIONAL.includes(role))
}

function isComplete(found: FoundBones): found is Humanoid {
  return missingFrom(found).length === 0
}

function describeMissing(found: FoundBones, bones: readonly Object3D[]): PhysicsError {
  const missing = missingFrom(found)
  const listed = bones.slice(0, MAX_LISTED_BONES).map((bone) => `'${bone.name}'`)
  const more = bones.length > listed.length ? ` and ${bones.length - listed.length} more` : ''
  const has = bones.length > 0 ? `The model's bones are ${listed.join(', ')}${more}` : 'The model has no skeleton'
  const example = `ragdollFromSkeleton(model, { bones: { ${missing[0]}: 'NameInTheModel' } })`
  const message = `ragdollFromSkeleton found no bone for ${missing.join(', ')}. ${has}. Name them as in ${example}`
  return new PhysicsError('invalid-value', message, { field: FIELD, value: missing })
}
