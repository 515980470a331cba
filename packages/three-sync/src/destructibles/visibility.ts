import {
  type FeatureKey,
  type FeatureState,
  getIdentity,
  installFeature,
  onDispose,
  onRestore,
  type Physics,
} from '@bitphys/core'
import { getAllEntities, observe, onRemove } from 'bitecs'
import type { Object3D } from 'three'

interface Switched {
  readonly object: Object3D
  /** Whether it was visible before any break. */
  readonly original: boolean
  /** What was last written. The game's own writes stand until a restore changes this. */
  written: boolean
}

/** Shows and hides objects at breaks, in a way that a restore undoes and does again. */
class Visibility {
  /** What the breaks so far have made of each entity's object. */
  private readonly wanted: Map<number, boolean>
  /** By the entity's identity. */
  private readonly switched = new WeakMap<object, Switched>()

  constructor(
    private readonly physics: Physics,
    state: FeatureState,
  ) {
    this.wanted = state.map()
    onRestore(physics, () => this.followRestore())
    const forget = (entity: number) => this.wanted.delete(entity)
    onDispose(physics, observe(physics.world, onRemove(physics.components.Transform), forget))
  }

  set(entity: number, object: Object3D, visible: boolean): void {
    const identity = getIdentity(this.physics, entity)
    if (!identity) return
    const known = this.switched.get(identity)
    const original = known?.object === object ? known.original : object.visible
    this.switched.set(identity, { object, original, written: visible })
    this.wanted.set(entity, visible)
    object.visible = visible
  }

  private followRestore(): void {
    for (const entity of getAllEntities(this.physics.world)) {
      const switched = this.switched.get(getIdentity(this.physics, entity) ?? this)
      if (!switched) continue
      const visible = this.wanted.get(entity) ?? switched.original
      if (visible !== switched.written) switched.object.visible = visible
      switched.written = visible
    }
  }
}

const VISIBILITY: FeatureKey<Visibility> = { name: 'visibility' }

/** Makes an entity's object visible or not, because something has broken. */
export function setVisibleByBreak(physics: Physics, entity: number, object: Object3D, visible: boolean): void {
  installFeature(physics, VISIBILITY, (state) => new Visibility(physics, state)).set(entity, object, visible)
}
