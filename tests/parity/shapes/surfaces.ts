import type { Shape } from '@bitphys/core'
import { box, capsule, cylinder, sphere, turn } from '../context.js'

/** A square mesh about the origin that faces up, with `cells` squares a side. */
export function gridMesh(cells: number, cellSize: number, heightAt = (_x: number, _z: number) => 0): Shape {
  const vertices: number[] = []
  const indices: number[] = []
  for (let row = 0; row <= cells; row++) {
    for (let column = 0; column <= cells; column++) {
      const x = (column - cells / 2) * cellSize
      const z = (row - cells / 2) * cellSize
      vertices.push(x, heightAt(x, z), z)
      const first = row * (cells + 1) + column
      const below = first + cells + 1
      if (row < cells && column < cells) indices.push(first, below, first + 1, below, below + 1, first + 1)
    }
  }
  return { type: 'mesh', vertices, indices }
}

export function flatField(samples: number, cellSize: number): Shape {
  return {
    type: 'heightfield',
    heights: new Float32Array(samples * samples),
    columns: samples,
    rows: samples,
    cellSize,
  }
}

/** A box as a hull. */
export function boxHull(x = 0.5, y = x, z = x): Shape {
  const corners = [0, 1, 2, 3, 4, 5, 6, 7]
  return { type: 'hull', points: corners.flatMap((bits) => [bits & 1 ? x : -x, bits & 2 ? y : -y, bits & 4 ? z : -z]) }
}

const UPRIGHT = [0, 0, 0, 1]
const LYING = turn([0, 0, 1], Math.PI / 2)

/** Each convex shape with a flat side down, and its middle half a metre above that. */
export const resting = {
  box: { shape: box(), rotation: UPRIGHT },
  ball: { shape: sphere(), rotation: UPRIGHT },
  capsule: { shape: capsule(0.5, 0.5), rotation: LYING },
  cylinder: { shape: cylinder(), rotation: UPRIGHT },
  'lying cylinder': { shape: cylinder(), rotation: LYING },
  hull: { shape: boxHull(), rotation: UPRIGHT },
}
