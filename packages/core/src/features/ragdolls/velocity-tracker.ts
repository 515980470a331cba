import { hasComponent } from 'bitecs'
import { getMotion, math, type Physics, type Vec3 } from '../../api/index.js'
import { DRAWN_POSE, HAS_DRAWN_POSE, RAW_VELOCITY, type Row, SPIN, VELOCITY } from './storage.js'

/** m/s. A velocity that changes by more than this from one frame to the next is a teleport. */
const TELEPORT_SPEED_CHANGE = 15

const drawn = math.createPose()
const lastDrawn = math.createPose()
const measured = math.vec3()
const change = math.vec3()
const spin = math.vec3()
const ZERO = math.vec3()

/** In world space: m/s and rad/s. */
export interface EntityVelocity {
  velocity: Vec3
  spin: Vec3
}

/**
 * The velocity of a ragdoll's entity. Without a moving body it is measured from the drawn poses, which are smooth whether
 * the game moves the entity on every frame, on every tick or by its parent.
 */
export class VelocityTracker {
  constructor(
    private readonly physics: Physics,
    private readonly entity: number,
    private readonly row: Row,
  ) {}

  /** Call when a frame of `seconds` has been drawn. */
  sample(seconds: number): void {
    const { row, entity } = this
    const store = this.physics.components.RenderTransform
    math.setVector(drawn.position, store.positionX[entity], store.positionY[entity], store.positionZ[entity])
    drawn.rotation[0] = store.rotationX[entity]
    drawn.rotation[1] = store.rotationY[entity]
    drawn.rotation[2] = store.rotationZ[entity]
    drawn.rotation[3] = store.rotationW[entity]
    if (row.get(HAS_DRAWN_POSE) === 1) {
      row.readPose(lastDrawn, DRAWN_POSE)
      math.scale(measured, math.subtract(measured, drawn.position, lastDrawn.position), 1 / seconds)
      if (math.length(math.subtract(change, measured, row.readVector(change, RAW_VELOCITY))) < TELEPORT_SPEED_CHANGE) {
        row.writeVector(VELOCITY, measured)
        row.writeVector(SPIN, math.scale(spin, math.turnBetween(spin, lastDrawn.rotation, drawn.rotation), 1 / seconds))
      }
      row.writeVector(RAW_VELOCITY, measured)
    }
    row.writePose(DRAWN_POSE, drawn)
    row.set(HAS_DRAWN_POSE, 1)
  }

  reset(): void {
    this.row.set(HAS_DRAWN_POSE, 0)
    for (const field of [RAW_VELOCITY, VELOCITY, SPIN]) this.row.writeVector(field, ZERO)
  }

  read(): EntityVelocity {
    const { physics, entity, row } = this
    const { Rigidbody: body } = physics.components
    if (!hasComponent(physics.world, entity, body) || getMotion(physics, entity) === 'static') {
      return { velocity: row.readVector(math.vec3(), VELOCITY), spin: row.readVector(math.vec3(), SPIN) }
    }
    return {
      velocity: math.vec3(body.linearVelocityX[entity], body.linearVelocityY[entity], body.linearVelocityZ[entity]),
      spin: math.vec3(body.angularVelocityX[entity], body.angularVelocityY[entity], body.angularVelocityZ[entity]),
    }
  }
}
