import { PhysicsError } from '../../base/errors.js'
import type { Slots } from '../../base/store/slots.js'
import type { StateStore } from '../../base/store/state-store.js'

/** The most ancestors that an entity can have. */
export const MAX_DEPTH = 256

/** Who is whose child. These are plain fields because bitECS relations register a component for every parent. */
export class Tree {
  readonly parent: Int32Array
  readonly firstChild: Int32Array
  readonly nextSibling: Int32Array
  private readonly lastChild: Int32Array
  private readonly previousSibling: Int32Array
  private readonly slots: Slots

  constructor(store: StateStore) {
    this.slots = store.slots
    this.parent = store.column(Int32Array)
    this.firstChild = store.column(Int32Array)
    this.nextSibling = store.column(Int32Array)
    this.lastChild = store.column(Int32Array)
    this.previousSibling = store.column(Int32Array)
  }

  /** Throws if `child` cannot go under `parent`. */
  checkLink(child: number, parent: number, field: string): void {
    const value = this.slots.idOf(parent)
    const details = { field, value, entity: this.slots.idOf(child) }
    let depth = 0
    for (let ancestor = parent; ancestor !== 0; ancestor = this.parent[ancestor]) {
      if (ancestor === child) {
        throw new PhysicsError('invalid-parent', `${field} ${value} would make a cycle of parents`, details)
      }
      depth++
    }
    if (depth + this.heightOf(child) > MAX_DEPTH) {
      throw new PhysicsError('limit-exceeded', `${field} ${value} would nest more than ${MAX_DEPTH} deep`, details)
    }
  }

  /** Makes `child` the last child of `parent`, or a root if that is 0. */
  link(child: number, parent: number): void {
    this.unlink(child)
    if (parent === 0) return
    const last = this.lastChild[parent]
    if (last === 0) this.firstChild[parent] = child
    else this.nextSibling[last] = child
    this.previousSibling[child] = last
    this.lastChild[parent] = child
    this.parent[child] = parent
  }

  childrenOf(entity: number): number[] {
    const children: number[] = []
    for (let child = this.firstChild[entity]; child !== 0; child = this.nextSibling[child]) children.push(child)
    return children
  }

  /** Visits `root` and its descendants, parents first. Below an entity for which `visit` returns false it stops. */
  walk(root: number, visit: (entity: number) => unknown): void {
    if (visit(root) === false) return
    for (let child = this.firstChild[root]; child !== 0; child = this.nextSibling[child]) this.walk(child, visit)
  }

  private unlink(child: number): void {
    const parent = this.parent[child]
    if (parent === 0) return
    const previous = this.previousSibling[child]
    const next = this.nextSibling[child]
    if (previous === 0) this.firstChild[parent] = next
    else this.nextSibling[previous] = next
    if (next === 0) this.lastChild[parent] = previous
    else this.previousSibling[next] = previous
    this.parent[child] = 0
    this.nextSibling[child] = 0
  }

  private heightOf(entity: number): number {
    let height = 0
    for (let child = this.firstChild[entity]; child !== 0; child = this.nextSibling[child]) {
      height = Math.max(height, this.heightOf(child) + 1)
    }
    return height
  }
}
