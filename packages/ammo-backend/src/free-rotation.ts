// Turns a body with unequal moments through a step as Euler's equations say: it keeps its angular momentum and its
// energy, while its angular velocity wanders. An explicit gyroscopic torque gains energy, and an implicit one loses momentum.

import { multiplyQuats, type Quat, quat, type Vec3, vec3 } from '@bitphys/core/backend'
import { load, loadQuat, store } from './heap.js'
import { quatOfTurn, writeRotation } from './pose.js'
import * as records from './records.js'

const { BODY_ANGULAR, BODY_INVERSE_INERTIA, BODY_ROTATION } = records

/** Radians. A step is divided into pieces that turn the body no further than this. */
const MAX_PIECE_TURN = 0.4
const MAX_PIECES = 32
/** The same with a locked axis, where only short pieces keep the momentum. */
const MAX_LOCKED_PIECE_TURN = 0.03
const MAX_LOCKED_PIECES = 512

/** The cosine within which a wheel's momentum lies along its axle. */
const AXLE_COSINE = 0.999
/** Radians in a step. The solver can follow an axle that circles its momentum by less. */
const MIN_WOBBLE_TURN = 1.5

const rotation = quat()
const middle = quat()
const change = quat()
const turn = vec3()
const spin = vec3()
const inverseMoments = vec3()
/** In the body's frame, or with a locked axis in the world's. */
const momentum = vec3()
const corrected = vec3()
/** For each axis, its inverse moment less the mean of all three, weighted by the squared momentum that the step began with. */
const excess = vec3()
const first = vec3()
const second = vec3()

/** The length of a step, in an object: V8 allocates for a fraction that is passed to a call that it does not inline. */
interface Step {
  readonly seconds: number
}

/** Turns `vector` by `by` if `sign` is 1, and back if it is -1. */
function rotate(vector: Vec3, by: Quat, sign: number): Vec3 {
  const w = sign * by[3]
  const x = 2 * (by[1] * vector[2] - by[2] * vector[1])
  const y = 2 * (by[2] * vector[0] - by[0] * vector[2])
  const z = 2 * (by[0] * vector[1] - by[1] * vector[0])
  vector[0] += w * x + by[1] * z - by[2] * y
  vector[1] += w * y + by[2] * x - by[0] * z
  vector[2] += w * z + by[0] * y - by[1] * x
  return vector
}

function normalize(value: Quat): Quat {
  const factor = 1 / Math.sqrt(value[0] * value[0] + value[1] * value[1] + value[2] * value[2] + value[3] * value[3])
  for (let index = 0; index < 4; index++) value[index] *= factor
  return value
}

function loadBody(floats: Float32Array, at: number): void {
  loadQuat(rotation, floats, at + BODY_ROTATION)
  normalize(rotation)
  load(spin, floats, at + BODY_ANGULAR)
  load(inverseMoments, floats, at + BODY_INVERSE_INERTIA)
}

/** Turns the body by `change` in its own frame, and leaves its momentum where it is in the world. */
function turnUnderMomentum(): void {
  multiplyQuats(rotation, rotation, change)
  rotate(momentum, change, -1)
}

/**
 * The motion is a steady turn about the momentum, as of a ball with the middle moment, and a turn about each of the other
 * two axes. That is exact if two moments are equal. Otherwise those two turns alternate in short pieces.
 */
