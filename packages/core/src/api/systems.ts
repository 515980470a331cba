import * as check from '../base/checks.js'
import { IntList } from '../base/collections/int-list.js'
import type { Vec3 } from '../base/math/types.js'
import { vec3 } from '../base/math/vector.js'
import type { PhysicsStats } from '../tick/stats.js'
import { type Physics, schedulerOf, simulationOf, type TickSystem } from './physics.js'

/** For a game with its own scheduler, the first phase of a tick: `onTick` systems, then the pre-physics sync. */
export function prePhysicsSystem(physics: Physics): void {
  schedulerOf(physics).phase('prePhysicsSystem')
}

/** The second phase: the engine advances by one tick. */
export function stepSystem(physics: Physics): void {
  schedulerOf(physics).phase('stepSystem')
}

/** The third phase: bodies that moved come back into `Transform` and `Rigidbody`. */
export function postPhysicsSystem(physics: Physics): void {
  schedulerOf(physics).phase('postPhysicsSystem')
}

/** The last phase: contact callbacks, `afterTick` systems, and then the tick's errors. */
export function contactSystem(physics: Physics): void {
  schedulerOf(physics).phase('contactSystem')
}

const checkAlpha = check.between(0, 1)

/** Writes `RenderTransform` at `alpha`, from the last tick but one (0) to the last (1). */
export function renderTransformSystem(physics: Physics, alpha: number = physics.alpha): void {
  schedulerOf(physics).draw(checkAlpha(alpha, 'alpha'))
}

/** Runs `callback` at the start of every frame, with its seconds. What it does counts as done between frames. */
export function onFrame(physics: Physics, callback: (seconds: number) => void): () => void {
  return simulationOf(physics).hooks.onFrame.add(callback)
}

/** Runs `callback` after all those of `onFrame`, when it can see all that the game has done between frames. */
export function beforeTicks(physics: Physics, callback: (seconds: number) => void): () => void {
  return simulationOf(physics).hooks.beforeTicks.add(callback)
}

/**
 * Runs `system` on every tick between the pre-physics sync and the step: queries see all that `onTick` systems did, and
 * what it changes still reaches this step.
 */
export function beforeStep(physics: Physics, system: TickSystem): () => void {
  return simulationOf(physics).hooks.beforeStep.add(system)
}

/** As a system of `afterTargets`, but after all of those, when characters have moved too, and only if `isDue` says so. */
export function beforeEngine(physics: Physics, isDue: (dt: number) => boolean, system: TickSystem): () => void {
  return simulationOf(physics).hooks.beforeEngine.add(isDue, system)
}

/**
 * Runs `system` between the contact callbacks and the `afterTick` systems, on the ticks for which `isDue` says so. A tick
 * on which it is not due costs next to nothing, so `isDue` must not write a live field of core's.
 */
export function afterContacts(physics: Physics, isDue: (dt: number) => boolean, system: TickSystem): () => void {
  return simulationOf(physics).hooks.afterContacts.add(isDue, system)
}

/** As `afterContacts`, but after the `afterTick` systems, when it can see all that the game has done in the tick. */
export function atTickEnd(physics: Physics, isDue: (dt: number) => boolean, system: TickSystem): () => void {
  return simulationOf(physics).hooks.atTickEnd.add(isDue, system)
}

/** Tells `callback` whose `RenderTransform` has just been written: the first `count` of `entities`, which is reused. */
export function onRenderTransforms(
  physics: Physics,
  callback: (entities: Int32Array, count: number) => void,
): () => void {
  const { hooks, slots } = simulationOf(physics)
  check.callback(callback, 'The callback of onRenderTransforms')
  if (!slots.hasVersions) return hooks.onRenderTransforms.add(callback)
  const ids = new IntList()
  return hooks.onRenderTransforms.add((entities, count) => {
    ids.clear()
    for (let i = 0; i < count; i++) ids.push(slots.idOf(entities[i]))
    callback(ids.items, count)
  })
}

/** Runs `callback` when the physics is disposed, before its components are removed. */
export function onDispose(physics: Physics, callback: () => void): () => void {
  return simulationOf(physics).hooks.onDispose.add(callback)
}

/** The world's gravity in m/s². */
export function getGravity(physics: Physics): Vec3 {
  return vec3(...simulationOf(physics).settings.value.gravity)
}

/** How many more bodies fit below `maxBodies`. Those that are out of the simulation, or only sense, take no room. */
export function getRoomForBodies(physics: Physics): number {
  const { changes, assembler } = simulationOf(physics)
  changes.apply()
  return assembler.room
}

/** What the world holds, and what its last frame cost. */
export function getStats(physics: Physics): PhysicsStats {
  const { link, bodies, pairs, status, meter } = simulationOf(physics)
  const { slices, ticks, stepTime, frameTime } = meter
  let awakeBodies = 0
  for (let i = 0; i < bodies.stepped.count; i++) awakeBodies += 1 - bodies.asleep[bodies.stepped.items[i]]
  return {
    backend: status.backend,
    threads: 1,
    ...link.engine.getStats(),
    awakeBodies,
    contacts: pairs.count,
    slices,
    ticks,
    stepTime,
    syncTime: Math.max(frameTime - stepTime, 0),
  }
}

/**
 * For a feature: sets aside an error that it found during a tick, so that the tick can go on. It reaches `onError`
 * when the frame has finished. What is not a `PhysicsError` counts as thrown by the game's callback.
 */
export function reportError(physics: Physics, error: unknown, entity?: number): void {
  simulationOf(physics).faults.addAbout('A callback', error, entity)
}
