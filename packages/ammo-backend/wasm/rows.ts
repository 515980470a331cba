import {
  ROW_AXIS_A,
  ROW_CONTACT,
  ROW_FRICTION,
  ROW_IMPULSE,
  ROW_LEAST_IMPULSE,
  ROW_MASS,
  ROW_POINT,
  ROW_PUSH_IMPULSE,
  ROW_PUSH_TARGET,
  ROW_TARGET,
  ROW_WORDS,
  SOLVER_BODY_FREE_INVERSE_MASS,
  SOLVER_BODY_MOVES,
} from '../src/layout'
import {
  ADDED_BOUNCE,
  ADDED_OVERLAP,
  ARGUMENT_BOUNCE_THRESHOLD,
  ARGUMENT_BOUNCINESS,
  ARGUMENT_ERROR_REDUCTION,
  ARGUMENT_FRICTION,
  ARGUMENT_GAIN,
  ARGUMENT_SECONDS,
  MANIFOLD_COUNT,
  MANIFOLD_IS_WEDGED,
  MANIFOLD_NORMAL,
  MANIFOLD_POINTS,
  PART_INNER_RADIUS,
  POINT_FRICTION,
  POINT_GAP,
  POINT_IMPULSE,
  POINT_WORDS,
} from '../src/records'
import {
  addVelocity,
  bodyA,
  bodyB,
  followChords,
  measure,
  measureTwists,
  setBodies,
  velocityX,
  velocityY,
  velocityZ,
  writeRow,
} from './contact-point'
import { acrossX, acrossY, acrossZ, aimFriction, alongX, alongY, alongZ } from './friction'
import { argument, dot, field, get, getDouble, getInt, set, setInt, setVector } from './heap'

/** Metres. An overlap this shallow is left alone, so that a resting contact does not come and go. */
const MAX_SLOP = 0.001
/** Of the inner radius, so that a stack of thin things loses only 2.5% of its height. */
const MAX_SLOP_SHARE = 0.05
/** Metres. A deeper overlap is undone no faster than one of this depth, as in Jolt. */
const MAX_CORRECTED_DEPTH = 0.2

/** Stored in place of a row's point, so that the impulse of a bounce does not warm-start the next step. */
const FORGOTTEN = 0

/**
 * N·s, 2⁻⁶⁰. Bullet skips the friction of a point whose impulse is zero, and so leaves in force what the point started
 * from. A point that starts from an impulse therefore keeps at least this one.
 */
const TOKEN_IMPULSE = 8.673617379884035e-19