export function turnFreely(floats: Float32Array, at: number, { seconds }: Step): void {
  loadBody(floats, at)
  let light = 0
  let heavy = 2
  for (let axis = 0; axis < 3; axis++) {
    if (inverseMoments[axis] > inverseMoments[light]) light = axis
    if (inverseMoments[axis] < inverseMoments[heavy]) heavy = axis
  }
  const base = inverseMoments[3 - light - heavy]
  const lightRate = inverseMoments[light] - base
  const heavyRate = inverseMoments[heavy] - base
  const angle = Math.sqrt(spin[0] * spin[0] + spin[1] * spin[1] + spin[2] * spin[2]) * seconds
  rotate(spin, rotation, -1)
  for (let axis = 0; axis < 3; axis++) {
    momentum[axis] = spin[axis] / inverseMoments[axis]
    turn[axis] = momentum[axis] * base * seconds
  }
  multiplyQuats(rotation, rotation, quatOfTurn(change, turn))

  const isSymmetric = lightRate === 0 || heavyRate === 0
  const pieces = isSymmetric ? 1 : Math.min(Math.ceil(angle / MAX_PIECE_TURN), MAX_PIECES)
  if (!isSymmetric) measureExcess()
  // Half a piece about the heavy axis, whole ones about each in turn, and the other half.
  for (let index = 0; index <= 2 * pieces; index++) {
    const axis = index & 1 ? light : heavy
    const rate = index & 1 ? lightRate : heavyRate
    if (rate === 0) continue
    const share = index === 0 || index === 2 * pieces ? 0.5 : 1
    turn[0] = turn[1] = turn[2] = 0
    turn[axis] = (momentum[axis] * rate * share * seconds) / pieces
    quatOfTurn(change, turn)
    turnUnderMomentum()
  }
  if (!isSymmetric) restoreEnergy()

  for (let axis = 0; axis < 3; axis++) spin[axis] = momentum[axis] * inverseMoments[axis]
  store(floats, at + BODY_ANGULAR, rotate(spin, rotation, 1))
  writeRotation(floats, at, rotation)
}

/**
 * Follows `turnFreely`. A fast wheel wobbles by a whole turn or so in a step, and so ends up tilted against what its contacts
 * were solved for, which rocks it ever harder. The ground stops that wobble anyway. This turns its axle to its momentum.
 */
export function stopWobble(floats: Float32Array, at: number, { seconds }: Step): void {
  const size = Math.sqrt(momentum[0] * momentum[0] + momentum[1] * momentum[1] + momentum[2] * momentum[2])
  for (let axle = 0; axle < 3; axle++) {
    if (Math.abs(momentum[axle]) <= size * AXLE_COSINE) continue
    // A log wobbles more slowly than it spins. Friction stops that, and must see it to keep the log level.
    if (size * inverseMoments[(axle + 1) % 3] * seconds < MIN_WOBBLE_TURN) return
    const sign = Math.sign(momentum[axle])
    change[axle] = 0
    change[(axle + 1) % 3] = -sign * momentum[(axle + 2) % 3]
    change[(axle + 2) % 3] = sign * momentum[(axle + 1) % 3]
    change[3] = size + sign * momentum[axle]
    multiplyQuats(rotation, rotation, normalize(change))
    // Only the spin about the axle is kept, so that the energy cannot rise.
    spin[0] = spin[1] = spin[2] = 0
    spin[axle] = momentum[axle] * inverseMoments[axle]
    store(floats, at + BODY_ANGULAR, rotate(spin, rotation, 1))
    writeRotation(floats, at, rotation)
  }
}

function measureExcess(): void {
  for (let axis = 0; axis < 3; axis++) {
    let sum = 0
    for (let other = 0; other < 3; other++) {
      sum += (inverseMoments[axis] - inverseMoments[other]) * momentum[other] * momentum[other]
    }
    excess[axis] = sum
  }
}

