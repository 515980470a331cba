// The checks that core uses on its own settings, for components made with `defineComponent`.

export { FILTER_CHECKS as queryFilter } from '../queries/query-filter.js'
export { checkPlainShape as shape } from '../shapes/check-plain-shape.js'
export {
  between,
  boolean,
  type Check,
  type Checks,
  callback,
  direction,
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
} from './checks.js'
