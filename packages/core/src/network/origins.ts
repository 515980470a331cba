// A state's nodes are measured from the sender's origin. A receiver with another describes its own entities from that one too.

import { type AnyStateLayout, math, type Vec3 } from '../api/index.js'
import { isZero } from '../api/origin/origin.js'
import { isRecord } from '../base/checks.js'
import type { Stored } from '../scene/json.js'
import { isListLayout } from '../scene/state-codec.js'
import type { EntityState } from './state.js'

/** A stored point as seen from `origin`. Either is left out if it is zero. */
export function measureFrom(origin: Vec3, stored: unknown): Vec3 | undefined {
  const point = math.subtract(math.vec3(), Array.isArray(stored) ? stored : math.vec3(), origin)
  return isZero(point) ? undefined : point
}

/** The same for each point of a stored running state. One that `received` leaves out too is blank, and stays so. */
export function measurePointsFrom(origin: Vec3, layout: AnyStateLayout, stored: unknown, received: unknown): unknown {
  if (layout === 'point') return (stored ?? received) && measureFrom(origin, stored)
  if (typeof layout !== 'object') return stored
  const measure = (inner: AnyStateLayout, key: string | number): unknown =>
    measurePointsFrom(origin, inner, Reflect.get(Object(stored), key), Reflect.get(Object(received), key))
  if (isListLayout(layout)) {
    return Array.isArray(stored) ? stored.map((_, index) => measure(layout[0], index) ?? math.vec3()) : stored
  }
  const entries = Object.entries(layout).map(([key, inner]) => [key, measure(inner, key)])
  const filled = entries.filter(
    ([, value]) => value !== undefined && !(isRecord(value) && Object.keys(value).length === 0),
  )
  return Object.fromEntries(filled)
}

/** A root without a `Transform` stands at the sender's origin, and needs one to stand there in another world. */
export function withTransform(target: EntityState): EntityState {
  const { parent, components = {} } = target.node
  if (parent !== undefined || !isRecord(components) || components.Transform || components.Joint) return target
  const node: Stored = { ...target.node, components: { Transform: {}, ...components } }
  return { ...target, node }
}
