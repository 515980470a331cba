import { removeEntity } from 'bitecs'
import * as check from '../../base/checks.js'
import { PhysicsError } from '../../base/errors.js'
import { createPose } from '../../base/math/pose.js'
import { frameFromWorld, frameToWorld } from '../../state/joints/frames.js'
import type { JointComponent, JointSettings } from '../../state/joints/settings.js'
import { type JointValues, OWN_SETTINGS } from '../../state/joints/values.js'
import { assertHasJoints } from '../../step/joints/joint-link.js'
import type { Simulation } from '../../tick/simulation.js'
import { checkJointWith } from './checks.js'
import { poseOfSide, resolveJoint } from './resolve.js'

function copyOf<T>(value: T): T {
  return JSON.parse(JSON.stringify(value))
}

function settingsOf(values: JointValues): JointSettings {
  const { type, a, b, frameA, frameB, breakForce, breakTorque, collideConnected, enabled } = values
  const own = Object.fromEntries(OWN_SETTINGS[type].map((key) => [key, values[key]]))
  return copyOf({ type, a, b, frameA, frameB, ...own, breakForce, breakTorque, collideConnected, enabled })
}

export function defineJoint(simulation: Simulation): JointComponent {
  const { world, registry, entities, bodies, colliders, transforms, changes, joints, jointLink, link, status } =
    simulation

  function checkBody(joint: number, entity: number, field: string): void {
    // A setter may have been made while the entity was alive, and bitECS tells nobody what a prefab is given.
    registry.reconcile(entities.check(entity, field))
    if (entity === joint) check.refuse(field, 'another entity than that of the joint, which needs its own', entity)
    const owner = changes.ownerOf(entity)
    if (owner === entity && (bodies.rigidbodies.get(entity) || colliders.records.get(entity))) return
    const cause = owner === entity ? 'has neither a Rigidbody nor a Collider' : `is a part of the body ${owner}`
    throw new PhysicsError('no-body', `${field} must be a body, but ${entity} ${cause}`, { field, value: entity })
  }

  /** A body that has nothing solid is in the engine only while it has joints. */
  function markBodies({ a, b }: JointValues): void {
    for (const entity of [a, b]) {
      if (entity !== null && bodies.rigidbodies.get(entity)?.motion !== 'dynamic') changes.mark(entity)
    }
  }

  entities.onForget((entity) => {
    for (const joint of [...joints.of(entity)].reverse()) {
      if (entities.isStaying(joint)) removeEntity(world, joint)
    }
  })

  const get = (entity: number): JointSettings => {
    const record = joints.find(entity)
    return record ? settingsOf(record.values) : {}
  }

  return registry.define({
    name: 'Joint',
    live: {},
    check: checkJointWith((value, field) => entities.check(value, field)),
    add() {},
    set(entity, given) {
      const old = joints.find(entity)?.values
      if (!old && Object.keys(given).length === 0) return
      assertHasJoints(link.engine, status.backend)
      if (given.a !== undefined) checkBody(entity, given.a, 'Joint.a')
      if (typeof given.b === 'number') checkBody(entity, given.b, 'Joint.b')
      const values = resolveJoint(old, given, transforms)
      joints.set(entity, values)
      if (values.a === old?.a && values.b === old.b) return
      if (old) markBodies(old)
      markBodies(values)
    },
    get,
    copy(entity, remap) {
      const { a, b, ...rest } = get(entity)
      return a === undefined ? {} : { ...rest, a: remap(a), b: typeof b === 'number' ? remap(b) : null }
    },
    remove(entity) {
      const record = joints.find(entity)
      if (!record) return
      jointLink.retire(entity)
      joints.delete(entity)
      markBodies(record.values)
    },
  })
}

/** Once a copy stands in its place: a joint to the world has its end there moved as its body has been. */
export function carryWorldEnd({ joints, transforms }: Simulation, source: number, copy: number): void {
  const original = joints.find(source)?.values
  const values = joints.find(copy)?.values
  if (!original || !values || values.b !== null || values.a === original.a) return
  const onBody = frameFromWorld(values.frameB, poseOfSide(transforms, original.a), values.type)
  const frameB = frameToWorld(createPose(), onBody, poseOfSide(transforms, values.a), values.type)
  joints.set(copy, { ...values, frameB })
}
