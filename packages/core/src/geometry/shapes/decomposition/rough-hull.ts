import type { Vec3 } from '../../../base/math/types.js'
import { addScaled, dot, readVector, vec3 } from '../../../base/math/vector.js'
import { boundsOfPoints } from '../point-bounds.js'
import { quickhull } from '../quickhull.js'
import type { DistanceGrid } from './distance-grid.js'
import { someSample, Triangle } from './grid-mesh.js'

const MAX_CORNERS = 64
/** A point is left out if it lies outside by less than this share of the hull's thickness. */
const SLACK = 0.004
/** Half the thickness that lets flat points have a hull. */
const FLAT_REACH = 0.002
const SAMPLE_SPACING = 0.8

/** A hull as triangles, which is all that cutting and merging need. */
export interface RoughHull {
  readonly points: number[]
  readonly indices: number[]
  readonly bounds: Float64Array
  readonly volume: number
}

const triangle = new Triangle()
const point = vec3()

/** Each point twice, moved by `from` and by `to` along `normal`. */
export function extrude(points: readonly number[], normal: Vec3, from: number, to: number): number[] {
  const both: number[] = []
  for (let at = 0; at < points.length; at += 3) {
    for (const shift of [from, to]) both.push(...addScaled(point, readVector(point, points, at), normal, shift))
  }
  return both
}

/** Undefined if the points lie in a line. */
export function roughHull(cloud: readonly number[]): RoughHull | undefined {
  if (cloud.length < 9) return undefined
  let source = cloud
  let hull = quickhull(source, MAX_CORNERS, SLACK)
  if ('flat' in hull) {
    source = extrude(cloud, hull.flat, -FLAT_REACH, FLAT_REACH)
    hull = quickhull(source, MAX_CORNERS, SLACK)
    if ('flat' in hull) return undefined
  }
  const points: number[] = []
  const indices: number[] = []
  const used: number[] = []
  let volume = 0
  for (const { corners } of hull.triangles) {
    for (const corner of corners) {
      if (!used.includes(corner)) {
        used.push(corner)
        points.push(...readVector(point, source, 3 * corner))
      }
      indices.push(used.indexOf(corner))
    }
    triangle.read(points, indices, indices.length - 3)
    volume += dot(triangle.corner, triangle.normal) / 6
  }
  return { points, indices, volume, bounds: boundsOfPoints(points) }
}

/** How far the hull's surface strays from the solid. The search ends once that exceeds `enough`. */
export function errorOf({ points, indices }: RoughHull, grid: DistanceGrid, enough = Infinity): number {
  let error = 0
  const isEnough = (sample: Vec3): boolean => {
    error = Math.max(error, grid.heightAt(sample))
    return error > enough
  }
  for (let at = 0; at < indices.length; at += 3) if (someSample(points, indices, at, SAMPLE_SPACING, isEnough)) break
  return error
}
