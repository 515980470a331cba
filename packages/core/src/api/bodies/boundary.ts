import { removeEntity } from 'bitecs'
import { STATE_STRIDE } from '../../backend/engine.js'
import * as check from '../../base/checks.js'
import { IntList } from '../../base/collections/int-list.js'
import type { Vec3, Vec3Input } from '../../base/math/types.js'
import { subtract, vec3 } from '../../base/math/vector.js'
import { Column } from '../../base/store/columns.js'
import type { Plain } from '../../state/components/plain.js'
import { originOf } from '../origin/origin.js'
import { type Physics, simulationOf } from '../physics.js'

/** A box in world space, in metres. Any of its numbers may be infinite, and a corner that is left out is. */
export interface BoundaryOptions {
  min?: Vec3Input
  max?: Vec3Input
  /** Told of a body's entity once each time that it leaves. Without it, the entity is removed. */
  onExit?: (entity: number) => void
}

const FAR = Number.POSITIVE_INFINITY

const checkLimit: check.Check<number> = (value, field) =>
  typeof value === 'number' && !Number.isNaN(value) ? value : check.refuse(field, 'a number', value)

const checkCorner: check.Check<Vec3> = (value, field) => {
  const limits = check.listOf(checkLimit)(check.isVectorObject(value) ? [value.x, value.y, value.z] : value, field)
  return limits.length === 3 ? vec3(...limits) : check.refuse(field, 'three numbers [x, y, z]', value)
}

const checkBoundary = check.settings<Plain<BoundaryOptions>>({
  min: checkCorner,
  max: checkCorner,
  onExit: check.callback<(entity: number) => void>,
})

/**
 * Catches the dynamic and kinematic bodies whose centre moves out of a box, so that none falls for ever. Returns the
 * function that removes the boundary.
 */
export function addBoundary(physics: Physics, options: BoundaryOptions): () => void {
  const simulation = simulationOf(physics)
  const { world, bodies, entities, hooks, faults, status, store, slots } = simulation
  const { min = vec3(-FAR, -FAR, -FAR), max = vec3(FAR, FAR, FAR), onExit } = checkBoundary(options, 'addBoundary')
  if (!(min[0] < max[0] && min[1] < max[1] && min[2] < max[2])) check.refuse('addBoundary.max', 'above min', max)
  /** For an entity that is outside, the generation of its slot plus one. */
  const outside = new Int32Array(entities.capacity)
  const column = store.add(new Column(outside, 1, store.entityIds))
  const leaving = new IntList()
  /** The box is measured from this, wherever the origin goes. */
  const boxOrigin = originOf(simulation)
  const moved = vec3()

  function findLeavers(): boolean {
    const { stepped, states } = bodies
    subtract(moved, originOf(simulation), boxOrigin)
    for (let i = 0; i < stepped.count; i++) {
      const at = stepped.items[i] * STATE_STRIDE
      const entity = bodies.entity[stepped.items[i]]
      let isInside = true
      for (let axis = 0; axis < 3; axis++) {
        const place = states[at + axis] + moved[axis]
        isInside &&= place >= min[axis] && place <= max[axis]
      }
      const mark = isInside ? 0 : entities.generation[entity] + 1
      if (!isInside && outside[entity] !== mark) leaving.push(entity)
      outside[entity] = mark
    }
    return leaving.count > 0
  }

  const stop = hooks.afterContacts.add(findLeavers, () => {
    const leavers = leaving.items.slice(0, leaving.count).sort()
    leaving.clear()
    for (const entity of leavers) {
      // It may have gone with an earlier one.
      if (status.isDisposed || outside[entity] !== entities.generation[entity] + 1) continue
      const id = slots.idOf(entity)
      try {
        if (onExit) onExit(id)
        else removeEntity(world, id)
      } catch (thrown) {
        faults.addCallbackFailure("A boundary's onExit", thrown, id)
      }
    }
  })
  return () => {
    stop()
    store.remove(column)
  }
}
