import { SCENES } from '../scenes/index.js'
import type { Control, Setting, Settings } from '../stage/scene.js'
import { DEFAULT_TICK_RATE } from '../stage/stage.js'
import { BACKEND_NAMES, type BackendName } from './backends.js'

const DEFAULT_FRAME_RATE = 60
/** Comes before the name of a scene's own setting, which may also be the name of one of the page's. */
const SETTING_PREFIX = 'scene.'
const ON = ['', 'true', '1', 'on', 'yes']
const OFF = ['false', '0', 'off', 'no']

/** The options that stay as they are from one scene to the next, at their defaults. */
const LASTING = {
  split: false,
  threads: false,
  paused: false,
  /** Simulated seconds for each real one. */
  speed: 1,
  interpolate: true,
  colliders: false,
  contacts: false,
  centersOfMass: false,
  joints: false,
}

export const RANGES = {
  speed: { min: 0.02, max: 1, step: 0.01 },
  tickRate: { min: 10, max: 240, step: 1 },
  frameRate: { min: 10, max: 240, step: 1 },
}

/** What each scene sets anew when it is opened. */
export interface SceneState {
  scene: string
  /** The scene's own, shared by the halves of the split view. */
  settings: Settings
  tickRate: number
  /** Whether frames come at `frameRate` instead of one for each picture. */
  fixedFrames: boolean
  frameRate: number
}

/** All that the controls can change. A link carries it, as in `?scene=rain&backend=ammo&colliders&scene.bodies=900`. */
export type Address = SceneState & typeof LASTING & { backend: BackendName }

type Limits = Omit<Control, 'label'>

export function startOf(scene: string): SceneState {
  const { settings, tickRate = DEFAULT_TICK_RATE, frameRate } = SCENES[scene]
  const frames = { fixedFrames: frameRate !== undefined, frameRate: frameRate ?? DEFAULT_FRAME_RATE }
  return { scene, settings: { ...settings }, tickRate, ...frames }
}

/** A slider's steps leave noise in the last digits. */
function tidy(value: Setting): Setting {
  return typeof value === 'number' ? Number(value.toFixed(9)) || 0 : value
}

/** The value of `text`, of the same type as `usual`, or else the words for what it should have been. */
function parse(text: string, usual: Setting, limits: Limits): Setting | { expected: string } {
  if (typeof usual === 'boolean') {
    const word = text.toLowerCase()
    return ON.includes(word) || (OFF.includes(word) ? false : { expected: 'true or false' })
  }
  const { choices, min = Number.NEGATIVE_INFINITY, max = Number.POSITIVE_INFINITY, step } = limits
  if (typeof usual === 'string') return !choices || choices.includes(text) ? text : { expected: choices.join(', ') }
  const value = Number(text.trim() || Number.NaN)
  if (!Number.isFinite(value) || value < min || value > max) return { expected: `a number from ${min} to ${max}` }
  return tidy(step ? usual + Math.round((value - usual) / step) * step : value)
}

/** A value that the controls could not give is passed to `complain`, and gives way to the default. */
export function readAddress(search: string, complain: (message: string) => void): Address {
  const parameters = new URLSearchParams(search)
  function choose<Name extends string>(key: string, names: Name[]): Name {
    const asked = parameters.get(key)
    const found = names.find((name) => name === asked)
    if (asked !== null && !found) complain(`There is no ${key} "${asked}". Choose from ${names.join(', ')}.`)
    return found ?? names[0]
  }
  function read(values: Settings, limits: Record<string, Limits>, prefix = ''): void {
    for (const [key, usual] of Object.entries(values)) {
      const text = parameters.get(prefix + key)
      if (text === null) continue
      const value = parse(text, usual, limits[key] ?? {})
      if (typeof value === 'object') complain(`${prefix}${key} cannot be "${text}". It takes ${value.expected}.`)
      else values[key] = value
    }
  }

  const { scene, settings, ...rates } = startOf(choose('scene', Object.keys(SCENES)))
  const options = { ...LASTING, ...rates }
  read(options, RANGES)
  read(settings, SCENES[scene].controls ?? {}, SETTING_PREFIX)
  return { scene, backend: choose('backend', BACKEND_NAMES), settings, ...options }
}

function formatChanges(values: Settings, defaults: Settings, prefix = ''): string[] {
  return Object.entries(defaults).flatMap(([key, usual]) => {
    const value = tidy(values[key])
    if (value === tidy(usual)) return []
    return prefix + (value === true ? key : `${key}=${encodeURIComponent(value)}`)
  })
}

/** Leaves out whatever is at its default, except the scene and the backend. */
export function formatAddress({ scene, backend, settings, ...options }: Address): string {
  const { scene: _, settings: usualSettings, ...rates } = startOf(scene)
  const changes = [
    ...formatChanges(options, { ...LASTING, ...rates }),
    ...formatChanges(settings, usualSettings, SETTING_PREFIX),
  ]
  return `?${[`scene=${scene}`, `backend=${backend}`, ...changes].join('&')}`
}
