/** What a path needs of a node. */
export interface NamedNode {
  name: string
  /** −1 for a root. */
  parent: number
}

function addTo(lists: Map<string, number[]>, key: string, node: number): number {
  const list = lists.get(key) ?? []
  lists.set(key, list)
  return list.push(node) - 1
}

/** A step of a path: the characters up to the next slash that has no backslash before it. */
const STEP = /((?:[^\\/]|\\[\s\S])*)(?:\/|$)/gy

/**
 * Finds nodes by name and by path. A path is the names from a root down, joined by `/`. In a name, `/`, `[` and `\` have
 * a `\` before them. The second sibling of one name is `name[1]`, and so on, so that every node has a path of its own.
 */
export class NodePathIndex {
  private readonly byName = new Map<string, number[]>()
  private readonly byStep = new Map<string, number>()
  private readonly steps: string[] = []

  constructor(private readonly nodes: readonly NamedNode[]) {
    const siblingsByName = new Map<string, number[]>()
    for (const [node, { name, parent }] of nodes.entries()) {
      addTo(this.byName, name, node)
      const rank = addTo(siblingsByName, `${parent}/${name}`, node)
      this.steps[node] = name.replace(/[\\/[]/g, '\\$&') + (rank > 0 ? `[${rank}]` : '')
      this.byStep.set(`${parent}/${this.steps[node]}`, node)
    }
  }

  named(name: string): readonly number[] {
    return this.byName.get(name) ?? []
  }

  at(path: string): number | undefined {
    let node: number | undefined = -1
    for (const [whole, step] of path.matchAll(STEP)) {
      node = this.byStep.get(`${node}/${step}`)
      if (whole === step) return node
    }
    return undefined
  }

  of(node: number): string {
    const { parent } = this.nodes[node]
    return parent < 0 ? this.steps[node] : `${this.of(parent)}/${this.steps[node]}`
  }
}

/** A node as an error message names it. */
export function describeNode(nodes: readonly NamedNode[], node: number): string {
  return nodes[node]?.name ? `scene.nodes[${node}] at '${new NodePathIndex(nodes).of(node)}'` : `scene.nodes[${node}]`
}
