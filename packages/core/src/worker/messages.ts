// What the page and the worker say to each other. The page keeps the time: it asks for ticks, and gets a frame for each.

import type { ScaledPose } from '../base/math/pose.js'
import type { Vec3 } from '../base/math/types.js'
import { IMPACT_SIZE } from '../state/contacts/contact.js'
import type { PackedError } from './errors.js'
import type { Inspection, ListName } from './inspection.js'

/** The types of what a game sends across. Declare them once, and name them on both sides. */
export interface GameTypes {
  /** From the page to the worker, at the start. */
  data?: unknown
  /** From the page to the worker. */
  input?: unknown
  /** From the worker to the page. */
  event?: unknown
  /** How to draw an entity. */
  appearance?: object
}

export type AppearanceOf<Game extends GameTypes> = NonNullable<Game['appearance']>

// Rows name an entity by its slot, which single precision holds exactly.

/** A placement is a slot and a scaled pose. The entity is there from this frame on. */
export const PLACEMENT_STRIDE = 11

/** A motion is a slot, a carrier, the pose at the end of the tick, and what to add to its numbers for that at the start. */
export const MOTION_STRIDE = 16
/** A slot with an earlier row, in whose frame the poses are. Without one it is 0, or else `SLERP` for a fast turn. */
export const MOTION_CARRIER = 1
export const SLERP = -1
export const MOTION_END = 2
export const MOTION_BACK = 9

/** A scaling is a slot and two scales. The entity has a motion too. */
export const SCALING_STRIDE = 7
export const SCALING_FROM = 1
export const SCALING_TO = 4

/** A contact is an impact, and then these. */
export const CONTACT_EVENT = IMPACT_SIZE
export const CONTACT_ENTITIES = IMPACT_SIZE + 1
export const CONTACT_LAYER = IMPACT_SIZE + 5
export const CONTACT_FLAGS = IMPACT_SIZE + 6
export const CONTACT_STRIDE = IMPACT_SIZE + 7
export const CONTACT_EVENTS = ['added', 'persisted', 'removed'] as const
export const OTHER_REMOVED = 1
export const RESUMED = 2
export const SENSOR = 4

/** One thing that happened. */
export type Entry<Game extends GameTypes> =
  | { type: 'added'; entity: number; appearance: AppearanceOf<Game>; pose: ScaledPose }
  | { type: 'changed'; entity: number; appearance: AppearanceOf<Game> }
  | { type: 'removed'; entity: number }
  | { type: 'event'; event: Game['event'] }
  | { type: 'shift'; offset: Vec3; isRestore: boolean }
  /** The next `count` rows of the frame's contacts. */
  | { type: 'contacts'; count: number }
  /** What `isReplaying` is for the entries that follow. It is false when a frame begins. */
  | { type: 'replay'; isReplaying: boolean }

/** One tick, or what has changed in a pause, when `start` equals `end`. */
export interface Frame<Game extends GameTypes> {
  bitphys: 'frame'
  /** Seconds of the worker's ticks. No restore takes them back. */
  start: number
  end: number
  ticks: number
  entries: Entry<Game>[]
  /** The names that `contacts` refers to. */
  layers: string[]
  /** It holds the four arrays, and goes back to the worker once it has been drawn. */
  buffer: ArrayBuffer
  contacts: Float64Array
  placements: Float32Array
  motions: Float32Array
  scalings: Float32Array
  inspection: Inspection | undefined
}

/** The fixed options of the worker's world. */
export interface Ready {
  bitphys: 'ready'
  maxEntities: number
  maxFrameTime: number
  /** The bits of an entity's id that are its slot. */
  slotMask: number
}

/** Asks for the ticks up to `time`. */
export interface Advance {
  bitphys: 'advance'
  time: number
  /** Also asks for a frame without a tick after them. */
  poll: boolean
  /** Those of frames that are over. */
  buffers: ArrayBuffer[]
  /** What the debug view reads. */
  lists: ListName[]
}

export type ToPage<Game extends GameTypes> =
  /** The worker is listening. Either side may begin to listen first, and what is sent before that is lost. */
  | { bitphys: 'hello' }
  | Ready
  | Frame<Game>
  | { bitphys: 'error'; error: PackedError }
  /** The world has been disposed. */
  | { bitphys: 'ended' }

export type ToWorker<Game extends GameTypes> =
  | { bitphys: 'start'; data: Game['data'] }
  | { bitphys: 'input'; input: Game['input'] }
  | Advance
  | { bitphys: 'dispose' }
