import { check, math, type Vec3 } from '@bitphys/core'
import { type Dialect, hasIndex } from '../extensions.js'
import { type Fields, object } from '../file/fields.js'
import { matrixOfPose } from '../file/matrices.js'
import type { Meshes } from '../file/meshes.js'
import { type GltfNode, listSubtrees, pathOf } from '../file/node-tree.js'
import type { Level, LevelNode } from '../level.js'
import { thicken } from './flat-shapes.js'
import { IMPLICIT_TYPES, readImplicitShape } from './implicit-shapes.js'
import { type Conversion, checkSize, type SimpleShape, scaleShape } from './measures.js'
import { type Fit, MeshShapes } from './mesh-shapes.js'

const checkKhrType = check.oneOf(IMPLICIT_TYPES)
const checkOmiType = check.oneOf(['box', 'sphere', 'capsule', 'cylinder', 'convex', 'trimesh'])

/** How far a transform's numbers may be from the identity's by an exporter's rounding. */
const ROUNDING = 1e-5

function distanceBetween(a: LevelNode, b: LevelNode): number {
  return math.length(math.subtract(math.vec3(), a.world.position, b.world.position))
}

/** Finds the shapes of colliders and triggers. A flaw is thrown, and a change is warned of. */
export class Geometries {
  private readonly skinned = new Map<GltfNode, boolean>()
  private readonly meshShapes: MeshShapes

  constructor(
    private readonly level: Level,
    private readonly meshes: Meshes,
  ) {
    this.meshShapes = new MeshShapes(meshes)
  }

  read(node: LevelNode, dialect: Dialect, user: Fields): Conversion {
    // OMI has no "geometry" between the collider and its shape, nor had KHR at first.
    const geometry = hasIndex(user, 'shape') ? user : user.required('geometry', object)
    if (geometry.has('shape')) {
      return this.accept(node, this.readShape(node, dialect, geometry.pick('shape', dialect.shapes, 'shapes')))
    }
    const fit = geometry.optional('convexHull', check.boolean) ? 'hull' : 'mesh'
    if (geometry.has('mesh')) return this.accept(node, this.meshShapes.ofParts([{ user: geometry }], fit, node))
    const source = geometry.pick('node', this.level.tree.all, 'nodes')
    const conversion = this.meshShapes.ofSubtree(source, fit, node)
    this.warnOfSource(node, source)
    return this.accept(node, conversion)
  }

  /** A shape for the mesh that the node draws, or that these children draw for it. */
  fitOwnMesh(node: LevelNode, fit: Fit, children?: readonly GltfNode[]): Conversion {
    const parts = children?.map(({ fields, local }) => ({ user: fields, matrix: matrixOfPose(local) }))
    const conversion = this.meshShapes.ofParts(parts ?? [{ user: node.source.fields }], fit, node)
    if ((children ?? [node.source]).some(({ fields }) => fields.has('skin'))) this.warnOfSkin(node)
    return this.accept(node, conversion)
  }

  /** A node's shape as a part of a compound, whose children have no scale. */
  scale(node: LevelNode, compound: LevelNode, shape: SimpleShape, scale: Vec3): SimpleShape {
    checkSize(shape, node.world.scale, distanceBetween(node, compound))
    if (scale.every((factor) => Math.abs(factor - 1) < ROUNDING)) return shape
    if (shape.type === 'mesh') this.meshes.spend(shape.vertices.length / 3, node.source.fields.place)
    if (shape.type === 'hull') this.meshes.spend(shape.points.length / 3, node.source.fields.place)
    return scaleShape(shape, scale)
  }

  private readShape(node: LevelNode, dialect: Dialect, entry: Fields): Conversion {
    const type = dialect.name === 'KHR' ? entry.required('type', checkKhrType) : entry.required('type', checkOmiType)
    if (type === 'convex' || type === 'trimesh') {
      return this.meshShapes.ofParts(
        [{ user: entry.required(type, object) }],
        type === 'convex' ? 'hull' : 'mesh',
        node,
      )
    }
    if (node.shear) {
      const shear = 'it is turned under an uneven scale, and its shape cannot have the shear that this gives'
      this.level.warn(node, `${shear}. Apply the scale of its parents`)
    }
    return readImplicitShape(type, entry, dialect, node.world.scale)
  }

  private accept(node: LevelNode, conversion: Conversion): Conversion {
    const shape = thicken(conversion.shape, node.world.scale)
    checkSize(shape, node.world.scale, distanceBetween(node, node.body ?? node))
    if (conversion.change) this.level.warn(node, conversion.change)
    return { ...conversion, shape }
  }

  private warnOfSource(node: LevelNode, source: GltfNode): void {
    const isSkinned = this.skinned.get(source) ?? listSubtrees([source]).some(({ fields }) => fields.has('skin'))
    this.skinned.set(source, isSkinned)
    if (isSkinned) this.warnOfSkin(node)
    const { position, rotation, scale } = source.local
    const gaps = [math.length(position), math.length(rotation), ...scale.map((factor) => Math.abs(factor - 1))]
    if (source.fields !== node.source.fields && Math.max(...gaps) > ROUNDING) {
      this.level.warn(node, `its shape is the mesh of ${pathOf(source)}, without the transform of that node`)
    }
  }

  private warnOfSkin(node: LevelNode): void {
    this.level.warn(node, 'its shape is a skinned mesh, which is taken in its bind pose and does not follow the bones')
  }
}
