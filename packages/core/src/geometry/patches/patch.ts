import { IntList } from '../../base/collections/int-list.js'
import type { Vec3, Vec3Like } from '../../base/math/types.js'
import { addScaled, dot, normalize, readVector, scale, subtract, vec3, writeVector } from '../../base/math/vector.js'
import { closestPoints } from '../distance/closest.js'
import { perpendiculars } from '../distance/directions.js'
import { Placed } from '../placed.js'
import { isSurface } from '../shapes/geometry.js'
import { collectTrianglesNear } from '../surface-query.js'
import { createTouch } from '../touch.js'
import { clipFeatures } from './feature-clip.js'
import { type Frame, findFeature } from './features.js'
import { GAP, HEIGHT, Outline, STRIDE } from './outline.js'
import { MAX_PATCH_POINTS, PatchRegion } from './patch-region.js'

/** Where two shapes face each other. */
export interface Patch {
  /** How many points there are, from 1 to 8. They span the patch, and the deepest is among them. */
  count: number
  /** x, y, z for each, on B. */
  points: Float64Array
  /** For each, the distance to A along the normal, in metres: negative where they overlap. */
  gaps: Float64Array
  /** The middle of the patch, midway between the surfaces. */
  centroid: Vec3
}

/** A patch for {@link contactPatch} to fill, any number of times. */
export function createPatch(): Patch {
  return {
    count: 0,
    points: new Float64Array(3 * MAX_PATCH_POINTS),
    gaps: new Float64Array(MAX_PATCH_POINTS),
    centroid: vec3(),
  }
}

/** Metres. Shapes that are farther apart may have no patch. */
const RANGE = 0.1
/** Metres. Keeps a level face whole when the band is zero. */
const MIN_BAND = 1e-6
/** The cosine with the normal below which a triangle is a wall or faces away. */
const MIN_FACING = 0.1
/** Metres. A piece that is this much deeper than the shapes overlap lies beside the shape or above it. */
const OVERHANG = 0.01
/** Metres. A point that is this much nearer than all of the patch belongs in it. */
const MISSED = 5e-4

const frame: Frame = { origin: vec3(), right: vec3(), up: vec3(), normal: vec3() }
const upper = new Outline()
const lower = new Outline()
const piece = new Outline()
/** Every piece, one after the other, and where each ends. */
const pieces = new Outline()
const pieceEnds = new IntList()
const region = new PatchRegion()
const triangles = new IntList()
const triangle = new Placed()
const touch = createTouch()
const point = vec3()
const bandLimit = Float64Array.of(0, 0, 1, 0)

function addPiece(shape: Placed): void {
  findFeature(shape, 1, frame, lower)
  clipFeatures(upper, lower, piece)
  if (piece.end === 0) return
  for (let at = 0; at < piece.end; at += STRIDE) pieces.copy(piece.values, at)
  pieceEnds.push(pieces.end)
}

/** On a faceted or curved side, the nearest point may lie just beside the faces that were clipped. */
function addMissedPoint(convex: Placed, other: Placed): void {
  let lowest = Infinity
  let highest = -Infinity
  for (let at = HEIGHT; at < upper.end; at += STRIDE) lowest = Math.min(lowest, upper.values[at])
  for (let at = HEIGHT; at < lower.end; at += STRIDE) highest = Math.max(highest, lower.values[at])
  const nearer = leastGapOf(0) - MISSED
  if (lowest - highest > nearer || !closestPoints(convex, other, nearer, touch)) return
  subtract(point, touch.point, frame.origin)
  const at = pieces.extend()
  pieces.values[at] = dot(point, frame.right)
  pieces.values[at + 1] = dot(point, frame.up)
  pieces.values[at + HEIGHT] = dot(point, frame.normal)
  pieces.values[at + GAP] = touch.distance
  pieceEnds.push(pieces.end)
}

function findPieces(convex: Placed, other: Placed): void {
  pieces.end = 0
  pieceEnds.clear()
  findFeature(convex, -1, frame, upper)
  const { geometry } = other
  if (!isSurface(geometry)) {
    addPiece(other)
    if (pieceEnds.count > 0) addMissedPoint(convex, other)
    return
  }
  triangles.clear()
  collectTrianglesNear(other, convex, RANGE, triangles)
  for (let at = 0; at < triangles.count; at++) {
    triangle.setTriangle(other, triangles.items[at])
    const { triangleNormal, position } = triangle
    const isBehind = geometry.isTwoSided && dot(triangleNormal, subtract(point, convex.position, position)) < 0
    if (dot(triangleNormal, frame.normal) * (isBehind ? -1 : 1) > MIN_FACING) addPiece(triangle)
  }
}

