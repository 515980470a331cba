import { math } from '@bitphys/core'
import {
  Bone,
  type BufferGeometry,
  Float32BufferAttribute,
  Group,
  MathUtils,
  Quaternion,
  Skeleton,
  SkinnedMesh,
  SphereGeometry,
  Uint16BufferAttribute,
  Vector3,
  type Vector3Tuple,
} from 'three'
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js'
import { COLORS, paint } from '../stage/paint.js'

// The dummy is built as exported characters often are: in centimetres, under an armature that is scaled down and turned,
// with Mixamo's bone names, more bones than a ragdoll has parts, and two meshes on one skeleton.

const CENTIMETRE = 0.01
/** The share of a limb, at its upper end, that the bone above also moves. */
const SHARED_SKIN = 0.25

type BonePlan = [name: string, parent: string, position: Vector3Tuple]
/** A rounded box around a bone. It has the colour of the suit unless it is trim. */
type Flesh = [bone: string, center: Vector3Tuple, halfExtents: Vector3Tuple, isTrim?: boolean]

const TRUNK: BonePlan[] = [
  ['Hips', '', [0, 96, 0]],
  ['Spine', 'Hips', [0, 105, 0]],
  ['Spine1', 'Spine', [0, 114, 0]],
  ['Spine2', 'Spine1', [0, 128, 0]],
  ['Neck', 'Spine2', [0, 149, 0]],
  ['Head', 'Neck', [0, 156, 0]],
]

const LEFT_SIDE: BonePlan[] = [
  ['LeftShoulder', 'Spine2', [4, 144, 0]],
  ['LeftArm', 'LeftShoulder', [19, 143, 0]],
  ['LeftForeArm', 'LeftArm', [47, 143, 0]],
  ['LeftHand', 'LeftForeArm', [72, 143, 0]],
  ['LeftHandMiddle1', 'LeftHand', [81, 143, 0]],
  ['LeftUpLeg', 'Hips', [10, 92, 0]],
  ['LeftLeg', 'LeftUpLeg', [10, 50, 0]],
  ['LeftFoot', 'LeftLeg', [10, 9, 0]],
  ['LeftToeBase', 'LeftFoot', [10, 3, 12]],
]

const TRUNK_FLESH: Flesh[] = [
  ['Hips', [0, 99, 0], [17, 12, 11]],
  ['Spine1', [0, 119, 0], [14, 14, 10]],
  ['Spine2', [0, 137, 0], [18, 13, 12]],
  ['Neck', [0, 152, 0], [5, 7, 5], true],
  ['Head', [0, 167, 1], [10, 12, 11]],
  ['Head', [0, 169, 8], [8, 3, 5], true],
]

const LEFT_FLESH: Flesh[] = [
  ['LeftArm', [33, 143, 0], [18, 5.5, 5.5]],
  ['LeftForeArm', [59, 143, 0], [15, 4.5, 4.5]],
  ['LeftHand', [77, 143, 0], [6, 2.5, 4.5], true],
  ['LeftHandMiddle1', [85, 143, 0], [5, 1.5, 4], true],
  ['LeftUpLeg', [10, 71, 0], [8, 26, 8.5]],
  ['LeftLeg', [10, 30, 0], [6, 25, 6.5]],
  ['LeftFoot', [10, 5, 3], [5.5, 5, 11], true],
  ['LeftToeBase', [10, 3, 15], [5, 3, 5], true],
]

const onRight = (name: string): string => name.replace('Left', 'Right')
const mirror = ([x, y, z]: Vector3Tuple): Vector3Tuple => [-x, y, z]

const BONES: BonePlan[] = [
  ...TRUNK,
  ...LEFT_SIDE,
  ...LEFT_SIDE.map(([name, parent, position]): BonePlan => [onRight(name), onRight(parent), mirror(position)]),
]
const FLESH: Flesh[] = [
  ...TRUNK_FLESH,
  ...LEFT_FLESH,
  ...LEFT_FLESH.map(([bone, center, ...rest]): Flesh => [onRight(bone), mirror(center), ...rest]),
]

const indexOf = (name: string): number => BONES.findIndex(([own]) => own === name)

/** The armature is Z up. This turns the dummy's own axes, Y up and facing Z, into it. */
export const INTO_ARMATURE = new Quaternion(Math.SQRT1_2, 0, 0, Math.SQRT1_2)
/** Centimetres. */
export const HIP_HEIGHT = TRUNK[0][2][1]

export function boneName(name: string): string {
  return `mixamorig${name}`
}

function shape([bone, center, halfExtents]: Flesh): BufferGeometry {
  const geometry = new SphereGeometry(1, 14, 12).deleteAttribute('uv')
  const { position } = geometry.attributes
  const [, parent, origin] = BONES[indexOf(bone)]
  const along = new Vector3(...center).sub(new Vector3(...origin))
  const weights: number[] = []
  const indices: number[] = []
  const point = new Vector3()
  for (let vertex = 0; vertex < position.count; vertex++) {
    const squared = point.fromBufferAttribute(position, vertex).toArray()
    point.fromArray(
      squared.map((part, axis) => Math.sign(part) * math.exp(0.6 * math.log(Math.abs(part))) * halfExtents[axis]),
    )
    position.setXYZ(vertex, point.x + center[0], point.y + center[1], point.z + center[2])
    const wayDown = 0.5 + point.dot(along) / (2 * along.lengthSq())
    const own = parent ? 0.6 + 0.4 * MathUtils.smoothstep(wayDown, 0, SHARED_SKIN) : 1
    weights.push(own, 1 - own, 0, 0)
    indices.push(indexOf(bone), Math.max(indexOf(parent), 0), 0, 0)
  }
  geometry.setAttribute('skinIndex', new Uint16BufferAttribute(indices, 4))
  geometry.setAttribute('skinWeight', new Float32BufferAttribute(weights, 4))
  return geometry.applyQuaternion(INTO_ARMATURE)
}

let geometries: BufferGeometry[] | undefined

/** A skinned figure, 1.79 m tall, that stands at its origin with its arms out and faces Z. */
export function createDummy(color = COLORS.orange): Group {
  const armature = new Group()
  armature.name = 'Armature'
  armature.scale.setScalar(CENTIMETRE)
  armature.quaternion.copy(INTO_ARMATURE).invert()

  const bones = BONES.map(([name]) => Object.assign(new Bone(), { name: boneName(name) }))
  for (const [index, [, parent, position]] of BONES.entries()) {
    const bone = bones[index]
    bone.position.fromArray(position)
    if (parent) bones[indexOf(parent)].add(bone)
    else armature.add(bone)
    if (parent) bone.position.sub(new Vector3(...BONES[indexOf(parent)][2]))
  }
  bones[0].position.applyQuaternion(INTO_ARMATURE)
  bones[0].quaternion.copy(INTO_ARMATURE)

  const model = new Group().add(armature)
  model.updateMatrixWorld(true)
  const skeleton = new Skeleton(bones)
  geometries ??= [undefined, true].map((trim) => mergeGeometries(FLESH.filter((part) => part[3] === trim).map(shape)))
  for (const [index, geometry] of geometries.entries()) {
    const mesh = new SkinnedMesh(geometry, paint(index === 0 ? color : COLORS.white))
    mesh.castShadow = true
    armature.add(mesh)
    mesh.bind(skeleton, armature.matrixWorld)
  }
  return model
}
