import type { Sandbox } from './sandbox.js'

/** Pixels that the pointer may travel during a click. */
const CLICK_SLOP = { mouse: 4, touch: 10 }
/** A finger has less room than a mouse, so its pixels turn the head farther. */
const TOUCH_TURN = 2.5

/** Says whether the mouse was captured. Browsers tell of a refusal by an event, by a rejection, or by both. */
async function captureMouse(canvas: HTMLCanvasElement): Promise<boolean> {
  const answered = new AbortController()
  try {
    await new Promise((resolve, reject) => {
      document.addEventListener('pointerlockchange', resolve, answered)
      document.addEventListener('pointerlockerror', reject, answered)
      canvas.requestPointerLock()?.catch(reject)
    })
    return true
  } catch {
    return false
  } finally {
    answered.abort()
  }
}

/** Passes the mouse, or the first finger on the view, to every run, so that the halves of the split view agree. */
export function listenToPointer(sandbox: Sandbox): void {
  const { viewer } = sandbox
  const { canvas, orbit } = viewer
  let press: { start: PointerEvent; last: PointerEvent; isClick: boolean } | undefined
  /** Whether the last request to capture the mouse has come to nothing. */
  let isRefused = false
  document.addEventListener('pointerlockchange', () => {
    isRefused = false
  })

  const isPlayed = (): boolean => sandbox.runs.some(({ stage }) => stage.hooks.look)

  function endPress(): void {
    press = undefined
    orbit.enableRotate = true
    for (const { hand } of sandbox.runs) hand.release()
  }

  // Capturing puts this before the orbit controls, which must not turn the camera while a body is dragged.
  canvas.addEventListener(
    'pointerdown',
    (event) => {
      if (event.button !== 0) return
      // A second finger makes it a pinch. `isPrimary` cannot tell, since the first finger may be on a stick.
      if (press && !event.isPrimary) {
        press.isClick = false
        return
      }
      press = { start: event, last: event, isClick: true }
      if (document.pointerLockElement !== canvas) canvas.setPointerCapture(event.pointerId)
      const ray = viewer.rayAt(event, event)
      for (const { stage } of sandbox.runs) stage.hooks.point?.(ray)
      const held = sandbox.runs.filter(({ hand, stage }) => !stage.hooks.camera && hand.take(ray))
      orbit.enableRotate = held.length === 0
    },
    { capture: true },
  )

  /** Pixels to the right and down. Not every browser gives a finger's `movementX`. */
  function turnOf(event: PointerEvent): [right: number, down: number] | undefined {
    if (document.pointerLockElement === canvas && event.pointerType === 'mouse')
      return [event.movementX, event.movementY]
    const scale = event.pointerType === 'touch' ? TOUCH_TURN : 1
    return press && [scale * (event.clientX - press.last.clientX), scale * (event.clientY - press.last.clientY)]
  }

  canvas.addEventListener('pointermove', (event) => {
    if (press && event.pointerId !== press.start.pointerId) return
    // A key has ended the walk, or has gone back to a scene that needs the pointer.
    if (document.pointerLockElement === canvas && !sandbox.isBusy && !isPlayed()) document.exitPointerLock()
    const ray = viewer.rayAt(event, press?.start ?? event)
    const turn = turnOf(event)
    for (const { hand, stage } of sandbox.runs) {
      hand.drag(ray)
      stage.hooks.point?.(ray)
      if (turn) stage.hooks.look?.(...turn)
    }
    if (!press) return
    const travel = Math.hypot(event.clientX - press.start.clientX, event.clientY - press.start.clientY)
    press.isClick &&= travel <= CLICK_SLOP[event.pointerType === 'mouse' ? 'mouse' : 'touch']
    press.last = event
  })

  canvas.addEventListener('pointerup', async (event) => {
    if (event.pointerId !== press?.start.pointerId) return
    const { isClick } = press
    endPress()
    if (!isClick) return
    if (isPlayed() && event.pointerType === 'mouse' && document.pointerLockElement !== canvas) {
      // A browser may refuse, as it does just after Escape. Dragging then looks around, and every click counts.
      const counts = isRefused
      isRefused = true
      const isCaptured = captureMouse(canvas)
      if (!counts && (await isCaptured)) return
    }
    sandbox.click(viewer.rayAt(event, event))
  })

  canvas.addEventListener('pointercancel', ({ pointerId }) => pointerId === press?.start.pointerId && endPress())
}