/** The energy is what it was if excess × momentum² sums to zero over the axes. Turns the body a little so that it does. */
function restoreEnergy(): void {
  let above = 0
  let below = 0
  for (let axis = 0; axis < 3; axis++) {
    const term = excess[axis] * momentum[axis] * momentum[axis]
    if (term > 0) above += term
    else below -= term
  }
  if (above === 0 || below === 0) return
  const factor = Math.sqrt(below / above)
  let squared = 0
  let correctedSquared = 0
  let product = 0
  for (let axis = 0; axis < 3; axis++) {
    corrected[axis] = excess[axis] > 0 ? momentum[axis] * factor : momentum[axis]
    squared += momentum[axis] * momentum[axis]
    correctedSquared += corrected[axis] * corrected[axis]
    product += corrected[axis] * momentum[axis]
  }
  change[0] = corrected[1] * momentum[2] - corrected[2] * momentum[1]
  change[1] = corrected[2] * momentum[0] - corrected[0] * momentum[2]
  change[2] = corrected[0] * momentum[1] - corrected[1] * momentum[0]
  change[3] = Math.sqrt(squared * correctedSquared) + product
  normalize(change)
  turnUnderMomentum()
}

/** The inertia about the two world axes that are not locked: about each, and the product. */
const planeInertia = vec3()

function measurePlaneInertia(pose: Quat, u: number, v: number): void {
  for (let axis = 0; axis < 3; axis++) {
    first[axis] = axis === u ? 1 : 0
    second[axis] = axis === v ? 1 : 0
    planeInertia[axis] = 0
  }
  rotate(first, pose, -1)
  rotate(second, pose, -1)
  for (let axis = 0; axis < 3; axis++) {
    planeInertia[0] += (first[axis] * first[axis]) / inverseMoments[axis]
    planeInertia[1] += (second[axis] * second[axis]) / inverseMoments[axis]
    planeInertia[2] += (first[axis] * second[axis]) / inverseMoments[axis]
  }
}

/** Sets `spin` to what `momentum` gives a body with this pose, which can turn only about the axes `u` and `v`. */
function findSpinInPlane(pose: Quat, u: number, v: number): void {
  measurePlaneInertia(pose, u, v)
  const determinant = planeInertia[0] * planeInertia[1] - planeInertia[2] * planeInertia[2]
  spin[u] = (planeInertia[1] * momentum[u] - planeInertia[2] * momentum[v]) / determinant
  spin[v] = (planeInertia[0] * momentum[v] - planeInertia[2] * momentum[u]) / determinant
}

/** For a body that cannot turn about one world axis. The lock does no work, and leaves the momentum about the other two alone. */
export function turnWithLock(floats: Float32Array, at: number, lockedAxis: number, { seconds }: Step): void {
  const u = (lockedAxis + 1) % 3
  const v = (lockedAxis + 2) % 3
  loadBody(floats, at)
  measurePlaneInertia(rotation, u, v)
  momentum[u] = planeInertia[0] * spin[u] + planeInertia[2] * spin[v]
  momentum[v] = planeInertia[2] * spin[u] + planeInertia[1] * spin[v]
  const energy = momentum[u] * spin[u] + momentum[v] * spin[v]
  for (let left = seconds, pieces = MAX_LOCKED_PIECES; left > 0; pieces--) {
    const speed = Math.sqrt(spin[u] * spin[u] + spin[v] * spin[v])
    const piece = Math.min(left, Math.max(MAX_LOCKED_PIECE_TURN / speed, left / pieces))
    left -= piece
    // The midpoint rule. Its second pass makes it nearly reversible, so that errors do not add up.
    for (let pass = 0; pass < 2; pass++) {
      for (let axis = 0; axis < 3; axis++) turn[axis] = (spin[axis] * piece) / 2
      findSpinInPlane(multiplyQuats(middle, quatOfTurn(change, turn), rotation), u, v)
    }
    for (let axis = 0; axis < 3; axis++) turn[axis] = spin[axis] * piece
    findSpinInPlane(multiplyQuats(rotation, quatOfTurn(change, turn), rotation), u, v)
  }
  const factor = Math.sqrt(energy / (momentum[u] * spin[u] + momentum[v] * spin[v]))
  floats[at + BODY_ANGULAR + u] = spin[u] * factor
  floats[at + BODY_ANGULAR + v] = spin[v] * factor
  writeRotation(floats, at, rotation)
}
