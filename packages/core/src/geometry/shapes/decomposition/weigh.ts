import type { Vec3 } from '../../../base/math/types.js'
import { addScaled, length, scale, subtract, vec3 } from '../../../base/math/vector.js'
import { measureSolid, TENSOR_COLUMN, TENSOR_ROW, type VolumeMoments } from '../hull.js'
import { boundsOfPoints } from '../point-bounds.js'
import { AIR, type DistanceGrid, SOLID, UNKNOWN } from './distance-grid.js'
import { type GridMesh, Triangle } from './grid-mesh.js'

/** Rays across the mesh's bounds, each way, to either side of the middle. */
const HALF_RAYS = 40
const RAYS = 2 * HALF_RAYS
/** Irrational steps by which rays are shifted from row to row, so that none lines up with a wall. */
const SHIFTS = [0.6180339887, 0.4142135624]
/** The exact sum over triangles is trusted if the rays agree with its volume within this share, */
const SAME_VOLUME = 0.015
/** and with its centre within this many cells. */
const SAME_CENTER = 0.25
/** A mesh is all shell if the rays find this much of it to be. Those that graze it take some air for solid. */
const SHELL_SHARE = 0.7

interface Crossing {
  /** Along the ray. */
  readonly level: number
  /** The cosine between the ray and the triangle's normal, without its sign. */
  readonly facing: number
}

const triangle = new Triangle()
const point = vec3()

/** Parallel rays through a mesh. They are symmetric about its middle, so that a symmetric mesh is balanced. */
class Rays {
  /** The area that each stands for. */
  readonly area: number
  private readonly axes: readonly number[]
  private readonly middles: readonly number[]
  private readonly spacings: readonly number[]

  constructor(
    private readonly axis: number,
    bounds: Float64Array,
  ) {
    this.axes = [(axis + 1) % 3, (axis + 2) % 3]
    this.middles = this.axes.map((other) => (bounds[other] + bounds[other + 3]) / 2)
    this.spacings = this.axes.map((other) => (bounds[other + 3] - bounds[other]) / RAYS)
    this.area = this.spacings[0] * this.spacings[1]
  }

  /** Puts `point` on a ray. */
  place(column: number, row: number): void {
    for (let way = 0; way < 2; way++) {
      const own = (way ? row : column) - HALF_RAYS + 0.5
      const shift = (Math.abs((way ? column : row) - HALF_RAYS + 0.5) * SHIFTS[way]) % 1
      point[this.axes[way]] = this.middles[way] + (own + Math.sign(own) * (shift - 0.5)) * this.spacings[way]
    }
  }

  /** For each ray, row by row, where it passes through triangles. */
  cross({ vertices, indices }: GridMesh): (Crossing[] | undefined)[] {
    const crossings = new Array<Crossing[] | undefined>(RAYS * RAYS).fill(undefined)
    const { axis, axes } = this
    const [u, v] = axes
    const { corner, first, second, normal } = triangle
    const rayAt = (way: number, extreme: typeof Math.min): number => {
      const level = corner[axes[way]] + extreme(0, first[axes[way]], second[axes[way]])
      return Math.max(0, Math.min(RAYS - 1, Math.floor((level - this.middles[way]) / this.spacings[way]) + HALF_RAYS))
    }
    for (let at = 0; at < indices.length; at += 3) {
      triangle.read(vertices, indices, at)
      if (normal[axis] === 0) continue
      const facing = Math.abs(normal[axis]) / length(normal)
      const firstColumn = rayAt(0, Math.min)
      const lastColumn = rayAt(0, Math.max)
      for (let row = rayAt(1, Math.min), lastRow = rayAt(1, Math.max); row <= lastRow; row++) {
        for (let column = firstColumn; column <= lastColumn; column++) {
          this.place(column, row)
          subtract(point, point, corner)
          const s = (point[u] * second[v] - point[v] * second[u]) / normal[axis]
          const t = (first[u] * point[v] - first[v] * point[u]) / normal[axis]
          if (s < 0 || t < 0 || s + t > 1) continue
          crossings[row * RAYS + column] ??= []
          crossings[row * RAYS + column]?.push({ level: corner[axis] + s * first[axis] + t * second[axis], facing })
        }
      }
    }
    return crossings
  }
}

