import {
  check,
  type Plain,
  type RagdollDefinition,
  type RagdollJointDefinition,
  type RagdollPartDefinition,
} from '@bitphys/core'
import { type Object3D, Quaternion, Vector3 } from 'three'
import { checkObject } from '../checks.js'
import { checkBoneNames, findHumanoid, type HumanoidBoneNames } from './find-bones.js'
import { boundsOf, fitBox, fitCapsule, fitSphere, type PartShape, stretchTo } from './fit-shapes.js'
import { Anatomy, type Segment } from './humanoid.js'
import { RestPose } from './rest-pose.js'
import { isLoadedCharacter, type LoadedCharacter, readVrmBones } from './vrm-bones.js'

/** What `ragdollFromSkeleton` takes. */
export interface SkeletonOptions {
  /** Of the whole, in kilograms. Default 70. */
  mass?: number
  /** The names of the bones that it cannot find, or gets wrong. */
  bones?: HumanoidBoneNames
}

const DEFAULT_MASS = 70
/** With fewer vertices than this, a part is sized by its bone. */
const MIN_VERTICES = 8
/** No half extent is below this share of the length of the back. */
const THINNEST = 0.04
/** N·m for each kilogram of the whole and metre of the back. Flesh resists a little, which lets a body come to rest. */
const JOINT_FRICTION = 0.02
const FITTERS = { box: fitBox, sphere: fitSphere, capsule: fitCapsule }

interface Placement {
  position: Vector3
  rotation: Quaternion
}

/** `placement` as seen from `bone`, as plain data. */
function seenFrom(bone: Placement, { position, rotation }: Placement): { position: number[]; rotation: number[] } {
  const inverse = bone.rotation.clone().invert()
  return {
    position: position.clone().sub(bone.position).applyQuaternion(inverse).toArray(),
    rotation: inverse.multiply(rotation).toArray(),
  }
}

/** Stands in for the skin of a part that has none: points around both ends of its bone. */
function outline({ end, rotation, girth: [width, depth] }: Segment, start: Vector3, backLength: number): Vector3[] {
  const corner = new Vector3(width, Math.min(width, depth) / 4, depth)
    .multiplyScalar(backLength)
    .applyQuaternion(rotation)
  return [start, end].flatMap((point) => [point.clone().add(corner), point.clone().sub(corner)])
}

function fit(segment: Segment, start: Vector3, skin: Vector3[], backLength: number): PartShape {
  const points = skin.length >= MIN_VERTICES ? skin : outline(segment, start, backLength)
  const bounds = boundsOf(points, segment.rotation, THINNEST * backLength)
  // A hand has so many vertices that all those at the elbow can pass for outliers.
  return FITTERS[segment.form](segment.form === 'capsule' ? stretchTo(bounds, [start, segment.end]) : bounds)
}

/**
 * Makes a humanoid ragdoll for a character: finds its bones by their names or by the shape of its skeleton, and fits a shape
 * to the skin of each part. Given all that `GLTFLoader` returns, it uses a VRM's own map of bones. The model's own rotation
 * and scale count, and its position does not. It is left unchanged.
 */
export function ragdollFromSkeleton(
  character: Object3D | LoadedCharacter,
  options: SkeletonOptions = {},
): Plain<RagdollDefinition> {
  const model = isLoadedCharacter(character) ? character.scene : character
  checkObject(model, 'ragdollFromSkeleton.model')
  const checkOptions = check.settings<SkeletonOptions>({ mass: check.positive, bones: checkBoneNames })
  const { mass = DEFAULT_MASS, bones: names = {} } = checkOptions(options, 'ragdollFromSkeleton')
  const bones = findHumanoid(model, names, isLoadedCharacter(character) ? readVrmBones(character) : undefined)
  const rest = new RestPose(model, bones.hips)
  const anatomy = new Anatomy(bones, rest)
  const segments = anatomy.segments()
  const skin = rest.skinOf(segments.map(({ bone }) => bone))
  const shares = segments.reduce((sum, segment) => sum + segment.massShare, 0)

  function placementOf(bone: Object3D | undefined): Placement {
    const placement = { position: new Vector3(), rotation: new Quaternion() }
    rest.matrixOf(bone ?? null).decompose(placement.position, placement.rotation, new Vector3())
    placement.rotation.normalize()
    return placement
  }

  const parts = segments.map((segment): Plain<RagdollPartDefinition> => {
    const bone = placementOf(segment.bone)
    const fitted = fit(segment, bone.position, skin.get(segment.bone) ?? [], anatomy.backLength)
    return {
      name: segment.name,
      bone: segment.bone.name,
      position: bone.position.toArray(),
      rotation: bone.rotation.toArray(),
      shape: fitted.shape,
      offset: seenFrom(bone, fitted),
      mass: (mass * segment.massShare) / shares,
    }
  })

  const joints = segments.flatMap(({ name, bone, joint }): Plain<RagdollJointDefinition>[] => {
    if (!joint) return []
    const { parent, frameA, frameB, ...motion } = joint
    const own = placementOf(bone)
    const frames = {
      frameA: seenFrom(own, { ...own, rotation: frameA }),
      frameB: seenFrom(placementOf(bones[parent]), { ...own, rotation: frameB }),
    }
    return [{ ...motion, a: name, b: parent, ...frames, friction: JOINT_FRICTION * mass * anatomy.backLength }]
  })
  return { parts, joints, forward: anatomy.forward.toArray() }
}
