import type { Sandbox } from './sandbox.js'

/** Pixels that the pointer may travel during a click. */
const CLICK_SLOP = 4

/** Passes the pointer and the keys to every run, so that the halves of the split view get the same input. */
export function listenToInput(sandbox: Sandbox): void {
  listenToPointer(sandbox)
  listenToKeys(sandbox)
}

function isPlayed(sandbox: Sandbox): boolean {
  return sandbox.runs.some(({ stage }) => stage.hooks.look)
}

function listenToPointer(sandbox: Sandbox): void {
  const { viewer } = sandbox
  const { canvas, orbit } = viewer
  let press: PointerEvent | undefined
  let hasMoved = false
  /** Whether the last request to capture the mouse has come to nothing. Browsers differ in how they tell of a refusal. */
  let isRefused = false
  document.addEventListener('pointerlockchange', () => {
    isRefused = false
  })

  function endPress(): void {
    press = undefined
    orbit.enableRotate = true
    for (const { hand } of sandbox.runs) hand.release()
  }

  // Capturing puts this before the orbit controls, which must not turn the camera while a body is dragged.
  canvas.addEventListener(
    'pointerdown',
    (event) => {
      if (event.button !== 0 || !event.isPrimary) return
      press = event
      hasMoved = false
      const ray = viewer.rayAt(event, event)
      const held = sandbox.runs.filter(({ hand, stage }) => !stage.hooks.camera && hand.take(ray))
      orbit.enableRotate = held.length === 0
    },
    { capture: true },
  )

  canvas.addEventListener('pointermove', (event) => {
    if (!event.isPrimary) return
    if (press) hasMoved ||= Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) > CLICK_SLOP
    const ray = viewer.rayAt(event, press ?? event)
    for (const { hand, stage } of sandbox.runs) {
      hand.drag(ray)
      stage.hooks.point?.(ray)
      if (press || document.pointerLockElement === canvas) stage.hooks.look?.(event.movementX, event.movementY)
    }
  })

  canvas.addEventListener('pointerup', (event) => {
    const isClick = event.pointerId === press?.pointerId && !hasMoved
    endPress()
    if (!isClick) return
    if (isPlayed(sandbox) && document.pointerLockElement !== canvas) {
      // A browser may refuse, as it does just after Escape. Dragging then looks around, and clicks count.
      const counts = isRefused
      isRefused = true
      Promise.resolve(canvas.requestPointerLock?.()).catch(() => {})
      if (!counts) return
    }
    const ray = viewer.rayAt(event, event)
    for (const { hand, stage } of sandbox.runs) {
      if (stage.hooks.click) stage.hooks.click(ray)
      else hand.throwBall(ray)
    }
  })

  canvas.addEventListener('pointercancel', endPress)
}

function listenToKeys(sandbox: Sandbox): void {
  function setKey(code: string, isDown: boolean): void {
    for (const { stage } of sandbox.runs) {
      if (stage.keys.has(code) === isDown) continue
      if (isDown) stage.keys.add(code)
      else stage.keys.delete(code)
      stage.hooks.key?.(code, isDown)
    }
  }

  addEventListener('keydown', (event) => {
    const isTyping = event.target instanceof HTMLInputElement && event.target.type === 'text'
    if (isTyping) return
    // Or they would also work the control that was used last.
    const takesKeys = sandbox.runs.some(({ stage }) => stage.hooks.key)
    if (takesKeys && /^(Space|Arrow)/.test(event.code)) event.preventDefault()
    if (event.code === 'KeyR' && !event.repeat && sandbox.outcome) sandbox.reset()
    setKey(event.code, true)
  })
  addEventListener('keyup', (event) => setKey(event.code, false))
  // A key that is let go in another window sends no event here.
  addEventListener('blur', () => {
    for (const code of sandbox.runs.flatMap(({ stage }) => [...stage.keys])) setKey(code, false)
  })
}
