import type { Quat, Vec3 } from '../../base/math/types.js'
import { vec3 } from '../../base/math/vector.js'
import type { JointEnd } from '../joints.js'

/** In an array of velocities, a body's angular velocity begins this many numbers after its linear one. */
export const ANGULAR_OFFSET = 4

// A row measures one rate: LINEAR · (vA − vB) + LEVER_A · ωA + LEVER_B · ωB.
export const LINEAR = 0
export const LEVER_A = 3
export const LEVER_B = 6
/** The spin that a unit impulse gives each body. */
const TURN_A = 9
const TURN_B = 12
/** The row pushes when its rate is outside this range. */
export const LOW = 15
export const HIGH = 16
/** The change in the rate that a unit impulse makes. */
export const MOBILITY = 17
/** The impulse for each unit by which the rate is outside its range: less than 1 / mobility for a soft row. */
export const GAIN = 18
export const MAX_IMPULSE = 19
export const IMPULSE = 20
export const ROW_STRIDE = 21

/** A row cannot move anything if the locks leave it less than this share of its mobility. */
const LEAST_FREEDOM = 1e-10

/** The inverse inertia tensors of the two bodies whose rows are being built, in world space. */
const tensorA = new Float64Array(9)
const tensorB = new Float64Array(9)
const basis = new Float64Array(9)

function findTensor(out: Float64Array, { inverseMoments, turns }: JointEnd, rotation: Quat): void {
  if (inverseMoments[0] === inverseMoments[1] && inverseMoments[0] === inverseMoments[2]) {
    for (let i = 0; i < 9; i++) out[i] = 0
    for (let i = 0; i < 3; i++) out[4 * i] = inverseMoments[0] * turns[i]
    return
  }
  const x = rotation[0]
  const y = rotation[1]
  const z = rotation[2]
  const w = rotation[3]
  basis[0] = 1 - 2 * (y * y + z * z)
  basis[1] = 2 * (x * y - z * w)
  basis[2] = 2 * (x * z + y * w)
  basis[3] = 2 * (x * y + z * w)
  basis[4] = 1 - 2 * (x * x + z * z)
  basis[5] = 2 * (y * z - x * w)
  basis[6] = 2 * (x * z - y * w)
  basis[7] = 2 * (y * z + x * w)
  basis[8] = 1 - 2 * (x * x + y * y)
  for (let row = 0; row < 3; row++) {
    const first = basis[3 * row] * inverseMoments[0]
    const second = basis[3 * row + 1] * inverseMoments[1]
    const third = basis[3 * row + 2] * inverseMoments[2]
    for (let column = row; column < 3; column++) {
      const sum = first * basis[3 * column] + second * basis[3 * column + 1] + third * basis[3 * column + 2]
      out[3 * row + column] = sum * turns[row] * turns[column]
      out[3 * column + row] = out[3 * row + column]
    }
  }
}

/**
 * The rows of one joint. Each is made independent of the locked rows before it, so that one pass solves all locks
 * exactly, and a motor, a spring or a limit meets the mass that it really has to move.
 */
export class JointRows {
  data = new Float64Array(0)
  /** Where the rows end in `data`, and where the locked ones do. */
  end = 0
  private lockedEnd = 0
  private inverseMassA = vec3()
  private inverseMassB = vec3()

  /** Makes room for `count` rows, and forgets their impulses. */
  resize(count: number): void {
    this.data = new Float64Array(count * ROW_STRIDE)
    this.end = 0
  }

  /** Clears the rows but keeps their impulses. Finish these rows before beginning another joint's. */
  begin(a: JointEnd, rotationA: Quat, b: JointEnd, rotationB: Quat): void {
    this.end = 0
    this.lockedEnd = 0
    this.inverseMassA = a.inverseMass
    this.inverseMassB = b.inverseMass
    findTensor(tensorA, a, rotationA)
    findTensor(tensorB, b, rotationB)
  }

  /** Makes the next row measure the relative speed along `direction` of the points at two arms. */
  aimAlong(direction: Vec3, armA: Vec3, armB: Vec3): void {
    const { data, end } = this
    const x = direction[0]
    const y = direction[1]
    const z = direction[2]
    data[end + LINEAR] = x
    data[end + LINEAR + 1] = y
    data[end + LINEAR + 2] = z
    data[end + LEVER_A] = armA[1] * z - armA[2] * y
    data[end + LEVER_A + 1] = armA[2] * x - armA[0] * z
    data[end + LEVER_A + 2] = armA[0] * y - armA[1] * x
    data[end + LEVER_B] = armB[2] * y - armB[1] * z
    data[end + LEVER_B + 1] = armB[0] * z - armB[2] * x
    data[end + LEVER_B + 2] = armB[1] * x - armB[0] * y
  }

