import { findCharacter } from '../figures/find-character.js'
import { filesOfDrop, filesOfList } from '../levels/gather-files.js'
import { findLevels, readLevel } from '../levels/read-level.js'
import { characterScene } from '../scenes/own-character.js'
import { levelScene } from '../scenes/your-level.js'
import { showMessage } from './captions.js'
import { create, element } from './dom.js'
import type { Sandbox } from './sandbox.js'

const LEVEL_SCENE = 'your-level'
const CHARACTER_SCENE = 'own-character'
/** Of a folder's levels, so many are tried before it is refused. */
const MAX_TRIES = 5

type Files = ReadonlyMap<string, File>

function refusal(path: string, error: unknown): string {
  return `Cannot use ${path}: ${error instanceof Error ? error.message : error}`
}

/**
 * Opens the files that are dropped on the page or picked, each in the scene that is for its kind. A file that is
 * refused changes nothing. Returns the function that brings its part of the page up to date.
 */
export function createFilePicker(sandbox: Sandbox): () => void {
  const choice = element('level-choice', HTMLSelectElement)
  const hardLimits = element('level-hard-limits', HTMLInputElement)
  /** Where the level on show came from. */
  let shown: { files: Files; path: string; hardLimits: boolean } | undefined

  async function openLevel(files: Files, path: string): Promise<void> {
    const opened = { files, path, hardLimits: hardLimits.checked }
    await sandbox.adopt(LEVEL_SCENE, levelScene(await readLevel(files, path, opened.hardLimits)))
    sandbox.state.colliders = true
    shown = opened
    const paths = findLevels([...files.keys()])
    choice.replaceChildren(...paths.map((value) => Object.assign(create('option', value), { value })))
    Object.assign(choice, { value: path, hidden: false })
  }

  async function openCharacter(files: Files, path: string): Promise<void> {
    const { readCharacter } = await import('../figures/read-character.js')
    await sandbox.adopt(CHARACTER_SCENE, characterScene({ name: path, load: await readCharacter(files, path) }))
  }

  async function open(files: Files): Promise<void> {
    const expectsCharacter = sandbox.state.scene === CHARACTER_SCENE
    const character = await findCharacter(files, expectsCharacter)
    // A skinned model that is no humanoid can still be a level, but not where a character was asked for.
    const levels = character && expectsCharacter ? [] : findLevels([...files.keys()]).slice(0, MAX_TRIES)
    const tries = levels.map((path) => ({ path, open: openLevel }))
    if (character) tries.unshift({ path: character, open: openCharacter })
    if (tries.length === 0) return showMessage('There is no .unity, .prefab, .gltf, .glb, .vrm or .json file in that.')

    const refusals: string[] = []
    for (const { path, open } of tries) {
      try {
        await open(files, path)
        break
      } catch (error) {
        refusals.push(refusal(open === openCharacter ? `${path} as a character` : path, error))
      }
    }
    showMessage(refusals.join('\n'))
  }

  function take(files: Files | Promise<Files>): void {
    sandbox.enqueue('your files', async () => open(await files))
  }

  // Without these the browser would leave the page to show the file.
  addEventListener('dragover', (event) => event.preventDefault())
  addEventListener('drop', (event) => {
    event.preventDefault()
    if (event.dataTransfer?.files.length) take(filesOfDrop(event.dataTransfer))
  })
  for (const input of ['open-files', 'open-folder'].map((id) => element(id, HTMLInputElement))) {
    input.addEventListener('change', () => {
      take(filesOfList(Array.from(input.files ?? [])))
      // The same file may be chosen again once it has been edited.
      input.value = ''
    })
  }
  for (const control of [choice, hardLimits]) {
    control.addEventListener('change', () => {
      const path = choice.value
      sandbox.enqueue(path, async () => {
        if (!shown) return
        const before = shown
        await openLevel(before.files, path).catch((error) => {
          showMessage(refusal(path, error))
          choice.value = before.path
          hardLimits.checked = before.hardLimits
        })
      })
    })
  }

  return () => {
    const { scene } = sandbox.state
    element('files', HTMLElement).hidden = scene !== LEVEL_SCENE && scene !== CHARACTER_SCENE
    element('level', HTMLElement).hidden = scene !== LEVEL_SCENE
  }
}
