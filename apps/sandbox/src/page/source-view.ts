import { formatAddress } from './address.js'
import { create, element, onFollow } from './dom.js'
import type { Sandbox } from './sandbox.js'
import { pathOfScene, readSource } from './sources.js'

const HASH = '#source'

/** Makes the Source link show the scene's file, in which each import leads to the file that it names. */
export function createSourceView(sandbox: Sandbox): void {
  const dialog = element('source', HTMLDialogElement)
  const text = element('source-text', HTMLElement)
  let wanted: string[] = []

  function linkTo(label: string, trail: string[]): HTMLElement {
    const link = Object.assign(create('a', label), { href: formatAddress(sandbox.state) + HASH })
    onFollow(link, () => show(trail))
    return link
  }

  /** Shows the last of the files through which the reader has come. */
  async function show(trail: string[]): Promise<void> {
    wanted = trail
    const path = trail[trail.length - 1]
    const earlier = trail.slice(0, -1).map((path, index) => linkTo(path, trail.slice(0, index + 1)))
    element('source-files', HTMLElement).replaceChildren(...earlier, create('b', path))
    text.textContent = 'Loading…'
    if (!dialog.open) dialog.showModal()
    text.focus()
    const pieces = await readSource(path).then(
      (tokens) =>
        tokens.map(({ text, kind, file }) => (file ? linkTo(text, [...trail, file]) : create('span', text, kind))),
      (error) => [`Cannot load ${path}: ${error}`],
    )
    if (wanted === trail) text.replaceChildren(...pieces)
  }

  const showScene = () => show([pathOfScene(sandbox.state.scene)])
  onFollow(element('source-link', HTMLAnchorElement), showScene)
  // A click beside the dialog lands on the dialog itself.
  dialog.addEventListener('click', ({ target }) => target === dialog && dialog.close())

  function followAddress(): void {
    if (location.hash === HASH) sandbox.ready.then(showScene)
    else dialog.close()
  }
  addEventListener('popstate', followAddress)
  followAddress()
}
