import { STATE_LINEAR, STATE_STRIDE, type StepResult } from '../../backend/engine.js'
import { IntList } from '../../base/collections/int-list.js'
import { PhysicsError } from '../../base/errors.js'
import type { Faults } from '../../base/faults.js'
import { DYNAMIC } from '../../base/roles.js'
import type { TableMemory } from '../../kernel/table-kernel.js'
import { BEGINS_MOVE, ENTITY_MASK, HAS_FRAME, IS_DYNAMIC, IS_ROOT, POSE_LENGTH } from '../../kernel/table-layout.js'
import type { BodyTable } from '../../state/bodies/body-table.js'
import type { Transforms } from '../../state/hierarchy/transforms.js'
import type { Tree } from '../../state/hierarchy/tree.js'
import type { Interpolation } from '../../state/interpolation.js'

/** With at least this share of all bodies awake, sorting them by a pass over all ids pays for itself. */
const DENSE_SHARE = 1 / 16
/** A view of an engine's states is up to this many bodies longer than need be, so that it seldom has to be replaced. */
const VIEW_SLACK = 128

export interface ReadBackParts {
  tables: TableMemory
  bodies: BodyTable
  tree: Tree
  transforms: Transforms
  interpolation: Interpolation
  faults: Faults
}

/** Brings what the engine did back into the bodies' states, and from there into the components. */
export class ReadBack {
  private readonly inTrees = new IntList()
  private readonly entryOf: Int32Array
  /** The engine's array of states, and the part of it that is copied. */
  private source: Float32Array = new Float32Array(0)
  private view: Float32Array = this.source

  constructor(private readonly parts: ReadBackParts) {
    this.entryOf = new Int32Array(parts.bodies.entity.length)
  }

  /** After each slice. */
  receive(result: StepResult): void {
    const { tables, bodies, faults } = this.parts
    this.listEntries(result)
    this.noteAwake(result)
    bodies.markAllStepped()
    tables.results.set(this.viewOf(result))
    if (!tables.kernel.takeResults(result.bodyCount)) this.rescueAll(result.bodyCount)
    if (result.overflowed) {
      const message = 'The engine had no room for all contacts, so bodies may sink into each other: raise maxBodies'
      faults.add(new PhysicsError('limit-exceeded', message, { field: 'maxBodies' }))
    }
  }

  /** After the last slice of a tick. */
  publish(): void {
    const { tables, transforms } = this.parts
    const { inTrees } = this
    const count = this.listStepped()
    tables.kernel.land(count)
    for (let i = 0; transforms.fields.borrowsAny && i < count; i++) {
      const entry = tables.list[2 * i + 1]
      if (entry & IS_ROOT) transforms.fields.passOn(entry & ENTITY_MASK, POSE_LENGTH)
    }
    for (let i = 0; i < inTrees.count; i++) transforms.landInTree(inTrees.items[i])
    inTrees.clear()
  }

  /** Lists each body of a result with its index, by rising id if there are many: every table is then walked front to back. */
  private listEntries({ bodyCount, bodyIds }: StepResult): void {
    const { entryOf } = this
    const { list } = this.parts.tables
    const { highest } = this.parts.bodies.ids
    if (bodyCount < highest * DENSE_SHARE) {
      for (let i = 0; i < bodyCount; i++) {
        list[2 * i] = bodyIds[i]
        list[2 * i + 1] = i
      }
      return
    }
    for (let i = 0; i < bodyCount; i++) entryOf[bodyIds[i]] = i + 1
    for (let body = 1, at = 0; body <= highest; body++) {
      if (entryOf[body] === 0) continue
      list[at++] = body
      list[at++] = entryOf[body] - 1
      entryOf[body] = 0
    }
  }

  private noteAwake({ bodyCount, bodyAsleep }: StepResult): void {
    const { bodies } = this.parts
    const { list } = this.parts.tables
    const { asleep, steppedInSlice } = bodies
    const stepped = steppedInSlice.reserve(bodyCount)
    steppedInSlice.count = bodyCount
    for (let i = 0; i < bodyCount; i++) {
      const body = list[2 * i]
      stepped[i] = body
      if (asleep[body] !== bodyAsleep[list[2 * i + 1]]) bodies.setAsleep(body, bodyAsleep[list[2 * i + 1]])
    }
  }

  private viewOf({ bodyCount, bodyStates }: StepResult): Float32Array {
    const spare = this.view.length / STATE_STRIDE - bodyCount
    if (bodyStates !== this.source || spare < 0 || spare > VIEW_SLACK) {
      const count = Math.min(bodyCount + VIEW_SLACK / 2, this.parts.tables.stride)
      this.source = bodyStates
      this.view = bodyStates.subarray(0, count * STATE_STRIDE)
    }
    return this.view
  }

  /** Lists the bodies of this tick for the kernel's `land`, and returns how many. */
  private listStepped(): number {
    const { bodies, interpolation } = this.parts
    const { list } = this.parts.tables
    const { parent, firstChild } = this.parts.tree
    const { entity: entityOf, motion, hasFrame } = bodies
    const { lifts } = interpolation
    const { items, count } = bodies.stepped
    let size = 0
    for (let i = 0; i < count; i++) {
      const body = items[i]
      const entity = entityOf[body]
      let flags = hasFrame[body] * HAS_FRAME
      if (motion[body] === DYNAMIC) {
        flags |= parent[entity] === 0 ? IS_DYNAMIC | IS_ROOT : IS_DYNAMIC
        if ((parent[entity] | firstChild[entity]) !== 0) this.inTrees.push(entity)
      } else if (lifts[entity] !== 0) {
        interpolation.land(entity, bodies.states, body * STATE_STRIDE)
        continue
      }
      list[2 * size] = body
      list[2 * size++ + 1] = entity | flags | (interpolation.markMoved(entity) ? BEGINS_MOVE : 0)
    }
    return size
  }

  /** A velocity that is not finite has spoilt the pose too. */
  private rescueAll(count: number): void {
    const { states } = this.parts.bodies
    for (let i = 0; i < count; i++) {
      const body = this.parts.tables.list[2 * i]
      const at = body * STATE_STRIDE
      if (!Number.isFinite(states[at] + states[at + 1] + states[at + 2] + states[at + 6])) this.rescue(body)
    }
  }

  /** Extreme masses or forces can overflow inside an engine. The body goes back to where it was, at rest. */
  private rescue(body: number): void {
    const { bodies, faults } = this.parts
    const at = body * STATE_STRIDE
    bodies.states.set(bodies.before.subarray(at, at + STATE_LINEAR), at)
    bodies.states.fill(0, at + STATE_LINEAR, at + STATE_STRIDE)
    bodies.poseDirty.add(body)
    bodies.commitVelocity(body)
    const message = 'The engine gave a body a pose or velocity that is not finite, so it was stopped where it had been'
    faults.addCaught(new PhysicsError('backend-failed', message), bodies.entity[body])
  }
}
