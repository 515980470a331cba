import { ANY_DOUBLE } from '../base/math/double.js'

declare const performance: { now(): number }

/** Seconds since some fixed moment. */
export function now(): number {
  return performance.now() / 1000
}

/** What a world holds, and what its last frame cost. */
export interface PhysicsStats {
  /** The backend's name. */
  backend: string
  /** The bodies in the engine, as the engine counts them. */
  bodies: number
  /** The bodies that were awake in the last tick and have not fallen asleep. */
  awakeBodies: number
  /** The pairs of colliders that touch. */
  contacts: number
  /** The shapes in the engine. Equal ones count once. */
  shapes: number
  /** Bytes that are allocated in the engine's heap. */
  heapBytes: number
  /** How many threads take a step, the calling one included. */
  threads: number
  /** The slices of the last tick. */
  slices: number
  /** The ticks of the last frame. */
  ticks: number
  /** The seconds of the last frame that went to the engine's steps. */
  stepTime: number
  /** The seconds that went to the rest of it, the game's systems and callbacks included. */
  syncTime: number
}

export class FrameMeter {
  slices = 1
  ticks = 0
  stepTime = ANY_DOUBLE
  frameTime = ANY_DOUBLE
  private start = ANY_DOUBLE

  constructor() {
    this.begin()
  }

  begin(): void {
    this.ticks = 0
    this.stepTime = 0
    this.frameTime = 0
    this.start = now()
  }

  end(): void {
    this.frameTime = now() - this.start
  }
}
