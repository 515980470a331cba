import * as withSimd from '../../engine/joints.js'
import { compileOrLoad, type WasmModule } from './wasm.js'

/** Wasm takes a boolean as an argument, and returns it as 1 or 0. */
type Flag = 0 | 1

/** What a step calls. Each takes the address of a group, and none calls JavaScript. */
export interface JointStepFunctions {
  /** Once, before the others. It touches nothing of the engine's. */
  begin(group: number, seconds: number): void
  /** Applies the last step's impulses. It is needed only if contacts are solved before the first `solve`. */
  warmStart(group: number): void
  /** In each of the engine's passes over its contacts, once forces have acted. Returns 0 if nothing had to change. */
  solve(group: number): Flag
  /** Once or more, when the engine has moved the dynamic bodies. Returns 1 if it has changed a pose. */
  correct(group: number): Flag
  /**
   * For an engine whose solver holds only changes of velocity: call it for each of a group's `records` before `solve`.
   * The changes are added to the velocities at `first` and, unless it is 0, at `second`.
   */
  locateVelocity(record: number, change: number, first: number, second: number): void
}

/** The exports of wasm/joints/index.ts. Joints, blocks, groups and bodies are the addresses of their records. */
export interface JointKernel extends JointStepFunctions {
  project(group: number, unbending: number): Flag

  jointBytes(blockCount: number): number
  blockOf(joint: number, index: number): number
  setJoint(joint: number, twistAxis: number, isRadial: boolean, isCone: boolean, force: number, torque: number): void
  setFrame(joint: number, isB: boolean, ...positionAndRotation: number[]): void
  setLimits(joint: number, axis: number, min: number, max: number, stiffness: number, damping: number): void
  setSpring(joint: number, axis: number, stiffness: number, damping: number, rest: number, friction: number): void
  motorOf(joint: number, axis: number): number
  addRow(joint: number, kind: number, coordinate: number, startsBlock: boolean): void
  finishJoint(joint: number): void
  setContact(joint: number): void
  patchOf(joint: number): number
  loadOf(joint: number): number
  isOverloaded(joint: number): Flag
  copyLoad(joint: number, old: number): void

  groupBytes(bodies: number, systems: number, joints: number, blocks: number, links: number): number
  beginGroup(
    group: number,
    bodies: number,
    systems: number,
    joints: number,
    blocks: number,
    links: number,
    repeatsZ: boolean,
  ): void
  addBody(group: number, position: number, rotation: number, velocity: number, spin: number, isDynamic: boolean): number
  setInverseMass(group: number, body: number, x: number, y: number, z: number): void
  setInverseMoments(body: number, ...inverseMomentsAndTurns: number[]): void
  addJoint(group: number, joint: number, a: number, b: number, give: number): void
  setSlops(group: number, offset: number, angle: number): void
  addSystem(group: number): void
  addBlock(group: number, block: number): void
  addLink(other: number): void
}

const compiled = new Map<boolean, Promise<WasmModule>>()

/** Compiles the joint solver, once. A module fits either a shared memory or a plain one. */
export function compileJointKernel({ shared = false }: { shared?: boolean } = {}): Promise<WasmModule> {
  const textOf = (build: typeof withSimd): string => (shared ? build.sharedHead : build.plainHead) + build.tail
  const module =
    compiled.get(shared) ??
    compileOrLoad(textOf(withSimd), () => import('../../engine/joints-without-simd.js').then(textOf))
  compiled.set(shared, module)
  return module
}
