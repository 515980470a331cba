import { ragdollFromSkeleton } from '@bitphys/three-sync'
import { Crowd } from '../figures/crowd.js'
import { createDummy } from '../figures/dummy.js'
import { createDummyClips } from '../figures/dummy-clips.js'
import { rainbow } from '../stage/paint.js'
import { addGround, addProp } from '../stage/props.js'
import { defineScene } from '../stage/scene.js'
import { box } from '../stage/shapes.js'

const STEPS = 8
/** Metres. */
const RISE = 0.2
const RING = 2.5

export default defineScene({
  title: 'Ragdolls',
  description:
    'Powered figures follow their animations, flinch from light shots, and fall to those of 100 N·s or more. ' +
    'Weaken them to see them sink. Debug lines show their parts and joint limits.',
  hint: 'Click to shoot. Drag a figure to pull at it, or the background to look around.',
  camera: { position: [6.5, 4, -4], target: [-0.5, 0.8, 0.5] },
  settings: { shot: 60, strength: 1, getUp: true },
  controls: {
    shot: { label: 'shot, N·s', min: 10, max: 300, step: 10 },
    strength: { label: 'strength', min: 0, max: 1, step: 0.01 },
    getUp: { label: 'the dead get up' },
  },

  build(stage, settings) {
    addGround(stage)
    for (let step = 0; step < STEPS; step++) {
      const depth = 0.5 + 0.15 * (STEPS - step)
      addProp(stage, { shape: box(1.5, RISE / 2, depth), position: [-4.5, (step + 0.5) * RISE, 1 + depth] })
    }

    const crowd = new Crowd(stage)
    const [walk, run, cheer, squat] = createDummyClips()
    const definition = ragdollFromSkeleton(createDummy())
    const figure = (index: number) => ({ model: createDummy(rainbow(index)), definition })
    for (let index = 0; index < 4; index++) {
      const angle = (index * Math.PI) / 2
      const position = [1 - RING * Math.cos(angle), 0, RING * Math.sin(angle)]
      crowd.add({ ...figure(index), clip: walk, position, heading: angle, speed: 1.2, curve: 1.2 / RING })
    }
    crowd.add({ ...figure(4), clip: run, position: [0, 0, 0], heading: 0, speed: 2.5, curve: 2.5 })
    crowd.add({ ...figure(5), clip: cheer, position: [-3.9, STEPS * RISE, 2], heading: Math.PI })
    crowd.add({ ...figure(6), clip: squat, position: [-5.1, STEPS * RISE, 2], heading: Math.PI })

    return {
      frame: (seconds) => crowd.animate(seconds),
      click: (ray) => crowd.shoot(ray, settings.shot),
      configure() {
        crowd.revives = settings.getUp
        crowd.strength = settings.strength
      },
      readouts: { limp: () => crowd.limpCount },
    }
  },
})
