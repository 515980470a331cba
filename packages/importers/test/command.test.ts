import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { folderFiles } from '@bitphys/importers/node'
import { describe, expect, onTestFinished, test } from 'vitest'
import { runCommand } from '../src/command/run-command.js'
import { CUBE_BYTES, convert, failureOf, gltf, LEVEL, toGlb } from './gltf/fixtures.js'

const MODEL_GUID = 'a'.repeat(32)
const UNITY_SCENE = `%YAML 1.1
%TAG !u! tag:unity3d.com,2011:
--- !u!1 &1
GameObject:
  m_Component:
  - component: {fileID: 2}
  - component: {fileID: 3}
  m_Name: Rock
  m_IsActive: 1
--- !u!4 &2
Transform:
  m_GameObject: {fileID: 1}
  m_LocalRotation: {x: 0, y: 0, z: 0, w: 1}
  m_LocalPosition: {x: 1, y: 2, z: 3}
  m_LocalScale: {x: 1, y: 1, z: 1}
  m_Children: []
  m_Father: {fileID: 0}
--- !u!64 &3
MeshCollider:
  m_GameObject: {fileID: 1}
  m_Enabled: 1
  m_Convex: 0
  m_Mesh: {fileID: 4300000, guid: ${MODEL_GUID}, type: 3}
`
const MODEL_META = `fileFormatVersion: 2
guid: ${MODEL_GUID}
ModelImporter:
  fileIDToRecycleName:
    4300000: Cube
`
const LINKED = JSON.stringify({ ...LEVEL, buffers: [{ uri: '../cube.bin', byteLength: CUBE_BYTES.length }] })

