import { removeEntity } from 'bitecs'
import * as check from '../../base/checks.js'
import { createPose } from '../../base/math/pose.js'
import { frameFromWorld, frameToWorld } from '../../state/joints/frames.js'
import type { JointComponent, JointSettings } from '../../state/joints/settings.js'
import { type JointValues, OWN_SETTINGS } from '../../state/joints/values.js'
import { assertHasJoints, findEndFault } from '../../step/joints/joint-link.js'
import type { Simulation } from '../../tick/simulation.js'
import { checkJointWith, type GivenJoint } from './checks.js'
import { poseOfSide, resolveJoint } from './resolve.js'

function copyOf<T>(value: T): T {
  return JSON.parse(JSON.stringify(value))
}

function settingsOf({ slots }: Simulation, values: JointValues): JointSettings {
  const a = slots.idOf(values.a)
  const b = values.b && slots.idOf(values.b)
  const { type, frameA, frameB, breakForce, breakTorque, collideConnected, enabled } = values
  const own = Object.fromEntries(OWN_SETTINGS[type].map((key) => [key, values[key]]))
  return copyOf({ type, a, b, frameA, frameB, ...own, breakForce, breakTorque, collideConnected, enabled })
}

/** Returns the end's slot. */
function checkEnd({ registry, entities }: Simulation, joint: number, id: number, field: string): number {
  // A setter may have been made while the entity was alive, and bitECS tells nobody what a prefab is given.
  const entity = entities.check(id, field)
  registry.reconcile(entity)
  if (entity === joint) check.refuse(field, 'another entity than that of the joint, which needs its own', id)
  return entity
}

function resolve(simulation: Simulation, entity: number, given: GivenJoint): JointValues {
  const { joints, transforms, link, status, slots } = simulation
  assertHasJoints(link.engine, status.backend)
  const bySlot = { ...given }
  if (given.a !== undefined) bySlot.a = checkEnd(simulation, entity, given.a, 'Joint.a')
  if (typeof given.b === 'number') bySlot.b = checkEnd(simulation, entity, given.b, 'Joint.b')
  return resolveJoint(joints.find(entity) && joints.valuesOf(entity), bySlot, transforms, slots)
}

export function defineJoint(simulation: Simulation): JointComponent {
  const { world, registry, entities, changes, joints, jointLink, slots } = simulation

  entities.onForget((entity) => {
    const named = joints.naming(entity)
    if (named.size === 0) return
    for (const joint of [...named].reverse()) {
      if (entities.isStaying(joint)) removeEntity(world, slots.idOf(joint))
    }
  })

  return registry.define({
    name: 'Joint',
    live: joints.motors.createFields(),
    check: checkJointWith((value, field) => slots.idOf(entities.check(value, field))),
    add() {},
    set(entity, given) {
      if (!joints.find(entity) && Object.keys(given).length === 0) return
      const values = resolve(simulation, entity, given)
      if (given.a !== undefined || given.b !== undefined) {
        const ownerB = values.b === null ? 0 : changes.ownerOfEnd(values.b)
        const fault = findEndFault(slots, values, changes.ownerOfEnd(values.a), ownerB)
        if (fault) throw fault
      }
      joints.set(entity, values)
    },
    get: (entity): JointSettings => (joints.find(entity) ? settingsOf(simulation, joints.valuesOf(entity)) : {}),
    // `instantiate` goes on with `copyJoint`.
    copy: () => ({}),
    remove(entity) {
      const record = joints.find(entity)
      if (!record) return
      jointLink.retire(entity)
      joints.delete(entity)
      changes.markJoined(record.ownerA)
      changes.markJoined(record.ownerB)
    },
  })
}

/**
 * Gives settings to a `Joint` that was saved. Unlike a setter it takes ends that cannot be joined, since a joint can come
 * to have those, and one such joint must not keep a whole world from loading. The next tick reports it.
 */
export function restoreJoint(simulation: Simulation, id: number, given: GivenJoint): void {
  const { entities, joints } = simulation
  const entity = entities.check(id, 'Joint')
  // Core must know an end that has no component too, to place it and to hear of its removal.
  for (const end of [given.a, given.b]) if (typeof end === 'number') entities.adopt(entities.check(end, 'Joint'))
  joints.set(entity, resolve(simulation, entity, given))
}

/** Once a copy stands in its place: gives it the joint of its source. An end on the world moves as the body has. All are slots. */
export function copyJoint(simulation: Simulation, source: number, remap: (entity: number) => number): void {
  const { joints, transforms } = simulation
  if (!joints.find(source)) return
  const original = joints.valuesOf(source)
  const { type, a, b } = original
  const values = { ...original, a: remap(a), b: b === null ? null : remap(b) }
  if (b === null && values.a !== a) {
    const onBody = frameFromWorld(original.frameB, poseOfSide(transforms, a), type)
    values.frameB = frameToWorld(createPose(), onBody, poseOfSide(transforms, values.a), type)
  }
  joints.set(remap(source), values)
}
