// The triangles of a heightfield that a moving box may meet. A grid needs no tree.

import {
  HEIGHTFIELD_COLUMNS,
  HEIGHTFIELD_RANGE,
  HEIGHTFIELD_ROWS,
  HEIGHTFIELD_SAMPLES,
} from '../../src/kernel/space-layout'
import { clamp, least, most } from '../math'
import { Vector } from '../vector'
import { addFound, clearFound, direction, extents, foundCount, origin } from './search'

/** The shares of the travel between which the box is over some cells. */
@unmanaged
class Span {
  first: f64
  last: f64
}

const whole = changetype<Span>(memory.data<f64>([0, 1]))
const overRow = changetype<Span>(memory.data(16, 8))
const overCell = changetype<Span>(memory.data(16, 8))

// The box, in cells from the first sample: it moves from `start` by `travel`.
const start = changetype<Vector>(memory.data(24, 8))
let travel = changetype<Vector>(0)
let half = changetype<Vector>(0)

export function columnsOf(field: usize): i32 {
  return load<i32>(field, HEIGHTFIELD_COLUMNS)
}

export function rowsOf(field: usize): i32 {
  return load<i32>(field, HEIGHTFIELD_ROWS)
}

export function heightAt(field: usize, sample: i32): f64 {
  return load<f32>(field + 4 * sample, HEIGHTFIELD_SAMPLES)
}

/** Sets `out` to the part of `span` in which the box is over the cells numbered `cell` along an axis. */
function narrow(out: Span, span: Span, axis: i32, cell: f64): void {
  out.first = span.first
  out.last = span.last
  if (travel.at(axis) === 0) return
  const low = (cell - half.at(axis) - start.at(axis)) / travel.at(axis)
  const high = (cell + 1 + half.at(axis) - start.at(axis)) / travel.at(axis)
  out.first = most(span.first, least(low, high))
  out.last = least(span.last, most(low, high))
}

function lowest(axis: i32, span: Span): f64 {
  return start.at(axis) + travel.at(axis) * (travel.at(axis) < 0 ? span.last : span.first) - half.at(axis)
}

function highest(axis: i32, span: Span): f64 {
  return start.at(axis) + travel.at(axis) * (travel.at(axis) < 0 ? span.first : span.last) + half.at(axis)
}

function firstCell(axis: i32, span: Span, samples: i32): i32 {
  return i32(clamp(lowest(axis, span), 0, samples))
}

function lastCell(axis: i32, span: Span, samples: i32): i32 {
  return i32(floor(clamp(highest(axis, span), -1, samples - 2)))
}

/** Finds them in rising order, for a box that moves from `from` by `by`, in the space of the heightfield's data. */
export function collectCells(field: usize, from: Vector, by: Vector, halfSize: Vector): void {
  const columns = columnsOf(field)
  const rows = rowsOf(field)
  const minHeight = f64(load<f32>(field, HEIGHTFIELD_RANGE))
  const maxHeight = f64(load<f32>(field, HEIGHTFIELD_RANGE + 4))
  start.set(from.x + f64(columns - 1) / 2, from.y, from.z + f64(rows - 1) / 2)
  travel = by
  half = halfSize
  clearFound()
  for (let row = firstCell(2, whole, rows), lastRow = lastCell(2, whole, rows); row <= lastRow; row++) {
    narrow(overRow, whole, 2, row)
    if (lowest(1, overRow) > maxHeight || highest(1, overRow) < minHeight) continue
    const lastColumn = lastCell(0, overRow, columns)
    for (let column = firstCell(0, overRow, columns); column <= lastColumn; column++) {
      narrow(overCell, overRow, 0, column)
      const bottom = lowest(1, overCell)
      const top = highest(1, overCell)
      const sample = row * columns + column
      const diagonalLow = min(heightAt(field, sample + 1), heightAt(field, sample + columns))
      const diagonalHigh = max(heightAt(field, sample + 1), heightAt(field, sample + columns))
      for (let second = 0; second < 2; second++) {
        const corner = heightAt(field, sample + second * (columns + 1))
        if ((corner > top && diagonalLow > top) || (corner < bottom && diagonalHigh < bottom)) continue
        addFound(2 * (sample - row) + second, 0)
      }
    }
  }
}

/** For a box of half size `EXTENTS` that moves from `ORIGIN` by `DIRECTION`. Returns how many it has found. */
export function findCells(field: usize): i32 {
  collectCells(field, origin, direction, extents)
  return foundCount
}
