import { IntList } from '../base/collections/int-list.js'
import { DYNAMIC } from '../base/roles.js'
import type { Simulation } from '../tick/simulation.js'

/** The bodies that the changes so far may wake when the next step sends them to the engine. */
function findDisturbed({ bodies, colliders, pairs, joints, space, forcedSleep }: Simulation): Set<number> {
  const disturbed = new Set(forcedSleep.requests.keys())
  const nearby = new IntList()

  function addPartners(collider: number): void {
    disturbed.add(colliders.body[collider])
    for (let end = pairs.firstEnd[collider]; end !== 0; end = pairs.nextEnd(end)) {
      disturbed.add(colliders.body[pairs.colliderAt(end ^ 1)])
    }
  }

  function addEnds(joint: number): void {
    const record = joints.find(joint)
    if (record) disturbed.add(bodies.ofEntity[record.ownerA]).add(bodies.ofEntity[record.ownerB])
  }

  for (let i = 0; i < colliders.changed.count; i++) addPartners(colliders.changed.items[i])
  for (const set of [joints.changed, joints.touched, joints.motors.written]) {
    for (let i = 0; i < set.count; i++) addEnds(set.items[i])
  }
  for (let i = 0; i < bodies.changedByGame.count; i++) {
    const body = bodies.changedByGame.items[i]
    if (!bodies.simulated[body]) continue
    disturbed.add(body)
    for (const joint of joints.of(bodies.entity[body])) addEnds(joint)
    for (const collider of bodies.get(body).colliders) {
      addPartners(collider)
      if (bodies.motion[body] === DYNAMIC) continue
      space.findNear(collider, space.everything, nearby)
      for (let k = 0; k < nearby.count; k++) disturbed.add(colliders.body[nearby.items[k]])
    }
  }
  return disturbed
}

/** Makes these dynamic bodies sleep through all that has been changed around them. Those that would anyway are left alone. */
export function keepAsleep(simulation: Simulation, sleepers: readonly number[]): void {
  if (sleepers.length === 0) return
  const { bodies, forcedSleep, link } = simulation
  const disturbed = findDisturbed(simulation)
  const isRefiltered = (collider: number): boolean => link.isOutdated(collider)
  const waking = sleepers.filter(
    (body) => !bodies.asleep[body] || (disturbed.has(body) && !forcedSleep.outlastsChanges(body, isRefiltered)),
  )
  for (const body of waking) forcedSleep.addPairs(body)
  for (const body of waking) forcedSleep.request(body)
}
