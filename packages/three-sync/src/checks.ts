import { check, PhysicsError } from '@bitphys/core'
import { entityExists, hasComponent } from 'bitecs'
import { isRemote, type Source } from './sync/source.js'

/** Tests three.js's `isObject3D` and similar flags, since `instanceof` fails when a bundle holds two copies of it. */
export function checkObject(value: unknown, field: string, types: readonly string[] = ['Object3D']): void {
  if (typeof value !== 'object' || value === null || !types.some((type) => `is${type}` in value))
    check.refuse(field, `a three.js ${types.join(' or ')}`, value)
}

function isDrawn(source: Source, entity: number): boolean {
  if (isRemote(source)) return source.getAppearance(entity) !== undefined
  const { world, components } = source
  return Number.isInteger(entity) && entityExists(world, entity) && hasComponent(world, entity, components.Transform)
}

export function checkEntity(source: Source, entity: number, field: string): void {
  if (isDrawn(source, entity)) return
  const wanted = isRemote(source) ? 'an entity that the page has been told of' : 'an entity that has a Transform'
  const message = `${field} must be ${wanted}, but is ${String(entity)}`
  throw new PhysicsError('no-entity', message, { field, value: entity })
}
