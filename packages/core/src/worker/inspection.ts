// What the debug view draws, as numbers. The worker writes each list at both ends of a tick, and the page reads between.

import type { ArrowView, Contact, JointView, PartView } from '../api/index.js'
import type { Pose } from '../base/math/pose.js'
import type { Vec3 } from '../base/math/types.js'
import type { WheelView } from '../features/vehicles/index.js'

/** The lists that `remote.inspect` has, and what each holds. */
export interface Views {
  parts: PartView
  wheels: WheelView
  arrows: ArrowView
  contacts: Pick<Contact, 'self' | 'other' | 'point' | 'normal'>
  centersOfMass: { entity: number; position: Readonly<Vec3> }
  joints: JointView
}

export type ListName = keyof Views

/** The lists of one frame. */
export interface Inspection {
  lists: { [Name in ListName]?: { start: Float64Array; end: Float64Array } }
  /** The values that the lists name by number, such as geometries. Each is sent once, and dropped when out of use. */
  added: Map<number, unknown>
  dropped: number[]
}

/** Writes fields to a list. {@link FieldReader} must read them in the same order. */
export interface FieldWriter {
  number(value: number): void
  vector(value: Readonly<Vec3>): void
  pose(value: Pose): void
  shared(value: unknown): void
}

export interface FieldReader {
  number(): number
  vector(): Vec3
  pose(): Pose
  shared<T>(): T
}

interface Codec<View> {
  write(to: FieldWriter, view: Readonly<View>): void
  read(from: FieldReader): View
}

export const CODECS: { [Name in ListName]: Codec<Views[Name]> } = {
  parts: {
    write(to, part) {
      to.number(part.entity)
      to.shared(part.geometry)
      to.shared(part.state)
      to.pose(part)
    },
    read: (from) => ({ entity: from.number(), geometry: from.shared(), state: from.shared(), ...from.pose() }),
  },
  wheels: {
    write(to, wheel) {
      const { entity, angle, radius, width, drop, rise, slip } = wheel
      for (const value of [entity, angle, radius, width, drop, rise, slip]) to.number(value)
      to.shared(wheel.grounded)
      to.pose(wheel)
    },
    read(from) {
      const [entity, angle, radius, width, drop, rise, slip] = Array.from({ length: 7 }, () => from.number())
      return { entity, angle, radius, width, drop, rise, slip, grounded: from.shared(), ...from.pose() }
    },
  },
  arrows: {
    write(to, arrow) {
      to.number(arrow.entity)
      to.shared(arrow.kind)
      to.vector(arrow.position)
      to.vector(arrow.vector)
    },
    read: (from) => ({ entity: from.number(), kind: from.shared(), position: from.vector(), vector: from.vector() }),
  },
  contacts: {
    write(to, contact) {
      to.number(contact.self)
      to.number(contact.other)
      to.vector(contact.point)
      to.vector(contact.normal)
    },
    read: (from) => ({ self: from.number(), other: from.number(), point: from.vector(), normal: from.vector() }),
  },
  centersOfMass: {
    write(to, center) {
      to.number(center.entity)
      to.vector(center.position)
    },
    read: (from) => ({ entity: from.number(), position: from.vector() }),
  },
  joints: {
    write(to, joint) {
      to.number(joint.entity)
      for (const value of [joint.type, joint.active, joint.isCone, joint.axes]) to.shared(value)
      to.pose(joint.frameA)
      to.pose(joint.frameB)
    },
    read: (from) => ({
      entity: from.number(),
      type: from.shared(),
      active: from.shared(),
      isCone: from.shared(),
      axes: from.shared(),
      frameA: from.pose(),
      frameB: from.pose(),
    }),
  },
}
