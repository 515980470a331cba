import type { Callbacks } from '../base/callbacks.js'
import type { OccasionalSystems } from '../base/occasional-systems.js'
import type { Simulation } from './simulation.js'
import { step } from './step.js'

/** One piece of a tick's work. */
export type Stage = (simulation: Simulation) => void

/**
 * The whole tick, in order. `update` runs these phases on every tick that is due, between `beginFrame` and `endTicks`.
 * A game with its own scheduler calls them one by one, under these names.
 */
export const PHASES = [
  { name: 'prePhysicsSystem', stages: [beginTick, runOnTick, syncBeforeStep, runBeforeStep] },
  { name: 'stepSystem', stages: [advanceTargets, runAfterTargets, runBeforeEngine, step] },
  { name: 'postPhysicsSystem', stages: [syncAfterStep] },
  {
    name: 'contactSystem',
    stages: [tellBlows, tellContacts, tellJointBreaks, runAfterContacts, runAfterTick, endTick],
  },
] as const

export function beginFrame(simulation: Simulation, seconds: number): void {
  const { clock, hooks, changes, kinematics, forces, status, meter } = simulation
  meter.begin()
  hooks.onFrame.run(seconds)
  hooks.beforeTicks.run(seconds)
  if (status.isDisposed) return
  changes.gameHasRun = true
  changes.catchUp()
  clock.beginFrame(seconds)
  kinematics.beginFrame()
  forces.beginFrame(seconds)
}

function beginTick({ changes, clock, space, meter }: Simulation): void {
  // Every tick catches up, so that results do not depend on where frames begin.
  changes.catchUp()
  clock.beginTick()
  space.observer?.beginTick()
  meter.ticks++
}

function runOnTick(simulation: Simulation): void {
  runSystems(simulation, simulation.hooks.onTick)
}

function syncBeforeStep({ changes, assembler, interpolation }: Simulation): void {
  changes.catchUp()
  assembler.startNewBodies()
  interpolation.endNewEntities()
}

function runBeforeStep(simulation: Simulation): void {
  runSystems(simulation, simulation.hooks.beforeStep)
}

function advanceTargets({ changes, kinematics }: Simulation): void {
  changes.catchUp()
  kinematics.advanceTargets()
}

function runAfterTargets(simulation: Simulation): void {
  const { changes, assembler, hooks } = simulation
  if (hooks.afterTargets.isEmpty) return
  changes.apply()
  assembler.startNewBodies()
  runSystems(simulation, hooks.afterTargets)
}

function runBeforeEngine(simulation: Simulation): void {
  runIfDue(simulation, simulation.hooks.beforeEngine)
}

function syncAfterStep({ readBack }: Simulation): void {
  readBack.publish()
}

function tellBlows(simulation: Simulation): void {
  runIfDue(simulation, simulation.hooks.beforeListeners)
}

function tellContacts({ lifecycle, delivery, recorder, changes }: Simulation): void {
  if (lifecycle.events.order.count === 0) return
  changes.gameHasRun = true
  delivery.deliver(lifecycle.events, recorder.round.value - 1)
}

function tellJointBreaks({ joints, jointMonitor, hooks, changes }: Simulation): void {
  if (joints.broken.size === 0) return
  changes.gameHasRun = true
  jointMonitor.deliver(hooks.onJointBreak)
}

function runAfterContacts(simulation: Simulation): void {
  runIfDue(simulation, simulation.hooks.afterContacts)
}

function runAfterTick(simulation: Simulation): void {
  runSystems(simulation, simulation.hooks.afterTick)
}

function endTick(simulation: Simulation): void {
  runIfDue(simulation, simulation.hooks.atTickEnd)
  simulation.clock.inTick = false
}

/**
 * Takes in what the last tick's callbacks and systems wrote, so that it counts as written in that tick. That changes how a
 * kinematic body moves, but only how anything else is drawn, so the full scan is made only after `afterTick` systems.
 */
export function endTicks({ hooks, changes, kinematics, bodies }: Simulation): void {
  if (!hooks.afterTick.isEmpty) changes.catchUp()
  if (changes.gameHasRun) {
    for (let i = 0; i < kinematics.all.count; i++) changes.notice(bodies.entity[kinematics.all.items[i]])
  }
  changes.apply()
}

export function draw({ interpolation, hooks }: Simulation, alpha: number): void {
  interpolation.draw(alpha)
  hooks.onRenderTransforms.run(interpolation.drawn.items, interpolation.drawn.count)
}

/** Tells of every `RenderTransform`, after all have been replaced between frames. */
export function drawAll({ interpolation, entities, hooks }: Simulation): void {
  interpolation.drawNewEntities()
  interpolation.drawn.clear()
  for (let entity = 1; entity <= entities.highest; entity++)
    if (entities.known[entity]) interpolation.drawn.push(entity)
  hooks.onRenderTransforms.run(interpolation.drawn.items, interpolation.drawn.count)
}

function runSystems({ clock, changes }: Simulation, systems: Callbacks<number, number>): void {
  if (systems.isEmpty) return
  changes.gameHasRun = true
  systems.run(clock.dt, clock.nextTick - 1)
}

function runIfDue({ clock, changes }: Simulation, systems: OccasionalSystems): void {
  if (systems.run(clock.dt, clock.nextTick - 1)) changes.gameHasRun = true
}
