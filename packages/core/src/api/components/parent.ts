import { entityExists } from 'bitecs'
import * as check from '../../base/checks.js'
import { PhysicsError } from '../../base/errors.js'
import type { Entities } from '../../state/components/entities.js'
import type { Component, ComponentRegistry } from '../../state/components/registry.js'
import type { Transforms } from '../../state/hierarchy/transforms.js'
import type { Tree } from '../../state/hierarchy/tree.js'
import type { Changes } from '../../step/bodies/changes.js'

/** What `Parent.with` takes. */
export interface ParentSettings {
  /** Setting it keeps the local `Transform`, so the entity moves; `setParent` keeps the world pose. */
  entity?: number | null
}

/** The store of `Parent`, which puts an entity below another. */
export type ParentComponent = Component<object, ParentSettings>

/** Returns the slot of `value`, if that is an entity that can be a parent. */
export function checkParent(entities: Entities, value: unknown, field: string): number {
  if (typeof value === 'number' && entityExists(entities.world, value)) return entities.check(value, field)
  const message = `${field} must be an entity that exists, but is ${check.show(value)}`
  throw new PhysicsError('invalid-parent', message, { field, value })
}

export function defineParent(
  registry: ComponentRegistry,
  entities: Entities,
  tree: Tree,
  transforms: Transforms,
  changes: Changes,
): ParentComponent {
  const { slots } = entities

  function link(entity: number, parent: number): void {
    if (tree.parent[entity] === parent) return
    transforms.reparent(entity, parent, false)
    changes.markSubtree(entity)
  }

  return registry.define({
    name: 'Parent',
    live: {},
    check: check.settings<ParentSettings>({
      entity: check.orNull((value, field) => slots.idOf(checkParent(entities, value, field))),
    }),
    add() {},
    set(entity, { entity: id }) {
      if (id === undefined) return
      // A setter may have been made while its parent was alive.
      const parent = id === null ? 0 : checkParent(entities, id, 'Parent.entity')
      if (parent !== 0) {
        tree.checkLink(entity, parent, 'Parent.entity')
        entities.adopt(parent)
        for (const hook of registry.onUse) hook(parent)
      }
      link(entity, parent)
    },
    get: (entity): ParentSettings => ({ entity: slots.idOf(tree.parent[entity]) || null }),
    // `instantiate` links the copies itself.
    copy: () => ({}),
    remove(entity) {
      if (entities.isStaying(entity)) link(entity, 0)
      else tree.link(entity, 0)
    },
  })
}
