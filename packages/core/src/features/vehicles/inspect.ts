import { findFeature, getParent, isInPrefab, math, type Physics, type Quat, type Vec3 } from '../../api/index.js'
import { VEHICLES } from './install.js'

/** A wheel where it is drawn, in world space. The object is reused. */
export interface WheelView {
  entity: number
  /** Of the hub. */
  position: Vec3
  /** Steered but not spun: X is the axle, and Y the way that it rises. */
  rotation: Quat
  /** Radians by which it has spun about X. */
  angle: number
  /** Metres. */
  radius: number
  width: number
  /** The metres by which it can still drop, and rise. */
  drop: number
  rise: number
  grounded: boolean
  /** As `Wheel.slip`. */
  slip: number
}

/** Visits every wheel that has a vehicle, but for those of prefabs. It does not install the feature. */
export function forEachWheel(physics: Physics, visit: (wheel: Readonly<WheelView>) => void): void {
  const installed = findFeature(physics, VEHICLES)
  if (!installed) return
  const { vehicles, wheels } = installed
  const { positionX, positionY, positionZ, rotationX, rotationY, rotationZ, rotationW } =
    physics.components.RenderTransform
  const { lift, steerAngle, grounded, slip } = wheels.fields
  const view: WheelView = {
    entity: 0,
    ...math.createPose(),
    angle: 0,
    radius: 0,
    width: 0,
    drop: 0,
    rise: 0,
    grounded: false,
    slip: 0,
  }
  const steering = math.quat()
  for (let i = 0; i < wheels.entities.count; i++) {
    const entity = wheels.entities.items[i]
    let vehicle = getParent(physics, entity)
    while (vehicle !== null && !vehicles.entities.has(vehicle)) vehicle = getParent(physics, vehicle)
    if (vehicle === null || isInPrefab(physics, entity)) continue
    const record = wheels.recordOf(entity)
    const slot = physics.slotOf(entity)
    const body = physics.slotOf(vehicle)
    view.entity = entity
    math.setVector(view.position, positionX[slot], positionY[slot], positionZ[slot])
    math.readQuat(view.rotation, [rotationX[body], rotationY[body], rotationZ[body], rotationW[body]])
    steering[1] = math.sin(steerAngle[slot] / 2)
    steering[3] = math.cos(steerAngle[slot] / 2)
    math.multiplyQuats(view.rotation, view.rotation, steering)
    view.angle = wheels.angleOf(entity)
    view.radius = record.values.radius
    view.width = 2 * record.halfWidth
    view.drop = lift[slot] - record.lowest
    view.rise = record.highest - lift[slot]
    view.grounded = grounded[slot] === 1
    view.slip = slip[slot]
    visit(view)
  }
}
