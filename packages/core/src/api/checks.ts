// The checks that core uses on its own settings, for components made with `defineComponent`.

export {
  between,
  boolean,
  type Check,
  type Checks,
  callback,
  direction,
  entity,
  finite,
  listOf,
  name,
  nonNegative,
  oneOf,
  orNull,
  positive,
  positiveOrInfinite,
  refuse,
  required,
  rotation,
  settings,
  vector,
  wholeNumber,
} from '../base/checks.js'
export { checkPlainShape as shape } from '../geometry/shapes/check-plain-shape.js'
export { FILTER_CHECKS as queryFilter } from './queries/query-filter.js'
