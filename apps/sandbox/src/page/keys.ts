import type { Sandbox } from './sandbox.js'

/** Passes keys to every run. A key is down for as long as anything holds it: the keyboard, a stick or a button. */
export class HeldKeys {
  private readonly holders = new Map<string | Element, readonly string[]>()

  constructor(private readonly sandbox: Sandbox) {}

  /** Replaces the keys that `holder` holds. */
  hold(holder: string | Element, codes: readonly string[]): void {
    const before = this.holders.get(holder) ?? []
    if (codes.length > 0) this.holders.set(holder, codes)
    else this.holders.delete(holder)
    const held = [...this.holders.values()].flat()
    for (const code of [...before, ...codes]) this.send(code, held.includes(code))
  }

  releaseAll(): void {
    for (const holder of this.holders.keys()) this.hold(holder, [])
  }

  private send(code: string, isDown: boolean): void {
    for (const { stage } of this.sandbox.runs) {
      if (stage.keys.has(code) === isDown) continue
      if (isDown) stage.keys.add(code)
      else stage.keys.delete(code)
      stage.hooks.key?.(code, isDown)
    }
  }
}

/** Whether a key is meant for the control that has the focus, and not for the scene. */
function isForControl({ target, code }: KeyboardEvent, wasClicked: boolean): boolean {
  if (!(target instanceof HTMLElement) || target === document.body) return false
  if (target.closest('dialog[open]') || code === 'Tab') return true
  // Every field that can be typed in takes a number.
  const isField = target instanceof HTMLInputElement && target.type === 'text' && !target.readOnly
  if (isField) return !/^(Key|Space|Escape)/.test(code)
  if (wasClicked || code === 'Escape') return false
  return !target.matches('a, button') || /^(Enter|Space)/.test(code)
}

/** Keys go to the scene, also after a click on a control. A control that was reached with Tab keeps its own. */
export function listenToKeyboard(sandbox: Sandbox, keys: HeldKeys): void {
  let wasClicked = false
  addEventListener('pointerdown', () => (wasClicked = true), { capture: true })

  function press(event: KeyboardEvent): void {
    const { code, target } = event
    if (code === 'Tab') wasClicked = false
    // These are the browser's, such as Back.
    if (event.ctrlKey || event.metaKey || event.altKey || isForControl(event, wasClicked)) return
    // Shift may be the start of Shift+Tab.
    if (target instanceof HTMLElement && event.key !== 'Shift') target.blur()
    event.stopPropagation()
    if (/^(Key|Space|Arrow|Home|End|Page|Enter)/.test(code)) event.preventDefault()
    if (code === 'KeyR' && !event.repeat && sandbox.outcome) sandbox.reset()
    keys.hold(code, [code])
  }

  // Capturing puts this before the controls' own listeners.
  addEventListener('keydown', press, { capture: true })
  addEventListener('keyup', ({ code }) => keys.hold(code, []), { capture: true })
  // A key that is let go in another window sends no event here.
  addEventListener('blur', () => keys.releaseAll())
}
