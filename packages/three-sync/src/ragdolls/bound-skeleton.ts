import { PhysicsError } from '@bitphys/core'
import { Matrix4, type Object3D } from 'three'
import { findNode, isBelow, isBone, nodesOf } from './nodes.js'
import { blendLocals, copyLocal, createLocal, fromMatrix, SkeletonNode, toMatrix, UNDRIVEN } from './skeleton-node.js'

/** The numbers that `poseRagdoll` takes for each part. */
const BONE_POSE_LENGTH = 7
const HIP = 0
/** rad/s. A faster spin of a bone counts as a cut to another clip, not as motion. */
const CUT_SPIN = 80

const local = createLocal()
const other = createLocal()
const matrix = new Matrix4()

export function findBones(model: Object3D, names: readonly string[]): Object3D[] {
  const nodes = nodesOf(model)
  const bones = names.flatMap((name) => findNode(nodes, name) ?? [])
  if (bones.length === names.length) return bones
  const value = names.filter((name) => !findNode(nodes, name))
  const cure = "Make the definition from this model, or set each part's bone to a name that it has"
  const message = `bindRagdoll.model has no bone called ${value.map((name) => `'${name}'`).join(', ')}. ${cure}`
  throw new PhysicsError('invalid-value', message, { field: 'bindRagdoll.model', value })
}

/** Reads and writes the bones of one model, in the space of its entity. */
export class BoundSkeleton {
  /** The bone of each part. */
  readonly bones: SkeletonNode[]
  /** Parents first. */
  private readonly nodes: SkeletonNode[]
  /** The nodes that are driven, and those above them. */
  private readonly chain: SkeletonNode[]
  private readonly poses: Float64Array

  /** `own` is the model's matrix in its entity's space. */
  constructor(model: Object3D, own: Matrix4, names: readonly string[]) {
    const bones = findBones(model, names)
    const all = nodesOf(model)
    const moving = all.filter((object) => isBone(object) || bones.includes(object))
    // What hangs from no part, such as a root bone, goes along with the hip.
    const tops = moving.filter((object) => !moving.some((higher) => isBelow(object, higher)))
    const leadsTo = (object: Object3D, ends: Object3D[]) => ends.some((end) => end === object || isBelow(end, object))

    const byObject = new Map<Object3D | null, SkeletonNode>()
    for (const object of all.filter((candidate) => leadsTo(candidate, moving))) {
      const node = new SkeletonNode(object, byObject.get(object.parent)?.matrix ?? own)
      if (tops.includes(object)) node.part = HIP
      if (bones.includes(object)) node.part = bones.indexOf(object)
      node.carrier = node.part === UNDRIVEN ? (byObject.get(object.parent)?.carrier ?? HIP) : node.part
      byObject.set(object, node)
    }
    this.nodes = [...byObject.values()]
    this.chain = this.nodes.filter(({ object }) => leadsTo(object, [...bones, ...tops]))
    this.bones = bones.flatMap((bone) => byObject.get(bone) ?? [])
    this.poses = new Float64Array(bones.length * BONE_POSE_LENGTH)
  }

  /** `isOverwritten` is true if the last pose shown was not the animation's. */
  noticeAnimation(isOverwritten: boolean): void {
    for (const node of this.nodes) {
      if (isOverwritten) node.noticeAnimation()
      else copyLocal(node.animated, node.object)
    }
  }

  /** The animated pose of each part, as `poseRagdoll` takes them. The result is reused. */
  readAnimatedPoses(): Float64Array {
    const { bones, poses } = this
    this.measureAnimation()
    for (let part = 0; part < bones.length; part++) {
      fromMatrix(local, bones[part].matrix)
      local.position.toArray(poses, part * BONE_POSE_LENGTH)
      local.quaternion.toArray(poses, part * BONE_POSE_LENGTH + 3)
    }
    return poses
  }

