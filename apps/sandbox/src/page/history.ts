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

  function follow(): void {
    const complaints: string[] = []
    const address = readAddress(location.search, (complaint) => complaints.push(complaint))
    sceneOfEntry = address.scene
    sandbox.visit(address).then(() => complaints.forEach(addMessage))
  }
  addEventListener('popstate', follow)

  return {
    follow,
    record() {
      // The state may still be that of an entry that the user has left.
      if (sandbox.isBusy) return
      const { state } = sandbox
      const search = formatAddress(state)
      if (state.scene !== sceneOfEntry) history.pushState(null, '', search)
      else if (search !== location.search || location.hash) history.replaceState(null, '', search)
      sceneOfEntry = state.scene
    },
  }
}
