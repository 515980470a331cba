import type { GridMesh } from './grid-mesh.js'

/** The most closed components that are taken on their own. */
const MAX_COMPONENTS = 128

/**
 * The mesh's triangles in groups: one for each closed component, since modellers build from such pieces and many are
 * convex, and one for all the rest.
 */
export function groupByComponent({ vertices, indices }: GridMesh): number[][] {
  const parents = Int32Array.from({ length: vertices.length / 3 }, (_, vertex) => vertex)
  const rootOf = (start: number): number => {
    let vertex = start
    while (parents[vertex] !== vertex) vertex = parents[vertex] = parents[parents[vertex]]
    return vertex
  }
  // In a closed component each neighbour of a vertex is in two of its triangles, so they all cancel.
  const unpaired = new Int32Array(parents.length)
  for (let at = 0; at < indices.length; at++) {
    const from = indices[at]
    const to = indices[at % 3 === 2 ? at - 2 : at + 1]
    parents[rootOf(to)] = rootOf(from)
    unpaired[from] ^= to + 1
    unpaired[to] ^= from + 1
  }
  const isOpen = new Uint8Array(parents.length)
  for (let vertex = 0; vertex < parents.length; vertex++) if (unpaired[vertex]) isOpen[rootOf(vertex)] = 1

  const groups = new Map<number, number[]>()
  for (const vertex of indices) {
    const root = isOpen[rootOf(vertex)] ? -1 : rootOf(vertex)
    const group = groups.get(root)
    if (group) group.push(vertex)
    else groups.set(root, [vertex])
  }
  return groups.size > MAX_COMPONENTS ? [indices] : [...groups.values()]
}
