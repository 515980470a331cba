import { createPhysics, type Physics, type PhysicsOptions } from '@bitphys/core'
import { createThreeSync, type ThreeSync } from '@bitphys/three-sync'
import { addComponents, addEntity, type ComponentRef, createWorld } from 'bitecs'
import { Scene } from 'three'
import type { SceneDefinition, SceneHooks, Settings } from './scene.js'

export const DEFAULT_TICK_RATE = 60

/** One scene running on one backend: its world, and the three.js scene that shows it. */
export class Stage {
  readonly world: Physics['world']
  readonly view: ThreeSync
  readonly scene = new Scene()
  /** The `KeyboardEvent.code` of each key that is held. */
  readonly keys = new Set<string>()
  hooks: SceneHooks = {}
  /** Further worlds, which the scene runs and draws itself. */
  readonly peers: Stage[] = []
  /** Simulated seconds. */
  time = 0
  private seed = 1

  constructor(
    readonly physics: Physics,
    private readonly options: PhysicsOptions,
  ) {
    this.world = physics.world
    this.view = createThreeSync(physics)
  }

  /** Adds an entity with these components. */
  spawn(...components: ComponentRef[]): number {
    const entity = addEntity(this.world)
    addComponents(this.world, entity, ...components)
    return entity
  }

  /** Adds another world with the same options, which is disposed with this one. */
  async addPeer(): Promise<Stage> {
    const peer = new Stage(await createPhysics(createWorld(), this.options), this.options)
    this.peers.push(peer)
    return peer
  }

  /** The same numbers on every run, so that the halves of the split view get the same scene. */
  random(min = 0, max = 1): number {
    this.seed = (Math.imul(this.seed, 1664525) + 1013904223) >>> 0
    return min + (max - min) * (this.seed / 2 ** 32)
  }

  /** Calls `action` every `seconds` of simulated time, from the first tick on. */
  every(seconds: number, action: () => void): void {
    let wait = 0
    this.physics.onTick((dt) => {
      for (wait -= dt; wait < 0; wait += seconds) action()
    })
  }

  /** Runs the scene's own code and the physics. `draw` shows the result. */
  simulate(seconds: number): void {
    this.time += seconds
    this.hooks.frame?.(seconds)
    this.physics.update(seconds)
  }

  draw(): void {
    this.view.update()
    this.hooks.draw?.()
  }

  /** One whole frame. */
  frame(seconds: number): void {
    this.simulate(seconds)
    this.draw()
  }

  dispose(): void {
    for (const peer of this.peers) peer.dispose()
    this.physics.dispose()
  }
}

/** Builds a scene. `settings` are its own unless others are given. */
export async function createStage<S extends Settings>(
  definition: SceneDefinition<S>,
  options: PhysicsOptions,
  settings = { ...definition.settings } as S,
): Promise<Stage> {
  const tickRate = definition.tickRate ?? DEFAULT_TICK_RATE
  const all = { tickRate, ...options }
  const stage = new Stage(await createPhysics(createWorld(), all), all)
  try {
    stage.hooks = (await definition.build(stage, settings)) ?? {}
    stage.hooks.configure?.()
  } catch (error) {
    stage.dispose()
    throw error
  }
  return stage
}
