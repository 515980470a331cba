import { existsSync, readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { addTorque, getWorldTransform, math, type SceneFile } from '@bitphys/core'
import { Matrix4, Quaternion, Vector3 } from 'three'
import { describe, expect, test } from 'vitest'
import { importUnity } from '../../src/index.js'
import { folderFiles } from '../../src/node/index.js'
import { backends, DEGREE, load, onEachBackend } from './world.js'

const DATA = fileURLToPath(new URL('../../../../../shared/data/unity', import.meta.url))
const RAGDOLL = 'primitives-ragdoll/Assets/Prefabs/Ragdoll.prefab'
const VRTK = 'vrtk3/Assets/VRTK/Examples/021_Controller_GrabbingObjectsWithJoints.unity'
const SGDC = 'sgdc/Assets/Scenes/Joints.unity'
const HAIRIBAR = 'hairibar-crlf/Samples~/Demos/_Shared/DemoRagdoll_Base.prefab'

const FILES: [path: string, counts: object, warning?: RegExp][] = [
  [RAGDOLL, { bodies: 11, joints: 10, mass: 20, ragdolls: 1 }],
  [VRTK, { bodies: 39, joints: 20, mass: 32.304 }],
  ['active-ragdoll/Assets/Scenes/SingleRagdollScene.unity', { bodies: 21, joints: 14, ragdolls: 1 }],
  [SGDC, { triggers: 14 }, /CharacterJoint.*Unpack/],
  ['llam-minigolf/Assets/LlamAcademy/Minigolf/Scenes/Main Menu.unity', { meshes: 5 }],
  ['llam-dino/Assets/LlamAcademy/Dinos/Enemy AI/Mage/Mage.prefab', { bodies: 1 }, /prefab or model/],
  ['llam-destructible/Assets/Broken Cube.prefab', { bodies: 40, hulls: 40 }],
  [HAIRIBAR, { bodies: 20, joints: 20, mass: 7 }, /all layers meet/],
  ['portals/Assets/Prefabs/Player.prefab', { characters: 1 }],
]

const imports = new Map<string, ReturnType<typeof importUnity>>()

function importReal(path: string) {
  const [project, ...rest] = path.split('/')
  const result = imports.get(path) ?? importUnity(folderFiles(`${DATA}/${project}`), rest.join('/'))
  imports.set(path, result)
  return result
}

function countsOf({ nodes, shapes, ragdolls }: SceneFile) {
  const all = nodes.map(({ components }) => components ?? {})
  return {
    bodies: all.filter(({ Rigidbody }) => Rigidbody).length,
    mass: Number(all.reduce((sum, { Rigidbody }) => sum + (Rigidbody?.mass ?? 0), 0).toFixed(3)),
    joints: all.filter(({ Joint }) => Joint).length,
    triggers: all.filter(({ Collider }) => Collider?.sensor).length,
    characters: all.filter(({ Character }) => Character).length,
    meshes: shapes?.filter(({ type }) => type === 'mesh').length,
    hulls: shapes?.filter(({ type }) => type === 'hull').length,
    ragdolls: ragdolls?.length,
  }
}

/** By a route of its own: regular expressions and three.js's matrices. Leaves out what is in prefab instances. */
function centersIn(path: string): Vector3[] {
  const documents = readFileSync(`${DATA}/${path}`, 'utf8').split('--- !u!')
  const link = (text: string, key: string) => new RegExp(`${key}: {fileID: (-?\\d+)`).exec(text)?.[1]
  const numbers = (text: string, key: string) =>
    (new RegExp(`${key}: {([^}]*)}`).exec(text)?.[1] ?? '').split(',').map((part) => Number(part.split(':')[1]))
  const transforms = documents.filter((text) => /^(4|224) /.test(text) && text.includes('m_Father'))
  function matrixOf(text: string | undefined): Matrix4 | undefined {
    if (!text) return undefined
    const [position, scale] = ['m_LocalPosition', 'm_LocalScale'].map((key) => new Vector3(...numbers(text, key)))
    const local = new Matrix4().compose(
      position,
      new Quaternion(...numbers(text, 'm_LocalRotation')).normalize(),
      scale,
    )
    const father = link(text, 'm_Father')
    return father === '0'
      ? local
      : matrixOf(transforms.find((other) => /&(\S+)/.exec(other)?.[1] === father))?.multiply(local)
  }
  return documents
    .filter((text) => /^(65|135|136) /.test(text))
    .flatMap((text) => {
      const matrix = matrixOf(transforms.find((other) => link(other, 'm_GameObject') === link(text, 'm_GameObject')))
      return matrix
        ? [new Vector3(...numbers(text, 'm_Center')).applyMatrix4(matrix).multiply(new Vector3(-1, 1, 1))]
        : []
    })
}

const isHere = existsSync(DATA)

describe.skipIf(!isHere)(isHere ? 'real Unity files' : 'real Unity files (../shared/data is absent)', () => {
  test.each(FILES)('%s has %j', async (path, counts, warning) => {
    const { scene, warnings } = await importReal(path)
    expect({ ...countsOf(scene), warnings: warnings.length }).toMatchObject(counts)
    expect(warnings.map(({ message }) => message).join('\n')).toMatch(warning ?? /^$/)
  })

  test.each([RAGDOLL, VRTK, SGDC, HAIRIBAR])('the colliders of %s are where its matrices put them', async (path) => {
    const { scene } = await importReal(path)
    const { physics, level } = await load(backends[0], scene)
    const centers = scene.nodes.flatMap(({ components }, index) => {
      if (!components?.Collider) return []
      const { position, rotation, scale } = getWorldTransform(physics, level.entities[index])
      const matrix = new Matrix4().compose(new Vector3(...position), new Quaternion(...rotation), new Vector3(...scale))
      return new Vector3().fromArray(components.Collider.center ?? [0, 0, 0]).applyMatrix4(matrix)
    })
    const expected = centersIn(path)
    expect(expected.length).toBeGreaterThan(10)
    for (const center of expected)
      expect(Math.min(...centers.map((other) => other.distanceTo(center)))).toBeLessThan(1e-4)
  })

  onEachBackend('simulated', (backend) => {
    test.each(FILES)('%s runs for 10 s, and throws no body at the start', async (path) => {
      const { scene } = await importReal(path)
      const { physics, level, run, speed } = await load(backend, scene)
      const pushes = scene.nodes.map(
        ({ components }) =>
          math.length(components?.ConstantForce?.force ?? [0, 0, 0]) / (components?.Rigidbody?.mass ?? 1),
      )
      for (let tick = 1; tick <= 6; tick++) {
        physics.tick()
        // Springs that start out of range are reeled at 1 m/s, and up to three hang in a row.
        const gains = level.entities.map((entity, node) => speed(entity) - ((9.81 + pushes[node]) * tick) / 60)
        expect(Math.max(...gains)).toBeLessThan(path === SGDC ? 2 : 0.5)
      }
      run(10)
      expect(level.entities.every((entity) => getWorldTransform(physics, entity).position.every(Number.isFinite))).toBe(
        true,
      )
    })

    test('the Wizard ragdoll starts without a jolt; its knees bend back, and its elbows one way', async () => {
      const { scene } = await importReal(RAGDOLL)
      const { parts, joints } = scene.ragdolls?.[0] ?? { parts: [], joints: [] }
      const hinges = joints.filter(({ type }) => type === 'hinge')
      expect(hinges).toHaveLength(4)
      for (const { a, b } of hinges) {
        const { physics, level, run, speed, find, position } = await load(backend, scene, [0, 0, 0])
        run(0.5)
        expect(Math.max(...level.entities.map(speed))).toBeLessThan(1e-3)
        const along = math.subtract(math.vec3(), position(a), position(b))
        const isKnee = (parts.find(({ name }) => name === a)?.position?.[1] ?? 0) < (parts[0].position?.[1] ?? 0)
        // The Wizard hinges both elbows about the way that the model faces, here Z, from −90° to 0°.
        const torque = isKnee ? math.cross(math.vec3(), along, [0, 0, -1]) : [0, 0, -0.5]
        const poseOf = (name: string) => getWorldTransform(physics, find(name))
        const relative = () => math.relativePose(math.createPose(), poseOf(b), poseOf(a)).rotation
        const straight = relative()
        const bend = () => math.length(math.turnBetween(math.vec3(), straight, relative())) / DEGREE
        for (const sign of [-1, 1]) {
          const stop = physics.onTick(() => {
            addTorque(physics, find(a), math.scale(math.vec3(), torque, sign))
            addTorque(physics, find(b), math.scale(math.vec3(), torque, -sign))
          })
          run(1.5)
          stop()
          if (sign < 0) expect(bend(), a).toBeLessThan(2)
          else expect(bend(), a).toBeGreaterThan(70)
        }
      }
    })
  })
})
