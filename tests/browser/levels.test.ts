import { copyFile, mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { Sandbox } from '@bitphys/sandbox/page/sandbox'
import type { Browser } from 'playwright-core'
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { gltf } from '../../packages/importers/test/gltf/fixtures.js'
import { document, meta, object, ref, unityFile, xyz } from '../../packages/importers/test/unity/files.js'
import { hasChromium, launchChromium } from './chromium.js'
import { SandboxPage } from './sandbox-page.js'
import { type Site, serveSources } from './servers.js'

declare const sandbox: Sandbox

const WAIT = { timeout: 60_000 }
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

describe.runIf(hasChromium())('a level that is dropped on the sandbox', () => {
  let browser: Browser
  let site: Site
  let tab: SandboxPage
  let folder: string

  beforeAll(async () => {
    folder = await mkdtemp(join(tmpdir(), 'bitphys-level-'))
    browser = await launchChromium()
    site = await serveSources()
    tab = await SandboxPage.open(browser, `${site.url}?scene=interpolation&paused`)
  })

  afterAll(async () => {
    await browser?.close()
    await site?.close()
    await rm(folder, { recursive: true, force: true })
  })

  /** As the desktop does it, so that a folder comes with its entries. */
  async function drop(path: string) {
    const session = await tab.page.context().newCDPSession(tab.page)
    const data = { items: [], files: [join(folder, path)], dragOperationsMask: 1 }
    for (const type of ['dragEnter', 'dragOver', 'drop'] as const) {
      await session.send('Input.dispatchDragEvent', { type, x: 480, y: 200, data })
    }
  }

  const height = () => tab.page.evaluate(() => sandbox.runs[0]?.stage.physics.components.Transform.positionY[1])
  const warnings = () => tab.page.locator('#warnings li').allTextContents()

  it('is found in its project folder and simulated, with its warnings as text', async () => {
    await mkdir(join(folder, 'My game/Assets/Scenes'), { recursive: true })
    await writeFile(join(folder, 'My game/Assets/Scenes/Level 1.unity'), UNITY_SCENE)
    await drop('My game')
    await expect.poll(warnings, WAIT).toContainEqual(expect.stringMatching(/^<img src=x.*Cloth/))
    expect(await tab.page.locator('img').count()).toBe(0)
    expect(await tab.page.locator('#level-choice').inputValue()).toBe('Assets/Scenes/Level 1.unity')
    expect(await height()).toBe(5)
    await tab.tick(30)
    expect(await height()).toBeCloseTo(4.95, 1)
    expect(await height()).toBeLessThan(4.99)
    expect(tab.takeComplaints()).toEqual([])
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
    await expect.poll(height, WAIT).toBe(4)
    await tab.tick(60)
    expect(await height()).toBeCloseTo(3.5, 1)
    expect(await warnings()).toEqual([expect.stringContaining('DynamicsManager')])
    expect(tab.takeComplaints()).toEqual([])
  })

  it.each(['draco', 'meshopt'])('may be compressed with %s, and needs no other site', async (method) => {
    const name = `plain-level.${method}.glb`
    await copyFile(new URL(`../../packages/importers/test/gltf/samples/${name}`, import.meta.url), join(folder, name))
    const requests: string[] = []
    tab.page.on('request', (request) => requests.push(request.url()))
    await drop(name)
    await expect.poll(() => tab.page.locator('#level-choice').inputValue(), WAIT).toBe(name)
    const kindOfPositions = () =>
      tab.page.evaluate(
        () =>
          sandbox.runs[0]?.stage.scene.getObjectByName('Floor-col')?.geometry.attributes.position.array.constructor
            .name,
      )
    // Draco gives its positions as floats, and meshopt as the integers that were stored.
    await expect.poll(kindOfPositions, WAIT).toBe(method === 'draco' ? 'Float32Array' : 'Int16Array')
    await tab.tick(90)
    expect(await tab.page.evaluate(() => sandbox.runs[0].stage.physics.components.Transform.positionY[2])).toBeCloseTo(
      0.5,
      1,
    )
    expect(await warnings()).toEqual([])
    const origins = requests.filter((url) => !url.startsWith('data:')).map((url) => new URL(url).origin)
    expect(origins.filter((origin) => origin !== new URL(site.url).origin)).toEqual([])
    expect(tab.takeComplaints()).toEqual([])
  })

  it('may be a glTF with no physics, whose meshes become solid', async () => {
    await writeFile(join(folder, 'looks.gltf'), JSON.stringify(gltf([{ mesh: 0 }], { scenes: [{ nodes: [0] }] })))
    await drop('looks.gltf')
    await expect.poll(warnings, WAIT).toEqual([expect.stringContaining('every mesh is made solid')])
  })

  it('may be a scene file, and is refused with the cause', async () => {
    const nodes = [{ name: 'Chest', components: { Transform: { position: [0, 7, 0] }, Gold: 3 } }]
    await writeFile(join(folder, 'good.json'), JSON.stringify({ format: 'bitphys-scene', version: 1, nodes }))
    await drop('good.json')
    await expect.poll(warnings, WAIT).toEqual(['Chest: the sandbox does not know the component Gold'])

    await writeFile(join(folder, 'newer.json'), JSON.stringify({ format: 'bitphys-scene', version: 2, nodes }))
    await drop('newer.json')
    await expect.poll(() => tab.page.locator('#message').textContent(), WAIT).toContain('scene.version is 2')
    await expect.poll(height, WAIT).toBe(7)
    expect(tab.takeComplaints()).toEqual([expect.stringContaining('scene.version is 2')])
  })

  it('can be walked in with one key, and left with the same', async () => {
    const shapes = [{ type: 'box', halfExtents: [200, 1, 200] }]
    const nodes = [{ name: 'Plain', components: { Transform: { position: [900, 39, 0] }, Collider: { shape: 0 } } }]
    await writeFile(join(folder, 'plain.json'), JSON.stringify({ format: 'bitphys-scene', version: 1, shapes, nodes }))
    await drop('plain.json')
    await expect.poll(height, WAIT).toBe(39)
    const camera = () =>
      tab.page.evaluate(() => {
        sandbox.advance(0)
        return sandbox.viewer.camera.position.toArray()
      })
    await expect.poll(async () => (await camera())[0], WAIT).toBeGreaterThan(1000)
    const overview = await camera()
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
    expect(tab.takeComplaints()).toEqual([])
  })
})
