import type { math, Shape, ShapeInput } from '../api/index.js'
import type { RagdollDefinition } from '../features/ragdolls/definition.js'

/** Turns the indices of a scene into what they stand for. Each refuses a bad one with an error that names `field`. */
export interface SceneReader {
  /** Where the scene is being put. */
  readonly pose: Readonly<math.Pose>
  /** Checks the index of a node. Its entity does not exist yet. */
  node(value: unknown, field: string): number
  shape(value: unknown, field: string): Shape
  ragdoll(value: unknown, field: string): RagdollDefinition
}

/** Gives the indices by which a scene names things. Equal shapes, and equal definitions, are stored once. */
export interface SceneWriter {
  /** `null` for an entity that is not being saved. */
  node(entity: number): number | null
  shape(shape: ShapeInput): number
  ragdoll(definition: RagdollDefinition): number
}

/** Gives a node's entity its component. `entities` has the entity of every node, by index. */
export type ComponentLoader = (entity: number, entities: readonly number[]) => void

/** How one component is read from a scene and written to one. */
export interface SceneCodec {
  /** Its key in a node's `components`. */
  name: string
  /** The bitECS component. `write` is called for each entity that has it. */
  component: object
  /** The settings that `write` leaves out. With them, a network state passes `read` only the settings that change. */
  defaults?: object
  /** Checks what the file holds, before any entity is made, and throws if that is bad. */
  read(stored: unknown, reader: SceneReader): ComponentLoader
  /** Returns what JSON can hold, or `undefined` to leave the component out. */
  write(entity: number, writer: SceneWriter): unknown
}
