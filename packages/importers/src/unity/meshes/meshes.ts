import type { SceneGeometry, SceneMesh, Shape, Vec3 } from '@bitphys/core'
import { ImportError } from '../../errors.js'
import { extensionOf } from '../../files/paths.js'
import { checkLimit } from '../../limits.js'
import { Unusable } from '../context.js'
import type { UnityNode } from '../hierarchy/nodes.js'
import type { Models, ProjectModel } from '../models/models.js'
import type { UnityObject } from '../prefabs/objects.js'
import { orFault, type Project } from '../project/project.js'
import { type Mirror, mirrorVector, scaled, tidy } from '../space.js'
import type { Document } from '../text/documents.js'
import { referenceOf } from '../text/values.js'
import { BUILT_IN_GUID, PRIMITIVES, type Primitive, primitiveShape } from './built-in.js'
import { readInlineMesh } from './inline.js'
import { proBuilderOf, readProBuilderMesh } from './probuilder.js'

const HALF_TURN_Y = [0, 1, 0, 0]

type Source =
  | { primitive: Primitive }
  | { document: Document }
  | { script: UnityObject }
  | { file: string; id: string; model: ProjectModel | string; index: number | undefined }

/** Each vector of a flat list, moved by `−origin` and then scaled. */
function transformed(list: number[], scale: Vec3, origin: Vec3 = [0, 0, 0]): number[] {
  return tidy(list.map((value, at) => (value - origin[at % 3]) * scale[at % 3]))
}

function checked(geometry: SceneGeometry): SceneGeometry {
  const { vertices, indices } = geometry
  if (indices.length === 0) throw new Unusable('Its mesh has no triangles')
  if (!indices.every((index) => Number.isInteger(index) && index >= 0 && 3 * index < vertices.length)) {
    throw new Unusable('Its mesh names a vertex that it does not have')
  }
  return geometry
}

/** Finds what an `m_Mesh` refers to: one of Unity's own, a Mesh in this or another file, or a mesh in a model. Without one, ProBuilder's faces. */
export class Meshes {
  /** Of the visible meshes that are inline. */
  readonly geometries: SceneGeometry[] = []
  private readonly geometryIndices = new Map<SceneGeometry, number>()
  private readonly read = new Map<object, SceneGeometry>()
  private readonly shapes = new Map<object | string, Shape>()
  private vertexCount = 0

  constructor(
    private readonly project: Project,
    private readonly models: Models,
    private readonly mirror: Mirror,
  ) {}

  /** For a MeshCollider. The same mesh gives the same object. */
  async shape(node: UnityNode, collider: UnityObject): Promise<Shape> {
    const source = await this.find(node, collider)
    const key = 'primitive' in source ? source.primitive : this.geometry(source)
    const shape =
      this.shapes.get(key) ??
      (typeof key === 'string'
        ? primitiveShape(key, this.mirror)
        : { type: 'mesh', vertices: key.vertices, indices: key.indices })
    this.shapes.set(key, shape)
    return shape
  }

  /** For a MeshFilter. */
  async visible(node: UnityNode, filter: UnityObject): Promise<SceneMesh> {
    const source = await this.find(node, filter)
    if ('primitive' in source) {
      const isTurned = source.primitive === 'quad' && this.mirror === 'x'
      return { type: 'primitive', primitive: source.primitive, ...(isTurned && { rotation: HALF_TURN_Y }) }
    }
    if ('file' in source && (typeof source.model === 'string' || !source.model.isInline)) return this.modelMesh(source)
    const geometry = this.geometry(source)
    const index = this.geometryIndices.get(geometry) ?? this.geometries.push(geometry) - 1
    this.geometryIndices.set(geometry, index)
    return { type: 'inline', geometry: index }
  }

  /** Unity mirrors a model's X. Mirroring X again undoes that, and mirroring Z makes it half a turn. */
  private modelScale({ scale }: ProjectModel): Vec3 {
    return mirrorVector([-scale, scale, scale], this.mirror)
  }

