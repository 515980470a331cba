/** The bonds and anchors of one whole. */
export interface BondGraph {
  neighboursOf(piece: number): readonly number[]
  isAnchored(piece: number): boolean
}

/** Pieces that are known to hang together. */
interface Group {
  members: number[]
  /** How many of them have bonds that are still to be followed. At 0 the group is complete. */
  pending: number
}

/** A breadth-first search from all around a hole at once. It finds the small groups without walking through the large one. */
class GroupSearch {
  readonly complete: number[][] = []
  readonly open = new Set<Group>()
  private readonly groupOf = new Map<number, Group>()
  private readonly queue: number[] = []
  private next = 0

  constructor(
    private readonly graph: BondGraph,
    private readonly freed: ReadonlySet<number>,
  ) {
    for (const piece of freed) {
      for (const other of graph.neighboursOf(piece)) {
        if (!freed.has(other) && !this.groupOf.has(other)) this.open.add(this.visit(other, { members: [], pending: 0 }))
      }
    }
  }

  /** Follows the bonds of one more piece. */
  step(): void {
    const piece = this.queue[this.next++]
    let group = this.groupOf.get(piece)
    if (!group) return
    for (const other of this.graph.neighboursOf(piece)) {
      const met = this.groupOf.get(other)
      if (met && met !== group) group = this.merge(group, met)
      else if (!met && !this.freed.has(other)) this.visit(other, group)
    }
    if (--group.pending > 0) return
    this.open.delete(group)
    this.complete.push(group.members)
  }

  /** Searches on through the last open group, until it has an anchor or is complete. */
  reachesAnchor(group: Group): boolean {
    for (let at = 0; at < group.members.length; at++) {
      if (this.graph.isAnchored(group.members[at])) return true
      while (at === group.members.length - 1 && group.pending > 0) this.step()
    }
    return false
  }

  private visit(piece: number, group: Group): Group {
    this.groupOf.set(piece, group)
    this.queue.push(piece)
    group.members.push(piece)
    group.pending++
    return group
  }

  private merge(a: Group, b: Group): Group {
    const [large, small] = a.members.length < b.members.length ? [b, a] : [a, b]
    for (const piece of small.members) {
      this.groupOf.set(piece, large)
      large.members.push(piece)
    }
    large.pending += small.pending
    this.open.delete(small)
    return large
  }
}

/**
 * The groups of pieces that lose their last path to an anchor once `freed` have gone. Of what had no anchor in the first
 * place, the largest group stays.
 */
export function findLooseGroups(graph: BondGraph, freed: readonly number[]): number[][] {
  const search = new GroupSearch(graph, new Set(freed))
  const { open, complete } = search
  while (open.size > 1) search.step()
  const largestOf = (groups: number[][]): number[] => groups.reduce((a, b) => (b.length > a.length ? b : a), [])
  const [last] = open
  const { length } = largestOf(complete)
  while (last?.pending > 0 && last.members.length <= length) search.step()

  const loose = complete.filter((members) => !members.some(graph.isAnchored))
  const hasLostAnchor = loose.length < complete.length || freed.some(graph.isAnchored)
  if (open.size > 0) return hasLostAnchor && !search.reachesAnchor(last) ? [...loose, last.members] : loose
  const staying = hasLostAnchor ? undefined : largestOf(loose)
  return loose.filter((members) => members !== staying)
}
