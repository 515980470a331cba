import { ImportError } from '../../errors.js'
import { checkLimit } from '../../limits.js'
import type { Warnings } from '../../result.js'
import { type Expansion, UNPACK_ADVICE } from '../prefabs/expand.js'
import type { UnityObject } from '../prefabs/objects.js'
import { componentReferences, isTransform } from '../text/completeness.js'
import { listOf, referenceOf } from '../text/values.js'
import { listNodes, UnityNode } from './nodes.js'

/** Past the children that a parent lists come those that were added to its instance. */
const ADDED = 1e9

function ownerOf(component: UnityObject): UnityObject | undefined {
  const id = component.overridden ? undefined : component.document.peekReference('m_GameObject')
  if (id !== undefined) return component.scope.find(id)
  return component.document.mentions('m_GameObject') ? component.follow(component.values.m_GameObject) : undefined
}

function sortBy<T>(items: T[], rank: (item: T) => number): void {
  if (items.length < 2) return
  const ranks = new Map(items.map((item) => [item, rank(item)]))
  items.sort((a, b) => (ranks.get(a) ?? 0) - (ranks.get(b) ?? 0))
}

/** The tree of GameObjects in an expanded file. */
export class Hierarchy {
  roots: UnityNode[] = []
  /** The node of each GameObject, transform and component. */
  readonly nodeOf = new Map<UnityObject | undefined, UnityNode>()
  /** The types of the components that were added to objects that cannot be found, by the top of their instance. */
  private readonly stranded = new Map<UnityObject | undefined, string[]>()
  private readonly misplaced: UnityNode[] = []

  constructor(
    private readonly expansion: Expansion,
    private readonly warnings: Warnings,
  ) {
    const nodes = this.createNodes()
    this.addComponents()
    for (const node of nodes) this.link(node)
    this.sort(nodes)
    this.checkReached(nodes)
    this.roots = this.prune(this.roots, 1)
    this.report()
  }

  private createNodes(): UnityNode[] {
    const nodes: UnityNode[] = []
    for (const transform of this.expansion.objects) {
      const object = isTransform(transform.type) ? ownerOf(transform) : undefined
      if (object?.type !== 'GameObject' || object.document.isStripped || this.nodeOf.has(object)) continue
      const node = new UnityNode(object, transform)
      this.nodeOf.set(object, node).set(transform, node)
      nodes.push(node)
    }
    return nodes
  }

  private addComponents(): void {
    for (const object of this.expansion.objects) {
      if (this.nodeOf.has(object) || object.isRemoved) continue
      const owner = ownerOf(object)
      const node = this.nodeOf.get(owner)
      const lost = owner && this.expansion.lost.get(owner)
      if (node) {
        node.components.push(object)
        this.nodeOf.set(object, node)
      } else if (lost) {
        if (!this.stranded.get(lost.root)?.push(object.type)) this.stranded.set(lost.root, [object.type])
      } else if (object.type === 'GameObject' || /Transform$|Collider$|Joint$|^Rigidbody$/.test(object.type)) {
        const { file, line } = object.document
        const lack = object.type === 'GameObject' ? 'Transform' : 'GameObject'
        this.warnings.add(file, `Line ${line}: a ${object.type} that has no ${lack} is left out`)
      }
    }
  }

  private link(node: UnityNode): void {
    const father = node.transform.follow(node.transform.values.m_Father)
    const lost = father && this.expansion.lost.get(father)
    if (lost) this.misplaced.push(node)
    node.parent = this.nodeOf.get(lost ? lost.root : father)
    const siblings = node.parent?.children ?? this.roots
    siblings.push(node)
  }

  private sort(nodes: UnityNode[]): void {
    const ranks = new Map<UnityObject | undefined, number>()
    const { scope } = this.expansion
    const sceneRoots = [...scope.objects.values()].find(({ type }) => type === 'SceneRoots')
    for (const [rank, root] of listOf(sceneRoots?.values.m_Roots).entries()) {
      ranks.set(scope.instances.get(referenceOf(root)?.id ?? '')?.root ?? sceneRoots?.follow(root), rank)
    }
    for (const { object, transform } of nodes) {
      for (const [rank, child] of listOf(transform.values.m_Children).entries())
        ranks.set(transform.follow(child), rank)
      const components = componentReferences(object.values.m_Component)
      for (const [rank, component] of components.entries()) {
        const found = object.follow(component)
        if (found !== transform) ranks.set(found, rank)
      }
    }
    const rankOf = ({ transform }: UnityNode): number =>
      ranks.get(transform) ?? ADDED + (transform.fields.number('m_RootOrder', 0) || 0)
    sortBy(this.roots, rankOf)
    for (const { children, components } of nodes) {
      sortBy(children, rankOf)
      sortBy(components, (component) => ranks.get(component) ?? ADDED)
    }
  }

  private checkReached(nodes: UnityNode[]): void {
    const reached = new Set(listNodes(this.roots))
    const stray = nodes.find((node) => !reached.has(node))
    if (!stray) return
    const { file, line } = stray.transform.document
    throw new ImportError('cycle', file, `the parents of "${stray.name}" lead round in a circle`, { line })
  }

  /** Leaves out what an instance has removed, and notes what each node inherits. */
  private prune(siblings: UnityNode[], depth: number): UnityNode[] {
    const kept = siblings.filter(({ object }) => !object.isRemoved)
    for (const node of kept) {
      const { parent, object } = node
      node.path = parent ? `${parent.path}/${node.name}` : node.name
      // A joint or a second collider takes a node below that of its object.
      checkLimit('depth', depth + 1, object.document.file, `"${node.name}"`)
      node.isActive = (parent?.isActive ?? true) && object.fields.flag('m_IsActive', true)
      node.children = this.prune(node.children, depth + 1)
    }
    return kept
  }

  private report(): void {
    const { expansion, warnings } = this
    const pathOf = (transform: UnityObject | undefined, file: string) => this.nodeOf.get(transform)?.path || file
    for (const { transform, file, message } of expansion.troubles) warnings.add(pathOf(transform, file), message)
    for (const [root, types] of this.stranded) {
      const counts = new Map<string, number>()
      for (const type of types.sort()) counts.set(type, (counts.get(type) ?? 0) + 1)
      const what = [...counts].map(([type, count]) => `${count} ${type}`).join(', ')
      const message = `What was added to its bones or objects is left out (${what}), since they cannot be found`
      warnings.add(pathOf(root, expansion.scope.file), `${message}. ${UNPACK_ADVICE}`)
    }
    for (const { path } of this.misplaced) {
      const message = 'Its parent cannot be found, so it hangs from the top of the instance and may be out of place'
      if (path) warnings.add(path, `${message}. ${UNPACK_ADVICE}`)
    }
  }
}
