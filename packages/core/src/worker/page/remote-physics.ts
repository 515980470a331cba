import type { ContactCallbacks, OriginShiftCallback, RenderTransformComponent } from '../../api/index.js'
import type { Views } from '../inspection.js'
import type { AppearanceOf, GameTypes } from '../messages.js'

/** Told of the entities that have an `Appearance`. Each hears one `added` and, when it goes, one `removed`. */
export interface EntityListener<Appearance> {
  /** Its `RenderTransform` is there already. */
  added?(entity: number, appearance: Appearance): void
  changed?(entity: number, appearance: Appearance): void
  /** Its `RenderTransform` is still where it was last drawn. */
  removed?(entity: number, appearance: Appearance): void
}

/**
 * The page's side of a world that runs in a worker. All callbacks run within `update`, when their tick is first drawn, in
 * the order in which things happened. Whatever registers one returns the function that removes it.
 */
export interface RemotePhysics<Game extends GameTypes = GameTypes> {
  /** Tells it from a `Physics`. */
  readonly isRemote: true
  /** It holds the entities that have an `Appearance`. */
  readonly components: { readonly RenderTransform: RenderTransformComponent }
  readonly maxEntities: number
  /** An entity's index in `RenderTransform`, as `physics.slotOf` gives it. */
  readonly slotOf: (entity: number) => number
  /** The worker's `ticks` after the tick that is being drawn. */
  readonly ticks: number
  /** How far through that tick `RenderTransform` is, from 0 to 1. */
  readonly alpha: number
  /** In a callback: whether the worker was replaying after a restore. Skip sounds then. */
  readonly isReplaying: boolean
  /** While true, no more ticks are asked for. Go on calling `update`: input is answered, and changes are drawn. */
  paused: boolean
  /** Moves the picture on by `seconds`, runs the callbacks, and asks the worker for the ticks that come next. */
  update(seconds: number): void
  /** Copies `input` to the worker at once. What is listed in `transfer` is moved instead. */
  send(input: Game['input'], transfer?: readonly object[]): void
  /** Hears what the worker gave to `send`. */
  onEvent(callback: (event: Game['event']) => void): () => void
  /** One that comes late first gets `added` for the entities that are there. */
  addEntityListener(listener: EntityListener<AppearanceOf<Game>>): () => void
  /** Hears the contacts that the worker chose with `sendContacts`. */
  addContactListener(listener: ContactCallbacks): () => void
  /** Hears each `shiftOrigin` of the worker's. Subtract the offset from the camera, and from all that is not bound. */
  onOriginShift(callback: OriginShiftCallback): () => void
  /** `undefined` if the entity is not drawn. */
  getAppearance(entity: number): AppearanceOf<Game> | undefined
  /** Tells `callback` whose `RenderTransform` has just been written: the first `count` of `entities`, which is reused. */
  onRenderTransforms(callback: (entities: Int32Array, count: number) => void): () => void
  /**
   * Visits what `forEachPart` and its like give in the worker, where it is drawn. The worker sends a list only while it is
   * being read, so it is empty for the first frames.
   */
  inspect<List extends keyof Views>(list: List, visit: (view: Readonly<Views[List]>) => void): void
  onDispose(callback: () => void): () => void
  /** Disposes the world, and then ends the worker or closes the port. Calling it again does nothing. */
  dispose(): void
}
