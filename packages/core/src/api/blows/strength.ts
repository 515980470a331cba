import { STATE_ANGULAR, STATE_STRIDE } from '../../backend/engine.js'
import { createPose } from '../../base/math/pose.js'
import type { Vec3 } from '../../base/math/types.js'
import { addScaled, cross, dot, multiply, readVector, scale, subtract, vec3 } from '../../base/math/vector.js'
import { DYNAMIC } from '../../base/roles.js'
import { spinFrom } from '../../state/bodies/inertia.js'
import { IS_NEW, IS_SENSOR } from '../../state/contacts/pair-table.js'
import { MIN_STRIKE_SPEED } from '../../step/contacts/strikes.js'
import type { Simulation } from '../../tick/simulation.js'
import type { Blow } from './blow.js'
import { type FootprintParts, type Landing, poseAt } from './footprint.js'

const MAX_ITERATIONS = 64
/** m/s. The points are stopped well enough once a round changes none of their speeds by more. */
const SETTLED = 1e-4

const pose = createPose()
const offset = vec3()
const spin = vec3()

export type StrengthParts = FootprintParts & Pick<Simulation, 'pairs' | 'strikes' | 'settings'>

/** How one body answers a push along the normal at each point. */
class Response {
  /** m/s along the normal for each N·s. */
  readonly slide: number
  private readonly levers: Vec3[]
  private readonly spins: Vec3[]
  private readonly spin = vec3()

  constructor(parts: FootprintParts, body: number, { strike, time }: Landing, points: readonly Vec3[]) {
    const { inertia } = parts.bodies.get(body)
    const { position, rotation } = poseAt(parts, pose, body, time)
    this.slide = dot(strike.normal, multiply(offset, strike.normal, inertia.inverseMass))
    this.levers = points.map((point) => cross(vec3(), subtract(offset, point, position), strike.normal))
    this.spins = this.levers.map((lever) => spinFrom(vec3(), inertia, rotation, lever))
  }

  mobilityAt(index: number): number {
    return this.slide + dot(this.levers[index], this.spins[index])
  }

  /** The speed that the pushes so far, `total` N·s in all, have given a point. */
  speedAt(index: number, total: number): number {
    return this.slide * total + dot(this.levers[index], this.spin)
  }

  push(index: number, impulse: number): void {
    addScaled(this.spin, this.spin, this.spins[index], impulse)
  }
}

/** The push at each point that leaves none of them closing, by projected Gauss-Seidel. */
function stop(a: Response, b: Response, approaches: readonly number[]): number[] {
  const pushes = approaches.map(() => 0)
  let total = 0
  for (let round = 0, largest = 1; round < MAX_ITERATIONS && largest > SETTLED; round++) {
    largest = 0
    for (let index = 0; index < pushes.length; index++) {
      const mobility = a.mobilityAt(index) + b.mobilityAt(index)
      if (mobility <= 0) continue
      const closing = approaches[index] - a.speedAt(index, total) - b.speedAt(index, total)
      const change = Math.max(closing / mobility, -pushes[index])
      a.push(index, change)
      b.push(index, change)
      pushes[index] += change
      total += change
      largest = Math.max(largest, Math.abs(change) * mobility)
    }
  }
  return pushes
}

/** The gravity along `normal` of a body that flies free. One that lies on something is held up by that. */
function fallOf({ bodies, pairs, settings }: StrengthParts, body: number, normal: Vec3): number {
  if (bodies.motion[body] !== DYNAMIC) return 0
  const { colliders, values } = bodies.get(body)
  for (const collider of colliders) {
    for (let end = pairs.firstEnd[collider]; end !== 0; end = pairs.nextEnd(end)) {
      if (!pairs.hasFlag(end >> 1, IS_NEW | IS_SENSOR)) return 0
    }
  }
  const gravity = bodies.gravityOn(body, settings.value.gravity)
  let fall = 0
  for (let axis = 0; axis < 3; axis++) if (!values.lockPosition[axis]) fall += gravity[axis] * normal[axis]
  return fall * values.gravityScale
}

/**
 * What to add to a strike's approach speed for that at the moment of touching. A strike is found a little before or after
 * that moment, by where in a step it falls, and a velocity is the mean of the step that led up to it.
 */
function gainUntilTouch(parts: StrengthParts, { a, b, strike, time }: Landing): number {
  const { colliders, paths } = parts
  const { approachSpeed, normal } = strike
  const fall = fallOf(parts, colliders.body[b], normal) - fallOf(parts, colliders.body[a], normal)
  if (fall === 0) return 0
  // A sweep has the velocity of the end of the slice.
  const gap = time > 0 ? -approachSpeed * (paths.seconds - time) : strike.gap
  return Math.sqrt(Math.max((approachSpeed + (fall * paths.seconds) / 2) ** 2 + 2 * fall * gap, 0)) - approachSpeed
}

/** Measures a blow over all the `points` that it lands on. If none of them closes, it is left as the strike has it. */
export function measureStrength(parts: StrengthParts, landing: Landing, points: readonly Vec3[], blow: Blow): void {
  const { bodies, colliders, strikes } = parts
  const { a, b, strike } = landing
  const bodyA = colliders.body[a]
  const bodyB = colliders.body[b]
  const turning = readVector(vec3(), bodies.startStates(bodyB), bodyB * STATE_STRIDE + STATE_ANGULAR)
  subtract(turning, turning, readVector(spin, bodies.startStates(bodyA), bodyA * STATE_STRIDE + STATE_ANGULAR))
  const atStrike = strike.approachSpeed + gainUntilTouch(parts, landing)
  const approachAt = (point: Vec3): number =>
    atStrike + dot(cross(offset, turning, subtract(offset, point, strike.point)), strike.normal)

  const approaches = points.map(approachAt)
  if (!approaches.some((approach) => approach >= MIN_STRIKE_SPEED)) return
  const responseA = new Response(parts, bodyA, landing, points)
  const pushes = stop(responseA, new Response(parts, bodyB, landing, points), approaches)
  const total = pushes.reduce((sum, push) => sum + push, 0)
  if (total <= 0) return
  scale(blow.point, blow.point, 0)
  for (const [index, push] of pushes.entries()) addScaled(blow.point, blow.point, points[index], push / total)
  blow.approachSpeed = Math.max(approachAt(blow.point), 0)
  blow.impulse = (1 + strikes.restitutionOf(a, b)) * total
}
