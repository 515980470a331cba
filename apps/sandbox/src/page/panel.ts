import { getStats } from '@bitphys/core'
import { type BladeApi, type FolderApi, Pane } from 'tweakpane'
import { RANGES } from './address.js'
import { BACKEND_NAMES, BACKENDS } from './backends.js'
import type { Run } from './run.js'
import type { Sandbox } from './sandbox.js'

/** Milliseconds between updates of the readouts. */
const READOUT_INTERVAL = 250
const READOUT_TAG = 'readout'

type Readouts = Record<string, (run: Run) => string | number | undefined>

const READOUTS: Readouts = {
  'frame (ms)': ({ times }) => times.frame.toFixed(2),
  'step (ms)': ({ times }) => times.step.toFixed(2),
  'sync (ms)': ({ times }) => times.sync.toFixed(2),
  threads: ({ stage }) => getStats(stage.physics).threads,
  'bodies awake': ({ stage }) => `${getStats(stage.physics).awakeBodies}/${getStats(stage.physics).bodies}`,
  contacts: ({ stage }) => getStats(stage.physics).contacts,
  slices(run) {
    const slices = run.mostSlices || getStats(run.stage.physics).slices
    run.mostSlices = 0
    return slices
  },
}

function isReadout(blade: BladeApi): boolean {
  return 'tag' in blade && blade.tag === READOUT_TAG
}

/** Builds the controls, and returns the function that brings them up to date with the sandbox. */
export function createPanel(container: HTMLElement, sandbox: Sandbox, stateChanged: () => void): () => void {
  const { state } = sandbox
  const pane = new Pane({ container })

  // Tweakpane also reports the changes that `refresh` finds, which are the sandbox's own.
  let isRefreshing = false
  const byUser = (action: () => unknown) => () => isRefreshing || action()
  const reset = byUser(() => sandbox.reset())
  function refresh(): void {
    isRefreshing = true
    pane.refresh()
    isRefreshing = false
    backend.disabled = state.split
    frameRate.disabled = !state.fixedFrames
  }
  // Browsers limit how often the address may be written, so a slider counts once it is let go.
  pane.on('change', ({ last, target }) => last && !isRefreshing && !isReadout(target) && stateChanged())

  const options = BACKEND_NAMES.map((value) => ({ value, text: BACKENDS[value].title }))
  const backend = pane.addBinding(state, 'backend', { options })
  backend.on(
    'change',
    byUser(() => sandbox.swapBackend()),
  )
  pane.addBinding(state, 'split', { label: 'split view' }).on('change', reset)
  pane.addBinding(state, 'threads', { label: 'Jolt threads' }).on('change', reset)
  pane.addButton({ title: 'Reset' }).on('click', reset)
  const refreshScene = createSceneFolder(pane.addFolder({ title: 'Scene' }), sandbox)

  const time = pane.addFolder({ title: 'Time' })
  time.addBinding(state, 'paused')
  time.addButton({ title: 'Step one tick' }).on('click', () => {
    sandbox.step()
    refresh()
    stateChanged()
  })
  time.addBinding(state, 'speed', { label: 'slow motion', ...RANGES.speed })
  time
    .addBinding(state, 'tickRate', { label: 'tick rate', ...RANGES.tickRate })
    .on('change', () => sandbox.applyTickRate())
  time.addBinding(state, 'fixedFrames', { label: 'fixed frames' }).on('change', () => {
    frameRate.disabled = !state.fixedFrames
  })
  const frameRate = time.addBinding(state, 'frameRate', { label: 'frame rate', ...RANGES.frameRate })
  time.addBinding(state, 'interpolate')

  const debug = pane.addFolder({ title: 'Debug lines' })
  debug.addBinding(state, 'colliders')
  debug.addBinding(state, 'contacts')
  debug.addBinding(state, 'centersOfMass', { label: 'centres of mass' })
  debug.addBinding(state, 'joints')

  addReadouts(pane.addFolder({ title: 'Readout' }), sandbox, READOUTS)

  return () => {
    refreshScene()
    refresh()
  }
}

/** Returns the function that fills the folder with the scene's own controls and readouts. */
function createSceneFolder(folder: FolderApi, sandbox: Sandbox): () => void {
  let shownSettings: object | undefined
  let lines: BladeApi[] = []
  return () => {
    const { definition, state, runs } = sandbox
    // A restart keeps the controls, one of which the user may still be holding.
    if (shownSettings !== state.settings) {
      for (const child of folder.children) child.dispose()
      lines = []
      for (const [key, { restarts, choices, ...look }] of Object.entries(definition.controls ?? {})) {
        const list = choices && { options: choices.map((value) => ({ value, text: value })) }
        folder.addBinding(state.settings, key, { ...look, ...list }).on('change', ({ last }) => {
          if (!restarts) sandbox.applySettings()
          else if (last) sandbox.reset()
        })
      }
    }
    shownSettings = state.settings
    // A scene's readouts are known once it runs.
    if (lines.length === 0) {
      const own: Readouts = {}
      for (const label in runs[0]?.stage.hooks.readouts) own[label] = ({ stage }) => stage.hooks.readouts?.[label]?.()
      lines = addReadouts(folder, sandbox, own)
    }
    folder.hidden = folder.children.length === 0
  }
}

/** In the split view each line has a value for each half. */
function addReadouts(folder: FolderApi, sandbox: Sandbox, readouts: Readouts): BladeApi[] {
  return Object.entries(readouts).map(([label, read]) => {
    const line = {
      get text() {
        return sandbox.runs.map(read).join(' | ')
      },
    }
    return folder.addBinding(line, 'text', { label, tag: READOUT_TAG, readonly: true, interval: READOUT_INTERVAL })
  })
}
