import { math } from '@bitphys/core'
import {
  ColliderDesc,
  type DynamicRayCastVehicleController,
  init,
  type RigidBody,
  RigidBodyDesc,
  World,
} from '@dimforge/rapier3d-simd-compat'
import {
  CARS,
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

const POSE = 7
const chassis = math.createPose()
const local = math.createPose()
const placed = math.createPose()

function writePose(out: Float32Array, at: number, { position, rotation }: math.Pose): void {
  for (let i = 0; i < 3; i++) out[at + i] = position[i]
  for (let i = 0; i < 4; i++) out[at + 3 + i] = rotation[i]
}

/** Writes the world poses of a car's body and wheels. Unlike ours, they are not blended between two ticks. */
function drawCar(out: Float32Array, at: number, body: RigidBody, controller: DynamicRayCastVehicleController): void {
  const position = body.translation()
  const rotation = body.rotation()
  math.setVector(chassis.position, position.x, position.y, position.z)
  chassis.rotation[0] = rotation.x
  chassis.rotation[1] = rotation.y
  chassis.rotation[2] = rotation.z
  chassis.rotation[3] = rotation.w
  writePose(out, at, chassis)
  for (let wheel = 0; wheel < HUBS.length; wheel++) {
    const { x, y, z } = HUBS[wheel]
    const steer = (controller.wheelSteering(wheel) ?? 0) / 2
    const spin = (controller.wheelRotation(wheel) ?? 0) / 2
    const steerSine = Math.sin(steer)
    const steerCosine = Math.cos(steer)
    const spinSine = Math.sin(spin)
    const spinCosine = Math.cos(spin)
    math.setVector(local.position, x, y + TRAVEL / 2 - (controller.wheelSuspensionLength(wheel) ?? 0), z)
    local.rotation[0] = steerCosine * spinSine
    local.rotation[1] = steerSine * spinCosine
    local.rotation[2] = -steerSine * spinSine
    local.rotation[3] = steerCosine * spinCosine
    writePose(out, at + (1 + wheel) * POSE, math.composePoses(placed, chassis, local))
  }
}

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
  const poses = new Float32Array(CARS * (1 + HUBS.length) * POSE)
  return {
    name: "Rapier's controller, SIMD build",
    tick() {
      for (const { controller } of cars) {
        const force = controller.currentVehicleSpeed() < SPEED ? ENGINE_FORCE : 0
        for (let wheel = 0; wheel < HUBS.length; wheel++) controller.setWheelEngineForce(wheel, force)
        controller.updateVehicle(DT)
      }
      world.step()
      for (let car = 0; car < CARS; car++) {
        drawCar(poses, car * (1 + HUBS.length) * POSE, cars[car].body, cars[car].controller)
      }
    },
    survey(car) {
      const { controller } = cars[car]
      return [controller.currentVehicleSpeed(), HUBS.filter((_, wheel) => controller.wheelIsInContact(wheel)).length]
    },
    dispose: () => world.free(),
  }
}
