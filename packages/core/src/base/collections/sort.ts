let spare = new Int32Array(64)

function merge(
  from: Int32Array,
  to: Int32Array,
  start: number,
  width: number,
  count: number,
  keys?: Float64Array,
): void {
  const middle = Math.min(start + width, count)
  const end = Math.min(middle + width, count)
  let left = start
  let right = middle
  for (let at = start; at < end; at++) {
    const takeLeft =
      right >= end || (left < middle && (keys ? keys[from[left]] <= keys[from[right]] : from[left] <= from[right]))
    to[at] = takeLeft ? from[left++] : from[right++]
  }
}

function isSorted(items: Int32Array, count: number, keys?: Float64Array): boolean {
  for (let i = 1; i < count; i++) if (keys ? keys[items[i - 1]] > keys[items[i]] : items[i - 1] > items[i]) return false
  return true
}

/** Sorts the first `count` items by `keys[item]`, or by their own value. It is stable and creates no objects. */
export function sortByKey(items: Int32Array, count: number, keys?: Float64Array): void {
  if (isSorted(items, count, keys)) return
  if (spare.length < count) spare = new Int32Array(count * 2)
  let from = items
  let to: Int32Array = spare
  for (let width = 1; width < count; width *= 2) {
    for (let start = 0; start < count; start += 2 * width) merge(from, to, start, width, count, keys)
    const merged = to
    to = from
    from = merged
  }
  if (from !== items) for (let i = 0; i < count; i++) items[i] = from[i]
}
