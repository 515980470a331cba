import type { StepResult } from '../backend/engine.js'
import { messageOf, PhysicsError } from '../base/errors.js'
import { wakeConveyed } from '../step/surfaces/conveyors.js'
import type { Simulation } from './simulation.js'
import { now } from './stats.js'

/** Advances the bodies by one tick, in one or more slices. */
export function step(simulation: Simulation): void {
  const { bodies, colliders, forces, lifecycle, meter } = simulation
  sendChanges(simulation)
  simulation.effort.plan(simulation.settings.value)
  simulation.containment.beginTick()
  bodies.stepped.clear()
  bodies.wokeThisTick.clear()
  meter.slices = planTick(simulation)
  for (let slice = 0; slice < meter.slices; slice++) {
    const start = now()
    const result = stepEngine(simulation, meter.slices)
    meter.stepTime += now() - start
    finishSlice(simulation, result, slice, meter.slices)
  }
  forces.endTick()
  simulation.oneWay.endTick()
  bodies.changedByGame.clear()
  colliders.changed.clear()
  lifecycle.conclude()
}

/** Sends the engine all that has changed, and wakes what that affects. */
function sendChanges(simulation: Simulation): void {
  const { changes, assembler, lifecycle, link, jointLink, waking, forcedSleep } = simulation
  changes.apply()
  assembler.startNewBodies()
  forcedSleep.review()
  link.sendTuning()
  jointLink.withdraw()
  simulation.loadContacts.withdraw()
  simulation.oneWay.beginTick()
  const refiltered = link.sendColliders()
  link.sendBodies(forcedSleep.requests)
  simulation.oneWay.send()
  jointLink.send()
  lifecycle.review()
  waking.wakeChanged(refiltered)
  simulation.bodies.fields?.beginTick()
  forcedSleep.commit()
}

/** Gives this tick's motion to kinematic bodies and its forces to dynamic ones. Returns its number of slices. */
function planTick(simulation: Simulation): number {
  const { kinematics, forces, rollingResistance, slicer, ccd, clock, settings } = simulation
  kinematics.planTick()
  wakeRiders(simulation)
  wakeConveyed(simulation)
  simulation.jointSleep.keepAwake()
  forces.planTick()
  rollingResistance.planTick(settings.value.gravity)
  const { slicing, substeps } = settings.value
  ccd.sweepsAll = slicing > 0
  return Math.max(substeps, slicing > 0 ? slicer.count(clock.dt, slicing) : 1)
}

/** An engine may let the riders of a slow platform fall asleep, and none knows what stands on a mover. */
function wakeRiders({ kinematics, bodies, waking, link }: Simulation): void {
  const { keepsRidersAwake } = link.engine
  for (let i = 0; i < kinematics.awake.count; i++) {
    const body = kinematics.awake.items[i]
    if (keepsRidersAwake && !bodies.mover[bodies.entity[body]] && kinematics.wasMoving(body)) continue
    if (kinematics.isMoving(body)) waking.wakeTouching(body)
  }
}

/** Begins a slice, and has the engine take it. */
function stepEngine(simulation: Simulation, slices: number): StepResult {
  const { bodies, link, loadContacts, jointMonitor, forces, paths, clock } = simulation
  clock.slices++
  bodies.steppedInSlice.clear()
  paths.seconds = clock.dt / slices
  loadContacts.update()
  jointMonitor.wakeJoined()
  bodies.fields?.planSlice()
  try {
    link.sendMotion()
    forces.applyToSlice(link.engine)
    bodies.fields?.applyToSlice(link.engine)
    return link.engine.step(paths.seconds, slices)
  } catch (cause) {
    if (cause instanceof PhysicsError) throw cause
    throw new PhysicsError('backend-failed', `The engine failed in a step: ${messageOf(cause)}`, { cause })
  }
}

/** Takes in the engine's result, and adds what engines miss: fast hits, bodies pressed through walls, and sensors. */
function finishSlice(simulation: Simulation, result: StepResult, slice: number, slices: number): void {
  const { bodies, readBack, kinematics, recorder, space, ccd, overlaps, paths } = simulation
  recorder.receiveLasting(result)
  readBack.receive(result)
  kinematics.advanceSlice(paths.seconds, slice === slices - 1)
  space.outdateAll(bodies.steppedInSlice)
  recorder.receiveOthers(result, paths.seconds)
  simulation.jointMonitor.findBreaks()
  bodies.fields?.endSlice()
  simulation.energyLimit.run(result)
  // Those two move bodies, and measuring a blow may have refreshed the trees before them.
  space.outdateAll(bodies.poseDirty)
  ccd.run()
  simulation.projection.run()
  simulation.containment.run()
  simulation.oneWay.endSlice()
  overlaps.find(slice === 0)
  space.endSlice()
  paths.clear()
}
