import type { JointKernel } from '../../kernel/joint-kernel.js'
import { MAX_CONTACT_POINTS } from '../../kernel/row-kinds.js'
import { instantiate, type WasmModule } from '../../kernel/wasm.js'
import {
  type AxisMotor,
  type JointDescription,
  type JointLoad,
  type JointPatch,
  MOTOR_DAMPING,
  MOTOR_MAX_FORCE,
  MOTOR_MAX_SPEED,
  MOTOR_POSITION,
  MOTOR_STIFFNESS,
  MOTOR_STRIDE,
  MOTOR_VELOCITY,
} from '../joints.js'
import type { JointHost } from './host.js'
import { countBlocks, type Term } from './terms.js'

const PATCH_DOUBLES = 8 + 4 * MAX_CONTACT_POINTS

/** What the kernel keeps of a joint: all but its bodies. */
export type JointSettings = Omit<JointDescription, 'id' | 'a' | 'b'> &
  Record<'a' | 'b', Pick<JointDescription['a'], 'frame'>>

/** Writes and reads the kernel's records of joints, in the engine's memory. */
export class Records {
  readonly kernel: JointKernel
  private view: Float64Array = new Float64Array(0)

  constructor(
    module: WasmModule,
    private readonly host: JointHost,
  ) {
    this.kernel = instantiate<JointKernel>(module, host.memory)
  }

  /** The address of that many zeros. */
  allocate(bytes: number): number {
    const count = Math.ceil(bytes / 8)
    const address = this.host.allocate(8 * count)
    this.doublesTo(address + 8 * count).fill(0, address / 8, address / 8 + count)
    return address
  }

  bytesOf(terms: readonly Term[]): number {
    return this.kernel.jointBytes(countBlocks(terms))
  }

  /** For a record that is all zeros. `write` follows. */
  addRows(joint: number, terms: readonly Term[]): void {
    for (const { kind, coordinate, startsBlock } of terms) this.kernel.addRow(joint, kind, coordinate, startsBlock)
  }

  write(joint: number, settings: JointSettings): void {
    const { kernel } = this
    const { a, b, axes, twistAxis, isRadial, isCone, isContact, breakForce, breakTorque } = settings
    if (isContact) {
      kernel.setContact(joint)
      return
    }
    kernel.setJoint(joint, twistAxis, isRadial, isCone, breakForce, breakTorque)
    kernel.setFrame(joint, false, ...a.frame.position, ...a.frame.rotation)
    kernel.setFrame(joint, true, ...b.frame.position, ...b.frame.rotation)
    for (let index = 0; index < axes.length; index++) {
      const { min, max, limitSpring, spring, friction, motor } = axes[index]
      kernel.setLimits(joint, index, min, max, limitSpring?.stiffness ?? 0, limitSpring?.damping ?? 0)
      kernel.setSpring(joint, index, spring?.stiffness ?? 0, spring?.damping ?? 0, spring?.rest ?? 0, friction)
      if (motor) this.writeMotor(kernel.motorOf(joint, index), motor)
    }
    kernel.finishJoint(joint)
  }

  setMotor(joint: number, axis: number, motor: Float64Array): void {
    const address = this.kernel.motorOf(joint, axis)
    const doubles = this.doublesTo(address + 8 * MOTOR_STRIDE)
    for (let i = 0; i < MOTOR_STRIDE; i++) doubles[(address >> 3) + i] = motor[i]
  }

  setPatch(joint: number, patch: JointPatch): void {
    const address = this.kernel.patchOf(joint)
    const doubles = this.doublesTo(address + 8 * PATCH_DOUBLES)
    let at = address >> 3
    doubles[at++] = patch.count
    doubles[at++] = patch.roundingA
    doubles[at++] = patch.roundingB
    doubles[at++] = patch.friction
    doubles[at++] = patch.restitution
    for (let axis = 0; axis < 3; axis++) doubles[at++] = patch.normal[axis]
    for (let point = 0; point < patch.count; point++) {
      for (let axis = 0; axis < 3; axis++) doubles[at++] = patch.points[3 * point + axis]
      doubles[at++] = patch.gaps[point]
    }
  }

  readLoad(joint: number, out: JointLoad): void {
    const address = this.kernel.loadOf(joint)
    const doubles = this.doublesTo(address + 16)
    out.force = doubles[address >> 3]
    out.torque = doubles[(address >> 3) + 1]
    out.overloaded = this.kernel.isOverloaded(joint) === 1
  }

  private writeMotor(address: number, motor: AxisMotor): void {
    const doubles = this.doublesTo(address + 8 * MOTOR_STRIDE)
    const at = address >> 3
    doubles[at + MOTOR_VELOCITY] = motor.velocity
    doubles[at + MOTOR_POSITION] = motor.position ?? Number.NaN
    doubles[at + MOTOR_MAX_FORCE] = motor.maxForce
    doubles[at + MOTOR_MAX_SPEED] = motor.maxSpeed
    doubles[at + MOTOR_STIFFNESS] = motor.stiffness
    doubles[at + MOTOR_DAMPING] = motor.damping
  }

  /** A view that reaches to `end`. When the memory grows, an old view is empty, or too short if the memory is shared. */
  private doublesTo(end: number): Float64Array {
    if (8 * this.view.length < end) this.view = new Float64Array(this.host.memory.buffer)
    return this.view
  }
}
