import { type HullShape, math } from '@bitphys/core'

// A hull keeps at most 256 corners, which these counts stay within.
const CYLINDER_SIDES = 64
const CAPSULE_SIDES = 18
/** On each cap, beside its pole. */
const CAP_RINGS = 6

/** A shape about the Y axis: the radii at its ends, and half the distance between them. */
export interface RoundForm {
  top: number
  bottom: number
  halfHeight: number
}

function addRing(points: number[], radius: number, y: number, sides: number): void {
  for (let side = 0; side < (radius > 0 ? sides : 1); side++) {
    const angle = (2 * Math.PI * side) / sides
    points.push(radius * math.cos(angle), y, radius * math.sin(angle))
  }
}

export function hullOfCylinder({ top, bottom, halfHeight }: RoundForm): HullShape {
  const points: number[] = []
  addRing(points, top, halfHeight, CYLINDER_SIDES)
  addRing(points, bottom, -halfHeight, CYLINDER_SIDES)
  return { type: 'hull', points }
}

/** Of two spheres. With no height and equal radii, it is one sphere. */
export function hullOfCapsule({ top, bottom, halfHeight }: RoundForm): HullShape {
  // The side touches both spheres at this latitude. If one sphere holds the other, it is at a pole.
  const sine = top === bottom ? 0 : (bottom - top) / (2 * halfHeight)
  const seam = math.asin(Math.max(-1, Math.min(1, sine)))
  const points: number[] = []
  const caps = [
    [top, 1],
    [bottom, -1],
  ]
  for (const [radius, side] of caps) {
    const span = (side * Math.PI) / 2 - seam
    // The larger cap reaches further round, so it gets more of the rings.
    const rings = Math.ceil((CAP_RINGS * Math.abs(span)) / (Math.PI / 2))
    for (let ring = 0; ring < rings; ring++) {
      const latitude = seam + (span * ring) / rings
      addRing(points, radius * math.cos(latitude), side * halfHeight + radius * math.sin(latitude), CAPSULE_SIDES)
    }
    points.push(0, side * (halfHeight + radius), 0)
  }
  return { type: 'hull', points }
}
