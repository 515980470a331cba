import type { Physics } from '@bitphys/core'
import { Group, type Object3D } from 'three'
import type { ManagedEntity } from './managed-entity.js'

export type ElementName = 'Entity' | 'Rigidbody' | 'Collider'

/** The three.js group of an element. */
export class EntityGroup extends Group {
  /** Set while the element is mounted, if it stands for one entity. */
  managed: ManagedEntity | undefined

  /** React Three Fiber finds the default of a removed prop only in a class that needs no arguments. */
  constructor(readonly element: ElementName = 'Entity') {
    super()
  }
}

export const isElementGroup = (object: Object3D): object is EntityGroup => object instanceof EntityGroup

/** Whether the body of this object has a `<Collider>` at or below it. */
export function holdsCollider(object: Object3D): boolean {
  return object.children.some((child) => {
    const element = isElementGroup(child) && child.element
    return element === 'Collider' || (element !== 'Rigidbody' && holdsCollider(child))
  })
}

/** For each physics, what draws the entities of its elements. */
const objects = /* @__PURE__ */ new WeakMap<Physics, Map<number, Object3D>>()

export function objectsOf(physics: Physics): Map<number, Object3D> {
  const known = objects.get(physics) ?? new Map<number, Object3D>()
  objects.set(physics, known)
  return known
}

/** The group of the element that made an entity, with its `name` and `userData`. For an instance it is the mesh. */
export function getObject(physics: Physics, entity: number): Object3D | undefined {
  return objects.get(physics)?.get(entity)
}
