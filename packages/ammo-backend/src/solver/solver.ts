import {
  DEFAULT_SOLVER_ITERATIONS,
  IntList,
  MAX_SOLVER_ITERATIONS,
  OVERLAP_SHARE_OF_EFFORT,
} from '@bitphys/core/backend'
import type { Contacts } from '../contacts.js'
import type { Heap, WasmFunction } from '../heap.js'
import { type Islands, NONE } from '../islands.js'
import type { Joints } from '../joints.js'
import { INFO_ITERATIONS, SOLVER_ITERATE_ONCE, SOLVER_PUSH_APART } from '../layout.js'
import type { Manifolds } from '../manifolds.js'
import type { Rows } from './rows.js'
import type { SolverBodies } from './solver-bodies.js'

/** The share of an overlap that one tick corrects. */
const ERROR_REDUCTION = 0.2

/** For undoing overlaps, which goes on over several steps in any case. Jolt takes 2. */
const OVERLAP_ITERATIONS = 4
/**
 * An island gets more iterations for each body that others carry, since a tower buckles with ten. The total work is
 * capped, because a large pile is wide and stands without them.
 */
const EXTRA_PER_CARRIED_BODY = 6
const MAX_EXTRA_ITERATIONS = 60
/** Iterations times manifolds. */
const MAX_EXTRA_WORK = 2000

/** Small islands are solved together until they have this many manifolds, which still fit in the cache. */
const BATCH_MANIFOLDS = 64
const PREFETCHED_MANIFOLDS = 32

/** Runs the iterations of Bullet's sequential impulse solver on each island. */
export class Solver {
  iterations = DEFAULT_SOLVER_ITERATIONS
  /** The roots of the islands that get the usual effort and have no joints. */
  private readonly plainRoots = new IntList()
  private readonly pushApart: WasmFunction
  private readonly iterateOnce: WasmFunction

  constructor(
    private readonly heap: Heap,
    private readonly address: number,
    private readonly info: number,
    private readonly bodies: SolverBodies,
    private readonly rows: Rows,
    private readonly contacts: Contacts,
    private readonly joints: Joints,
  ) {
    this.pushApart = heap.method(address, SOLVER_PUSH_APART)
    this.iterateOnce = heap.method(address, SOLVER_ITERATE_ONCE)
  }

  solve(manifolds: Manifolds, islands: Islands, bodyCount: number, seconds: number, slices: number): void {
    const { rows, plainRoots } = this
    if (manifolds.count === 0 && this.joints.awakeCount === 0) return
    rows.seconds = seconds
    rows.errorReduction = ERROR_REDUCTION / slices
    plainRoots.clear()
    for (let root = 0; root < bodyCount; root++) {
      if (islands.isAlone(root)) continue
      const hasJoints = islands.firstJoints.items[root] !== NONE
      const extra = extraIterations(islands, root)
      const effort = Math.min(islands.efforts.items[root], islands.effortLimits.items[root])
      const iterations = Math.max(this.iterations + extra, effort, islands.iterations.items[root])
      if (!hasJoints && iterations === this.iterations) {
        plainRoots.push(root)
        continue
      }
      // Joints pull a body in ways that its own velocity does not predict, so one friction row cannot be aimed.
      rows.hasTwoTangents = extra > 0 || effort > 0 || hasJoints
      this.enlistManifolds(manifolds, islands, root)
      this.enlistJoints(islands, root)
      this.solveEnlisted(
        iterations,
        Math.max(extra, Math.min(effort * OVERLAP_SHARE_OF_EFFORT, MAX_SOLVER_ITERATIONS) | 0),
      )
    }
    this.solveInBatches(manifolds, islands)
  }

  private solveInBatches(manifolds: Manifolds, islands: Islands): void {
    const { items, count } = this.plainRoots
    this.rows.hasTwoTangents = false
    for (let index = 0, enlisted = 0; index < count; index++) {
      this.enlistManifolds(manifolds, islands, items[index])
      enlisted += islands.manifoldCounts.items[items[index]]
      if (enlisted < BATCH_MANIFOLDS && index < count - 1) continue
      this.solveEnlisted(this.iterations, 0)
      enlisted = 0
    }
  }

  private enlistManifolds(manifolds: Manifolds, islands: Islands, root: number): void {
    const { ats, partsA, partsB } = manifolds
    const nexts = islands.nextManifolds.items
    let ahead = islands.firstManifolds.items[root]
    for (let index = ahead; index !== NONE; index = nexts[index]) {
      if (index === ahead) {
        for (let count = 0; count < PREFETCHED_MANIFOLDS && ahead !== NONE; count++, ahead = nexts[ahead])
          manifolds.prefetch(ahead)
      }
      this.contacts.report(ats[index], partsA[index], partsB[index])
      this.rows.add(ats[index], partsA[index], partsB[index])
    }
  }

  private enlistJoints({ firstJoints, nextJoints }: Islands, root: number): void {
    for (let index = firstJoints.items[root]; index !== NONE; index = nextJoints.items[index]) {
      const group = this.joints.awake[index]
      for (let i = 0; i < group.bodies.length; i++) this.bodies.enlist(group.bodies[i])
      this.joints.enlist(group)
    }
  }

  private solveEnlisted(iterations: number, extra: number): void {
    const { address, info, bodies, rows, joints } = this
    bodies.show()
    joints.prepare(bodies.list.at)
    // The zeros are lists of bodies, manifolds and constraints, which iterations do not need.
    this.heap.ints[(info >> 2) + INFO_ITERATIONS] = OVERLAP_ITERATIONS + extra
    rows.showOverlaps()
    this.pushApart(address, 0, 0, 0, 0, 0, 0, info, 0)
    rows.showAll()
    for (let iteration = 0; iteration < iterations; iteration++) {
      joints.solve()
      this.iterateOnce(address, 0, 0, 0, 0, 0, 0, 0, info, 0)
    }
    joints.finish()
    rows.finish()
    bodies.finish()
  }
}

function extraIterations({ carriedCounts, manifoldCounts }: Islands, root: number): number {
  const wanted = Math.min(EXTRA_PER_CARRIED_BODY * carriedCounts.items[root], MAX_EXTRA_ITERATIONS)
  return wanted === 0 ? 0 : Math.min(wanted, Math.floor(MAX_EXTRA_WORK / manifoldCounts.items[root]))
}
