import { Callbacks } from '../base/callbacks.js'
import * as check from '../base/checks.js'
import type { StateStore } from '../base/store/state-store.js'
import { VersionedSet, VersionedValueColumn } from '../base/store/versioned.js'
import type { FeatureKey } from '../tick/features.js'
import { type Physics, simulationOf } from './physics.js'

/** Makes the homes of a feature's state. Whatever a later tick depends on belongs in one of these. */
export type FeatureState = Pick<
  StateStore,
  'column' | 'rows' | 'idPool' | 'intSet' | 'intList' | 'scalar' | 'value' | 'valueColumn' | 'map' | 'multimap'
>

/** The store, with the homes that take entities made for their ids. */
function withVersions(store: StateStore): FeatureState {
  const { capacity, entityIds, slots } = store
  return {
    column: (Type, width, ids) => store.column(Type, width, ids),
    rows: (ints, floats) => store.rows(ints, floats),
    idPool: () => store.idPool(),
    intSet: () => store.add(new VersionedSet(capacity, slots.mask)),
    intList: () => store.intList(),
    scalar: (initial) => store.scalar(initial),
    value: (initial) => store.value(initial),
    valueColumn: (ids) => (ids ? store.valueColumn(ids) : store.add(new VersionedValueColumn(entityIds, slots.mask))),
    map: () => store.map(),
    multimap: () => store.multimap(),
  }
}

/** Calls `create` the first time that it is asked for `key` on this physics, and returns that result ever after. */
export function installFeature<T extends object>(
  physics: Physics,
  key: FeatureKey<T>,
  create: (state: FeatureState) => T,
): T {
  const { features } = simulationOf(physics)
  if (!check.isRecord(key)) check.refuse('installFeature: key', 'an object such as { name }', key)
  check.callback(create, 'installFeature: create')
  return features.install(key, (store) => create(store.slots.hasVersions ? withVersions(store) : store))
}

/** What `installFeature` made for `key`, if it has been called. */
export function findFeature<T extends object>(physics: Physics, key: FeatureKey<T>): T | undefined {
  return simulationOf(physics).features.find(key)
}

/**
 * A list of the game's callbacks for one of a feature's events. `name` is the function that registers them, for messages.
 * If one throws, the error names `entityOf(event)`, and reaches `onError` when the frame has finished.
 */
export function createCallbacks<Event, Result = void>(
  physics: Physics,
  name: string,
  entityOf?: (event: Event) => number,
): Callbacks<Event, void, Result> {
  const { faults, store } = simulationOf(physics)
  return new Callbacks(name, faults, store, entityOf)
}
