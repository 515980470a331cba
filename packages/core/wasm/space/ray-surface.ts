// A ray on triangles. Of equally near ones the first wins, in whatever order they are tried.

import { HEIGHTFIELD_RANGE, MESH, TRIANGLE } from '../../src/kernel/space-layout'
import { MIN_CLOSING, TOUCH_DEPTH } from '../../src/kernel/tolerances'
import { least, most } from '../math'
import { Matrix, Vector } from '../vector'
import { collectCells, columnsOf, heightAt, rowsOf } from './cells'
import { forward, hit, normal, SEAM, start } from './local-ray'
import { Mesh } from './mesh'
import { normalize, Part } from './parts'
import { foundAt, foundCount, innerSweep } from './search'

/** A heightfield is searched in ever longer stretches, so that a near hit spares the rest. The first is this many cells. */
const FIRST_STRETCH: f64 = 8
const NONE = i32.MAX_VALUE

const right = changetype<Vector>(memory.data(24, 8))
const up = changetype<Vector>(memory.data(24, 8))
const scratch = changetype<Matrix>(memory.data(72, 8))
const first = changetype<Vector>(memory.data(24, 8))
const second = changetype<Vector>(memory.data(24, 8))
const face = changetype<Vector>(memory.data(24, 8))

// The ray before the surface is scaled.
const unscaledStart = changetype<Vector>(memory.data(24, 8))
const unscaledForward = changetype<Vector>(memory.data(24, 8))
const unscaledTouch = changetype<Vector>(memory.data(24, 8))

let hitTriangle = NONE

/** A corner as seen along the ray, on one of the two axes across it. */
function seen(corner: Vector, across: Vector): f64 {
  return across.times(corner.x - start.x, corner.y - start.y, corner.z - start.z)
}

/** Bit 0 is set if the ray passes outside an edge as seen from the front, and bit 1 if as seen from behind. */
function missesEdge(fromX: f64, fromY: f64, toX: f64, toY: f64): i32 {
  const inside = fromX * toY - fromY * toX
  const seam = SEAM * (abs(toX - fromX) + abs(toY - fromY))
  return i32(inside < -seam) | (i32(inside > seam) << 1)
}

/**
 * Whether the ray's line passes through a triangle. A shared corner is projected to the same bits for each of its
 * triangles, so no ray slips between them.
 */
function isInLine(corners: Matrix, isTwoSided: bool): bool {
  const aX = seen(corners.axis(0), right)
  const aY = seen(corners.axis(0), up)
  const bX = seen(corners.axis(1), right)
  const bY = seen(corners.axis(1), up)
  const cX = seen(corners.axis(2), right)
  const cY = seen(corners.axis(2), up)
  const misses = missesEdge(aX, aY, cX, cY) | missesEdge(bX, bY, aX, aY) | missesEdge(cX, cY, bX, bY)
  return (misses | (i32(!isTwoSided) << 1)) !== 3
}

function tryTriangle(index: i32, corners: Matrix, isTwoSided: bool): void {
  if (!isInLine(corners, isTwoSided)) return
  first.setDifference(corners.axis(1), corners.axis(0))
  second.setDifference(corners.axis(2), corners.axis(0))
  face.setCross(first, second)
  normalize(face)
  let height = -seen(corners.axis(0), face)
  const isBehind = height < -TOUCH_DEPTH
  if (isBehind) {
    if (!isTwoSided) return
    face.setScaled(face, -1)
    height = -height
  }
  const closing = -face.dot(forward)
  if (closing <= (height <= TOUCH_DEPTH ? MIN_CLOSING : 0)) return
  const distance = most(height / closing, 0)
  if (distance > hit.distance || (distance === hit.distance && index > hitTriangle)) return
  hitTriangle = index
  hit.distance = distance
  hit.isBehind = isBehind
  normal.copy(face)
}

