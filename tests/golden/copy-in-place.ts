/**
 * Copies all the arrays, maps, sets and plain objects that can be reached from `root`. Returns the function that puts
 * their contents back, into the same objects.
 */
export function copyInPlace(root: object): () => void {
  const undo: (() => void)[] = []
  const seen = new Set<unknown>([root])
  for (const object of seen) {
    let children: unknown[] = []
    if (object instanceof Map || object instanceof Set) {
      const entries = [...object.entries()]
      children = [...object.values()]
      undo.push(() => {
        object.clear()
        for (const [key, value] of entries) object instanceof Map ? object.set(key, value) : object.add(value)
      })
    } else if (Array.isArray(object) || Object.getPrototypeOf(object) === Object.prototype) {
      const copy = Array.isArray(object) ? object.slice() : { ...(object as object) }
      children = Object.values(copy)
      undo.push(() => {
        if (Array.isArray(object)) object.length = 0
        // A live field may have only a getter.
        for (const [key, value] of Object.entries(copy)) Reflect.set(object as object, key, value)
      })
    }
    for (const child of children) if (typeof child === 'object' && child !== null) seen.add(child)
  }
  return () => {
    for (const putBack of undo) putBack()
  }
}
