import type { Check } from '../../base/checks.js'
import { checkShape } from './check-shape.js'
import type { Shape } from './shape.js'

/** Returns a frozen copy, in the form that `getComponent` gives for a collider's shape. */
export const checkPlainShape: Check<Shape> = (value, field) => checkShape(value, field).shape
