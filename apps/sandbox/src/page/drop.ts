import { showMessage } from './captions.js'
import type { Sandbox } from './sandbox.js'

/** Hands files that are dropped on the page to the scene, or to `openLevel` if the scene takes none. */
export function listenToDrops(sandbox: Sandbox, openLevel: (transfer: DataTransfer) => void): void {
  async function deliver(files: File[]): Promise<void> {
    const takers = sandbox.runs.flatMap(({ stage }) => stage.hooks.drop ?? [])
    showMessage('')
    try {
      for (const take of takers) await take(files)
    } catch (error) {
      showMessage(`Cannot use ${files[0].name}: ${error instanceof Error ? error.message : error}.`)
    }
  }

  // Without these the browser would leave the page to show the file.
  addEventListener('dragover', (event) => event.preventDefault())
  addEventListener('drop', (event) => {
    event.preventDefault()
    const files = [...(event.dataTransfer?.files ?? [])]
    if (!event.dataTransfer || files.length === 0) return
    if (sandbox.runs.some(({ stage }) => stage.hooks.drop)) sandbox.ready = sandbox.ready.then(() => deliver(files))
    else openLevel(event.dataTransfer)
  })
}
