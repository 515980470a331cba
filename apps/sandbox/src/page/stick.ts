import type { Stick } from '../stage/scene.js'

/** The share of a stick's radius that does nothing. */
const DEAD_ZONE = 0.25
/** Gives each of the eight directions an equal angle. */
const MIN_SHARE = Math.sin(Math.PI / 8)

/** The keys that a stick holds when it is pushed this far from its middle, in radii. */
export function keysOfStick(stick: Stick, right: number, down: number): string[] {
  const length = Math.hypot(right, down)
  if (length < DEAD_ZONE) return []
  const along = (push: number, less: string, more: string): string[] =>
    Math.abs(push) < MIN_SHARE * length ? [] : [push < 0 ? less : more]
  return [...along(right, stick.left, stick.right), ...along(down, stick.up, stick.down)]
}
