import type { Object3D } from 'three'

/** Told of a bound entity and its object, with the index for an instance. */
export type BindingCallback = (entity: number, object: Object3D, index?: number) => void

/**
 * What happens when a bound entity is removed or loses its `Transform`. `'remove'` detaches its object or hides its
 * instance, and `'keep'` leaves it where it was drawn. A function is called instead of either.
 */
export type OnRemove = 'remove' | 'keep' | BindingCallback

/** Options for one binding, or for all of a view's. */
export interface BindOptions {
  /** Default `'remove'`. */
  onRemove?: OnRemove
  /** Called when a restored snapshot has given the entity its object back, so that a pool can mark that as taken. */
  onReturn?: BindingCallback
}

/** The link from one entity to the thing that draws it. */
export interface Binding {
  readonly entity: number
  readonly object: Object3D
  /** Which instance of `object`, if it is not all of it. */
  readonly index: number | undefined
  /** The entity that the object or instance follows at present, if any. */
  findHolder(): number | undefined
  /** Begins the binding, or begins it again after `release`. */
  claim(): void
  /** Puts the object or instance at a world pose. */
  write(pose: Float64Array): void
  /** Detaches the object, or scales the instance to nothing. */
  hide(): void
  /** Ends the binding, and leaves the object or instance where it is. */
  release(): void
}
