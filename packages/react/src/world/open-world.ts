import { createPhysics, getPhysics, type Physics, type PhysicsOptions } from '@bitphys/core'
import { createWorld, type World } from 'bitecs'
import { Stage } from './stage.js'

/** A stage that is loading or has loaded. */
export interface Opening {
  readonly stage: Promise<Stage>
  /** Frees it, at once or when it has loaded. A physics that the world had before is left as it is. */
  close(): void
}

/** The last load for each world. A world takes one physics at a time, so the next load waits for it. */
const loads = /* @__PURE__ */ new WeakMap<World, Promise<unknown>>()

const createdHere = /* @__PURE__ */ new WeakSet<Physics>()

/** The physics that the game itself has given a world. */
export function findGamePhysics(world: World | undefined): Physics | undefined {
  const physics = world && getPhysics(world)
  return physics && !createdHere.has(physics) ? physics : undefined
}

/** Gives a world physics, unless it has that already. */
export function openWorld(world: World = createWorld(), options: Partial<PhysicsOptions>): Opening {
  let isClosed = false
  let free: (() => void) | undefined

  async function load(): Promise<Stage> {
    await loads.get(world)
    const existing = getPhysics(world)
    // `createPhysics` refuses options that have no backend.
    const physics: Physics = existing ?? (await createPhysics(world, options as PhysicsOptions))
    if (!existing) createdHere.add(physics)
    const stage = new Stage(physics)
    free = existing ? () => stage.close() : () => physics.dispose()
    if (isClosed) free()
    return stage
  }

  const stage = load()
  const settled = () => undefined
  loads.set(world, stage.then(settled, settled))
  return {
    stage,
    close() {
      isClosed = true
      free?.()
    },
  }
}
