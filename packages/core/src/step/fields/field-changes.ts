import { STATE_LINEAR, STATE_ROTATION, STATE_STRIDE } from '../../backend/engine.js'
import { IntList } from '../../base/collections/int-list.js'
import type { IntSet } from '../../base/collections/int-set.js'
import { PhysicsError } from '../../base/errors.js'
import type { Faults } from '../../base/faults.js'
import { shiftPoints } from '../../base/math/shift.js'
import type { Vec3 } from '../../base/math/types.js'
import { length, readVector, vec3 } from '../../base/math/vector.js'
import type { StateStore } from '../../base/store/state-store.js'
import { Placed } from '../../geometry/placed.js'
import { SPHERE_STRIDE } from '../../state/colliders/collider-table.js'
import type { FieldTable } from '../../state/fields/field-table.js'
import type { Waves } from '../../state/fields/waves.js'

const BOX = 6
/** Metres that a field may creep with its body before it wakes anything. Or a dynamic planet could never fall asleep. */
const MAX_CREEP = 0.001

const placed = new Placed()
const centre = vec3()
const bounds = new Float64Array(BOX)
const partBounds = new Float64Array(BOX)

export interface FieldChangesParts {
  faults: Faults
  isInPrefab(entity: number): boolean
}

/** Wakes what lies in a field that has come, changed, moved or gone, and reports a field that has no volume. */
export class FieldChanges {
  /** The fields that were active at the last step, and the box that each acted in. */
  private readonly acting: IntSet
  private readonly boxes: Float64Array
  /** The pose that its body had then. */
  private readonly poses: Float64Array
  /** What `findColliders` has found. */
  readonly found = new IntList()

  constructor(
    store: StateStore,
    private readonly table: FieldTable,
    private readonly waves: Waves,
    private readonly parts: FieldChangesParts,
  ) {
    this.acting = store.intSet()
    this.boxes = store.column(Float64Array, BOX)
    this.poses = store.column(Float64Array, STATE_LINEAR)
  }

  /** Once the game's changes have been applied. */
  run(): void {
    const { table, acting } = this
    const { all, changed } = table
    const { bodies, colliders } = table.parts
    for (let i = 0; i < all.count; i++) if (this.hasChanged(all.items[i])) changed.add(all.items[i])
    if (changed.count === 0) return
    changed.sort()
    for (let i = 0; i < changed.count; i++) {
      const field = changed.items[i]
      if (acting.has(field)) this.wakeIn(field)
      acting.delete(field)
      if (table.isActive(field)) {
        acting.add(field)
        this.boxes.set(this.measure(field), field * BOX)
        const at = colliders.body[field] * STATE_STRIDE
        for (let k = 0; k < STATE_LINEAR; k++) this.poses[field * STATE_LINEAR + k] = bodies.states[at + k]
        this.wakeIn(field)
      } else if (all.has(field)) this.explain(field)
    }
    changed.clear()
    this.updateWaveReach()
  }

  shift(offset: Vec3, entityCount: number): void {
    for (const corner of [0, 3]) shiftPoints(this.boxes, BOX, corner, entityCount, offset)
    shiftPoints(this.poses, STATE_LINEAR, 0, entityCount, offset)
  }

  updateWaveReach(): void {
    const { all, waveReach } = this.table
    let reach = 0
    for (let i = 0; i < all.count; i++) reach = Math.max(reach, this.waves.reachOf(all.items[i]))
    waveReach.value = reach
  }

  /** Sets `found` to the colliders that may lie in the box that a field acts in. */
  findColliders(field: number): void {
    for (let k = 0; k < BOX; k++) bounds[k] = this.boxes[field * BOX + k]
    this.query()
  }

