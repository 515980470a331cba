import { ANY_DOUBLE } from '../../base/math/double.js'
import type { Pose } from '../../base/math/pose.js'
import { multiplyQuats, normalizeQuat, quat } from '../../base/math/quaternion.js'
import { vec3 } from '../../base/math/vector.js'
import type { JointEnd } from '../joints.js'
import { ANGULAR_OFFSET, IMPULSE, JointRows, ROW_STRIDE } from './rows.js'

/** The most rows of a correction: a lock or a limit on each of six axes, and a cone. */
const MAX_ROWS = 7
/** The most radians by which a correction turns a body. A thin one would otherwise spin to close a small gap. */
const MAX_TURN = 0.5
const MOVE_A = 0
const MOVE_B = 2 * ANGULAR_OFFSET

const turn = quat()

/**
 * A body as corrections see it: equally hard to turn every way. With its true inertia a thin limb would be spun about
 * its length to close a small gap, far past where the rows hold.
 */
export function steadied(end: JointEnd): JointEnd {
  const inverse = Math.min(...end.inverseMoments)
  return { ...end, inverseMoments: vec3(inverse, inverse, inverse) }
}

/** Moves two bodies by rows whose rates are distances and angles, each body as far as its mass lets it. */
export class Shift {
  private readonly rows = new JointRows()
  private readonly moves = new Float32Array(2 * MOVE_B)
  private share = ANY_DOUBLE

  constructor() {
    this.rows.resize(MAX_ROWS)
  }

  /** Returns the rows, to be filled. */
  begin(a: JointEnd, poseA: Pose, b: JointEnd, poseB: Pose): JointRows {
    this.rows.begin(a, poseA.rotation, b, poseB.rotation)
    return this.rows
  }

  finish(poseA: Pose, poseB: Pose): void {
    const { rows, moves } = this
    for (let row = 0; row < rows.end; row += ROW_STRIDE) rows.data[row + IMPULSE] = 0
    for (let i = 0; i < moves.length; i++) moves[i] = 0
    rows.solve(moves, MOVE_A, MOVE_B)
    let squaredA = 0
    let squaredB = 0
    for (let i = ANGULAR_OFFSET; i < ANGULAR_OFFSET + 3; i++) {
      squaredA += moves[MOVE_A + i] ** 2
      squaredB += moves[MOVE_B + i] ** 2
    }
    this.share = Math.min(MAX_TURN / Math.sqrt(Math.max(squaredA, squaredB)), 1)
    this.move(poseA, MOVE_A)
    this.move(poseB, MOVE_B)
  }

  private move({ position, rotation }: Pose, at: number): void {
    const { moves, share } = this
    for (let i = 0; i < 3; i++) {
      position[i] += moves[at + i] * share
      turn[i] = (moves[at + ANGULAR_OFFSET + i] * share) / 2
    }
    turn[3] = 1
    normalizeQuat(rotation, multiplyQuats(rotation, turn, rotation))
  }
}
