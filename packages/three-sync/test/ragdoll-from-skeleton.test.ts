import { PhysicsError, type RagdollDefinition } from '@bitphys/core'
import { createDummy } from '@bitphys/sandbox/figures/dummy'
import { Group, type Object3D, PropertyBinding } from 'three'
import { expect, it } from 'vitest'
import { ragdollFromSkeleton } from '../src/index.js'
import { expectNear } from './setup.js'

const MIXAMO = ['Hips', 'Spine', 'Spine1', 'Spine2', 'Neck', 'Head', 'Arm', 'ForeArm', 'Hand', 'UpLeg', 'Leg', 'Foot']

/** The names of the bones in `MIXAMO`, with `@` for a side as a word, and `#` or `%` as a small or a capital letter. */
const CONVENTIONS = {
  Mixamo: ['mixamorig:', 'Hips Spine Spine1 Spine2 Neck Head @Arm @ForeArm @Hand @UpLeg @Leg @Foot'],
  HumanIK: ['Character1_', 'Hips Spine Spine1 Spine2 Neck Head @Arm @ForeArm @Hand @UpLeg @Leg @Foot'],
  Rigify: [
    'DEF-',
    'spine spine.001 spine.002 spine.003 spine.004 spine.006 upper_arm.% forearm.% hand.% thigh.% shin.% foot.%',
  ],
  VRM: [
    'J_Bip_',
    'C_Hips C_Spine C_Chest C_UpperChest C_Neck C_Head %_UpperArm %_LowerArm %_Hand %_UpperLeg %_LowerLeg %_Foot',
  ],
  Unreal: ['', 'pelvis spine_01 spine_02 spine_03 neck_01 head upperarm_# lowerarm_# hand_# thigh_# calf_# foot_#'],
  'avatars whose leg is the thigh': [
    '',
    'Hips Spine Chest Upper_Chest Neck Head @_arm @_elbow @_wrist @_leg @_knee @_ankle',
  ],
  Unity: ['', 'Hips Spine Chest UpperChest Neck Head @UpperArm @LowerArm @Hand @UpperLeg @LowerLeg @Foot'],
}

function rename(prefix: string, list: string, sanitize = (name: string) => name): Object3D {
  const model = createDummy()
  for (const bone of model.getObjectsByProperty('isBone', true)) {
    const [, side = '', stem] = /^mixamorig(Left|Right)?(.*)$/.exec(bone.name) ?? []
    const name = list.split(' ')[MIXAMO.indexOf(stem)] ?? `other${bone.id}`
    bone.name = sanitize(prefix + name.replace('@', side).replace('%', side[0]).replace('#', side[0]?.toLowerCase()))
  }
  return model
}

const withoutBones = ({ parts, joints }: RagdollDefinition) => ({
  joints,
  parts: parts.map(({ bone, ...part }) => part),
})
const reference = ragdollFromSkeleton(createDummy())
const partOf = ({ parts }: RagdollDefinition, name: string) => parts[parts.findIndex((part) => part.name === name)]

it.each(Object.entries(CONVENTIONS))(
  'finds the bones of %s, as named in the file and as loaded',
  (_, [prefix, list]) => {
    for (const model of [rename(prefix, list), rename(prefix, list, PropertyBinding.sanitizeNodeName)]) {
      expect(withoutBones(ragdollFromSkeleton(model))).toEqual(withoutBones(reference))
    }
  },
)

it('lists the bones that it cannot find, and takes a map of them', () => {
  const model = rename('', 'Hips a b c d Kopf @Arm Elle.% @Hand @UpLeg @Leg @Foot')
  // With arms so unlike, it has not the shape of a humanoid either.
  const hand = model.getObjectByName('LeftHand')
  hand.position.x *= 2
  expect(() => ragdollFromSkeleton(model)).toThrow(PhysicsError)
  expect(() => ragdollFromSkeleton(model)).toThrow(
    /no bone for head, leftLowerArm, rightLowerArm\. The model's bones are 'Hips', .*'Kopf'.*\{ bones: \{ head: /,
  )
  hand.position.x /= 2
  const bones = { head: 'Kopf', leftLowerArm: 'Elle.L', rightLowerArm: 'Elle.R' }
  expect(withoutBones(ragdollFromSkeleton(model, { bones }))).toEqual(withoutBones(reference))
  expect(() => ragdollFromSkeleton(model, { bones: { ...bones, head: 'Haupt' } })).toThrow(
    /bones.head must be the name/,
  )
  expect(() => ragdollFromSkeleton(model, { bones: { ...bones, head: 'Hips' } })).toThrow(/another bone than hips/)
  expect(() => ragdollFromSkeleton(new Group())).toThrow(/The model has no skeleton/)
})

it('gives a person: shapes, joints and shares of the mass', () => {
  const { parts, joints, forward } = ragdollFromSkeleton(createDummy(), { mass: 100 })
  const names = (type: string) => [
    ...parts.filter((part) => part.shape.type === type).map((part) => part.name),
    ...joints.filter((joint) => joint.type === type).map((joint) => joint.a),
  ]
  expect(names('sphere')).toEqual(['head'])
  expect(names('box')).toEqual(['hips', 'spine', 'chest', 'leftFoot', 'rightFoot'])
  expect(names('capsule')).toHaveLength(8)
  expect(names('hinge')).toEqual(['leftLowerArm', 'leftLowerLeg', 'rightLowerArm', 'rightLowerLeg'])
  expect(names('coneTwist')).toHaveLength(9)
  expect(parts.reduce((sum, part) => sum + part.mass, 0)).toBeCloseTo(100)
  expectNear([parts[0].mass + parts[1].mass + parts[2].mass, parts[3].mass], [47, 8])
  expectNear(forward ?? [], [0, 0, 1])
  expect(JSON.parse(JSON.stringify(parts)).length).toBe(14)
})

it('fits the shapes to the skin in metres, whatever pose the limbs are in', () => {
  // The dummy's thigh is 52 cm long, about 8 cm in radius, and centred 21 cm below its bone.
  const { shape, offset } = partOf(reference, 'leftUpperLeg')
  if (shape.type !== 'capsule') throw new Error('The thigh is no capsule')
  expect(shape.radius).toBeCloseTo(0.075, 2)
  expect(2 * (shape.radius + shape.halfHeight)).toBeCloseTo(0.52, 1)
  expectNear(offset?.position ?? [], [0, -0.21, 0], 2)

  const posed = createDummy().translateX(7)
  posed.getObjectByName('mixamorigLeftUpLeg')?.rotateX(1)
  expect(ragdollFromSkeleton(posed)).toEqual(reference)
})

it('sizes the parts by the bones where there is no skin', () => {
  const bare = createDummy()
  for (const mesh of bare.getObjectsByProperty('isSkinnedMesh', true)) mesh.removeFromParent()
  const definition = ragdollFromSkeleton(bare)
  expect(partOf(definition, 'head').shape).toEqual({ type: 'sphere', radius: expect.closeTo(0.11, 1) })
  const thigh = { type: 'capsule', radius: expect.closeTo(0.07, 1), halfHeight: expect.closeTo(0.16, 1) }
  expect(partOf(definition, 'leftUpperLeg').shape).toEqual(thigh)
})
