import { areIdentical } from '../../base/math/pose.js'
import { mirrorQuat, multiplyQuats, quat, rotate } from '../../base/math/quaternion.js'
import type { Quat, Vec3 } from '../../base/math/types.js'
import { add, length, multiply, setVector, vec3 } from '../../base/math/vector.js'
import type { Scalar } from '../../base/store/columns.js'
import type { StateStore } from '../../base/store/state-store.js'
import type { Arrangement } from '../distance/arrangement.js'
import type { CheckedShape, Form } from './check-shape.js'
import { type Geometry, isSurface, type Part } from './geometry.js'
import { checkSize, type Made, primitiveRecipe, type Recipe, sourceRecipe } from './recipes.js'
import { haveEqualContent, type Source } from './sources.js'
import { hullRecipes } from './surface-hulls.js'
import { turnForSigns } from './surfaces.js'

/** Where a shape lies on its entity. `scale` is the entity's, in world space. */
export interface Placement {
  readonly scale: Vec3
  readonly center: Vec3
  readonly rotation: Quat
}

/** What a mesh or heightfield becomes. */
type SurfaceUse = 'triangles' | 'hull' | 'hulls'

/** The one source that stands for all of equal content. */
interface Content {
  readonly source: Source
  readonly id: number
}

interface Entry extends Made {
  readonly key: string
  readonly content: Content | undefined
}

/** The parts that a shape came to. */
interface Fit extends Placement {
  readonly use: SurfaceUse
  readonly parts: readonly Part[]
}

/** An axis that is scaled this nearly like one of the entity's is scaled exactly so, which lets geometry be shared. */
const SAME_FACTOR = 1e-12

const axis = vec3()

/** The scale along each axis of a turned shape: the length of that axis after scaling, with the entity's signs. */
function factorsAlong(rotation: Quat, scale: Vec3): Vec3 {
  const factors = vec3()
  for (let index = 0; index < 3; index++) {
    setVector(axis, 0, 0, 0)[index] = 1
    let factor = length(multiply(axis, rotate(axis, rotation, axis), scale))
    for (let other = 0; other < 3; other++) {
      const exact = Math.abs(scale[(index + 1 + other) % 3])
      if (Math.abs(factor - exact) <= SAME_FACTOR * exact) factor = exact
    }
    factors[index] = scale[index] < 0 ? -factor : factor
  }
  return factors
}

function isPlacedAlike(a: Placement, b: Placement): boolean {
  return areIdentical(a.scale, b.scale) && areIdentical(a.center, b.center) && areIdentical(a.rotation, b.rotation)
}

/** Turns shapes into parts. Equal geometries are one object, which is forgotten when its last part is released. */
export class GeometryCache {
  /** What `overlapsAmong` remembers, by the geometry that each arrangement begins with. It goes with that geometry. */
  readonly arrangements: Map<Geometry, readonly Arrangement[]>
  private readonly byKey: Map<string, Entry>
  private readonly byGeometry: Map<Geometry, Entry>
  private readonly contentsByHash: Map<number, readonly Content[]>
  /** How many parts use each entry, and how many entries each content. */
  private readonly users: Map<Entry | Content, number>
  private readonly nextId: Scalar
  /** Sources that were found equal to another, so that large ones are compared once. */
  private readonly twins = new WeakMap<Source, Source>()
  /** The last of each shape, which equal colliders share. */
  private readonly fits = new WeakMap<CheckedShape, Fit>()

  constructor(store: StateStore) {
    this.arrangements = store.map()
    this.byKey = store.map()
    this.byGeometry = store.map()
    this.contentsByHash = store.map()
    this.users = store.map()
    this.nextId = store.scalar()
  }

  /** How many geometries are in use. */
  get size(): number {
    return this.byKey.size
  }

  /**
   * The parts of a shape, in its entity's frame without the scale. With `convexOnly`, a mesh or heightfield becomes its
   * hull, or with `keepsHollows` too as many hulls as that takes. Throws, and changes nothing, if the scaled shape is too
   * small or too large.
   */
  acquire(shape: CheckedShape, placement: Placement, convexOnly: boolean, keepsHollows = false): readonly Part[] {
    const use = convexOnly ? (keepsHollows ? 'hulls' : 'hull') : 'triangles'
    const fit = this.fits.get(shape)
    if (fit?.use === use && isPlacedAlike(fit, placement) && this.retain(fit.parts)) return fit.parts
    const parts: Part[] = []
    try {
      this.collect(shape.form, placement, use, parts)
      for (const { geometry, position } of parts) checkSize(geometry, length(position), placement.scale)
    } catch (error) {
      this.release(parts)
      throw error
    }
    const { scale, center, rotation } = placement
    this.fits.set(shape, { scale: vec3(...scale), center: vec3(...center), rotation: quat(...rotation), use, parts })
    return parts
  }