function pieceStart(index: number): number {
  return index === 0 ? 0 : pieceEnds.items[index - 1]
}

function leastGapOf(index: number): number {
  let least = Infinity
  for (let at = pieceStart(index); at < pieceEnds.items[index]; at += STRIDE)
    least = Math.min(least, pieces.values[at + GAP])
  return least
}

/** The least gap of the pieces that are nowhere deeper than `floor`. */
function leastGapAbove(floor: number): number {
  let least = Infinity
  for (let index = 0; index < pieceEnds.count; index++) {
    const gap = leastGapOf(index)
    if (gap >= floor && gap < least) least = gap
  }
  return least
}

/** The least gap, leaving out a step or a shelf that the shape only brushes but that lies over its lowest face. */
function leastTrueGap(convex: Placed, other: Placed): number {
  const least = leastGapAbove(-Infinity)
  if (least > -OVERHANG || leastGapAbove(least + OVERHANG) === Infinity) return least
  const overlap = closestPoints(convex, other, 0, touch) ? touch.distance : 0
  const above = leastGapAbove(overlap - OVERHANG)
  return above < Infinity ? above : least
}

/** The point of `values` at `at`, `share` of the way across its gap. */
function toWorld(out: Vec3, values: Float64Array, at: number, share: number): Vec3 {
  addScaled(out, frame.origin, frame.right, values[at])
  addScaled(out, out, frame.up, values[at + 1])
  return addScaled(out, out, frame.normal, values[at + HEIGHT] + share * values[at + GAP])
}

function nearestPoint(a: Placed, b: Placed, out: Patch): boolean {
  out.count = 0
  if (!closestPoints(a, b, RANGE, touch)) return false
  out.count = 1
  writeVector(out.points, 0, touch.point)
  out.gaps[0] = touch.distance
  addScaled(out.centroid, touch.point, touch.normal, touch.distance / 2)
  return true
}

/** Fills `frame` and `region`. Returns false if no sides face each other. */
function findRegion(a: Placed, b: Placed, normal: Vec3Like, band: number): boolean {
  if (a.isSurface && b.isSurface) return false
  const convex = a.isSurface ? b : a
  const other = a.isSurface ? a : b
  readVector(frame.origin, convex.position)
  normalize(scale(frame.normal, normal, a.isSurface ? -1 : 1))
  perpendiculars(frame.right, frame.up, frame.normal)
  findPieces(convex, other)
  if (pieceEnds.count === 0) return false

  const least = leastTrueGap(convex, other)
  bandLimit[3] = least + Math.max(band, MIN_BAND)
  region.clear()
  for (let index = 0; index < pieceEnds.count; index++) {
    if (leastGapOf(index) < least) continue
    piece.load(pieces.values, pieceStart(index), pieceEnds.items[index]).clip(bandLimit)
    region.add(piece)
  }
  if (region.points.end === 0) return false
  region.findCentroid()
  return true
}

/**
 * Where two shapes face each other along `normal`, which points from B toward A: the part of their facing sides that is
 * within `band` metres of the least gap. Where no sides face each other it is their nearest point, or else, if they
 * are more than 10 cm apart, the result is false.
 */
export function contactPatch(a: Placed, b: Placed, normal: Vec3Like, band: number, out: Patch): boolean {
  if (!findRegion(a, b, normal, band)) return nearestPoint(a, b, out)
  region.choosePoints()
  const { values } = region.points
  out.count = region.chosen.count
  for (let index = 0; index < out.count; index++) {
    const at = region.chosen.items[index]
    writeVector(out.points, 3 * index, toWorld(point, values, at, a.isSurface ? 1 : 0))
    out.gaps[index] = values[at + GAP]
  }
  toWorld(out.centroid, region.centroid, 0, 0.5)
  return true
}

/** As {@link contactPatch}, but only the `centroid` of `out` can be relied on. */
export function contactCentroid(a: Placed, b: Placed, normal: Vec3Like, band: number, out: Patch): boolean {
  if (!findRegion(a, b, normal, band)) return nearestPoint(a, b, out)
  toWorld(out.centroid, region.centroid, 0, 0.5)
  return true
}
