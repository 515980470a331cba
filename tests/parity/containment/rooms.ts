import type { Shape } from '@bitphys/core'
import { BoxGeometry, Quaternion, Vector3 } from 'three'

export const ROOM_KINDS = ['mesh', 'one-sided mesh', 'panels', 'heightfields', 'boxes'] as const
export type RoomKind = (typeof ROOM_KINDS)[number]

export interface Wall {
  shape: Shape
  position: Vector3
  rotation: Quaternion
}

/** A closed cube about the origin. */
export interface Room {
  walls: Wall[]
  contains(point: Vector3): boolean
}

/** The highest bump of a heightfield, as a share of the room's half width. */
export const BUMP_SHARE = 0.1
/** A heightfield has this many samples a side, and reaches beyond the corners by this factor. */
const SAMPLES = 4
const OVERHANG = 1.2
/** Metres. */
const BOX_HALF_THICKNESS = 0.001

const UP = new Vector3(0, 1, 0)
const INWARD = [0, 1, 2].flatMap((axis) => [1, -1].map((sign) => new Vector3().setComponent(axis, sign)))

/** Six walls, each given as a floor. */
function sixWalls(distance: number, shapeOf: (side: number) => Shape): Wall[] {
  return INWARD.map((inward, side) => ({
    shape: shapeOf(side),
    position: inward.clone().multiplyScalar(-distance),
    rotation: new Quaternion().setFromUnitVectors(UP, inward),
  }))
}

function heightAt(heights: number[], cellSize: number, { x, z }: Vector3): number {
  const [u, v] = [x, z].map((value) => value / cellSize + (SAMPLES - 1) / 2)
  const [column, row] = [u, v].map((value) => Math.min(Math.max(Math.floor(value), 0), SAMPLES - 2))
  const [across, down, first] = [u - column, v - row, row * SAMPLES + column]
  const [right, below] = [heights[first + 1], heights[first + SAMPLES]]
  return across + down <= 1
    ? heights[first] * (1 - across - down) + right * across + below * down
    : heights[first + SAMPLES + 1] * (across + down - 1) + right * (1 - down) + below * (1 - across)
}

function bumpyRoom(half: number, random: () => number): Room {
  const cellSize = (2 * half * OVERHANG) / (SAMPLES - 1)
  const fields = INWARD.map(() => Array.from({ length: SAMPLES ** 2 }, () => (2 * random() - 1) * half * BUMP_SHARE))
  const grid = { type: 'heightfield', columns: SAMPLES, rows: SAMPLES, cellSize } as const
  const walls = sixWalls(half, (side) => ({ ...grid, heights: fields[side] }))
  const turnsBack = walls.map(({ rotation }) => rotation.clone().invert())
  const local = new Vector3()
  const isAbove = (point: Vector3, side: number) => {
    local.subVectors(point, walls[side].position).applyQuaternion(turnsBack[side])
    return local.y > half * BUMP_SHARE || local.y > heightAt(fields[side], cellSize, local)
  }
  return { walls, contains: (point) => walls.every((_, side) => isAbove(point, side)) }
}

function flatWalls(kind: RoomKind, half: number): Wall[] {
  if (kind === 'boxes') {
    const halfExtents = [half * OVERHANG, BOX_HALF_THICKNESS, half * OVERHANG]
    return sixWalls(half + BOX_HALF_THICKNESS, () => ({ type: 'box', halfExtents }))
  }
  if (kind === 'panels') {
    // They only meet at their edges, and every other one faces out.
    const vertices = [-half, 0, -half, half, 0, -half, -half, 0, half, half, 0, half]
    return sixWalls(half, (side) => ({
      type: 'mesh',
      vertices,
      indices: side % 2 ? [0, 2, 1, 2, 3, 1] : [0, 1, 2, 2, 1, 3],
    }))
  }
  // A box faces out, unless it is mirrored.
  const isOneSided = kind === 'one-sided mesh'
  const cube = new BoxGeometry(2 * half, 2 * half, 2 * half, 2, 2, 2).scale(isOneSided ? -1 : 1, 1, 1)
  const [vertices, indices] = [cube.attributes.position.array, cube.index?.array ?? []]
  const shape: Shape = { type: 'mesh', vertices, indices, sides: isOneSided ? 'front' : 'both' }
  return [{ shape, position: new Vector3(), rotation: new Quaternion() }]
}

export function createRoom(kind: RoomKind, half: number, random: () => number): Room {
  if (kind === 'heightfields') return bumpyRoom(half, random)
  const contains = ({ x, y, z }: Vector3) => Math.max(Math.abs(x), Math.abs(y), Math.abs(z)) < half
  return { walls: flatWalls(kind, half), contains }
}
