import type { Ref } from 'react'

/** What an element's `ref` points to. It can come, go and change between renders. */
export class Handle<Value> {
  current: Value | null = null
  private ref: Ref<Value> | undefined
  private clearRef: (() => void) | undefined

  set(value: Value | null): void {
    if (value === this.current) return
    this.current = value
    this.attach(this.ref)
  }

  /** Keeps `ref` up to date, in place of the last one. */
  attach(ref: Ref<Value> | undefined): void {
    this.clearRef?.()
    this.ref = ref
    this.clearRef = ref && this.current !== null ? fill(ref, this.current) : undefined
  }
}

/** Returns the function that empties the ref again. */
function fill<Value>(ref: NonNullable<Ref<Value>>, value: Value): () => void {
  if (typeof ref === 'function') {
    const cleanUp = ref(value)
    return typeof cleanUp === 'function' ? cleanUp : () => ref(null)
  }
  ref.current = value
  return () => {
    ref.current = null
  }
}