  /** Makes the next row measure the relative spin about `axis`. */
  aimAbout(axis: Vec3): void {
    const { data, end } = this
    for (let i = 0; i < 3; i++) {
      data[end + LINEAR + i] = 0
      data[end + LEVER_A + i] = axis[i]
      data[end + LEVER_B + i] = -axis[i]
    }
  }

  /** Adds the row that `aimAlong` or `aimAbout` set up, rigid and with a range of zero. Returns its offset. Add locks first. */
  add(isLock: boolean): number {
    const { data, end: row, inverseMassA, inverseMassB } = this
    let x = data[row + LINEAR]
    let y = data[row + LINEAR + 1]
    let z = data[row + LINEAR + 2]
    let ax = data[row + LEVER_A]
    let ay = data[row + LEVER_A + 1]
    let az = data[row + LEVER_A + 2]
    let bx = data[row + LEVER_B]
    let by = data[row + LEVER_B + 1]
    let bz = data[row + LEVER_B + 2]
    const inverseX = inverseMassA[0] + inverseMassB[0]
    const inverseY = inverseMassA[1] + inverseMassB[1]
    const inverseZ = inverseMassA[2] + inverseMassB[2]
    let low = 0
    /** The part of its mobility that the locks take away. */
    let taken = 0
    for (let lock = 0; lock < this.lockedEnd; lock += ROW_STRIDE) {
      const lockX = data[lock + LINEAR]
      const lockY = data[lock + LINEAR + 1]
      const lockZ = data[lock + LINEAR + 2]
      const moving = x * lockX * inverseX + y * lockY * inverseY + z * lockZ * inverseZ
      const turningA = ax * data[lock + TURN_A] + ay * data[lock + TURN_A + 1] + az * data[lock + TURN_A + 2]
      const turningB = bx * data[lock + TURN_B] + by * data[lock + TURN_B + 1] + bz * data[lock + TURN_B + 2]
      const share = (moving + turningA + turningB) * data[lock + GAIN]
      taken += share * (moving + turningA + turningB)
      low -= share * data[lock + LOW]
      x -= share * lockX
      y -= share * lockY
      z -= share * lockZ
      ax -= share * data[lock + LEVER_A]
      ay -= share * data[lock + LEVER_A + 1]
      az -= share * data[lock + LEVER_A + 2]
      bx -= share * data[lock + LEVER_B]
      by -= share * data[lock + LEVER_B + 1]
      bz -= share * data[lock + LEVER_B + 2]
    }
    data[row + LINEAR] = x
    data[row + LINEAR + 1] = y
    data[row + LINEAR + 2] = z
    data[row + LEVER_A] = ax
    data[row + LEVER_A + 1] = ay
    data[row + LEVER_A + 2] = az
    data[row + LEVER_B] = bx
    data[row + LEVER_B + 1] = by
    data[row + LEVER_B + 2] = bz
    let mobility = x * x * inverseX + y * y * inverseY + z * z * inverseZ
    for (let i = 0; i < 3; i++) {
      const turnA = tensorA[3 * i] * ax + tensorA[3 * i + 1] * ay + tensorA[3 * i + 2] * az
      const turnB = tensorB[3 * i] * bx + tensorB[3 * i + 1] * by + tensorB[3 * i + 2] * bz
      data[row + TURN_A + i] = turnA
      data[row + TURN_B + i] = turnB
      mobility += turnA * data[row + LEVER_A + i] + turnB * data[row + LEVER_B + i]
    }
    data[row + LOW] = low
    const canMove = mobility > taken * LEAST_FREEDOM
    data[row + HIGH] = low
    data[row + MOBILITY] = canMove ? mobility : 0
    data[row + GAIN] = canMove ? 1 / mobility : 0
    data[row + MAX_IMPULSE] = canMove ? Number.POSITIVE_INFINITY : 0
    this.end += ROW_STRIDE
    if (isLock) this.lockedEnd = this.end
    return row
  }

  /** Shifts each row's range by these starting velocities, for a solver that holds only changes of velocity. */
  rebase(velocities: Float32Array, atA: number, atB: number): void {
    const { data } = this
    for (let row = 0; row < this.end; row += ROW_STRIDE) {
      let rate = 0
      for (let i = 0; i < 3; i++) {
        rate +=
          data[row + LINEAR + i] * (velocities[atA + i] - velocities[atB + i]) +
          data[row + LEVER_A + i] * velocities[atA + ANGULAR_OFFSET + i] +
          data[row + LEVER_B + i] * velocities[atB + ANGULAR_OFFSET + i]
      }
      data[row + LOW] -= rate
      data[row + HIGH] -= rate
    }
  }

