import {
  type check,
  type math,
  SCENE_LIMITS,
  type SceneComponents,
  type SceneMesh,
  type SceneNode,
  type SceneShape,
  type Shape,
} from '@bitphys/core'
import { checkLimit } from '../limits.js'
import { Warnings } from '../result.js'
import type { NodePhysics } from './extensions.js'
import type { GltfFile } from './file/container.js'
import { type Fields, isFlaw } from './file/fields.js'
import { type GltfNode, type NodeTree, pathOf } from './file/node-tree.js'
import { LEAST_SCALE, type Placement, place, transformOf } from './placement.js'
import type { SimpleShape } from './shapes/measures.js'
import { readExtras } from './user-data.js'

/** A glTF node that has become a node of the scene. */
export interface LevelNode {
  /** As the hierarchy will work it out. */
  readonly world: math.ScaledPose
  readonly source: GltfNode
  readonly physics: NodePhysics | undefined
  readonly parent: LevelNode | undefined
  readonly depth: number
  /** In the scene's `nodes`. */
  readonly index: number
  readonly components: SceneComponents
  /** The nearest node with a `Rigidbody`, at or above it. */
  body: LevelNode | undefined
  /** The shape of its collider, unless that is a sensor. */
  solid: SimpleShape | undefined
}

export function isDynamic(node: LevelNode | undefined): boolean {
  return node?.body !== undefined && (node.body.components.Rigidbody?.motion ?? 'dynamic') === 'dynamic'
}

/** A number as a warning shows it. */
export function rounded(value: number): number {
  return Number(value.toPrecision(3))
}

/** The scene that is being made of a glTF. */
export class Level {
  readonly warnings = new Warnings()
  /** A parent comes before its children. */
  readonly nodes = new Map<GltfNode, LevelNode>()
  readonly sceneNodes: SceneNode[] = []
  readonly shapes: SceneShape[] = []
  /** Spares writing out a large shape for each node that has it. */
  private readonly shapesByObject = new Map<Shape, number>()
  private readonly shapesByContent = new Map<string, number>()

  constructor(
    readonly file: GltfFile,
    readonly tree: NodeTree,
    physics: ReadonlyMap<GltfNode, NodePhysics>,
  ) {
    // Those of the node before and its ancestors, by depth.
    const placements: Placement[] = []
    for (const source of tree.inScene) {
      const parent = source.parent && this.nodes.get(source.parent)
      const depth = parent?.depth ?? 0
      placements[depth] = place(source, parent && placements[depth - 1])
      this.nodes.set(source, this.addNode(source, parent, placements[depth], physics.get(source)))
    }
  }

  warn({ source }: Pick<LevelNode, 'source'>, message: string): void {
    this.warnings.add(pathOf(source), message)
  }

  warnOfFile(message: string): void {
    this.warnings.add(this.file.path, message)
  }

  /** Turns a flaw in one part of the file into a warning that starts with `outcome`, and throws anything else on. */
  excuse(node: LevelNode, outcome: string, error: unknown): undefined {
    if (!isFlaw(error)) throw error
    this.warn(node, `${outcome}: ${error.message}`)
  }

  /** A field that the rest can do without. */
  setting<T>(node: LevelNode, fields: Fields, key: string, checkValue: check.Check<T>): T | undefined {
    try {
      return fields.optional(key, checkValue)
    } catch (error) {
      return this.excuse(node, `"${key}" is left out`, error)
    }
  }

  /** Adds a node for what its parent cannot hold beside its own components. Returns its index. */
  addChild(parent: LevelNode, name: string, components: SceneComponents): number {
    const { path } = this.file
    checkLimit('nodes', this.sceneNodes.length + 1, path)
    checkLimit('depth', parent.depth + 1, path, parent.source.fields.place)
    return this.sceneNodes.push({ name, parent: parent.index, components }) - 1
  }

  /** Its index in the scene's `shapes`, where equal shapes are stored once. */
  addShape(shape: Shape): number {
    const known = this.shapesByObject.get(shape)
    if (known !== undefined) return known
    const stored: SceneShape =
      shape.type === 'compound'
        ? {
            type: 'compound',
            children: shape.children.map((child) => ({ ...child, shape: this.addShape(child.shape) })),
          }
        : shape
    const content = JSON.stringify(stored)
    const index = this.shapesByContent.get(content) ?? this.shapes.push(stored) - 1
    this.shapesByContent.set(content, index)
    if (shape.type === 'hull' || shape.type === 'mesh') this.shapesByObject.set(shape, index)
    return index
  }

  private addNode(
    source: GltfNode,
    parent: LevelNode | undefined,
    placement: Placement,
    physics: NodePhysics | undefined,
  ): LevelNode {
    const warn = (message: string): void => this.warn({ source }, message)
    if (placement.wasFlat) warn(`a scale of zero becomes ${LEAST_SCALE}`)
    if (placement.sheared && (physics || source.fields.has('mesh'))) {
      warn(
        'it is turned under an uneven scale, and the shear that this gives is left out. Apply the scale of its parents',
      )
    }
    const name = source.name.slice(0, SCENE_LIMITS.nameLength)
    if (name !== source.name) warn(`its name is cut to ${SCENE_LIMITS.nameLength} characters`)

    const Transform = transformOf(placement.local)
    const components: SceneComponents = Transform ? { Transform } : {}
    const data = readExtras(source.fields, this.file.path, warn)
    const index = this.sceneNodes.length
    // Spreading objects here would take half the time of a large import.
    const mesh: SceneMesh = { type: 'gltf', node: source.index }
    const sceneNode: SceneNode = parent ? { name, parent: parent.index, components, mesh } : { name, components, mesh }
    if (data !== undefined) sceneNode.data = data
    this.sceneNodes.push(sceneNode)
    const depth = (parent?.depth ?? 0) + 1
    const { world } = placement
    return { world, source, physics, parent, depth, index, components, body: undefined, solid: undefined }
  }
}
