import { SCENES } from '../scenes/index.js'
import { formatAddress } from './address.js'
import type { Sandbox } from './sandbox.js'

const DEFAULT_HINT = 'Click to throw a ball. Drag a body to move it, or the background to look around.'

export function element<Type extends HTMLElement>(id: string, type: new () => Type): Type {
  const found = document.getElementById(id)
  if (!(found instanceof type)) throw new Error(`The page has no ${type.name} with the id "${id}"`)
  return found
}

/** Shows `text` as a warning, or takes the warning away if it is empty. It may come from a link, so it is never HTML. */
export function showMessage(text: string): void {
  Object.assign(element('message', HTMLElement), { textContent: text, hidden: text === '' })
}

/** Says how a game has ended, for as long as it is over. */
export function showOutcome({ outcome = '' }: Sandbox): void {
  const text = element('outcome-text', HTMLElement)
  if (text.textContent === outcome) return
  text.textContent = outcome
  element('outcome', HTMLElement).hidden = outcome === ''
}

/** Writes the scene list, the description and the engines' names. */
export function showCaptions(sandbox: Sandbox): void {
  const { definition, panes } = sandbox
  document.title = `${definition.title} · bitphys`
  element('description', HTMLElement).textContent = definition.description
  element('hint', HTMLElement).textContent = definition.hint ?? DEFAULT_HINT
  element('scenes', HTMLElement).replaceChildren(...Object.keys(SCENES).map((scene) => linkTo(scene, sandbox)))
  const labels = panes.map(({ title }) => Object.assign(document.createElement('span'), { textContent: title }))
  document.body.classList.toggle('split', panes.length > 1)
  document.body.classList.toggle('panes', panes.length > 2)
  element('labels', HTMLElement).replaceChildren(...labels)
}

function linkTo(scene: string, sandbox: Sandbox): HTMLAnchorElement {
  const link = document.createElement('a')
  link.textContent = SCENES[scene].title
  link.href = formatAddress({ ...sandbox.state, scene })
  if (scene === sandbox.state.scene) link.ariaCurrent = 'page'
  link.addEventListener('click', (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return
    event.preventDefault()
    showMessage('')
    sandbox.open(scene)
  })
  return link
}
