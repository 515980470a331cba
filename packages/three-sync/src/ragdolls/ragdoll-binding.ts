import {
  getRagdollBlend,
  getRagdollParts,
  getRagdollState,
  installRagdolls,
  onFrame,
  onRenderTransforms,
  poseRagdoll,
  type RagdollState,
} from '@bitphys/core'
import { Matrix4, type Object3D, Vector3 } from 'three'
import { POSE_LENGTH, POSITION, ROTATION, SCALE } from '../matrices.js'
import type { OnRemove } from '../sync/binding.js'
import { ObjectBinding } from '../sync/object-binding.js'
import type { ViewInternals } from '../sync/three-sync.js'
import { BoundSkeleton } from './bound-skeleton.js'
import { DrawnParts, PoseHistory, readLocal } from './drawn-parts.js'
import { boundMatrices } from './rest-pose.js'
import { createLocal, fromMatrix, toMatrix } from './skeleton-node.js'
import { SkinBounds } from './skin-bounds.js'

const entityPose = createLocal()
const modelPose = createLocal()
const flatPose = new Float64Array(POSE_LENGTH)
const matrix = new Matrix4()
const hip = new Vector3()

/** The bones of a model and the parts of a ragdoll that belong together. */
export interface Pairing {
  skeleton: BoundSkeleton
  parts: DrawnParts
}

export function pairBonesWithParts(
  { physics, poses }: ViewInternals,
  entity: number,
  model: Object3D,
  own: Matrix4,
): Pairing {
  const parts = getRagdollParts(physics, entity)
  const bones = parts.map((part) => part.bone)
  const entities = parts.map((part) => part.entity)
  return { skeleton: new BoundSkeleton(model, own, bones), parts: new DrawnParts(poses, entities) }
}

/** Moves a model with its entity. Its bones lead the ragdoll while that is animated, and follow once it is limp. */
export class RagdollBinding extends ObjectBinding {
  /** The state as of the last frame of physics. */
  private state: RagdollState = 'animated'
  /** The state that the bones show. */
  private shownState: RagdollState = 'animated'
  private blend = 1
  /** How much of the blend was left when the parts were first drawn. */
  private blendLeft = 1
  /** The seconds of physics since the bones were last written. */
  private seconds = 0
  /** The parts that `pairing` names have gone. */
  private hasLostParts = false
  private bounds: SkinBounds | undefined
  private readonly history = new PoseHistory()
  private readonly subscriptions: (() => void)[]

  constructor(
    private readonly view: ViewInternals,
    entity: number,
    model: Object3D,
    onRemove: OnRemove,
    private readonly own: Matrix4,
    private pairing: Pairing | undefined,
  ) {
    super(entity, model, onRemove, view.spaces)
    const { physics, afterUpdate } = view
    boundMatrices.set(model, own)
    afterUpdate.add(this.draw)
    this.subscriptions = [
      () => afterUpdate.delete(this.draw),
      onFrame(physics, (seconds) => this.sendAnimatedPose(seconds)),
      onRenderTransforms(physics, () => this.readState()),
      installRagdolls(physics).onRagdollChange((change) => {
        if (change.entity === entity && change.state === null) this.hasLostParts = true
      }),
    ]
    this.sendAnimatedPose(0)
  }

  override write(pose: Float64Array): void {
    const { position, quaternion, scale } = fromMatrix(
      modelPose,
      toMatrix(matrix, readLocal(modelPose, pose)).multiply(this.own),
    )
    position.toArray(flatPose, POSITION)
    quaternion.toArray(flatPose, ROTATION)
    scale.toArray(flatPose, SCALE)
    super.write(flatPose)
  }

  /** Also restores the model's own pose, so that it can be used again. */
  override hide(): void {
    super.hide()
    this.showAnimation()
    fromMatrix(this.object, this.own)
    boundMatrices.delete(this.object)
  }

  override release(): void {
    super.release()
    for (const unsubscribe of this.subscriptions) unsubscribe()
  }

  private sendAnimatedPose(seconds: number): void {
    const { view, entity } = this
    this.seconds += seconds
    if (this.hasLostParts) {
      this.showAnimation()
      this.pairing = undefined
      if (getRagdollState(view.physics, entity) === undefined) return
      this.hasLostParts = false
      this.pairing = pairBonesWithParts(view, entity, this.object, this.own)
    }
    if (!this.pairing) return
    const { skeleton } = this.pairing
    this.noticeAnimation(skeleton)
    poseRagdoll(view.physics, entity, skeleton.readAnimatedPoses(), seconds)
  }

  /** Reads the state along with the drawn poses, so that a change between frames does not show before they follow it. */
  private readState(): void {
    if (this.hasLostParts) return
    const { physics } = this.view
    this.state = getRagdollState(physics, this.entity) ?? 'animated'
    this.blend = this.state === 'animated' ? 1 : getRagdollBlend(physics, this.entity)
  }

  private noticeAnimation(skeleton: BoundSkeleton): void {
    skeleton.noticeAnimation(this.shownState !== 'animated')
  }

  private readonly draw = (): void => {
    if (!this.pairing || this.hasLostParts) return
    const { skeleton, parts } = this.pairing
    const { state, shownState } = this
    readLocal(entityPose, this.view.poses.read(this.entity))
    if (state !== 'animated' || shownState !== 'animated') this.noticeAnimation(skeleton)

    if (state === 'limp') {
      if (shownState !== 'limp') this.beginLimp(this.pairing)
      parts.update(this.blendLeft > 0 ? Math.min((1 - this.blend) / this.blendLeft, 1) : 0)
      skeleton.showParts(parts.seenFrom(entityPose))
      this.shownState = state
    } else if (state === 'recovering' && shownState !== 'animated') {
      if (shownState === 'limp') this.beginRecovery(this.pairing)
      skeleton.showRecovery(this.blendLeft > 0 ? Math.max(1 - (1 - this.blend) / this.blendLeft, 0) : 1)
      this.shownState = state
    } else {
      this.showAnimation()
      skeleton.commit(false)
    }
    this.bounds?.follow(hip.setFromMatrixPosition(skeleton.bones[0].matrix))
    this.history.record(entityPose, this.seconds)
    this.seconds = 0
  }

  /** Sets up the offsets that make the first limp picture match the animation's. */
  private beginLimp({ skeleton, parts }: Pairing): void {
    const animationContinues = this.shownState === 'animated' && !skeleton.wasCut(this.seconds)
    skeleton.hold(animationContinues || !this.history.isKnown ? 'animated' : 'shown')
    parts.startOn(skeleton.bones, this.history.predict(this.seconds))
    this.blendLeft = this.history.isKnown && parts.startedNear ? 1 - this.blend : 0
    this.bounds ??= new SkinBounds(this.object, this.own, skeleton.measureReach())
  }

  /** Keeps the bones where they lay in the world, though the entity has moved to where it will stand. */
  private beginRecovery({ skeleton, parts }: Pairing): void {
    skeleton.showParts(parts.seenFrom(entityPose))
    skeleton.holdFallen()
    this.blendLeft = 1 - this.blend
  }

  /** Gives the bones back to the animation. */
  private showAnimation(): void {
    if (this.shownState !== 'animated') this.pairing?.skeleton.showAnimation()
    this.bounds?.restore()
    this.bounds = undefined
    this.shownState = 'animated'
  }
}
