import { BatchedMesh, BufferGeometry, type Material, Matrix4, type Mesh, Object3D, REVISION } from 'three'
import { POSITION, ROTATION, SCALE } from '../matrices.js'
import { BatchedBinding } from '../sync/batched-binding.js'
import type { Binding } from '../sync/binding.js'
import type { ViewInternals } from '../sync/three-sync.js'

/** The triangles of one mesh of a piece that have one material. */
interface Slice {
  piece: number
  mesh: Mesh
  material: Material
  geometry: BufferGeometry
  offset: Matrix4
}

/** Moves the instances that draw one piece. Its `object` stands for them: it has their world pose, and can hide them. */
class PieceBinding implements Binding {
  readonly index = undefined
  readonly object = new Object3D()
  readonly instances: BatchedBinding[] = []

  constructor(
    readonly entity: number,
    name: string,
  ) {
    this.object.name = name
    Object.defineProperty(this.object, 'visible', {
      get: () => this.instances.some(({ object, index }) => object.getVisibleAt(index)),
      set: (visible: boolean) => {
        for (const { object, index } of this.instances) object.setVisibleAt(index, visible)
      },
    })
  }

  findHolder(): number | undefined {
    return this.instances[0]?.findHolder()
  }

  claim(): void {
    for (const instance of this.instances) instance.claim()
  }

  write(pose: Float64Array): void {
    this.object.position.fromArray(pose, POSITION)
    this.object.quaternion.fromArray(pose, ROTATION)
    this.object.scale.fromArray(pose, SCALE)
    for (let i = 0; i < this.instances.length; i++) this.instances[i].write(pose)
  }

  hide(): void {
    this.object.visible = false
  }

  release(): void {
    for (const instance of this.instances) instance.release()
  }
}

const isPlainMesh = (object: Object3D): object is Mesh =>
  'isMesh' in object && !('isSkinnedMesh' in object || 'isInstancedMesh' in object || 'isBatchedMesh' in object)

/** A batch draws only plain meshes, and a mirrored one inside out. */
function canBeBatched(object: Object3D): boolean {
  const isPlain = isPlainMesh(object) ? !object.morphTargetInfluences : ['Group', 'Object3D'].includes(object.type)
  return isPlain && object.visible && object.matrixWorld.determinant() > 0 && object.children.every(canBeBatched)
}

/** A geometry for each of a mesh's materials. They share its attributes. */
function splitByMaterial({ geometry, material }: Mesh): Map<Material, BufferGeometry> {
  const { index, groups, attributes } = geometry
  const total = (index ?? attributes.position).count
  const indices = new Map<Material, number[]>()
  for (const { start, count, materialIndex = 0 } of Array.isArray(material) ? groups : [{ start: 0, count: total }]) {
    const own = Array.isArray(material) ? material[materialIndex] : material
    const list = indices.get(own) ?? []
    for (let at = start; at < Math.min(start + count, total); at++) list.push(index ? index.getX(at) : at)
    if (own && list.length > 0) indices.set(own, list)
  }
  return new Map(
    Array.from(indices, ([own, list]) => [own, Object.assign(new BufferGeometry().setIndex(list), { attributes })]),
  )
}

/** The slices of the pieces, sorted into those that can be drawn in one call. */
function sliceAll(objects: readonly Object3D[]): Slice[][] {
  const splits = new Map<string, Map<Material, BufferGeometry>>()
  const batches = new Map<string, Slice[]>()
  for (const [piece, object] of objects.entries()) {
    if (!canBeBatched(object)) continue
    object.traverse((mesh) => {
      if (!isPlainMesh(mesh)) return
      const source = [mesh.geometry, mesh.material]
        .flat()
        .map(({ uuid }) => uuid)
        .join()
      const split = splits.get(source) ?? splitByMaterial(mesh)
      splits.set(source, split)
      const offset = new Matrix4().copy(object.matrixWorld).invert().multiply(mesh.matrixWorld)
      const layout = Object.entries(mesh.geometry.attributes).map(([name, { itemSize, normalized, array }]) =>
        [name, itemSize, normalized, array.constructor.name].join(),
      )
      for (const [material, geometry] of split) {
        const key = [
          material.uuid,
          mesh.castShadow,
          mesh.receiveShadow,
          mesh.layers.mask,
          mesh.renderOrder,
          layout.sort(),
        ].join()
        const slices = batches.get(key) ?? []
        slices.push({ piece, mesh, material, geometry, offset })
        batches.set(key, slices)
      }
    })
  }
  return [...batches.values()]
}

/** The first three.js whose `BatchedMesh` has the instances that this needs. */
const FIRST_BATCHING_REVISION = 167

/**
 * Replaces the objects of the `pieces` by a `BatchedMesh` in `group` for each material, and binds its instances. Returns
 * what stands for each piece, or `undefined` for one that cannot be batched.
 */
export function batchPieces(
  { spaces, attach }: ViewInternals,
  group: Object3D,
  pieces: readonly number[],
  objects: readonly Object3D[],
): (Object3D | undefined)[] {
  if (Number.parseInt(REVISION, 10) < FIRST_BATCHING_REVISION) return []
  group.updateWorldMatrix(true, true)
  const bindings = new Map<number, PieceBinding>()
  for (const slices of sliceAll(objects)) {
    const geometries = [...new Set(slices.map((slice) => slice.geometry))]
    const vertices = geometries.reduce((sum, geometry) => sum + geometry.attributes.position.count, 0)
    const indices = geometries.reduce((sum, geometry) => sum + (geometry.index?.count ?? 0), 0)
    const [{ mesh, material }] = slices
    const batch = new BatchedMesh(slices.length, vertices, indices, material)
    batch.castShadow = mesh.castShadow
    batch.receiveShadow = mesh.receiveShadow
    batch.layers.mask = mesh.layers.mask
    batch.renderOrder = mesh.renderOrder
    group.add(batch)
    const ids = new Map(geometries.map((geometry) => [geometry, batch.addGeometry(geometry)]))
    const owners = new Map<number, number>()
    for (const { piece, geometry, offset } of slices) {
      const binding = bindings.get(piece) ?? new PieceBinding(pieces[piece], objects[piece].name)
      const instance = batch.addInstance(ids.get(geometry) ?? 0)
      binding.instances.push(new BatchedBinding(pieces[piece], batch, instance, spaces, owners, offset))
      bindings.set(piece, binding)
    }
  }
  for (const [piece, binding] of bindings) {
    objects[piece].removeFromParent()
    attach(binding, {}, 'destructibleFromObject')
  }
  return pieces.map((_, piece) => bindings.get(piece)?.object)
}
