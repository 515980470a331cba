import { element } from './dom.js'

/** Each part of the page that folds, and the windows in which it starts open. */
const ROOM_FOR = {
  scenes: '(width >= 900px) and (height >= 500px)',
  panel: '(width >= 1200px) and (height >= 500px)',
  about: '(width >= 900px) and (height >= 500px), (height >= 600px)',
}

function setOpen(id: string, isOpen: boolean): void {
  element(id, HTMLElement).hidden = !isOpen
  element(`fold-${id}`, HTMLElement).ariaExpanded = String(isOpen)
}

/** Lets the buttons of the top bar fold the parts around the view. A small window shows one at a time. */
export function createFolds(): void {
  const isSmall = (): boolean => !matchMedia(ROOM_FOR.scenes).matches
  for (const [id, query] of Object.entries(ROOM_FOR)) {
    const room = matchMedia(query)
    setOpen(id, room.matches)
    room.addEventListener('change', () => setOpen(id, room.matches))
    element(`fold-${id}`, HTMLElement).addEventListener('click', () => {
      const opens = Boolean(element(id, HTMLElement).hidden)
      if (opens && isSmall()) for (const other in ROOM_FOR) setOpen(other, false)
      setOpen(id, opens)
    })
  }
  element('scenes', HTMLElement).addEventListener('click', ({ target }) => {
    if (!isSmall() || !(target instanceof HTMLAnchorElement)) return
    setOpen('scenes', false)
    setOpen('about', matchMedia(ROOM_FOR.about).matches)
  })
}
