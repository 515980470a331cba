import {
  SOLVER_BODY_ANGULAR_FACTOR,
  SOLVER_BODY_CHANGE,
  SOLVER_BODY_FREE_INVERSE_MASS,
  SOLVER_BODY_INVERSE_INERTIA,
  SOLVER_BODY_INVERSE_MASS,
  SOLVER_BODY_LINEAR_FACTOR,
  SOLVER_BODY_MOVES,
  SOLVER_BODY_ORIGIN,
  SOLVER_BODY_PUSH,
  SOLVER_BODY_VELOCITY,
  VECTOR_WORDS,
} from '../src/layout'
import {
  BODY_ANGULAR,
  BODY_BASIS,
  BODY_INVERSE_INERTIA,
  BODY_INVERSE_MASS,
  BODY_LINEAR,
  BODY_ORIGIN,
} from '../src/records'
import { copyVector, dot, get, set, setInt, setVector } from './heap'

export function writeSolverBody(item: usize, body: usize, isDynamic: bool, lockedMoves: i32, lockedTurns: i32): void {
  // A kinematic body has no inverse mass or inertia in its record, and only lends its velocity.
  const inverseMass = get(body, BODY_INVERSE_MASS)
  setInt(item, SOLVER_BODY_MOVES, i32(isDynamic))
  set(item, SOLVER_BODY_FREE_INVERSE_MASS, inverseMass)
  for (let axis = 0; axis < 3; axis++) {
    set(item, SOLVER_BODY_INVERSE_MASS + axis, (lockedMoves >> axis) & 1 ? 0 : inverseMass)
  }
  copyVector(item, SOLVER_BODY_ORIGIN, body, BODY_ORIGIN)
  copyVector(item, SOLVER_BODY_VELOCITY, body, BODY_LINEAR)
  copyVector(item, SOLVER_BODY_VELOCITY + VECTOR_WORDS, body, BODY_ANGULAR)
  setVector(item, SOLVER_BODY_LINEAR_FACTOR, 1, 1, 1)
  setVector(item, SOLVER_BODY_ANGULAR_FACTOR, 1, 1, 1)
  setVector(item, SOLVER_BODY_CHANGE, 0, 0, 0)
  setVector(item, SOLVER_BODY_CHANGE + VECTOR_WORDS, 0, 0, 0)
  setVector(item, SOLVER_BODY_PUSH, 0, 0, 0)
  setVector(item, SOLVER_BODY_PUSH + VECTOR_WORDS, 0, 0, 0)
  if (isDynamic) writeInverseInertia(item, body, lockedTurns)
  else for (let row = 0; row < 3; row++) setVector(item, SOLVER_BODY_INVERSE_INERTIA + row * VECTOR_WORDS, 0, 0, 0)
}

/** In world space, with no row or column for a locked axis. */
function writeInverseInertia(item: usize, body: usize, locked: i32): void {
  for (let row = 0; row < 3; row++) {
    const left = BODY_BASIS + row * VECTOR_WORDS
    const x = get(body, left) * get(body, BODY_INVERSE_INERTIA)
    const y = get(body, left + 1) * get(body, BODY_INVERSE_INERTIA + 1)
    const z = get(body, left + 2) * get(body, BODY_INVERSE_INERTIA + 2)
    for (let column = row; column < 3; column++) {
      const isLocked = ((locked >> row) | (locked >> column)) & 1
      const sum = isLocked ? 0 : dot(body, BODY_BASIS + column * VECTOR_WORDS, x, y, z)
      set(item, SOLVER_BODY_INVERSE_INERTIA + row * VECTOR_WORDS + column, sum)
      set(item, SOLVER_BODY_INVERSE_INERTIA + column * VECTOR_WORDS + row, sum)
    }
  }
}
