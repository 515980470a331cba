import { getSeparation, ignoreCollision, isSleeping, type Physics } from '../../api/index.js'
import type { Rig } from './rig.js'

/** Seconds between looks at whether overlapping parts have come apart. */
const LOOK_INTERVAL = 0.1

/** Decides which parts of one ragdoll meet. Parts that overlap would be thrown apart, so they wait until they part. */
export class SelfCollision {
  private overlapping: [a: number, b: number][] = []
  private wait = 0

  constructor(private readonly physics: Physics) {}

  /** For the parts of a limp ragdoll as they stand. */
  begin({ parts, blueprint }: Rig, isOn: boolean): void {
    const parents = new Map(blueprint.links.map(({ child, parent }) => [child, parent]))
    this.overlapping = []
    this.wait = LOOK_INTERVAL
    for (let a = 0; a < parts.length; a++) {
      for (let b = a + 1; b < parts.length; b++) {
        const mayMeet = isOn && parents.get(a) !== b && parents.get(b) !== a
        const overlaps = mayMeet && getSeparation(this.physics, parts[a], parts[b]) !== null
        if (overlaps) this.overlapping.push([parts[a], parts[b]])
        ignoreCollision(this.physics, parts[a], parts[b], overlaps || !mayMeet)
      }
    }
  }

  advance(seconds: number): void {
    const { physics, overlapping } = this
    this.wait -= seconds
    if (overlapping.length === 0 || this.wait > 0) return
    this.wait = LOOK_INTERVAL
    if (isSleeping(physics, overlapping[0][0])) return
    for (let i = overlapping.length - 1; i >= 0; i--) {
      if (getSeparation(physics, overlapping[i][0], overlapping[i][1])) continue
      ignoreCollision(physics, overlapping[i][0], overlapping[i][1], false)
      overlapping.splice(i, 1)
    }
  }
}
