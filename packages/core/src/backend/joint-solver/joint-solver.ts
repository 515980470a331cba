import type { Archive } from '../../base/archive.js'
import type { JointStepFunctions } from '../../kernel/joint-kernel.js'
import type { WasmModule } from '../../kernel/wasm.js'
import {
  type EngineJoints,
  type JointDescription,
  type JointEnd,
  type JointLoad,
  type JointPatch,
  WORLD_BODY,
} from '../joints.js'
import { buildGroup, type HeldJoint } from './build-group.js'
import type { JointGroup, JointHost } from './host.js'
import { Records } from './records.js'
import { areSameTerms, listTerms } from './terms.js'

/** How many times a step calls `correct` on a group, between its passes over overlaps, unless it returns 0. */
export const JOINT_CORRECTIONS = 3

interface Joint extends HeldJoint {
  description: JointDescription
  /** Its dynamic bodies. */
  readonly movers: readonly number[]
  grouping: Grouping | undefined
}

interface Grouping {
  readonly group: JointGroup
  readonly joints: readonly Joint[]
}

function haveSameInertia(first: JointEnd, second: JointEnd): boolean {
  for (let i = 0; i < 3; i++) {
    if (first.inverseMass[i] !== second.inverseMass[i] || first.turns[i] !== second.turns[i]) return false
    if (first.inverseMoments[i] !== second.inverseMoments[i]) return false
  }
  return true
}

/**
 * The joints of one engine, so that a joint means the same on every engine. The solver is wasm that works on the poses
 * and velocities in the engine's memory, where its own state is too. This class only lays that out, between steps.
 *
 * Call `regroup` before each step. Within it, call the functions of `step` for each group that is awake.
 */
export class JointSolver implements EngineJoints {
  readonly step: JointStepFunctions
  protected readonly records: Records
  private readonly joints = new Map<number, Joint>()
  private readonly ofBody = new Map<number, Set<Joint>>()
  /** The joints that have no group. */
  private readonly loose = new Set<Joint>()

  /** `kernel` is from `compileJointKernel`. */
  constructor(
    kernel: WasmModule,
    private readonly host: JointHost,
  ) {
    this.records = new Records(kernel, host)
    this.step = this.records.kernel
  }

  set(description: JointDescription): void {
    const { records } = this
    const { id, a, b } = description
    const old = this.joints.get(id)
    const terms = listTerms(description)
    if (old && areSameTerms(old.terms, terms)) {
      if (!haveSameInertia(old.description.a, a) || !haveSameInertia(old.description.b, b)) this.dissolve(old.grouping)
      old.description = description
      records.write(old.address, description)
      return
    }
    const address = records.allocate(records.bytesOf(terms))
    records.addRows(address, terms)
    records.write(address, description)
    if (old) records.kernel.copyLoad(address, old.address)
    this.remove(id)
    const movers = [a.body, b.body].filter((body) => body !== WORLD_BODY && this.host.locate(body).isDynamic)
    const joint: Joint = { description, terms, address, movers, grouping: undefined }
    for (const body of movers) {
      const attached = this.ofBody.get(body) ?? new Set()
      // A body's joints are all in one group, or all loose.
      this.dissolve(attached.values().next().value?.grouping)
      this.ofBody.set(body, attached.add(joint))
    }
    this.joints.set(id, joint)
    this.loose.add(joint)
  }

  setMotor(id: number, axis: number, motor: Float64Array): void {
    const joint = this.joints.get(id)
    if (joint) this.records.setMotor(joint.address, axis, motor)
  }

  setPatch(id: number, patch: JointPatch): void {
    const joint = this.joints.get(id)
    if (joint) this.records.setPatch(joint.address, patch)
  }

  remove(id: number): void {
    const joint = this.joints.get(id)
    if (!joint) return
    this.dissolve(joint.grouping)
    this.joints.delete(id)
    this.loose.delete(joint)
    for (const body of joint.movers) {
      const attached = this.ofBody.get(body)
      attached?.delete(joint)
      if (attached?.size === 0) this.ofBody.delete(body)
    }
    this.host.free(joint.address)
  }

  readLoad(id: number, out: JointLoad): void {
    const joint = this.joints.get(id)
    if (joint) this.records.readLoad(joint.address, out)
  }

  /** Makes groups of the joints that have come or changed since the last call. */
  regroup(): void {
    if (this.loose.size === 0) return
    for (const first of [...this.loose].sort(byId)) {
      if (first.grouping) continue
      const joints = this.gather(first)
      const grouping = { group: buildGroup(joints, this.records, this.host), joints }
      this.host.addGroup(grouping.group)
      for (const joint of joints) {
        joint.grouping = grouping
        this.loose.delete(joint)
      }
    }
  }

  /** For `Engine.serialize`, which copies the solver's records with the heap. */
  serialize(archive: Archive): void {
    archive.map(this.joints)
    this.joints.forEach(serializeJoint, archive)
    archive.map(this.ofBody)
    this.ofBody.forEach(archive.set, archive)
    archive.set(this.loose)
  }

  /** The joints that are connected to `first`, from the nearest outward. */
  private gather(first: Joint): Joint[] {
    const found = new Set([first])
    const seen = new Set<number>()
    for (const { movers } of found) {
      for (const body of movers) {
        if (seen.has(body)) continue
        seen.add(body)
        for (const joint of [...(this.ofBody.get(body) ?? [])].sort(byId)) found.add(joint)
      }
    }
    return [...found]
  }

  private dissolve(grouping: Grouping | undefined): void {
    if (!grouping) return
    this.host.removeGroup(grouping.group)
    this.host.free(grouping.group.address)
    for (const joint of grouping.joints) {
      joint.grouping = undefined
      this.loose.add(joint)
    }
  }
}

function serializeJoint(this: Archive, joint: Joint): void {
  joint.description = this.value(joint.description)
  joint.grouping = this.value(joint.grouping)
}

function byId(first: Joint, second: Joint): number {
  return first.description.id - second.description.id
}
