import { hypot } from '../../base/math/portable.js'
import { vec3 } from '../../base/math/vector.js'
import type { BoxGeometry, CapsuleGeometry, CylinderGeometry, SphereGeometry } from './geometry.js'

function centredBounds(x: number, y: number, z: number): Float64Array {
  return Float64Array.of(-x, -y, -z, x, y, z)
}

function diagonal(xx: number, yy: number, zz: number): Float64Array {
  return Float64Array.of(xx, yy, zz, 0, 0, 0)
}

export function createBox(x: number, y: number, z: number): BoxGeometry {
  const volume = 8 * x * y * z
  const third = volume / 3
  return {
    type: 'box',
    bounds: centredBounds(x, y, z),
    innerRadius: Math.min(x, y, z),
    outerRadius: hypot(x, y, z),
    volume,
    inertia: diagonal(third * (y * y + z * z), third * (x * x + z * z), third * (x * x + y * y)),
    halfExtents: vec3(x, y, z),
  }
}

export function createSphere(radius: number): SphereGeometry {
  const volume = (4 / 3) * Math.PI * radius * radius * radius
  const moment = 0.4 * volume * radius ** 2
  return {
    type: 'sphere',
    bounds: centredBounds(radius, radius, radius),
    innerRadius: radius,
    outerRadius: radius,
    volume,
    inertia: diagonal(moment, moment, moment),
    radius,
  }
}

export function createCylinder(radius: number, halfHeight: number): CylinderGeometry {
  const volume = 2 * Math.PI * radius ** 2 * halfHeight
  const across = volume * (radius ** 2 / 4 + halfHeight ** 2 / 3)
  return {
    type: 'cylinder',
    bounds: centredBounds(radius, halfHeight, radius),
    innerRadius: Math.min(radius, halfHeight),
    outerRadius: hypot(radius, halfHeight),
    volume,
    inertia: diagonal(across, (volume * radius ** 2) / 2, across),
    radius,
    halfHeight,
  }
}

export function createCapsule(radius: number, halfHeight: number): CapsuleGeometry {
  const shaft = createCylinder(radius, halfHeight)
  const caps = createSphere(radius)
  // Each cap's own centre of volume lies 3/8 of the radius beyond the end of the shaft.
  const across = shaft.inertia[0] + caps.inertia[0] + caps.volume * halfHeight * (halfHeight + 0.75 * radius)
  return {
    type: 'capsule',
    bounds: centredBounds(radius, halfHeight + radius, radius),
    innerRadius: radius,
    outerRadius: halfHeight + radius,
    volume: shaft.volume + caps.volume,
    inertia: diagonal(across, shaft.inertia[1] + caps.inertia[1], across),
    radius,
    halfHeight,
  }
}
