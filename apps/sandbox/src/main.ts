import { formatAddress, readAddress } from './page/address.js'
import { element, showCaptions, showMessage, showOutcome } from './page/captions.js'
import { listenToDrops } from './page/drop.js'
import { listenToInput } from './page/input.js'
import { createLevelPicker } from './page/level-picker.js'
import { createPanel } from './page/panel.js'
import { Sandbox } from './page/sandbox.js'
import { Viewer } from './page/viewer.js'

// This also shows that WebGL is missing, which would otherwise leave an empty page.
addEventListener('error', (event) => showMessage(event.message))

const viewer = new Viewer(element('view', HTMLCanvasElement))
const sandbox = new Sandbox(viewer, readAddress(location.search, showMessage), {
  changed() {
    refreshPanel()
    levelPicker.refresh()
    showState()
  },
  failed: (error) => reportError(error),
})
const refreshPanel = createPanel(element('panel', HTMLElement), sandbox, showState)
const levelPicker = createLevelPicker(sandbox)

function showState(): void {
  history.replaceState(null, '', formatAddress(sandbox.state))
  showCaptions(sandbox)
}

let lastTime = 0
function drawPicture(time: number): void {
  const seconds = (time - lastTime) / 1000
  lastTime = time
  requestAnimationFrame(drawPicture)
  sandbox.advance(seconds)
  showOutcome(sandbox)
}

listenToInput(sandbox)
listenToDrops(sandbox, levelPicker.drop)
sandbox.open(sandbox.state.scene)
requestAnimationFrame(drawPicture)

// For the browser's console and the browser tests.
Object.assign(window, { sandbox })
