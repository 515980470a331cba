import { hasComponent } from 'bitecs'
import { getMotion, math, type Physics, type Vec3 } from '../../api/index.js'

/** m/s. A velocity that changes by more than this from one frame to the next is a teleport. */
const TELEPORT_SPEED_CHANGE = 15

const drawn = math.createPose()
const measured = math.vec3()
const change = math.vec3()

/**
 * How a ragdoll's entity moves through the world. One that has no body is measured by where it is drawn, which is smooth
 * whether the game moves it on every frame, on every tick or by its parent.
 */
export class Travel {
  private readonly pose = math.createPose()
  private readonly velocity = math.vec3()
  private readonly lastMeasured = math.vec3()
  private readonly spin = math.vec3()
  private hasPose = false

  constructor(
    private readonly physics: Physics,
    private readonly entity: number,
  ) {}

  /** Call when a frame of `seconds` has been drawn. */
  watch(seconds: number): void {
    const { pose, entity } = this
    const store = this.physics.components.RenderTransform
    math.setVector(drawn.position, store.positionX[entity], store.positionY[entity], store.positionZ[entity])
    drawn.rotation[0] = store.rotationX[entity]
    drawn.rotation[1] = store.rotationY[entity]
    drawn.rotation[2] = store.rotationZ[entity]
    drawn.rotation[3] = store.rotationW[entity]
    if (this.hasPose) {
      math.scale(measured, math.subtract(measured, drawn.position, pose.position), 1 / seconds)
      if (math.length(math.subtract(change, measured, this.lastMeasured)) < TELEPORT_SPEED_CHANGE) {
        math.readVector(this.velocity, measured)
        math.scale(this.spin, math.turnBetween(this.spin, pose.rotation, drawn.rotation), 1 / seconds)
      }
      math.readVector(this.lastMeasured, measured)
    }
    math.readVector(pose.position, drawn.position)
    math.readQuat(pose.rotation, drawn.rotation)
    this.hasPose = true
  }

  forget(): void {
    this.hasPose = false
    for (const vector of [this.velocity, this.lastMeasured, this.spin]) vector.fill(0)
  }

  /** In world space: m/s and rad/s. */
  read(): { velocity: Vec3; spin: Vec3 } {
    const { physics, entity } = this
    const { Rigidbody: body } = physics.components
    if (!hasComponent(physics.world, entity, body) || getMotion(physics, entity) === 'static') return this.copy()
    return {
      velocity: math.vec3(body.linearVelocityX[entity], body.linearVelocityY[entity], body.linearVelocityZ[entity]),
      spin: math.vec3(body.angularVelocityX[entity], body.angularVelocityY[entity], body.angularVelocityZ[entity]),
    }
  }

  private copy(): { velocity: Vec3; spin: Vec3 } {
    return { velocity: math.vec3(...this.velocity), spin: math.vec3(...this.spin) }
  }
}
