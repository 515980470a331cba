/** The box around x, y, z triples: min x, y, z, then max x, y, z. */
export function boundsOfPoints(points: ArrayLike<number>): Float64Array {
  const bounds = Float64Array.of(Infinity, Infinity, Infinity, -Infinity, -Infinity, -Infinity)
  for (let at = 0; at < points.length; at += 3) {
    for (let axis = 0; axis < 3; axis++) {
      const value = points[at + axis]
      if (value < bounds[axis]) bounds[axis] = value
      if (value > bounds[axis + 3]) bounds[axis + 3] = value
    }
  }
  return bounds
}

export function longestSide(bounds: Float64Array): number {
  return Math.max(bounds[3] - bounds[0], bounds[4] - bounds[1], bounds[5] - bounds[2])
}

/** The distance from the origin to the farthest of the points, once they are scaled. */
export function farthestPoint(points: ArrayLike<number>, x = 1, y = 1, z = 1): number {
  let most = 0
  for (let at = 0; at < points.length; at += 3) {
    most = Math.max(most, (points[at] * x) ** 2 + (points[at + 1] * y) ** 2 + (points[at + 2] * z) ** 2)
  }
  return Math.sqrt(most)
}
