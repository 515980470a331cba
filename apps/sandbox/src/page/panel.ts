import { getStats } from '@bitphys/core'
import { type FolderApi, Pane } from 'tweakpane'
import { BACKEND_NAMES, BACKENDS } from './backends.js'
import type { Run } from './run.js'
import type { Sandbox } from './sandbox.js'

/** Milliseconds between updates of the readouts. */
const READOUT_INTERVAL = 250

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

/** Builds the controls, and returns the function that brings them up to date with the sandbox. */
export function createPanel(container: HTMLElement, sandbox: Sandbox, stateChanged: () => void): () => void {
  const { state } = sandbox
  const pane = new Pane({ container, title: 'Controls' })

  // Tweakpane also reports the changes that `refresh` finds, which are the sandbox's own.
  let isRefreshing = false
  const byUser = (action: () => unknown) => () => isRefreshing || action()
  function refresh(): void {
    isRefreshing = true
    pane.refresh()
    isRefreshing = false
    backend.disabled = state.split
    frameRate.disabled = !state.fixedFrames
  }

  const options = BACKEND_NAMES.map((value) => ({ value, text: BACKENDS[value].title }))
  const backend = pane.addBinding(state, 'backend', { options })
  backend.on(
    'change',
    byUser(() => sandbox.swapBackend()),
  )
  pane.addBinding(state, 'split', { label: 'split view' }).on('change', () => sandbox.reset())
  pane.addBinding(state, 'threads', { label: 'Jolt threads' }).on('change', () => sandbox.reset())
  pane.addButton({ title: 'Reset' }).on('click', () => sandbox.reset())
  const sceneFolder = pane.addFolder({ title: 'Scene' })

  const time = pane.addFolder({ title: 'Time' })
  time.addBinding(state, 'paused').on('change', stateChanged)
  time.addButton({ title: 'Step one tick' }).on('click', () => {
    sandbox.step()
    refresh()
  })
  time.addBinding(state, 'speed', { label: 'slow motion', min: 0.02, max: 1, step: 0.01 })
  time
    .addBinding(state, 'tickRate', { label: 'tick rate', min: 10, max: 240, step: 1 })
    .on('change', () => sandbox.applyTickRate())
  time.addBinding(state, 'fixedFrames', { label: 'fixed frames' }).on('change', () => {
    frameRate.disabled = !state.fixedFrames
  })
  const frameRate = time.addBinding(state, 'frameRate', { label: 'frame rate', min: 10, max: 240, step: 1 })
  time.addBinding(state, 'interpolate')

  const debug = pane.addFolder({ title: 'Debug lines' }).on('change', stateChanged)
  debug.addBinding(state, 'colliders')
  debug.addBinding(state, 'contacts')
  debug.addBinding(state, 'centersOfMass', { label: 'centres of mass' })
  debug.addBinding(state, 'joints')

  addReadouts(pane.addFolder({ title: 'Readout' }), sandbox, READOUTS)

  let shownSettings: object | undefined
  return () => {
    // A restart keeps the controls, one of which the user may still be holding.
    if (shownSettings !== sandbox.settings) fillSceneFolder(sceneFolder, sandbox)
    shownSettings = sandbox.settings
    refresh()
  }
}

function fillSceneFolder(folder: FolderApi, sandbox: Sandbox): void {
  for (const child of folder.children) child.dispose()
  for (const [key, { restarts, choices, ...look }] of Object.entries(sandbox.definition.controls ?? {})) {
    const list = choices && { options: choices.map((value) => ({ value, text: value })) }
    folder.addBinding(sandbox.settings, key, { ...look, ...list }).on('change', ({ last }) => {
      if (!restarts) sandbox.applySettings()
      else if (last) sandbox.reset()
    })
  }
  const readouts: Readouts = {}
  for (const label in sandbox.runs[0]?.stage.hooks.readouts) {
    readouts[label] = ({ stage }) => stage.hooks.readouts?.[label]?.()
  }
  addReadouts(folder, sandbox, readouts)
  folder.hidden = folder.children.length === 0
}

/** In the split view each line has a value for each half. */
function addReadouts(folder: FolderApi, sandbox: Sandbox, readouts: Readouts): void {
  for (const [label, read] of Object.entries(readouts)) {
    const line = {
      get text() {
        return sandbox.runs.map(read).join(' | ')
      },
    }
    folder.addBinding(line, 'text', { label, readonly: true, interval: READOUT_INTERVAL })
  }
}