  /** Gives the bodies `share[0]` times the impulses that the rows hold. */
  apply(velocities: Float32Array, atA: number, atB: number, share: Float64Array): void {
    const { data } = this
    for (let i = 0; i < 3; i++) {
      let push = 0
      let turnA = 0
      let turnB = 0
      for (let row = 0; row < this.end; row += ROW_STRIDE) {
        const impulse = data[row + IMPULSE] * share[0]
        push += data[row + LINEAR + i] * impulse
        turnA += data[row + TURN_A + i] * impulse
        turnB += data[row + TURN_B + i] * impulse
      }
      velocities[atA + i] += push * this.inverseMassA[i]
      velocities[atB + i] -= push * this.inverseMassB[i]
      velocities[atA + ANGULAR_OFFSET + i] += turnA
      velocities[atB + ANGULAR_OFFSET + i] += turnB
    }
  }

  /** One pass over the rows. This is the hottest loop of a jointed world, so the velocities stay in registers. */
  solve(velocities: Float32Array, atA: number, atB: number): void {
    const { data, end, inverseMassA, inverseMassB } = this
    const inverseX = inverseMassA[0] + inverseMassB[0]
    const inverseY = inverseMassA[1] + inverseMassB[1]
    const inverseZ = inverseMassA[2] + inverseMassB[2]
    const apartX = velocities[atA] - velocities[atB]
    const apartY = velocities[atA + 1] - velocities[atB + 1]
    const apartZ = velocities[atA + 2] - velocities[atB + 2]
    let pushX = 0
    let pushY = 0
    let pushZ = 0
    let spinAX = velocities[atA + ANGULAR_OFFSET]
    let spinAY = velocities[atA + ANGULAR_OFFSET + 1]
    let spinAZ = velocities[atA + ANGULAR_OFFSET + 2]
    let spinBX = velocities[atB + ANGULAR_OFFSET]
    let spinBY = velocities[atB + ANGULAR_OFFSET + 1]
    let spinBZ = velocities[atB + ANGULAR_OFFSET + 2]
    for (let row = 0; row < end; row += ROW_STRIDE) {
      const old = data[row + IMPULSE]
      const moving =
        data[row + LINEAR] * (apartX + pushX * inverseX) +
        data[row + LINEAR + 1] * (apartY + pushY * inverseY) +
        data[row + LINEAR + 2] * (apartZ + pushZ * inverseZ)
      const turningA =
        data[row + LEVER_A] * spinAX + data[row + LEVER_A + 1] * spinAY + data[row + LEVER_A + 2] * spinAZ
      const turningB =
        data[row + LEVER_B] * spinBX + data[row + LEVER_B + 1] * spinBY + data[row + LEVER_B + 2] * spinBZ
      const unaided = moving + turningA + turningB - old * data[row + MOBILITY]
      let impulse = 0
      if (unaided < data[row + LOW]) impulse = (data[row + LOW] - unaided) * data[row + GAIN]
      else if (unaided > data[row + HIGH]) impulse = (data[row + HIGH] - unaided) * data[row + GAIN]
      const most = data[row + MAX_IMPULSE]
      if (Math.abs(impulse) > most) impulse = impulse > 0 ? most : -most
      if (impulse === old) continue
      const change = impulse - old
      data[row + IMPULSE] = impulse
      pushX += data[row + LINEAR] * change
      pushY += data[row + LINEAR + 1] * change
      pushZ += data[row + LINEAR + 2] * change
      spinAX += data[row + TURN_A] * change
      spinAY += data[row + TURN_A + 1] * change
      spinAZ += data[row + TURN_A + 2] * change
      spinBX += data[row + TURN_B] * change
      spinBY += data[row + TURN_B + 1] * change
      spinBZ += data[row + TURN_B + 2] * change
    }
    velocities[atA] += pushX * inverseMassA[0]
    velocities[atA + 1] += pushY * inverseMassA[1]
    velocities[atA + 2] += pushZ * inverseMassA[2]
    velocities[atB] -= pushX * inverseMassB[0]
    velocities[atB + 1] -= pushY * inverseMassB[1]
    velocities[atB + 2] -= pushZ * inverseMassB[2]
    velocities[atA + ANGULAR_OFFSET] = spinAX
    velocities[atA + ANGULAR_OFFSET + 1] = spinAY
    velocities[atA + ANGULAR_OFFSET + 2] = spinAZ
    velocities[atB + ANGULAR_OFFSET] = spinBX
    velocities[atB + ANGULAR_OFFSET + 1] = spinBY
    velocities[atB + ANGULAR_OFFSET + 2] = spinBZ
  }
}
