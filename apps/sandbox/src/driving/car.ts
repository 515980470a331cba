import { installVehicles, teleport, type Vec3Like } from '@bitphys/core'
import { addComponent } from 'bitecs'
import { MathUtils } from 'three'
import { COLORS } from '../stage/paint.js'
import { addProp, show } from '../stage/props.js'
import { type Pad, WASD } from '../stage/scene.js'
import { box, cylinder, turn } from '../stage/shapes.js'
import type { Stage } from '../stage/stage.js'

export const CAR_HINT =
  'W and S, or the arrows: drive, brake and reverse. A and D: steer. Space: handbrake. R: back to the start.'

export const CAR_PAD: Pad = {
  hint: 'Steer with the stick. Push it up to drive, and down to brake and reverse.',
  stick: WASD,
  buttons: { KeyW: 'gas', KeyS: 'brake', Space: 'hand brake', KeyR: 'restart' },
}

const RADIUS = 0.4
const WIDTH = 0.32
const TYRE_COLOR = 0x22262e
/** Per second: how quickly the steering follows a key. */
const STEER_RATE = 6
/** m/s at which a key steers half as far as at a stand. */
const HALF_STEER_SPEED = 16

/** A car with four driven wheels, which is played with the keyboard. */
export class Car {
  readonly entity: number
  readonly wheels: number[]
  private readonly Vehicle

  constructor(
    private readonly stage: Stage,
    private readonly start: Vec3Like,
  ) {
    const { physics, world } = stage
    const { Transform, Parent } = physics.components
    const { Vehicle, Wheel } = installVehicles(physics)
    this.Vehicle = Vehicle
    this.entity = addProp(stage, {
      shape: box(0.8, 0.28, 1.9),
      position: start,
      color: COLORS.orange,
      body: { mass: 1200 },
    })
    addComponent(world, this.entity, Vehicle.with({ topSpeed: 40 }))
    const cabin = { shape: box(0.68, 0.24, 0.8), position: [0, 0.5, -0.25], collider: { density: 300 } }
    addProp(stage, { ...cabin, color: COLORS.white, parent: this.entity })

    const tyre = cylinder(RADIUS, WIDTH / 2)
    const spoke = box(0.06, WIDTH / 2 + 0.01, 0.8 * RADIUS)
    this.wheels = [1.25, -1.25].flatMap((z) =>
      [0.92, -0.92].map((x) => {
        // The cylinder is drawn about Y, so the entity is turned. That changes nothing but its looks.
        const wheel = stage.spawn(
          Parent.with({ entity: this.entity }),
          Transform.with({ position: [x, -0.3, z], rotation: turn(0, 0, Math.PI / 2) }),
          Wheel.with({ radius: RADIUS, width: WIDTH, travel: 0.34, steered: z > 0, driven: true }),
        )
        show(stage, wheel, tyre, TYRE_COLOR)
        show(stage, stage.spawn(Parent.with({ entity: wheel }), Transform.with()), spoke, COLORS.white)
        return wheel
      }),
    )
  }

  /** Turns the keys that are held into the vehicle's inputs. */
  control(seconds: number): void {
    const { Vehicle, entity } = this
    const held = (...codes: string[]) => Number(codes.some((code) => this.stage.keys.has(code)))
    const speed = Math.abs(Vehicle.speed[entity])
    const steer = (held('KeyA', 'ArrowLeft') - held('KeyD', 'ArrowRight')) / (1 + (speed / HALF_STEER_SPEED) ** 2)
    const step = STEER_RATE * seconds
    Vehicle.steer[entity] += MathUtils.clamp(steer - Vehicle.steer[entity], -step, step)
    Vehicle.throttle[entity] = held('KeyW', 'ArrowUp') - held('KeyS', 'ArrowDown')
    Vehicle.handbrake[entity] = held('Space')
    // It would roll down any slope.
    Vehicle.brake[entity] = Vehicle.throttle[entity] === 0 && speed < 1 ? 1 : 0
  }

  restart(): void {
    const { physics, world } = this.stage
    const still = physics.components.Rigidbody.with({ linearVelocity: [0, 0, 0], angularVelocity: [0, 0, 0] })
    teleport(physics, this.entity, { position: this.start, rotation: [0, 0, 0, 1] })
    addComponent(world, this.entity, still)
  }
}
