import { check, type FeatureState, type IntSet, type Physics, reportError, type ValueColumn } from '../../api/index.js'
import type { Chassis } from './chassis.js'
import { SharedValues } from './shared-values.js'
import {
  INPUTS,
  VEHICLE_DEFAULTS,
  type VehicleFields,
  type VehicleRunningState,
  type VehicleSettings,
  type VehicleValues,
} from './vehicle.js'

/** The state of all vehicles, by entity. */
export class VehicleTable {
  readonly entities: IntSet
  readonly fields: VehicleFields
  /** 1 once its lack of a dynamic body has been reported. */
  readonly isFaulty: Uint8Array
  private readonly values: ValueColumn<VehicleValues>
  private readonly shared = new SharedValues((values: VehicleValues) => values)
  /** The live fields of `INPUTS`, and four numbers for each entity: their last valid values. */
  private readonly inputs: readonly Float32Array[]
  private readonly lastInputs: Float32Array
  /** 1 if a setter has given it inputs since its last tick. */
  private readonly hasSetInputs: Uint8Array
  private readonly gear: Int32Array
  private readonly shifting: Float64Array
  private readonly wheels: Int32Array
  private readonly rpm: Float32Array
  private readonly slotOf: Physics['slotOf']

  constructor(
    private readonly physics: Physics,
    state: FeatureState,
  ) {
    this.slotOf = physics.slotOf
    const field = (): Float32Array => state.column(Float32Array)
    this.entities = state.intSet()
    this.fields = {
      throttle: field(),
      steer: field(),
      brake: field(),
      handbrake: field(),
      speed: field(),
      rpm: field(),
      gear: state.column(Int32Array),
    }
    this.inputs = INPUTS.map((name) => this.fields[name])
    this.lastInputs = state.column(Float32Array, INPUTS.length)
    this.hasSetInputs = state.column(Uint8Array)
    this.isFaulty = state.column(Uint8Array)
    this.values = state.valueColumn()
    this.gear = state.column(Int32Array)
    this.shifting = state.column(Float64Array)
    this.wheels = state.column(Int32Array)
    this.rpm = field()
  }

  add(entity: number): void {
    this.entities.add(entity)
    this.values.set(entity, VEHICLE_DEFAULTS)
    this.isFaulty[this.slotOf(entity)] = 0
    this.set(entity, { throttle: 0, steer: 0, brake: 0, handbrake: 0 })
    this.writeState(entity, { gear: 0, shifting: 0, rpm: 0, speed: 0, wheels: 0 })
  }

  set(entity: number, settings: VehicleSettings): void {
    const { throttle, steer, brake, handbrake, ...values } = settings
    const slot = this.slotOf(entity)
    for (const [index, value] of [throttle, steer, brake, handbrake].entries()) {
      if (value === undefined) continue
      this.inputs[index][slot] = value
      this.lastInputs[slot * INPUTS.length + index] = value
    }
    this.values.set(entity, this.shared.get({ ...VEHICLE_DEFAULTS, ...this.values.get(entity), ...values }))
    if (Object.keys(values).length > 0) this.wheels[slot] = 0
    else this.hasSetInputs[slot] = 1
  }

  /** The inputs so far no longer count as a change. */
  acceptInputs(entity: number): void {
    const slot = this.slotOf(entity)
    for (let index = 0; index < INPUTS.length; index++) {
      this.lastInputs[slot * INPUTS.length + index] = this.validInput(entity, index)
    }
    this.hasSetInputs[slot] = 0
  }

  get(entity: number): VehicleSettings {
    const values = this.values.get(entity) ?? VEHICLE_DEFAULTS
    const [throttle, steer, brake, handbrake] = INPUTS.map((_, index) => this.validInput(entity, index))
    return { ...values, gearRatios: values.gearRatios && [...values.gearRatios], throttle, steer, brake, handbrake }
  }

  remove(entity: number): void {
    this.entities.delete(entity)
    this.values.set(entity, undefined)
  }

  readState(entity: number): VehicleRunningState {
    const { gear, shifting, rpm, fields, lastInputs } = this
    const slot = this.slotOf(entity)
    const isSame = INPUTS.every(
      (_, index) => this.validInput(entity, index) === lastInputs[slot * INPUTS.length + index],
    )
    const wheels = isSame && !this.hasSetInputs[slot] ? this.wheels[slot] : 0
    return { gear: gear[slot], shifting: shifting[slot], rpm: rpm[slot], speed: fields.speed[slot], wheels }
  }

  writeState(entity: number, { gear, shifting, rpm, speed, wheels }: VehicleRunningState): void {
    const slot = this.slotOf(entity)
    this.wheels[slot] = wheels
    this.hasSetInputs[slot] = 0
    this.shifting[slot] = shifting
    this.fields.rpm[slot] = rpm
    this.fields.speed[slot] = speed
    this.keepEngine(entity, gear)
  }

  store({ entity, gear, shifting, rpm, speed }: Chassis): void {
    const slot = this.slotOf(entity)
    this.shifting[slot] = shifting
    this.fields.rpm[slot] = rpm
    this.fields.speed[slot] = speed
    this.keepEngine(entity, gear)
  }

  /** Call after the live `rpm` is set. The game may write to that and to `gear`, so both have copies. */
  private keepEngine(entity: number, gear: number): void {
    const slot = this.slotOf(entity)
    this.gear[slot] = gear
    this.fields.gear[slot] = gear < 0 ? gear : gear + 1
    this.rpm[slot] = this.fields.rpm[slot]
  }

  /** Call once `chassis` has its corners. Returns whether the game has changed the vehicle or its inputs. */
  load(chassis: Chassis): boolean {
    const { entity } = chassis
    const slot = this.slotOf(entity)
    const { lastInputs, inputs } = this
    const at = slot * INPUTS.length
    let isChanged = this.wheels[slot] !== chassis.count || this.hasSetInputs[slot] === 1
    this.hasSetInputs[slot] = 0
    for (let index = 0; index < INPUTS.length; index++) {
      if (inputs[index][slot] === lastInputs[at + index]) continue
      if (!Number.isFinite(inputs[index][slot])) this.refuseInput(entity, index)
      const before = lastInputs[at + index]
      lastInputs[at + index] = this.validInput(entity, index)
      isChanged ||= lastInputs[at + index] !== before
    }
    chassis.throttle = lastInputs[at]
    chassis.steer = lastInputs[at + 1]
    chassis.brake = lastInputs[at + 2]
    chassis.handbrake = lastInputs[at + 3]
    chassis.values = this.values.get(entity) ?? VEHICLE_DEFAULTS
    chassis.gear = this.gear[slot]
    chassis.shifting = this.shifting[slot]
    chassis.rpm = this.rpm[slot]
    chassis.speed = 0
    this.wheels[slot] = chassis.count
    return isChanged
  }

  /** An input within its range. The game may have written anything to the live field. */
  private validInput(entity: number, index: number): number {
    const slot = this.slotOf(entity)
    const value = this.inputs[index][slot]
    if (!Number.isFinite(value)) return this.lastInputs[slot * INPUTS.length + index]
    return Math.min(Math.max(value, index < 2 ? -1 : 0), 1)
  }

  private refuseInput(entity: number, index: number): void {
    const slot = this.slotOf(entity)
    try {
      check.finite(this.inputs[index][slot], `Vehicle.${INPUTS[index]}`)
    } catch (thrown) {
      reportError(this.physics, thrown, entity)
    }
    this.inputs[index][slot] = this.validInput(entity, index)
  }
}
