import {
  beforeStep,
  beforeTicks,
  getIdentity,
  getRagdollBlend,
  getRagdollParts,
  getRagdollState,
  getRagdollTargets,
  onOriginShift,
  onRenderTransforms,
  poseRagdoll,
  type RagdollState,
} from '@bitphys/core'
import { Matrix4, type Object3D, Vector3 } from 'three'
import { POSE_LENGTH, POSITION, ROTATION, SCALE } from '../matrices.js'
import { createRelay } from '../relay.js'
import { ObjectBinding } from '../sync/object-binding.js'
import type { ViewInternals } from '../sync/three-sync.js'
import { BoundSkeleton } from './bound-skeleton.js'
import { DrawnParts, PoseHistory, readLocal } from './drawn-parts.js'
import { boundMatrices, ownMatrixOf } from './rest-pose.js'
import { createLocal, fromMatrix, toMatrix } from './skeleton-node.js'
import { SkinBounds } from './skin-bounds.js'

const entityPose = createLocal()
const modelPose = createLocal()
const flatPose = new Float64Array(POSE_LENGTH)
const matrix = new Matrix4()
const hip = new Vector3()

const onEachFrame = /* @__PURE__ */ createRelay('frame relay', beforeTicks)
const onEachTick = /* @__PURE__ */ createRelay<number>('tick relay', beforeStep)

/** When a model's bones pose its ragdoll. */
export type PoseTiming = 'frame' | 'tick' | 'never'

/** The bones of a model and the parts of a ragdoll that belong together. */
interface Pairing {
  skeleton: BoundSkeleton
  parts: DrawnParts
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
  private pairing: Pairing | undefined
  /** The first part that was last paired, and its identity. A ragdoll's parts are only ever replaced together. */
  private hipPart = 0
  private hipIdentity: object | undefined
  private readonly own: Matrix4
  private bounds: SkinBounds | undefined
  private readonly history = new PoseHistory()
  private subscriptions: (() => void)[] = []

  constructor(
    private readonly view: ViewInternals,
    entity: number,
    model: Object3D,
    private readonly timing: PoseTiming,
  ) {
    super(entity, model, view.spaces)
    this.own = ownMatrixOf(model)
  }

  override claim(): void {
    super.claim()
    const { physics, afterUpdate } = this.view
    boundMatrices.set(this.object, this.own)
    afterUpdate.add(this.draw)
    this.subscriptions = [
      () => afterUpdate.delete(this.draw),
      onEachFrame(physics, this.beginFrame),
      onRenderTransforms(physics, () => this.readState()),
      onOriginShift(physics, (offset) => this.shift(new Vector3(...offset))),
    ]
    if (this.timing === 'tick') this.subscriptions.push(onEachTick(physics, this.sendAnimatedPose))
  }

  /** Poses the ragdoll at once. This is not part of `claim`, since a restore brings the pose back by itself. */
  start(): void {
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

  private get hasLostParts(): boolean {
    return !this.hipIdentity || getIdentity(this.view.physics, this.hipPart) !== this.hipIdentity
  }

  /** Pairs the bones with the parts again, if those have been replaced. */
  private pair(): Pairing | undefined {
    if (!this.hasLostParts) return this.pairing
    const { physics, poses } = this.view
    this.showAnimation()
    this.pairing = undefined
    this.hipIdentity = undefined
    if (getRagdollState(physics, this.entity) === undefined) return undefined
    const parts = getRagdollParts(physics, this.entity)
    this.hipPart = parts[0].entity
    this.hipIdentity = getIdentity(physics, this.hipPart)
    const bones = parts.map((part) => part.bone)
    const entities = parts.map((part) => part.entity)
    this.pairing = { skeleton: new BoundSkeleton(this.object, this.own, bones), parts: new DrawnParts(poses, entities) }
    return this.pairing
  }

  private readonly beginFrame = (seconds: number): void => {
    this.seconds += seconds
    if (this.timing === 'frame') this.sendAnimatedPose(seconds)
    else this.pair()
  }

  private readonly sendAnimatedPose = (seconds: number): void => {
    const skeleton = this.pair()?.skeleton
    if (!skeleton) return
    this.noticeAnimation(skeleton)
    poseRagdoll(this.view.physics, this.entity, skeleton.readAnimatedPoses(), seconds)
  }

  /** Reads the state along with the drawn poses, so that a change between frames does not show before they follow it. */
  private readState(): void {
    if (this.hasLostParts) return
    const { physics } = this.view
    this.state = getRagdollState(physics, this.entity) ?? 'animated'
    this.blend = this.state === 'animated' ? 1 : getRagdollBlend(physics, this.entity)
    if (this.state === 'powered' && this.pairing) getRagdollTargets(physics, this.entity, this.pairing.parts.targets)
  }

  /** What was drawn last is where the next change of state begins. */
  private shift(offset: Vector3): void {
    this.history.shift(offset)
    this.pairing?.parts.shift(offset)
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
    } else if (state === 'powered') {
      if (shownState !== 'powered') this.beginPower(this.pairing)
      skeleton.measureAnimation()
      parts.follow(skeleton.bones, entityPose, this.seconds)
      skeleton.holdByShares(parts.liveliness)
      skeleton.showParts(parts.seenFrom(entityPose))
      this.shownState = state
    } else if (state === 'recovering' && shownState !== 'animated') {
      if (shownState !== 'recovering') this.beginRecovery(this.pairing)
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
    if (this.shownState === 'powered') {
      parts.keepOffsets()
      this.blendLeft = 1 - this.blend
      return
    }
    const animationContinues = this.shownState === 'animated' && !skeleton.wasCut(this.seconds)
    skeleton.hold(animationContinues || !this.history.isKnown ? 'animated' : 'shown')
    parts.startOn(skeleton.bones, this.history.predict(this.seconds))
    this.blendLeft = this.history.isKnown && parts.startedNear ? 1 - this.blend : 0
    this.bounds ??= new SkinBounds(this.object, this.own, skeleton.measureReach())
  }

  /** The parts of a figure that is on its feet start on their bones, and any others where they were drawn. */
  private beginPower({ skeleton, parts }: Pairing): void {
    const wasAnimated = this.shownState === 'animated'
    skeleton.hold(wasAnimated ? 'animated' : 'shown')
    if (wasAnimated) parts.startOn(skeleton.bones, entityPose)
    parts.shares.fill(wasAnimated && parts.startedNear ? 1 : 0)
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
