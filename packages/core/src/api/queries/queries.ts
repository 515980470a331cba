import * as check from '../../base/checks.js'
import { PhysicsError } from '../../base/errors.js'
import { createPose } from '../../base/math/pose.js'
import { readQuat } from '../../base/math/quaternion.js'
import type { Quat, QuatInput, Vec3, Vec3Input } from '../../base/math/types.js'
import { readVector, vec3 } from '../../base/math/vector.js'
import { asVector } from '../../base/vector-objects.js'
import { type CheckedShape, checkShape } from '../../geometry/shapes/check-shape.js'
import type { Part } from '../../geometry/shapes/geometry.js'
import type { ShapeInput } from '../../geometry/shapes/shape.js'
import type { FeatureKey } from '../../tick/features.js'
import type { Simulation } from '../../tick/simulation.js'
import { type Physics, simulationOf } from '../physics.js'
import { createHit, type Hit, Probe } from './probe.js'
import { FILTER_CHECKS, type QueryFilter } from './query-filter.js'

/** A ray in world space, in metres, and a filter. */
export interface RayQuery extends QueryFilter {
  origin: Vec3Input
  /** Of any length but zero. */
  direction: Vec3Input
  /** Metres. Default: no limit. */
  maxDistance?: number
  /** Sees the world as it was at this tick, which may have a fraction. It needs `keepHistory`. Default: now. */
  tick?: number
}

/** A shape that moves along a ray, and a filter. */
export interface ShapeCastQuery extends RayQuery {
  /** A mesh or a heightfield counts as its hull. */
  shape: ShapeInput
  rotation?: QuatInput
}

/** A shape at a place in world space, in metres, and a filter. */
export interface OverlapQuery extends QueryFilter {
  /** A mesh or a heightfield counts as its hull. */
  shape: ShapeInput
  position: Vec3Input
  rotation?: QuatInput
  /** As in a `RayQuery`. */
  tick?: number
}

interface CheckedRay extends QueryFilter {
  origin: Vec3
  direction: Vec3
  maxDistance: number
  tick: number
}

interface CheckedShapeQuery {
  shape: CheckedShape
  rotation: Quat
}

const checkDistance: check.Check<number> = (value, field) =>
  typeof value === 'number' && value >= 0 ? value : check.refuse(field, 'a distance of zero or more', value)

const RAY_CHECKS = {
  ...FILTER_CHECKS,
  origin: check.vector,
  direction: check.direction,
  maxDistance: checkDistance,
  tick: check.finite,
}
const SHAPE_CHECKS = { shape: checkShape, rotation: check.rotation }
const checkRay = check.settings<CheckedRay>(RAY_CHECKS)
const checkShapeCast = check.settings<CheckedRay & CheckedShapeQuery>({ ...RAY_CHECKS, ...SHAPE_CHECKS })
const checkOverlap = check.settings<QueryFilter & CheckedShapeQuery & { position: Vec3; tick: number }>({
  ...FILTER_CHECKS,
  ...SHAPE_CHECKS,
  position: check.vector,
  tick: check.finite,
})
const checkCaster = check.settings<QueryFilter & CheckedShapeQuery>({ ...FILTER_CHECKS, ...SHAPE_CHECKS })

const IDENTITY = createPose()
const UNSCALED = { scale: vec3(1, 1, 1), center: IDENTITY.position, rotation: IDENTITY.rotation }
const NO_PARTS: readonly Part[] = []
const NO_LIMIT = Number.POSITIVE_INFINITY
/** The probes that no query is using. */
const SPARE_PROBES: FeatureKey<Probe[]> = { name: 'probes' }
const createPool = (): Probe[] => []

/** Lends probes that see an earlier tick. `keepHistory` installs it. */
export const PAST_PROBES: FeatureKey<{ take(tick: number): Probe; spare: Probe[] }> = { name: 'past probes' }

function prepare(simulation: Simulation, probe: Probe, query: QueryFilter & Partial<CheckedShapeQuery>): Probe {
  const { geometries } = simulation.colliders
  probe.filter.set(query)
  readQuat(probe.pose.rotation, query.rotation ?? IDENTITY.rotation)
  probe.parts = query.shape ? geometries.acquire(query.shape, UNSCALED, true) : NO_PARTS
  // No engine needs these, so they need not stay in the cache.
  geometries.release(probe.parts)
  return probe
}

