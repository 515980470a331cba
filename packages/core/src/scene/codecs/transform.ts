import { addComponent } from 'bitecs'
import { checkTransform } from '../../api/components/transform.js'
import { math, type Physics, type Quat } from '../../api/index.js'
import { simulationOf } from '../../api/physics.js'
import { isList } from '../../base/checks.js'
import { createScaledPose } from '../../base/math/pose.js'
import { ROTATION } from '../../base/roles.js'
import type { ComponentLoader } from '../codec.js'
import { checkRecord, NO_POSE, type Stored, shorten, withoutDefaults } from '../json.js'

const IDENTITY = { ...NO_POSE, scale: [1, 1, 1] }

/** How far from 1 rounding to single precision can leave the length of a quaternion. */
const SINGLE_ROUNDING = 1e-6

/** The rotation as it is written, if scaling it to unit length would only trade one rounding for another. */
function findRounded(stored: unknown): Quat | undefined {
  const { rotation } = checkRecord(stored, 'Transform')
  if (!isList(rotation)) return undefined
  const given = math.quat(...Array.from(rotation, Number))
  return Math.abs(math.hypot(...given) - 1) < SINGLE_ROUNDING ? given : undefined
}

/** `within` is where the scene is put, for a root. */
export function readTransform(physics: Physics, stored: unknown, within: math.Pose | undefined): ComponentLoader {
  const { transforms } = simulationOf(physics)
  let settings = checkTransform(stored, 'Transform')
  if (within) {
    settings = { ...settings, ...math.composePoses(math.createPose(), within, { ...math.createPose(), ...settings }) }
  }
  const setter = physics.components.Transform.with(settings)
  const rotation = within ? undefined : findRounded(stored)
  return (entity) => {
    addComponent(physics.world, entity, setter)
    if (rotation) transforms.setLocal(physics.slotOf(entity), { ...createScaledPose(), rotation }, ROTATION)
  }
}

/** The live fields to the bit, which `readTransform` puts back. */
export function writeTransform(physics: Physics, entity: number): Stored {
  const { Transform } = physics.components
  const { entities, transforms } = simulationOf(physics)
  const slot = entities.check(entity, 'The entity of a Transform')
  entities.adopt(slot)
  transforms.notice(slot)
  const { position, scale } = transforms.readLocal(slot, createScaledPose())
  const { rotationX, rotationY, rotationZ, rotationW } = Transform
  const rotation = [rotationX[slot], rotationY[slot], rotationZ[slot], rotationW[slot]]
  const size = math.hypot(rotation[0], rotation[1], rotation[2], rotation[3])
  // The game may write a quaternion of any length into the fields.
  const unit = Math.abs(size - 1) < SINGLE_ROUNDING / 2 ? rotation : rotation.map((part) => Math.fround(part / size))
  const settings = { position: position.map(shorten), rotation: unit.map(shorten), scale: scale.map(shorten) }
  return withoutDefaults(settings, IDENTITY)
}
