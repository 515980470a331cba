import { getMotion, grab, raycast } from '@bitphys/core'
import { Plane, type Ray, Vector3 } from 'three'
import { COLORS } from './paint.js'
import { createInstances } from './props.js'
import { sphere } from './shapes.js'
import type { Stage } from './stage.js'

const BALL = sphere(0.35)
/** Kilograms, and metres a second. */
const BALL_MASS = 400
const THROW_SPEED = 40
const MAX_BALLS = 50

/** What the pointer can do in every scene: throw balls, and drag bodies. */
export class Hand {
  private showBall?: ReturnType<typeof createInstances>
  private grip?: ReturnType<typeof grab>
  /** The held point stays in this plane, which faces the camera. */
  private readonly plane = new Plane()

  constructor(private readonly stage: Stage) {}

  throwBall({ origin, direction }: Ray): void {
    const { Transform, Collider, Rigidbody } = this.stage.physics.components
    const ball = this.stage.spawn(
      Transform.with({ position: origin.clone().addScaledVector(direction, 2).toArray() }),
      Collider.with({ shape: BALL, restitution: 0.3 }),
      Rigidbody.with({ mass: BALL_MASS, linearVelocity: direction.clone().multiplyScalar(THROW_SPEED).toArray() }),
    )
    this.showBall ??= createInstances(this.stage, BALL, MAX_BALLS)
    this.showBall(ball, COLORS.white)
  }

  /** Takes hold of the dynamic body on the ray, and says whether there was one. */
  take({ origin, direction }: Ray): boolean {
    const { physics } = this.stage
    this.release()
    const hit = raycast(physics, { origin: origin.toArray(), direction: direction.toArray() })
    if (!hit || getMotion(physics, hit.body) !== 'dynamic') return false
    this.plane.setFromNormalAndCoplanarPoint(direction, new Vector3().fromArray(hit.point))
    this.grip = grab(physics, hit.body, {
      point: hit.point,
      breakDistance: Number.POSITIVE_INFINITY,
      pushesCharacters: true,
    })
    return true
  }

  drag(ray: Ray): void {
    const target = ray.intersectPlane(this.plane, new Vector3())
    if (target && this.grip?.held) this.grip.setTarget({ position: target.toArray() })
  }

  release(): void {
    this.grip?.release()
    this.grip = undefined
  }
}
