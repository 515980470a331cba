import type { HeightfieldShape, Quat, Shape } from '@bitphys/core'
import { Euler, Quaternion } from 'three'

export const box = (x: number, y = x, z = x): Shape => ({ type: 'box', halfExtents: [x, y, z] })
export const sphere = (radius: number): Shape => ({ type: 'sphere', radius })
export const capsule = (radius: number, halfHeight: number): Shape => ({ type: 'capsule', radius, halfHeight })
export const cylinder = (radius: number, halfHeight: number): Shape => ({ type: 'cylinder', radius, halfHeight })

/** A cut gem with six sides. */
export function gem(radius: number): Shape {
  const ring = (across: number, y: number) =>
    [0, 1, 2, 3, 4, 5].flatMap((side) => {
      const angle = (side * Math.PI) / 3
      return [across * Math.cos(angle), y, across * Math.sin(angle)]
    })
  return { type: 'hull', points: [...ring(radius, 0), ...ring(0.6 * radius, 0.5 * radius), 0, -radius, 0] }
}

/** Three crossed bars. */
export function jack(radius: number): Shape {
  const bar = radius / 4
  const bars = [box(radius, bar, bar), box(bar, radius, bar), box(bar, bar, radius)]
  return { type: 'compound', children: bars.map((shape) => ({ shape })) }
}

/** A square of terrain, `size` metres across, whose height is a function of the place. */
export function terrain(size: number, cells: number, heightAt: (x: number, z: number) => number): HeightfieldShape {
  const samples = cells + 1
  const cellSize = size / cells
  const heights = Float32Array.from({ length: samples * samples }, (_, sample) =>
    heightAt((sample % samples) * cellSize - size / 2, Math.floor(sample / samples) * cellSize - size / 2),
  )
  return { type: 'heightfield', heights, columns: samples, rows: samples, cellSize }
}

/** The rotation by these angles about X, Y and Z. */
export function turn(x: number, y: number, z: number): Quat {
  const rotation = new Quaternion().setFromEuler(new Euler(x, y, z))
  return [rotation.x, rotation.y, rotation.z, rotation.w]
}
