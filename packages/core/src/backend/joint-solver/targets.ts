import { ANY_DOUBLE } from '../../base/math/double.js'
import { type AxisMotor, type Elasticity, FIRST_ROTATION } from '../joints.js'
import { FULL_TURN } from './coordinates.js'
import { GAIN, HIGH, LOW, MAX_IMPULSE, MOBILITY } from './rows.js'
import { FRICTION, isFree, LIMIT, MOTOR, SPRING, type Term } from './terms.js'

/** The share of the way to its position that a rigid motor asks for in one step. All of it would ring. */
const SERVO_SHARE = 0.5
/** The share of its force with which a rigid motor plans to brake. The rest is for the load. */
const BRAKING_SHARE = 0.5

/** Radians. An angle this little past its limit is left to `correct`, which adds no speed and so no bounce. */
const SMALL_BEND = 0.03
/** How fast a larger bend is driven back: rad/s for each radian of it, and the most rad/s. */
const UNBENDING_RATE = 30
const MAX_UNBENDING_SPEED = 3

/** Turns a term into the range, gain and bound of its row. Numbers are passed in fields, which makes no garbage. */
export class Targets {
  seconds = ANY_DOUBLE
  /** The present value of the term's coordinate. */
  value = ANY_DOUBLE
  private data: Float64Array = new Float64Array(0)
  private row = 0
  /** From the coordinate to where the term wants it. */
  private error = ANY_DOUBLE
  /** The row's rate for each unit of position error, and of wanted velocity, once `soften` has run. */
  private perError = ANY_DOUBLE
  private perVelocity = ANY_DOUBLE

  set(data: Float64Array, row: number, term: Term): void {
    if (data[row + MOBILITY] === 0) return
    this.data = data
    this.row = row
    const { kind, axis } = term
    if (kind === LIMIT) this.setLimit(term)
    else if (kind === FRICTION) data[row + MAX_IMPULSE] = axis.friction * this.seconds
    else if (kind === MOTOR && axis.motor) this.setMotor(term, axis.motor)
    else if (kind === SPRING && axis.spring) {
      this.error = axis.spring.rest - this.value
      this.takeShortWay(term)
      this.soften(axis.spring)
      data[row + LOW] = this.error * this.perError
      data[row + HIGH] = data[row + LOW]
    }
  }

  /** Inside its limits a coordinate may just reach them in this step. Outside hard ones, it may go no further. */
  private setLimit(term: Term): void {
    const { data, row, value, seconds } = this
    const { min, max, coordinate } = term
    const { limitSpring } = term.axis
    this.perError = 0
    if (limitSpring) this.soften(limitSpring)
    const low = (min - value) * (value > min ? 1 / seconds : this.perError)
    const high = (max - value) * (value < max ? 1 / seconds : this.perError)
    data[row + LOW] = value > max ? Math.min(low, high) : low
    data[row + HIGH] = value < min ? Math.max(low, high) : high
    if (!limitSpring && coordinate >= FIRST_ROTATION) this.unbend(term)
    if (min !== max) return
    data[row + LOW] = (min - value) * this.perError
    data[row + HIGH] = data[row + LOW]
  }

  /** An angle far past its limit is driven back here, where the solver weighs that against contacts. */
  private unbend({ min, max }: Term): void {
    const { data, row, value } = this
    const excess = Math.max(min - value, value - max) - SMALL_BEND
    if (excess <= 0) return
    const speed = Math.min(excess * Math.min(UNBENDING_RATE, 1 / this.seconds), MAX_UNBENDING_SPEED)
    if (value < min) data[row + LOW] = Math.min(speed, data[row + HIGH])
    else data[row + HIGH] = Math.max(-speed, data[row + LOW])
  }

  private setMotor(term: Term, motor: AxisMotor): void {
    const { data, row, seconds } = this
    this.error = motor.position === null ? 0 : motor.position - this.value
    this.takeShortWay(term)
    let rate = motor.velocity
    if (motor.stiffness > 0 || motor.damping > 0) {
      this.soften(motor)
      rate = this.error * this.perError + motor.velocity * this.perVelocity
    } else if (this.error !== 0) {
      const distance = Math.abs(this.error)
      const stoppable = Math.sqrt(2 * BRAKING_SHARE * motor.maxForce * data[row + MOBILITY] * distance)
      rate += Math.sign(this.error) * Math.min((distance * SERVO_SHARE) / seconds, stoppable)
    }
    data[row + LOW] = Math.min(Math.max(rate, -motor.maxSpeed), motor.maxSpeed)
    data[row + HIGH] = data[row + LOW]
    data[row + MAX_IMPULSE] = motor.maxForce * seconds
  }

  private takeShortWay({ coordinate, axis }: Term): void {
    if (coordinate >= FIRST_ROTATION && isFree(axis)) this.error -= FULL_TURN * Math.round(this.error / FULL_TURN)
  }

  /**
   * Makes the row a spring. The stiffer it is, the later in the step it takes its position: at the end of the step a
   * spring is always stable but loses energy, and at the start it keeps its energy but explodes if it is stiff.
   */
  private soften({ stiffness, damping }: Elasticity): void {
    const { data, row, seconds } = this
    const mobility = data[row + MOBILITY]
    const lookAhead = seconds * Math.min(stiffness * mobility * seconds * seconds, 1)
    const resistance = damping + stiffness * lookAhead
    data[row + GAIN] = 1 / (mobility + 1 / (seconds * resistance))
    this.perError = stiffness / resistance
    this.perVelocity = damping / resistance
  }
}