  release(parts: readonly Part[]): void {
    for (const { geometry } of parts) {
      const entry = this.byGeometry.get(geometry)
      if (!entry || this.countUsers(entry, -1) > 0) continue
      this.byGeometry.delete(geometry)
      this.byKey.delete(entry.key)
      this.arrangements.delete(geometry)
      const { content } = entry
      if (!content || this.countUsers(content, -1) > 0) continue
      const { hash } = content.source
      const others = this.contentsByHash.get(hash)?.filter((other) => other !== content)
      if (others?.length) this.contentsByHash.set(hash, others)
      else this.contentsByHash.delete(hash)
    }
  }

  /** Counts one more user of each part. Returns false, and counts none, if a geometry has been forgotten. */
  private retain(parts: readonly Part[]): boolean {
    for (const { geometry } of parts) if (!this.byGeometry.has(geometry)) return false
    for (const { geometry } of parts) {
      const entry = this.byGeometry.get(geometry)
      if (entry) this.countUsers(entry, 1)
    }
    return true
  }

  private collect(form: Form, placement: Placement, use: SurfaceUse, parts: Part[]): void {
    const { scale } = placement
    if (form.type === 'compound') {
      // Poses are combined without the scale, which then applies once, however deep the shape lies.
      for (const child of form.children) {
        const center = rotate(vec3(), placement.rotation, child.position)
        add(center, center, placement.center)
        const rotation = multiplyQuats(quat(), placement.rotation, child.rotation)
        this.collect(child.shape.form, { scale, center, rotation }, use, parts)
      }
      return
    }

    const factors = factorsAlong(placement.rotation, scale)
    if (!('source' in form)) {
      parts.push(this.place(primitiveRecipe(form, factors), undefined, placement, factors))
      return
    }
    const content = this.contentOf(form.source)
    const pieces = use === 'hulls' ? hullRecipes(form, content.source, content.id, factors) : undefined
    const total =
      form.type === 'heightfield' ? multiply(vec3(), factors, [form.cellSize[0], 1, form.cellSize[1]]) : factors
    const isTwoSided = 'sides' in form && form.sides === 'both'
    const recipes = pieces ?? [sourceRecipe(content.source, isTwoSided, content.id, total, use !== 'triangles')]
    for (const recipe of recipes) parts.push(this.place(recipe, content, placement, factors))
  }

  private place(recipe: Recipe, content: Content | undefined, placement: Placement, factors: Vec3): Part {
    const { scale } = placement
    const { geometry, offset } = this.use(recipe, content)
    const position = multiply(vec3(), placement.center, scale)
    const rotation = mirrorQuat(quat(), placement.rotation, scale)
    if (offset) add(position, position, rotate(axis, rotation, offset))
    if (isSurface(geometry)) turnForSigns(rotation, geometry.type, factors)
    // A mirror leaves −0 behind, and adding zero makes that 0.
    for (let index = 0; index < 3; index++) {
      position[index] += 0
      rotation[index] += 0
    }
    return { geometry, position, rotation }
  }

  private contentOf(source: Source): Content {
    for (const content of this.contentsByHash.get(source.hash) ?? []) {
      if (content.source === source || content.source === this.twins.get(source)) return content
      if (!haveEqualContent(content.source, source)) continue
      this.twins.set(source, content.source)
      return content
    }
    return { source, id: this.nextId.value++ }
  }

  private use(recipe: Recipe, content: Content | undefined): Entry {
    let entry = this.byKey.get(recipe.key)
    if (!entry) {
      const { geometry, offset } = recipe.make()
      entry = { geometry, offset, key: recipe.key, content }
      this.byKey.set(entry.key, entry)
      this.byGeometry.set(geometry, entry)
      if (content && this.countUsers(content, 1) === 1) {
        const { hash } = content.source
        this.contentsByHash.set(hash, [...(this.contentsByHash.get(hash) ?? []), content])
      }
    }
    this.countUsers(entry, 1)
    return entry
  }

  /** Returns the new number. */
  private countUsers(used: Entry | Content, change: number): number {
    const users = (this.users.get(used) ?? 0) + change
    if (users > 0) this.users.set(used, users)
    else this.users.delete(used)
    return users
  }
}
