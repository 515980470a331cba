import * as check from '../../base/checks.js'
import type { Clock } from '../../base/clock.js'
import type { Faults } from '../../base/faults.js'
import { ANY_DOUBLE } from '../../base/math/double.js'
import { sin } from '../../base/math/portable.js'
import type { Vec3 } from '../../base/math/types.js'
import { dot, subtract, vec3 } from '../../base/math/vector.js'
import type { Slots } from '../../base/store/slots.js'
import type { StateStore } from '../../base/store/state-store.js'
import { toWorld } from '../colliders/directions.js'
import type { FieldTable } from './field-table.js'
import { type FluidValues, hasWaves } from './values.js'

/** m/s². Waves travel as they do on Earth's deep water, whatever the gravity. */
const WAVE_GRAVITY = 9.81

const ORIGIN = vec3()
const offset = vec3()
const direction = vec3()

/** How far the surfaces of fluids lie above the tops of their volumes. */
export class Waves {
  /** `Fluid.time`: the seconds for which its waves have run. */
  readonly time: Float64Array
  /** Seconds to add to that in `measure`. */
  lead = ANY_DOUBLE
  /** Metres: the result of `measure`. */
  height = ANY_DOUBLE
  /** The last tick in which a game's function failed. One error a tick is enough. */
  private failedTick = -1
  private readonly slots: Slots

  constructor(
    store: StateStore,
    private readonly table: FieldTable,
    private readonly parts: { faults: Faults; clock: Clock; origin: { readonly value: Vec3 } },
  ) {
    this.slots = store.slots
    this.time = store.column(Float64Array)
  }

  /** Metres. A function is trusted with as much as the volume is deep. */
  reachOf(fluid: number): number {
    const values = this.table.fluids.get(fluid)
    if (!values || !this.table.isActive(fluid)) return 0
    let reach = values.height ? this.depthOf(fluid) : 0
    for (let i = 0; i < values.waves.length; i++) reach += values.waves[i].height / 2
    return reach
  }

  advance(fluid: number, seconds: number): void {
    const values = this.table.fluids.get(fluid)
    if (values && hasWaves(values)) this.time[fluid] += seconds
  }

  measure(fluid: number, { waves, height }: FluidValues, point: Vec3): void {
    const { table } = this
    if (!check.isUsable(this.time[fluid])) this.resetTime(fluid)
    const time = this.time[fluid] + this.lead
    let sum = 0
    if (waves.length > 0) subtract(offset, point, table.locate(offset, fluid, ORIGIN))
    for (let i = 0; i < waves.length; i++) {
      const wavenumber = (2 * Math.PI) / waves[i].length
      const along = dot(offset, toWorld(direction, table.parts, fluid, waves[i].direction))
      sum += (waves[i].height / 2) * sin(wavenumber * along - Math.sqrt(WAVE_GRAVITY * wavenumber) * time)
    }
    try {
      if (height) {
        const limit = this.depthOf(fluid)
        const origin = this.parts.origin.value
        const given = check.finite(
          height(point[0] + origin[0], point[2] + origin[2], time),
          'The result of Fluid.height',
        )
        sum += Math.min(Math.max(given, -limit), limit)
      }
    } catch (thrown) {
      if (this.failedTick !== this.parts.clock.ticks)
        this.parts.faults.addAbout('Fluid.height', thrown, this.slots.idOf(fluid))
      this.failedTick = this.parts.clock.ticks
    }
    this.height = sum
  }

  private depthOf(fluid: number): number {
    const { bodyParts } = this.table.parts.colliders.get(fluid)
    let depth = 0
    for (let i = 0; i < bodyParts.length; i++) depth = Math.max(depth, 2 * bodyParts[i].geometry.innerRadius)
    return depth
  }

  private resetTime(fluid: number): void {
    this.parts.faults.addRefusal(check.finite, this.time[fluid], 'Fluid.time', fluid)
    this.time[fluid] = 0
  }
}
