import { STATE_ANGULAR, STATE_LINEAR, STATE_ROTATION, STATE_STRIDE } from '../../backend/engine.js'
import type { IntList } from '../../base/collections/int-list.js'
import { ANY_DOUBLE } from '../../base/math/double.js'
import { createPose, readPose, writePose } from '../../base/math/pose.js'
import { integrateQuat } from '../../base/math/quaternion.js'
import type { Vec3 } from '../../base/math/types.js'
import {
  add,
  addScaled,
  dot,
  multiply,
  readVector,
  scale,
  setVector,
  subtract,
  vec3,
  writeVector,
} from '../../base/math/vector.js'
import type { BodyTable } from '../../state/bodies/body-table.js'
import type { Forces } from '../../state/bodies/forces.js'
import type { Paths } from '../../state/paths.js'

/** The share of its kinetic energy that an island may gain, for rounding. */
const ROUNDING = 1e-4

const pose = createPose()
const velocity = vec3()
const earlier = vec3()
const spin = vec3()
const push = vec3()
const twist = vec3()
/** The velocity that an island keeps when it is slowed: zero on the ground, and else that of its centre of mass. */
const drift = vec3()
const rest = vec3()

const twiceSpinEnergy = new Float64Array(1)

/** Sets `twiceSpinEnergy`, in J/kg. It is written out, as it runs twice for every awake body. */
function weighSpin(states: Float64Array, gyration: Float32Array, body: number): void {
  const at = body * STATE_STRIDE
  const x = states[at + STATE_ROTATION]
  const y = states[at + STATE_ROTATION + 1]
  const z = states[at + STATE_ROTATION + 2]
  const w = states[at + STATE_ROTATION + 3]
  const spinX = states[at + STATE_ANGULAR]
  const spinY = states[at + STATE_ANGULAR + 1]
  const spinZ = states[at + STATE_ANGULAR + 2]
  const crossX = 2 * (spinY * z - spinZ * y)
  const crossY = 2 * (spinZ * x - spinX * z)
  const crossZ = 2 * (spinX * y - spinY * x)
  const ownX = spinX + w * crossX + crossY * z - crossZ * y
  const ownY = spinY + w * crossY + crossZ * x - crossX * z
  const ownZ = spinZ + w * crossZ + crossX * y - crossY * x
  twiceSpinEnergy[0] =
    gyration[3 * body] * ownX * ownX + gyration[3 * body + 1] * ownY * ownY + gyration[3 * body + 2] * ownZ * ownZ
}

export interface IslandEnergyParts {
  bodies: BodyTable
  forces: Forces
  paths: Paths
  settings: { readonly value: { readonly gravity: Vec3 } }
}

/** Balances an island's energy over a slice, and slows it by what gravity and forces do not explain. */
export class IslandEnergy {
  /** J/kg. See `measure`. */
  gain = ANY_DOUBLE
  /** With its velocities times k, the island would gain `excess` + `square` × (k² − 1) + `linear` × (k − 1) joules. */
  private excess = ANY_DOUBLE
  private square = ANY_DOUBLE
  private linear = ANY_DOUBLE
  private factor = ANY_DOUBLE

  constructor(private readonly parts: IslandEnergyParts) {}

  /**
   * Sets `gain`: the kinetic energy that a body has gained in this slice, less the work of gravity. A state's velocity is
   * the mean of its slice, so coming to rest looks like a gain of up to half a slice's fall, which is let pass.
   */
  measure(body: number): void {
    const { states, before, gyration, gravityScale } = this.parts.bodies
    const gravity = this.parts.bodies.gravityOn(body, this.parts.settings.value.gravity)
    const seconds = gravityScale[body] * this.parts.paths.seconds
    const at = body * STATE_STRIDE + STATE_LINEAR
    const fallX = gravity[0] * seconds
    const fallY = gravity[1] * seconds
    const fallZ = gravity[2] * seconds
    let twice =
      (states[at] + before[at]) * (states[at] - before[at] - fallX) +
      (states[at + 1] + before[at + 1]) * (states[at + 1] - before[at + 1] - fallY) +
      (states[at + 2] + before[at + 2]) * (states[at + 2] - before[at + 2] - fallZ) -
      (fallX * fallX + fallY * fallY + fallZ * fallZ) / 4
    weighSpin(before, gyration, body)
    twice -= twiceSpinEnergy[0]
    weighSpin(states, gyration, body)
    this.gain = (twice + twiceSpinEnergy[0]) / 2
  }

