import { check, math, type Shape } from '@bitphys/core'
import { type Fields, isFlaw } from '../file/fields.js'
import { isMirror, type Matrix, matrixOfPose, multiplyMatrices, transformPoint } from '../file/matrices.js'
import { appendTriangles, checkWeights, type Meshes, type Triangles } from '../file/meshes.js'
import { type GltfNode, listSubtrees } from '../file/node-tree.js'
import { boundsOfPoints, type Conversion, type SimpleShape } from './measures.js'

/** The shapes that can be made of triangles. */
export type Fit = 'mesh' | 'hull' | 'box' | 'sphere'

/** As many as a hull keeps. */
const MOST_CORNERS = 256
/** Metres: the least thickness of a box about a mesh, so that a flat one has a box too. */
const LEAST_THICKNESS = 0.01

/** Colliders made of a glTF's meshes. Each is made once, however many nodes have it. */
export class MeshShapes {
  private readonly fitted = new Map<Triangles, Map<Fit, Promise<Conversion>>>()
  private readonly subtrees = new Map<GltfNode, Promise<Triangles>>()

  constructor(private readonly meshes: Meshes) {}

  /** Of the mesh that `user` names. */
  async ofMesh(user: Fields, fit: Fit): Promise<Conversion> {
    return this.fit(await this.readMesh(user), fit)
  }

  /** Of the meshes of a node and of all below it, in that node's space. */
  async ofSubtree(root: GltfNode, fit: Fit): Promise<Conversion> {
    const triangles = this.subtrees.get(root) ?? this.gather(root)
    this.subtrees.set(root, triangles)
    return this.fit(await triangles, fit)
  }

  private readMesh(user: Fields): Promise<Triangles> {
    return this.meshes.read(user.pick('mesh', this.meshes.list, 'meshes'), user.optional('weights', checkWeights))
  }

  private async gather(root: GltfNode): Promise<Triangles> {
    if (root.children.length === 0) return this.readMesh(root.fields)
    const whole: Triangles = { vertices: [], indices: [] }
    const matrices = new Map<GltfNode | undefined, Matrix>()
    for (const node of listSubtrees([root])) {
      const above = matrices.get(node.parent)
      const matrix = above ? multiplyMatrices(above, matrixOfPose(node.local)) : matrixOfPose(math.createScaledPose())
      matrices.set(node, matrix)
      const { vertices, indices } = node.fields.has('mesh') ? await this.readMesh(node.fields) : EMPTY
      // A node with no mesh counts too, as it takes time to pass.
      this.meshes.spend(1 + Math.max(vertices.length, indices.length / 2) / 3, node.fields.place)
      const moved: number[] = []
      for (let i = 0; i < vertices.length; i += 3) moved.push(...transformPoint(matrix, vertices.slice(i, i + 3)))
      appendTriangles(whole, { vertices: moved, indices: isMirror(matrix) ? indices.toReversed() : indices })
    }
    return whole
  }

  private fit(triangles: Triangles, fit: Fit): Promise<Conversion> {
    const fits = this.fitted.get(triangles) ?? new Map<Fit, Promise<Conversion>>()
    // As a promise, so that a failure is remembered too.
    const conversion = fits.get(fit) ?? Promise.resolve().then(() => fitShape(triangles, fit))
    this.fitted.set(triangles, fits.set(fit, conversion))
    return conversion
  }
}

const EMPTY: Triangles = { vertices: [], indices: [] }

function fitShape(triangles: Triangles, fit: Fit): Conversion {
  const { vertices, indices } = triangles
  if (vertices.length === 0) check.refuse('the number of vertices in its mesh', 'more than zero', 0)
  if (fit === 'mesh') return { shape: tidy({ type: 'mesh', vertices, indices }) }
  if (fit === 'hull') return fitHull(triangles)
  const { center, halfExtents } = boundsOfPoints(vertices)
  if (fit === 'sphere') return { shape: { type: 'sphere', radius: Math.max(...halfExtents) }, center }
  return { shape: { type: 'box', halfExtents: halfExtents.map((half) => half || LEAST_THICKNESS / 2) }, center }
}

function fitHull(triangles: Triangles): Conversion {
  try {
    const shape = tidy({ type: 'hull', points: triangles.vertices })
    const isFull = shape.type === 'hull' && shape.points.length >= 3 * MOST_CORNERS
    return isFull ? { shape, change: `its hull keeps only the ${MOST_CORNERS} corners that matter most` } : { shape }
  } catch (error) {
    if (!isFlaw(error) || triangles.indices.length === 0) throw error
    return { ...fitShape(triangles, 'mesh'), change: `its hull becomes a mesh, since ${error.message}` }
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