  /** Whether the animation has jumped in the last `seconds`, as it does to the rest pose when its mixer is stopped. */
  wasCut(seconds: number): boolean {
    const { bones } = this
    if (bones.every(({ animated, initial }) => animated.quaternion.equals(initial))) return true
    return bones.some(({ animated, shown }) => animated.quaternion.angleTo(shown.quaternion) > CUT_SPIN * seconds)
  }

  /** Fixes each bone to the part that carries it, in its `animated` or its last `shown` pose. */
  hold(which: 'animated' | 'shown'): void {
    for (const node of this.nodes) copyLocal(node.held, node[which])
    this.fixToParts()
  }

  /** As `hold`, but each bone moves toward its animated pose by the share of its part, so that the hand of a dead arm is still. */
  holdByShares(shares: Float64Array): void {
    for (const { held, animated, carrier } of this.nodes) {
      if (shares[carrier] === 1) copyLocal(held, animated)
      else if (shares[carrier] > 0) blendLocals(held, held, animated, shares[carrier])
    }
    this.fixToParts()
  }

  /** Gives the bone of each part its animated `matrix`. */
  measureAnimation(): void {
    for (const node of this.chain) node.measure(node.animated)
  }

  private fixToParts(): void {
    for (const node of this.chain) node.measure(node.held)
    for (const node of this.chain) {
      if (node.part === UNDRIVEN) continue
      fromMatrix(local, this.bones[node.part].matrix).scale.setScalar(1)
      toMatrix(node.inPart, local).invert().multiply(node.matrix)
    }
  }

  showAnimation(): void {
    for (const node of this.nodes) copyLocal(node.object, node.animated)
    this.commit(false)
  }

  /** Puts the driven bones on `parts`, which are matrices in the entity's space. All others keep their places. */
  showParts(parts: readonly Matrix4[]): void {
    for (const node of this.nodes) copyLocal(node.object, node.held)
    for (const node of this.chain) {
      if (node.part === UNDRIVEN) node.measure(node.object)
      else place(node, node.matrix.multiplyMatrices(parts[node.part], node.inPart))
    }
    this.commit(true)
  }

  /** Stores the shown pose as the start of a recovery. */
  holdFallen(): void {
    for (const node of this.nodes) copyLocal(node.held, node.shown)
    for (const node of this.chain) node.inPart.copy(node.matrix)
  }

  /** Shows `share` of the way to the animation. The hip goes there in a straight line, and the rest turn on their parents. */
  showRecovery(share: number): void {
    for (const node of this.nodes) blendLocals(node.object, node.held, node.animated, share)
    this.measureAnimation()
    for (const node of this.chain) {
      if (node.part !== HIP) node.measure(node.object)
      else {
        blendLocals(local, fromMatrix(local, node.inPart), fromMatrix(other, node.matrix), share)
        place(node, toMatrix(node.matrix, local))
      }
    }
    this.commit(true)
  }

  /** The greatest distance that a part's bone can have from the hip, in metres. */
  measureReach(): number {
    const reaches = new Map<Matrix4, number>()
    for (const { matrix: own, above, object } of this.chain) {
      if (!isBelow(object, this.bones[HIP].object)) continue
      const length = local.position.setFromMatrixPosition(own).distanceTo(other.position.setFromMatrixPosition(above))
      reaches.set(own, (reaches.get(above) ?? 0) + length)
    }
    return Math.max(0, ...reaches.values())
  }

  /** Call when the bones are as they will be drawn. */
  commit(isOverwritten: boolean): void {
    for (const node of this.nodes) node.commit(isOverwritten)
  }
}

/** Writes the position and rotation that give a node the matrix `target` in the entity's space. */
function place({ object, above }: SkeletonNode, target: Matrix4): void {
  // A bone that is scaled to nothing shows nothing, and has no rotation.
  if (target.determinant() === 0) return
  fromMatrix(local, matrix.copy(above).invert().multiply(target))
  object.position.copy(local.position)
  object.quaternion.copy(local.quaternion)
}
