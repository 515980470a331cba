import {
  addForce,
  addTorque,
  beforeStep,
  type Component,
  check,
  defineComponent,
  type FeatureKey,
  type FeatureState,
  getMotion,
  getWorldTransform,
  installFeature,
  isInPrefab,
  math,
  type Physics,
  type Plain,
  type Vec3Input,
} from '../../api/index.js'

/** What `ConstantForce.with` takes. All four add up, and are zero by default. */
export interface ConstantForceSettings {
  /** Newtons at the centre of mass, in world space. */
  force?: Vec3Input
  /** Newton-metres, in world space. */
  torque?: Vec3Input
  /** Along the entity's own axes, whatever its scale. */
  localForce?: Vec3Input
  localTorque?: Vec3Input
  /** Default true. */
  enabled?: boolean
}

/** What `installConstantForces` returns. */
export interface ConstantForces {
  /** Pushes the entity's body on every tick on which that is dynamic, and keeps it awake. */
  readonly ConstantForce: Component<object, ConstantForceSettings>
}

export const DEFAULTS: Required<Plain<ConstantForceSettings>> = {
  force: [0, 0, 0],
  torque: [0, 0, 0],
  localForce: [0, 0, 0],
  localTorque: [0, 0, 0],
  enabled: true,
}

const CONSTANT_FORCES: FeatureKey<ConstantForces> = { name: 'constant forces' }

/** Switches constant forces on. Calling it again returns the same. */
export function installConstantForces(physics: Physics): ConstantForces {
  return installFeature(physics, CONSTANT_FORCES, (state) => createConstantForces(physics, state))
}

function createConstantForces(physics: Physics, state: FeatureState): ConstantForces {
  const entities = state.intSet()
  const settings = state.valueColumn<typeof DEFAULTS>()
  // The system runs only while it has work, since any `beforeStep` system costs each tick a scan of the live fields.
  const stopSystem = state.value<(() => void) | undefined>(undefined)
  const pose = math.createScaledPose()
  const total = math.vec3()

  function system(): void {
    for (let i = 0; i < entities.count; i++) {
      const entity = entities.items[i]
      const { force, torque, localForce, localTorque, enabled } = settings.get(entity) ?? DEFAULTS
      if (!enabled || isInPrefab(physics, entity) || getMotion(physics, entity) !== 'dynamic') continue
      const { rotation } = getWorldTransform(physics, entity, pose)
      addForce(physics, entity, math.add(total, force, math.rotate(total, rotation, localForce)))
      addTorque(physics, entity, math.add(total, torque, math.rotate(total, rotation, localTorque)))
    }
    if (entities.count > 0) return
    stopSystem.value?.()
    stopSystem.value = undefined
  }

  const { vector } = check
  const checkSettings = check.settings<Plain<ConstantForceSettings>>({
    force: vector,
    torque: vector,
    localForce: vector,
    localTorque: vector,
    enabled: check.boolean,
  })
  const ConstantForce = defineComponent(physics, {
    name: 'ConstantForce',
    live: {},
    check: checkSettings,
    add(entity: number): void {
      stopSystem.value ??= beforeStep(physics, system)
      entities.add(entity)
      settings.set(entity, DEFAULTS)
    },
    set: (entity, changes) => settings.set(entity, { ...(settings.get(entity) ?? DEFAULTS), ...changes }),
    get: (entity) => checkSettings(settings.get(entity) ?? DEFAULTS, 'ConstantForce'),
    remove(entity: number): void {
      entities.delete(entity)
      settings.set(entity, undefined)
    },
  })
  return { ConstantForce }
}
