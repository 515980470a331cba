import { activateRagdoll } from '@bitphys/core'
import { ragdollFromSkeleton } from '@bitphys/three-sync'
import { type AnimationClip, Box3, type Object3D } from 'three'
import type { GLTF } from 'three/addons/loaders/GLTFLoader.js'
import { Crowd } from '../figures/crowd.js'
import { createDummy } from '../figures/dummy.js'
import { createDummyClips } from '../figures/dummy-clips.js'
import { addGround } from '../stage/props.js'
import { defineScene } from '../stage/scene.js'

/** Metres. Files come in all units, so a character is scaled to this. */
const HEIGHT = 1.8

export default defineScene({
  title: 'Your character',
  description:
    'Drop a .glb or a .vrm of a skinned humanoid on the page to make it a ragdoll. The file stays in your browser.',
  hint: 'Click to shoot, or press R to let it fall. Drag it to pull at it.',
  camera: { position: [1.5, 2, 4], target: [0, 0.8, 0] },

  build(stage) {
    addGround(stage)
    const crowd = new Crowd(stage)
    let entity = 0
    let shown = ''

    function show(name: string, model: Object3D, clips: AnimationClip[], file?: GLTF): void {
      model.updateMatrixWorld(true)
      const { min, max } = new Box3().setFromObject(model, true)
      if (max.y > min.y) model.scale.multiplyScalar(HEIGHT / (max.y - min.y))
      const definition = ragdollFromSkeleton(file ?? model)
      const clip = clips.find((candidate) => /walk/i.test(candidate.name)) ?? clips[0]
      model.traverse((node) => Object.assign(node, { castShadow: true }))
      crowd.clear()
      entity = crowd.add({ model, definition, clip, position: [0, 0, 0], heading: 0 })
      shown = name
    }
    show('dummy', createDummy(), createDummyClips())

    return {
      frame: (seconds) => crowd.animate(seconds),
      click: (ray) => crowd.shoot(ray),
      key(code, isDown) {
        if (code === 'KeyR' && isDown) activateRagdoll(stage.physics, entity)
      },
      pads: [{ hint: 'Tap to shoot. Drag it to pull at it.', buttons: { KeyR: 'fall' } }],
      async drop([file]) {
        const { readGlb } = await import('../figures/read-glb.js')
        const gltf = await readGlb(file)
        show(file.name, gltf.scene, gltf.animations, gltf)
      },
      readouts: { character: () => shown, limp: () => crowd.limpCount },
    }
  },
})
