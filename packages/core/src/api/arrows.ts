import type { IntSet } from '../base/collections/int-set.js'
import { composePoses, createScaledPose } from '../base/math/pose.js'
import { rotate } from '../base/math/quaternion.js'
import type { Vec3 } from '../base/math/types.js'
import { add, addScaled, length, readVector, scale, setVector, vec3 } from '../base/math/vector.js'
import { Placed } from '../geometry/placed.js'
import { SPHERE_STRIDE } from '../state/colliders/collider-table.js'
import { toBodyFrame } from '../state/colliders/directions.js'
import { type FluidValues, hasWaves } from '../state/fields/values.js'
import type { Fields } from '../step/fields/fields.js'
import type { Simulation } from '../tick/simulation.js'
import { FIELD_SYSTEM } from './fields/queries.js'
import { type Physics, simulationOf } from './physics.js'

/** A direction that a surface or a field has, where it is drawn in world space. The object is reused. */
export interface ArrowView {
  entity: number
  /** A `wave` leads from the mean level of a fluid to its surface. */
  kind: 'oneWay' | 'surfaceVelocity' | 'flow' | 'wave' | 'gravity' | 'wind'
  position: Vec3
  /** Unit length for `oneWay`, metres for `wave`, m/s² for `gravity`, and else m/s. It is never zero. */
  vector: Vec3
}

/** The share of a field's radius at which the arrows toward its point begin. */
const PULL_SHARE = 0.75
/** Waves are shown at this many places along each side of a fluid. */
const WAVE_PLACES = 16

const frame = createScaledPose()
const view: ArrowView = { entity: 0, kind: 'oneWay', position: vec3(), vector: vec3() }
const spot = vec3()
const placed = new Placed()

type Visit = (arrow: Readonly<ArrowView>) => void

function show({ slots }: Simulation, entity: number, kind: ArrowView['kind'], visit: Visit): void {
  view.entity = slots.idOf(entity)
  view.kind = kind
  if (length(view.vector) > 0) visit(view)
}

/** Shows a vector of a collider's space at its centre. */
function showLocal(simulation: Simulation, entity: number, kind: ArrowView['kind'], local: Vec3, visit: Visit): void {
  const { bodies, colliders, interpolation } = simulation
  const body = colliders.body[entity]
  interpolation.readOutput(bodies.entity[body], frame)
  composePoses(frame, frame, bodies.get(body).frame)
  add(
    view.position,
    frame.position,
    rotate(spot, frame.rotation, readVector(spot, colliders.spheres, entity * SPHERE_STRIDE)),
  )
  rotate(view.vector, frame.rotation, toBodyFrame(spot, simulation, entity, local))
  show(simulation, entity, kind, visit)
}

function showSurfaces(simulation: Simulation, set: IntSet, kind: 'oneWay' | 'surfaceVelocity', visit: Visit): void {
  const { colliders } = simulation
  for (let i = 0; i < set.count; i++) {
    const local = colliders.get(set.items[i]).values[kind]
    if (local && colliders.body[set.items[i]] !== 0) showLocal(simulation, set.items[i], kind, local, visit)
  }
}

function showField(simulation: Simulation, fields: Fields, entity: number, visit: Visit): void {
  const { table } = fields
  const fluid = table.fluids.get(entity)
  const wind = table.winds.get(entity)
  const gravity = table.gravities.get(entity)
  if (fluid) showLocal(simulation, entity, 'flow', fluid.flow, visit)
  if (fluid && hasWaves(fluid)) showWaves(simulation, fields, entity, fluid, visit)
  if (wind) showLocal(simulation, entity, 'wind', wind.velocity, visit)
  if (gravity && !gravity.point)
    showLocal(simulation, entity, 'gravity', scale(view.vector, gravity.direction, gravity.strength), visit)
  for (let side = 0; gravity?.point && side < 6; side++) {
    setVector(spot, 0, 0, 0)[side >> 1] = side & 1 ? 1 : -1
    const reach = PULL_SHARE * simulation.colliders.spheres[entity * SPHERE_STRIDE + 3]
    addScaled(view.position, table.locate(view.position, entity, gravity.point), spot, reach)
    scale(view.vector, spot, -gravity.strength)
    show(simulation, entity, 'gravity', visit)
  }
}

/** On a grid over the top of each part. */
function showWaves(simulation: Simulation, { waves }: Fields, entity: number, fluid: FluidValues, visit: Visit): void {
  const { colliders, space } = simulation
  waves.lead = 0
  for (const part of colliders.get(entity).bodyParts) {
    const { bounds } = space.place(placed, part, colliders.body[entity]).geometry
    const along = (axis: number, index: number): number =>
      bounds[axis] + ((bounds[axis + 3] - bounds[axis]) * (index + 0.5)) / WAVE_PLACES
    for (let place = 0; place < WAVE_PLACES * WAVE_PLACES; place++) {
      setVector(spot, along(0, place % WAVE_PLACES), bounds[4], along(2, Math.floor(place / WAVE_PLACES)))
      waves.measure(entity, fluid, placed.toWorld(view.position, spot))
      scale(view.vector, placed.axes[1], waves.height)
      show(simulation, entity, 'wave', visit)
    }
  }
}

/** Visits the directions of all one-way colliders, conveyors and fields. */
export function forEachArrow(physics: Physics, visit: (arrow: Readonly<ArrowView>) => void): void {
  const simulation = simulationOf(physics)
  const { colliders, changes, features } = simulation
  changes.apply()
  showSurfaces(simulation, colliders.oneWay, 'oneWay', visit)
  showSurfaces(simulation, colliders.conveyors, 'surfaceVelocity', visit)
  const fields = features.find(FIELD_SYSTEM)
  for (let i = 0; fields && i < fields.table.all.count; i++) {
    const entity = fields.table.all.items[i]
    if (fields.table.isActive(entity)) showField(simulation, fields, entity, visit)
  }
}
