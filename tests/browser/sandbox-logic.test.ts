import { joltBackend } from '@bitphys/jolt-backend'
import { findCharacter } from '@bitphys/sandbox/figures/find-character'
import { formatAddress, readAddress, startOf } from '@bitphys/sandbox/page/address'
import { HeldKeys } from '@bitphys/sandbox/page/keys'
import type { Sandbox } from '@bitphys/sandbox/page/sandbox'
import { pathOfScene, readSource } from '@bitphys/sandbox/page/sources'
import { keysOfStick } from '@bitphys/sandbox/page/stick'
import { SCENES } from '@bitphys/sandbox/scenes/index'
import { levelScene } from '@bitphys/sandbox/scenes/your-level'
import { type SceneDefinition, WASD } from '@bitphys/sandbox/stage/scene'
import { createStage } from '@bitphys/sandbox/stage/stage'
import { Vector3 } from 'three'
import { describe, expect, it, onTestFinished, vi } from 'vitest'

const read = (search: string) => readAddress(search, expect.fail)

async function start(scene: SceneDefinition) {
  const stage = await createStage(scene, { backend: joltBackend(), maxBodies: 2048 })
  onTestFinished(() => stage.dispose())
  return stage
}

describe("the sandbox's address", () => {
  it.each(Object.keys(SCENES))('carries every setting of %s, and leaves out defaults', (scene) => {
    const address = read(`?scene=${scene}`)
    expect(address).toMatchObject(startOf(scene))
    expect(formatAddress(address)).toBe(`?scene=${scene}&backend=jolt`)
    for (const end of ['min', 'max'] as const) {
      for (const [key, control] of Object.entries(SCENES[scene].controls ?? {})) {
        address.settings[key] = control.choices?.at(end === 'min' ? 0 : -1) ?? control[end] ?? !address.settings[key]
      }
      Object.assign(address, { speed: 0.25, tickRate: 33, frameRate: 144, fixedFrames: !address.fixedFrames })
      Object.assign(address, { backend: 'ammo', interpolate: false, joints: true })
      expect(read(formatAddress(address))).toEqual(address)
    }
  })

  it('reads a switch by its value', () => {
    for (const text of ['', '=', '=true', '=1', '=on']) expect(read(`?paused${text}`).paused).toBe(true)
    for (const text of ['=false', '=False', '=0', '=off', '=no']) expect(read(`?paused${text}`).paused).toBe(false)
  })

  it("puts a number on a step of its slider, without the steps' noise", () => {
    expect(read('?scene=pyramid&scene.layers=3.4').settings.layers).toBe(3)
    expect(formatAddress({ ...read(''), speed: 0.1 + 0.2 })).toMatch(/&speed=0.3$/)
  })

  it.each([
    ['pyramid', 'paused=maybe'],
    ['pyramid', 'backend=havok'],
    ['pyramid', 'tickRate=0'],
    ['pyramid', 'speed=NaN'],
    ['pyramid', 'scene.layers=1e9'],
    ['ragdolls', 'scene.strength='],
    ['queries', 'scene.query=constructor'],
  ])('names what is wrong in %s with %s, and keeps the default', (scene, parameter) => {
    const complain = vi.fn()
    expect(readAddress(`?scene=${scene}&${parameter}`, complain)).toEqual(read(`?scene=${scene}`))
    expect(complain.mock.calls).toEqual([[expect.stringContaining(parameter.split('=')[0])]])
  })
})

