import type { SceneShape, Shape } from '@bitphys/core'

/** Stores each shape once. Those with lists of numbers are too large to compare, and are told apart by which object they are. */
export class ShapeTable {
  readonly list: SceneShape[] = []
  private readonly indices = new Map<object | string, number>()

  add(shape: Shape): number {
    const stored =
      shape.type === 'compound'
        ? { ...shape, children: shape.children.map((child) => ({ ...child, shape: this.add(child.shape) })) }
        : shape
    const key = /^(mesh|hull|heightfield)$/.test(shape.type) ? shape : JSON.stringify(stored)
    const index = this.indices.get(key) ?? this.list.push(stored) - 1
    this.indices.set(key, index)
    return index
  }
}
