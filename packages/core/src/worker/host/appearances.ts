import { hasComponent, observe, onAdd, onRemove } from 'bitecs'
import {
  type Component,
  defineComponent,
  getIdentity,
  installFeature,
  onDispose,
  onRestore,
  type Physics,
} from '../../api/index.js'
import { simulationOf } from '../../api/physics.js'
import { isRecord, refuse } from '../../base/checks.js'
import { IntSet } from '../../base/collections/int-set.js'
import { createScaledPose } from '../../base/math/pose.js'
import type { ValueColumn } from '../../base/store/values.js'
import type { Simulation } from '../../tick/simulation.js'
import { copyToSend } from '../errors.js'
import type { AppearanceOf, Entry, GameTypes } from '../messages.js'

/** An entity as the page knows it. */
interface Shown<Data> {
  readonly entity: number
  readonly identity: object | undefined
  readonly appearance: Data
}

/**
 * The `Appearance` component, and which entities the page has been told of. The two are compared and not kept in step,
 * so that a restore, or an entity that comes and goes unseen, needs no care.
 */
export class Appearances<Game extends GameTypes> {
  readonly component: Component<object, Partial<AppearanceOf<Game>>>
  /** By slot: 1 if the page knows the entity. */
  readonly isShown: Uint8Array
  /** The slots that the page has been told of since the poses were last written. */
  readonly newcomers: IntSet
  private readonly simulation: Simulation
  private readonly values: ValueColumn<AppearanceOf<Game>>
  private readonly shown = new Map<number, Shown<AppearanceOf<Game>>>()
  /** The slots for which the page may be out of date. */
  private readonly touched: IntSet

  constructor(private readonly physics: Physics) {
    this.simulation = simulationOf(physics)
    const { entities, slots } = this.simulation
    const { world, components } = physics
    this.isShown = new Uint8Array(entities.capacity)
    this.newcomers = new IntSet(entities.capacity)
    this.touched = new IntSet(entities.capacity)
    const touch = (entity: number): void => {
      if ((entity & slots.mask) < entities.capacity) this.touched.add(entity & slots.mask)
    }

    const { values, component } = installFeature(physics, { name: 'appearances' }, (state) => {
      const values = state.valueColumn<AppearanceOf<Game>>()
      const replace = (entity: number, value: object | undefined): void => {
        // Only that it is an object can be checked, so the game's type is taken on trust.
        values.set(entity, value as AppearanceOf<Game> | undefined)
        touch(entity)
      }
      const component = defineComponent(physics, {
        name: 'Appearance',
        live: {},
        check: (value, field): object =>
          isRecord(value) ? copyToSend(value, field) : refuse(field, 'an object', value),
        add: (entity) => replace(entity, {}),
        set: (entity, changes) => replace(entity, { ...values.get(entity), ...changes }),
        get: (entity): Partial<AppearanceOf<Game>> => copyToSend(values.get(entity) ?? {}, 'Appearance'),
        remove: (entity) => replace(entity, undefined),
      })
      return { values, component }
    })
    this.values = values
    this.component = component

    onDispose(physics, observe(world, onAdd(components.Transform), touch))
    onDispose(physics, observe(world, onRemove(components.Transform), touch))
    onRestore(physics, () => {
      for (const slot of this.shown.keys()) this.touched.add(slot)
      values.forEach((_, entity) => void touch(entity))
    })
  }

  /** Call for an entity that has moved, since bitECS tells no observer that it has entered or left a prefab. */
  noticePrefab(slot: number): void {
    const { changes, slots } = this.simulation
    const belongs = this.values.get(slots.idOf(slot)) !== undefined && !changes.isInPrefab(slot)
    if (belongs !== (this.isShown[slot] === 1)) this.touched.add(slot)
  }

  /** Adds the entries that bring the page up to date. */
  describeChanges(entries: Entry<Game>[]): void {
    const { touched } = this
    if (this.simulation.entities.isRestoring) return
    for (let i = 0; i < touched.count; i++) this.describe(touched.items[i], entries)
    touched.clear()
  }

  private describe(slot: number, entries: Entry<Game>[]): void {
    const { physics, shown } = this
    const { slots, transforms } = this.simulation
    const entity = slots.idOf(slot)
    const appearance = this.isDrawable(slot, entity) ? this.values.get(entity) : undefined
    const identity = getIdentity(physics, entity)
    const known = shown.get(slot)
    const stays = appearance && known && known.identity === identity
    if (known && !stays) entries.push({ type: 'removed', entity: known.entity })
    this.isShown[slot] = appearance ? 1 : 0
    if (!appearance) {
      shown.delete(slot)
      return
    }
    shown.set(slot, { entity, identity, appearance })
    if (!stays) {
      transforms.notice(slot)
      entries.push({ type: 'added', entity, appearance, pose: transforms.readWorld(slot, createScaledPose()) })
      this.newcomers.add(slot)
    } else if (known.appearance !== appearance) entries.push({ type: 'changed', entity, appearance })
  }

  private isDrawable(slot: number, entity: number): boolean {
    const { world, components } = this.physics
    const { entities, changes } = this.simulation
    return entities.isStaying(slot) && hasComponent(world, entity, components.Transform) && !changes.isInPrefab(slot)
  }
}
