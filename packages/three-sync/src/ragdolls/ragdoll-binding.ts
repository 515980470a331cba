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
import type { ViewParts } from '../sync/three-sync.js'
import { Course, DrawnParts, readLocal } from './drawn-parts.js'
import { Puppet } from './puppet.js'
import { createLocal, fromMatrix, toMatrix } from './puppet-node.js'
import { boundMatrices } from './rest-pose.js'
import { SkinBounds } from './skin-bounds.js'

const entityPose = createLocal()
const modelPose = createLocal()
const flatPose = new Float64Array(POSE_LENGTH)
const matrix = new Matrix4()
const hip = new Vector3()

/** The bones of a model and the parts of a ragdoll that belong together. */
export interface Pairing {
  puppet: Puppet
  parts: DrawnParts
}

export function pairUp({ physics, poses }: ViewParts, entity: number, model: Object3D, own: Matrix4): Pairing {
  const parts = getRagdollParts(physics, entity)
  const bones = parts.map((part) => part.bone)
  const entities = parts.map((part) => part.entity)
  return { puppet: new Puppet(model, own, bones), parts: new DrawnParts(poses, entities) }
}

/** Moves a model with its entity. Its bones lead the ragdoll while that is animated, and follow once it is limp. */
export class RagdollBinding extends ObjectBinding {
  /** The state as of the last frame of physics, and as the bones show it. */
  private state: RagdollState = 'animated'
  private shownState: RagdollState = 'animated'
  private blend = 1
  /** How much of the blend was left when the parts were first drawn. */
  private blendLeft = 1
  /** The seconds of physics since the bones were last written. */
  private seconds = 0
  /** The parts that `pairing` names have gone. */
  private isOrphaned = false
  private bounds: SkinBounds | undefined
  private readonly course = new Course()
  private readonly subscriptions: (() => void)[]

  constructor(
    private readonly view: ViewParts,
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
      onFrame(physics, (seconds) => this.lead(seconds)),
      onRenderTransforms(physics, () => this.readState()),
      installRagdolls(physics).onRagdollChange((change) => {
        if (change.entity === entity && change.state === null) this.isOrphaned = true
      }),
    ]
    this.lead(0)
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

  /** The model is left as it came, so that it can be used again. */
  override hide(): void {
    super.hide()
    this.letGo()
    fromMatrix(this.object, this.own)
    boundMatrices.delete(this.object)
  }

  override release(): void {
    super.release()
    for (const unsubscribe of this.subscriptions) unsubscribe()
  }

  private lead(seconds: number): void {
    const { view, entity } = this
    this.seconds += seconds
    if (this.isOrphaned) {
      this.letGo()
      this.pairing = undefined
      if (getRagdollState(view.physics, entity) === undefined) return
      this.isOrphaned = false
      this.pairing = pairUp(view, entity, this.object, this.own)
    }
    if (!this.pairing) return
    const { puppet } = this.pairing
    this.noticeAnimation(puppet)
    poseRagdoll(view.physics, entity, puppet.readAnimatedPoses(), seconds)
  }

  /** A change between frames shows with the next one, since until then the parts and the entity are drawn as before. */
  private readState(): void {
    if (this.isOrphaned) return
    const { physics } = this.view
    this.state = getRagdollState(physics, this.entity) ?? 'animated'
    this.blend = this.state === 'animated' ? 1 : getRagdollBlend(physics, this.entity)
  }

  private noticeAnimation(puppet: Puppet): void {
    puppet.noticeAnimation(this.shownState !== 'animated')
  }

  private readonly draw = (): void => {
    if (!this.pairing || this.isOrphaned) return
    const { puppet, parts } = this.pairing
    const { state, shownState } = this
    readLocal(entityPose, this.view.poses.read(this.entity))
    if (state !== 'animated' || shownState !== 'animated') this.noticeAnimation(puppet)

    if (state === 'limp') {
      if (shownState !== 'limp') this.fall(this.pairing)
      parts.update(this.blendLeft > 0 ? Math.min((1 - this.blend) / this.blendLeft, 1) : 0)
      puppet.showParts(parts.seenFrom(entityPose))
      this.shownState = state
    } else if (state === 'recovering' && shownState !== 'animated') {
      if (shownState === 'limp') this.rise(this.pairing)
      puppet.showRecovery(this.blendLeft > 0 ? Math.max(1 - (1 - this.blend) / this.blendLeft, 0) : 1)
      this.shownState = state
    } else {
      this.letGo()
      puppet.commit(false)
    }
    this.bounds?.follow(hip.setFromMatrixPosition(puppet.bones[0].matrix))
    this.course.record(entityPose, this.seconds)
    this.seconds = 0
  }

  /** The first limp picture is the one that the animation would have given. */
  private fall({ puppet, parts }: Pairing): void {
    const goesOn = this.shownState === 'animated' && !puppet.wasCut(this.seconds)
    puppet.hold(goesOn || !this.course.isKnown ? 'animated' : 'shown')
    parts.startOn(puppet.bones, this.course.predict(this.seconds))
    this.blendLeft = this.course.isKnown && parts.startedNear ? 1 - this.blend : 0
    this.bounds ??= new SkinBounds(this.object, this.own, puppet.measureReach())
  }

  /** The entity has moved to where it will stand, and the bones stay where they lay. */
  private rise({ puppet, parts }: Pairing): void {
    puppet.showParts(parts.seenFrom(entityPose))
    puppet.holdFallen()
    this.blendLeft = 1 - this.blend
  }

  /** Gives the bones back to the animation. */
  private letGo(): void {
    if (this.shownState !== 'animated') this.pairing?.puppet.showAnimation()
    this.bounds?.restore()
    this.bounds = undefined
    this.shownState = 'animated'
  }
}
