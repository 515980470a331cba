import { loadScene, type SceneFile, saveScene } from '@bitphys/core'
import { Box3, type Object3D } from 'three'
import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js'
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js'
import { describe, expect, it, vi } from 'vitest'
import { convert, sample } from '../../importers/test/gltf/fixtures.js'
import { bindScene } from '../src/index.js'
import { createScene, expectNear } from './setup.js'

// three.js reports its progress through a data URI with this, which Node lacks.
vi.stubGlobal('ProgressEvent', Event)

const edited = (name: string, change: (json: { nodes: object[]; scenes: object[] }) => void) => {
  const json = JSON.parse(sample(name).toString())
  change(json)
  return Buffer.from(JSON.stringify(json))
}

async function show(scene: SceneFile, drawn: Buffer) {
  const context = await createScene()
  context.physics.configure({ gravity: [0, -9.81, 0] })
  const loaded = loadScene(context.physics, JSON.parse(JSON.stringify(scene)))
  const gltf = await new GLTFLoader().setMeshoptDecoder(MeshoptDecoder).parseAsync(new Uint8Array(drawn).buffer, '')
  const bound = bindScene(context.view, loaded, { gltf })
  context.frames(90)
  return { ...context, bound, objectOf: (name: string) => bound.objects.get(loaded.find(name) ?? -1) }
}

function expectBounds(object: Object3D | undefined, expected: number[]) {
  if (!object) throw new Error('The entity has no object')
  object.updateWorldMatrix(true, true)
  const { min, max } = new Box3().setFromObject(object, true)
  expectNear([...min, ...max], expected, 1.5)
}

describe('bindScene with an imported glTF', () => {
  it.each([
    ['gltf', 'meshopt.glb'],
    ['gltf', 'gltfpack.glb'],
    ['meshopt.glb', 'meshopt.glb'],
    ['meshopt.glb', 'gltf'],
    ['gltfpack.glb', 'gltfpack.glb'],
  ])('draws the scene of plain-level.%s from plain-level.%s, also once saved', async (imported, drawn) => {
    let { scene } = await convert(sample(`plain-level.${imported}`))
    for (let load = 0; load < 2; load++) {
      const { physics, bound } = await show(scene, sample(`plain-level.${drawn}`))
      // The floor is 20 m wide, and the crate has come down on it.
      expectBounds(bound.object, [-10, -1, -10, 10, 1, 10])
      expect(bound.unmatched).toEqual([])
      scene = saveScene(physics)
    }
  })

  it('moves each of the nodes that share a mesh', async () => {
    const file = sample('shared-mesh.gltf')
    const { objectOf, bound } = await show((await convert(file)).scene, file)
    for (const [number, x] of [-3, 0, 3].entries()) {
      expectBounds(objectOf(`Crate${number}-rigid`), [x - 0.5, 0, -0.5, x + 0.5, 1, 0.5])
    }
    expect(bound.unmatched).toEqual([])
  })

  it('keeps the shear of a node', async () => {
    const file = edited('plain-level.gltf', (json) => {
      json.nodes[1] = { name: 'Rock-col', mesh: 1, rotation: [0, 0, Math.sin(Math.PI / 8), Math.cos(Math.PI / 8)] }
      json.nodes.push({ scale: [1, 4, 1], children: [1] })
      json.scenes = [{ nodes: [0, 2] }]
    })
    const { objectOf } = await show((await convert(file)).scene, file)
    const reach = [Math.SQRT1_2, 4 * Math.SQRT1_2, 0.5]
    expectBounds(objectOf('Rock-col'), [...reach.map((metres) => -metres), ...reach])
  })

  it('leaves in place what has lost its name, and lists its node', async () => {
    const nameless = edited('plain-level.gltf', (json) => {
      json.nodes = [{ mesh: 1, translation: [0, 3, 0] }, { mesh: 0 }]
    })
    const { bound } = await show((await convert(sample('plain-level.gltf'))).scene, nameless)
    expectBounds(bound.object, [-10, -1, -10, 10, 3.5, 10])
    const message = expect.stringMatching(/gltfpack -kn/)
    expect(bound.unmatched).toMatchObject(['Floor-col', 'Crate-rigid'].map((path) => ({ path, message })))
  })
})
