import { ColliderDesc, init, World } from '@dimforge/rapier3d-simd-compat'
import {
  DT,
  GRAVITY,
  HEIGHT,
  HEIGHTS,
  MAX_SLOPE,
  moveX,
  moveZ,
  RADIUS,
  SAMPLES,
  SNAP_DISTANCE,
  STARTS,
  STEP_HEIGHT,
  survey,
  type Walk,
} from './walk.js'

/** Metres: the gap that the controller keeps, and the narrowest step that it takes. */
const OFFSET = 0.01
const MIN_STEP_WIDTH = 0.1

/** The controller alone, without a step of the world. */
export async function createRapierWalk(): Promise<Walk> {
  await init()
  const world = new World({ x: 0, y: -GRAVITY, z: 0 })
  // Rapier keeps heights column by column.
  const heights = HEIGHTS.map((_, at) => HEIGHTS[(at % SAMPLES) * SAMPLES + Math.floor(at / SAMPLES)])
  const cells = SAMPLES - 1
  world.createCollider(ColliderDesc.heightfield(cells, cells, heights, { x: cells, y: 1, z: cells }))
  const positions = STARTS.map(([x, y, z]) => ({ x, y: y + HEIGHT / 2, z }))
  const capsules = positions.map(({ x, y, z }) =>
    world.createCollider(ColliderDesc.capsule(HEIGHT / 2 - RADIUS, RADIUS).setTranslation(x, y, z)),
  )
  world.step()

  const controller = world.createCharacterController(OFFSET)
  controller.enableAutostep(STEP_HEIGHT, MIN_STEP_WIDTH, true)
  controller.enableSnapToGround(SNAP_DISTANCE)
  controller.setMaxSlopeClimbAngle(MAX_SLOPE)
  controller.setMinSlopeSlideAngle(MAX_SLOPE)
  const falls = new Float64Array(capsules.length)
  const grounded = new Uint8Array(capsules.length)
  let tick = 0
  return {
    name: "Rapier's controller, SIMD build",
    tick() {
      for (let walker = 0; walker < capsules.length; walker++) {
        falls[walker] = (grounded[walker] ? 0 : falls[walker]) - GRAVITY * DT
        const wanted = { x: moveX(walker, tick) * DT, y: falls[walker] * DT, z: moveZ(walker, tick) * DT }
        controller.computeColliderMovement(capsules[walker], wanted)
        const moved = controller.computedMovement()
        const position = positions[walker]
        position.x += moved.x
        position.y += moved.y
        position.z += moved.z
        capsules[walker].setTranslation(position)
        grounded[walker] = controller.computedGrounded() ? 1 : 0
      }
      tick++
    },
    survey: () => survey((walker) => [positions[walker].x, positions[walker].z, grounded[walker] === 1]),
    dispose: () => world.free(),
  }
}
