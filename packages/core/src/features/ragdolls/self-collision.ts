import { getSeparation, ignoreCollision, isSleeping, type Physics } from '../../api/index.js'
import type { Rig } from './rig.js'
import type { RagdollRunningState } from './running-state.js'
import { OVERLAP_WAIT, type PartPair, type RagdollStorage, type Row } from './storage.js'

/** Seconds between tests of whether overlapping parts have come apart. */
const TEST_INTERVAL = 0.1

/** Decides which parts of one ragdoll collide. Overlapping parts would be thrown apart, so they wait until they separate. */
export class SelfCollision {
  constructor(
    private readonly physics: Physics,
    private readonly rig: Rig,
    private readonly storage: RagdollStorage,
    private readonly row: Row,
  ) {}

  /** Sets up every pair of parts of a ragdoll, from where they are now. `isOn` takes the indices of two. */
  begin(isOn: (a: number, b: number) => boolean): void {
    const { parts, blueprint } = this.rig
    const parents = new Map(blueprint.links.map(({ child, parent }) => [child, parent]))
    const overlapping: PartPair[] = []
    for (let a = 0; a < parts.length; a++) {
      for (let b = a + 1; b < parts.length; b++) {
        const mayCollide = isOn(a, b) && parents.get(a) !== b && parents.get(b) !== a
        const overlaps = mayCollide && getSeparation(this.physics, parts[a], parts[b]) !== null
        if (overlaps) overlapping.push([parts[a], parts[b]])
        ignoreCollision(this.physics, parts[a], parts[b], overlaps || !mayCollide)
      }
    }
    this.storage.overlaps.set(this.row.id, overlapping)
    this.row.set(OVERLAP_WAIT, TEST_INTERVAL)
  }

  readState(): Pick<RagdollRunningState, 'overlaps' | 'overlapWait'> {
    const { parts } = this.rig
    const overlapping = this.storage.overlaps.get(this.row.id) ?? []
    const overlaps = overlapping.map(([a, b]) => ({ a: parts.indexOf(a), b: parts.indexOf(b) }))
    return { overlaps, overlapWait: Math.max(this.row.get(OVERLAP_WAIT), 0) }
  }

  /** Which parts ignore each other is core's state, and is left as it is. */
  writeState({ overlaps, overlapWait }: RagdollRunningState): void {
    const { parts } = this.rig
    this.storage.overlaps.set(
      this.row.id,
      overlaps.map(({ a, b }) => [parts[a], parts[b]]),
    )
    this.row.set(OVERLAP_WAIT, overlapWait)
  }

  advance(seconds: number): void {
    const { physics, storage, row } = this
    row.set(OVERLAP_WAIT, row.get(OVERLAP_WAIT) - seconds)
    if (row.get(OVERLAP_WAIT) > 0) return
    let overlapping = storage.overlaps.get(row.id)
    if (!overlapping || overlapping.length === 0) return
    row.set(OVERLAP_WAIT, TEST_INTERVAL)
    if (isSleeping(physics, overlapping[0][0])) return
    for (let i = overlapping.length - 1; i >= 0; i--) {
      if (getSeparation(physics, overlapping[i][0], overlapping[i][1])) continue
      ignoreCollision(physics, overlapping[i][0], overlapping[i][1], false)
      overlapping = [...overlapping.slice(0, i), ...overlapping.slice(i + 1)]
      storage.overlaps.set(row.id, overlapping)
    }
  }
}
