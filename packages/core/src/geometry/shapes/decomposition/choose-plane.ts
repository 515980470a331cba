import type { Vec3 } from '../../../base/math/types.js'
import {
  addScaled,
  cross,
  dot,
  length,
  normalize,
  readVector,
  scale,
  subtract,
  vec3,
} from '../../../base/math/vector.js'
import { mix } from '../hashing.js'
import type { DistanceGrid } from './distance-grid.js'
import { Triangle } from './grid-mesh.js'
import type { RoughHull } from './rough-hull.js'

/** A point this near to a plane lies in it. */
export const IN_PLANE = 0.1

const SURFACE_SAMPLES = 128
/** Pairs of points that are tried, and how many chords among them are enough. */
const MAX_PAIRS = 2000
const MAX_CHORDS = 160
const CHORD_STEPS = 8
/** What the grid may read on the surface itself. */
const SURFACE_HEIGHT = 0.55
/** How many triangles suggest planes. */
const SUGGESTIONS = 40
/** A plane that held the whole surface would count this much more. Cuts along large faces keep floors flat. */
const FACE_BONUS = 3

/** The points whose product with the unit `normal` is `level`. What lies in it counts as behind it. */
export interface Plane {
  readonly normal: Vec3
  readonly level: number
}

interface Sample {
  readonly point: Vec3
  /** Where its triangle's indices begin, or -1 for a corner of the hull. */
  readonly at: number
}

/** A line between two samples that passes through air, and by how much. */
interface Chord {
  readonly from: number
  readonly to: number
  readonly weight: number
}

const triangle = new Triangle()
const point = vec3()
const line = vec3()

/** A number from 0 to 1 that depends only on its two seeds. */
function random(index: number, use: number): number {
  return (mix(mix(mix(use, index), use), 0) >>> 0) / 2 ** 32
}

/** Points that are spread evenly by area. */
function sampleSurface(vertices: readonly number[], indices: readonly number[]): Sample[] {
  const areaAt = (at: number): number => length(triangle.read(vertices, indices, at).normal)
  let total = 0
  for (let at = 0; at < indices.length; at += 3) total += areaAt(at)
  const samples: Sample[] = []
  for (let at = 0, passed = 0; at < indices.length; at += 3) {
    passed += areaAt(at)
    while (((samples.length + random(samples.length, 1)) * total) / SURFACE_SAMPLES < passed) {
      const down = Math.sqrt(random(samples.length, 2))
      const across = down * random(samples.length, 3)
      const sample = addScaled(vec3(), triangle.corner, triangle.first, down - across)
      samples.push({ point: addScaled(sample, sample, triangle.second, across), at })
    }
  }
  return samples
}

function findChords(samples: readonly Sample[], grid: DistanceGrid): Chord[] {
  const chords: Chord[] = []
  for (let pair = 0; pair < MAX_PAIRS && chords.length < MAX_CHORDS; pair++) {
    const from = pair % samples.length
    const to = Math.floor(random(pair, 4) * samples.length)
    subtract(line, samples[to].point, samples[from].point)
    let weight = 0
    for (let step = 1; step < CHORD_STEPS; step++) {
      addScaled(point, samples[from].point, line, step / CHORD_STEPS)
      weight += Math.max(0, grid.heightAt(point) - SURFACE_HEIGHT)
    }
    if (weight > 0) chords.push({ from, to, weight })
  }
  return chords
}

/**
 * Where to cut a concave piece. A chord between two of its points that passes through air shows that they cannot share a
 * hull, so the best plane is the one that parts the most chords. The planes tried are those of its faces, those that
 * stand on its edges, and those across an axis at its vertices.
 */
export function choosePlane(
  vertices: readonly number[],
  indices: readonly number[],
  { points, bounds }: RoughHull,
  grid: DistanceGrid,
): Plane {
  const samples = sampleSurface(vertices, indices)
  for (let at = 0; at < points.length; at += 3) samples.push({ point: readVector(vec3(), points, at), at: -1 })
  const chords = findChords(samples, grid)

  // If no plane parts a chord, the longest side is halved.
  const sides = [0, 1, 2].map((axis) => bounds[axis + 3] - bounds[axis])
  const longest = sides.indexOf(Math.max(...sides))
  let best: Plane = { normal: unit(longest), level: bounds[longest] + sides[longest] / 2 }
  let bestScore = 0
  const heights = new Float64Array(samples.length)
  /** 1 for a sample whose whole triangle lies in the plane. */
  const flush = new Uint8Array(samples.length)
  const consider = (normal: Vec3, through: Vec3): void => {
    if (!(normalize(normal) > 0)) return
    const level = dot(normal, through)
    let inPlane = 0
    for (let index = 0; index < samples.length; index++) {
      const { point: sample, at } = samples[index]
      heights[index] = dot(normal, sample) - level
      let isFlush = at >= 0 && Math.abs(heights[index]) <= IN_PLANE
      for (let corner = 0; corner < 3 && isFlush; corner++) {
        isFlush = Math.abs(dot(normal, readVector(point, vertices, 3 * indices[at + corner])) - level) <= IN_PLANE
      }
      flush[index] = isFlush ? 1 : 0
      inPlane += flush[index]
    }
    // A face in the plane may belong with either side.
    for (let sign = 1; sign >= (inPlane > 0 ? -1 : 1); sign -= 2) {
      let score = 0
      for (const { from, to, weight } of chords) {
        const front = sign * heights[from] > IN_PLANE ? from : to
        const back = from + to - front
        if (sign * heights[front] > IN_PLANE && (flush[back] || sign * heights[back] < -IN_PLANE)) score += weight
      }
      score *= 1 + (FACE_BONUS * inPlane) / SURFACE_SAMPLES
      if (score <= bestScore) continue
      bestScore = score
      best = { normal: scale(vec3(), normal, sign), level: sign * level }
    }
  }

  const ends = new Set(chords.flatMap(({ from, to }) => [samples[to].at, samples[from].at]))
  for (const at of [...ends].filter((end) => end >= 0).slice(0, SUGGESTIONS)) {
    for (let turn = 0; turn < 3; turn++) {
      const { corner, first, normal } = triangle.read(vertices, indices, at, turn)
      consider(cross(line, first, normal), corner)
      consider(unit(turn), corner)
    }
    consider(triangle.normal, triangle.corner)
  }
  return best
}

function unit(axis: number): Vec3 {
  const vector = vec3()
  vector[axis] = 1
  return vector
}
