import { overlaps } from '../geometry/closest.js'
import { Placed } from '../geometry/placed.js'
import { type Physics, simulationOf } from '../physics.js'

const first = new Placed()
const second = new Placed()

/** Whether two colliders overlap now, whatever their filters say. One that is not simulated overlaps nothing. */
export function areOverlapping(physics: Physics, a: number, b: number): boolean {
  const { entities, changes, colliders, space } = simulationOf(physics)
  entities.check(a, 'areOverlapping: a')
  entities.check(b, 'areOverlapping: b')
  changes.apply()
  if (colliders.body[a] === 0 || colliders.body[b] === 0) return false
  for (const ofA of colliders.get(a).bodyParts) {
    space.place(first, ofA, colliders.body[a])
    for (const ofB of colliders.get(b).bodyParts) {
      space.place(second, ofB, colliders.body[b])
      if (overlaps(first, second)) return true
    }
  }
  return false
}
