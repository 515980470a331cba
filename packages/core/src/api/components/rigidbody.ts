import { MAX_SOLVER_ITERATIONS, type Motion } from '../../backend/engine.js'
import * as check from '../../base/checks.js'
import type { QuatInput, Vec3, Vec3Input } from '../../base/math/types.js'
import { vec3 } from '../../base/math/vector.js'
import type { BodyTable } from '../../state/bodies/body-table.js'
import { type AxisFlags, type BodyValues, DEFAULT_BODY } from '../../state/bodies/body-values.js'
import { TUNING } from '../../state/bodies/description.js'
import { ANGULAR, LINEAR, type Velocities } from '../../state/bodies/velocities.js'
import type { Component, ComponentRegistry } from '../../state/components/registry.js'
import { SettingsCache } from '../../state/components/settings-cache.js'
import type { Changes } from '../../step/bodies/changes.js'

/** In world space, of the centre of mass: m/s and rad/s. */
export interface RigidbodyFields {
  linearVelocityX: Float32Array
  linearVelocityY: Float32Array
  linearVelocityZ: Float32Array
  angularVelocityX: Float32Array
  angularVelocityY: Float32Array
  angularVelocityZ: Float32Array
}

/** What `Rigidbody.with` takes. */
export interface RigidbodySettings {
  /** Default `'dynamic'`. */
  motion?: Motion
  /** m/s, in world space. */
  linearVelocity?: Vec3Input
  /** rad/s, in world space. */
  angularVelocity?: Vec3Input
  /** Kilograms. Default `null`: from the volume and density of its solid colliders, or 1 without any. */
  mass?: number | null
  /** In the entity's space, in metres before scale. Default `null`: that of its colliders. */
  centerOfMass?: Vec3Input | null
  /** The moments about its principal axes, in kg·m². Default `null`: those of its colliders. */
  inertia?: Vec3Input | null
  /** How the axes of `inertia` are turned in the entity's space. */
  inertiaRotation?: QuatInput
  /** Per second: the speed falls as e^(−damping × t). Default 0. */
  linearDamping?: number
  /** Default 0.05. */
  angularDamping?: number
  /** Default 1. */
  gravityScale?: number
  /** Default true. */
  canSleep?: boolean
  /** Sweep it when it is fast, so that it passes through nothing. Default true. */
  ccd?: boolean
  /** m/s; default 500. */
  maxSpeed?: number
  /** rad/s; default 500. */
  maxAngularSpeed?: number
  /** The least solver iterations for it and all that it touches or is joined to, while it is awake. Default 0. */
  solverIterations?: number
  /** A kinematic body also reports its contacts with static and kinematic ones. Default false. */
  kinematicContacts?: boolean
  /** The world axes that it cannot move along. */
  lockPosition?: AxisFlags
  /** The world axes that it cannot turn about. */
  lockRotation?: AxisFlags
}

/** The store of `Rigidbody`, which makes one body of the colliders on and below an entity. */
export type RigidbodyComponent = Component<RigidbodyFields, RigidbodySettings>

const axisFlags: check.Check<AxisFlags> = (value, field) => {
  const flags = check.listOf(check.boolean)(value, field)
  return flags.length === 3 ? [flags[0], flags[1], flags[2]] : check.refuse(field, 'three booleans [x, y, z]', value)
}

/** `Infinity` stands for no cap, which an engine is given as the largest number that it can square. */
const speedCap: check.Check<number> = (value, field) =>
  Math.min(check.positiveOrInfinite(value, field), check.MAX_MAGNITUDE)

const checkRigidbody = check.settings<BodyValues & { linearVelocity: Vec3; angularVelocity: Vec3 }>({
  motion: check.oneOf(['dynamic', 'kinematic', 'static']),
  linearVelocity: check.vector,
  angularVelocity: check.vector,
  mass: check.orNull(check.between(1e-9, check.MAX_MAGNITUDE)),
  centerOfMass: check.orNull(check.vector),
  inertia: check.orNull(check.positiveVector),
  inertiaRotation: check.rotation,
  linearDamping: check.nonNegative,
  angularDamping: check.nonNegative,
  gravityScale: check.finite,
  canSleep: check.boolean,
  ccd: check.boolean,
  maxSpeed: speedCap,
  maxAngularSpeed: speedCap,
  solverIterations: check.wholeNumber(0, MAX_SOLVER_ITERATIONS),
  kinematicContacts: check.boolean,
  lockPosition: axisFlags,
  lockRotation: axisFlags,
})

const AT_REST = vec3()

const isTuning = (key: keyof BodyValues): boolean => TUNING.some((name) => name === key)

export function defineRigidbody(
  registry: ComponentRegistry,
  bodies: BodyTable,
  velocities: Velocities,
  changes: Changes,
): RigidbodyComponent {
  const { fields } = velocities
  const cache = new SettingsCache(DEFAULT_BODY, (values) => values)
  return registry.define({
    name: 'Rigidbody',
    live: {
      linearVelocityX: fields.field(LINEAR),
      linearVelocityY: fields.field(LINEAR + 1),
      linearVelocityZ: fields.field(LINEAR + 2),
      angularVelocityX: fields.field(ANGULAR),
      angularVelocityY: fields.field(ANGULAR + 1),
      angularVelocityZ: fields.field(ANGULAR + 2),
    },
    check(value, field) {
      const settings = checkRigidbody(value, field)
      const { linearVelocity, angularVelocity } = settings
      return { linearVelocity, angularVelocity, change: cache.get(settings) }
    },
    add(entity) {
      bodies.rigidbodies.set(entity, DEFAULT_BODY)
      velocities.set(entity, LINEAR, AT_REST)
      velocities.set(entity, ANGULAR, AT_REST)
      changes.markSubtree(entity)
    },
    set(entity, { linearVelocity, angularVelocity, change }) {
      if (linearVelocity) velocities.set(entity, LINEAR, linearVelocity)
      if (angularVelocity) velocities.set(entity, ANGULAR, angularVelocity)
      if (change.keys.length === 0) return
      const old = bodies.rigidbodies.get(entity) ?? DEFAULT_BODY
      bodies.rigidbodies.set(entity, old === DEFAULT_BODY ? change.fresh : { ...old, ...change.values })
      if (change.keys.every(isTuning)) changes.markTuned(entity)
      else changes.mark(entity)
    },
    get(entity): RigidbodySettings {
      velocities.notice(entity)
      return {
        ...check.copyLists(bodies.rigidbodies.get(entity) ?? DEFAULT_BODY),
        linearVelocity: velocities.read(entity, LINEAR, vec3()),
        angularVelocity: velocities.read(entity, ANGULAR, vec3()),
      }
    },
    remove(entity) {
      bodies.rigidbodies.set(entity, undefined)
      changes.markSubtree(entity)
    },
  })
}
