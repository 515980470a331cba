import { Matrix4, Quaternion, Vector3 } from 'three'
import { POSITION, ROTATION, SCALE } from '../matrices.js'
import type { DrawnPoses } from '../sync/drawn-poses.js'
import { copyLocal, createLocal, fromMatrix, type LocalTransform, toMatrix } from './skeleton-node.js'

/** Metres. A part that is further than this from its bone has been teleported, and is drawn there at once. */
const MAX_OFFSET = 1
/** Seconds: how long a powered part takes to follow a change of its strength from 0 to 1. */
const FADE_TIME = 0.2
/** The numbers that `getRagdollTargets` gives for each part. */
const TARGET_LENGTH = 8

const local = createLocal()
const matrix = new Matrix4()
const turn = new Quaternion()

export function readLocal(out: LocalTransform, pose: Float64Array): LocalTransform {
  out.position.fromArray(pose, POSITION)
  out.quaternion.fromArray(pose, ROTATION).normalize()
  out.scale.fromArray(pose, SCALE)
  return out
}

/**
 * Where the parts of a limp ragdoll are drawn. Each starts with an offset that puts it on its bone and then fades out.
 * Without it the picture would jump, since bodies are drawn up to a tick behind an animation and start to fall at once.
 */
export class DrawnParts {
  /** For `getRagdollTargets` to fill. */
  readonly targets: Float64Array
  /** For each part of a powered ragdoll, the share of its offset that it is drawn with. */
  readonly shares: Float64Array
  /** The same, but 0 at once for a part without strength: the share of the animation in the bones that it carries. */
  readonly liveliness: Float64Array
  /** In the entity's space, as of the last `seenFrom`. */
  private readonly matrices: Matrix4[]
  private readonly parts: { entity: number; world: LocalTransform; shift: Vector3; twist: Quaternion }[]

  constructor(
    private readonly poses: DrawnPoses,
    entities: readonly number[],
  ) {
    this.targets = new Float64Array(entities.length * TARGET_LENGTH)
    this.liveliness = new Float64Array(entities.length)
    this.shares = new Float64Array(entities.length)
    this.matrices = entities.map(() => new Matrix4())
    this.parts = entities.map((entity) => {
      return { entity, world: createLocal(), shift: new Vector3(), twist: new Quaternion() }
    })
  }

  /** Sets the offsets that draw the parts on `bones`, which are in the space of an entity at `entityPose`. */
  startOn(bones: readonly { matrix: Matrix4 }[], entityPose: LocalTransform): void {
    for (const [index, { entity, world, shift, twist }] of this.parts.entries()) {
      readLocal(world, this.poses.read(entity))
      fromMatrix(local, bones[index].matrix)
      local.position.applyMatrix4(toMatrix(matrix, entityPose))
      shift.subVectors(local.position, world.position)
      twist.copy(world.quaternion).invert().multiply(entityPose.quaternion).multiply(local.quaternion)
    }
  }

  /**
   * Reads this frame's poses of a powered ragdoll, `seconds` after the last. Each part gets the offset from its target to its
   * bone, so one that is on its target is drawn just as the animation has it. One without strength lets its last offset fade.
   */
  follow(bones: readonly { matrix: Matrix4 }[], entityPose: LocalTransform, seconds: number): void {
    const { parts, targets, shares } = this
    const step = seconds / FADE_TIME
    toMatrix(matrix, entityPose)
    for (let index = 0; index < parts.length; index++) {
      const { entity, world, shift, twist } = parts[index]
      const at = index * TARGET_LENGTH
      const support = targets[at + TARGET_LENGTH - 1]
      fromMatrix(local, bones[index].matrix).position.applyMatrix4(matrix)
      local.quaternion.premultiply(entityPose.quaternion)
      if (support !== 0) {
        shift.fromArray(targets, at).subVectors(local.position, shift)
        twist
          .fromArray(targets, at + 3)
          .invert()
          .multiply(local.quaternion)
      }
      const share = support < 0 ? 1 : Math.min(Math.max(support, shares[index] - step), shares[index] + step)
      shares[index] = share
      this.liveliness[index] = support === 0 ? 0 : share
      readLocal(world, this.poses.read(entity)).position.addScaledVector(shift, share)
      world.quaternion.multiply(turn.identity().slerp(twist, share))
      if (support >= 0) continue
      world.position.copy(local.position)
      world.quaternion.copy(local.quaternion)
    }
  }

  /** Makes the offsets what they were last drawn as, for `update` to go on from. */
  keepOffsets(): void {
    for (const [index, { shift, twist }] of this.parts.entries()) {
      shift.multiplyScalar(this.shares[index])
      twist.copy(turn.identity().slerp(twist, this.shares[index]))
    }
  }

  /** The origin has moved by `offset`. */
  shift(offset: Vector3): void {
    for (const { world } of this.parts) world.position.sub(offset)
  }

  /** Whether the offsets are small enough to be the lag of a frame. */
  get startedNear(): boolean {
    return this.parts[0].shift.length() < MAX_OFFSET
  }

  /** Reads this frame's poses, with `share` of the offsets. */
  update(share: number): void {
    for (const { entity, world, shift, twist } of this.parts) {
      readLocal(world, this.poses.read(entity))
      if (share === 0) continue
      world.position.addScaledVector(shift, share)
      world.quaternion.multiply(turn.identity().slerp(twist, share))
    }
  }

  /** The poses of the last `update`, in the space of an entity at `entityPose`. The result is reused. */
  seenFrom(entityPose: LocalTransform): readonly Matrix4[] {
    const { parts, matrices } = this
    toMatrix(matrix, entityPose).invert()
    for (let index = 0; index < parts.length; index++) {
      toMatrix(matrices[index], parts[index].world).premultiply(matrix)
    }
    return matrices
  }
}

/** The last two poses that an entity was drawn at. */
export class PoseHistory {
  readonly latest = createLocal()
  private readonly earlier = createLocal()
  /** The seconds between the two, or 0 if only the latest is known. */
  private interval = 0
  isKnown = false

  record(pose: LocalTransform, seconds: number): void {
    if (seconds > 0) {
      copyLocal(this.earlier, this.latest)
      this.interval = this.isKnown ? seconds : 0
    }
    copyLocal(this.latest, pose)
    this.isKnown = true
  }

  shift(offset: Vector3): void {
    this.latest.position.sub(offset)
    this.earlier.position.sub(offset)
  }

  /** Extrapolates the pose `seconds` ahead. */
  predict(seconds: number): LocalTransform {
    const { earlier, latest, interval } = this
    const ahead = copyLocal(createLocal(), latest)
    if (interval === 0) return ahead
    ahead.position.lerp(earlier.position, -seconds / interval)
    ahead.quaternion.slerp(earlier.quaternion, -seconds / interval)
    return ahead
  }
}
