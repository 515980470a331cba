import type { Check } from '../../base/checks.js'
import type { Quat, Vec3 } from '../../base/math/types.js'

/**
 * How one value of a running state is laid out. A number is given by its check, and a list by the layout of its items.
 * An `entity` is 0 for none. A `point`, a `vector` and a `rotation` are in world space, so they go with a scene that is
 * loaded elsewhere. An `unordered` list is stored sorted, so that its text does not depend on the ids of entities.
 */
export type StateLayout<T> = [T] extends [boolean]
  ? 'flag'
  : [T] extends [number]
    ? 'entity' | Check<number>
    : [T] extends [Vec3]
      ? 'point' | 'vector' | 'localVector'
      : [T] extends [Quat]
        ? 'rotation' | 'localRotation'
        : [T] extends [readonly (infer Item)[]]
          ? readonly [StateLayout<Item>, 'unordered'?]
          : { readonly [Key in keyof T]-?: StateLayout<T[Key]> }

/** The layout of a value whose type is not known. */
export type AnyStateLayout =
  | 'flag'
  | 'entity'
  | 'point'
  | 'vector'
  | 'localVector'
  | 'rotation'
  | 'localRotation'
  | Check<number>
  | readonly [AnyStateLayout, 'unordered'?]
  | { readonly [key: string]: AnyStateLayout }

/**
 * What later ticks depend on in one entity's component, besides its settings: timers, its ground, whom it has hit. For a
 * component that has just been added, every value should be blank: false, zero, no turn or an empty list.
 */
export interface RunningState<State, Layout = StateLayout<State>> {
  layout: Layout
  /** Changes nothing. The result names only entities for which `isKept` is true, and must not be changed. */
  read(entity: number, isKept: (entity: number) => boolean): State
  /** Replaces the state, once all entities have their settings. It may keep `state`, or refuse it with a `PhysicsError`. */
  write(entity: number, state: State): void
}

/** A running state for code that goes by its layout. */
export type AnyRunningState = RunningState<unknown, AnyStateLayout>
