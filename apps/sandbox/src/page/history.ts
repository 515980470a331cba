import { formatAddress, readAddress } from './address.js'
import { addMessage } from './captions.js'
import type { Sandbox } from './sandbox.js'

export interface History {
  /** Opens what the browser's address says. */
  follow(): void
  /** Writes the sandbox's state to the browser's address. */
  record(): void
}

/** Gives each scene that is visited one entry in the browser's history, which holds its latest settings. */
export function createHistory(sandbox: Sandbox): History {
  let sceneOfEntry = ''
  /** Entries that the browser has gone to and the sandbox has not. Meanwhile its state belongs to another entry. */
  let behind = 0

  async function follow(): Promise<void> {
    const complaints: string[] = []
    const address = readAddress(location.search, (complaint) => complaints.push(complaint))
    sceneOfEntry = address.scene
    behind++
    await sandbox.visit(address)
    behind--
    complaints.forEach(addMessage)
    record()
  }

  function record(): void {
    if (behind > 0) return
    const { state } = sandbox
    const search = formatAddress(state)
    if (state.scene !== sceneOfEntry) history.pushState(null, '', search)
    else if (search !== location.search || location.hash) history.replaceState(null, '', search)
    sceneOfEntry = state.scene
  }

  addEventListener('popstate', follow)
  return { follow, record }
}