/** A folder that lasts as long as the test. Returns the function that gives a path in it. */
function createFolder(contents: Record<string, string | Buffer>) {
  const folder = mkdtempSync(join(tmpdir(), 'bitphys-import-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  for (const [path, content] of Object.entries(contents)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true })
    writeFileSync(join(folder, path), content)
  }
  return (path = '') => join(folder, path)
}

async function run(...args: string[]) {
  const printed = { stdout: '', stderr: '' }
  const streamTo = (name: keyof typeof printed) => ({
    write(text: string) {
      printed[name] += text
    },
  })
  const code = await runCommand(args, { stdout: streamTo('stdout'), stderr: streamTo('stderr') })
  return { code, ...printed }
}

describe('bitphys-import', () => {
  test('writes the scene and sums it up', async () => {
    const at = createFolder({ 'my levels/城.GLB': toGlb(LEVEL) })
    const { code, stdout, stderr } = await run(at('my levels/城.GLB'), '-o', at('new/scene.json'), '--strict')
    expect([code, stderr]).toEqual([0, ''])
    expect(stdout).toContain('9 nodes, 1 body (2 kg), 3 colliders, 1 trigger, 1 joint, 0 warnings')
    expect(JSON.stringify(JSON.parse(readFileSync(at('new/scene.json'), 'utf8')))).toBe(
      JSON.stringify((await convert(LEVEL)).scene),
    )
    expect(readdirSync(at('new'))).toEqual(['scene.json'])
  })

  test('finds a Unity project from the file, and reads its models', async () => {
    const at = createFolder({
      'Assets/Scenes/Level.unity': UNITY_SCENE,
      'Assets/Models/Rock.glb': toGlb(gltf([{ name: 'Cube', mesh: 0 }])),
      'Assets/Models/Rock.glb.meta': MODEL_META,
    })
    const { code, stdout } = await run(at('Assets/Scenes/Level.unity'), '--mirror', 'z', '-o', '-')
    expect(code).toBe(0)
    expect(JSON.parse(stdout)).toMatchObject({
      shapes: [{ type: 'mesh' }],
      nodes: [{ name: 'Rock', components: { Transform: { position: [1, 2, -3] }, Collider: { shape: 0 } } }],
    })
  })

  test("a glTF's project is its folder, unless it is in a Godot project or one is named", async () => {
    const at = createFolder({ 'levels/a.gltf': LINKED, 'cube.bin': CUBE_BYTES })
    expect((await run(at('levels/a.gltf'))).stderr).toMatch(/^warning: Floor: .*outside the project folder/)
    expect((await run(at('levels/a.gltf'), '--project', at())).stderr).toBe('')
    writeFileSync(at('project.godot'), '')
    expect(await run(at('levels/a.gltf'), '--quiet')).toEqual({ code: 0, stdout: '', stderr: '' })
  })

  test('passes on the options of glTF', async () => {
    const at = createFolder({ 'a.glb': toGlb(gltf([{ mesh: 0 }], { scenes: [{}, { nodes: [0] }] })) })
    const { stdout } = await run(at('a.glb'), '--colliders', 'box', '--scene', '1', '--hard-limits', '-o', '-')
    expect(JSON.parse(stdout).shapes).toEqual([{ type: 'box', halfExtents: [1, 1, 1] }])
  })

  test.each([
    ['cut.glb', 1, /^error: cut.glb: is cut off/],
    ['absent.glb', 1, /absent.glb: there is no such file/],
    ['plain.glb', 3, /^warning: plain.glb: it has no physics.*\nerror: plain.glb: --strict/],
  ])('leaves the output as it was when %s fails', async (file, code, message) => {
    const at = createFolder({
      'cut.glb': toGlb(LEVEL).subarray(0, 99),
      'plain.glb': toGlb(gltf([{}])),
      'out/a.json': 'old',
    })
    expect(await run(at(file), '--strict', '-o', at('out/a.json'))).toEqual({
      code,
      stdout: '',
      stderr: expect.stringMatching(message),
    })
    expect([readdirSync(at('out')), readFileSync(at('out/a.json'), 'utf8')]).toEqual([['a.json'], 'old'])
  })

  test('says so when the output cannot be written', async () => {
    const at = createFolder({ 'a.glb': toGlb(LEVEL) })
    expect(await run(at('a.glb'), '-o', at())).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/cannot be written/),
    })
  })

  test.each([
    [[], /Name the file/],
    [['a.glb', 'b.json'], /needs -o/],
    [['a.glb', '--fast'], /--fast/],
    [['a.glb', '--mirror', 'x'], /--mirror is for Unity files/],
    [['a.glb', '--colliders', 'convex'], /--colliders must be one of/],
    [['a.glb', '-o', 'a.glb'], /--output must be a scene/],
    [['a.blend'], /Export it from Blender/],
  ])('refuses %j', async (args, message) => {
    expect(await run(...args)).toEqual({ code: 2, stdout: '', stderr: expect.stringMatching(message) })
  })

  test('--help gives the options and the exit codes', async () => {
    expect(await run('--help')).toMatchObject({ code: 0, stdout: expect.stringMatching(/--strict[\s\S]*Exit codes/) })
  })
})

describe('folderFiles', () => {
  test('follows links within the folder, and none out of it', async () => {
    const at = createFolder({ 'project/data/a.bin': 'inside', 'project-2/b.bin': 'outside' })
    symlinkSync(at('project/data/a.bin'), at('project/near.bin'))
    symlinkSync(at('project'), at('project/data/loop'))
    symlinkSync(at('project-2/b.bin'), at('project/far.bin'))
    symlinkSync(at('project-2'), at('project/far'))
    const files = folderFiles(at('project'))
    expect(await files.list('')).toEqual(['data/a.bin', 'near.bin'])
    expect(String(await files.read('near.bin'))).toBe('inside')
    for (const path of ['far.bin', 'far/b.bin', '../project-2/b.bin', at('project-2/b.bin')]) {
      expect((await failureOf(files.read(path))).reason).toBe('outside-project')
    }
    expect([await files.read('data'), await files.read('absent'), await files.list('absent')]).toEqual([null, null, []])
  })
})
