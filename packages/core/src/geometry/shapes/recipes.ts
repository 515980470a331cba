import { show } from '../../base/checks.js'
import { PhysicsError } from '../../base/errors.js'
import type { Vec3 } from '../../base/math/types.js'
import { multiply, vec3 } from '../../base/math/vector.js'
import type { Form } from './check-shape.js'
import { type Geometry, isSurface } from './geometry.js'
import { scaleHull } from './hull.js'
import { MAX_OFFSET, MAX_SIZE, MIN_SIZE } from './limits.js'
import { longestSide } from './point-bounds.js'
import { createBox, createCapsule, createCylinder, createSphere } from './primitives.js'
import type { Source } from './sources.js'
import { hullOfSurface } from './surface-hull.js'
import { isMirror, scaleSurface } from './surfaces.js'

export interface Made {
  readonly geometry: Geometry
  /** Where the geometry's origin lies in the scaled shape, if not at zero. */
  readonly offset?: Vec3
}

/** A geometry's key in the cache, and how to make it if it is not there. */
export interface Recipe {
  readonly key: string
  make(): Made
}

/** Metres. A capsule with a shorter half height is a sphere. */
const MIN_HALF_HEIGHT = 1e-6

function sphereRecipe(radius: number): Recipe {
  return { key: `sphere ${radius}`, make: () => ({ geometry: createSphere(radius) }) }
}

export function primitiveRecipe(form: Exclude<Form, { source: Source } | { type: 'compound' }>, factors: Vec3): Recipe {
  const x = Math.abs(factors[0])
  const y = Math.abs(factors[1])
  const z = Math.abs(factors[2])
  if (form.type === 'sphere') return sphereRecipe(form.radius * Math.max(x, y, z))
  if (form.type === 'box') {
    const half = multiply(vec3(), form.halfExtents, vec3(x, y, z))
    return { key: `box ${half[0]} ${half[1]} ${half[2]}`, make: () => ({ geometry: createBox(...half) }) }
  }
  const across = Math.max(x, z)
  const radius = form.radius * across
  const isCapsule = form.type === 'capsule'
  // A capsule's whole height follows the scale, so its shaft makes up for what the caps gain or lose.
  const halfHeight = form.halfHeight * y + (isCapsule ? form.radius * (y - across) : 0)
  if (isCapsule && halfHeight < MIN_HALF_HEIGHT) return sphereRecipe(radius)
  const create = isCapsule ? createCapsule : createCylinder
  return { key: `${form.type} ${radius} ${halfHeight}`, make: () => ({ geometry: create(radius, halfHeight) }) }
}

/** `id` stands for the content of `source`. */
export function sourceRecipe(
  source: Source,
  isTwoSided: boolean,
  id: number,
  factors: Vec3,
  convexOnly: boolean,
): Recipe {
  if (source.type === 'hull') {
    const make = () => ({
      geometry: scaleHull(source.data, factors),
      offset: multiply(vec3(), source.data.center, factors),
    })
    return { key: `hull ${id} ${factors}`, make }
  }
  if (convexOnly) return { key: `hull ${id} ${factors}`, make: () => hullOfSurface(source, factors) }
  const key = `surface ${id} ${factors.map(Math.abs)} ${isMirror(factors)} ${isTwoSided}`
  return { key, make: () => ({ geometry: scaleSurface(source, factors, isTwoSided) }) }
}

function refuseSize(type: string, fault: string, value: number, scale: Vec3): never {
  const message = `shape: at a scale of ${show(scale)}, the ${type} ${fault}`
  throw new PhysicsError('invalid-shape', message, { field: 'shape', value })
}

/** Refuses a geometry that single precision cannot simulate. `distance` is that of its origin from its entity. */
export function checkSize(geometry: Geometry, distance: number, scale: Vec3): void {
  const { type, bounds } = geometry
  const most = longestSide(bounds)
  const least = isSurface(geometry) ? most : 2 * geometry.innerRadius
  const reach = distance + geometry.outerRadius
  if (!(least >= MIN_SIZE)) refuseSize(type, `is ${least} m across, but the least is ${MIN_SIZE} m`, least, scale)
  if (!(most <= MAX_SIZE)) refuseSize(type, `is ${most} m long, but the most is ${MAX_SIZE} m`, most, scale)
  if (!(reach <= MAX_OFFSET)) {
    refuseSize(type, `reaches ${reach} m from its entity, but the most is ${MAX_OFFSET} m`, reach, scale)
  }
}
