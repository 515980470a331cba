import { createCaptions, showMessage, showOutcome } from './page/captions.js'
import { element } from './page/dom.js'
import { createFilePicker } from './page/file-picker.js'
import { createFolds } from './page/folds.js'
import { createHistory } from './page/history.js'
import { HeldKeys, listenToKeyboard } from './page/keys.js'
import { createPads } from './page/pads.js'
import { createPanel } from './page/panel.js'
import { listenToPointer } from './page/pointer.js'
import { Sandbox } from './page/sandbox.js'
import { createSourceView } from './page/source-view.js'
import { Viewer } from './page/viewer.js'

// This also shows that WebGL is missing, which would otherwise leave an empty page.
addEventListener('error', (event) => {
  showMessage(event.error instanceof Error ? event.error.message : event.message)
  element('loading', HTMLElement).hidden = true
})

const viewer = new Viewer(element('view', HTMLCanvasElement))
const sandbox = new Sandbox(viewer, {
  began: () => showMessage(''),
  changed() {
    refreshPanel()
    refreshFilePicker()
    showState()
  },
  failed: (error) => reportError(error),
})
const keys = new HeldKeys(sandbox)
const history = createHistory(sandbox)
const refreshPanel = createPanel(element('panel', HTMLElement), sandbox, showState)
const refreshFilePicker = createFilePicker(sandbox)
const refreshCaptions = createCaptions(sandbox)
const refreshPads = createPads(sandbox, keys, refreshCaptions)

function showState(): void {
  history.record()
  refreshCaptions()
  refreshPads()
}

let lastTime = 0
function drawPicture(time: number): void {
  const seconds = (time - lastTime) / 1000
  lastTime = time
  requestAnimationFrame(drawPicture)
  refreshPads()
  sandbox.advance(seconds)
  showOutcome(sandbox)
}

createFolds()
listenToPointer(sandbox)
listenToKeyboard(sandbox, keys)
history.follow()
createSourceView(sandbox)
requestAnimationFrame(drawPicture)

// For the browser's console and the browser tests.
Object.assign(window, { sandbox })
