import { Sphere, Vector3 } from 'three'
import { filesOfDrop, filesOfList } from '../levels/gather-files.js'
import { findLevels, readLevel } from '../levels/read-level.js'
import { chosen } from '../scenes/your-level.js'
import { element, showMessage } from './captions.js'
import type { Sandbox } from './sandbox.js'

const SCENE = 'your-level'
/** More would make the page slow, and nobody reads that far. */
const MAX_LISTED = 500
/** From what is looked at to the camera, in radii of that. */
const VIEW_OFFSET = new Vector3(1.3, 1.2, 2.4)
/** Metres. */
const MIN_VIEW_RADIUS = 1

/** Names and messages come from the file, so they are never HTML. */
function create<Tag extends 'li' | 'option'>(tag: Tag, textContent: string): HTMLElementTagNameMap[Tag] {
  return Object.assign(document.createElement(tag), { textContent })
}

function showWarnings(): void {
  const warnings = chosen.shown?.warnings ?? []
  const lines = warnings.slice(0, MAX_LISTED).map(({ path, message }) => `${path}: ${message}`)
  if (warnings.length > lines.length) lines.push(`and ${warnings.length - lines.length} more`)
  element('warnings', HTMLElement).replaceChildren(...lines.map((line) => create('li', line)))
}

export interface LevelPicker {
  /** Opens the first level of a drop. Call it during the event. */
  drop(transfer: DataTransfer): void
  /** Brings its part of the page up to date. */
  refresh(): void
}

/** The part of the page that opens the visitor's levels and lists their warnings. */
export function createLevelPicker(sandbox: Sandbox): LevelPicker {
  const choice = element('level-choice', HTMLSelectElement)
  const hardLimits = element('level-hard-limits', HTMLInputElement)
  let files: ReadonlyMap<string, File> = new Map()
  /** Reading is asynchronous, so drops wait in line. */
  let line = Promise.resolve()

  function enqueue(work: () => Promise<void>): void {
    showMessage('')
    line = line.then(work).catch((error) => showMessage(error instanceof Error ? error.message : String(error)))
  }

  async function open(path: string): Promise<void> {
    const previous = chosen.level
    Object.assign(chosen, { level: await readLevel(files, path, hardLimits.checked), shown: undefined })
    sandbox.state.colliders = true
    await sandbox.open(SCENE)
    if (!chosen.shown) {
      // The sandbox has shown why it was refused.
      chosen.level = previous
      await sandbox.open(SCENE)
      return
    }
    const { center, radius } = chosen.shown.focus.getBoundingSphere(new Sphere())
    const position = center.clone().addScaledVector(VIEW_OFFSET, Math.max(radius, MIN_VIEW_RADIUS))
    sandbox.viewer.aim({ position: position.toArray(), target: center.toArray() })
  }

  function take(given: Promise<Map<string, File>> | Map<string, File>): void {
    enqueue(async () => {
      const found = await given
      const levels = findLevels([...found.keys()])
      if (levels.length === 0) throw new Error('There is no .unity, .prefab, .gltf, .glb or .json file in that.')
      files = found
      choice.replaceChildren(...levels.map((path) => Object.assign(create('option', path), { value: path })))
      choice.hidden = false
      await open(levels[0])
    })
  }

  for (const input of ['level-files', 'level-folder'].map((id) => element(id, HTMLInputElement))) {
    input.addEventListener('change', () => {
      take(filesOfList(Array.from(input.files ?? [])))
      // The same file may be chosen again once it has been edited.
      input.value = ''
    })
  }
  for (const control of [choice, hardLimits]) {
    control.addEventListener('change', () => files.size > 0 && enqueue(() => open(choice.value)))
  }

  return {
    drop: (transfer) => take(filesOfDrop(transfer)),
    refresh() {
      element('level', HTMLElement).hidden = sandbox.state.scene !== SCENE
      showWarnings()
    },
  }
}