describe('touch controls', () => {
  /** A scene's source, and that of all which it imports. */
  async function sourcesOf(scene: string): Promise<string> {
    const texts = new Map([[pathOfScene(scene), '']])
    for (const path of texts.keys()) {
      const tokens = await readSource(path)
      texts.set(path, tokens.map(({ text }) => text).join(''))
      for (const { file } of tokens) if (file && !texts.has(file)) texts.set(file, '')
    }
    // This only names the keys of a stick.
    texts.delete('stage/scene.ts')
    return [...texts.values()].join('\n')
  }

  it.each(Object.keys(SCENES))('have every key that the source of %s names', async (scene) => {
    const source = await sourcesOf(scene)
    expect(source).toContain(SCENES[scene].title)
    // The arrows and the right Shift do nothing that other keys or a drag do not.
    const named = source.match(/\b(Key[A-Z]|Digit\d|Space|ShiftLeft|Period|Comma|Enter)\b(?=['":])/g)
    if (!named) return
    const { hooks } = await start(SCENES[scene])
    const declared = () =>
      (hooks.pads ?? []).flatMap(({ stick = {}, buttons }) => [
        ...Object.values<string>(stick),
        ...Object.keys(buttons),
      ])
    const atFirst = declared()
    for (const code of atFirst) hooks.key?.(code, true)
    expect([...atFirst, ...declared()]).toEqual(expect.arrayContaining(named))
  })

  it('give a stick eight directions, and none at its middle', () => {
    const around = Array.from({ length: 8 }, (_, eighth) => (eighth * Math.PI) / 4 + 0.3)
    const held = around.map((angle) =>
      keysOfStick(WASD, Math.cos(angle), Math.sin(angle)).join('').replaceAll('Key', ''),
    )
    expect(held).toEqual(['D', 'DS', 'S', 'AS', 'A', 'AW', 'W', 'DW'])
    expect(keysOfStick(WASD, 0.1, -0.1)).toEqual([])
  })

  it('keep a key down until the last that holds it lets go', () => {
    const key = vi.fn()
    const keys = new HeldKeys({ runs: [{ stage: { keys: new Set(), hooks: { key } } }] } as unknown as Sandbox)
    keys.hold('stick', ['KeyW'])
    keys.hold('gas', ['KeyW'])
    keys.hold('stick', ['KeyA'])
    expect(key.mock.calls.join(' ')).toBe('KeyW,true KeyA,true')
    keys.releaseAll()
    expect(key.mock.calls.slice(2).join(' ')).toBe('KeyA,false KeyW,false')
  })
})

describe('a dropped file', () => {
  const figure = [{ children: [1] }, { mesh: 1 }, { mesh: 0, skin: 0 }]
  const skins = [{ joints: [0] }]

  it.each<[string, Record<string, unknown>, string?]>([
    ['a skinned model with a sword', { 'a.gltf': { skins, nodes: [...figure, { mesh: 2 }] } }, 'a.gltf'],
    ['a VRM beside its notes', { 'notes.json': {}, 'a.vrm': {} }, 'a.vrm'],
    ['a model without skin', { 'a.gltf': { nodes: [{ mesh: 0 }] } }],
    ['scenery with a figure', { 'a.gltf': { skins, nodes: [...figure, ...Array(3).fill({ mesh: 2 })] } }],
    ['a figure with physics', { 'a.gltf': { skins, nodes: figure, extensionsUsed: ['KHR_physics_rigid_bodies'] } }],
    ['a project with characters', { 'a.gltf': { skins, nodes: figure }, 'b.vrm': {}, 'c.unity': {} }],
  ])('is told to be a character or a level: %s', async (_, contents, character) => {
    const files = new Map(Object.entries(contents).map(([path, json]) => [path, new Blob([JSON.stringify(json)])]))
    for (const isExpected of [false, true]) expect(await findCharacter(files, isExpected)).toBe(character)
  })

  it.each([3, 80])('keeps a ball in sight that falls %d m, far from the origin', async (height) => {
    const shapes = [
      { type: 'box', halfExtents: [300, 1, 300] },
      { type: 'sphere', radius: 0.3 },
    ]
    const nodes = [
      { components: { Transform: { position: [900, -1, 0] }, Collider: { shape: 0 } } },
      { components: { Transform: { position: [950, height, 0] }, Collider: { shape: 1 }, Rigidbody: {} } },
    ]
    const scene = { format: 'bitphys-scene', version: 1, shapes, nodes }
    const { overview } = (await start(levelScene({ scene, looks: {}, warnings: [] }))).hooks
    const toward = (point: number[] = []) => new Vector3(...point).sub(new Vector3(...(overview?.position ?? [])))
    // The camera sees 24° to each side.
    for (const y of [0, height]) expect(toward([950, y, 0]).angleTo(toward(overview?.target))).toBeLessThan(0.41)
    expect(overview?.reach).toBeGreaterThan(600)
  })
})
