import { copyFile, mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { createDummy } from '@bitphys/sandbox/figures/dummy'
import type { Sandbox } from '@bitphys/sandbox/page/sandbox'
import { BoxGeometry, Mesh, type Object3D } from 'three'
import { GLTFExporter } from 'three/addons/exporters/GLTFExporter.js'
import { afterAll, beforeAll, expect, it, vi } from 'vitest'
import { gltf } from '../../packages/importers/test/gltf/fixtures.js'
import { document, meta, object, ref, unityFile, xyz } from '../../packages/importers/test/unity/files.js'
import type { SandboxPage } from './sandbox-page.js'

declare const sandbox: Sandbox

const MARKUP = '<img src=x onerror=alert(1)>'

/** A ball 5 m up, which also has a collider that cannot be imported. */
const UNITY_SCENE = `%YAML 1.1
%TAG !u! tag:unity3d.com,2011:
--- !u!1 &1
GameObject:
  m_Component:
  - component: {fileID: 2}
  - component: {fileID: 3}
  - component: {fileID: 4}
  - component: {fileID: 5}
  m_Layer: 0
  m_Name: ${MARKUP}
  m_IsActive: 1
--- !u!4 &2
Transform:
  m_GameObject: {fileID: 1}
  m_LocalRotation: {x: 0, y: 0, z: 0, w: 1}
  m_LocalPosition: {x: 0, y: 5, z: 0}
  m_LocalScale: {x: 1, y: 1, z: 1}
  m_Children: []
  m_Father: {fileID: 0}
--- !u!135 &3
SphereCollider:
  m_GameObject: {fileID: 1}
  m_Enabled: 1
  m_Radius: 0.5
  m_Center: {x: 0, y: 0, z: 0}
--- !u!183 &4
Cloth:
  m_GameObject: {fileID: 1}
  m_Enabled: 1
--- !u!54 &5
Rigidbody:
  m_GameObject: {fileID: 1}
  m_Mass: 1
  m_UseGravity: 1
  m_IsKinematic: 0
  m_Constraints: 0
  m_CollisionDetection: 0
`

/** As much of `FileReader`, which Node lacks, as three.js's exporter uses. */
class BlobReader {
  result?: ArrayBuffer
  onloadend?: () => void

  async readAsArrayBuffer(blob: Blob) {
    this.result = await blob.arrayBuffer()
    this.onloadend?.()
  }
}

async function exportGlb(model: Object3D): Promise<Buffer> {
  vi.stubGlobal('FileReader', BlobReader)
  const data = await new GLTFExporter().parseAsync(model, { binary: true })
  vi.unstubAllGlobals()
  return Buffer.from(data as ArrayBuffer)
}

/** The tests of levels and characters that are dropped on the page. */
export function testDrops(getTab: () => SandboxPage): void {
  let tab: SandboxPage
  let folder: string

  beforeAll(async () => {
    tab = getTab()
    folder = await mkdtemp(join(tmpdir(), 'bitphys-level-'))
  })
  afterAll(() => rm(folder, { recursive: true, force: true }))

  /** As the desktop does it, so that a folder comes with its entries. */
  async function drop(path: string) {
    const dropped = await tab.page.evaluateHandle(() => ({
      done: new Promise((resolve) => addEventListener('drop', resolve, { once: true })),
    }))
    const session = await tab.page.context().newCDPSession(tab.page)
    const data = { items: [], files: [join(folder, path)], dragOperationsMask: 1 }
    for (const type of ['dragEnter', 'dragOver', 'drop'] as const) {
      await session.send('Input.dispatchDragEvent', { type, x: 480, y: 200, data })
    }
    await dropped.evaluate(({ done }) => done.then(() => sandbox.ready))
    await tab.animate()
  }

  /** Returns the message that the page then shows. */
  async function dropFile(name: string, content: string | Buffer) {
    await writeFile(join(folder, name), content)
    await drop(name)
    return tab.message()
  }

  const height = () => tab.page.evaluate(() => sandbox.runs[0]?.stage.physics.components.Transform.positionY[1])
  const choice = () => tab.page.locator('#level-choice').inputValue()
  const warnings = () => tab.page.locator('#warnings li').allTextContents()

  it('may be a Unity scene, which is found in its project folder and simulated, with its warnings as text', async () => {
    await mkdir(join(folder, 'My game/Assets/Scenes'), { recursive: true })
    await writeFile(join(folder, 'My game/Assets/Scenes/Level 1.unity'), UNITY_SCENE)
    await drop('My game')
    expect(await warnings()).toContainEqual(expect.stringMatching(/^<img src=x.*Cloth/))
    expect(await tab.page.locator('img').count()).toBe(0)
    expect(await choice()).toBe('Assets/Scenes/Level 1.unity')
    expect(await height()).toBe(5)
    await tab.tick(30)
    expect(await height()).toBeCloseTo(4.95, 1)
    expect(await height()).toBeLessThan(4.99)
  })

  it('may be a Unity terrain, which is drawn and bears a ball', async () => {
    const heights = Buffer.from(new Int16Array(33 * 33).fill(16383).buffer).toString('hex')
    const m_Heightmap = { m_Heights: heights, m_Resolution: 33, m_Scale: xyz(1, 6, 1) }
    const terrain = { m_TerrainData: ref(1, 5) }
    const level = [
      object(10, 'Ball', { position: [0, 4, 0] }, ['SphereCollider'], ['Rigidbody']),
      object(20, 'Land', { position: [-16, 0, -16] }, ['Terrain', terrain], ['TerrainCollider', terrain]),
    ]
    await mkdir(join(folder, 'Hills/Assets'), { recursive: true })
    await writeFile(join(folder, 'Hills/Assets/Hills.unity'), unityFile(...level))
    await writeFile(join(folder, 'Hills/Assets/Land.asset'), unityFile(document('TerrainData', 1, { m_Heightmap })))
    await writeFile(join(folder, 'Hills/Assets/Land.asset.meta'), meta(5))
    await drop('Hills')
    expect(await height()).toBe(4)
    await tab.tick(60)
    expect(await height()).toBeCloseTo(3.5, 1)
    expect(await warnings()).toEqual([expect.stringContaining('DynamicsManager')])
  })

  it.each(['draco', 'meshopt'])('may be compressed with %s, and needs no other site', async (method) => {
    const name = `plain-level.${method}.glb`
    await copyFile(new URL(`../../packages/importers/test/gltf/samples/${name}`, import.meta.url), join(folder, name))
    const requests: string[] = []
    tab.page.on('request', (request) => requests.push(request.url()))
    await drop(name)
    expect(await choice()).toBe(name)
    const kindOfPositions = () =>
      tab.page.evaluate(
        () =>
          sandbox.runs[0]?.stage.scene.getObjectByName('Floor-col')?.geometry.attributes.position.array.constructor
            .name,
      )
    // Draco gives its positions as floats, and meshopt as the integers that were stored.
    expect(await kindOfPositions()).toBe(method === 'draco' ? 'Float32Array' : 'Int16Array')
    await tab.tick(90)
    expect(await tab.page.evaluate(() => sandbox.runs[0].stage.physics.components.Transform.positionY[2])).toBeCloseTo(
      0.5,
      1,
    )
    expect(await warnings()).toEqual([])
    const origins = requests.filter((url) => !url.startsWith('data:')).map((url) => new URL(url).origin)
    expect(origins.filter((origin) => origin !== new URL(tab.page.url()).origin)).toEqual([])
  })

  it('may be a glTF with no physics, whose meshes become solid', async () => {
    await dropFile('looks.gltf', JSON.stringify(gltf([{ mesh: 0 }], { scenes: [{ nodes: [0] }] })))
    expect(await warnings()).toEqual([expect.stringContaining('every mesh is made solid')])
  })

  it('may be a scene file, and is refused with the cause', async () => {
    const nodes = [{ name: 'Chest', components: { Transform: { position: [0, 7, 0] }, Gold: 3 } }]
    await dropFile('good.json', JSON.stringify({ format: 'bitphys-scene', version: 1, nodes }))
    expect(await warnings()).toEqual(['Chest: the sandbox does not know the component Gold'])

    await tab.tick(3)
    const camera = await tab.film()
    const newer = JSON.stringify({ format: 'bitphys-scene', version: 2, nodes })
    expect(await dropFile('newer.json', newer)).toMatch(/newer.json: scene.version is 2/)
    expect(await dropFile('torn.json', '{')).toMatch(/torn.json is not JSON/)
    expect(await dropFile('<b>notes.txt', 'Not a model at all')).toMatch(/There is no .*\.glb/)
    expect([await height(), await choice(), (await warnings()).length]).toEqual([7, 'good.json', 1])
    expect(await tab.page.evaluate(() => sandbox.runs[0].stage.physics.ticks)).toBe(3)
    expect(await tab.film()).toEqual(camera)
  })

  it('may be a folder with a level that is refused, and one that is not', async () => {
    await mkdir(join(folder, 'Levels'))
    await copyFile(join(folder, 'newer.json'), join(folder, 'Levels/a.json'))
    await copyFile(join(folder, 'good.json'), join(folder, 'Levels/b.json'))
    await drop('Levels')
    expect([await choice(), await tab.message()]).toEqual(['b.json', expect.stringContaining('a.json')])
    await tab.page.locator('#level-choice').selectOption('a.json')
    await tab.settle()
    expect([await choice(), await height()]).toEqual(['b.json', 7])
  })

  it('can be walked in with one key, and left with the same', async () => {
    const shapes = [{ type: 'box', halfExtents: [200, 1, 200] }]
    const nodes = [{ name: 'Plain', components: { Transform: { position: [900, 39, 0] }, Collider: { shape: 0 } } }]
    await dropFile('plain.json', JSON.stringify({ format: 'bitphys-scene', version: 1, shapes, nodes }))
    expect(await height()).toBe(39)
    const camera = async () => (await tab.film()).from
    const overview = await camera()
    expect(overview[0]).toBeGreaterThan(1000)
    await tab.page.keyboard.press('KeyF')
    await tab.tick(20)
    await tab.page.keyboard.down('KeyW')
    await tab.tick(60)
    await tab.page.keyboard.up('KeyW')
    const [x, y, z] = (await tab.positions())[0][2]
    expect(x).toBeCloseTo(900, 1)
    expect(y).toBeCloseTo(40, 1)
    expect(z).toBeLessThan(-4)
    expect((await camera())[1]).toBeLessThan(45)
    await tab.page.keyboard.press('KeyF')
    expect(await camera()).toEqual(overview.map((value) => expect.closeTo(value, 3)))
  })

  it('is still in sight after a visit to another scene', async () => {
    const before = await tab.film()
    await tab.openScene('Interpolation')
    await tab.page.goBack()
    await tab.settle()
    expect(await height()).toBe(39)
    expect((await tab.film()).from).toEqual(before.from.map((value) => expect.closeTo(value, 3)))
  })

  it('may be a character, which opens its own scene, outlasts a reset and becomes a ragdoll on both backends', async () => {
    await tab.toggle('split view')
    expect(await dropFile('hero.glb', await exportGlb(createDummy()))).toBe('')
    expect(tab.page.url()).toContain('scene=own-character')
    await tab.press('Reset')
    expect(await tab.readout('character')).toEqual(['hero.glb', 'hero.glb'])
    await tab.tick(2)
    await tab.page.keyboard.press('r')
    await tab.tick(30)
    expect(await tab.readout('limp')).toEqual([1, 1])
  })

  it('may be a character that is refused with a message, as text, and the last one stays', async () => {
    const whole = await exportGlb(createDummy())
    const beast = createDummy()
    beast.traverse((node) => Object.assign(node, { name: '' }))
    for (const bone of beast.getObjectsByProperty('isBone', true)) bone.position.set(0, 0.1, 0)
    expect(await dropFile('<b>notes.glb', 'Not a model at all')).toMatch(/<b>notes.glb.*: it is not a .glb/)
    expect(await dropFile('half.glb', whole.subarray(0, 5000))).toMatch(/half.glb.*: it is cut off after 5000 of/)
    expect(await dropFile('garbled.glb', Buffer.from(whole).fill('?', 20, 40))).toMatch(/its glTF cannot be read/)
    expect(await dropFile('beast.glb', await exportGlb(beast))).toMatch(/beast.glb.*no bone for/)
    expect(await tab.readout('character')).toEqual(['hero.glb', 'hero.glb'])
  })

  it("opens as a level from the character's scene if it has no skeleton", async () => {
    expect(await dropFile('crate.glb', await exportGlb(new Mesh(new BoxGeometry())))).toBe('')
    expect([tab.page.url(), await choice()]).toEqual([expect.stringContaining('scene=your-level'), 'crate.glb'])
  })
}
