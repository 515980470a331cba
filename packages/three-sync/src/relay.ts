import { installFeature, type Physics, reportError } from '@bitphys/core'

type Subscribe<Event> = (physics: Physics, callback: (event: Event) => void) => () => void

/**
 * A restore takes core's subscriptions back to those of the snapshot, but what a view draws lasts through it. This makes
 * a function like `subscribe` whose subscriptions last too. An installed feature passes the events on to them.
 */
export function createRelay<Event>(name: string, subscribe: Subscribe<Event>): Subscribe<Event> {
  const key = { name }
  return (physics, callback) => {
    const callbacks = installFeature(physics, key, () => {
      const listeners = new Set<(event: Event) => void>()
      subscribe(physics, (event) => {
        for (const listener of listeners) {
          try {
            listener(event)
          } catch (thrown) {
            reportError(physics, thrown)
          }
        }
      })
      return listeners
    })
    callbacks.add(callback)
    return () => callbacks.delete(callback)
  }
}