function rayOnMesh(surface: Part): void {
  const mesh = changetype<Mesh>(surface.data)
  const scale = surface.size
  innerSweep.begin(mesh.tree, unscaledStart, unscaledForward, unscaledTouch, hit.distance)
  for (let index = innerSweep.next(); index >= 0; index = innerSweep.next()) {
    for (let corner = 0; corner < 3; corner++) {
      const vertex = mesh.cornerAt(3 * index + corner)
      scratch.axis(corner).set(f64(vertex.x) * scale.x, f64(vertex.y) * scale.y, f64(vertex.z) * scale.z)
    }
    tryTriangle(index, scratch, surface.isTwoSided)
    if (hitTriangle === index) innerSweep.shorten(hit.distance)
  }
}

function readSample(out: Vector, surface: Part, column: i32, row: i32): void {
  const field = surface.data
  out.set(
    (f64(column) - f64(columnsOf(field) - 1) / 2) * surface.size.x,
    heightAt(field, row * columnsOf(field) + column) * surface.size.y,
    (f64(row) - f64(rowsOf(field) - 1) / 2) * surface.size.z,
  )
}

function tryCells(surface: Part): void {
  const cellsPerRow = columnsOf(surface.data) - 1
  for (let found = 0; found < foundCount; found++) {
    const index = load<i32>(foundAt(found))
    const row = (index >> 1) / cellsPerRow
    const column = (index >> 1) - row * cellsPerRow
    readSample(scratch.axis(0), surface, column, row + (index & 1))
    readSample(scratch.axis(1), surface, column + (index & 1), row + 1)
    readSample(scratch.axis(2), surface, column + 1, row)
    tryTriangle(index, scratch, surface.isTwoSided)
  }
}

function rayOnHeightfield(surface: Part): void {
  const field = surface.data
  first.set(f64(1 - columnsOf(field)) / 2, load<f32>(field, HEIGHTFIELD_RANGE), f64(1 - rowsOf(field)) / 2)
  second.set(-first.x, load<f32>(field, HEIGHTFIELD_RANGE + 4), -first.z)
  let reached: f64 = 0
  let end = Infinity
  for (let axis = 0; axis < 3; axis++) {
    const low = first.at(axis) - unscaledTouch.at(axis) - unscaledStart.at(axis)
    const high = second.at(axis) + unscaledTouch.at(axis) - unscaledStart.at(axis)
    const speed = unscaledForward.at(axis)
    if (speed !== 0) {
      reached = most(reached, least(low / speed, high / speed))
      end = least(end, most(low / speed, high / speed))
    } else if (low > 0 || high < 0) return
  }
  for (let stretch = FIRST_STRETCH * surface.size.x; reached <= least(end, hit.distance); stretch *= 2) {
    first.copy(unscaledStart)
    first.addScaled(unscaledForward, reached)
    second.setScaled(unscaledForward, least(end - reached, stretch))
    collectCells(field, first, second, unscaledTouch)
    tryCells(surface)
    reached += stretch
  }
}

/** For a mesh, a heightfield or one triangle. */
export function rayOnSurface(surface: Part): bool {
  if (abs(forward.x) > abs(forward.y)) right.set(-forward.z, 0, forward.x)
  else right.set(0, forward.z, -forward.y)
  normalize(right)
  up.setCross(forward, right)
  hitTriangle = NONE
  if (surface.kind === TRIANGLE) {
    tryTriangle(0, changetype<Matrix>(surface.data), false)
    return hitTriangle !== NONE
  }
  const x = 1 / surface.size.x
  const y = 1 / surface.size.y
  const z = 1 / surface.size.z
  unscaledStart.set(start.x * x, start.y * y, start.z * z)
  unscaledForward.set(forward.x * x, forward.y * y, forward.z * z)
  unscaledTouch.set(TOUCH_DEPTH * x, TOUCH_DEPTH * y, TOUCH_DEPTH * z)
  if (surface.kind === MESH) rayOnMesh(surface)
  else rayOnHeightfield(surface)
  return hitTriangle !== NONE
}
