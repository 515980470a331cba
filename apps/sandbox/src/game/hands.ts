import {
  addImpulse,
  castShape,
  type Grab,
  getMassProperties,
  getMotion,
  getWorldTransform,
  grab,
  type Hit,
  installProjectiles,
} from '@bitphys/core'
import { Quaternion, Vector3 } from 'three'
import { COLORS } from '../stage/paint.js'
import type { Player } from '../stage/player.js'
import { createInstances } from '../stage/props.js'
import { sphere } from '../stage/shapes.js'
import type { Stage } from '../stage/stage.js'

/** Metres. */
const REACH = 2.5
const CARRYING_DISTANCE = 1.6
/** Kilograms. */
const HEAVIEST_LOAD = 15
const BULLET_MASS = 0.5
/** m/s. */
const BULLET_SPEED = 90
const THROWING_SPEED = 16
const KICKING_SPEED = 17
/** N·s. */
const STRONGEST_KICK = 700
/** The least slope of a kick. What lies at the player's feet is looked down on, but kicked forward. */
const KICK_LIFT = 0.12

/** Reaching needs less aim than shooting. */
const PALM = sphere(0.2)

/** What the player does to the world: shoots, kicks, carries and throws. */
export class Hands {
  private load: { entity: number; hold: Grab } | undefined
  private readonly showBullet: ReturnType<typeof createInstances>

  constructor(
    private readonly stage: Stage,
    private readonly player: Player,
  ) {
    this.showBullet = createInstances(stage, sphere(0.03), 20)
    stage.physics.onTick(() => {
      if (!this.load) return
      const { origin, direction } = this.aim()
      this.load.hold.setTarget({ position: origin.addScaledVector(direction, CARRYING_DISTANCE).toArray() })
    })
  }

  get isCarrying(): boolean {
    return this.load?.hold.held ?? false
  }

  /** Throws what is carried, or else shoots. */
  use(): void {
    const { physics } = this.stage
    const { origin, direction } = this.aim()
    if (this.load?.hold.held) {
      const { mass } = getMassProperties(physics, this.load.entity)
      addImpulse(physics, this.load.entity, direction.multiplyScalar(mass * THROWING_SPEED).toArray())
      this.drop()
      return
    }
    const velocity = direction.multiplyScalar(BULLET_SPEED).toArray()
    const bullet = this.stage.spawn(
      physics.components.Transform.with({ position: origin.toArray() }),
      installProjectiles(physics).Projectile.with({ velocity, mass: BULLET_MASS, shooter: this.player.entity }),
    )
    this.showBullet(bullet, COLORS.yellow)
  }

  kick(): void {
    const { physics } = this.stage
    const hit = this.reach()
    if (!hit) return
    const strength = Math.min(getMassProperties(physics, hit.body).mass * KICKING_SPEED, STRONGEST_KICK)
    const { direction } = this.aim()
    direction.y = Math.max(direction.y, KICK_LIFT * Math.hypot(direction.x, direction.z))
    addImpulse(physics, hit.body, direction.setLength(strength).toArray())
  }

  /** Picks up what is in reach, or puts down what is carried. */
  take(): void {
    const { physics } = this.stage
    const hit = this.isCarrying ? undefined : this.reach()
    this.drop()
    if (hit && getMassProperties(physics, hit.body).mass <= HEAVIEST_LOAD) {
      this.load = { entity: hit.body, hold: grab(physics, hit.body) }
    }
  }

  private drop(): void {
    this.load?.hold.release()
    this.load = undefined
  }

  private aim(): { origin: Vector3; direction: Vector3 } {
    const { position, rotation } = getWorldTransform(this.stage.physics, this.player.head)
    const direction = new Vector3(0, 0, -1).applyQuaternion(new Quaternion(...rotation))
    return { origin: new Vector3(...position), direction }
  }

  /** The dynamic body in front of the player, if there is one within reach. */
  private reach(): Hit | undefined {
    const { physics } = this.stage
    const { origin, direction } = this.aim()
    const path = { origin: origin.toArray(), direction: direction.toArray(), maxDistance: REACH }
    const hit = castShape(physics, { shape: PALM, ...path, exclude: [this.player.entity] })
    return hit && getMotion(physics, hit.body) === 'dynamic' ? hit : undefined
  }
}
