import type { WasmMemory } from '../../kernel/wasm.js'

/** Where an engine keeps a body's state, as byte addresses of 32-bit floats. They hold while the body has a joint. */
export interface BodyAddresses {
  readonly isDynamic: boolean
  /** Three floats, and four: x, y, z and w. */
  readonly position: number
  readonly rotation: number
  /** The linear velocity, with the angular one 16 bytes on. 0 if it is static, or `locateVelocity` will give it. */
  readonly velocity: number
  /** The angular velocity when `correct` is called, which turns it along with the body. 0 unless it is dynamic. */
  readonly spin: number
}

/** Joints that dynamic bodies connect. They are solved at once, so all their dynamic bodies must share an island. */
export interface JointGroup {
  /** What the step's functions take. */
  readonly address: number
  /** The least id of its joints, to put groups in a repeatable order. */
  readonly id: number
  /** The ids of its bodies, of any motion, but not the world. A body with many joints comes several times. */
  readonly bodies: readonly number[]
  /** The solver's record of each of those. */
  readonly records: readonly number[]
}

/** What `JointSolver` needs of an engine. */
export interface JointHost {
  readonly memory: WasmMemory
  /** The engine's vectors have a fourth float, which must repeat the third. */
  readonly repeatsZ?: boolean
  /** Returns the address of a block with any contents: a multiple of 8, from 1024 up. May throw a `PhysicsError`. */
  allocate(bytes: number): number
  free(address: number): void
  /** Never called for the world. */
  locate(body: number): BodyAddresses
  /** A group is made by `regroup`, and ends when one of its joints or bodies gains or loses something. */
  addGroup(group: JointGroup): void
  removeGroup(group: JointGroup): void
}
