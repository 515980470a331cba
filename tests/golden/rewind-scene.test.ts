import { createSceneCodec, installScenes, loadScene, saveScene } from '@bitphys/core'
import { joltBackend } from '@bitphys/jolt-backend'
import { $internal, addComponent, entityExists } from 'bitecs'
import { expect, test } from 'vitest'
import { simulationOf } from '../../packages/core/src/api/physics.js'
import { createContext } from '../parity/context.js'
import { copyInPlace } from './copy-in-place.js'

const sceneOf = (...nodes: object[]) => ({ format: 'bitphys-scene', version: 1, nodes })

test('a restore brings back node info and codecs, and an unloaded scene unloads again', async () => {
  const { physics, world, Transform } = await createContext(joltBackend())
  const { NodeInfo, addCodec } = installScenes(physics)
  const level = loadScene(physics, sceneOf({ name: 'Door' }))
  const [door] = level.entities
  const saved = saveScene(physics)
  const { store } = simulationOf(physics)
  const [copy, putBack] = [store.save(), copyInPlace(world[$internal])]

  const hurt = sceneOf({ components: { Health: { max: 7 } } })
  addComponent(world, door, NodeInfo.with({ name: 'Gate' }))
  addCodec(createSceneCodec(physics, { name: 'Stray', component: Transform }))
  loadScene(physics, hurt)
  level.unload()
  store.restore(copy)
  putBack()

  expect(saveScene(physics)).toEqual(saved)
  level.unload()
  expect(entityExists(world, door)).toBe(false)
  loadScene(physics, hurt)
  expect(saveScene(physics).nodes).toEqual(hurt.nodes)
})
