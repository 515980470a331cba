import { type DependencyList, type EffectCallback, useEffect, useMemo } from 'react'
import { throwLater } from './errors.js'

interface Run {
  cleanUp?: ReturnType<EffectCallback>
}

/** The runs whose effect has ended. StrictMode begins an effect again at once, which takes its run out of here. */
const ended = /* @__PURE__ */ new Set<Run>()

/** React ends a parent's effects before its children's, so the reverse order frees what is used last. */
function cleanUpEnded(): void {
  const runs = [...ended].reverse()
  ended.clear()
  for (const { cleanUp } of runs) {
    try {
      if (typeof cleanUp === 'function') cleanUp()
    } catch (error) {
      throwLater(error)
    }
  }
}

/**
 * Like `useEffect`, but StrictMode does not repeat it, so what it spawns is not reset each time that Suspense shows the
 * scene. The function that it returns runs in a microtask after the effect ends, or before the next setup if that is sooner.
 */
export function useSetup(setUp: EffectCallback, dependencies: DependencyList): void {
  // A hot reload drops the memo, so an edited setup runs again.
  // biome-ignore lint/correctness/useExhaustiveDependencies: they are the caller's
  const run = useMemo((): Run => ({}), dependencies)
  // biome-ignore lint/correctness/useExhaustiveDependencies: `run` stands for the caller's
  useEffect(() => {
    if (!ended.delete(run)) {
      cleanUpEnded()
      run.cleanUp = setUp()
    }
    return () => {
      if (ended.size === 0) queueMicrotask(cleanUpEnded)
      ended.add(run)
    }
  }, [run])
}
