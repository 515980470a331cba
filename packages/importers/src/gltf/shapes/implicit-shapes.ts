import { check, type MeshShape, math, type Vec3 } from '@bitphys/core'
import type { Dialect } from '../extensions.js'
import { Fields } from '../file/fields.js'
import { areAlike } from '../placement.js'
import type { Conversion } from './measures.js'
import { hullOfCapsule, hullOfCylinder, type RoundForm } from './round-hulls.js'

export const IMPLICIT_TYPES = ['box', 'sphere', 'capsule', 'cylinder', 'plane'] as const
export type ImplicitType = (typeof IMPLICIT_TYPES)[number]

/** Metres. */
const DEFAULTS = {
  KHR: { radius: 0.25, capsule: 0.5, cylinder: 0.5 },
  OMI: { radius: 0.5, capsule: 1, cylinder: 2 },
}
const DEFAULT_SPHERE_RADIUS = 0.5
/** Metres, from tip to tip, for an OMI capsule that has a single `radius`. */
const DEFAULT_WHOLE_HEIGHT = 2

/** Metres, after scaling: the width that stands for an infinite one. Single precision is good to 0.03 mm at its edge. */
const INFINITE_WIDTH = 1000
/** Metres, after scaling: the depth of the box that stands for what is behind an infinite plane. */
const GROUND_DEPTH = 1

const STRETCHED = 'cannot be stretched by an uneven scale'

/** `scale` is the world scale of the node that has the shape. */
export function readImplicitShape(type: ImplicitType, entry: Fields, dialect: Dialect, scale: Vec3): Conversion {
  const fields = entry.object(type) ?? new Fields({}, entry.placeOf(type))
  if (type === 'plane') return readPlane(fields, scale)
  if (type === 'box') {
    const size = fields.optional('size', check.vector) ?? [1, 1, 1]
    for (const side of size) check.nonNegative(side, fields.placeOf('size'))
    return { shape: { type, halfExtents: math.scale(math.vec3(), size, 0.5) } }
  }
  if (type === 'sphere') {
    const radius = fields.optional('radius', check.positive) ?? DEFAULT_SPHERE_RADIUS
    if (areAlike(...scale)) return { shape: { type, radius } }
    const shape = hullOfCapsule({ top: radius, bottom: radius, halfHeight: 0 })
    return { shape, change: `a sphere ${STRETCHED}, so it becomes a hull with flat faces` }
  }

  const form = readRoundForm(type, fields, dialect)
  const isTapered = form.top !== form.bottom
  const isEven = type === 'capsule' ? areAlike(...scale) : areAlike(scale[0], scale[2])
  if (!isTapered && isEven) return { shape: { type, radius: form.top, halfHeight: form.halfHeight } }
  return {
    shape: type === 'capsule' ? hullOfCapsule(form) : hullOfCylinder(form),
    change: `a ${type} ${isTapered ? 'cannot be tapered' : STRETCHED}, so it becomes a hull with flat faces`,
  }
}

function readRoundForm(type: 'capsule' | 'cylinder', fields: Fields, dialect: Dialect): RoundForm {
  const defaults = DEFAULTS[dialect.name]
  const height = fields.optional('height', check.nonNegative)
  // Godot writes an earlier form of OMI's shapes: one radius, and a height that includes the caps.
  const radius = dialect.name === 'OMI' ? fields.optional('radius', check.positive) : undefined
  if (radius !== undefined && !fields.has('radiusTop') && !fields.has('radiusBottom')) {
    const caps = type === 'capsule' ? radius : 0
    return { top: radius, bottom: radius, halfHeight: Math.max(0, (height ?? DEFAULT_WHOLE_HEIGHT) / 2 - caps) }
  }
  const top = fields.optional('radiusTop', check.nonNegative) ?? defaults.radius
  const bottom = fields.optional('radiusBottom', top > 0 ? check.nonNegative : check.positive) ?? defaults.radius
  return { top, bottom, halfHeight: (height ?? defaults[type]) / 2 }
}

function readPlane(fields: Fields, scale: Vec3): Conversion {
  const sizeX = fields.optional('sizeX', check.positive)
  const sizeZ = fields.optional('sizeZ', check.positive)
  const isDoubleSided = fields.optional('doubleSided', check.boolean)
  const x = (sizeX ?? INFINITE_WIDTH / Math.abs(scale[0])) / 2
  const z = (sizeZ ?? INFINITE_WIDTH / Math.abs(scale[2])) / 2
  if (!sizeX && !sizeZ && !isDoubleSided) {
    const y = GROUND_DEPTH / Math.abs(scale[1]) / 2
    const change = `an infinite plane becomes the top of a box ${INFINITE_WIDTH} m wide and ${GROUND_DEPTH} m deep`
    return { shape: { type: 'box', halfExtents: [x, y, z] }, center: [0, -y, 0], change }
  }
  const vertices = [-x, 0, -z, -x, 0, z, x, 0, z, x, 0, -z]
  const shape: MeshShape = { type: 'mesh', vertices, indices: [0, 1, 2, 0, 2, 3] }
  if (!isDoubleSided) shape.sides = 'front'
  return sizeX && sizeZ ? { shape } : { shape, change: `an infinite plane becomes ${INFINITE_WIDTH} m long` }
}
