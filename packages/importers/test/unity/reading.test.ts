import { loadScene } from '@bitphys/core'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { droppedFiles, IMPORT_LIMITS, ImportError, importUnity } from '../../src/index.js'
import { readPlainYaml } from '../../src/unity/text/plain-yaml.js'
import { binaryFbx, textFbx } from './fbx.js'
import { builtIn, importLevel, instance, manager, meta, object, prefab, ref, unityFile, xyz } from './files.js'
import { backends, load, seededRandom } from './world.js'

const DOOR = prefab(
  'Door',
  1,
  object(10, 'Door', {}, ['Rigidbody', { m_Mass: 2 }], ['CapsuleCollider', { m_Height: 3 }]),
)
const HINGE = { m_Axis: xyz(0, 1, 0), m_UseLimits: 1, m_Limits: { min: -20, max: 70 }, m_BreakForce: 100 }
const SLIDER = { m_ConnectedBody: ref(112), m_XMotion: 1, m_LinearLimit: { limit: 1 }, m_XDrive: { positionSpring: 5 } }
const LEVEL = unityFile(
  instance(100, 1, [[12, 'm_Mass', 4]], { m_TransformParent: ref(111) }),
  object(110, 'Twin', { position: [1, 2, 3] }, ['Rigidbody', { m_Drag: 1 }], ['BoxCollider'], ['HingeJoint', HINGE]),
  object(120, 'Twin', { parent: 110, scale: [1, 2, 3] }, ['MonoBehaviour', { speed: 2, way: [xyz(1, 2, 3)] }]),
  object(
    130,
    'Ball',
    { parent: 120 },
    ['Rigidbody'],
    ['ConfigurableJoint', SLIDER],
    ['MeshCollider', { m_Mesh: builtIn(10206), m_Convex: 1 }],
  ),
)

function reverseKeys(text: string): string {
  return text.replace(/(?<=^\w+:\n)(?: .*\n)+/gm, (body) =>
    body
      .split(/^(?= {2}\w)/m)
      .reverse()
      .join(''),
  )
}

test.each([
  ['CRLF', (text: string) => text.replaceAll('\n', '\r\n')],
  ['a byte-order mark', (text: string) => `\ufeff${text}`],
  ['another order of keys', reverseKeys],
  ['comments and blank lines', (text: string) => text.replace(/^ {2}m_Name/gm, '  # why\n\n$&')],
])('%s gives the same result', async (_, change) => {
  const files = Object.fromEntries(Object.entries(DOOR).map(([path, text]) => [path, change(text)]))
  const [clean, changed] = [await importLevel(LEVEL, DOOR), await importLevel(change(LEVEL), files)]
  expect(change(LEVEL)).not.toBe(LEVEL)
  expect(changed.warnings).toEqual([])
  expect(JSON.stringify(changed.scene)).toBe(JSON.stringify(clean.scene))
})

test('names keep their text, and the project is found from the file', async () => {
  const names = ['"\\u6249 1"', 'дверь', "'a: b'", '007', 'y', "'line\n\n'"]
  const files = {
    'Assets/Ма ps/é 1.unity': unityFile(...names.map((name, at) => object(100 + 10 * at, name)), instance(500, 1)),
    ...DOOR,
    ...manager('DynamicsManager', { m_Gravity: xyz(1, -2, 3) }),
  }
  const nested = Object.entries(files).map(([path, text]) => [`My Games/遊び/${path}`, text])
  const { scene } = await importUnity(droppedFiles(Object.fromEntries(nested)), 'My Games/遊び/Assets/Ма ps/é 1.unity')
  expect(scene.nodes.map(({ name }) => name)).toEqual(['扉 1', 'дверь', 'a: b', '007', 'y', 'line\n', 'Door'])
  expect(scene.settings?.gravity).toEqual([-1, -2, 3])
})

const deep = Array.from({ length: IMPORT_LIMITS.depth }, (_, at) =>
  object(10 * at + 10, 'A', { parent: 10 * at || undefined }),
)

