import { CONTACT_RANGE } from '../../backend/engine.js'
import * as check from '../../base/checks.js'
import { PhysicsError } from '../../base/errors.js'
import { cos } from '../../base/math/portable.js'
import type { Vec3, Vec3Input } from '../../base/math/types.js'
import { add, dot, normalize, readVector, scale, setVector, subtract, vec3 } from '../../base/math/vector.js'
import { createTouch } from '../../geometry/touch.js'
import { readSurfaceVelocity } from '../../state/colliders/directions.js'
import { Impact, NORMAL, POINT } from '../../state/contacts/contact.js'
import { FIRST_GROUP, GAP, IS_SENSOR, PAIR_FLOATS, PAIR_INTS } from '../../state/contacts/pair-table.js'
import type { Simulation } from '../../tick/simulation.js'
import { findBody } from '../bodies/operations.js'
import { gravityOnBody } from '../fields/queries.js'
import { type Physics, simulationOf } from '../physics.js'

/** One place where a body touches something, in world space. */
export interface Touching {
  /** The body's own collider. */
  self: number
  other: number
  /** The entity with the `Rigidbody` that `other` belongs to, or else `other`. */
  otherBody: number
  otherLayer: string
  /** Either collider is a sensor. */
  sensor: boolean
  point: Vec3
  /** Unit length, from `other` toward `self`. */
  normal: Vec3
}

/** What counts as ground. */
export interface GroundOptions {
  /** The steepest ground, in radians. Default 50°. */
  maxSlope?: number
  /** Default: against the gravity on the body, or +Y without any. */
  up?: Vec3Input
}

/** What a body stands on, in world space. */
export interface Ground {
  /** The collider. */
  entity: number
  /** The entity with the `Rigidbody` that the collider belongs to, or else the collider. */
  body: number
  point: Vec3
  /** Unit length, out of the ground. */
  normal: Vec3
  /** Of the ground at `point`, in m/s, with its `surfaceVelocity`. */
  velocity: Vec3
}

const DEFAULT_MAX_SLOPE = (50 * Math.PI) / 180
/** Engines give normals in single precision, and a slope of exactly `maxSlope` must count. */
const COSINE_ROUNDING = 1e-4
/** m/s. A body that rises faster has left the ground, though the contact that the step began with is still listed. */
const LEAVING_SPEED = 0.3
/** Metres. Engines also report the places of a pair that are still open. */
const OPEN_GAP = CONTACT_RANGE / 4

const place = new Impact()
const touch = createTouch()
const up = vec3()
const arm = vec3()
const velocity = vec3()
const groundVelocity = vec3()

const checkOptions = check.settings<GroundOptions & { up: Vec3 }>({
  maxSlope: check.between(0, Math.PI / 2),
  up: check.direction,
})

/** Calls `visit` with `place` set, for each place where the body, or the one collider, that `entity` is touches. */
function forEachPlace(
  simulation: Simulation,
  entity: number,
  name: string,
  visit: (self: number, other: number, isSensor: boolean) => void,
): void {
  const { bodies, colliders, pairs, slots } = simulation
  const body = findBody(simulation, entity, name)
  if (body === 0)
    throw new PhysicsError('no-body', `${name} needs an entity with a Rigidbody or a Collider`, { entity })
  const slot = slots.find(entity)
  for (const self of bodies.get(body).colliders) {
    if (self !== slot && bodies.entity[body] !== slot) continue
    for (let end = pairs.firstEnd[self]; end !== 0; end = pairs.nextEnd(end)) {
      const other = pairs.colliderAt(end ^ 1)
      if (colliders.body[other] !== 0 && !hasBeenMovedApart(simulation, self, other)) visitPair(simulation, end, visit)
    }
  }
}

function hasBeenMovedApart({ bodies, colliders, space }: Simulation, self: number, other: number): boolean {
  const isInDoubt = bodies.changedByGame.has(colliders.body[self]) || bodies.changedByGame.has(colliders.body[other])
  return isInDoubt && !space.nearest(self, other, CONTACT_RANGE, touch)
}

