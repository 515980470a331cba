import { type RefObject, useInsertionEffect, useRef } from 'react'

/** A ref to the value of the last render that was committed. */
export function useLatest<Value>(value: Value): RefObject<Value> {
  const latest = useRef(value)
  useInsertionEffect(() => {
    latest.current = value
  })
  return latest
}
