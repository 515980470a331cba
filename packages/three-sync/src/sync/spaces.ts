import { Matrix4, type Object3D } from 'three'
import { poseToMatrix } from '../matrices.js'
import type { DrawnPoses } from './drawn-poses.js'

const IDENTITY = new Matrix4()
const NO_INSTANCES: readonly never[] = []

/** The local space of a three.js node, in which bound children or instances are placed. */
export class Space {
  /** The entities of the bound children, and of a `BatchedMesh`'s instances. */
  readonly entities = new Set<number>()
  /** Those of an `InstancedMesh`'s instances by index, and how many there are. They come and go too often for a set. */
  instances: readonly (number | undefined)[] = NO_INSTANCES
  instanceCount = 0
  readonly world = new Matrix4()
  readonly inverse = new Matrix4()
  /** True for the usual parent, a scene, whose children need no matrix product. */
  isWorld = true

  constructor(readonly node: Object3D | null) {}

  get isEmpty(): boolean {
    return this.instanceCount === 0 && this.entities.size === 0
  }
}

/** Detects spaces that have moved. The objects in them must be written again to stay where they are in the world. */
export class Spaces {
  /** The entity that each bound object follows. */
  private readonly owners = new Map<Object3D, number>()
  private readonly byNode = new Map<Object3D | null, Space>()
  /** The spaces whose nodes the game may move. A bound node moves only with its entity, and costs nothing at rest. */
  private readonly watched: Space[] = []
  /** By slot, the space of the entity's bound object, while that is not in `watched`. It returns when that moves. */
  private readonly unwatched: (Space | undefined)[]
  private readonly world = new Matrix4()
  private readonly ancestor = new Matrix4()

  constructor(
    private readonly poses: DrawnPoses,
    private readonly markStale: (entity: number) => void,
    capacity: number,
    private readonly mask: number,
  ) {
    this.unwatched = new Array(capacity).fill(undefined)
  }

  join(node: Object3D | null, entity: number): Space {
    const space = this.spaceOf(node)
    space.entities.add(entity)
    this.markStale(entity)
    return space
  }

  leave(space: Space, entity: number): void {
    space.entities.delete(entity)
    if (space.isEmpty) this.byNode.delete(space.node)
  }

  /** As `join`, for an entity that the caller keeps in `instances`. */
  joinInstance(mesh: Object3D, entity: number, instances: Space['instances']): Space {
    const space = this.spaceOf(mesh)
    space.instances = instances
    space.instanceCount++
    this.markStale(entity)
    return space
  }

  leaveInstance(space: Space): void {
    space.instanceCount--
    if (space.isEmpty) this.byNode.delete(space.node)
  }

  ownerOf(node: Object3D): number | undefined {
    return this.owners.get(node)
  }

  claim(node: Object3D, entity: number): void {
    this.owners.set(node, entity)
  }

  release(node: Object3D, entity: number): void {
    this.owners.delete(node)
    this.entityMoved(entity)
  }

  entityMoved(entity: number): void {
    const space = this.unwatched[entity & this.mask]
    if (!space) return
    this.unwatched[entity & this.mask] = undefined
    if (!space.isEmpty) this.watched.push(space)
  }

  /** Marks the entities of every space that has moved. */
  refresh(): void {
    const { watched } = this
    let kept = 0
    for (let i = 0; i < watched.length; i++) {
      const space = watched[i]
      if (!space.node || space.isEmpty) continue
      this.measure(space)
      const owner = this.owners.get(space.node)
      if (owner === undefined) watched[kept++] = space
      else this.unwatched[owner & this.mask] = space
    }
    watched.length = kept
  }

  private spaceOf(node: Object3D | null): Space {
    let space = this.byNode.get(node)
    if (!space) {
      space = new Space(node)
      this.byNode.set(node, space)
      this.watched.push(space)
    }
    return space
  }

  private measure(space: Space): void {
    const world = this.worldMatrixOf(space.node)
    // A node that is scaled to nothing has no inverse, and shows nothing until it grows again.
    if (world.equals(space.world) || world.determinant() === 0) return
    space.world.copy(world)
    space.inverse.copy(world).invert()
    space.isWorld = world.equals(IDENTITY)
    space.entities.forEach(this.markStale)
    const { instances } = space
    for (let index = 0, left = space.instanceCount; left > 0; index++) {
      const entity = instances[index]
      if (entity === undefined) continue
      this.markStale(entity)
      left--
    }
  }

  /** Multiplies local matrices upward to a node whose world pose is known, since `matrixWorld` is a frame old. */
  private worldMatrixOf(start: Object3D | null): Matrix4 {
    const world = this.world.identity()
    for (let node = start; node; node = node.parent) {
      const owner = this.owners.get(node)
      if (owner !== undefined) return world.premultiply(poseToMatrix(this.ancestor, this.poses.read(owner)))
      if (!node.matrixWorldAutoUpdate) return world.premultiply(node.matrixWorld)
      if (node.matrixAutoUpdate) node.updateMatrix()
      world.premultiply(node.matrix)
    }
    return world
  }
}
