import {
  type Check,
  isList,
  isRecord,
  isUsable,
  nonNegative,
  oneOf,
  positive,
  positiveVector,
  refuse,
  rotation,
  show,
  vector,
} from '../../base/checks.js'
import { PhysicsError } from '../../base/errors.js'
import { areIdentical } from '../../base/math/pose.js'
import { quat } from '../../base/math/quaternion.js'
import type { Quat, Vec3 } from '../../base/math/types.js'
import { vec3, writeVector } from '../../base/math/vector.js'
import { finish, type Work } from '../../base/work.js'
import { mix, wordsOf } from './hashing.js'
import { MAX_COMPOUND_DEPTH, MAX_COMPOUND_PARTS } from './limits.js'
import type { CapsuleShape, CylinderShape, Shape, Sides, SphereShape } from './shape.js'
import {
  checkHeightfield,
  checkHull,
  checkMesh,
  copyOfHeights,
  copyOfMesh,
  copyOfPoints,
  type HeightfieldSource,
  type HullSource,
  type MeshSource,
  refuseCount,
} from './sources.js'

export interface CheckedChild {
  readonly shape: CheckedShape
  readonly position: Vec3
  readonly rotation: Quat
}

/** What a shape is, in the terms that geometry is made from. */
export type Form =
  | { readonly type: 'box'; readonly halfExtents: Vec3 }
  | Readonly<SphereShape | CapsuleShape | CylinderShape>
  | { readonly type: 'hull'; readonly source: HullSource }
  | { readonly type: 'mesh'; readonly source: MeshSource; readonly sides: Sides }
  | {
      readonly type: 'heightfield'
      readonly source: HeightfieldSource
      readonly cellSize: readonly [number, number]
      readonly sides: Sides
    }
  | { readonly type: 'compound'; readonly children: readonly CheckedChild[] }

/** The copies of compounds that were handed out, which need no second check. */
const handedOut = new WeakMap<object, CheckedShape>()

/** A shape that can be simulated. It shares nothing with the value that it was made from, and never changes. */
export class CheckedShape {
  readonly form: Form
  /** How many shapes it comes to once compounds are taken apart. */
  readonly partCount: number
  /** How many compounds deep it is. */
  readonly depth: number
  private copy: Shape | undefined

  constructor(form: Form) {
    this.form = form
    const isCompound = form.type === 'compound'
    this.partCount = isCompound ? form.children.reduce((sum, child) => sum + child.shape.partCount, 0) : 1
    this.depth = isCompound ? 1 + form.children.reduce((most, child) => Math.max(most, child.shape.depth), 0) : 0
  }

  /** As plain, frozen data for the game, made when first asked for. A hull has only its corners, and a mesh is welded. */
  get shape(): Shape {
    // Equal hulls share this object, and a typed array cannot be frozen.
    const { form, copy } = this
    if (form.type === 'hull' && copy?.type === 'hull' && copy.points !== copyOfPoints(form.source))
      this.copy = undefined
    if (!this.copy) {
      this.copy = Object.freeze(describe(this.form))
      if (this.form.type === 'compound') handedOut.set(this.copy, this)
    }
    return this.copy
  }
}

function frozen<T>(items: readonly T[]): readonly T[] {
  return Object.freeze([...items])
}

/** The default is left out. */
function describeSides({ sides }: { sides: Sides }): { sides?: Sides } {
  return sides === 'both' ? {} : { sides }
}

function describe(form: Form): Shape {
  switch (form.type) {
    case 'box':
      return { type: 'box', halfExtents: frozen(form.halfExtents) }
    case 'hull':
      return { type: 'hull', points: copyOfPoints(form.source) }
    case 'mesh':
      return { type: 'mesh', ...copyOfMesh(form.source), ...describeSides(form) }
    case 'heightfield': {
      const { columns, rows } = form.source.data
      const [x, z] = form.cellSize
      return {
        type: 'heightfield',
        heights: copyOfHeights(form.source),
        columns,
        rows,
        cellSize: x === z ? x : frozen([x, z]),
        ...describeSides(form),
      }
    }
    case 'compound': {
      const children = form.children.map((child) =>
        Object.freeze({ shape: child.shape.shape, position: frozen(child.position), rotation: frozen(child.rotation) }),
      )
      return { type: 'compound', children: frozen(children) }
    }
    default:
      return { ...form }
  }
}

