import { activateRagdoll } from '@bitphys/core'
import { ragdollFromSkeleton } from '@bitphys/three-sync'
import { Box3 } from 'three'
import type { GLTF } from 'three/addons/loaders/GLTFLoader.js'
import { Crowd } from '../figures/crowd.js'
import { createDummy } from '../figures/dummy.js'
import { createDummyClips } from '../figures/dummy-clips.js'
import { addGround } from '../stage/props.js'
import { defineScene, type SceneDefinition } from '../stage/scene.js'

/** Metres. Files come in all units, so a character is scaled to this. */
const HEIGHT = 1.8

/** The scene for a character that was dropped on the page, or for the dummy. */
export function characterScene(dropped?: { name: string; load(): Promise<GLTF> }): SceneDefinition {
  return defineScene({
    title: 'Your character',
    description:
      'Drop a .glb or a .vrm of a skinned humanoid on the page to make it a ragdoll. The file stays in your browser.',
    hint: 'Click to shoot, or press R to let it fall. Drag it to pull at it.',
    camera: { position: [1.5, 2, 4], target: [0, 0.8, 0] },

    async build(stage) {
      const file = await dropped?.load()
      const model = file?.scene ?? createDummy()
      const clips = file?.animations ?? createDummyClips()
      model.updateMatrixWorld(true)
      const { min, max } = new Box3().setFromObject(model, true)
      if (max.y > min.y) model.scale.multiplyScalar(HEIGHT / (max.y - min.y))
      const definition = ragdollFromSkeleton(file ?? model)
      const clip = clips.find((candidate) => /walk/i.test(candidate.name)) ?? clips[0]
      model.traverse((node) => Object.assign(node, { castShadow: true }))

      addGround(stage)
      const crowd = new Crowd(stage)
      const entity = crowd.add({ model, definition, clip, position: [0, 0, 0], heading: 0 })

      return {
        frame: (seconds) => crowd.animate(seconds),
        click: (ray) => crowd.shoot(ray),
        key(code, isDown) {
          if (code === 'KeyR' && isDown) activateRagdoll(stage.physics, entity)
        },
        pads: [{ hint: 'Tap to shoot. Drag it to pull at it.', buttons: { KeyR: 'fall' } }],
        readouts: { character: () => dropped?.name ?? 'dummy', limp: () => crowd.limpCount },
      }
    },
  })
}

export default characterScene()
