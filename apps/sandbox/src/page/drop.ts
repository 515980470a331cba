import { showMessage } from './captions.js'
import type { Sandbox } from './sandbox.js'

/** Hands files that are dropped on the page to the scene, and shows what it has against them. */
export function listenToDrops(sandbox: Sandbox): void {
  async function deliver(files: File[]): Promise<void> {
    const takers = sandbox.runs.flatMap(({ stage }) => stage.hooks.drop ?? [])
    showMessage(takers.length > 0 ? '' : 'This scene takes no files. Drop a character on "Your character".')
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
    if (files.length > 0) sandbox.ready = sandbox.ready.then(() => deliver(files))
  })
}
