import { type Ref, useEffect, useRef } from 'react'
import type { Controller } from '../entities/controller.js'
import { useErrorBoundary } from '../lifecycle/errors.js'
import type { Handle } from '../lifecycle/handle.js'
import { useSetup } from '../lifecycle/use-setup.js'
import type { Stage } from '../world/stage.js'

interface DriverProps<State, Value> {
  stage: Stage
  create(): Controller<State>
  state: State
  handle: Handle<Value>
  ref: Ref<Value> | undefined
}

/**
 * Runs an element's controller. As the element's first child, it has its effects run before those of the others, which can
 * then use the entity. They are not layout effects, since Suspense ends those whenever it shows a fallback.
 */
export function Driver<State, Value>({ stage, create, state, handle, ref }: DriverProps<State, Value>): null {
  const controller = useRef<Controller<State>>(null)
  const fail = useErrorBoundary()

  useSetup(() => {
    const made = create()
    function watch(): void {
      try {
        made.watch()
      } catch (error) {
        stage.watchers.delete(watch)
        fail(error)
      }
    }
    controller.current = made
    stage.watchers.add(watch)
    return () => {
      stage.watchers.delete(watch)
      made.dispose()
    }
  }, [])

  useEffect(() => controller.current?.update(state), [state])

  useEffect(() => {
    handle.attach(ref)
    return () => handle.attach(undefined)
  }, [handle, ref])

  return null
}
