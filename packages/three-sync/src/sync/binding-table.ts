import { getIdentity, hasSnapshots, isRestoring, type Physics, reportError } from '@bitphys/core'
import { getAllEntities, hasComponent } from 'bitecs'
import type { Object3D } from 'three'
import type { Binding, BindOptions } from './binding.js'
import { isRemote, type Source, slotMaskOf } from './source.js'

interface Entry {
  readonly binding: Binding
  readonly options: BindOptions
  /** Of the entity. */
  readonly identity: object
  /** Once it is lost: the last tick that a restore can bring it back to. */
  lastTick: number
  /** Once it is lost: the object's parent before that, and whether `onRemove` made it invisible. */
  parent: Object3D | null
  wasHidden: boolean
}

/**
 * The bindings of one view. They are not state: one that is made after a snapshot lasts through its restore, as long as
 * the entity does. One that is lost waits for a restore to bring its entity back.
 */
export class BindingTable {
  /** By slot. */
  private readonly entries: (Entry | undefined)[]
  /** By the entity's identity. Only snapshots hold on to that of a removed entity, so its entry goes when they do. */
  private readonly lost = new WeakMap<object, Entry>()
  /** Whether a binding has been lost, or an entity has come back, since the last restore. */
  private hasChanges = false
  private readonly mask: number
  /** A remote entity that a restore brings back is added like any other, so nothing is kept for it. */
  private readonly physics: Physics | undefined

  constructor(source: Source) {
    this.entries = new Array(source.maxEntities + 1).fill(undefined)
    this.mask = slotMaskOf(source)
    this.physics = isRemote(source) ? undefined : source
  }

  get(entity: number): Binding | undefined {
    return this.entries[entity & this.mask]?.binding
  }

  /** Replaces the bindings that its entity and its object had. */
  add(binding: Binding, options: BindOptions): void {
    const identity = this.identityOf(binding.entity) ?? binding
    this.release(binding.entity)
    this.lost.delete(identity)
    const displaced = this.release(binding.findHolder() ?? 0)
    if (displaced && this.physics) this.keepLost(displaced, this.physics.ticks)
    this.entries[binding.entity & this.mask] = {
      binding,
      options,
      identity,
      lastTick: 0,
      parent: null,
      wasHidden: false,
    }
    binding.claim()
  }

  /** No restore undoes this. */
  unbind(entity: number): void {
    this.release(entity)
    this.lost.delete(this.identityOf(entity) ?? this)
  }

  clear(): void {
    for (const entry of this.entries) if (entry) this.release(entry.binding.entity)
  }

  /** Call when an entity gets a `Transform`. */
  entityAdded(physics: Physics, entity: number): void {
    this.hasChanges ||= isRestoring(physics)
    // One that has lost its `Transform` and gets another in the usual way has no binding from here on.
    const entry = this.lost.get(getIdentity(physics, entity) ?? this)
    if (entry) entry.lastTick = physics.ticks
  }

  /** Call when an entity loses its `Transform`. */
  entityRemoved(entity: number): void {
    const entry = this.release(entity)
    if (!entry) return
    const { binding, options } = entry
    const { object, index } = binding
    this.keepLost(entry, Number.POSITIVE_INFINITY)
    const wasVisible = object.visible
    if (typeof options.onRemove === 'function') options.onRemove(entity, object, index)
    // Every replay of a spawn would leave one more kept object behind.
    else if (options.onRemove !== 'keep' || (this.physics && isRestoring(this.physics))) binding.hide()
    entry.wasHidden = wasVisible && !object.visible
  }

  /** Call after a restore. It gives each entity without a binding the one that it lost, if that object is free. */
  bringBack(physics: Physics): void {
    if (!this.hasChanges) return
    this.hasChanges = false
    for (const entity of getAllEntities(physics.world)) {
      const entry = this.get(entity) ? undefined : this.lost.get(getIdentity(physics, entity) ?? this)
      if (!entry || physics.ticks > entry.lastTick || entry.binding.findHolder() !== undefined) continue
      if (!hasComponent(physics.world, entity, physics.components.Transform)) continue
      try {
        this.resume(entry)
      } catch (thrown) {
        reportError(physics, thrown, entity)
      }
    }
  }

  private resume(entry: Entry): void {
    const { binding, options, identity, parent } = entry
    const { entity, object, index } = binding
    if (index === undefined && object.parent !== parent) {
      if (parent) parent.add(object)
      else object.removeFromParent()
    }
    if (entry.wasHidden) object.visible = true
    this.lost.delete(identity)
    this.entries[entity & this.mask] = entry
    binding.claim()
    options.onReturn?.(entity, object, index)
  }

  private identityOf(entity: number): object | undefined {
    return this.physics && getIdentity(this.physics, entity)
  }

  private release(entity: number): Entry | undefined {
    const entry = this.entries[entity & this.mask]
    if (!entry || entry.binding.entity !== entity) return undefined
    this.entries[entity & this.mask] = undefined
    entry.binding.release()
    return entry
  }

  private keepLost(entry: Entry, lastTick: number): void {
    if (!this.physics || !hasSnapshots(this.physics)) return
    this.hasChanges = true
    entry.lastTick = lastTick
    entry.parent = entry.binding.object.parent
    entry.wasHidden = false
    this.lost.set(entry.identity, entry)
  }
}
