import { ragdollFromSkeleton } from '@bitphys/three-sync'
import { Bone, type Object3D } from 'three'
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js'
import { clone } from 'three/addons/utils/SkeletonUtils.js'
import { expect, it } from 'vitest'
import { seededRandom } from '../../context.js'
import { dummy, loadFigures } from './figures.js'

const bonesOf = (model: Object3D) => model.getObjectsByProperty('isBone', true)

/** Expects the same bones for all parts once their names are nonsense and their order is shuffled. */
function expectFoundByShape(model: Object3D, names = {}) {
  const chosen = (bones = {}) =>
    ragdollFromSkeleton(model, { bones }).parts.map(({ name, bone }) => [name, model.getObjectByName(bone).id])
  const byName = chosen()
  const random = seededRandom(3)
  for (const [index, bone] of bonesOf(model).entries()) {
    if (!Object.values(names).includes(bone.name)) bone.name = `q${Math.floor(random() * 1e6)}z${index}`
    bone.children.sort(() => random() - 0.5)
  }
  expect(chosen(names)).toEqual(byName)
}

function addChain(parent: Object3D, start: number[], step: number[], count: number) {
  let at = parent
  for (let link = 0; link < count; link++) {
    const bone = Object.assign(new Bone(), { name: `extra${at.id}` })
    bone.position.fromArray(link === 0 ? start : step)
    at = at.add(bone).children.at(-1)
  }
}

it.each(await loadFigures())(
  'finds the bones of $name by its shape, however it is turned, scaled or mirrored',
  (figure) => {
    expectFoundByShape(clone(figure.model))
    const turned = clone(figure.model).rotateY(2.8)
    turned.scale.setScalar(0.01)
    expectFoundByShape(turned)
    const mirrored = clone(figure.model)
    mirrored.scale.x = -1
    expectFoundByShape(mirrored)
  },
)

it('is not misled by a skirt, plaits, a tail, twist bones or the lack of a skin', () => {
  for (const hasSkin of [true, false]) {
    const model = clone(dummy.model)
    const bone = (name: string) => model.getObjectByName(`mixamorig${name}`)
    for (const mesh of hasSkin ? [] : model.getObjectsByProperty('isSkinnedMesh', true)) mesh.removeFromParent()
    addChain(bone('Hips'), [0, 0, -10], [0, -10, -25], 5)
    for (const side of [-1, 1]) {
      addChain(bone('Hips'), [15 * side, 0, 0], [2 * side, -20, 0], 4)
      addChain(bone('Head'), [10 * side, 15, 0], [3 * side, -35, 0], 4)
      addChain(bone('Spine2'), [8 * side, 5, 8], [0, 0, 4], 3)
    }
    addChain(bone('Head'), [0, 20, 0], [0, 3, 0], 2)
    for (const name of ['ForeArm', 'Hand', 'Leg', 'Foot'].flatMap((part) => [`Left${part}`, `Right${part}`])) {
      const twist = new Bone()
      twist.position.copy(bone(name).position.multiplyScalar(0.5))
      const below = bone(name)
      below.parent.add(twist)
      twist.add(below)
    }
    expectFoundByShape(model)
  }
})

it('takes the sides from a named bone where there are no toes to go by', () => {
  const model = clone(dummy.model).rotateY(Math.PI)
  for (const side of ['Left', 'Right']) model.getObjectByName(`mixamorig${side}ToeBase`).removeFromParent()
  expectFoundByShape(model, { leftHand: 'mixamorigLeftHand' })
})

it.each([0, 1])("uses the map of a VRM of version %s before any bone's name", async (version) => {
  const bones = bonesOf(dummy.model)
  const { parts } = ragdollFromSkeleton(dummy.model)
  const indexOf = (name: string) => bones.findIndex((bone) => bone.name === name)
  const swapSides = (name: string) => name.replace(/Left|Right/, (side) => (side === 'Left' ? 'Right' : 'Left'))
  const nodes = bones.map(({ name, position, children }) => ({
    name: swapSides(name),
    translation: position.toArray(),
    children: children.map((child) => indexOf(child.name)),
  }))
  const listed = parts.map(({ name, bone }) => ({ bone: name, node: indexOf(bone) }))
  const keyed = Object.fromEntries(listed.map(({ bone, node }) => [bone, { node }]))
  const extensions =
    version === 0 ? { VRM: { humanoid: { humanBones: listed } } } : { VRMC_vrm: { humanoid: { humanBones: keyed } } }
  const file = { asset: { version: '2.0' }, scene: 0, scenes: [{ nodes: [0] }], nodes, extensions }
  const gltf = await new GLTFLoader().parseAsync(JSON.stringify(file), '')
  expect(ragdollFromSkeleton(gltf).parts.map(({ bone }) => bone)).toEqual(parts.map(({ bone }) => swapSides(bone)))
  expect(ragdollFromSkeleton(gltf, { bones: { head: 'mixamorigNeck' } }).parts[3].bone).toBe('mixamorigNeck')
})
