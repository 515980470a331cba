import { type DestructibleSettings, installDestructibles, type RigidbodySettings } from '@bitphys/core'
import { addComponent } from 'bitecs'
import { box, type Context, type Spawn } from '../../context.js'

export interface Masonry extends Spawn {
  /** Metres along the side of a brick. */
  size?: number
  brick?: RigidbodySettings
  settings?: DestructibleSettings
  /** Metres by which each brick is larger than its place. */
  swell?: number
}

/**
 * A destructible of cubes in the plane z = 0, drawn as rows from the top down, with `#` for a brick. Its entity is at the
 * middle of that picture, whose bottom is at y = 0. `at` gives a brick by its column, and its row from the bottom.
 */
export function addMasonry(
  { physics, world, spawn }: Pick<Context, 'physics' | 'world' | 'spawn'>,
  rows: string[],
  { size = 0.5, brick = { mass: 2 }, settings, swell = 0, ...whole }: Masonry = {},
) {
  const [wide, high, half] = [rows[0].length, rows.length, size / 2]
  const entity = spawn({ shape: box(wide * half, high * half, half), position: [0, high * half, 0], ...whole })
  addComponent(world, entity, installDestructibles(physics).Destructible.with({ radius: 0.2 * size, ...settings }))
  const cube = { parent: entity, shape: box(half + swell), collider: { enabled: false }, body: brick }
  const grid = rows
    .toReversed()
    .map((row, y) =>
      [...row].map((mark, x) =>
        mark === '#' ? spawn({ ...cube, position: [(2 * x + 1 - wide) * half, (2 * y + 1 - high) * half, 0] }) : 0,
      ),
    )
  return { entity, pieces: grid.flat().filter(Boolean), at: (x: number, y: number) => grid[y][x] }
}

export const solid = (wide: number, high: number) => Array<string>(high).fill('#'.repeat(wide))

export const TOWER = ['###', '###', '###', '# #', '# #', '# #', '# #']
