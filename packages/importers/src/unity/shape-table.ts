import type { SceneShape, Shape } from '@bitphys/core'

/** Stores each shape once. Meshes and hulls are too large to compare, and are told apart by which object they are. */
export class ShapeTable {
  readonly list: SceneShape[] = []
  private readonly indices = new Map<object | string, number>()

  add(shape: Shape | SceneShape): number {
    const key = shape.type === 'mesh' || shape.type === 'hull' ? shape : JSON.stringify(shape)
    const index = this.indices.get(key) ?? this.list.push(shape as SceneShape) - 1
    this.indices.set(key, index)
    return index
  }
}
