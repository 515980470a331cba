import * as check from '../../base/checks.js'
import type { Vec3 } from '../../base/math/types.js'
import { vec3 } from '../../base/math/vector.js'
import { type Physics, simulationOf } from '../physics.js'
import { createHit } from './probe.js'
import { type CasterOptions, createCasterProbe, makeUnit } from './queries.js'

type Floats = Float32Array | Float64Array
type Ids = Int32Array | Uint32Array

/** Many casts, in world space and metres. */
export interface CastBatch {
  /** Three numbers for each cast. */
  origins: Floats
  /** Three numbers for each cast, of any length but zero. */
  directions: Floats
  /** One for all casts, or one for each. Default: no limit. */
  maxDistance?: number | Floats
  /** How many casts there are. Default: as many as `origins` holds. */
  count?: number
}

/** Where a batch's hits go. Each array is filled as the field of a `Hit`, and may be left out. */
export interface HitBatch {
  /** 0 for a miss, as in `bodies`. */
  entities?: Ids
  bodies?: Ids
  /** `Infinity` for a miss. */
  distances?: Floats
  /** Three numbers for each cast, as in `normals`. A miss leaves them as they were. */
  points?: Floats
  normals?: Floats
}

/** Returns how many casts have hit. */
export type BatchCaster = (casts: CastBatch, hits: HitBatch) => number

const origin = vec3()
const direction = vec3()
const checkCount = check.wholeNumber(0, 2 ** 31)

function checkFloats(value: unknown, length: number, field: string): void {
  if ((value instanceof Float32Array || value instanceof Float64Array) && value.length >= length) return
  check.refuse(field, `a Float32Array or a Float64Array of ${length} or more`, value)
}

/** A versioned id can be negative. */
function checkIds(value: unknown, length: number, field: string, hasVersions: boolean): void {
  if ((value instanceof Int32Array || (value instanceof Uint32Array && !hasVersions)) && value.length >= length) return
  check.refuse(field, `an Int32Array ${hasVersions ? '' : 'or a Uint32Array '}of ${length} or more`, value)
}

// Core's own functions of this kind see arrays of every type, which makes them slower, and makes garbage.

function read(out: Vec3, from: Floats, index: number): Vec3 {
  for (let axis = 0; axis < 3; axis++) out[axis] = from[3 * index + axis]
  return out
}

function write(to: Floats, index: number, vector: Vec3): void {
  for (let axis = 0; axis < 3; axis++) to[3 * index + axis] = vector[axis]
}

/** Returns the number of casts. */
function checkCasts(casts: CastBatch): number {
  if (!check.isRecord(casts)) check.refuse('casts', 'an object with origins and directions', casts)
  const { origins, directions, maxDistance = Number.POSITIVE_INFINITY } = casts
  checkFloats(origins, 0, 'casts.origins')
  const count = checkCount(casts.count ?? Math.ceil(origins.length / 3), 'casts.count')
  checkFloats(origins, 3 * count, 'casts.origins')
  checkFloats(directions, 3 * count, 'casts.directions')
  if (typeof maxDistance !== 'number') checkFloats(maxDistance, count, 'casts.maxDistance')
  for (let i = 0; i < count; i++) {
    if (!check.isUsableVector(read(origin, origins, i))) check.vector([...origin], `casts.origins of cast ${i}`)
    if (!check.isUsableVector(read(direction, directions, i)) || !makeUnit(direction)) {
      check.direction([...read(direction, directions, i)], `casts.directions of cast ${i}`)
    }
    const reach = typeof maxDistance === 'number' ? maxDistance : maxDistance[i]
    if (!(reach >= 0)) check.refuse(`casts.maxDistance of cast ${i}`, 'a distance of zero or more', reach)
  }
  return count
}

function checkHits(hits: HitBatch, count: number, hasVersions: boolean): void {
  if (!check.isRecord(hits)) check.refuse('hits', 'an object with typed arrays', hits)
  if (hits.entities !== undefined) checkIds(hits.entities, count, 'hits.entities', hasVersions)
  if (hits.bodies !== undefined) checkIds(hits.bodies, count, 'hits.bodies', hasVersions)
  if (hits.distances !== undefined) checkFloats(hits.distances, count, 'hits.distances')
  if (hits.points !== undefined) checkFloats(hits.points, 3 * count, 'hits.points')
  if (hits.normals !== undefined) checkFloats(hits.normals, 3 * count, 'hits.normals')
}

/** As `createCaster`, for many casts from and to typed arrays. A batch with a bad number is refused before any is cast. */
export function createBatchCaster(physics: Physics, options: CasterOptions = {}): BatchCaster {
  const simulation = simulationOf(physics)
  const probe = createCasterProbe(simulation, options, 'createBatchCaster')
  const hit = createHit()
  return (casts, hits) => {
    simulation.assertLive()
    const count = checkCasts(casts)
    checkHits(hits, count, simulation.slots.hasVersions)
    const { origins, directions, maxDistance = Number.POSITIVE_INFINITY } = casts
    const { entities, bodies, distances, points, normals } = hits
    let hitCount = 0
    for (let i = 0; i < count; i++) {
      read(probe.pose.position, origins, i)
      makeUnit(read(probe.direction, directions, i))
      probe.reach = typeof maxDistance === 'number' ? maxDistance : maxDistance[i]
      const isHit = probe.castFirst(hit)
      if (entities) entities[i] = hit.entity
      if (bodies) bodies[i] = isHit ? hit.body : 0
      if (distances) distances[i] = isHit ? hit.distance : Number.POSITIVE_INFINITY
      if (!isHit) continue
      hitCount++
      if (points) write(points, i, hit.point)
      if (normals) write(normals, i, hit.normal)
    }
    return hitCount
  }
}
