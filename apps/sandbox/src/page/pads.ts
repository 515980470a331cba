import { CLICK, type Pad, type Stick } from '../stage/scene.js'
import { create, element } from './dom.js'
import type { HeldKeys } from './keys.js'
import type { Sandbox } from './sandbox.js'
import { keysOfStick } from './stick.js'

/** Follows the finger that comes down on `control`, wherever it goes, and then calls `move` with nothing. */
function track(control: HTMLElement, move: (finger?: PointerEvent) => void): void {
  let pointerId: number | undefined
  control.addEventListener('pointerdown', (event) => {
    pointerId = event.pointerId
    control.setPointerCapture(pointerId)
    control.classList.add('held')
    move(event)
  })
  control.addEventListener('pointermove', (event) => event.pointerId === pointerId && move(event))
  for (const type of ['pointerup', 'pointercancel'] as const) {
    control.addEventListener(type, (event) => {
      if (event.pointerId !== pointerId) return
      pointerId = undefined
      control.classList.remove('held')
      move()
    })
  }
}

function createStick(stick: Stick, keys: HeldKeys): HTMLElement {
  const base = create('div', '', 'stick')
  const knob = base.appendChild(create('div'))
  track(base, (finger) => {
    const { left, top, width } = base.getBoundingClientRect()
    const radius = width / 2
    const [right, down] = finger ? [finger.clientX - left - radius, finger.clientY - top - radius] : [0, 0]
    const scale = Math.min(1, (0.6 * radius) / Math.hypot(right, down))
    knob.style.translate = `${scale * right}px ${scale * down}px`
    keys.hold(base, keysOfStick(stick, right / radius, down / radius))
  })
  return base
}

/**
 * Shows the keys that a scene declares as sticks and buttons, once the screen is known to be a touch screen.
 * Returns the function that brings them up to date, which calls `changed` if they were not.
 */
export function createPads(sandbox: Sandbox, keys: HeldKeys, changed: () => void): () => void {
  const container = element('pads', HTMLElement)
  let shown: string | undefined

  function createButton([code, label]: [string, string]): HTMLElement {
    const button = Object.assign(create('button', label), { tabIndex: -1 })
    track(button, (finger) => {
      if (code !== CLICK) keys.hold(button, finger ? [code] : [])
      else if (finger?.type === 'pointerdown') sandbox.click(sandbox.viewer.rayAhead())
    })
    return button
  }

  function createPad({ stick, buttons }: Pad): HTMLElement {
    const [pad, group] = [create('div', '', 'pad'), create('div', '', 'buttons')]
    group.append(...Object.entries(buttons).map(createButton))
    pad.append(...(stick ? [createStick(stick, keys)] : []), group)
    return pad
  }

  const { classList } = document.body
  const coarse = matchMedia('(pointer: coarse)')
  classList.toggle('touch', coarse.matches)
  coarse.addEventListener('change', () => coarse.matches && classList.add('touch'))
  // A laptop with a touch screen. The layout changes, so this waits until the first tap has landed.
  addEventListener('touchend', () => setTimeout(() => classList.add('touch')), { once: true })
  // A long press would open a menu.
  container.addEventListener('contextmenu', (event) => event.preventDefault())

  return () => {
    // A restart keeps the pads, so that nothing jumps.
    if (!classList.contains('touch') || sandbox.isBusy) return
    const pads = sandbox.pads ?? []
    if (shown === JSON.stringify(pads)) return
    shown = JSON.stringify(pads)
    for (const control of Array.from(container.querySelectorAll('.held'))) keys.hold(control, [])
    container.replaceChildren(...pads.map(createPad))
    changed()
  }
}
