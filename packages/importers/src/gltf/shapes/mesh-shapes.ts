import { check, type Shape } from '@bitphys/core'
import { type Fields, isFlaw } from '../file/fields.js'
import { isMirror, type Matrix, matrixOfPose, multiplyMatrices, transformPoint } from '../file/matrices.js'
import { appendTriangles, checkWeights, type Meshes, type Triangles } from '../file/meshes.js'
import { type GltfNode, listSubtrees } from '../file/node-tree.js'
import type { LevelNode } from '../level.js'
import { convexPolygon, findFlatAxis } from './flat-shapes.js'
import { boundsOfPoints, type Conversion, type SimpleShape } from './measures.js'

/** The shapes that can be made of triangles. */
export type Fit = 'mesh' | 'hull' | 'box' | 'sphere'

/** As many as a hull keeps. */
const MOST_CORNERS = 256

/** The node that is to have a shape. */
type Owner = Pick<LevelNode, 'shear' | 'world'>

/** A mesh, and the transform that takes it into a collider's space. */
export interface MeshPart {
  /** What names the mesh. */
  readonly user: Fields
  readonly matrix?: Matrix
}

/** Colliders made of a glTF's meshes. Each is made once, however many nodes have it. */
export class MeshShapes {
  /** A failure is remembered too. */
  private readonly fitted = new Map<string, Conversion | Error>()
  private readonly subtrees = new Map<GltfNode, { key: string; parts: MeshPart[] }>()

  constructor(private readonly meshes: Meshes) {}

  /** Of these meshes together, with a node's shear in its vertices. */
  ofParts(parts: readonly MeshPart[], fit: Fit, { shear, world }: Owner, key = keyOf(parts)): Conversion {
    const make = (kind: Fit): Conversion =>
      this.remember(`${kind} ${key} ${shear}`, () => fitShape(this.gather(parts, shear), kind))
    const conversion = make(fit)
    const isFlat = conversion.shape.type === 'hull' && findFlatAxis(conversion.shape, world.scale) !== undefined
    // The triangles of a hull that is scaled flat cover its outline, if they are closed.
    return isFlat ? make('mesh') : conversion
  }

  /** Of the meshes of a node and of all below it, in that node's space. */
  ofSubtree(root: GltfNode, fit: Fit, owner: Owner): Conversion {
    const subtree = this.subtrees.get(root) ?? { key: root.fields.place, parts: this.listParts(root) }
    this.subtrees.set(root, subtree)
    return this.ofParts(subtree.parts, fit, owner, subtree.key)
  }

  private listParts(root: GltfNode): MeshPart[] {
    const parts: MeshPart[] = []
    const matrices = new Map<GltfNode | undefined, Matrix | undefined>()
    for (const node of listSubtrees([root])) {
      const matrix = node === root ? undefined : compose(matrices.get(node.parent), matrixOfPose(node.local))
      matrices.set(node, matrix)
      // A node with no mesh counts too, as it takes time to pass.
      this.meshes.spend(1, node.fields.place)
      if (node.fields.has('mesh')) parts.push({ user: node.fields, matrix })
    }
    return parts
  }

  private gather(parts: readonly MeshPart[], shear: Matrix | undefined): Triangles {
    const whole: Triangles = { vertices: [], indices: [] }
    for (const { user, matrix: own } of parts) {
      const mesh = this.meshes.read(
        user.pick('mesh', this.meshes.list, 'meshes'),
        user.optional('weights', checkWeights),
      )
      const matrix = compose(shear, own)
      if (!matrix && parts.length === 1) return mesh
      this.meshes.spend(Math.max(mesh.vertices.length, mesh.indices.length / 2) / 3, user.place)
      appendTriangles(whole, matrix ? transform(mesh, matrix) : mesh)
    }
    return whole
  }

  private remember(key: string, make: () => Conversion): Conversion {
    let result = this.fitted.get(key)
    try {
      result ??= make()
    } catch (error) {
      if (!isFlaw(error)) throw error
      result = error
    }
    this.fitted.set(key, result)
    if (result instanceof Error) throw result
    return result
  }
}

function keyOf(parts: readonly MeshPart[]): string {
  return JSON.stringify(parts.map(({ user, matrix }) => [user.values.mesh, user.values.weights, matrix]))
}

function compose(outer: Matrix | undefined, inner: Matrix | undefined): Matrix | undefined {
  return outer && inner ? multiplyMatrices(outer, inner) : (outer ?? inner)
}

function transform({ vertices, indices }: Triangles, matrix: Matrix): Triangles {
  const moved: number[] = []
  for (let i = 0; i < vertices.length; i += 3) moved.push(...transformPoint(matrix, vertices.slice(i, i + 3)))
  return { vertices: moved, indices: isMirror(matrix) ? indices.toReversed() : indices }
}

function fitShape(triangles: Triangles, fit: Fit): Conversion {
  const { vertices, indices } = triangles
  if (vertices.length === 0) check.refuse('the number of vertices in its mesh', 'more than zero', 0)
  if (fit === 'mesh') return { shape: tidy({ type: 'mesh', vertices, indices }) }
  if (fit === 'hull') return fitHull(triangles)
  const { center, halfExtents } = boundsOfPoints(vertices)
  if (fit === 'sphere') return { shape: { type: 'sphere', radius: Math.max(...halfExtents) }, center }
  return { shape: { type: 'box', halfExtents }, center }
}

function fitHull(triangles: Triangles): Conversion {
  try {
    const shape = tidy({ type: 'hull', points: triangles.vertices })
    const isFull = shape.type === 'hull' && shape.points.length >= 3 * MOST_CORNERS
    return isFull ? { shape, change: `its hull keeps only the ${MOST_CORNERS} corners that matter most` } : { shape }
  } catch (error) {
    // A hull needs some volume, which the points of a plane do not have.
    const polygon = isFlaw(error) && error.code === 'invalid-shape' ? convexPolygon(triangles.vertices) : undefined
    if (!polygon?.indices.length) throw error
    return fitShape(polygon, 'mesh')
  }
}

/** As core will hold it, which is smaller: a hull has only its corners, and a mesh is welded. */
function tidy(raw: Extract<Shape, { type: 'hull' | 'mesh' }>): SimpleShape {
  const shape = check.shape(raw, `its ${raw.type}`)
  if (shape.type === 'hull') return { type: 'hull', points: Array.from(shape.points, shorten) }
  if (shape.type !== 'mesh') return raw
  return { type: 'mesh', vertices: Array.from(shape.vertices, shorten), indices: Array.from(shape.indices) }
}

/** The same number in single precision with fewer digits, so that 0.1 is not written as 0.10000000149011612. */
function shorten(value: number): number {
  const short = Number(value.toPrecision(7))
  return Math.fround(short) === Math.fround(value) ? short : Number(value.toPrecision(9))
}
