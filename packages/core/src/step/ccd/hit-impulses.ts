import { STATE_LINEAR, STATE_STRIDE } from '../../backend/engine.js'
import { ANY_DOUBLE } from '../../base/math/double.js'
import type { Vec3 } from '../../base/math/types.js'
import { cross, multiply, scale, subtract, vec3, writeVector } from '../../base/math/vector.js'
import { DYNAMIC } from '../../base/roles.js'
import { perpendiculars } from '../../geometry/distance/directions.js'
import type { BodyTable } from '../../state/bodies/body-table.js'
import { IMMOVABLE, spinFrom } from '../../state/bodies/inertia.js'
import { type HitManifold, MAX_HIT_POINTS } from './hit-manifold.js'

export const NO_SIDE = -1

const MAX_ITERATIONS = 64
/** The passes end when none changes a speed by more than this share of what the first did. */
const CONVERGED = 1e-5

/** The velocities of a pair: linear and angular for one body, and then for the other. */
const WIDTH = 12
/** Each point has a row for the normal, and then two for friction. */
const MAX_ROWS = 3 * MAX_HIT_POINTS

const velocities = new Float64Array(WIDTH)
/** For each row: how its speed follows from the velocities, and how a unit impulse changes them. */
const jacobians = new Float64Array(WIDTH * MAX_ROWS)
const responses = new Float64Array(WIDTH * MAX_ROWS)
const mobilities = new Float64Array(MAX_ROWS)
const speeds = new Float64Array(MAX_ROWS)
const slips = new Float64Array(MAX_ROWS)
const startSpeeds = new Float64Array(MAX_ROWS)
const targets = new Float64Array(MAX_ROWS)
const impulses = new Float64Array(MAX_ROWS)
const changes = new Float64Array(MAX_ROWS)

const right = vec3()
const up = vec3()
const along = vec3()
const lever = vec3()
const response = vec3()

function measure(row: number): void {
  let speed = slips[row]
  for (let i = 0; i < WIDTH; i++) speed += jacobians[row * WIDTH + i] * velocities[i]
  speeds[row] = speed
}

function applyChange(row: number): void {
  impulses[row] += changes[row]
  for (let i = 0; i < WIDTH; i++) velocities[i] += responses[row * WIDTH + i] * changes[row]
}

/** The impulses of one hit, with friction, at all its points together. */
export class HitImpulses {
  friction = ANY_DOUBLE
  /** Zero if the pair meets too slowly to bounce. */
  restitution = ANY_DOUBLE
  /**
   * m/s. A state's velocity is the mean of its slice. This is what gravity adds to the first body's velocity, relative
   * to the second's, from the middle of the slice to the hit. Without it an early bounce would go too high.
   */
  readonly fall = vec3()
  /** m/s. How the first body's surface moves over the second's, besides the motion of the bodies. */
  readonly slip = vec3()
  /** Which of the two bodies does not give way, if either. */
  firmSide = NO_SIDE
  private rowCount = 0
  private largestChange = ANY_DOUBLE

  constructor(private readonly bodies: BodyTable) {}

  /** Changes the velocities in both states. */
  solve(manifold: HitManifold): void {
    const { states, motion } = this.bodies
    const { bodies } = manifold
    for (let side = 0; side < 2; side++) {
      for (let i = 0; i < 6; i++) velocities[6 * side + i] = states[bodies[side] * STATE_STRIDE + STATE_LINEAR + i]
    }
    this.prepare(manifold)
    let enough = 0
    for (let iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
      this.largestChange = 0
      for (let row = 0; row < this.rowCount; row += 3) this.press(row)
      for (let row = 0; row < this.rowCount && this.friction > 0; row += 3) this.rub(row)
      if (iteration === 0) enough = this.largestChange * CONVERGED
      if (this.largestChange <= enough) break
    }
    this.limitEnergy()
    for (let side = 0; side < 2; side++) {
      if (motion[bodies[side]] !== DYNAMIC) continue
      for (let i = 0; i < 6; i++) states[bodies[side] * STATE_STRIDE + STATE_LINEAR + i] = velocities[6 * side + i]
    }
  }