  private modelMesh({ file, id, model, index }: Extract<Source, { file: string }>): SceneMesh {
    const mesh = { type: 'model' as const, file, id, ...(this.mirror === 'z' && { rotation: HALF_TURN_Y }) }
    if (typeof model === 'string') return mesh
    const pivot = index === undefined ? undefined : model.pivots?.[index]
    return {
      ...mesh,
      ...(index !== undefined && { name: model.meshes[index].name }),
      ...(model.scale !== 1 && { scale: tidy([model.scale, model.scale, model.scale]) }),
      ...(pivot?.some((part) => part !== 0) && { position: tidy(scaled(scaled(pivot, -1), this.modelScale(model))) }),
    }
  }

  private geometry(source: Exclude<Source, { primitive: Primitive }>): SceneGeometry {
    if ('document' in source) {
      return this.once(source.document, source.document.file, () => this.mirrored(readInlineMesh(source.document)))
    }
    if ('script' in source) {
      const { script } = source
      return this.once(script.values, script.document.file, () => this.mirrored(readProBuilderMesh(script)))
    }
    const { file, id, model, index } = source
    if (typeof model === 'string') throw new Unusable(model)
    if (index === undefined) throw new Unusable(`No mesh in ${file} has the id ${id}`)
    const { vertices, indices, problem } = model.meshes[index]
    if (problem) throw new Unusable(`Its mesh in ${file} cannot be read: ${problem}`)
    return this.once(model.meshes[index], file, () => ({
      vertices: transformed(vertices, this.modelScale(model), model.pivots?.[index]),
      indices,
    }))
  }

  private once(key: object, file: string, make: () => SceneGeometry): SceneGeometry {
    const known = this.read.get(key)
    if (known) return known
    const geometry = checked(make())
    this.vertexCount += geometry.vertices.length / 3
    checkLimit('vertices', this.vertexCount, file)
    this.read.set(key, geometry)
    return geometry
  }

  private mirrored({ vertices, indices, normals, uvs }: SceneGeometry): SceneGeometry {
    const signs = mirrorVector([1, 1, 1], this.mirror)
    return {
      vertices: transformed(vertices, signs),
      // A mirror turns triangles inside out.
      indices: indices.map((_, at) => indices[at + 2 - 2 * (at % 3)]),
      ...(normals && { normals: transformed(normals, signs) }),
      ...(uvs && { uvs: tidy(uvs) }),
    }
  }

  private async find(node: UnityNode, component: UnityObject): Promise<Source> {
    const { m_Mesh } = component.values
    const reference = referenceOf(m_Mesh)
    const script = reference && (reference.guid || component.follow(m_Mesh)) ? undefined : proBuilderOf(node)
    if (script) return { script }
    if (!reference) throw new Unusable('It has no mesh in the file: a script may give it one when the game runs')
    const { id, guid } = reference
    if (guid === BUILT_IN_GUID && PRIMITIVES[id]) return { primitive: PRIMITIVES[id] }
    if (!guid) return this.meshObject(component.follow(m_Mesh)?.document, id, component.document.file)
    const file = this.project.pathOf(guid)
    if (!file) throw new Unusable(`Its mesh (guid ${guid}, id ${id}) is not in the project folder`)
    if (['.asset', '.mesh', '.prefab'].includes(extensionOf(file))) {
      const asset = await orFault(this.project.open(file))
      if (asset instanceof ImportError) throw new Unusable(`Its mesh cannot be read (${asset.message})`)
      return this.meshObject(asset.byId.get(id), id, file)
    }
    const model = await this.models.open(file)
    if (typeof model === 'string') return { file, id, model, index: undefined }
    return { file, id, model, index: model.meshById.get(id) ?? (model.meshes.length === 1 ? 0 : undefined) }
  }

  private meshObject(document: Document | undefined, id: string, file: string): Source {
    if (document?.type !== 'Mesh') throw new Unusable(`Its mesh &${id} is not in ${file}`)
    return { document }
  }
}
