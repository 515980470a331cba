import { composePoses, createPose, createScaledPose } from '../base/math/pose.js'
import type { Quat, Vec3 } from '../base/math/types.js'
import { DYNAMIC, KINEMATIC } from '../base/roles.js'
import type { Geometry } from '../geometry/shapes/geometry.js'
import type { Simulation } from '../tick/simulation.js'
import { type Physics, simulationOf } from './physics.js'

/** What a collider is doing, as the debug view colours it. */
export type ColliderState = 'static' | 'kinematic' | 'awake' | 'asleep' | 'sensor' | 'disabled'

/** One piece of a collider, with its scale applied, where it is drawn in world space. The object is reused. */
export interface PartView {
  entity: number
  geometry: Geometry
  state: ColliderState
  position: Vec3
  rotation: Quat
}

function stateOf({ colliders, bodies }: Simulation, collider: number): ColliderState {
  const body = colliders.body[collider]
  if (body === 0) return 'disabled'
  if (colliders.sensor[collider]) return 'sensor'
  if (bodies.motion[body] === DYNAMIC) return bodies.asleep[body] ? 'asleep' : 'awake'
  return bodies.motion[body] === KINEMATIC ? 'kinematic' : 'static'
}

/** Visits every part of every collider as the backend is given it: in its body's frame, on that body's drawn pose. */
export function forEachPart(physics: Physics, visit: (part: Readonly<PartView>) => void): void {
  const simulation = simulationOf(physics)
  const { entities, colliders, bodies, interpolation, changes, slots } = simulation
  changes.apply()
  const frame = createScaledPose()
  let view: PartView | undefined
  for (let entity = 1; entity <= entities.highest; entity++) {
    const record = colliders.records.get(entity)
    const body = record && record.parts.length > 0 ? bodies.ofEntity[colliders.owner[entity]] : 0
    if (!record || body === 0) continue
    interpolation.readOutput(colliders.owner[entity], frame)
    if (bodies.hasFrame[body]) composePoses(frame, frame, bodies.get(body).frame)
    for (const part of record.bodyParts) {
      view ??= { entity, geometry: part.geometry, state: 'static', ...createPose() }
      view.entity = slots.idOf(entity)
      view.geometry = part.geometry
      view.state = stateOf(simulation, entity)
      composePoses(view, frame, part)
      visit(view)
    }
  }
}

/** Visits the centre of mass of every simulated dynamic body, where it is drawn. `position` is reused. */
export function forEachCenterOfMass(physics: Physics, visit: (entity: number, position: Readonly<Vec3>) => void): void {
  const { bodies, interpolation, changes, slots } = simulationOf(physics)
  changes.apply()
  const frame = createScaledPose()
  for (let body = 1; body <= bodies.ids.highest; body++) {
    if (!bodies.simulated[body] || bodies.motion[body] !== DYNAMIC) continue
    interpolation.readOutput(bodies.entity[body], frame)
    visit(slots.idOf(bodies.entity[body]), composePoses(frame, frame, bodies.get(body).frame).position)
  }
}
