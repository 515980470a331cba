import type { PerspectiveCamera, Ray, Vector3Tuple } from 'three'
import type { Stage } from './stage.js'

export type Setting = number | boolean | string
export type Settings = Record<string, Setting>

/** How one of a scene's settings is shown: a slider if it has a range, a list if it has choices, else a switch. */
export interface Control {
  label: string
  min?: number
  max?: number
  step?: number
  choices?: readonly string[]
  /** A change builds the scene again. Otherwise the scene reads the setting as it runs. */
  restarts?: boolean
}

/** Where the orbit camera starts. */
export interface Overview {
  position: Vector3Tuple
  target: Vector3Tuple
  /** Metres to which it can back away, at the least. */
  reach?: number
}

/** One of the pictures that stand side by side. */
export interface Pane {
  title: string
  stage: Stage
}

/** Among a pad's buttons, this stands for a click in the middle of the view. */
export const CLICK = 'Click'

export type Stick = Record<'up' | 'left' | 'down' | 'right', string>

export const WASD: Stick = { up: 'KeyW', left: 'KeyA', down: 'KeyS', right: 'KeyD' }

/** One player's keys, as a touch screen shows them. Each is a `KeyboardEvent.code`. */
export interface Pad {
  /** Replaces the scene's hint. */
  hint: string
  /** The key that a stick holds in each direction. */
  stick?: Stick
  /** The label of a button for each key. The first lies nearest to the thumb. */
  buttons: Record<string, string>
}

/** What a running scene does besides being simulated. In the split view each half has its own. */
export interface SceneHooks {
  /** Runs before the physics of each frame, with the simulated time that the frame will take. */
  frame?(seconds: number): void
  /** Runs after the physics of each frame, when `RenderTransform` is up to date. */
  draw?(): void
  /** Runs at the start, and after a setting has changed. */
  configure?(): void
  /** Lines for the panel, by label. */
  readouts?: Record<string, () => string | number>
  /** What to say once a game is over. The page shows it, and R then starts the scene again. */
  outcome?(): string | undefined
  /** The pointer has moved to this ray from the camera. */
  point?(ray: Ray): void
  /** The mouse has moved by these pixels while captured or dragged. With this hook, a click captures it. */
  look?(right: number, down: number): void
  /** Replaces throwing a ball. */
  click?(ray: Ray): void
  /** `code` is that of `KeyboardEvent`. Keys that are held are also in `stage.keys`. */
  key?(code: string, isDown: boolean): void
  /** The keys that it reads, for touch screens. Assign another list when they change. */
  pads?: readonly Pad[]
  /** What the page lists below the description. */
  warnings?: readonly { path: string; message: string }[]
  /** Replaces the definition's `camera`, where that depends on what was built. */
  overview?: Overview
  /** Replaces the one picture of the stage by several side by side: of itself, and of its peers. */
  panes?: readonly Pane[]
  /** Replaces the orbit camera: places the camera before each picture. */
  camera?(camera: PerspectiveCamera): void
}

/** One scene of the sandbox. It touches no DOM, so tests and benchmarks can build it with `createStage`. */
export interface SceneDefinition<S extends Settings = Settings> {
  title: string
  description: string
  /** Replaces the line that explains the mouse. */
  hint?: string
  camera: Overview
  /** Metres from the origin within which there are shadows. Default 22. A smaller reach makes them finer. */
  shadowReach?: number
  /** Ticks a second at the start. Default 60. */
  tickRate?: number
  /** Frames a second at the start. By default there is one frame for each picture of the display. */
  frameRate?: number
  settings?: S
  controls?: { [Key in keyof S]: Control }
  /** `settings` is live: it changes as the controls are used. */
  // biome-ignore lint/suspicious/noConfusingVoidType: a scene without hooks has no return statement
  build(stage: Stage, settings: S): SceneHooks | void | Promise<SceneHooks | undefined>
}

/** Infers the type of `settings` for `build`. */
export function defineScene<S extends Settings>(scene: SceneDefinition<S>): SceneDefinition<S> {
  return scene
}