const KEYS = {
  box: ['type', 'halfExtents'],
  sphere: ['type', 'radius'],
  capsule: ['type', 'radius', 'halfHeight'],
  cylinder: ['type', 'radius', 'halfHeight'],
  hull: ['type', 'points'],
  mesh: ['type', 'vertices', 'indices', 'sides'],
  heightfield: ['type', 'heights', 'columns', 'rows', 'cellSize', 'sides'],
  compound: ['type', 'children'],
}
const CHILD_KEYS = ['shape', 'position', 'rotation']
const shapeType = oneOf(['box', 'sphere', 'capsule', 'cylinder', 'hull', 'mesh', 'heightfield', 'compound'])

function checkKeys(value: Record<string, unknown>, keys: readonly string[], field: string): void {
  for (const key in value) {
    if (keys.includes(key) || value[key] === undefined) continue
    const message = `${field} has no setting ${show(key)}; it takes ${keys.join(', ')}`
    throw new PhysicsError('unknown-setting', message, { field: `${field}.${key}`, value: value[key] })
  }
}

function checkSides({ sides = 'both' }: Record<string, unknown>, field: string): Sides {
  return oneOf(['both', 'front'])(sides, `${field}.sides`)
}

function checkCellSize(value: unknown, field: string): [number, number] {
  if (value === undefined) return [1, 1]
  const [x, z] = isList(value) && value.length === 2 ? [value[0], value[1]] : [value, value]
  return isUsable(x) && isUsable(z) && x > 0 && z > 0
    ? [x, z]
    : refuse(field, 'a positive number, or two: [x, z]', value)
}

function checkChildren(compound: Record<string, unknown>, field: string, above: readonly object[]): CheckedChild[] {
  if (above.includes(compound)) {
    throw new PhysicsError('invalid-shape', `${field} is a compound that contains itself`, { field, value: compound })
  }
  const list = compound.children
  const listField = `${field}.children`
  if (!isList(list) || list.length === 0) return refuse(listField, 'a list of one or more', list, 'invalid-shape')
  if (list.length > MAX_COMPOUND_PARTS) refuseCount(listField, list.length, MAX_COMPOUND_PARTS, 'shapes')

  const path = [...above, compound]
  let partCount = 0
  return Array.from(list, (child, index) => {
    const childField = `${listField}[${index}]`
    if (!isRecord(child)) return refuse(childField, 'an object with a shape', child)
    checkKeys(child, CHILD_KEYS, childField)
    const shape = checkWithin(child.shape, `${childField}.shape`, path)
    partCount += shape.partCount
    if (partCount > MAX_COMPOUND_PARTS) refuseCount(listField, partCount, MAX_COMPOUND_PARTS, 'shapes or more')
    return {
      shape,
      position: child.position === undefined ? vec3() : vector(child.position, `${childField}.position`),
      rotation: child.rotation === undefined ? quat() : rotation(child.rotation, `${childField}.rotation`),
    }
  })
}