function withProbe<Result>(
  physics: Physics,
  query: QueryFilter & Partial<CheckedShapeQuery> & { tick?: number },
  position: Vec3,
  use: (probe: Probe) => Result,
): Result {
  const simulation = simulationOf(physics)
  const { tick } = query
  const past = tick === undefined ? undefined : simulation.features.find(PAST_PROBES)
  if (tick !== undefined && !past) {
    throw new PhysicsError('invalid-state', 'A query with a tick needs keepHistory to be called first', {
      field: 'tick',
    })
  }
  const spare = past?.spare ?? simulation.features.install(SPARE_PROBES, createPool)
  const probe = past && tick !== undefined ? past.take(tick) : (spare.pop() ?? new Probe(simulation))
  readVector(probe.pose.position, position)
  const result = use(prepare(simulation, probe, query))
  spare.push(probe)
  return result
}

function aim(probe: Probe, direction: Vec3, maxDistance = NO_LIMIT): Probe {
  readVector(probe.direction, direction)
  probe.reach = maxDistance
  return probe
}

function castFirst(physics: Physics, query: Partial<CheckedRay & CheckedShapeQuery>, name: string): Hit | null {
  const direction = check.required(query.direction, `${name}.direction`)
  const hit = createHit()
  return withProbe(physics, query, check.required(query.origin, `${name}.origin`), (probe) =>
    aim(probe, direction, query.maxDistance).castFirst(hit) ? hit : null,
  )
}

/** The first collider on a ray. One that starts inside a collider hits it at distance 0, facing back along the ray. */
export function raycast(physics: Physics, query: RayQuery): Hit | null {
  return castFirst(physics, checkRay(query, 'raycast'), 'raycast')
}

/** Where a ray first meets each collider, nearest first. */
export function raycastAll(physics: Physics, query: RayQuery): Hit[] {
  const checked = checkRay(query, 'raycastAll')
  const direction = check.required(checked.direction, 'raycastAll.direction')
  return withProbe(physics, checked, check.required(checked.origin, 'raycastAll.origin'), (probe) =>
    aim(probe, direction, checked.maxDistance).castAll(),
  )
}

/**
 * The first collider that a shape meets as it moves from `origin`. If it starts overlapping one, the distance is 0 and
 * the normal is the shortest way out.
 */
export function castShape(physics: Physics, query: ShapeCastQuery): Hit | null {
  const checked = checkShapeCast(query, 'castShape')
  check.required(checked.shape, 'castShape.shape')
  return castFirst(physics, checked, 'castShape')
}

/** The colliders that a shape overlaps, in the order of their slots. */
export function overlapShape(physics: Physics, query: OverlapQuery): number[] {
  const checked = checkOverlap(query, 'overlapShape')
  check.required(checked.shape, 'overlapShape.shape')
  const { slots } = simulationOf(physics)
  return withProbe(physics, checked, check.required(checked.position, 'overlapShape.position'), (probe) =>
    probe.overlap().map((collider) => slots.idOf(collider)),
  )
}

/** What `createCaster` takes: a filter, and the shape to cast. */
export interface CasterOptions extends QueryFilter {
  /** Without one it casts rays. */
  shape?: ShapeInput
  rotation?: QuatInput
}

/** Casts from `origin`. The hit is reused by the next cast. */
export type Caster = (origin: Vec3Input, direction: Vec3Input, maxDistance: number) => Hit | null

/** As `normalize`, whose fraction would be garbage. Returns false for a vector without length. */
export function makeUnit(vector: Vec3): boolean {
  const size = Math.sqrt(vector[0] * vector[0] + vector[1] * vector[1] + vector[2] * vector[2])
  for (let axis = 0; axis < 3; axis++) vector[axis] *= 1 / size
  return size > 0
}

export function createCasterProbe(simulation: Simulation, options: CasterOptions, name: string): Probe {
  return prepare(simulation, new Probe(simulation), checkCaster(options, name))
}

/** `raycast` or `castShape` for hot loops: the shape and the filter are checked once, and a cast creates no objects. */
export function createCaster(physics: Physics, options: CasterOptions = {}): Caster {
  const simulation = simulationOf(physics)
  const probe = createCasterProbe(simulation, options, 'createCaster')
  const start = probe.pose.position
  const heading = probe.direction
  const hit = createHit()
  return (origin, direction, maxDistance) => {
    simulation.assertLive()
    const from = asVector(start, origin, 'caster', 'origin')
    const along = asVector(heading, direction, 'caster', 'direction')
    // `readVector` sees arrays of every type, which makes it slow.
    for (let axis = 0; axis < 3; axis++) {
      start[axis] = from[axis]
      heading[axis] = along[axis]
    }
    if (!check.isUsableVector(start)) check.vector(origin, 'origin')
    if (!check.isUsableVector(heading) || !makeUnit(heading)) check.direction(direction, 'direction')
    probe.reach = checkDistance(maxDistance, 'maxDistance')
    return probe.castFirst(hit) ? hit : null
  }
}
