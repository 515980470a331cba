import { ANY_DOUBLE } from '../../base/math/double.js'
import type { Vec3 } from '../../base/math/types.js'
import {
  add,
  addScaled,
  dot,
  length,
  readVector,
  scale,
  setVector,
  subtract,
  toUnit,
  vec3,
} from '../../base/math/vector.js'
import { perpendiculars } from '../../geometry/distance/directions.js'
import { Placed } from '../../geometry/placed.js'
import { OFFSET, PLANE, Planes } from '../../geometry/volumes/planes.js'
import { toWorld } from '../colliders/directions.js'
import type { FieldTable } from './field-table.js'
import { AIR_DENSITY, type FluidValues, hasWaves } from './values.js'
import type { Waves } from './waves.js'

/** A face of a volume carries the waves if the cosine between it and the vertical is more than this. */
const TOP_COSINE = 0.7
/** Gauss's three points on a line from −1 to 1, their weights, and the mean of their squares. */
const SAMPLES = [-Math.sqrt(0.6), 0, Math.sqrt(0.6)]
const WEIGHTS = [5 / 18, 8 / 18, 5 / 18]
const MEAN_SQUARE = 1 / 3

const POINT = { spread: 0 }
const normal = vec3()
const spot = vec3()
const carried = vec3()

/** One convex part of a fluid or a wind, as one body or one point meets it. */
export class Region {
  field = 0
  fluid: FluidValues | undefined = undefined
  density = ANY_DOUBLE
  drag = ANY_DOUBLE
  /** m/s in the world. */
  readonly velocity = vec3()
  readonly shape = new Placed()
  /** The waves, as a plane: metres above the top at `Regions.centre`, and their gradient. */
  height = ANY_DOUBLE
  readonly slope = vec3()
  /** m/s at which they lift the surface. */
  rise = ANY_DOUBLE
  /** After `Regions.bound`. */
  readonly planes = new Planes()

  /** Where they overlap, a fluid displaces a lighter one and any wind, and a wind a slower one. */
  displaces(other: Region): boolean {
    if (!this.fluid !== !other.fluid) return !other.fluid
    return this.fluid ? this.density > other.density : length(this.velocity) > length(other.velocity)
  }
}

/** The fluids and winds around one body or one point, of which each displaces those after it. */
export class Regions {
  readonly items: Region[] = []
  count = 0
  /** Against gravity, or +Y without any, and two directions that make a right-handed frame with it. */
  readonly up = vec3()
  readonly right = vec3()
  readonly ahead = vec3()
  /** To be set before `gather`: the place, how far the body reaches along `right` and `ahead`, and the seconds to look ahead. */
  readonly centre = vec3()
  readonly reach = new Float64Array(2)
  seconds = ANY_DOUBLE

  constructor(
    private readonly table: FieldTable,
    private readonly waves: Waves,
  ) {}

  aim(gravity: Vec3): void {
    if (!toUnit(scale(this.up, gravity, -1))) setVector(this.up, 0, 1, 0)
    perpendiculars(this.right, this.ahead, this.up)
  }

  /** From the fields that the table has found last. */
  gather(): void {
    const { nearby, fluids, winds } = this.table
    this.count = 0
    for (let i = 0; i < nearby.count; i++) {
      const field = nearby.items[i]
      const fluid = fluids.get(field)
      const wind = winds.get(field)
      if (fluid) this.addParts(field, fluid, fluid.flow, fluid)
      if (wind) this.addParts(field, undefined, wind.velocity, wind)
    }
  }

  /** Sets a region's `planes`, measured from `point`. See `Planes.setBounds`. */
  bound(region: Region, point: Vec3, footprint: { spread: number }): void {
    const { planes, slope } = region
    const { up } = this
    planes.setBounds(region.shape, point, footprint)
    if (!region.fluid || !hasWaves(region.fluid)) return
    const rise = region.height + dot(slope, subtract(spot, point, this.centre))
    for (let at = 0; at < planes.end; at += PLANE) {
      readVector(normal, planes.numbers, at)
      if (normal[0] * up[0] + normal[1] * up[1] + normal[2] * up[2] < TOP_COSINE) continue
      subtract(normal, normal, slope)
      const size = Math.sqrt(normal[0] ** 2 + normal[1] ** 2 + normal[2] ** 2)
      for (let k = 0; k < 3; k++) planes.numbers[at + k] = normal[k] / size
      planes.numbers[at + OFFSET] = (planes.numbers[at + OFFSET] + rise) / size
    }
  }

  /** The region that fills `centre`, with its `planes` set. */
  findFilling(): Region | undefined {
    for (let i = 0; i < this.count; i++) {
      const { planes } = this.items[i]
      this.bound(this.items[i], this.centre, POINT)
      let at = 0
      while (at < planes.end && planes.numbers[at + OFFSET] >= 0) at += PLANE
      if (at === planes.end) return this.items[i]
    }
    return undefined
  }

  private addParts(field: number, fluid: FluidValues | undefined, flow: Vec3, { drag }: { drag: number }): void {
    const { bodies, colliders, space } = this.table.parts
    const { items } = this
    const { bodyParts } = colliders.get(field)
    const body = colliders.body[field]
    bodies.velocityAt(carried, bodies.states, body, bodies.armTo(spot, bodies.states, body, this.centre))
    for (let i = 0; i < bodyParts.length; i++) {
      if (this.count === items.length) items.push(new Region())
      const region = items[this.count]
      const { position } = space.place(region.shape, bodyParts[i], body)
      addScaled(position, position, carried, this.seconds)
      region.field = field
      region.fluid = fluid
      region.density = fluid ? fluid.density : AIR_DENSITY
      region.drag = drag
      region.rise = 0
      add(region.velocity, toWorld(region.velocity, this.table.parts, field, flow), carried)
      if (fluid && hasWaves(fluid)) this.fitWaves(region, fluid)
      let place = this.count++
      for (; place > 0 && region.displaces(items[place - 1]); place--) items[place] = items[place - 1]
      items[place] = region
    }
  }

  /** Fits a plane to the surface under the body, so that a ship does not follow ripples. */
  private fitWaves(region: Region, fluid: FluidValues): void {
    const { waves, centre, reach, right, ahead, seconds } = this
    const { slope, field } = region
    setVector(slope, 0, 0, 0)
    waves.lead = 0
    if (seconds === 0) {
      waves.measure(field, fluid, centre)
      region.height = waves.height
      return
    }
    let before = 0
    region.height = 0
    for (let i = 0; i < 3; i++) {
      for (let k = 0; k < 3; k++) {
        const weight = WEIGHTS[i] * WEIGHTS[k]
        addScaled(spot, addScaled(spot, centre, right, SAMPLES[i] * reach[0]), ahead, SAMPLES[k] * reach[1])
        waves.lead = 0
        waves.measure(field, fluid, spot)
        before += weight * waves.height
        waves.lead = seconds
        waves.measure(field, fluid, spot)
        const share = weight * waves.height
        region.height += share
        addScaled(slope, slope, right, (share * SAMPLES[i]) / (MEAN_SQUARE * reach[0]))
        addScaled(slope, slope, ahead, (share * SAMPLES[k]) / (MEAN_SQUARE * reach[1]))
      }
    }
    region.rise = (region.height - before) / seconds
  }
}
