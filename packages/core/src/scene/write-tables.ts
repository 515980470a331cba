import { check, type Shape, type ShapeInput } from '../api/index.js'
import type { RagdollDefinition } from '../features/ragdolls/definition.js'
import type { SceneWriter } from './codec.js'
import { writeDefinition } from './codecs/ragdoll.js'
import type { SceneGeometry } from './format.js'
import { checkRecord, NO_POSE, shorten, toStored, withoutDefaults } from './json.js'

/** A list that stores equal entries once. */
class UniqueList {
  readonly entries: unknown[] = []
  private readonly byText = new Map<string, number>()
  private readonly byKey = new Map<unknown, number>()

  /** Returns the entry's index. `describe` is skipped for a known `key`, so that a large mesh is gone through once. */
  add(key: unknown, describe: () => unknown): number {
    const seen = this.byKey.get(key)
    if (seen !== undefined) return seen
    const entry = describe()
    const text = JSON.stringify(entry)
    const index = this.byText.get(text) ?? this.entries.push(entry) - 1
    this.byText.set(text, index)
    this.byKey.set(key, index)
    return index
  }
}

/** The points as a load and a second save would give them. Building a hull reorders them, and may drop a nearly flat one. */
function stableHullPoints(points: ArrayLike<number>): number[] {
  const corners = Array.from({ length: points.length / 3 }, (_, at) => [0, 1, 2].map((axis) => points[3 * at + axis]))
  const sorted = corners.sort((a, b) => a[0] - b[0] || a[1] - b[1] || a[2] - b[2]).flat()
  const rebuilt = check.shape({ type: 'hull', points: sorted }, 'shape')
  return rebuilt.type === 'hull' && rebuilt.points.length < sorted.length ? stableHullPoints(rebuilt.points) : sorted
}

/** Colliders that share a mesh or a hull read back the same array, so that array identifies the shape. */
export function cacheKeyOf(shape: Shape): object {
  if (shape.type === 'mesh') return shape.sides ? shape : shape.indices
  return shape.type === 'hull' ? shape.points : shape
}

/** `indexOf` names the shapes of a compound's children. */
export function describeShape(shape: Shape, indexOf: (child: Shape) => number): object {
  switch (shape.type) {
    case 'hull':
      return { ...shape, points: stableHullPoints(shape.points) }
    case 'mesh':
      return { ...shape, vertices: Array.from(shape.vertices, shorten) }
    case 'heightfield':
      return withoutDefaults({ ...shape, heights: Array.from(shape.heights, shorten) }, { cellSize: 1 })
    case 'compound': {
      const children = shape.children.map((child) => ({ ...child, shape: indexOf(child.shape) }))
      return { ...shape, children: children.map((child) => withoutDefaults(child, NO_POSE)) }
    }
    default:
      return shape
  }
}

/** Gathers what the nodes of a scene name by index. */
export class TableWriter implements SceneWriter {
  readonly shapes = new UniqueList()
  readonly geometries = new UniqueList()
  readonly ragdolls = new UniqueList()
  /** By the index of a definition: the names and nodes that it has been stored with. */
  private readonly labels = new Map<number, Set<string>>()

  constructor(private readonly nodes: ReadonlyMap<number, number>) {}

  readonly node = (entity: number): number | null => this.nodes.get(entity) ?? null

  readonly shape = (given: ShapeInput): number => {
    const shape = check.shape(given, 'shape')
    return this.shapes.add(cacheKeyOf(shape), () => toStored(describeShape(shape, this.shape)))
  }

  readonly ragdoll = (definition: RagdollDefinition): number =>
    this.ragdolls.add(definition, () => writeDefinition(definition, this.shape))

  /** Stores a definition that no entity need use. Call it after those that one does. */
  keepRagdoll(definition: RagdollDefinition, name: string, node: number | null): void {
    const { entries } = this.ragdolls
    const index = this.ragdoll(definition)
    const labels = withoutDefaults({ name, node }, { name: '', node: null })
    const known = this.labels.get(index) ?? new Set<string>()
    const text = JSON.stringify(labels)
    if (Object.keys(labels).length === 0 || known.has(text)) return
    const { name: _, node: __, ...plain } = checkRecord(entries[index], 'A ragdoll definition')
    entries[known.size === 0 ? index : entries.length] = { ...labels, ...plain }
    this.labels.set(index, known.add(text))
  }

  geometry(geometry: SceneGeometry): number {
    return this.geometries.add(geometry, () => toStored(geometry))
  }
}
