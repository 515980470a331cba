import { STATE_STRIDE } from '../../backend/engine.js'
import * as check from '../../base/checks.js'
import { ANY_DOUBLE } from '../../base/math/double.js'
import type { Filled, Vec3, Vec3Input, Vec3Output } from '../../base/math/types.js'
import { addScaled, dot, length, readVector, subtract, vec3 } from '../../base/math/vector.js'
import { asVector, fillVector } from '../../base/vector-objects.js'
import { OFFSET, PLANE } from '../../geometry/volumes/planes.js'
import type { Region } from '../../state/fields/regions.js'
import type { Fields } from '../../step/fields/fields.js'
import type { FeatureKey } from '../../tick/features.js'
import type { Simulation } from '../../tick/simulation.js'
import { findBody, requireBody } from '../bodies/operations.js'
import { type Physics, simulationOf } from '../physics.js'

export const FIELD_SYSTEM: FeatureKey<Fields> = { name: 'field system' }

/** The fluid at a point, in world space. */
export interface FluidSample<Vector extends Vec3Output = Vec3> {
  /** The entity with the `Fluid`. */
  entity: number
  /** Metres below the surface along `up`, waves included. */
  depth: number
  /** Unit length, against gravity. */
  up: Vector
  density: number
  drag: number
  /** m/s: its `flow`, and the motion of its volume. */
  flow: Vector
}

const POINT = { radius: 0 }
const STILL = vec3()
const place = vec3()
const spare = vec3()
const result = vec3()

/** A sample for `getFluidAt` to fill. */
export function createFluidSample(): FluidSample {
  return { entity: 0, depth: ANY_DOUBLE, up: vec3(), density: ANY_DOUBLE, drag: ANY_DOUBLE, flow: vec3() }
}

/** Sets `place`, and finds the fields around it if there are any at all. */
function findFields(
  simulation: Simulation,
  point: Vec3Input,
  entity: number | undefined,
  name: string,
): Fields | undefined {
  readVector(place, asVector(place, point, name, 'point'))
  if (!check.isUsableVector(place)) check.vector(point, `${name}: point`)
  const fields = simulation.features.find(FIELD_SYSTEM)
  if (!fields || fields.table.all.count === 0) return undefined
  simulation.changes.apply()
  if (fields.table.changed.count > 0) fields.changes.updateWaveReach()
  fields.table.findNear(place, POINT, entity === undefined ? 0 : findBody(simulation, entity, name))
  return fields
}

function findRegion(physics: Physics, point: Vec3Input, entity: number | undefined, name: string): Region | undefined {
  const fields = findFields(simulationOf(physics), point, entity, name)
  if (!fields?.table.hasMediumNearby()) return undefined
  const { regions, table } = fields
  table.readGravity(spare, place)
  regions.aim(spare)
  readVector(regions.centre, place)
  readVector(spare, regions.up)
  regions.seconds = 0
  regions.gather()
  return regions.findFilling()
}

/**
 * The gravity at a world point in m/s²: that of a `GravityField`, or else the world's. With `entity`, only the fields whose
 * filters accept that body count.
 */
export function getGravityAt<Out extends Vec3Output | undefined = undefined>(
  physics: Physics,
  point: Vec3Input,
  out?: Out,
  entity?: number,
): Filled<Out> {
  const simulation = simulationOf(physics)
  const fields = findFields(simulation, point, entity, 'getGravityAt')
  if (fields) fields.table.readGravity(result, place)
  return fillVector(out, fields ? result : simulation.settings.value.gravity, 'getGravityAt: out')
}

/** The gravity at a dynamic body's centre of mass, or at the origin of any other, before its `gravityScale`. */
export function getGravityOn<Out extends Vec3Output | undefined = undefined>(
  physics: Physics,
  entity: number,
  out?: Out,
): Filled<Out> {
  return fillVector(out, gravityOnBody(physics, entity, 'getGravityOn', result), 'getGravityOn: out')
}

/** `name` is the public function that asks. */
export function gravityOnBody(physics: Physics, entity: number, name: string, out: Vec3): Vec3 {
  const simulation = simulationOf(physics)
  const body = requireBody(simulation, entity, name)
  return getGravityAt(physics, readVector(spare, simulation.bodies.states, body * STATE_STRIDE), out, entity)
}

/** Whether a world point lies in a `Fluid`. Only then is `out` filled. `entity` is as for `getGravityAt`. */
export function getFluidAt(physics: Physics, point: Vec3Input, out: FluidSample<Vec3Output>, entity?: number): boolean {
  const region = findRegion(physics, point, entity, 'getFluidAt')
  if (!region?.fluid) return false
  const { numbers, end } = region.planes
  fillVector(out.up, readVector(result, spare), 'getFluidAt: out.up')
  out.depth = Number.POSITIVE_INFINITY
  for (let at = 0; at < end; at += PLANE) {
    const rise = dot(readVector(spare, numbers, at), result)
    if (rise > 0) out.depth = Math.min(out.depth, numbers[at + OFFSET] / rise)
  }
  out.entity = simulationOf(physics).slots.idOf(region.field)
  out.density = region.density
  out.drag = region.drag
  fillVector(out.flow, region.velocity, 'getFluidAt: out.flow')
  return true
}

/** The velocity of the air at a world point in m/s, which is zero outside any `Wind`. `entity` is as for `getGravityAt`. */
export function getWindAt<Out extends Vec3Output | undefined = undefined>(
  physics: Physics,
  point: Vec3Input,
  out?: Out,
  entity?: number,
): Filled<Out> {
  const region = findRegion(physics, point, entity, 'getWindAt')
  return fillVector(out, region && !region.fluid ? region.velocity : STILL, 'getWindAt: out')
}

/**
 * Changes `velocity` by the drag of the fluid or the wind at a world point, over `seconds`. It is for things without a body,
 * such as particles. `areaPerMass` is their outline over their mass, in m²/kg.
 */
export function applyDrag(
  physics: Physics,
  point: Vec3Input,
  velocity: Vec3Output,
  areaPerMass: number,
  seconds: number,
): void {
  const exposure =
    check.nonNegative(areaPerMass, 'applyDrag: areaPerMass') * check.nonNegative(seconds, 'applyDrag: seconds')
  const region = findRegion(physics, point, undefined, 'applyDrag')
  const before = asVector(result, velocity, 'applyDrag', 'velocity')
  if (!region) return
  const loss = (region.density * region.drag * exposure * length(subtract(spare, before, region.velocity))) / 2
  fillVector(velocity, addScaled(result, region.velocity, spare, 1 / (1 + loss)), 'applyDrag: velocity')
}
