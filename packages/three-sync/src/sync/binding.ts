import type { Object3D } from 'three'

/**
 * What happens when a bound entity is removed or loses its `Transform`. `'remove'` detaches its object or hides its
 * instance, and `'keep'` leaves it where it was drawn. A function is called instead of either, with the index for
 * an instance.
 */
export type OnRemove = 'remove' | 'keep' | ((entity: number, object: Object3D, index?: number) => void)

/** Options for one binding, or for all of a view's. */
export interface BindOptions {
  /** Default `'remove'`. */
  onRemove?: OnRemove
}

/** The link from one entity to the thing that draws it. */
export interface Binding {
  readonly entity: number
  readonly onRemove: OnRemove
  readonly object: Object3D
  /** Which instance of `object`, if it is not all of it. */
  readonly index: number | undefined
  /** Puts the object or instance at a world pose. */
  write(pose: Float64Array): void
  /** Detaches the object, or scales the instance to nothing. */
  hide(): void
  /** Ends the binding, and leaves the object or instance where it is. */
  release(): void
}
