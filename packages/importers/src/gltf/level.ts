import {
  type check,
  type math,
  type PhysicsError,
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
import type { Matrix } from './file/matrices.js'
import { type GltfNode, instanceOf, type NodeTree, pathOf } from './file/node-tree.js'
import type { Hint } from './hints.js'
import { LEAST_SCALE, type Placement, place, shearOf, transformOf } from './placement.js'
import type { SimpleShape } from './shapes/measures.js'
import { readExtras } from './user-data.js'

/** A glTF node that has become a node of the scene. */
export interface LevelNode {
  /** As the hierarchy will work it out. */
  readonly world: math.ScaledPose
  /** What the node's transform in the glTF does, in its own space, that `world` cannot. */
  readonly shear: Matrix | undefined
  readonly source: GltfNode
  readonly physics: NodePhysics | undefined
  readonly hint: Hint | undefined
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

/** What the nodes of a glTF ask for. */
export interface Wishes {
  readonly physics: ReadonlyMap<GltfNode, NodePhysics>
  readonly hints: ReadonlyMap<GltfNode, Hint>
  /** The poses of the GPU instances that take a node's colliders, or why they cannot be read. */
  readonly instances: ReadonlyMap<GltfNode, math.ScaledPose[] | PhysicsError>
}

/** The scene that is being made of a glTF. */
export class Level {
  readonly warnings = new Warnings()
  /** A parent comes before its children. */
  readonly nodes = new Map<GltfNode, LevelNode>()
  readonly sceneNodes: SceneNode[] = []
  readonly shapes: SceneShape[] = []
  /** The colliders and triggers that were asked for and could not be made. */
  readonly lostColliders: { path: string; error: PhysicsError }[] = []
  /** Spares writing out a large shape for each node that has it. */
  private readonly shapesByObject = new Map<Shape, number>()
  private readonly shapesByContent = new Map<string, number>()

  constructor(
    readonly file: GltfFile,
    readonly tree: NodeTree,
    wishes: Wishes,
  ) {
    // Those of the node before and its ancestors, by depth.
    const placements: Placement[] = []
    for (const source of tree.inScene) {
      const parent = source.parent && this.nodes.get(source.parent)
      const depth = parent?.depth ?? 0
      placements[depth] = place(source, parent && placements[depth - 1])
      const [physics, hint] = [wishes.physics.get(source), wishes.hints.get(source)]
      const instances = wishes.instances.get(source)
      // The instances take the node's shapes, and it keeps its body and its joint.
      const ownPhysics = instances && physics ? { ...physics, collider: undefined, trigger: undefined } : physics
      const ownHint = instances ? { ...hint, fit: undefined } : hint
      const node = this.addNode(source, parent, placements[depth], ownPhysics, ownHint)
      this.describe(node)
      if (instances instanceof Error) this.loseCollider(node, 'its instances get no colliders', instances)
      else if (instances) this.addInstances(node, instances, placements[depth], physics, hint)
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

  /** Like {@link excuse}, for a collider or a trigger. */
  loseCollider(node: LevelNode, outcome: string, error: unknown): void {
    this.excuse(node, outcome, error)
    if (isFlaw(error)) this.lostColliders.push({ path: pathOf(node.source), error })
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

  /** Adds a static body at the top of the scene, where `node` is. */
  addAnchor(node: LevelNode): LevelNode {
    checkLimit('nodes', this.sceneNodes.length + 1, this.file.path)
    const components: SceneComponents = { Transform: node.world, Rigidbody: { motion: 'static' } }
    const index = this.sceneNodes.push({ name: 'anchor', components }) - 1
    const anchor: LevelNode = { ...node, parent: undefined, depth: 1, index, components }
    return Object.assign(anchor, { body: anchor })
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

  private addInstances(
    node: LevelNode,
    poses: readonly math.ScaledPose[],
    placement: Placement,
    physics: NodePhysics | undefined,
    hint: Hint | undefined,
  ): void {
    const { source } = node
    checkLimit('nodes', this.sceneNodes.length + poses.length, this.file.path, source.fields.place)
    checkLimit('depth', node.depth + 1, this.file.path, source.fields.place)
    const shapes = physics && { ...physics, motion: undefined, joint: undefined }
    const fit = hint && { fit: hint.fit, isSensor: hint.isSensor }
    for (const [number, pose] of poses.entries()) {
      const instance = instanceOf(source, pose, number)
      this.addNode(instance, node, place(instance, placement), shapes, fit)
    }
  }

  private addNode(
    source: GltfNode,
    parent: LevelNode | undefined,
    placement: Placement,
    physics: NodePhysics | undefined,
    hint: Hint | undefined,
  ): LevelNode {
    if (placement.wasFlat) this.warn({ source }, `a scale of zero becomes ${LEAST_SCALE}`)
    const name = source.name.slice(0, SCENE_LIMITS.nameLength)
    if (name !== source.name) this.warn({ source }, `its name is cut to ${SCENE_LIMITS.nameLength} characters`)

    const Transform = transformOf(placement.local)
    const components: SceneComponents = Transform ? { Transform } : {}
    // Spreading objects here would take half the time of a large import.
    const index = this.sceneNodes.push(parent ? { name, parent: parent.index, components } : { name, components }) - 1
    const depth = (parent?.depth ?? 0) + 1
    const [world, shear] = [placement.world, shearOf(placement)]
    const node = {
      world,
      shear,
      source,
      physics,
      hint,
      parent,
      depth,
      index,
      components,
      body: undefined,
      solid: undefined,
    }
    this.nodes.set(source, node)
    return node
  }

  /** Adds what only a node of the glTF itself has: its looks and its extras. */
  private describe(node: LevelNode): void {
    const { source, world, hint, index } = node
    const mesh: SceneMesh = { type: 'gltf', node: source.index, pose: transformOf(world) ?? {} }
    if (hint?.isHidden) mesh.visible = false
    this.sceneNodes[index].mesh = mesh
    const data = readExtras(source.fields, this.file.path, (message) => this.warn(node, message))
    if (data !== undefined) this.sceneNodes[index].data = data
  }
}