export function addRows(
  manifold: usize,
  partA: usize,
  partB: usize,
  bodies: usize,
  a: i32,
  b: i32,
  contacts: usize,
  firstContact: i32,
  nextFriction: usize,
  nextOverlap: usize,
  hasTwoTangents: bool,
): i32 {
  setBodies(bodies, a, b)
  const count = getInt(manifold, MANIFOLD_COUNT)
  const normalX = get(manifold, MANIFOLD_NORMAL)
  const normalY = get(manifold, MANIFOLD_NORMAL + 1)
  const normalZ = get(manifold, MANIFOLD_NORMAL + 2)
  const inverseMass = get(bodyA, SOLVER_BODY_FREE_INVERSE_MASS) + get(bodyB, SOLVER_BODY_FREE_INVERSE_MASS)
  const massPerPoint = 1 / (inverseMass * count)
  const seconds = argument(ARGUMENT_SECONDS)
  const perSecond = 1 / seconds
  const bounciness = argument(ARGUMENT_BOUNCINESS)
  const innerRadius = min(getDouble(partA, PART_INNER_RADIUS), getDouble(partB, PART_INNER_RADIUS))
  const slop = min(MAX_SLOP, MAX_SLOP_SHARE * innerRadius)
  const isCarried = measureTwists(normalX, normalY, normalZ)
  // The friction that holds a rider on a turntable keeps turning, so an aimed row misses a little of it. A second row at
  // every other point takes that up.
  const isRider = isCarried && getInt(bodyA, SOLVER_BODY_MOVES) !== getInt(bodyB, SOLVER_BODY_MOVES)
  let added = 0

  for (let index = 0; index < count; index++) {
    const point = field(manifold, MANIFOLD_POINTS + index * POINT_WORDS)
    const gap = get(point, POINT_GAP)
    inline.always(measure(point, normalX, normalY, normalZ))
    const approach = -(velocityX * normalX + velocityY * normalY + velocityZ * normalZ)
    const bounces = bounciness > 0 && approach > argument(ARGUMENT_BOUNCE_THRESHOLD) && approach * seconds > gap
    if (isCarried) inline.always(followChords(normalX, normalY, normalZ))
    addVelocity(argument(ARGUMENT_GAIN), argument(ARGUMENT_GAIN + 1), argument(ARGUMENT_GAIN + 2))

    const contact = firstContact + index
    const row = field(contacts, contact * ROW_WORDS)
    setInt(row, ROW_POINT, bounces ? FORGOTTEN : i32(point))
    set(row, ROW_IMPULSE, get(point, POINT_IMPULSE))
    set(row, ROW_LEAST_IMPULSE, get(point, POINT_IMPULSE) > 0 ? TOKEN_IMPULSE : 0)
    inline.always(writeRow(row, normalX, normalY, normalZ))
    const mass = get(row, ROW_MASS)
    if (bounces) set(row, ROW_TARGET, get(row, ROW_TARGET) + mass * bounciness * approach)
    else if (gap > 0) set(row, ROW_TARGET, get(row, ROW_TARGET) - mass * gap * perSecond)
    // An overlap is undone by moving the bodies, which gives them no speed. A rebound undoes its own, and lifting
    // the body as well would add energy.
    if (gap < -slop && !bounces && getInt(manifold, MANIFOLD_IS_WEDGED) === 0) {
      const depth = min(MAX_CORRECTED_DEPTH, -gap - slop)
      set(row, ROW_PUSH_TARGET, mass * depth * argument(ARGUMENT_ERROR_REDUCTION) * perSecond)
      set(row, ROW_PUSH_IMPULSE, 0)
      setInt(nextOverlap, 0, contact)
      nextOverlap = field(nextOverlap, 1)
      added += ADDED_OVERLAP
    }

    const wantedX = get(point, POINT_FRICTION) - velocityX * massPerPoint
    const wantedY = get(point, POINT_FRICTION + 1) - velocityY * massPerPoint
    const wantedZ = get(point, POINT_FRICTION + 2) - velocityZ * massPerPoint
    inline.always(aimFriction(normalX, normalY, normalZ, wantedX, wantedY, wantedZ))
    const tangents = hasTwoTangents || (isRider && (index & 1) === 0) ? 2 : 1
    writeFriction(nextFriction, point, contact, alongX, alongY, alongZ)
    if (tangents === 2) writeFriction(field(nextFriction, ROW_WORDS), point, contact, acrossX, acrossY, acrossZ)
    nextFriction = field(nextFriction, tangents * ROW_WORDS)
    added += tangents
    if (!bounces) continue
    set(point, POINT_IMPULSE, 0)
    setVector(point, POINT_FRICTION, 0, 0, 0)
    added |= ADDED_BOUNCE
  }
  return added
}

function writeFriction(row: usize, point: usize, contact: i32, x: f64, y: f64, z: f64): void {
  set(row, ROW_IMPULSE, dot(point, POINT_FRICTION, x, y, z))
  set(row, ROW_FRICTION, argument(ARGUMENT_FRICTION))
  setInt(row, ROW_CONTACT, contact)
  inline.always(writeRow(row, x, y, z))
}

export function keepImpulses(contacts: usize, contactCount: i32, friction: usize, frictionCount: i32): void {
  const end = field(friction, frictionCount * ROW_WORDS)
  for (let index = 0; index < contactCount; index++) {
    const row = field(contacts, index * ROW_WORDS)
    let x: f64 = 0
    let y: f64 = 0
    let z: f64 = 0
    for (; friction < end && getInt(friction, ROW_CONTACT) === index; friction = field(friction, ROW_WORDS)) {
      const impulse = get(friction, ROW_IMPULSE)
      x += impulse * get(friction, ROW_AXIS_A)
      y += impulse * get(friction, ROW_AXIS_A + 1)
      z += impulse * get(friction, ROW_AXIS_A + 2)
    }
    const point = usize(getInt(row, ROW_POINT))
    if (point === usize(FORGOTTEN)) continue
    const kept = f64(get(row, ROW_IMPULSE) > TOKEN_IMPULSE)
    set(point, POINT_IMPULSE, kept * get(row, ROW_IMPULSE))
    setVector(point, POINT_FRICTION, kept * x, kept * y, kept * z)
  }
}
