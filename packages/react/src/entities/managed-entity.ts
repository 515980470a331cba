import { getIdentity } from '@bitphys/core'
import { addEntity, removeEntity } from 'bitecs'
import type { Object3D } from 'three'
import type { Values } from '../values.js'
import type { Stage } from '../world/stage.js'
import { AppliedComponent } from './applied-component.js'
import { objectsOf } from './entity-group.js'

/** An entity that an element has made. The game may remove it at any time, and its id may then be another's. */
export class ManagedEntity {
  readonly id: number
  private readonly identity: object | undefined
  private readonly components = new Map<object, AppliedComponent>()

  constructor(readonly stage: Stage) {
    this.id = addEntity(stage.physics.world)
    this.identity = getIdentity(stage.physics, this.id)
  }

  get isAlive(): boolean {
    return !this.stage.isClosed && this.exists
  }

  private get exists(): boolean {
    return getIdentity(this.stage.physics, this.id) === this.identity
  }

  /** Gives it a component with exactly these settings, or with `undefined` takes that off. `key` tells who asks. */
  apply(store: object, settings: Values | undefined, key: object = store): void {
    if (!this.isAlive) return
    let applied = this.components.get(key)
    if (settings) {
      applied ??= new AppliedComponent(this.stage.physics, this.id, store)
      this.components.set(key, applied)
      applied.update(settings)
    } else {
      this.components.delete(key)
      applied?.remove()
    }
  }

  /** Sets what `getObject` returns for it. */
  setObject(object: Object3D | undefined): void {
    const objects = objectsOf(this.stage.physics)
    if (object) objects.set(this.id, object)
    else objects.delete(this.id)
  }

  dispose(): void {
    if (!this.exists) return
    this.setObject(undefined)
    // The view would take the object out of the scene, which is React's to do.
    this.stage.view.unbind(this.id)
    removeEntity(this.stage.physics.world, this.id)
  }
}
