import { addComponent } from 'bitecs'
import { math, type Physics, type Quat } from '../../api/index.js'
import { slerp } from './animation.js'
import type { JointPlan } from './blueprint.js'
import { clampToLimits } from './limits.js'
import type { Rig } from './rig.js'

/** rad/s: how fast a joint is brought back inside its limits. */
const EASING_SPEED = 2.5
/** Radians. Less than this is left to the solver. */
const NEGLIGIBLE_ANGLE = 0.005

const turn = math.vec3()

interface Strain {
  entity: number
  plan: JointPlan
  /** The present rotation of frame A, which is on its way to the plan's. */
  rotation: Quat
}

/**
 * An animation respects no joint: it passes limits, twists a forearm, and moves a shoulder on its collarbone. A solver
 * would undo all that in one step, with a jolt. So each joint is made to fit the pose, and then turned slowly into place.
 */
export class Easing {
  private strains: Strain[] = []

  constructor(private readonly physics: Physics) {}

  /** Sets the joints of `rig` up for its parts at `poses`, which are in the space of its entity. */
  begin(rig: Rig, poses: readonly math.Pose[]): void {
    const { world, components } = this.physics
    this.strains = []
    for (const { child, parent, joint: plan } of rig.blueprint.links) {
      const frame = math.composePoses(math.createPose(), poses[child], plan.frameA)
      const onParent = math.relativePose(frame, poses[parent], frame)
      const bend = math.relativePose(math.createPose(), plan.frameB, onParent).rotation
      const excess = math.multiplyQuats(math.quat(), math.conjugate(math.quat(), bend), clampToLimits(bend, plan))
      const rotation = math.multiplyQuats(excess, plan.frameA.rotation, excess)
      const entity = rig.joints[child]
      // The anchor stays where the animation left it, since the bones between two parts no longer move.
      const frameB = { position: onParent.position, rotation: plan.frameB.rotation }
      addComponent(world, entity, components.Joint.with({ frameA: { ...plan.frameA, rotation }, frameB }))
      if (angleLeft({ entity, plan, rotation }) > NEGLIGIBLE_ANGLE) this.strains.push({ entity, plan, rotation })
    }
  }

  /** Goes on from frames that a copy was made with. */
  resume(rig: Rig, rotationOf: (joint: number) => Quat): void {
    this.strains = rig.blueprint.links
      .map(({ child, joint }) => ({ entity: rig.joints[child], plan: joint, rotation: rotationOf(rig.joints[child]) }))
      .filter((strain) => angleLeft(strain) > NEGLIGIBLE_ANGLE)
  }

  advance(seconds: number): void {
    if (this.strains.length === 0) return
    const { world, components } = this.physics
    for (const strain of this.strains) {
      const { entity, plan, rotation } = strain
      slerp(rotation, rotation, plan.frameA.rotation, Math.min((EASING_SPEED * seconds) / angleLeft(strain), 1))
      addComponent(world, entity, components.Joint.with({ frameA: { ...plan.frameA, rotation } }))
    }
    this.strains = this.strains.filter((strain) => angleLeft(strain) > NEGLIGIBLE_ANGLE)
  }
}

function angleLeft({ plan, rotation }: Strain): number {
  return math.length(math.turnBetween(turn, rotation, plan.frameA.rotation))
}