test.each([
  ['unsupported', new Uint8Array(64), /unknown kind.*Force Text/],
  ['unsupported', '{"asset":{}}', /not a Unity text file/],
  ['lfs-pointer', 'version https://git-lfs.github.com/spec/v1\noid sha256:0\n', /git lfs pull/],
  ['merge-conflict', LEVEL.replace('  m_Layer', '<<<<<<< HEAD\n$&'), /Level.unity:\d+: has a merge conflict/],
  ['cut-off', '', /holds no objects/],
  ['cut-off', LEVEL.slice(0, LEVEL.lastIndexOf('--- ')), /Level.unity:\d+: is cut off.*&134/],
  ['cut-off', LEVEL.slice(0, -20), /Level.unity:\d+: is cut off.*MeshCollider/],
  ['malformed', LEVEL.replace('m_Drag: 1', 'm_Drag: 1,5'), /:\d+: Rigidbody.m_Drag must be a number, but is "1,5"/],
  ['malformed', LEVEL + object(110, 'Again'), /&110 twice/],
  ['cycle', [object(10, 'A', { parent: 20 }), object(20, 'B', { parent: 10 })], /parents of "A"/],
  ['too-large', deep, /levels of hierarchy/],
])('a file is refused as %s (%#), with the cause and the place', async (reason, content, message) => {
  await expect(importLevel(content, DOOR)).rejects.toMatchObject({ reason, message: expect.stringMatching(message) })
})

test('a script that is not valid YAML loses only its fields', async () => {
  const { node, warnings } = await importLevel([
    object(10, 'A', {}, ['MonoBehaviour', { odd: 'a: b: [' }], ['BoxCollider']),
  ])
  expect(node('A').shape?.type).toBe('box')
  expect(warnings).toEqual([expect.stringMatching(/^A: The fields of one of its scripts are left out/)])
})

const RUNS = Number(process.env.BITPHYS_MUTATIONS ?? 150)
const NUMBERS = ['0', '-1', '2', '111', '121', '1e-30', '1e30', '400', 'NaN', 'Infinity', '', '[]', '{x: 1}']

function mutate(text: string, random: () => number): string {
  const pick = <T>(items: ArrayLike<T>) => items[Math.floor(random() * items.length)]
  const at = Math.floor(random() * text.length)
  const number = pick([...text.matchAll(/(?<=: )-?[\d.]+(?=[,}\n])/g)])
  const changeNumber = () => text.slice(0, number.index) + pick(NUMBERS) + text.slice(number.index + number[0].length)
  return pick([
    changeNumber,
    changeNumber,
    changeNumber,
    () => text.slice(0, at),
    () => text.slice(0, at) + text.slice(at + 1 + random() * 30),
    () => text.slice(0, at) + pick(' \n\t:-{}[],\'"#&*!|>%0a') + text.slice(at),
  ])()
}

function keepOurs(error: unknown): undefined {
  if (!(error instanceof ImportError)) throw error
}

test('a mutated scene ends in one of our errors, or in a scene that loads and runs', async () => {
  const random = seededRandom(1)
  const { physics } = await load(backends[0], { format: 'bitphys-scene', version: 1, nodes: [] })
  let loaded = 0
  for (let run = 0; run < RUNS; run++) {
    const result = await importLevel(mutate(LEVEL, random), DOOR).catch(keepOurs)
    if (!result) continue
    const level = loadScene(physics, JSON.parse(JSON.stringify(result.scene)))
    physics.tick()
    level.unload()
    loaded++
  }
  expect(loaded).toBeGreaterThan(RUNS / 4)
})

test('a mutated FBX ends in a result or one of our errors', async () => {
  const random = seededRandom(2)
  const nodes = [{ name: 'A' }, { name: 'B', parent: 'A', polygon: [0, 0, 0, 9, 0, 0, 9, 9, 0, 0, 9, 0] }]
  const settings = meta(3, 'ModelImporter:\n  meshes:\n    addColliders: 1\n')
  for (let run = 0; run < RUNS; run++) {
    const model = (run % 2 ? binaryFbx : textFbx)(nodes)
    model[Math.floor(random() * model.length)] = random() * 256
    const result = await importLevel([instance(5, 3)], { 'Assets/M.fbx': model, 'Assets/M.fbx.meta': settings }).catch(
      keepOurs,
    )
    expect(result?.scene.nodes.length ?? 1).toBeGreaterThan(0)
  }
})

test('the quick reader gives what the YAML library gives, or nothing', () => {
  const random = seededRandom(3)
  const bodies = LEVEL.split(/^--- .*\n/m).slice(1)
  expect(bodies.every(readPlainYaml)).toBe(true)
  for (let run = 0; run < 5 * RUNS; run++) {
    const text = mutate(bodies[run % bodies.length], random)
    const quick = readPlainYaml(text)
    if (quick) expect(quick, text).toEqual(parse(text, { schema: 'failsafe' }))
  }
})
