import { ANY_DOUBLE } from '../../base/math/double.js'
import { rotate, rotateBack } from '../../base/math/quaternion.js'
import { add, cross, dot, length, setVector, subtract, vec3 } from '../../base/math/vector.js'
import { AHEAD, AHEAD_AHEAD, AREA, RIGHT, RIGHT_AHEAD, RIGHT_RIGHT } from '../../geometry/volumes/piece.js'
import type { Regions } from '../../state/fields/regions.js'
import type { Immersion, WetPiece } from './immersion.js'
import { addOuter, createMatrix, createWrench, dotWrenches, setWrench, TORQUE, WRENCH } from './wrench.js'

/**
 * Drag by the square of the speed never stops a body. Below this many m/s, times the root of a part's size in metres, it
 * therefore goes by the speed itself. What is 5% denser than the fluid sinks at about that speed.
 */
const CREEP_SPEED = 1
/** The damping ratio of bobbing at a drag of 1. It stands for the waves that a floating body makes. */
const BOBBING_DAMPING = 0.35

/** The tensor entry for each row and column, and likewise the moment of a waterline. */
const TENSOR = [0, 3, 4, 3, 1, 5, 4, 5, 2]
const MOMENTS = [AREA, RIGHT, AHEAD, RIGHT, RIGHT_RIGHT, RIGHT_AHEAD, AHEAD, RIGHT_AHEAD, AHEAD_AHEAD]

const direction = vec3()
const earlier = vec3()
const spin = vec3()
const row = createWrench()
const velocity = createWrench()
/** How the level at a part changes with the body's motion: at its centre, and for each metre along `right` and `ahead`. */
const levels = [createWrench(), createWrench(), createWrench()]
/** A part's own axes, as spins. */
const axes = [createWrench(), createWrench(), createWrench()]

/** The buoyancy and the drag on the pieces of a body, and how they change with its velocity over one slice. */
export class FluidForces {
  // To be set before `sum`.
  /** m/s² on the body, and its velocities at the start of the slice. */
  readonly gravity = vec3()
  readonly startLinear = vec3()
  readonly startAngular = vec3()
  /** The size of the box around the body, along its own axes. */
  readonly size = vec3()
  seconds = ANY_DOUBLE

  readonly wrench = createWrench()
  /** By how much `wrench` falls for each unit of velocity. It is symmetric, and leaves out what would make it indefinite. */
  readonly resistance = createMatrix()
  /** N/m: how much more the fluid lifts for each metre that the body sinks. */
  stiffness = ANY_DOUBLE

  /** m², for fluids and for winds. */
  private readonly shownAreas = new Float64Array(2)
  /** Seconds. The damping of the waterline over its stiffness, at a drag of 1. */
  private bobbingTime = ANY_DOUBLE
  /** m/s: the speed that the drag of the present piece goes by. */
  private dragSpeed = ANY_DOUBLE

  constructor(
    private readonly regions: Regions,
    private readonly immersion: Immersion,
  ) {}

  sum(): void {
    const { pieces, count, linear, angular } = this.immersion
    const { shownAreas } = this
    const weight = Math.max(-dot(this.gravity, this.regions.up), 0)
    this.wrench.fill(0)
    this.resistance.fill(0)
    shownAreas.fill(0)
    let displaced = 0
    let stiffness = 0
    for (let i = 0; i < count; i++) {
      const { region, volume, waterline, shownArea } = pieces[i]
      shownAreas[region.fluid ? 0 : 1] += shownArea
      if (!region.fluid) continue
      displaced += region.density * volume
      stiffness += region.density * weight * waterline[AREA]
    }
    this.stiffness = stiffness
    this.bobbingTime = stiffness > 0 ? 2 * BOBBING_DAMPING * Math.sqrt(displaced / stiffness) : 0
    for (let k = 0; k < 3; k++) {
      velocity[k] = linear[k]
      velocity[TORQUE + k] = angular[k]
    }
    for (let i = 0; i < count; i++) {
      const piece = pieces[i]
      this.addDrag(piece)
      this.addSpinDrag(piece)
      if (!piece.region.fluid) continue
      this.push(setWrench(row, this.gravity, piece.arm), -piece.region.density * piece.volume)
      if (piece.waterline[AREA] > 0 && stiffness > 0) this.addWaterline(piece)
    }
  }

