import { SCENES } from '../scenes/index.js'
import { formatAddress, startOf } from './address.js'
import { create, element, onFollow } from './dom.js'
import type { Sandbox } from './sandbox.js'

const DEFAULT_HINT = 'Click to throw a ball. Drag a body to move it, or the background to look around.'
/** More would make the page slow, and nobody reads that far. */
const MAX_WARNINGS = 500

/** Shows `text` as a warning, or takes the warning away if it is empty. It may come from a link, so it is never HTML. */
export function showMessage(text: string): void {
  Object.assign(element('message', HTMLElement), { textContent: text, hidden: text === '' })
}

/** Shows `text` after the warning that is up. */
export function addMessage(text: string): void {
  showMessage(`${element('message', HTMLElement).textContent} ${text}`.trim())
}

/** Says how a game has ended, for as long as it is over. */
export function showOutcome({ outcome = '' }: Sandbox): void {
  const text = element('outcome-text', HTMLElement)
  if (text.textContent === outcome) return
  text.textContent = outcome
  element('outcome', HTMLElement).hidden = outcome === ''
}

function hintOf({ definition, pads }: Sandbox): string {
  const hint = definition.hint ?? DEFAULT_HINT
  if (!document.body.classList.contains('touch')) return hint
  return pads?.map((pad) => pad.hint).join(' ') ?? hint.replaceAll('Click', 'Tap')
}

function warningsOf({ runs }: Sandbox): string[] {
  const warnings = runs[0]?.stage.hooks.warnings ?? []
  const lines = warnings.slice(0, MAX_WARNINGS).map(({ path, message }) => `${path}: ${message}`)
  if (warnings.length > lines.length) lines.push(`and ${warnings.length - lines.length} more`)
  return lines
}

/** Builds the list of scenes, and returns the function that brings it and the page's other texts up to date. */
export function createCaptions(sandbox: Sandbox): () => void {
  const links = new Map(Object.entries(SCENES).map(([scene, { title }]) => [scene, create('a', title)]))
  for (const [scene, link] of links) onFollow(link, () => sandbox.open(scene))
  element('scenes', HTMLElement).append(...links.values())
  element('replay', HTMLElement).addEventListener('click', () => sandbox.reset())
  // A browser asks again for a script that failed to load only on a fresh page.
  element('reload', HTMLElement).addEventListener('click', () => location.reload())

  return () => {
    const { definition, panes, state, loading } = sandbox
    for (const [scene, link] of links) {
      link.href = formatAddress({ ...state, ...startOf(scene) })
      link.ariaCurrent = scene === state.scene ? 'page' : null
    }
    document.title = `${definition.title} · bitphys`
    element('title', HTMLElement).textContent = definition.title
    element('description', HTMLElement).textContent = definition.description
    element('hint', HTMLElement).textContent = hintOf(sandbox)
    element('warnings', HTMLElement).replaceChildren(...warningsOf(sandbox).map((line) => create('li', line)))
    element('labels', HTMLElement).replaceChildren(...panes.map(({ title }) => create('span', title)))
    element('loading-text', HTMLElement).textContent = `Loading ${loading}…`
    element('loading', HTMLElement).hidden = !sandbox.isBusy
    element('stopped', HTMLElement).hidden = sandbox.isBusy || panes.length > 0
  }
}
