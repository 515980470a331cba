import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { getMassProperties, getWorldTransform, loadScene, math } from '@bitphys/core'
import { importGltf } from '@bitphys/importers'
import { folderFiles } from '@bitphys/importers/node'
import { NodeIO } from '@gltf-transform/core'
import { Matrix4, Quaternion, Vector3 } from 'three'
import { expect, test } from 'vitest'
import { createContext, expectNear, onEachBackend } from '../../../../tests/parity/context.js'

const FOLDER = fileURLToPath(new URL('../../../../../shared/data/gltf/omi', import.meta.url))
const isPresent = existsSync(FOLDER)
const paths = isPresent
  ? readdirSync(FOLDER, { recursive: true, encoding: 'utf8' }).filter((path) => path.endsWith('.gltf'))
  : []

test('the OMI examples are all there', ({ skip }) => {
  skip(!isPresent, `The examples of omigroup/gltf-extensions are not in ${FOLDER}`)
  expect(paths).toHaveLength(27)
})

/** Each node's world matrix, as glTF Transform works it out. */
async function readMatrices(json: { nodes: object[] }) {
  const nodes = json.nodes.map((node) => ({ ...node, mesh: undefined, camera: undefined, extensions: undefined }))
  const document = await new NodeIO().readJSON({ json: { asset: { version: '2.0' }, nodes }, resources: {} })
  return Array.from(document.getRoot().listNodes(), (node) => node.getWorldMatrix())
}

if (isPresent) {
  onEachBackend('an OMI example', (backend) => {
    test.each(paths)('%s is in place, and runs for 10 s', async (path) => {
      const json = JSON.parse(readFileSync(join(FOLDER, path), 'utf8'))
      const { scene, warnings } = await importGltf(folderFiles(FOLDER), path)
      expect(warnings.filter(({ message }) => !message.includes('has no "type"'))).toEqual([])
      const { physics, run, velocity } = await createContext(backend)
      const { entities } = loadScene(physics, scene)

      const matrices = await readMatrices(json)
      const bodies: number[] = []
      for (const [index, { mesh, components }] of scene.nodes.entries()) {
        if (mesh?.type !== 'gltf') continue
        const { position, rotation, scale } = getWorldTransform(physics, entities[index])
        const matrix = new Matrix4().compose(
          new Vector3(...position),
          new Quaternion(...rotation),
          new Vector3(...scale),
        )
        expectNear(matrix.toArray(), matrices[mesh.node], 1e-4)
        const { OMI_physics_body: body, OMI_physics_joint: joint } = json.nodes[mesh.node].extensions ?? {}
        if (body?.collider?.shape >= 0) expect(components?.Collider).toBeDefined()
        if (joint) expect(components?.Joint).toBeDefined()
        if (body?.motion?.type !== 'dynamic') continue
        expect(getMassProperties(physics, entities[index]).mass).toBe(body.motion.mass ?? 1)
        bodies.push(entities[index])
      }

      const speeds = () => bodies.map((body) => math.length(velocity(body)))
      const start = Math.max(0, ...speeds())
      run(6)
      // A tenth of a second of free fall gives 0.98 m/s, and the end of a chain a little more.
      expect(Math.max(0, ...speeds())).toBeLessThan(start + 1.5)
      run(594)
      expect(speeds().every(Number.isFinite)).toBe(true)
    })
  })
}
