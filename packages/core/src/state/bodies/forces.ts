import type { Engine } from '../../backend/engine.js'
import { type Clock, shareOfNextTick } from '../../base/clock.js'
import type { IntSet } from '../../base/collections/int-set.js'
import type { Vec3 } from '../../base/math/types.js'
import { readVector, vec3, writeVector } from '../../base/math/vector.js'
import { DYNAMIC } from '../../base/roles.js'
import type { GrowingColumn } from '../../base/store/columns.js'
import type { StateStore } from '../../base/store/state-store.js'
import type { BodyTable } from './body-table.js'

// Three wrenches for each body, each a force and a torque.
const WRENCH = 6
/** For the next step. */
const TICK = 0
/** Added since the last frame. */
const FRAME = WRENCH
/** Impulses that earlier frames made of theirs, and that ticks have yet to deliver. */
const BANK = 2 * WRENCH
/** The ticks over which the bank is to be spread. */
const TICKS_LEFT = 3 * WRENCH
const STRIDE = TICKS_LEFT + 1

/** The vectors of a body's row, in its order. */
const VECTORS = ['force', 'torque', 'frameForce', 'frameTorque', 'impulseLeft', 'angularImpulseLeft'] as const

/** What has been added to a body and not yet delivered, in world space. */
export interface PendingForces {
  /** For the next tick, and for the next frame. */
  force: Vec3
  torque: Vec3
  frameForce: Vec3
  frameTorque: Vec3
  /** What earlier frames still owe, and the ticks over which that is spread. */
  impulseLeft: Vec3
  angularImpulseLeft: Vec3
  impulseTicks: number
}

const force = vec3()
const torque = vec3()

/** Forces on dynamic bodies, from the call that adds them to the ticks that deliver them. */
export class Forces {
  private readonly pushed: IntSet
  private readonly column: GrowingColumn<Float64Array>
  /** 1 for a pushed body that has nothing but loads on it. */
  private readonly maySleep: Uint8Array

  constructor(
    store: StateStore,
    private readonly bodies: BodyTable,
    private readonly clock: Clock,
  ) {
    this.pushed = store.intSet()
    this.column = store.growingColumn(Float64Array, STRIDE, bodies.ids)
    this.maySleep = store.column(Uint8Array, 1, bodies.ids)
  }

  private get values(): Float64Array {
    return this.column.array
  }

  /** A load is a force that a body can fall asleep under, as under its own weight. */
  add(body: number, addedForce: Vec3, addedTorque: Vec3, isLoad = false): void {
    this.maySleep[body] = isLoad && (this.maySleep[body] || !this.pushed.has(body)) ? 1 : 0
    this.pushed.add(body)
    const at = body * STRIDE + (this.clock.inFrame ? TICK : FRAME)
    for (let axis = 0; axis < 3; axis++) {
      this.values[at + axis] += addedForce[axis]
      this.values[at + 3 + axis] += addedTorque[axis]
    }
  }

  /** The newtons on a body in this tick, once that is planned. */
  readForce(out: Vec3, body: number): Vec3 {
    return readVector(out, this.values, body * STRIDE + TICK)
  }

  /** The newton-metres, likewise. */
  readTorque(out: Vec3, body: number): Vec3 {
    return readVector(out, this.values, body * STRIDE + TICK + 3)
  }

  isPushed(body: number): boolean {
    const at = body * STRIDE
    return !this.isZero(at + TICK) || !this.isZero(at + FRAME) || !this.isZero(at + BANK)
  }

  readPending(body: number): PendingForces {
    const at = body * STRIDE
    const [force, torque, frameForce, frameTorque, impulseLeft, angularImpulseLeft] = VECTORS.map((_, index) =>
      readVector(vec3(), this.values, at + 3 * index),
    )
    const impulseTicks = this.isZero(at + BANK) ? 0 : Math.max(this.values[at + TICKS_LEFT], 0)
    return { force, torque, frameForce, frameTorque, impulseLeft, angularImpulseLeft, impulseTicks }
  }

  writePending(body: number, pending: PendingForces): void {
    for (const [index, key] of VECTORS.entries()) writeVector(this.values, body * STRIDE + 3 * index, pending[key])
    this.values[body * STRIDE + TICKS_LEFT] = pending.impulseTicks
    this.maySleep[body] = 0
    this.pushed.add(body)
    if (!this.isPushed(body)) this.drop(body)
  }

  drop(body: number): void {
    if (!this.pushed.has(body)) return
    this.pushed.delete(body)
    this.values.fill(0, body * STRIDE, (body + 1) * STRIDE)
  }

  /** Banks the forces added since the last frame. Call once the frame's time is in the clock's backlog. */
  beginFrame(seconds: number): void {
    const { pushed, values } = this
    for (let i = 0; i < pushed.count; i++) {
      const at = pushed.items[i] * STRIDE
      if (this.isZero(at + FRAME)) continue
      for (let k = 0; k < WRENCH; k++) {
        values[at + BANK + k] += values[at + FRAME + k] * seconds
        values[at + FRAME + k] = 0
      }
      values[at + TICKS_LEFT] = this.clock.backlog
    }
  }

  /** Adds this tick's share of the bank, and wakes what is pushed. */
  planTick(): void {
    const { pushed, values, bodies } = this
    for (let i = pushed.count - 1; i >= 0; i--) {
      const body = pushed.items[i]
      const at = body * STRIDE
      const share = shareOfNextTick(values[at + TICKS_LEFT])
      values[at + TICKS_LEFT] -= 1
      for (let k = 0; k < WRENCH; k++) {
        const impulse = values[at + BANK + k] * share
        values[at + BANK + k] -= impulse
        values[at + TICK + k] += impulse / this.clock.dt
      }
      if (bodies.motion[body] !== DYNAMIC || !bodies.simulated[body]) this.drop(body)
      else if (!this.isZero(at + TICK) && !this.maySleep[body]) bodies.wake(body)
    }
  }

  /** Engines clear forces on every step, so each slice needs them again. */
  applyToSlice(engine: Engine): void {
    const { pushed, values } = this
    for (let i = 0; i < pushed.count; i++) {
      const body = pushed.items[i]
      const at = body * STRIDE + TICK
      if (this.isZero(at) || this.bodies.asleep[body]) continue
      engine.applyForce(body, readVector(force, values, at), readVector(torque, values, at + 3))
    }
  }

  endTick(): void {
    const { pushed, values } = this
    for (let i = pushed.count - 1; i >= 0; i--) {
      const at = pushed.items[i] * STRIDE
      if (this.isZero(at + BANK)) this.drop(pushed.items[i])
      else values.fill(0, at + TICK, at + TICK + WRENCH)
    }
  }

  private isZero(wrench: number): boolean {
    for (let k = 0; k < WRENCH; k++) if (this.values[wrench + k] !== 0) return false
    return true
  }
}
