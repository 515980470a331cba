import { getComponent } from 'bitecs'
import {
  addForce,
  addImpulse,
  type Encounter,
  getEffectiveMass,
  getMassProperties,
  getWorldTransform,
  math,
  type Physics,
  raycast,
  setWorldTransform,
} from '../../api/index.js'
import { Planes } from './planes.js'
import type { Touch } from './touches.js'
import { DOWN, type Tick, type Walker } from './walker.js'

// No engine solves a character's contacts, because it would take the capsule for infinitely heavy. They are solved here.

const { add, addScaled, dot, length, normalize, readVector, scale, setVector, subtract, vec3 } = math

/** m/s. As between bodies, nothing bounces below this. */
const MIN_BOUNCE_SPEED = 1
/** m/s. A body that comes on more slowly than this is at rest. */
const MIN_SPEED = 0.01
/** Metres that a body may overlap a character. Of the rest, a share is undone in each tick, up to a speed in m/s. */
const SLOP = 0.01
const PARTING_SHARE = 0.3
const MAX_PARTING_SPEED = 2
/** Metres. A body that is still further away than this is brought to the character before it bounces off. */
const NEAR = 0.01
/** A body bears at most this many times the mass that it has underfoot. Engines cannot hold a pebble still under more. */
const MAX_LOAD = 20

const planes = new Planes()
const passive = vec3()
const velocity = vec3()
const free = vec3()
const push = vec3()
const point = vec3()

/** Sets `free` to the part of a push along `normal` that the ground and the walls do not take. */
function findFreeWay(walker: Walker, { normal }: Touch): void {
  const { items, count } = walker.lastTouches
  planes.clear()
  if (walker.isGrounded) planes.add(walker.ground.normal)
  for (let i = 0; i < count; i++) if (items[i].motion !== 'dynamic') planes.add(items[i].normal)
  planes.confine(readVector(free, normal))
}

/** Changes the speed at which a body and a character close by `speed`, pushing the body at `point`. Returns the N·s. */
function exchange(physics: Physics, walker: Walker, touch: Touch, speed: number): number {
  const { other, normal } = touch
  const { mass } = walker.values
  findFreeWay(walker, touch)
  const mobility = dot(free, normal) / mass + 1 / getEffectiveMass(physics, other, point, normal)
  touch.isSolved = true
  if (mobility <= 0) return 0
  const impulse = speed / mobility
  addImpulse(physics, other, scale(push, normal, -impulse), point)
  addScaled(walker.external, walker.external, free, impulse / mass)
  return impulse
}

/** Whether a body would hit something else in the `seconds` before it reaches the character. */
function isShielded(physics: Physics, walker: Walker, body: number, touch: Touch, seconds: number): boolean {
  const direction = touch.surfaceVelocity
  const maxDistance = length(direction) * seconds
  return raycast(physics, { origin: point, direction, maxDistance, exclude: [body, walker.entity] }) !== null
}

function takeBlow({ physics, dt }: Tick, walker: Walker, arrival: Encounter, touch: Touch): boolean {
  const seconds = Math.max(arrival.distance, 0)
  const depth = Math.max(-arrival.distance, 0)
  const parting = Math.min((Math.max(depth - SLOP, 0) * PARTING_SHARE) / dt, MAX_PARTING_SPEED)
  const speed = touch.approachSpeed
  const bodySpeed = dot(touch.surfaceVelocity, touch.normal)
  if (speed + parting <= 0 || (parting === 0 && bodySpeed < MIN_SPEED)) return false
  addScaled(point, touch.point, touch.surfaceVelocity, -seconds)
  const isFar = bodySpeed * seconds > NEAR
  if (isFar && isShielded(physics, walker, arrival.body, touch, seconds)) return false

  const { Collider } = physics.components
  const bounces = speed >= MIN_BOUNCE_SPEED
  const restitution = bounces ? getComponent(physics.world, touch.other, Collider).restitution : 0
  const change = speed * (1 + restitution) + parting
  const impulse = exchange(physics, walker, touch, change)
  touch.impulse = (impulse * Math.max(change - parting, 0)) / change
  if (isFar) {
    // It has been slowed for the whole step, though it was to fly freely until it arrives.
    const lost = Math.min(impulse / getMassProperties(physics, arrival.body).mass / (1 + restitution), bodySpeed)
    const { position } = getWorldTransform(physics, arrival.body)
    setWorldTransform(physics, arrival.body, { position: addScaled(position, position, touch.normal, lost * seconds) })
  }
  if (parting > 0 && walker.lastTouches.find(touch.other, touch.normal)?.isSolved) {
    // However light, it may be up against a wall.
    addScaled(walker.nudge, walker.nudge, setVector(push, touch.normal[0], 0, touch.normal[2]), parting * dt)
  }
  if (depth > walker.values.radius && depth > walker.crushDepth && dot(free, touch.normal) < MIN_SPEED) {
    walker.crusher = touch.other
    walker.crushDepth = depth
  }
  return true
}

