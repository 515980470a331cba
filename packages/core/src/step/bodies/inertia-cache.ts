import { ORIGIN } from '../../base/math/pose.js'
import type { Vec3 } from '../../base/math/types.js'
import type { Part } from '../../geometry/shapes/geometry.js'
import type { BodyValues } from '../../state/bodies/body-values.js'
import { computeInertia, type Inertia } from '../../state/bodies/inertia.js'
import { type ColliderTable, type ColliderValues, partsIn } from '../../state/colliders/collider-table.js'

interface Entry {
  readonly body: BodyValues
  readonly collider: ColliderValues
  readonly inertia: Inertia
}

/** Weighs bodies. Equal ones with a single collider on their own entity are weighed once, and share the result. */
export class InertiaCache {
  /** By the parts of that collider. */
  private readonly entries = new WeakMap<readonly Part[], Entry>()

  constructor(private readonly colliders: ColliderTable) {}

  /** `members` are the body's colliders, and `scale` is its entity's in world space. */
  get(values: BodyValues, members: readonly number[], scale: Vec3): Inertia {
    // A centre of mass that is given also depends on the scale.
    const only = members.length === 1 && !values.centerOfMass ? this.colliders.get(members[0]) : undefined
    if (only?.offset !== ORIGIN) return this.compute(values, members, scale)
    const known = this.entries.get(only.parts)
    if (known?.body === values && known.collider === only.values) return known.inertia
    const inertia = this.compute(values, members, scale)
    this.entries.set(only.parts, { body: values, collider: only.values, inertia })
    return inertia
  }

  private compute(values: BodyValues, members: readonly number[], scale: Vec3): Inertia {
    const solids = members.flatMap((member) => {
      const record = this.colliders.get(member)
      const { sensor, density } = record.values
      return sensor ? [] : partsIn(record, ORIGIN).map((part) => ({ part, density }))
    })
    return computeInertia(values, solids, scale)
  }
}
