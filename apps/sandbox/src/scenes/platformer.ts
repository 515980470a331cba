import { installCharacters, teleport } from '@bitphys/core'
import { Vector3 } from 'three'
import { Hero } from '../platformer/hero.js'
import { addLevel, CHECKPOINTS } from '../platformer/level.js'
import { defineScene, WASD } from '../stage/scene.js'

/** Metres. */
const LOST_HEIGHT = -4
const CAMERA_OFFSET = new Vector3(2, 3.5, 17)
const GAZE_OFFSET = new Vector3(2, 1.8, 0)
/** Per second: how quickly the camera follows. */
const FOLLOW_RATE = 5

export default defineScene({
  title: 'Platformer',
  description:
    'A character that is kept in a plane. Green platforms hold only from above. Get past the belt, the ladder, the ' +
    'pool, a wall that takes a double jump and the red hook, and let the wind lift you to the gem.',
  hint: 'A D: run. Space: jump, and again in the air. W S: climb, swim, drop through. Hold E: swing from the hook.',
  camera: { position: [2, 3.5, 17], target: [2, 1.8, 0] },
  shadowReach: 64,

  build(stage) {
    const { physics } = stage
    const { Transform } = physics.components
    const hero = new Hero(stage, CHECKPOINTS[0])
    const { entity } = hero
    const { goal, animate } = addLevel(stage)
    const followed = new Vector3(...CHECKPOINTS[0])
    const feet = new Vector3()
    let checkpoint = CHECKPOINTS[0]
    let jumps = 0
    let finishedAfter: number | undefined
    const { onJump, onLand } = installCharacters(physics)
    onJump(() => jumps++)
    onLand(() => {
      for (const place of CHECKPOINTS)
        if (place[0] - 2 < Transform.positionX[entity] && place[0] > checkpoint[0]) checkpoint = place
    })
    const finish = ({ other }: { other: number }): void => {
      if (other === entity) finishedAfter ??= stage.time
    }
    physics.addContactListener({ added: finish }, { entity: goal })

    return {
      key: (code, isDown) => hero.key(code, isDown),
      pads: [
        {
          hint: 'The stick runs, climbs, swims and drops through. Jump again in the air. Hold "swing" near the hook.',
          stick: WASD,
          buttons: { Space: 'jump', KeyE: 'swing' },
        },
      ],
      frame(seconds) {
        hero.steer(seconds)
        feet.set(Transform.positionX[entity], Transform.positionY[entity], 0)
        followed.lerp(feet, -Math.expm1(-FOLLOW_RATE * seconds))
        if (Transform.positionY[entity] > LOST_HEIGHT) return
        hero.letGo()
        teleport(physics, entity, { position: checkpoint })
      },
      draw() {
        hero.draw()
        animate()
      },
      camera(camera) {
        camera.position.addVectors(followed, CAMERA_OFFSET)
        camera.lookAt(followed.clone().add(GAZE_OFFSET))
      },
      readouts: {
        doing: () => hero.doing,
        jumps: () => jumps,
        time: () => (finishedAfter ? `done in ${finishedAfter.toFixed(1)} s` : stage.time.toFixed(1)),
      },
    }
  },
})
