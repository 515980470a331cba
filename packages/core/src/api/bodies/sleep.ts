import { type Physics, simulationOf } from '../physics.js'
import { requireDynamicBody } from './operations.js'

/**
 * Stops a dynamic body and puts it to sleep, with all that it touches or is joined to, since they would wake it again. It
 * overrides `canSleep`, and all that was done to them before. What is done after wakes them as usual.
 */
export function putToSleep(physics: Physics, entity: number): void {
  const simulation = simulationOf(physics)
  const { bodies, forcedSleep, hooks, slots } = simulation
  const body = requireDynamicBody(simulation, entity, 'putToSleep')
  if (!bodies.simulated[body]) return
  const island = forcedSleep.findIsland(body)
  for (const member of island) if (!bodies.asleep[member]) forcedSleep.addPairs(member)
  for (const member of island) forcedSleep.request(member)
  for (const member of island) hooks.onPutToSleep.run(slots.idOf(bodies.entity[member]))
}

/**
 * Runs `callback` for each body that `putToSleep` stops, so that a feature can drop the earlier changes for which it would
 * wake that body. Returns the function that removes it.
 */
export function onPutToSleep(physics: Physics, callback: (entity: number) => void): () => void {
  return simulationOf(physics).hooks.onPutToSleep.add(callback)
}

/** Wakes a dynamic body, or restarts the time that it must be still to fall asleep. The next step wakes what it touches. */
export function wakeUp(physics: Physics, entity: number): void {
  const simulation = simulationOf(physics)
  simulation.bodies.wake(requireDynamicBody(simulation, entity, 'wakeUp'))
}
