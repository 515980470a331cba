import { createSceneCodec, installScenes, loadScene, restoreSnapshot, saveScene, takeSnapshot } from '@bitphys/core'
import { joltBackend } from '@bitphys/jolt-backend'
import { addComponent, entityExists } from 'bitecs'
import { expect, test } from 'vitest'
import { createContext } from '../parity/context.js'

const sceneOf = (...nodes: object[]) => ({ format: 'bitphys-scene', version: 1, nodes })

test('a restore brings back node info and codecs, and an unloaded scene unloads again', async () => {
  const { physics, world, Transform } = await createContext(joltBackend())
  const { NodeInfo, addCodec } = installScenes(physics)
  const level = loadScene(physics, sceneOf({ name: 'Door' }))
  const [door] = level.entities
  const saved = saveScene(physics)
  const snapshot = takeSnapshot(physics)

  const hurt = sceneOf({ components: { Health: { max: 7 } } })
  addComponent(world, door, NodeInfo.with({ name: 'Gate' }))
  addCodec(createSceneCodec(physics, { name: 'Stray', component: Transform }))
  loadScene(physics, hurt)
  level.unload()
  restoreSnapshot(physics, snapshot)

  expect(saveScene(physics)).toEqual(saved)
  level.unload()
  expect(entityExists(world, door)).toBe(false)
  loadScene(physics, hurt)
  expect(saveScene(physics).nodes).toEqual(hurt.nodes)
})
