import { check, type Physics, PhysicsError } from '@bitphys/core'
import { entityExists, hasComponent } from 'bitecs'

/** Tests three.js's `isObject3D` and similar flags, since `instanceof` fails when a bundle holds two copies of it. */
export function checkObject(value: unknown, field: string, types: readonly string[] = ['Object3D']): void {
  if (typeof value !== 'object' || value === null || !types.some((type) => `is${type}` in value))
    check.refuse(field, `a three.js ${types.join(' or ')}`, value)
}

export function checkEntity({ world, components }: Physics, entity: number, field: string): void {
  if (Number.isInteger(entity) && entityExists(world, entity) && hasComponent(world, entity, components.Transform))
    return
  const message = `${field} must be an entity that has a Transform, but is ${String(entity)}`
  throw new PhysicsError('no-entity', message, { field, value: entity })
}
