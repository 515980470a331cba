import * as check from '../../base/checks.js'
import { createScaledPose, POSE_ROTATION, POSE_SCALE, type ScaledPose } from '../../base/math/pose.js'
import type { QuatInput, Vec3Input } from '../../base/math/types.js'
import { POSITION, ROTATION, SCALE } from '../../base/roles.js'
import type { Component, ComponentRegistry } from '../../state/components/registry.js'
import { checkScale, type Transforms } from '../../state/hierarchy/transforms.js'
import type { Interpolation } from '../../state/interpolation.js'

/** One array for each number of a pose, indexed by entity. Positions are in metres. */
export interface TransformFields {
  positionX: Float32Array
  positionY: Float32Array
  positionZ: Float32Array
  rotationX: Float32Array
  rotationY: Float32Array
  rotationZ: Float32Array
  rotationW: Float32Array
  scaleX: Float32Array
  scaleY: Float32Array
  scaleZ: Float32Array
}

/** Local to the parent. The default is the identity. */
export interface TransformSettings {
  /** Metres. */
  position?: Vec3Input
  rotation?: QuatInput
  /** May be negative, but not zero. */
  scale?: Vec3Input
}

/** The store of `Transform`: an entity's pose, local to its parent. */
export type TransformComponent = Component<TransformFields, TransformSettings>

/** A `Float32Array` that the type checker lets nobody write to. It can still be passed wherever one is taken. */
export interface ReadonlyFloat32Array extends Float32Array {
  readonly [index: number]: number
  set(this: never, ...parameters: Parameters<Float32Array['set']>): void
  fill(this: never, ...parameters: Parameters<Float32Array['fill']>): this
}

/** Read only: the world pose to draw, between the last two ticks. It comes and goes with `Transform`. */
export type RenderTransformComponent = Readonly<Record<keyof TransformFields, ReadonlyFloat32Array>>

const IDENTITY = createScaledPose()

export const checkTransform = check.settings<ScaledPose>({
  position: check.vector,
  rotation: check.rotation,
  scale: checkScale,
})

/** The parts that `pose` has, as bits. */
export function partsOf(pose: Partial<ScaledPose>): number {
  return (pose.position ? POSITION : 0) | (pose.rotation ? ROTATION : 0) | (pose.scale ? SCALE : 0)
}

export function nameFields(field: (index: number) => Float32Array): TransformFields {
  return {
    positionX: field(0),
    positionY: field(1),
    positionZ: field(2),
    rotationX: field(POSE_ROTATION),
    rotationY: field(POSE_ROTATION + 1),
    rotationZ: field(POSE_ROTATION + 2),
    rotationW: field(POSE_ROTATION + 3),
    scaleX: field(POSE_SCALE),
    scaleY: field(POSE_SCALE + 1),
    scaleZ: field(POSE_SCALE + 2),
  }
}

export function defineTransforms(
  registry: ComponentRegistry,
  transforms: Transforms,
  interpolation: Interpolation,
): { Transform: TransformComponent; RenderTransform: RenderTransformComponent } {
  const RenderTransform = nameFields((index) => interpolation.field(index))

  const Transform = registry.define({
    name: 'Transform',
    live: nameFields((index) => transforms.fields.field(index)),
    companion: { store: RenderTransform, get: (entity) => interpolation.readOutput(entity, createScaledPose()) },
    check: checkTransform,
    add: (entity) => transforms.addLocal(entity),
    set(entity, settings) {
      transforms.notice(entity)
      const parts = partsOf(settings)
      const { position = IDENTITY.position, rotation = IDENTITY.rotation, scale = IDENTITY.scale } = settings
      if (parts !== 0) transforms.setLocal(entity, { position, rotation, scale }, parts)
    },
    get(entity): TransformSettings {
      transforms.notice(entity)
      return transforms.readLocal(entity, createScaledPose())
    },
    remove: (entity) => transforms.dropLocal(entity),
  })
  return { Transform, RenderTransform }
}