  /** Whether the next step will wake a body. */
  disturbs(body: number): boolean {
    const { table, found } = this
    const { colliders } = table.parts
    const isFound = (): boolean => found.items.subarray(0, found.count).some((at) => colliders.body[at] === body)
    const fields = [...table.all.items.subarray(0, table.all.count)].filter((field) => this.hasChanged(field))
    return [...fields, ...table.changed.items.subarray(0, table.changed.count)].some((field) => {
      if (this.acting.has(field)) this.findColliders(field)
      if (this.acting.has(field) && isFound()) return true
      if (!table.isActive(field)) return false
      this.measure(field)
      this.query()
      return isFound()
    })
  }

  /** Numbers and immutable values of the fields that the table has found last, of which a change replaces at least one. */
  describeNearby(): unknown[] {
    const { nearby, fluids, gravities, winds, parts } = this.table
    return Array.from(nearby.items.subarray(0, nearby.count)).flatMap((field) => {
      const at = parts.colliders.body[field] * STATE_STRIDE
      const { values, parts: shapes } = parts.colliders.get(field)
      const pose = parts.bodies.states.subarray(at, at + STATE_LINEAR)
      return [fluids.get(field), gravities.get(field), winds.get(field), values, shapes, ...pose]
    })
  }

  private hasChanged(field: number): boolean {
    const { bodies, colliders } = this.table.parts
    const body = colliders.body[field]
    if (colliders.changed.has(field)) return true
    if (!this.acting.has(field) || !(bodies.stepped.has(body) || bodies.changedByGame.has(body))) return false
    const { spheres } = colliders
    const reach = length(readVector(centre, spheres, field * SPHERE_STRIDE)) + spheres[field * SPHERE_STRIDE + 3]
    let squared = 0
    for (let k = 0; k < STATE_LINEAR; k++) {
      // A quaternion moves by half the angle.
      const lever = k < STATE_ROTATION ? 1 : 2 * reach
      squared += (lever * (bodies.states[body * STATE_STRIDE + k] - this.poses[field * STATE_LINEAR + k])) ** 2
    }
    return squared > MAX_CREEP * MAX_CREEP
  }

  private measure(field: number): Float64Array {
    const { colliders, space } = this.table.parts
    const { bodyParts } = colliders.get(field)
    const reach = this.waves.reachOf(field)
    bounds.fill(Number.POSITIVE_INFINITY, 0, 3).fill(Number.NEGATIVE_INFINITY, 3)
    for (let i = 0; i < bodyParts.length; i++) {
      space.place(placed, bodyParts[i], colliders.body[field]).bounds(partBounds)
      for (let axis = 0; axis < 3; axis++) {
        bounds[axis] = Math.min(bounds[axis], partBounds[axis] - reach)
        bounds[axis + 3] = Math.max(bounds[axis + 3], partBounds[axis + 3] + reach)
      }
    }
    return bounds
  }

  private query(): void {
    const { space } = this.table.parts
    this.found.clear()
    space.refresh(space.everything).tree.query(bounds, this.found)
  }

  private wakeIn(field: number): void {
    const { bodies, colliders } = this.table.parts
    const { found } = this
    this.findColliders(field)
    for (let i = 0; i < found.count; i++) {
      const body = colliders.body[found.items[i]]
      if (bodies.asleep[body] && body !== colliders.body[field]) bodies.wake(body)
    }
  }

  /** A field whose collider is disabled, or in a prefab, is only switched off. */
  private explain(field: number): void {
    const { fluids, gravities, parts } = this.table
    const record = parts.colliders.records.get(field)
    const isFit = record?.values.shape && record.values.sensor
    if (this.parts.isInPrefab(field) || (isFit && parts.colliders.body[field] === 0)) return
    const name = fluids.has(field) ? 'Fluid' : gravities.has(field) ? 'GravityField' : 'Wind'
    const fault = !record?.values.shape
      ? 'its entity has no Collider with a shape'
      : isFit
        ? 'a mesh or a heightfield has no inside: use convex shapes'
        : 'its Collider is solid: set sensor to true'
    const message = `A ${name} needs the volume of a sensor, but ${fault}`
    this.parts.faults.addCaught(new PhysicsError('invalid-value', message, { field: name }), field)
  }
}
