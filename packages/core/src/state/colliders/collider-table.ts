import { type BodyPart, LAYER_WORDS } from '../../backend/engine.js'
import { COMBINE_RULES, type CombineRule, type Material } from '../../backend/materials.js'
import type { IntSet } from '../../base/collections/int-set.js'
import {
  areIdentical,
  composePoses,
  createPose,
  nearlyEqual,
  ORIGIN,
  type Pose,
  relativePose,
} from '../../base/math/pose.js'
import type { Quat, Vec3 } from '../../base/math/types.js'
import { addScaled, length, readVector, subtract, vec3, writeVector } from '../../base/math/vector.js'
import type { StateStore } from '../../base/store/state-store.js'
import type { ValueColumn } from '../../base/store/values.js'
import type { CheckedShape } from '../../geometry/shapes/check-shape.js'
import type { Part } from '../../geometry/shapes/geometry.js'
import { GeometryCache } from '../../geometry/shapes/geometry-cache.js'
import { SettingsCache, type SettingsChange } from '../components/settings-cache.js'
import { DEFAULT_LAYER, type Layers } from './layers.js'

/** A collider's settings, checked and complete. */
export interface ColliderValues {
  shape: CheckedShape | null
  center: Vec3
  rotation: Quat
  friction: number
  restitution: number
  frictionCombine: CombineRule | null
  restitutionCombine: CombineRule | null
  rollingResistance: number
  oneWay: Vec3 | null
  surfaceVelocity: Vec3
  density: number
  sensor: boolean
  standIn: boolean
  layer: string
  collidesWith: readonly string[] | null
  ignores: readonly string[]
}

const DEFAULTS: ColliderValues = {
  shape: null,
  center: ORIGIN.position,
  rotation: ORIGIN.rotation,
  friction: 0.5,
  restitution: 0,
  frictionCombine: null,
  restitutionCombine: null,
  rollingResistance: 0,
  oneWay: null,
  surfaceVelocity: ORIGIN.position,
  density: 1000,
  sensor: false,
  standIn: false,
  layer: DEFAULT_LAYER,
  collidesWith: null,
  ignores: [],
}

/** Never changed, only replaced. Equal colliders share one until they are built. */
export interface ColliderRecord {
  readonly values: ColliderValues
  readonly material: Material
  /** Its entity's pose in the owner's frame. */
  readonly offset: Pose
  /** What `parts` were made for, or `null` if they are out of date. */
  readonly madeFor: { scale: Vec3; convexOnly: boolean } | null
  /** In the frame of its own entity. */
  readonly parts: readonly Part[]
  /** In the frame of its body's state. */
  readonly bodyParts: readonly BodyPart[]
  /** That frame, or `null` if `bodyParts` are out of date. */
  readonly placedIn: Pose | null
}

function materialOf({ friction, restitution, frictionCombine, restitutionCombine }: ColliderValues): Material {
  const numberOf = (rule: CombineRule | null): number => (rule === null ? 0 : COMBINE_RULES.indexOf(rule) + 1)
  return {
    friction,
    restitution,
    frictionRule: numberOf(frictionCombine),
    restitutionRule: numberOf(restitutionCombine),
  }
}

const UNSCALED = vec3(1, 1, 1)
const UNSCALED_FITS = [false, true].map((convexOnly) => ({ scale: UNSCALED, convexOnly }))
const NO_PARTS: readonly never[] = []

function madeForOf(scale: Vec3, convexOnly: boolean): ColliderRecord['madeFor'] {
  return scale === UNSCALED ? UNSCALED_FITS[Number(convexOnly)] : { scale, convexOnly }
}

/** All records are made here, so that they have one hidden class. */
function createRecord(
  values: ColliderValues,
  material = materialOf(values),
  offset: Pose = ORIGIN,
  madeFor: ColliderRecord['madeFor'] = null,
  parts: readonly Part[] = NO_PARTS,
  bodyParts: readonly BodyPart[] = NO_PARTS,
  placedIn: Pose | null = null,
): ColliderRecord {
  return { values, material, offset, madeFor, parts, bodyParts, placedIn }
}

const BLANK = createRecord(DEFAULTS)

export type ColliderChange = SettingsChange<ColliderValues, ColliderRecord>

/** A collider's parts in the frame of a body's state, and a sphere that holds them. */
interface PlacedParts {
  readonly frame: Pose
  readonly parts: readonly Part[]
  readonly centre: Vec3
  readonly radius: number
}

/** The parts of a collider as seen from `frame`, which is given in its owner's frame. */
export function partsIn({ parts, offset }: ColliderRecord, frame: Pose): Part[] {
  return parts.map((part) => {
    const pose = composePoses(createPose(), offset, part)
    relativePose(pose, frame, pose)
    return { geometry: part.geometry, position: pose.position, rotation: pose.rotation }
  })
}

