// Chooses the order in which a group's joints are eliminated. Always taking one with the fewest neighbours couples no new
// pair in a tree, and few in a bridge or a net.

/** A joint between two nodes. A node that is not dynamic couples nothing, and is {@link GROUND}. */
export interface Edge {
  readonly a: number
  readonly b: number
  readonly blockCount: number
}

export const GROUND = -1

/** A joint in its turn, with the later ones that it is coupled to, in their order. Both are indices of edges. */
export interface Pivot {
  readonly edge: number
  readonly later: readonly number[]
}

/** A system may take this many products of blocks for each of its blocks, or in all if that is more. */
const WORK_PER_BLOCK = 400
const LEAST_WORK = 40_000

function findNeighbours(edges: readonly Edge[], members: readonly number[]): Map<number, Set<number>> {
  const atNode = new Map<number, number[]>()
  const neighbours = new Map<number, Set<number>>()
  for (const edge of members) {
    const own = new Set<number>()
    neighbours.set(edge, own)
    for (const node of [edges[edge].a, edges[edge].b]) {
      if (node === GROUND) continue
      const others = atNode.get(node) ?? []
      for (const other of others) {
        own.add(other)
        neighbours.get(other)?.add(edge)
      }
      atNode.set(node, [...others, edge])
    }
  }
  return neighbours
}

/** Returns nothing if the factors would take too much work. */
function eliminate(edges: readonly Edge[], members: readonly number[]): Pivot[] | undefined {
  const neighbours = findNeighbours(edges, members)
  const blocksOf = (list: readonly number[]): number => list.reduce((sum, edge) => sum + edges[edge].blockCount, 0)
  /** Lists of edges by their number of neighbours. An entry is stale if that has changed since. */
  const byDegree: number[][] = []
  /** How many of each list have been taken. The oldest goes first, so a chain is worked on from both ends. */
  const taken: number[] = []
  let lowest = 0
  function enqueue(edge: number, degree: number): void {
    while (byDegree.length <= degree) {
      byDegree.push([])
      taken.push(0)
    }
    byDegree[degree].push(edge)
    lowest = Math.min(lowest, degree)
  }
  for (const [edge, around] of neighbours) enqueue(edge, around.size)

  const pivots: { edge: number; later: number[] }[] = []
  const turns = new Map<number, number>()
  let budget = Math.max(WORK_PER_BLOCK * blocksOf(members), LEAST_WORK)
  while (pivots.length < members.length) {
    while (taken[lowest] === byDegree[lowest].length) lowest++
    const edge = byDegree[lowest][taken[lowest]++]
    const around = neighbours.get(edge)
    if (around?.size !== lowest) continue
    const later = [...around]
    const width = blocksOf(later)
    budget -= (edges[edge].blockCount * width * width) / 2
    if (budget < 0) return undefined
    neighbours.delete(edge)
    turns.set(edge, pivots.length)
    pivots.push({ edge, later })
    for (const other of later) {
      const theirs = neighbours.get(other) ?? new Set<number>()
      theirs.delete(edge)
      for (const third of later) if (third !== other) theirs.add(third)
      enqueue(other, theirs.size)
    }
  }
  for (const { later } of pivots) later.sort((first, second) => (turns.get(first) ?? 0) - (turns.get(second) ?? 0))
  return pivots
}

/**
 * Returns the systems of a group. A dense lattice is cut in halves until each is affordable, and those are solved in
 * turn. `members` are indices of edges, with neighbours near each other.
 */
export function planSystems(edges: readonly Edge[], members: readonly number[]): Pivot[][] {
  const pivots = eliminate(edges, members)
  if (pivots) return [pivots]
  const half = members.length >> 1
  return [...planSystems(edges, members.slice(0, half)), ...planSystems(edges, members.slice(half))]
}

/**
 * Lists each block of a system, followed by the later ones that it is coupled to. Blocks that do not wait for each other,
 * such as those of different limbs, take turns, so that a processor works on several at once.
 */
export function orderBlocks(pivots: readonly Pivot[], blocksOfEdge: readonly number[][]): number[][] {
  const lists = pivots.flatMap(({ edge, later }) => {
    const linked = [...blocksOfEdge[edge], ...later.flatMap((other) => blocksOfEdge[other])]
    return blocksOfEdge[edge].map((_, own) => linked.slice(own))
  })
  const depths = new Map<number, number>()
  const depthOf = (block: number): number => depths.get(block) ?? 0
  // A block's first link leads on to all its others.
  for (const [block, next] of lists)
    if (next !== undefined) depths.set(next, Math.max(depthOf(next), depthOf(block) + 1))
  return lists.sort(([first], [second]) => depthOf(first) - depthOf(second))
}

/** Whether each edge is in a loop or between loops, so that others may repeat it. Anchored nodes count as the ground. */
export function findLoops(edges: readonly Edge[], isAnchored: readonly boolean[]): boolean[] {
  const isInLoop = edges.map(() => true)
  const atNode = isAnchored.map((): number[] => [])
  for (const [index, { a, b }] of edges.entries())
    for (const node of [a, b]) if (node !== GROUND) atNode[node].push(index)
  const degrees = atNode.map((list) => list.length)
  const leaves = [...degrees.keys()]
  for (const node of leaves) {
    if (degrees[node] !== 1 || isAnchored[node]) continue
    const edge = atNode[node].find((index) => isInLoop[index]) ?? 0
    const other = edges[edge].a === node ? edges[edge].b : edges[edge].a
    isInLoop[edge] = false
    degrees[node] = 0
    if (other !== GROUND && --degrees[other] === 1) leaves.push(other)
  }
  return isInLoop
}
