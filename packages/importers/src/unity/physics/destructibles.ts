import type { SceneComponents } from '@bitphys/core'
import type { Warnings } from '../../result.js'
import { listNodes, type UnityNode } from '../hierarchy/nodes.js'
import type { UnityOptions } from '../options.js'
import { isDynamic } from './bodies.js'
import type { ColliderPlan } from './colliders.js'

type Colliders = ReadonlyMap<UnityNode, ColliderPlan[]>

export interface Destructibles {
  wholes: Map<UnityNode, SceneComponents['Destructible']>
  /** The pieces, and all that is below them. */
  inPieces: Set<UnityNode>
}

/** The dormant bodies that are nearest below `node`. What has a collider of its own keeps those below it. */
function piecesBelow(node: UnityNode, colliders: Colliders, solid: Set<UnityNode | undefined>): UnityNode[] {
  return node.children.flatMap((child) => {
    if (child.body !== child) return colliders.has(child) ? [] : piecesBelow(child, colliders, solid)
    const own = colliders.get(child) ?? []
    const isDormant = !child.isActive || (own.length > 0 && own.every(({ isEnabled }) => !isEnabled))
    return isDormant && isDynamic(child) && solid.has(child) ? [child] : []
  })
}

/** Every child of a `Destructible` must be a piece, so pieces move up out of their groups, and the rest moves out. */
function regroup(whole: UnityNode, pieces: UnityNode[], roots: UnityNode[], warnings: Warnings): void {
  const isPiece = new Set(pieces)
  for (const group of new Set(pieces.map(({ parent }) => parent ?? whole))) {
    group.children = group.children.filter((child) => !isPiece.has(child))
  }
  for (const other of whole.children) {
    other.parent = whole.parent
    const siblings = whole.parent?.children ?? roots
    siblings.push(other)
    if (listNodes([other]).some(({ components }) => components.length > 0)) {
      warnings.add(other.path, 'It is moved up beside its parent, since a Destructible has only pieces as children')
    }
  }
  whole.children = pieces
  for (const piece of pieces) piece.parent = whole
}

/** Finds the objects that the option asks for, and arranges the hierarchy below them. */
export function arrangeDestructibles(
  roots: UnityNode[],
  colliders: Colliders,
  choose: UnityOptions['destructibles'],
  warnings: Warnings,
): Destructibles {
  const found: Destructibles = { wholes: new Map(), inPieces: new Set() }
  if (!choose) return found
  const solid = new Set([...colliders.keys()].map(({ body }) => body))
  for (const [node, [collider, ...others]] of colliders) {
    const pieces = piecesBelow(node, colliders, solid)
    if (pieces.length === 0 || !(node.isActive || found.inPieces.has(node))) continue
    const { name, path } = node
    const { isTrigger } = collider
    const tag = node.object.fields.text('m_TagString')
    const settings = choose === true ? isTrigger : choose({ name, path, tag, isTrigger })
    if (!settings) continue
    if (others.length > 0 || !collider.shape) {
      warnings.add(path, 'It is not made a Destructible, which takes one collider with a thickness')
      continue
    }
    regroup(node, pieces, roots, warnings)
    found.wholes.set(node, settings === true ? {} : settings)
    for (const below of listNodes(pieces)) found.inPieces.add(below)
  }
  return found
}
