import { useState } from 'react'
import { isEqual } from '../values.js'

/** Returns the same object for as long as `value` stays equal by value. */
export function useStable<Value>(value: Value): Value {
  const [kept, keep] = useState({ value })
  if (isEqual(kept.value, value)) return kept.value
  keep({ value })
  return value
}
