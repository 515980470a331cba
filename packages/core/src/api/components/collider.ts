import { COMBINE_RULES, type CombineRule } from '../../backend/materials.js'
import * as check from '../../base/checks.js'
import type { QuatInput, Vec3Input } from '../../base/math/types.js'
import { checkShape } from '../../geometry/shapes/check-shape.js'
import type { ShapeInput } from '../../geometry/shapes/shape.js'
import type { ColliderTable, ColliderValues } from '../../state/colliders/collider-table.js'
import type { Component, ComponentRegistry } from '../../state/components/registry.js'
import type { Changes } from '../../step/bodies/changes.js'

/** The live fields of `Collider`, indexed by slot. */
export interface ColliderFields {
  /** 1 or 0. A disabled collider touches nothing and weighs nothing. */
  enabled: Uint8Array
}

/** What `Collider.with` takes. */
export interface ColliderSettings {
  /** Default true. */
  enabled?: boolean
  /** Without one the collider is inert. */
  shape?: ShapeInput | null
  /** Where the shape's origin lies in the entity's space, in metres before scale. */
  center?: Vec3Input
  /** How the shape is turned in the entity's space. */
  rotation?: QuatInput
  /** Default 0.5. */
  friction?: number
  /** From 0, the default, to 1. */
  restitution?: number
  /**
   * How a pair's friction follows from those of its colliders. If both name a rule, the later of `'average'`, `'min'`,
   * `'multiply'` and `'max'` wins. Default `null`: the other's rule, or else √(ab).
   */
  frictionCombine?: CombineRule | null
  /** As `frictionCombine`. If neither collider names a rule, a pair has the larger restitution. */
  restitutionCombine?: CombineRule | null
  /**
   * Brakes a sphere, a capsule or a cylinder that rolls, with this share of its weight: about 0.01 for a billiard ball and
   * 0.1 for a ball on grass. A pair has the larger, but no more than its friction. Default 0.
   */
  rollingResistance?: number
  /**
   * A direction in the collider's space, which turns with its entity and with `rotation`. The collider is then solid only for
   * what arrives from the side that faces that way. Default `null`.
   */
  oneWay?: Vec3Input | null
  /** m/s in the collider's space. Friction carries what touches it along, as a conveyor belt does. Default zero. */
  surfaceVelocity?: Vec3Input
  /** kg/m³; default 1000. */
  density?: number
  /** A sensor reports what overlaps it, blocks nothing and weighs nothing. Default false. */
  sensor?: boolean
  /**
   * Below a character or another mover, and not dynamic: rays and casts hit it instead of the mover's own collider, and it
   * blocks nothing. Default false.
   */
  standIn?: boolean
  /** Default `'default'`. */
  layer?: string
  /** The layers that it meets. Default `null`: all. */
  collidesWith?: readonly string[] | null
  /** Layers that it never meets. */
  ignores?: readonly string[]
}

/** The store of `Collider`: a shape that touches things. */
export type ColliderComponent = Component<ColliderFields, ColliderSettings>

/** The settings that change nothing of a body's form or mass. */
const MATERIAL = new Set<keyof ColliderValues>([
  'friction',
  'restitution',
  'frictionCombine',
  'restitutionCombine',
  'rollingResistance',
])
const isOfMaterial = (key: keyof ColliderValues): boolean => MATERIAL.has(key)

export function defineCollider(
  registry: ComponentRegistry,
  colliders: ColliderTable,
  changes: Changes,
): ColliderComponent {
  const checkCollider = check.settings<ColliderValues & { enabled: boolean }>({
    enabled: check.boolean,
    shape: check.orNull(checkShape),
    center: check.vector,
    rotation: check.rotation,
    friction: check.nonNegative,
    restitution: check.between(0, 1),
    frictionCombine: check.orNull(check.oneOf(COMBINE_RULES)),
    restitutionCombine: check.orNull(check.oneOf(COMBINE_RULES)),
    rollingResistance: check.nonNegative,
    oneWay: check.orNull(check.direction),
    surfaceVelocity: check.vector,
    density: check.positive,
    sensor: check.boolean,
    standIn: check.boolean,
    layer: check.name,
    collidesWith: check.orNull(check.listOf(check.name)),
    ignores: check.listOf(check.name),
  })
  return registry.define({
    name: 'Collider',
    live: { enabled: colliders.enabled },
    check(value, field) {
      const settings = checkCollider(value, field)
      return { enabled: settings.enabled, change: colliders.changeOf(settings) }
    },
    add(entity) {
      colliders.add(entity)
      changes.mark(entity)
    },
    set(entity, { enabled, change }) {
      if (change.keys.length > 0) colliders.change(entity, change)
      if (enabled !== undefined) colliders.setEnabled(entity, enabled)
      if (enabled === undefined && change.keys.every(isOfMaterial)) colliders.changed.add(entity)
      else changes.mark(entity)
    },
    get(entity): ColliderSettings {
      const { shape, ...values } = colliders.get(entity).values
      return { ...check.copyLists(values), shape: shape?.shape ?? null, enabled: colliders.enabled[entity] !== 0 }
    },
    remove(entity) {
      changes.removeCollider(entity)
      colliders.remove(entity)
    },
  })
}