  private push(along: Float64Array, size: number): void {
    for (let k = 0; k < WRENCH; k++) this.wrench[k] += along[k] * size
  }

  /**
   * ½ × density × drag × area × speed². The larger of the speeds before and after the slice gives the exact loss of a body
   * that coasts. Parts shade each other, so together they show no more than the box around them.
   */
  private addDrag({ region, arm, flow, slip, heading, shownArea, geometry }: WetPiece): void {
    const { size, resistance } = this
    rotateBack(direction, this.immersion.pose.rotation, heading)
    let outline = 0
    for (let k = 0; k < 3; k++) outline += Math.abs(direction[k]) * size[(k + 1) % 3] * size[(k + 2) % 3]
    const area = shownArea * Math.min(outline / this.shownAreas[region.fluid ? 0 : 1], 1)
    const factor = (region.density * region.drag * area) / 2
    subtract(earlier, add(earlier, this.startLinear, cross(earlier, this.startAngular, arm)), flow)
    const least = Math.max(length(earlier), region.fluid ? CREEP_SPEED * Math.sqrt(geometry.outerRadius) : 0)
    const speed = length(slip)
    this.dragSpeed = Math.max(speed, least)
    this.push(setWrench(row, slip, arm), -factor * this.dragSpeed)
    if (speed > least) addOuter(resistance, setWrench(row, heading, arm), row, factor * speed)
    for (let k = 0; k < 3; k++) {
      setVector(direction, 0, 0, 0)[k] = 1
      addOuter(resistance, setWrench(row, direction, arm), row, factor * this.dragSpeed)
    }
  }

  /** As if the drag on its mean outline, a quarter of its surface, were spread through the part. */
  private addSpinDrag({ region, area, geometry, partRotation }: WetPiece): void {
    const { inertia, volume } = geometry
    rotateBack(spin, partRotation, this.immersion.angular)
    let squared = 0
    for (let k = 0; k < 9; k++) squared += (inertia[TENSOR[k]] / volume) * spin[(k / 3) | 0] * spin[k % 3]
    const rim = Math.sqrt(Math.max(squared, 0))
    const factor = (region.density * region.drag * area) / (8 * volume)
    for (let k = 0; k < 3; k++) {
      setVector(direction, 0, 0, 0)[k] = 1
      rotate(direction, partRotation, direction)
      for (let i = 0; i < 3; i++) axes[k][TORQUE + i] = direction[i]
    }
    for (let k = 0; k < 9; k++) {
      const entry = factor * inertia[TENSOR[k]]
      if (entry === 0) continue
      this.push(axes[(k / 3) | 0], -entry * Math.max(rim, this.dragSpeed) * spin[k % 3])
      addOuter(
        this.resistance,
        axes[(k / 3) | 0],
        axes[k % 3],
        entry * (rim > this.dragSpeed ? 2 * rim : this.dragSpeed),
      )
    }
  }

  /** Each bit of the waterline is a spring, since sinking there displaces more, and a damper. */
  private addWaterline({ region, flow, waterline, partArm }: WetPiece): void {
    const { up, right, ahead } = this.regions
    const stiffness = -region.density * dot(this.gravity, up)
    const damping = stiffness * this.bobbingTime * region.drag
    setWrench(levels[0], up, partArm)
    for (let k = 0; k < 3; k++) {
      levels[1][TORQUE + k] = -ahead[k]
      levels[2][TORQUE + k] = right[k]
    }
    for (let k = 0; k < 9; k++) {
      const moment = waterline[MOMENTS[k]]
      const rising = dotWrenches(levels[k % 3], velocity) - (k % 3 === 0 ? dot(flow, up) : 0)
      this.push(levels[(k / 3) | 0], -damping * moment * rising)
      addOuter(this.resistance, levels[(k / 3) | 0], levels[k % 3], (damping + stiffness * this.seconds) * moment)
    }
  }
}
