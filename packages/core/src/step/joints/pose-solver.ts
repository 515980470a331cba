import { STATE_ROTATION, STATE_STRIDE } from '../../backend/engine.js'
import type { BodyAddresses, JointGroup, JointHost } from '../../backend/joint-solver/host.js'
import { JointSolver } from '../../backend/joint-solver/joint-solver.js'
import type { JointDescription } from '../../backend/joints.js'
import { DYNAMIC } from '../../base/roles.js'
import { createMemory, PAGE_BYTES, type WasmModule } from '../../kernel/wasm.js'
import type { BodyTable } from '../../state/bodies/body-table.js'

/** The kernel takes the addresses below this for unused. */
const FIRST_ADDRESS = 1024
/** A position and a rotation, as they begin a state. */
const POSE_FLOATS = 7

/** A memory for one group at a time, which is freed all at once. */
class Arena implements JointHost {
  readonly memory = createMemory()
  readonly groups: JointGroup[] = []
  /** The address of each body's pose. */
  readonly poses = new Map<number, number>()
  private end = FIRST_ADDRESS

  constructor(private readonly bodies: BodyTable) {}

  allocate(bytes: number): number {
    const address = this.end
    this.end += 8 * Math.ceil(bytes / 8)
    const missing = this.end - this.memory.buffer.byteLength
    if (missing > 0) this.memory.grow(Math.ceil(missing / PAGE_BYTES))
    return address
  }

  free(): void {}

  locate(body: number): BodyAddresses {
    const position = this.poses.get(body) ?? this.allocate(4 * POSE_FLOATS)
    this.poses.set(body, position)
    const isDynamic = this.bodies.motion[body] === DYNAMIC
    return { isDynamic, position, rotation: position + 4 * STATE_ROTATION, velocity: 0, spin: 0 }
  }

  addGroup(group: JointGroup): void {
    this.groups.push(group)
  }

  removeGroup(): void {}

  clear(): void {
    this.groups.length = 0
    this.poses.clear()
    this.end = FIRST_ADDRESS
  }
}

/** The joint solver on core's own states, for poses alone. It remembers nothing from one `begin` to the next. */
export class PoseSolver extends JointSolver {
  private held: readonly JointDescription[] = []

  static create(kernel: WasmModule, bodies: BodyTable): PoseSolver {
    return new PoseSolver(kernel, new Arena(bodies), bodies)
  }

  private constructor(
    kernel: WasmModule,
    private readonly arena: Arena,
    private readonly bodies: BodyTable,
  ) {
    super(kernel, arena)
  }

  begin(joints: readonly JointDescription[]): void {
    for (const { id } of this.held) this.remove(id)
    this.arena.clear()
    this.held = [...joints]
    for (const joint of joints) this.set(joint)
    this.regroup()
  }

  /** Moves the dynamic bodies toward closing the joints, and turns angles back to their limits by up to `unbending`. */
  project(unbending: number): void {
    const { memory, poses, groups } = this.arena
    const { states, motion } = this.bodies
    const floats = new Float32Array(memory.buffer)
    for (const [body, address] of poses) {
      for (let i = 0; i < POSE_FLOATS; i++) floats[(address >> 2) + i] = states[body * STATE_STRIDE + i]
    }
    for (const { address } of groups) this.records.kernel.project(address, unbending)
    for (const [body, address] of poses) {
      if (motion[body] !== DYNAMIC) continue
      for (let i = 0; i < POSE_FLOATS; i++) states[body * STATE_STRIDE + i] = floats[(address >> 2) + i]
    }
  }
}
