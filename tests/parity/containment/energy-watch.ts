import { getMassProperties, type Physics } from '@bitphys/core'
import { Quaternion, Vector3 } from 'three'

/** m/s², along −Y. */
export const GRAVITY = 9.81
/** The share of the kinetic energy by which the total may rise, for rounding. */
const ROUNDING = 0.002

interface Sample {
  /** Newtons. */
  weight: number
  kinetic: number
  height: number
  /** m/s. */
  climb: number
}

const vector = new Vector3()
const rotation = new Quaternion()

const sum = (samples: Sample[], term: (sample: Sample, index: number) => number) =>
  samples.reduce((total, sample, index) => total + term(sample, index), 0)

/** Follows the kinetic and potential energy of some bodies from tick to tick. */
export class EnergyWatch {
  private readonly first: Sample[]
  private last: Sample[]

  constructor(
    private readonly physics: Physics,
    private readonly entities: number[],
    private readonly dt: number,
  ) {
    this.first = this.measure()
    this.last = this.first
  }

  /**
   * Says so if the total is above that of the start, or of the last tick. Undoing an overlap may lift a body in a tick, but
   * not above the energy of the start.
   */
  findRise(): string | undefined {
    const { first, last, dt } = this
    const now = this.measure()
    this.last = now
    const lifted = sum(now, ({ weight, height, climb }, index) => {
      const climbed = Math.max(climb, last[index].climb - GRAVITY * dt) * dt
      return weight * Math.max(height - last[index].height - climbed, 0)
    })
    return this.compare(now, first, 0, 'the start') ?? this.compare(now, last, lifted, 'the last tick')
  }

  private compare(now: Sample[], then: Sample[], excused: number, since: string): string | undefined {
    const rise = sum(now, ({ weight, kinetic, height }, index) => {
      return kinetic - then[index].kinetic + weight * (height - then[index].height)
    })
    // A tick tells no height more exactly than the fall from rest within it.
    const fall = (GRAVITY * this.dt * this.dt) / 2
    const allowed = excused + sum(then, ({ weight, kinetic }) => ROUNDING * kinetic + weight * fall)
    if (rise <= allowed) return undefined
    return `the energy is ${rise.toPrecision(2)} J above that of ${since}, where ${allowed.toPrecision(2)} would pass`
  }

  private measure(): Sample[] {
    const { Rigidbody: body } = this.physics.components
    return this.entities.map((entity) => {
      const { mass, centerOfMass, inertia, inertiaRotation } = getMassProperties(this.physics, entity)
      vector.set(body.angularVelocityX[entity], body.angularVelocityY[entity], body.angularVelocityZ[entity])
      const { x, y, z } = vector.applyQuaternion(rotation.fromArray(inertiaRotation).invert())
      // A velocity is the mean of the last tick, and half a tick's fall short of that at its end.
      const climb = body.linearVelocityY[entity]
      vector.set(body.linearVelocityX[entity], climb - (GRAVITY * this.dt) / 2, body.linearVelocityZ[entity])
      const kinetic = (mass * vector.lengthSq() + inertia[0] * x * x + inertia[1] * y * y + inertia[2] * z * z) / 2
      return { weight: mass * GRAVITY, kinetic, height: centerOfMass[1], climb }
    })
  }
}
