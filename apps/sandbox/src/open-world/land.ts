// An endless land with one road along Z. Its positions are those that no shift of the origin changes.

import { MathUtils } from 'three'

/** Metres from the middle of the road to its edge. */
export const ROAD_REACH = 4.5

/** Where the middle of the road is along X. */
export function roadAt(z: number): number {
  return 40 * Math.sin(z / 170) + 900 * Math.sin(z / 5300)
}

export function heightAt(x: number, z: number): number {
  const wild = MathUtils.smoothstep(Math.abs(x - roadAt(z)), 2 * ROAD_REACH, 50)
  const hills = 5 + 7 * Math.sin(x / 31 + z / 83) * Math.cos(z / 43) + 1.5 * Math.sin(x / 11 - z / 17)
  return 2.5 * Math.sin(z / 61) + 30 * Math.sin(z / 1900) + wild * hills
}

/** A number from 0 to 1 that is always the same for these whole numbers. */
export function noise(a: number, b: number, c: number): number {
  const mixed = Math.imul(a, 0x9e3779b1) ^ Math.imul(b, 0x85ebca6b) ^ Math.imul(c, 0xc2b2ae35)
  const stirred = Math.imul(mixed ^ (mixed >>> 15), 0x27d4eb2f)
  return ((stirred ^ (stirred >>> 13)) >>> 0) / 2 ** 32
}
