export function element<Type extends HTMLElement>(id: string, type: new () => Type): Type {
  const found = document.getElementById(id)
  if (!(found instanceof type)) throw new Error(`The page has no ${type.name} with the id "${id}"`)
  return found
}

/** The text may come from a link or a file, so it is never HTML. */
export function create<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  textContent = '',
  className = '',
): HTMLElementTagNameMap[Tag] {
  return Object.assign(document.createElement(tag), { textContent, className })
}

/** Replaces what a plain click on a link does. It can still be opened in another tab or window. */
export function onFollow(link: HTMLAnchorElement, action: () => void): void {
  link.addEventListener('click', (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return
    event.preventDefault()
    action()
  })
}
