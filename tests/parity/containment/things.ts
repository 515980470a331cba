import type { Shape } from '@bitphys/core'
import * as props from '../../../packages/core/test/geometry/shapes/props.js'
import { partsOf } from '../../../packages/core/test/geometry/shapes/samples.js'

/** A shape, and where the centres of its parts are. */
export interface Thing {
  shape: Shape
  centres?: number[][]
  scale?: number
}

/** Metres. No shape is thinner than this. */
const THINNEST = 0.001

const thin = (half: number) => Math.max(half, THINNEST / 2)

/** A mesh that is split into hulls once, and scaled for each use. `middle` is its middle's height. */
function concave(prop: props.Prop, middle: number, outerRadius: number): (radius: number) => Thing {
  const vertices = prop.vertices.map((value, at) => (value - (at % 3 === 1 ? middle : 0)) / outerRadius)
  const shape = { ...prop, vertices }
  return (scale) => {
    const parts = partsOf(shape, { scale: [scale, scale, scale] }, true, true)
    return { shape, scale, centres: parts.map(({ position }) => position) }
  }
}

/** Each fits in a ball of `radius` about its origin. */
export const THINGS: Record<string, (radius: number) => Thing> = {
  ball: (radius) => ({ shape: { type: 'sphere', radius } }),
  cube: (radius) => ({ shape: { type: 'box', halfExtents: [0.57 * radius, 0.57 * radius, 0.57 * radius] } }),
  card: (radius) => ({ shape: { type: 'box', halfExtents: [0.8 * radius, thin(0.02 * radius), 0.5 * radius] } }),
  capsule: (radius) => ({ shape: { type: 'capsule', radius: radius / 2, halfHeight: radius / 2 } }),
  pencil: (radius) => ({
    shape: { type: 'capsule', radius: thin(0.04 * radius), halfHeight: radius - thin(0.04 * radius) },
  }),
  can: (radius) => ({ shape: { type: 'cylinder', radius: 0.48 * radius, halfHeight: 0.87 * radius } }),
  coin: (radius) => ({ shape: { type: 'cylinder', radius: 0.85 * radius, halfHeight: thin(0.07 * radius) } }),
  gem(radius) {
    const tips = [1, 0, 0, 0.1, 0.6, 0.1, -0.2, 0.1, 0.5, 0.5, 0.4, -0.4].map((value) => value * radius)
    return { shape: { type: 'hull', points: [...tips, ...tips.map((value) => -value)] } }
  },
  hammer(radius) {
    const centres = [-0.15, 0.65].map((y) => [0, y * radius, 0])
    const handle: Shape = { type: 'capsule', radius: 0.1 * radius, halfHeight: 0.7 * radius }
    const head: Shape = { type: 'box', halfExtents: [0.45 * radius, 0.15 * radius, 0.15 * radius] }
    const children = [handle, head].map((shape, index) => ({ shape, position: centres[index] }))
    return { shape: { type: 'compound', children }, centres }
  },
}

/** These have many parts, and cost several times as much. */
export const CONCAVE_THINGS: typeof THINGS = {
  bucket: concave(props.bucket(5, 0.08), 0.25, 0.56),
  ring: concave(props.ring(6, 4), 0, 0.5),
  chair: concave(props.chair(), 0.5, 0.62),
}
