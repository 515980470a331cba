import { addComponent, getComponent } from 'bitecs'
import { math, type Physics } from '../../api/index.js'
import { slerp } from './animated-pose.js'
import type { PartLink } from './blueprint.js'
import { clampToLimits } from './limits.js'
import type { Rig } from './rig.js'
import type { EasingJoint, RagdollStorage, Row } from './storage.js'

/** rad/s: how fast a joint is brought back inside its limits. */
const EASING_SPEED = 2.5
/** Radians. Less than this is left to the solver. */
const NEGLIGIBLE_ANGLE = 0.005

const turn = math.vec3()

/**
 * Brings the joints of a ragdoll that has gone limp slowly back inside their limits. An animation can pass a limit, twist
 * a forearm or move a shoulder, and the solver would undo that in one step, with a jolt. So each joint's frames are first
 * fitted to the pose, and then turned back to the definition's.
 */
export class JointEasing {
  constructor(
    private readonly physics: Physics,
    private readonly rig: Rig,
    private readonly storage: RagdollStorage,
    private readonly row: Row,
  ) {}

  /**
   * Fits the joints of `links` to the parts at `poses`, which are in the space of the ragdoll's entity. Others that are being
   * eased go on if their part `isSlack`.
   */
  begin(poses: readonly math.Pose[], links: readonly PartLink[], isSlack: (part: number) => boolean): void {
    const { rig } = this
    const { world, components } = this.physics
    const goesOn = ({ part }: EasingJoint): boolean => isSlack(part) && !links.some(({ child }) => child === part)
    const joints = this.storage.easingJoints.get(this.row.id)?.filter(goesOn) ?? []
    for (const { child, parent, joint: plan } of links) {
      const frame = math.composePoses(math.createPose(), poses[child], plan.frameA)
      const onParent = math.relativePose(frame, poses[parent], frame)
      const bend = math.relativePose(math.createPose(), plan.frameB, onParent).rotation
      const excess = math.multiplyQuats(math.quat(), math.conjugate(math.quat(), bend), clampToLimits(bend, plan))
      const rotation = math.multiplyQuats(excess, plan.frameA.rotation, excess)
      // The anchor stays where the animation left it, since the bones between two parts no longer move.
      const frameB = { position: onParent.position, rotation: plan.frameB.rotation }
      const { a: _, b: __, ...motion } = plan
      addComponent(
        world,
        rig.joints[child],
        components.Joint.with({ ...motion, frameA: { ...plan.frameA, rotation }, frameB }),
      )
      joints.push({ part: child, plan, rotation })
    }
    this.keepUnfinished(joints)
  }

  /** Continues from the frames that the joints have now, as those of a copy do. */
  resume(): void {
    const { world, components } = this.physics
    const joints = this.rig.blueprint.links.map(({ child, joint: plan }): EasingJoint => {
      return {
        part: child,
        plan,
        rotation: getComponent(world, this.rig.joints[child], components.Joint).frameA.rotation,
      }
    })
    this.keepUnfinished(joints)
  }

  advance(seconds: number): void {
    const joints = this.storage.easingJoints.get(this.row.id)
    if (!joints || joints.length === 0) return
    const { world, components } = this.physics
    const turned: EasingJoint[] = []
    for (const joint of joints) {
      const { part, plan } = joint
      const share = Math.min((EASING_SPEED * seconds) / angleLeft(joint), 1)
      const rotation = slerp(math.quat(), joint.rotation, plan.frameA.rotation, share)
      addComponent(world, this.rig.joints[part], components.Joint.with({ frameA: { ...plan.frameA, rotation } }))
      turned.push({ part, plan, rotation })
    }
    this.keepUnfinished(turned)
  }

  private keepUnfinished(joints: readonly EasingJoint[]): void {
    const unfinished = joints.filter((joint) => angleLeft(joint) > NEGLIGIBLE_ANGLE)
    this.storage.easingJoints.set(this.row.id, unfinished)
  }
}

function angleLeft({ plan, rotation }: EasingJoint): number {
  return math.length(math.turnBetween(turn, rotation, plan.frameA.rotation))
}