  private prepare(manifold: HitManifold): void {
    const { restitution } = this
    perpendiculars(right, up, manifold.normal)
    this.rowCount = 0
    for (let i = 0; i < manifold.count; i++) {
      const row = this.rowCount
      this.addRow(manifold, manifold.points[i], manifold.normal)
      this.addRow(manifold, manifold.points[i], right)
      this.addRow(manifold, manifold.points[i], up)
      const fallen = startSpeeds[row] - speeds[row]
      const bounces = restitution > 0 && speeds[row] < 0
      targets[row] = bounces ? Math.max(-restitution * startSpeeds[row] - fallen, 0) : 0
      // Both friction rows take the same step, which is short enough whichever way the point slides.
      let coupling = 0
      for (let k = 0; k < WIDTH; k++) coupling += jacobians[(row + 1) * WIDTH + k] * responses[(row + 2) * WIDTH + k]
      mobilities[row + 1] = Math.max(mobilities[row + 1], mobilities[row + 2]) + Math.abs(coupling)
    }
  }

  private addRow({ bodies, poses }: HitManifold, point: Vec3, direction: Vec3): void {
    const { fall, slip } = this
    const row = this.rowCount++
    slips[row] = slip[0] * direction[0] + slip[1] * direction[1] + slip[2] * direction[2]
    for (let side = 0; side < 2; side++) {
      const inertia = side === this.firmSide ? IMMOVABLE : this.bodies.get(bodies[side]).inertia
      const at = row * WIDTH + 6 * side
      scale(along, direction, side === 0 ? 1 : -1)
      cross(lever, subtract(lever, point, poses[side].position), along)
      writeVector(jacobians, at, along)
      writeVector(jacobians, at + 3, lever)
      writeVector(responses, at, multiply(response, along, inertia.inverseMass))
      writeVector(responses, at + 3, spinFrom(response, inertia, poses[side].rotation, lever))
    }
    mobilities[row] = 0
    for (let at = row * WIDTH; at < (row + 1) * WIDTH; at++) mobilities[row] += jacobians[at] * responses[at]
    impulses[row] = 0
    measure(row)
    startSpeeds[row] = speeds[row] + fall[0] * direction[0] + fall[1] * direction[1] + fall[2] * direction[2]
  }

  private press(row: number): void {
    if (mobilities[row] <= 0) return
    measure(row)
    changes[row] = Math.max((targets[row] - speeds[row]) / mobilities[row], -impulses[row])
    applyChange(row)
    this.largestChange = Math.max(this.largestChange, Math.abs(changes[row]) * mobilities[row])
  }

  /** `row` is the point's first. */
  private rub(row: number): void {
    const mobility = mobilities[row + 1]
    if (mobility <= 0) return
    measure(row + 1)
    measure(row + 2)
    const x = impulses[row + 1] - speeds[row + 1] / mobility
    const y = impulses[row + 2] - speeds[row + 2] / mobility
    const size = Math.sqrt(x * x + y * y)
    const most = this.friction * impulses[row]
    const share = size > most ? most / size : 1
    changes[row + 1] = x * share - impulses[row + 1]
    changes[row + 2] = y * share - impulses[row + 2]
    applyChange(row + 1)
    applyChange(row + 2)
    const change = (Math.abs(changes[row + 1]) + Math.abs(changes[row + 2])) * mobility
    this.largestChange = Math.max(this.largestChange, change)
  }

  /** A bounce at a given speed can gain energy when friction acts off centre. The impulses are then scaled to gain none. */
  private limitEnergy(): void {
    if (this.restitution === 0) return
    const { fall } = this
    // With all impulses times s, the energy changes by s × work + s² × curvature / 2.
    let work = 0
    let curvature = 0
    for (let row = 0; row < this.rowCount; row++) {
      const at = row * WIDTH
      const fallen = fall[0] * jacobians[at] + fall[1] * jacobians[at + 1] + fall[2] * jacobians[at + 2]
      measure(row)
      work += impulses[row] * startSpeeds[row]
      curvature += impulses[row] * (speeds[row] + fallen - startSpeeds[row])
    }
    if (work + curvature / 2 <= 0) return
    const share = Math.max((-2 * work) / curvature, 1 / (1 + this.restitution))
    for (let row = 0; row < this.rowCount; row++) {
      changes[row] = impulses[row] * (share - 1)
      applyChange(row)
    }
  }
}
