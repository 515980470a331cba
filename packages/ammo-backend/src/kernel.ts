import { base64 } from '../engine/kernel.js'

/** Wasm takes a boolean as an argument, and returns it as 1 or 0. */
type Flag = 0 | 1

/**
 * The exports of wasm/index.ts. They take records and lists by their addresses in bytes, and fractions from the heap's
 * `argumentsAt`, since V8 would allocate for each one that is passed.
 */
export interface Kernel {
  /** Records the points of a new manifold between the parts `a` and `b`. */
  cacheManifold(manifold: number, a: number, b: number): void
  /** Whether the parts have the same relative pose as when the manifold was made. */
  isCacheValid(manifold: number, a: number, b: number): Flag
  /** Moves the manifold's points to where the parts have carried them. */
  refreshManifold(manifold: number, a: number, b: number): void
  /** Each point of an old manifold leaves its impulse to the nearest of a new one, so that the sum is kept. */
  passImpulses(from: number, to: number): void

  /** Fills a `btSolverBody` from a body's record, but for what forces add. The lowest three bits are the locked axes. */
  writeSolverBody(item: number, body: number, isDynamic: Flag, lockedMoves: number, lockedTurns: number): void
  /** Writes a manifold's rows, a contact row for each point. `a` and `b` are indices into `bodies`. */
  addRows(
    manifold: number,
    partA: number,
    partB: number,
    bodies: number,
    a: number,
    b: number,
    contacts: number,
    firstContact: number,
    nextFriction: number,
    nextOverlap: number,
    hasTwoTangents: Flag,
  ): number
  /** Leaves the rows' impulses with their points, for the next step to start from. */
  keepImpulses(contacts: number, contactCount: number, frictions: number, frictionCount: number): void
}

let compiled: Promise<WebAssembly.Module> | undefined

export function compileKernel(): Promise<WebAssembly.Module> {
  compiled ??= WebAssembly.compile(Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0)))
  return compiled
}
