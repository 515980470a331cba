import { getComponent } from 'bitecs'
import type { ColliderSettings, Physics, RigidbodySettings } from '../../api/index.js'
import { simulationOf } from '../../api/physics.js'
import { KINEMATIC } from '../../base/roles.js'
import { DEFAULT_BODY } from '../../state/bodies/body-values.js'
import { ANGULAR, LINEAR } from '../../state/bodies/velocities.js'
import type { SceneCodec } from '../codec.js'
import { checkRecord, type Stored, shorten, toStored, withoutDefaults } from '../json.js'
import { createSceneCodec } from '../settings-codec.js'
import { isCharacter } from './character.js'

const AT_REST = { linearVelocity: [0, 0, 0], angularVelocity: [0, 0, 0] }
const OPEN_FILTER = { layer: 'default', collidesWith: null, ignores: [] }
/** The settings of a character's `Collider` that are the game's. */
const SURFACE_KEYS = ['friction', 'restitution', 'frictionCombine', 'restitutionCombine', 'rollingResistance']

export function createColliderCodec(physics: Physics): SceneCodec {
  const placement = { center: [0, 0, 0], rotation: [0, 0, 0, 1] }
  const material = {
    friction: 0.5,
    restitution: 0,
    frictionCombine: null,
    restitutionCombine: null,
    rollingResistance: 0,
    density: 1000,
  }
  const surface = { oneWay: null, surfaceVelocity: [0, 0, 0] }
  const codec = createSceneCodec<ColliderSettings>(physics, {
    name: 'Collider',
    component: physics.components.Collider,
    defaults: {
      enabled: true,
      shape: null,
      sensor: false,
      standIn: false,
      ...placement,
      ...material,
      ...surface,
      ...OPEN_FILTER,
    },
    kinds: { shape: 'shape' },
  })
  return {
    ...codec,
    write(entity, writer) {
      if (!isCharacter(physics, entity)) return codec.write(entity, writer)
      // A character makes its capsule from its own settings.
      const settings: Stored = getComponent(physics.world, entity, codec.component)
      const stored = withoutDefaults(Object.fromEntries(SURFACE_KEYS.map((key) => [key, settings[key]])), material)
      return Object.keys(stored).length > 0 ? stored : undefined
    },
  }
}

export function createRigidbodyCodec(physics: Physics): SceneCodec {
  const { bodies, kinematics } = simulationOf(physics)
  const codec = createSceneCodec<RigidbodySettings>(physics, {
    name: 'Rigidbody',
    component: physics.components.Rigidbody,
    defaults: { ...DEFAULT_BODY, ...AT_REST },
    kinds: { linearVelocity: 'vector', angularVelocity: 'vector', maxSpeed: 'limit', maxAngularSpeed: 'limit' },
  })
  return {
    ...codec,
    write(entity, writer) {
      const stored = checkRecord(codec.write(entity, writer), 'Rigidbody')
      const slot = physics.slotOf(entity)
      const body = bodies.ofEntity[slot]
      if (bodies.motion[body] !== KINEMATIC) return stored
      // The game's own mover is loaded as a plain body, which its velocity would drive.
      if (bodies.mover[slot] && !isCharacter(physics, entity))
        return withoutDefaults({ ...stored, ...AT_REST }, AT_REST)
      // A kinematic body shows how it follows its target. Only a velocity that the game gave it goes on.
      const [linearVelocity, angularVelocity] = [LINEAR, ANGULAR].map((which) =>
        kinematics.driveOf(body, which).map((part) => shorten(Math.fround(part))),
      )
      return toStored(withoutDefaults({ ...stored, linearVelocity, angularVelocity }, AT_REST))
    },
  }
}

export function createContactListenerCodec(physics: Physics): SceneCodec {
  const component = physics.components.ContactListener
  return { ...createSceneCodec(physics, { name: 'ContactListener', component }), write: () => ({}) }
}
