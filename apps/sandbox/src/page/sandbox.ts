import { SCENES } from '../scenes/index.js'
import type { Pane, SceneDefinition, Settings } from '../stage/scene.js'
import { createStage, DEFAULT_TICK_RATE } from '../stage/stage.js'
import type { Address } from './address.js'
import { BACKEND_NAMES, BACKENDS, type BackendName } from './backends.js'
import { Run } from './run.js'
import type { Viewer } from './viewer.js'

/** Seconds. After a stall the simulation goes on from where it was, rather than catching up. */
const MAX_PICTURE_TIME = 0.1
const DEFAULT_FRAME_RATE = 60

/** Everything that the controls can change. */
export interface State extends Address {
  /** Simulated seconds for each real one. */
  speed: number
  tickRate: number
  /** Whether frames come at `frameRate` instead of one for each picture. */
  fixedFrames: boolean
  frameRate: number
  interpolate: boolean
}

/** How the sandbox tells the page what has happened. */
export interface SandboxEvents {
  /** Other runs or other engines are on show. */
  changed(): void
  failed(error: unknown): void
}

/** Runs the chosen scene on the chosen engines. */
export class Sandbox {
  readonly state: State
  definition: SceneDefinition
  /** The scene's own settings, shared by the halves of the split view. */
  settings: Settings = {}
  runs: Run[] = []
  /** Loading is asynchronous, so changes wait in line. This settles when the last one is done. */
  ready: Promise<void> = Promise.resolve()
  /** Seconds that are too few for a fixed frame. */
  private leftOver = 0

  constructor(
    readonly viewer: Viewer,
    address: Address,
    private readonly events: SandboxEvents,
  ) {
    const rates = { tickRate: DEFAULT_TICK_RATE, frameRate: DEFAULT_FRAME_RATE, fixedFrames: false }
    this.state = { ...address, ...rates, speed: 1, interpolate: true }
    this.definition = SCENES[address.scene]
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
    return this.enqueue(async () => {
      const definition = SCENES[scene]
      const { tickRate = DEFAULT_TICK_RATE, frameRate = DEFAULT_FRAME_RATE } = definition
      Object.assign(this.state, { scene, tickRate, frameRate, fixedFrames: 'frameRate' in definition })
      this.definition = definition
      this.settings = { ...definition.settings }
      this.viewer.aim(definition.camera)
      await this.build()
    })
  }

  /** Starts the scene again, with the settings and the camera as they are. */
  reset(): Promise<void> {
    return this.enqueue(() => this.build())
  }

  /** Hands the running world to the engine in `state.backend`. The split view has both already. */
  swapBackend(): Promise<void> {
    const { backend } = this.state
    return this.enqueue(async () => {
      const [run] = this.runs
      if (this.runs.length !== 1 || run.backend === backend) return
      try {
        await run.stage.physics.setBackend(await BACKENDS[backend].load(this.state))
      } finally {
        this.state.backend = run.backend
      }
    })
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

  private enqueue(change: () => Promise<void>): Promise<void> {
    this.ready = this.ready.then(change).catch(this.events.failed).then(this.events.changed).catch(this.events.failed)
    return this.ready
  }

  private async build(): Promise<void> {
    for (const { stage } of this.runs.splice(0)) {
      for (const { scene } of [stage, ...stage.peers]) this.viewer.free(scene)
      stage.dispose()
    }
    // The halves of the split view must start in the same frame, so neither runs before both are built.
    const runs: Run[] = []
    try {
      for (const backend of this.state.split ? BACKEND_NAMES : [this.state.backend])
        runs.push(await this.start(backend))
    } finally {
      this.runs = runs
    }
  }

  private async start(name: BackendName): Promise<Run> {
    const options = {
      backend: await BACKENDS[name].load(this.state),
      tickRate: this.state.tickRate,
      onError: this.events.failed,
    }
    const stage = await createStage(this.definition, options, this.settings)
    for (const { scene } of [stage, ...stage.peers]) this.viewer.light(scene, this.definition.shadowReach)
    return new Run(stage)
  }
}
