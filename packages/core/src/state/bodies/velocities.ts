import { STATE_LINEAR, STATE_STRIDE } from '../../backend/engine.js'
import * as check from '../../base/checks.js'
import { IntList } from '../../base/collections/int-list.js'
import type { IntSet } from '../../base/collections/int-set.js'
import type { Faults } from '../../base/faults.js'
import type { Vec3 } from '../../base/math/types.js'
import { vec3 } from '../../base/math/vector.js'
import type { StateStore } from '../../base/store/state-store.js'
import type { TableMemory } from '../../kernel/table-kernel.js'
import { VELOCITY_LENGTH } from '../../kernel/table-layout.js'
import { WatchedFields } from '../components/watched-fields.js'

// The two velocities, as the index of their first field.
export const LINEAR = 0
export const ANGULAR = 3

const velocity = vec3()

/** The live fields of `Rigidbody`. */
export class Velocities {
  readonly fields: WatchedFields
  /** Entities whose linear or angular velocity the game has written, until the bodies have caught up. */
  readonly linearWritten: IntSet
  readonly angularWritten: IntSet
  private readonly found = new IntList()

  constructor(
    store: StateStore,
    memory: TableMemory,
    private readonly faults: Faults,
  ) {
    this.fields = new WatchedFields(store, memory, memory.velocityFields)
    this.linearWritten = store.intSet()
    this.angularWritten = store.intSet()
  }

  read(entity: number, which: number, out: Vec3): Vec3 {
    return this.fields.readSeen(entity, which, out)
  }

  /** A write by the game. */
  set(entity: number, which: number, value: Vec3): void {
    this.fields.write(entity, which, value)
    this.markWritten(entity, which)
  }

  markWritten(entity: number, which: number): void {
    if (which === LINEAR) this.linearWritten.add(entity)
    else this.angularWritten.add(entity)
  }

  /** Shows the game the velocity in a body's state. */
  publish(entity: number, states: Float64Array, body: number): void {
    this.fields.copy(entity, states, body * STATE_STRIDE + STATE_LINEAR, VELOCITY_LENGTH)
  }

  noticeAll(highest: number): void {
    this.fields.findWrites(highest, this.found)
    for (let i = 0; i < this.found.count; i++) this.notice(this.found.items[i])
    this.found.clear()
  }

  notice(entity: number): void {
    this.takeWrite(entity, LINEAR, 'Rigidbody.linearVelocity')
    this.takeWrite(entity, ANGULAR, 'Rigidbody.angularVelocity')
  }

  private takeWrite(entity: number, which: number, field: string): void {
    if (!this.fields.isWritten(entity, which, 3)) return
    this.fields.read(entity, which, velocity)
    if (check.isUsableVector(velocity)) this.set(entity, which, velocity)
    else {
      this.faults.addRefusal(check.vector, [...velocity], field, entity)
      this.fields.restore(entity, which, 3)
    }
  }
}
