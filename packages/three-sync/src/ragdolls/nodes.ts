import type { Object3D } from 'three'

/** Loaders drop or replace punctuation, so only letters and digits count. */
export function plain(name: string): string {
  return name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '')
}

export function isBone(node: Object3D): boolean {
  return 'isBone' in node
}

export function isBelow(node: Object3D, ancestor: Object3D): boolean {
  for (let at = node.parent; at; at = at.parent) if (at === ancestor) return true
  return false
}

/** The model's nodes, parents first. */
export function nodesOf(model: Object3D): Object3D[] {
  const nodes: Object3D[] = []
  for (const child of model.children) child.traverse((node) => nodes.push(node))
  return nodes
}

/** The node with a name as it is in the model, or as it was in the file. A bone goes before a mesh of that name. */
export function findNode(nodes: readonly Object3D[], name: string): Object3D | undefined {
  const exact = nodes.filter((node) => node.name === name)
  const named = exact.length > 0 ? exact : nodes.filter((node) => node.name && plain(node.name) === plain(name))
  return named.find(isBone) ?? named[0]
}
