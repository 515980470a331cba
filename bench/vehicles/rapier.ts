import { ColliderDesc, init, RigidBodyDesc, World } from '@dimforge/rapier3d-simd-compat'
import {
  DT,
  GRAVITY,
  HALF_EXTENTS,
  HEIGHTS,
  HUBS,
  MASS,
  RADIUS,
  type Rally,
  SAMPLES,
  SPEED,
  STARTS,
  STEER_ANGLE,
  TRAVEL,
} from './rally.js'

/** Newtons for each wheel. */
const ENGINE_FORCE = 1100
/** The same springs as ours. Rapier takes them for each kilogram of the whole car. */
const STIFFNESS = GRAVITY / (TRAVEL / 2) / HUBS.length
const DAMPING = Math.sqrt(STIFFNESS / HUBS.length)

/** Its wheels are rays. */
export async function createRapierRally(): Promise<Rally> {
  await init()
  const world = new World({ x: 0, y: -GRAVITY, z: 0 })
  // Rapier keeps heights column by column.
  const heights = HEIGHTS.map((_, at) => HEIGHTS[(at % SAMPLES) * SAMPLES + Math.floor(at / SAMPLES)])
  const cells = SAMPLES - 1
  world.createCollider(ColliderDesc.heightfield(cells, cells, heights, { x: cells, y: 1, z: cells }))
  const cars = STARTS.map((position) => {
    const body = world.createRigidBody(RigidBodyDesc.dynamic().setTranslation(...position))
    world.createCollider(ColliderDesc.cuboid(...HALF_EXTENTS).setMass(MASS), body)
    const controller = world.createVehicleController(body)
    controller.setIndexForwardAxis = 2
    for (const [wheel, { x, y, z }] of HUBS.entries()) {
      controller.addWheel({ x, y: y + TRAVEL / 2, z }, { x: 0, y: -1, z: 0 }, { x: -1, y: 0, z: 0 }, TRAVEL, RADIUS)
      controller.setWheelSuspensionStiffness(wheel, STIFFNESS)
      controller.setWheelSuspensionCompression(wheel, DAMPING)
      controller.setWheelSuspensionRelaxation(wheel, DAMPING)
      controller.setWheelMaxSuspensionForce(wheel, MASS * GRAVITY * 5)
      controller.setWheelSteering(wheel, z > 0 ? STEER_ANGLE : 0)
    }
    return { body, controller }
  })
  const poses = new Float32Array(4)
  return {
    name: "Rapier's controller, SIMD build",
    tick() {
      for (const { controller } of cars) {
        const force = controller.currentVehicleSpeed() < SPEED ? ENGINE_FORCE : 0
        for (let wheel = 0; wheel < HUBS.length; wheel++) controller.setWheelEngineForce(wheel, force)
        controller.updateVehicle(DT)
      }
      world.step()
      for (const { body, controller } of cars) {
        poses[0] = body.translation().x
        poses[1] = body.rotation().x
        for (let wheel = 0; wheel < HUBS.length; wheel++) {
          poses[2] = controller.wheelSuspensionLength(wheel) ?? 0
          poses[3] = controller.wheelRotation(wheel) ?? 0
        }
      }
    },
    survey(car) {
      const { controller } = cars[car]
      return [controller.currentVehicleSpeed(), HUBS.filter((_, wheel) => controller.wheelIsInContact(wheel)).length]
    },
    dispose: () => world.free(),
  }
}
