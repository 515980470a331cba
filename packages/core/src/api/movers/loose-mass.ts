import type { Vec3 } from '../../base/math/types.js'
import { dot } from '../../base/math/vector.js'
import { DYNAMIC } from '../../base/roles.js'
import { getContacts } from '../contacts/ground.js'
import { FIELD_SYSTEM } from '../fields/queries.js'
import { type Physics, simulationOf } from '../physics.js'

/** A contact whose normal has less of an upward part than this holds nothing up. */
const LEAST_SUPPORT = 0.1

const group = new Set<number>()

/**
 * The kilograms of the body of `entity` and of all that is joined to it, or `Infinity` if that includes something that does
 * not yield. Movers are left out. Given `up`, what they touch counts too, and anything that they rest on or float in.
 */
export function findLooseMass(physics: Physics, entity: number, up?: Vec3): number {
  const { bodies, joints, filter, features, slots } = simulationOf(physics)
  const isDynamic = (member: number): boolean => bodies.motion[bodies.ofEntity[member]] === DYNAMIC
  let mass = 0
  group.clear()
  for (const member of group.add(entity)) {
    if (!isDynamic(member)) return Number.POSITIVE_INFINITY
    mass += bodies.get(bodies.ofEntity[member]).inertia.mass
    for (const joint of joints.of(member)) {
      const { ownerA, ownerB, values } = joints.get(joint)
      const other = ownerA === member ? ownerB : ownerA
      if (values.enabled && (isDynamic(other) || filter.moverAbove(other) === 0)) group.add(other)
    }
    if (!up) continue
    for (const { other, otherBody: id, sensor, normal } of getContacts(physics, slots.idOf(member))) {
      const otherBody = slots.find(id)
      if (features.find(FIELD_SYSTEM)?.table.fluids.has(slots.find(other))) return Number.POSITIVE_INFINITY
      if (sensor || bodies.mover[otherBody]) continue
      if (isDynamic(otherBody) || dot(normal, up) > LEAST_SUPPORT) group.add(otherBody)
    }
  }
  return mass
}
