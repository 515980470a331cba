import { useCallback, useState } from 'react'

/** Reports an error as uncaught, and lets the caller go on. */
export function throwLater(error: unknown): void {
  queueMicrotask(() => {
    throw error
  })
}

/** Returns a function that hands an error from outside React to the component's error boundary. */
export function useErrorBoundary(): (error: unknown) => void {
  const [failure, setFailure] = useState<{ error: unknown }>()
  const fail = useCallback((error: unknown) => setFailure({ error }), [])
  if (failure) throw failure.error
  return fail
}