/** What lies between two levels of the ray that `point` is on. */
function matterBetween(grid: DistanceGrid, axis: number, from: number, to: number): number {
  const steps = Math.ceil(to - from)
  for (let step = 0; step < steps; step++) {
    point[axis] = from + ((step + 0.5) / steps) * (to - from)
    const matter = grid.matterAt(point)
    if (matter !== UNKNOWN) return matter
  }
  return UNKNOWN
}

/** Adds up volumes that each lie at `point`. */
class Sum {
  volume = 0
  readonly firstMoments: Vec3 = vec3()
  readonly secondMoments: Float64Array = new Float64Array(6)

  add(volume: number): void {
    this.volume += volume
    addScaled(this.firstMoments, this.firstMoments, point, volume)
    for (let entry = 0; entry < 6; entry++) {
      this.secondMoments[entry] += volume * point[TENSOR_ROW[entry]] * point[TENSOR_COLUMN[entry]]
    }
  }

  total(): VolumeMoments {
    const { volume } = this
    const center = scale(vec3(), this.firstMoments, 1 / volume)
    const moments = this.secondMoments.map(
      (moment, entry) => moment - volume * center[TENSOR_ROW[entry]] * center[TENSOR_COLUMN[entry]],
    )
    return { volume, center, moments }
  }
}

/**
 * Sums the solid along rays in all three directions, which needs no winding and counts overlapping pieces once.
 * `shell` is the part of the volume that is from triangles with air on both sides.
 */
function weighByRays(mesh: GridMesh, grid: DistanceGrid, thickness: number): VolumeMoments & { shell: number } {
  const bounds = boundsOfPoints(mesh.vertices)
  const sum = new Sum()
  let shell = 0
  for (let axis = 0; axis < 3; axis++) {
    const rays = new Rays(axis, bounds)
    rays.cross(mesh).forEach((crossings, ray) => {
      if (!crossings) return
      rays.place(ray % RAYS, Math.floor(ray / RAYS))
      crossings.sort((a, b) => a.level - b.level)
      let before = AIR
      crossings.forEach(({ level, facing }, index) => {
        const end = crossings[index + 1]?.level
        let after = end === undefined ? AIR : matterBetween(grid, axis, level, end)
        // Where the grid is too coarse to tell, as in a thin wall, each triangle leads into the solid or out of it.
        if (after === UNKNOWN) after = before === AIR ? SOLID : AIR
        if (after === SOLID) {
          const volume = (rays.area * (end - level)) / 3
          point[axis] = (level + end) / 2
          sum.add(volume)
          sum.secondMoments[axis] += (volume * (end - level) * (end - level)) / 12
        } else if (before === AIR) {
          // Rays meet a shell in proportion to `facing`, whose squares for the three directions sum to one.
          const volume = rays.area * facing * thickness
          point[axis] = level
          sum.add(volume)
          shell += volume
        }
        before = after
      })
    })
  }
  return { ...sum.total(), shell }
}

/** The middles of a triangle's sides, with a third of its weight each, have the same moments as the triangle. */
function weighAsShell({ vertices, indices }: GridMesh, thickness: number): VolumeMoments {
  const sum = new Sum()
  for (let at = 0; at < indices.length; at++) {
    const { corner, first, normal } = triangle.read(vertices, indices, at - (at % 3), at % 3)
    addScaled(point, corner, first, 0.5)
    sum.add((length(normal) * thickness) / 6)
  }
  return sum.total()
}

/**
 * The volume and moments of a mesh's solid. Triangles with air on both sides count as `thickness` thick. Rays give an
 * estimate for any mesh, and tell whether it is one of the two kinds that have an exact answer.
 */
export function weigh(mesh: GridMesh, grid: DistanceGrid, thickness: number): VolumeMoments {
  const sampled = weighByRays(mesh, grid, thickness)
  // This is exact for a closed, evenly wound mesh that does not overlap itself, and meaningless for others.
  const { volume, center, moments } = measureSolid(mesh.vertices, mesh.indices)
  const isClean =
    Math.abs(Math.abs(volume) / sampled.volume - 1) < SAME_VOLUME &&
    length(subtract(point, center, sampled.center)) < SAME_CENTER
  if (isClean) return { volume: Math.abs(volume), center, moments: moments.map((moment) => moment * Math.sign(volume)) }
  const shell = weighAsShell(mesh, thickness)
  const isShell = sampled.shell > SHELL_SHARE * Math.max(shell.volume, sampled.volume)
  return isShell || !(sampled.volume > 0) ? shell : sampled
}