function checkForm(value: Record<string, unknown>, field: string, above: readonly object[]): Form {
  const type = shapeType(value.type, `${field}.type`)
  checkKeys(value, KEYS[type], field)
  switch (type) {
    case 'box':
      return { type, halfExtents: positiveVector(value.halfExtents, `${field}.halfExtents`) }
    case 'sphere':
      return { type, radius: positive(value.radius, `${field}.radius`) }
    case 'capsule':
    case 'cylinder': {
      const radius = positive(value.radius, `${field}.radius`)
      const checkHeight = type === 'capsule' ? nonNegative : positive
      return { type, radius, halfHeight: checkHeight(value.halfHeight, `${field}.halfHeight`) }
    }
    case 'hull':
      return { type, source: checkHull(value.points, `${field}.points`) }
    case 'mesh':
      return { type, sides: checkSides(value, field), source: finish(checkMesh(value.vertices, value.indices, field)) }
    case 'heightfield':
      return {
        type,
        cellSize: checkCellSize(value.cellSize, `${field}.cellSize`),
        sides: checkSides(value, field),
        source: finish(checkHeightfield(value, field)),
      }
    case 'compound':
      return { type, children: checkChildren(value, field, above) }
  }
}

const hullShapes = new WeakMap<HullSource, CheckedShape>()
/** Primitives by the hash of their sizes. */
const recentPrimitives: ({ sizes: Vec3; shape: CheckedShape } | undefined)[] = Array.from({ length: 256 })
const hashed = new Float64Array(3)
const hashedWords = wordsOf(hashed)

function primitiveOf(form: Form, sizes: Vec3): CheckedShape {
  writeVector(hashed, 0, sizes)
  let hash = form.type.length
  for (let at = 0; at < hashedWords.length; at++) hash = mix(hash, hashedWords[at])
  const slot = hash & (recentPrimitives.length - 1)
  const recent = recentPrimitives[slot]
  if (recent?.shape.form.type === form.type && areIdentical(recent.sizes, sizes)) return recent.shape
  const shape = new CheckedShape(form)
  recentPrimitives[slot] = { sizes, shape }
  return shape
}

/** Equal convex shapes are one object if they come close together, and so share all that is made from them. */
function shapeOf(form: Form): CheckedShape {
  switch (form.type) {
    case 'box':
      return primitiveOf(form, form.halfExtents)
    case 'sphere':
      return primitiveOf(form, vec3(form.radius))
    case 'capsule':
    case 'cylinder':
      return primitiveOf(form, vec3(form.radius, form.halfHeight))
    case 'hull': {
      const shape = hullShapes.get(form.source) ?? new CheckedShape(form)
      hullShapes.set(form.source, shape)
      return shape
    }
    default:
      return new CheckedShape(form)
  }
}

/** `above` holds the compounds that the shape is inside. */
function checkWithin(value: unknown, field: string, above: readonly object[]): CheckedShape {
  if (!isRecord(value)) return refuse(field, "a shape, such as { type: 'sphere', radius: 1 }", value)
  const known = value.type === 'compound' ? handedOut.get(value) : undefined
  const depth = above.length + (known?.depth ?? 0)
  if (depth > MAX_COMPOUND_DEPTH) refuseCount(field, depth, MAX_COMPOUND_DEPTH, 'levels of compounds')
  return known ?? shapeOf(checkForm(value, field, above))
}

const NO_COMPOUNDS: readonly object[] = []

export const checkShape: Check<CheckedShape> = (value, field) => checkWithin(value, field, NO_COMPOUNDS)

/** Checks the arrays within a shape, which `checkShape` then remembers. It leaves other faults to that. */
export function* checkArraysOf(shape: unknown, field: string): Work {
  const met = new Map([[shape, field]])
  for (const [value, path] of met) {
    if (!isRecord(value)) continue
    if (value.type === 'hull') checkHull(value.points, `${path}.points`)
    yield
    if (value.type === 'mesh') yield* checkMesh(value.vertices, value.indices, path)
    if (value.type === 'heightfield') yield* checkHeightfield(value, path)
    if (value.type !== 'compound' || !isList(value.children)) continue
    for (let index = 0; index < Math.min(value.children.length, MAX_COMPOUND_PARTS); index++) {
      const child = value.children[index]
      if (isRecord(child) && !met.has(child.shape)) met.set(child.shape, `${path}.children[${index}].shape`)
    }
  }
}