/** Before it moves: the dynamic bodies that run into a character during this tick knock it back, and bounce off. */
export function takeBlows(tick: Tick, walker: Walker): void {
  const { around } = tick
  const { touches, ground } = walker
  const count = around.findArrivals(walker.position, add(velocity, walker.readPassiveVelocity(passive), walker.own))
  for (let i = 0; i < count; i++) {
    const arrival = around.found[i]
    const isUnderfoot = walker.isGrounded ? arrival.body === ground.body : true
    if (isUnderfoot && (arrival.normal[1] >= walker.minGroundY || arrival.entity === ground.entity)) continue
    around.setTime(Math.max(arrival.distance, 0))
    const touch = walker.meet(around, arrival, walker.readPassiveVelocity(passive))
    if (!takeBlow(tick, walker, arrival, touch)) touches.count--
  }
  around.setTime(tick.dt)
  if (touches.count > 0) around.begin(walker.entity)
}

/** Its own move pushes with a limited force, level with the body's centre of mass so that this does not tip it over. */
function shove({ physics, dt }: Tick, walker: Walker, { other, normal, surfaceVelocity }: Touch): void {
  if (normalize(setVector(push, -normal[0], 0, -normal[2])) === 0 || dot(walker.own, push) <= 0) return
  add(velocity, walker.own, walker.isGrounded ? walker.groundVelocity : walker.air)
  const closing = dot(subtract(velocity, velocity, surfaceVelocity), push)
  if (closing <= 0) return
  point[1] = getMassProperties(physics, other).centerOfMass[1]
  const force = Math.min((closing * getEffectiveMass(physics, other, point, push)) / dt, walker.values.pushForce)
  addForce(physics, other, scale(push, push, force), point)
}

/** After it has moved: gives a dynamic body that was in its way the blow of a dash or a fall, and a push. */
export function pushBody(tick: Tick, walker: Walker, touch: Touch, wasGrounded: boolean): void {
  const { physics } = tick
  const { other, normal, approachSpeed } = touch
  addScaled(point, touch.point, touch.surfaceVelocity, -tick.dt)
  if (approachSpeed > MIN_SPEED && wasGrounded) touch.impulse = exchange(physics, walker, touch, approachSpeed)
  else if (approachSpeed > MIN_SPEED) {
    const mass = 1 / (1 / walker.values.mass + 1 / getEffectiveMass(physics, other, point, normal))
    addImpulse(physics, other, scale(push, normal, -mass * approachSpeed), point)
    // A landing stops the character dead, however light the thing that lies on the floor.
    touch.impulse = (normal[1] >= walker.minGroundY ? walker.values.mass : mass) * approachSpeed
  }
  if (normal[1] < walker.minGroundY) shove(tick, walker, touch)
}

/**
 * Weighs down the dynamic body that it stands on. The character is followed as a mass that falls onto the body on every
 * tick, so a seesaw gives way no faster than a fall, and a body that holds bears the whole weight.
 */
export function weighDown({ physics, around, dt, gravity }: Tick, walker: Walker): void {
  const { ground, values } = walker
  const fall = -gravity * values.gravityScale * dt
  if (fall <= 0) return
  addScaled(point, ground.point, around.getVelocity(velocity, ground.entity, ground.point), -dt)
  const bodyMass = getEffectiveMass(physics, ground.entity, point, DOWN)
  const mass = Math.min(values.mass, bodyMass * MAX_LOAD)
  const closing = Math.max(walker.sinking + fall + velocity[1], 0)
  const impulse = closing / (1 / mass + 1 / bodyMass)
  walker.sinking = closing - velocity[1] - impulse / mass
  walker.mover.load(ground.entity, scale(push, DOWN, impulse / dt), point)
}