  /** All velocities are scaled alike, so no contact that the engine has stopped closes again. */
  limit(island: IntList, isGrounded: boolean): void {
    const { mass } = this.parts.bodies
    this.excess = 0
    this.square = 0
    this.linear = 0
    for (let i = 0; i < island.count; i++) {
      this.measure(island.items[i])
      this.excess += mass[island.items[i]] * this.gain
      this.square += (mass[island.items[i]] * twiceSpinEnergy[0]) / 2
    }
    if (this.excess <= 0) return
    setVector(drift, 0, 0, 0)
    if (!isGrounded) this.findDrift(island)
    for (let i = 0; i < island.count; i++) {
      this.addTravel(island.items[i])
      this.allowForForces(island.items[i])
    }
    const { excess, square, linear } = this
    if (excess <= square * ROUNDING || square === 0) return
    const discriminant = Math.max(linear * linear - 4 * square * (excess - square - linear), 0)
    this.factor = Math.min(Math.max((Math.sqrt(discriminant) - linear) / (2 * square), 0), 1)
    for (let i = 0; i < island.count; i++) this.slow(island.items[i])
  }

  private findDrift(island: IntList): void {
    const { states, mass } = this.parts.bodies
    let total = 0
    for (let i = 0; i < island.count; i++) {
      const body = island.items[i]
      addScaled(drift, drift, readVector(velocity, states, body * STATE_STRIDE + STATE_LINEAR), mass[body])
      total += mass[body]
    }
    scale(drift, drift, 1 / total)
  }

  private addTravel(body: number): void {
    const { bodies, paths, settings } = this.parts
    subtract(velocity, readVector(velocity, bodies.states, body * STATE_STRIDE + STATE_LINEAR), drift)
    const gravity = bodies.gravityOn(body, settings.value.gravity)
    addScaled(rest, drift, gravity, (-bodies.gravityScale[body] * paths.seconds) / 2)
    this.square += (bodies.mass[body] * dot(velocity, velocity)) / 2
    this.linear += bodies.mass[body] * dot(velocity, rest)
  }

  private allowForForces(body: number): void {
    const { bodies, forces, paths } = this.parts
    const at = body * STATE_STRIDE
    add(
      velocity,
      readVector(velocity, bodies.states, at + STATE_LINEAR),
      readVector(earlier, bodies.before, at + STATE_LINEAR),
    )
    add(
      spin,
      readVector(spin, bodies.states, at + STATE_ANGULAR),
      readVector(earlier, bodies.before, at + STATE_ANGULAR),
    )
    forces.readForce(push, body)
    forces.readTorque(twist, body)
    bodies.fields?.addPush(push, body, false)
    bodies.fields?.addPush(twist, body, true)
    const twicePower = dot(push, velocity) + dot(twist, spin)
    this.excess -= (Math.max(twicePower, 0) * paths.seconds) / 2
  }

  /** The body also goes back by the way that it went too far. */
  private slow(body: number): void {
    const { bodies, paths } = this.parts
    const { states } = bodies
    const at = body * STATE_STRIDE
    if (bodies.asleep[body]) return
    const seconds = (this.factor - 1) * paths.seconds
    readPose(pose, states, at)
    subtract(velocity, readVector(velocity, states, at + STATE_LINEAR), drift)
    readVector(spin, states, at + STATE_ANGULAR)
    const { mass, inverseMass } = bodies.get(body).inertia
    addScaled(pose.position, pose.position, multiply(rest, velocity, inverseMass), seconds * mass)
    integrateQuat(pose.rotation, pose.rotation, spin, seconds)
    writePose(states, at, pose)
    writeVector(states, at + STATE_LINEAR, addScaled(velocity, drift, velocity, this.factor))
    writeVector(states, at + STATE_ANGULAR, scale(spin, spin, this.factor))
    bodies.poseDirty.add(body)
    bodies.commitVelocity(body)
  }
}