function placeParts(record: ColliderRecord, frame: Pose): PlacedParts {
  const parts = partsIn(record, frame)
  const centre = vec3()
  for (const part of parts) addScaled(centre, centre, part.position, 1 / parts.length)
  let radius = 0
  for (const { position, geometry } of parts) {
    radius = Math.max(radius, length(subtract(arm, position, centre)) + geometry.outerRadius)
  }
  return { frame, parts, centre, radius }
}

export const SPHERE_STRIDE = 4

const arm = vec3()

function layersOf({ layer, collidesWith, ignores }: ColliderValues): string[] {
  return [layer, ...(collidesWith ?? []), ...ignores]
}

/** Every `Collider`, by entity. A collider's id is its entity. */
export class ColliderTable {
  readonly records: ValueColumn<ColliderRecord>
  /** The entity of the body that it belongs to, enabled or not, as of the last rebuild. */
  readonly owner: Int32Array
  /** `Collider.enabled`, and its values as last noticed. */
  readonly enabled: Uint8Array
  readonly seenEnabled: Uint8Array
  /** The id of its body while a collider takes part in the simulation, else 0. */
  readonly body: Int32Array
  readonly sensor: Uint8Array
  readonly layer: Uint8Array
  readonly masks: Int32Array
  /** A sphere that holds it, in its body's frame: centre and radius. */
  readonly spheres: Float64Array
  /** Colliders whose contacts must be looked at again on the next tick. */
  readonly changed: IntSet
  /** Colliders whose body has been built, or that have been removed, since the engine was last told. */
  readonly refitted: IntSet
  /** The colliders whose `rollingResistance` is not zero. */
  readonly resistingRolling: IntSet
  /** Those with a `oneWay`, and those with a `surfaceVelocity`. */
  readonly oneWay: IntSet
  readonly conveyors: IntSet
  /** Counts the changes of its settings. */
  readonly revision: Int32Array
  readonly geometries: GeometryCache
  // `enabled` and `seenEnabled`, four entities at a time.
  private readonly enabledWords: Int32Array
  private readonly seenWords: Int32Array
  /** By shape, so that they keep none alive. */
  private readonly changesByShape = new WeakMap<object, SettingsCache<ColliderValues, ColliderRecord>>()
  /** How each list of parts was last placed by a collider on its body's own entity. Equal bodies share that. */
  private readonly placements = new WeakMap<readonly Part[], PlacedParts>()

  constructor(
    store: StateStore,
    readonly layers: Layers,
  ) {
    this.geometries = new GeometryCache(store)
    this.records = store.valueColumn()
    this.owner = store.column(Int32Array)
    this.enabled = store.column(Uint8Array)
    this.seenEnabled = store.column(Uint8Array)
    this.enabledWords = new Int32Array(this.enabled.buffer, 0, store.capacity >> 2)
    this.seenWords = new Int32Array(this.seenEnabled.buffer, 0, store.capacity >> 2)
    this.body = store.column(Int32Array)
    this.sensor = store.column(Uint8Array)
    this.layer = store.column(Uint8Array)
    this.masks = store.column(Int32Array, LAYER_WORDS)
    this.spheres = store.column(Float64Array, SPHERE_STRIDE)
    this.revision = store.column(Int32Array)
    this.changed = store.intSet()
    this.refitted = store.intSet()
    this.resistingRolling = store.intSet()
    this.oneWay = store.intSet()
    this.conveyors = store.intSet()
  }

  /** The record of an entity that is known to have one. */
  get(collider: number): ColliderRecord {
    const record = this.records.get(collider)
    if (!record) throw new Error(`bitphys lost the collider of entity ${collider}`)
    return record
  }

  /** Checked settings in the form that `change` takes. */
  changeOf(settings: Partial<ColliderValues>): ColliderChange {
    const key = settings.shape ?? DEFAULTS
    let cache = this.changesByShape.get(key)
    if (!cache) {
      cache = new SettingsCache(DEFAULTS, createRecord)
      this.changesByShape.set(key, cache)
    }
    return cache.get(settings)
  }

  add(collider: number): void {
    this.owner[collider] = 0
    this.setEnabled(collider, true)
    this.setValues(collider, BLANK)
  }

  /** If there is no room for its layers, it throws and changes nothing. */
  change(collider: number, { values: changes, fresh }: ColliderChange): void {
    const old = this.get(collider)
    const values = old === BLANK ? fresh.values : { ...old.values, ...changes }
    if (changes.layer || changes.collidesWith || changes.ignores) this.claimLayers(collider, values)
    if (old === BLANK) {
      this.setValues(collider, fresh)
      return
    }
    const madeFor = changes.shape !== undefined || changes.center || changes.rotation ? null : old.madeFor
    this.setValues(collider, createRecord(values, materialOf(values), old.offset, madeFor, old.parts, old.bodyParts))
  }

