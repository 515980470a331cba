import type { Ray } from 'three'
import { SCENES } from '../scenes/index.js'
import type { Pad, Pane, SceneDefinition } from '../stage/scene.js'
import { createStage } from '../stage/stage.js'
import { type Address, readAddress, type SceneState, startOf } from './address.js'
import { BACKEND_NAMES, BACKENDS } from './backends.js'
import { Run } from './run.js'
import type { Viewer } from './viewer.js'

/** Seconds. After a stall the simulation goes on from where it was, rather than catching up. */
const MAX_PICTURE_TIME = 0.1

/** How the sandbox tells the page what has happened. */
export interface SandboxEvents {
  /** A change has begun, so what went wrong before it is out of date. */
  began(): void
  /** Other runs or other engines are on show, or something else is loading. */
  changed(): void
  failed(error: unknown): void
}

/** Runs the chosen scene on the chosen engines. */
export class Sandbox {
  readonly state: Address
  runs: Run[] = []
  /** Loading is asynchronous, so changes wait in line. This settles when the last one is done. */
  ready: Promise<void> = Promise.resolve()
  /** What the change at the head of the line is waiting for. */
  loading = ''
  private changesInLine = 0
  /** Some are replaced by those for the visitor's own files. */
  private readonly definitions = { ...SCENES }
  /** Whether the camera has been placed for this scene. */
  private isAimed = false
  /** Seconds that are too few for a fixed frame. */
  private leftOver = 0

  constructor(
    readonly viewer: Viewer,
    private readonly events: SandboxEvents,
  ) {
    this.state = readAddress('', events.failed)
  }

  get definition(): SceneDefinition {
    return this.definitions[this.state.scene]
  }

  get isBusy(): boolean {
    return this.changesInLine > 0
  }

  get pads(): readonly Pad[] | undefined {
    return this.runs[0]?.stage.hooks.pads
  }

  /** The pictures, from left to right. The split view has room only for the first of each engine's. */
  get panes(): readonly Pane[] {
    const { runs } = this
    if (runs.length === 1 && runs[0].stage.hooks.panes) return runs[0].stage.hooks.panes
    return runs.map(({ backend, stage }) => ({
      title: BACKENDS[backend].title,
      stage: stage.hooks.panes?.[0].stage ?? stage,
    }))
  }

  /** What a game that is over has to say. */
  get outcome(): string | undefined {
    return this.runs.map(({ stage }) => stage.hooks.outcome?.()).find(Boolean)
  }

  /** Starts a scene with its own settings and camera. */
  open(scene: string): Promise<void> {
    return this.visit(startOf(scene))
  }

  /** Starts a scene with these settings, and its own camera. */
  visit(state: SceneState | Address): Promise<void> {
    return this.enqueue(SCENES[state.scene].title, () => {
      Object.assign(this.state, state)
      this.isAimed = false
      return this.build()
    })
  }

  /** Starts the scene again, with the settings and the camera as they are. */
  reset(): Promise<void> {
    return this.enqueue(this.definition.title, () => this.build())
  }

  /** Gives a scene another definition and starts it. If that throws, nothing changes. Call it within `enqueue`. */
  async adopt(scene: string, definition: SceneDefinition): Promise<void> {
    const state = scene === this.state.scene ? this.state : startOf(scene)
    const runs = await this.start(definition, state)
    Object.assign(this.state, state)
    this.definitions[scene] = definition
    this.isAimed = false
    this.show(runs)
  }

  /** Hands the running world to the engine in `state.backend`. The split view has both already. */
  swapBackend(): Promise<void> {
    const { backend } = this.state
    return this.enqueue(BACKENDS[backend].title, async () => {
      const [run] = this.runs
      if (!run) return this.build()
      if (this.runs.length > 1 || run.backend === backend) return
      try {
        await run.stage.physics.setBackend(await BACKENDS[backend].load(this.state))
      } finally {
        this.state.backend = run.backend
      }
    })
  }

  click(ray: Ray): void {
    for (const { hand, stage } of this.runs) {
      if (stage.hooks.click) stage.hooks.click(ray)
      else hand.throwBall(ray)
    }
  }

  /** Pauses, and runs exactly one tick. */
  step(): void {
    this.state.paused = true
    this.simulate(1 / this.state.tickRate)
  }

  applyTickRate(): void {
    for (const { stage } of this.runs) stage.physics.configure({ tickRate: this.state.tickRate })
  }

  applySettings(): void {
    for (const { stage } of this.runs) stage.hooks.configure?.()
  }

  /** Lets `seconds` of real time pass, and draws a picture. */
  advance(seconds: number): void {
    const { paused, speed, fixedFrames, frameRate } = this.state
    const simulated = paused ? 0 : Math.min(seconds, MAX_PICTURE_TIME) * speed
    if (fixedFrames && !paused) {
      this.leftOver += simulated
      for (; this.leftOver >= 1 / frameRate; this.leftOver -= 1 / frameRate) this.simulate(1 / frameRate)
    } else {
      this.simulate(simulated)
    }
    for (const run of this.runs) run.draw(this.state)
    this.viewer.render(this.panes.map((pane) => pane.stage))
  }

  private simulate(seconds: number): void {
    for (const run of this.runs) run.simulate(seconds)
  }

  /** Makes a change once those before it are done. `loading` names what it waits for. */
  enqueue(loading: string, change: () => Promise<void>): Promise<void> {
    const { began, changed, failed } = this.events
    this.changesInLine++
    this.ready = this.ready
      .then(() => {
        began()
        this.announce(loading)
        return change()
      })
      .catch(failed)
      .then(() => {
        this.changesInLine--
        changed()
      })
      .catch(failed)
    return this.ready
  }

  private announce(loading: string): void {
    this.loading = loading
    this.events.changed()
  }

  private async build(): Promise<void> {
    // The old worlds go first, since a phone has little memory.
    this.show([])
    this.show(await this.start(this.definition, this.state))
  }

  private show(runs: Run[]): void {
    this.dispose(this.runs)
    this.runs = runs
    if (this.isAimed || runs.length === 0) return
    this.viewer.aim(runs[0].stage.hooks.overview ?? this.definition.camera)
    this.isAimed = true
  }

  private dispose(runs: Run[]): void {
    for (const { stage } of runs) {
      for (const { scene } of [stage, ...stage.peers]) this.viewer.free(scene)
      stage.dispose()
    }
  }

  /** The halves of the split view must start in the same frame, so neither runs before both are built. */
  private async start(definition: SceneDefinition, { tickRate, settings }: SceneState): Promise<Run[]> {
    const runs: Run[] = []
    try {
      for (const name of this.state.split ? BACKEND_NAMES : [this.state.backend]) {
        this.announce(BACKENDS[name].title)
        const options = { backend: await BACKENDS[name].load(this.state), tickRate, onError: this.events.failed }
        const stage = await createStage(definition, options, settings)
        for (const { scene } of [stage, ...stage.peers]) this.viewer.light(scene, definition.shadowReach)
        runs.push(new Run(stage))
      }
    } catch (error) {
      this.dispose(runs)
      throw error
    }
    return runs
  }
}
