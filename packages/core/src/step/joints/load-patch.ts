import { CONTACT_RANGE } from '../../backend/engine.js'
import type { JointPatch } from '../../backend/joints.js'
import { combineFriction, combineRestitution } from '../../backend/materials.js'
import { ANY_DOUBLE } from '../../base/math/double.js'
import { length, readVector, subtract, vec3, writeVector } from '../../base/math/vector.js'
import { closestPoints } from '../../geometry/distance/closest.js'
import { contactPatch, createPatch } from '../../geometry/patches/patch.js'
import { Placed } from '../../geometry/placed.js'
import { createTouch } from '../../geometry/touch.js'
import { MAX_CONTACT_POINTS } from '../../kernel/row-kinds.js'
import type { ColliderTable } from '../../state/colliders/collider-table.js'
import type { Space } from '../../state/space.js'

const placedA = new Placed()
const placedB = new Placed()
const touch = createTouch()
const patch = createPatch()
const between = vec3()

/** Where the nearest parts of two colliders touch, as an engine would find it at the start of a step. */
export class LoadPatch implements JointPatch {
  count = 0
  readonly points = new Float64Array(3 * MAX_CONTACT_POINTS)
  readonly gaps = new Float64Array(MAX_CONTACT_POINTS)
  readonly normal = vec3()
  roundingA = ANY_DOUBLE
  roundingB = ANY_DOUBLE
  friction = ANY_DOUBLE
  restitution = ANY_DOUBLE
  private distance = ANY_DOUBLE

  constructor(
    private readonly colliders: ColliderTable,
    private readonly space: Space,
  ) {}

  /** Returns whether they are within `range` metres. They have points only within `CONTACT_RANGE`. */
  find(a: number, b: number, range: number): boolean {
    const { colliders, space } = this
    const { bodyParts: partsA, material: materialA } = colliders.get(a)
    const { bodyParts: partsB, material: materialB } = colliders.get(b)
    this.count = 0
    this.distance = range
    for (let i = 0; i < partsA.length; i++) {
      space.place(placedA, partsA[i], colliders.body[a])
      for (let k = 0; k < partsB.length; k++) {
        space.place(placedB, partsB[k], colliders.body[b])
        const reach = partsA[i].geometry.outerRadius + partsB[k].geometry.outerRadius + range
        if (length(subtract(between, placedA.position, placedB.position)) > reach) continue
        if (closestPoints(placedA, placedB, range, touch) && touch.distance < this.distance) this.takeTouch()
      }
    }
    this.friction = combineFriction(materialA, materialB)
    this.restitution = combineRestitution(materialA, materialB)
    return this.distance < range
  }

  private takeTouch(): void {
    this.distance = touch.distance
    if (touch.distance > CONTACT_RANGE) return
    readVector(this.normal, touch.normal)
    this.roundingA = placedA.rounding
    this.roundingB = placedB.rounding
    if (!contactPatch(placedA, placedB, this.normal, CONTACT_RANGE - Math.min(touch.distance, 0), patch)) return
    this.count = Math.min(patch.count, MAX_CONTACT_POINTS)
    for (let i = 0; i < this.count; i++) {
      const index = Math.floor((i * patch.count) / this.count)
      writeVector(this.points, 3 * i, readVector(between, patch.points, 3 * index))
      this.gaps[i] = patch.gaps[index]
    }
  }
}
