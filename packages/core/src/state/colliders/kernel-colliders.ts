import { type BodyPart, STATE_STRIDE } from '../../backend/engine.js'
import { hold, letGo, writePose, writeShape } from '../../geometry/trees/kernel-shapes.js'
import { kernel, views } from '../../kernel/space-kernel.js'
import {
  COLLIDER_BODY,
  COLLIDER_BYTES,
  COLLIDER_IS_SENSOR,
  COLLIDER_LAYER,
  COLLIDER_PART_COUNT,
  COLLIDER_PARTS,
  PART_BYTES,
} from '../../kernel/space-layout.js'
import type { ColliderTable } from './collider-table.js'

const POSE_LENGTH = 7

function isAtOrigin({ position, rotation }: BodyPart): boolean {
  const isUnturned = rotation[0] === 0 && rotation[1] === 0 && rotation[2] === 0 && rotation[3] === 1
  return isUnturned && position[0] === 0 && position[1] === 0 && position[2] === 0
}

/** The space kernel's copy of the colliders' shapes and poses, for its rays and its sensors. It is only a cache. */
export class KernelColliders {
  /** The address of the table, which moves when it grows. */
  table = 0
  /** By collider: the parts that the kernel has. It is as long as the table. */
  readonly parts: (readonly BodyPart[] | undefined)[] = []

  /** Brings all but a collider's pose up to date. */
  writeShape(collider: number, colliders: ColliderTable): void {
    const parts = colliders.get(collider).bodyParts
    if (collider >= this.parts.length) this.grow(collider + (collider >> 1) + 1)
    if (this.parts[collider] !== parts) this.replaceParts(collider, parts)
    const { ints } = views()
    const record = this.table + collider * COLLIDER_BYTES
    ints[(record + COLLIDER_LAYER) >> 2] = colliders.layer[collider]
    ints[(record + COLLIDER_IS_SENSOR) >> 2] = colliders.sensor[collider]
    ints[(record + COLLIDER_BODY) >> 2] = colliders.body[collider]
  }

  /** It runs for every body that moves, and V8 unrolls no loop itself. */
  writePose(collider: number, states: Float64Array, body: number): void {
    const { doubles } = views()
    const to = (this.table + collider * COLLIDER_BYTES) >> 3
    const from = body * STATE_STRIDE
    doubles[to] = states[from]
    doubles[to + 1] = states[from + 1]
    doubles[to + 2] = states[from + 2]
    doubles[to + 3] = states[from + 3]
    doubles[to + 4] = states[from + 4]
    doubles[to + 5] = states[from + 5]
    doubles[to + 6] = states[from + 6]
  }

  /** Whether the kernel has a simulated collider just as it is. */
  isCurrent(collider: number, colliders: ColliderTable, states: Float64Array): boolean {
    if (this.parts[collider] !== colliders.get(collider).bodyParts) return false
    const { ints, doubles } = views()
    const record = this.table + collider * COLLIDER_BYTES
    const body = colliders.body[collider]
    for (let i = 0; i < POSE_LENGTH; i++) {
      if (!Object.is(doubles[(record >> 3) + i], states[body * STATE_STRIDE + i])) return false
    }
    return (
      ints[(record + COLLIDER_BODY) >> 2] === body &&
      ints[(record + COLLIDER_LAYER) >> 2] === colliders.layer[collider] &&
      ints[(record + COLLIDER_IS_SENSOR) >> 2] === colliders.sensor[collider]
    )
  }

  remove(collider: number): void {
    const parts = collider < this.parts.length ? this.parts[collider] : undefined
    if (!parts) return
    kernel.free(views().ints[(this.table + collider * COLLIDER_BYTES + COLLIDER_PARTS) >> 2])
    for (let i = 0; i < parts.length; i++) letGo(parts[i].geometry)
    this.parts[collider] = undefined
  }

  clear(): void {
    for (let collider = 0; collider < this.parts.length; collider++) this.remove(collider)
    kernel.free(this.table)
    this.table = 0
    this.parts.length = 0
  }

  private grow(count: number): void {
    this.table = kernel.resize(this.table, count * COLLIDER_BYTES)
    while (this.parts.length < count) this.parts.push(undefined)
  }

  private replaceParts(collider: number, parts: readonly BodyPart[]): void {
    // The new ones first, so that a mesh which stays keeps its tree.
    for (let i = 0; i < parts.length; i++) hold(parts[i].geometry)
    this.remove(collider)
    this.parts[collider] = parts
    const record = this.table + collider * COLLIDER_BYTES
    const list = parts.length === 1 && isAtOrigin(parts[0]) ? 0 : kernel.resize(0, parts.length * PART_BYTES)
    views().ints[(record + COLLIDER_PARTS) >> 2] = list
    views().ints[(record + COLLIDER_PART_COUNT) >> 2] = parts.length
    for (let i = 0; i < parts.length; i++) {
      if (list !== 0) writePose(list + i * PART_BYTES, parts[i])
      writeShape(list === 0 ? record : list + i * PART_BYTES, parts[i].geometry)
    }
  }
}