  /** The layers that colliders name, those of prefabs and disabled ones too. */
  listLayers(exceptOf = 0): Set<string> {
    const used = new Set<string>()
    this.records.forEach(({ values }, collider) => {
      if (collider !== exceptOf) for (const name of layersOf(values)) used.add(name)
    })
    return used
  }

  private claimLayers(collider: number, values: ColliderValues): void {
    const fieldOf = (name: string): string =>
      `Collider.${name === values.layer ? 'layer' : values.ignores.includes(name) ? 'ignores' : 'collidesWith'}`
    this.layers.claim(layersOf(values), () => this.listLayers(collider), fieldOf)
  }

  private setValues(collider: number, record: ColliderRecord): void {
    const { values } = record
    this.records.set(collider, record)
    this.revision[collider]++
    if (values.rollingResistance > 0) this.resistingRolling.add(collider)
    else this.resistingRolling.delete(collider)
    if (values.oneWay) this.oneWay.add(collider)
    else this.oneWay.delete(collider)
    if (length(values.surfaceVelocity) > 0) this.conveyors.add(collider)
    else this.conveyors.delete(collider)
    this.sensor[collider] = values.sensor ? 1 : 0
    this.layer[collider] = this.layers.indexOf(values.layer)
    this.layers.writeMask(this.masks, collider * LAYER_WORDS, values.collidesWith, values.ignores)
  }

  /** The first entity from `from` to `last` whose `enabled` has been written, or 0. */
  findToggled(from: number, last: number): number {
    const { enabled, seenEnabled, enabledWords, seenWords } = this
    for (let entity = from; entity <= last; entity++) {
      while (entity + 4 <= last && enabledWords[entity >> 2] === seenWords[entity >> 2]) entity = (entity & ~3) + 4
      if (enabled[entity] !== seenEnabled[entity]) return entity
    }
    return 0
  }

  setEnabled(collider: number, enabled: boolean): void {
    this.enabled[collider] = enabled ? 1 : 0
    this.seenEnabled[collider] = this.enabled[collider]
  }

  remove(collider: number): void {
    this.geometries.release(this.get(collider).parts)
    this.records.set(collider, undefined)
    this.resistingRolling.delete(collider)
    this.oneWay.delete(collider)
    this.conveyors.delete(collider)
    this.refitted.add(collider)
  }

  /**
   * Brings a collider's parts up to date with its settings and world scale, and notes its `offset`. If that throws, it has
   * no parts. With `convexOnly`, a mesh or heightfield is split into hulls.
   */
  shape(collider: number, offset: Pose, worldScale: Vec3, convexOnly: boolean): void {
    const old = this.get(collider)
    const { values, material, madeFor, bodyParts } = old
    if (madeFor?.convexOnly === convexOnly && nearlyEqual(madeFor.scale, worldScale)) {
      if (offset === old.offset) return
      this.records.set(collider, createRecord(values, material, offset, madeFor, old.parts, bodyParts))
      return
    }
    const { shape, center, rotation } = values
    const scale = areIdentical(worldScale, UNSCALED) ? UNSCALED : readVector(vec3(), worldScale)
    let parts: readonly Part[] = NO_PARTS
    try {
      if (shape) parts = this.geometries.acquire(shape, { scale, center, rotation }, convexOnly, true)
    } finally {
      this.records.set(collider, createRecord(values, material, offset, madeForOf(scale, convexOnly), parts, bodyParts))
      this.geometries.release(old.parts)
    }
  }

  /** Sets the collider's `bodyParts` and its sphere. */
  placeInBody(collider: number, frame: Pose): void {
    const record = this.get(collider)
    const { values, material, offset, madeFor, parts } = record
    this.refitted.add(collider)
    if (record.placedIn === frame) return
    let placed = offset === ORIGIN ? this.placements.get(parts) : undefined
    if (placed?.frame !== frame) {
      placed = placeParts(record, frame)
      if (offset === ORIGIN) this.placements.set(parts, placed)
    }
    const bodyParts = placed.parts.map(({ geometry, position, rotation }) => ({
      geometry,
      position,
      rotation,
      collider,
    }))
    this.records.set(collider, createRecord(values, material, offset, madeFor, parts, bodyParts, frame))
    writeVector(this.spheres, collider * SPHERE_STRIDE, placed.centre)
    this.spheres[collider * SPHERE_STRIDE + 3] = placed.radius
  }
}