function visitPair(
  { pairs, recorder, overlaps }: Simulation,
  end: number,
  visit: (self: number, other: number, isSensor: boolean) => void,
): void {
  const pair = end >> 1
  const self = pairs.colliderAt(end)
  const other = pairs.colliderAt(end ^ 1)
  const sign = end & 1 ? -1 : 1
  if (pairs.hasFlag(pair, IS_SENSOR)) {
    overlaps.describe(pair)
    readVector(place.point, pairs.rows.floats, pair * PAIR_FLOATS + POINT)
    scale(place.normal, readVector(place.normal, pairs.rows.floats, pair * PAIR_FLOATS + NORMAL), sign)
    visit(self, other, true)
    return
  }
  const { groups } = recorder
  const widest = Math.max(pairs.rows.floats[pair * PAIR_FLOATS + GAP], 0) + OPEN_GAP
  for (let group = pairs.rows.ints[pair * PAIR_INTS + FIRST_GROUP]; group !== 0; group = groups.next(group)) {
    groups.read(group, place)
    scale(place.normal, place.normal, sign)
    if (place.gap <= widest) visit(self, other, false)
  }
}

/**
 * Where a body touches others, as of the last tick and also in sleep. A mesh that is both floor and wall to it is listed
 * twice. For a collider below a body it lists that collider's alone.
 */
export function getContacts(physics: Physics, entity: number): Touching[] {
  const simulation = simulationOf(physics)
  const { bodies, colliders, layers, slots } = simulation
  const found: Touching[] = []
  forEachPlace(simulation, entity, 'getContacts', (self, other, sensor) => {
    const otherBody = slots.idOf(bodies.entity[colliders.body[other]])
    const otherLayer = layers.names[colliders.layer[other]]
    found.push({
      self: slots.idOf(self),
      other: slots.idOf(other),
      otherBody,
      otherLayer,
      sensor,
      point: vec3(...place.point),
      normal: vec3(...place.normal),
    })
  })
  const { slotOf } = physics
  return found.sort((a, b) => slotOf(a.self) - slotOf(b.self) || slotOf(a.other) - slotOf(b.other))
}

/** The velocity that a collider has now at `place`, which was found before the last step moved it. */
function velocityAtPlace({ bodies, colliders }: Simulation, out: Vec3, collider: number): Vec3 {
  const body = colliders.body[collider]
  return bodies.velocityAt(out, bodies.states, body, bodies.armTo(arm, bodies.startStates(body), body, place.point))
}

function findGround(physics: Physics, entity: number, options: GroundOptions, name: string): Ground | null {
  const simulation = simulationOf(physics)
  const { bodies, colliders, slots } = simulation
  const given = checkOptions(options, name)
  if (given.up) readVector(up, given.up)
  else if (normalize(scale(up, gravityOnBody(physics, entity, name, up), -1)) === 0) setVector(up, 0, 1, 0)
  let flattest = cos(given.maxSlope ?? DEFAULT_MAX_SLOPE) - COSINE_ROUNDING
  let ground: Ground | null = null
  forEachPlace(simulation, entity, name, (self, other, isSensor) => {
    const flatness = dot(place.normal, up)
    // Pairs come in the order in which the engine found them, so a tie goes to the lower slot.
    const winsTie = flatness === flattest && ground !== null && other < slots.find(ground.entity)
    if (isSensor || (flatness <= flattest && !winsTie)) return
    subtract(velocity, velocityAtPlace(simulation, velocity, self), velocityAtPlace(simulation, groundVelocity, other))
    if (dot(velocity, place.normal) > LEAVING_SPEED) return
    flattest = flatness
    ground = {
      entity: slots.idOf(other),
      body: slots.idOf(bodies.entity[colliders.body[other]]),
      point: vec3(...place.point),
      normal: vec3(...place.normal),
      velocity: add(vec3(), groundVelocity, readSurfaceVelocity(velocity, simulation, other, place.normal)),
    }
  })
  return ground
}

/** The flattest solid ground that a body touches and is not leaving, or `null`. */
export function getGround(physics: Physics, entity: number, options: GroundOptions = {}): Ground | null {
  return findGround(physics, entity, options, 'getGround')
}

/** Whether `getGround` finds any. */
export function isGrounded(physics: Physics, entity: number, options: GroundOptions = {}): boolean {
  return findGround(physics, entity, options, 'isGrounded') !== null
}
