// Shapes as the space kernel has them. A hull's planes, a mesh with its tree, and a heightfield are copied there when
// they are first needed. They stay until their last holder lets go, or else for as long as their data lives.

import type { Pose } from '../../base/math/pose.js'
import { finish, type Work } from '../../base/work.js'
import { allocate, copyIn, kernel, views } from '../../kernel/space-kernel.js'
import * as layout from '../../kernel/space-layout.js'
import { type Geometry, type HeightfieldData, isSurface, type MeshData } from '../shapes/geometry.js'
import { passVector } from './bounds-tree.js'

type Data = Float64Array | MeshData | HeightfieldData

/** It must not refer to its data, since it is what is left to free when that has gone. */
interface Block {
  readonly address: number
  readonly isMesh: boolean
}

interface Copy {
  readonly block: Block
  holders: number
  /** What is left to do before it can be used. */
  work: Work | undefined
}

const copies = new WeakMap<Data, Copy>()
const dropped = new FinalizationRegistry<Block>(free)

function free({ address, isMesh }: Block): void {
  if (isMesh) kernel.destroyMesh(address)
  else kernel.free(address)
}

function* fill(data: Data, address: number): Work {
  const { ints, floats, doubles } = views()
  if (data instanceof Float64Array) {
    ints[address >> 2] = data.length / 4
    doubles.set(data, (address + layout.HULL_PLANES) >> 3)
  } else if ('heights' in data) {
    ints[(address + layout.HEIGHTFIELD_COLUMNS) >> 2] = data.columns
    ints[(address + layout.HEIGHTFIELD_ROWS) >> 2] = data.rows
    floats.set([data.minHeight, data.maxHeight], (address + layout.HEIGHTFIELD_RANGE) >> 2)
    yield* copyIn(data.heights, address + layout.HEIGHTFIELD_SAMPLES)
  } else {
    const indices = ints[(address + layout.MESH_INDICES) >> 2]
    yield* copyIn(data.vertices, ints[(address + layout.MESH_VERTICES) >> 2])
    yield* copyIn(data.indices, indices)
    while (kernel.advanceMesh(address)) yield
  }
}

function createBlock(data: Data): number {
  if (data instanceof Float64Array) return kernel.resize(0, layout.HULL_PLANES + data.byteLength)
  if ('heights' in data) return kernel.resize(0, layout.HEIGHTFIELD_SAMPLES + data.heights.byteLength)
  return kernel.createMesh(data.vertices.length / 3, data.indices.length / 3)
}

function createCopy(data: Data): Copy {
  const block = { address: allocate(() => createBlock(data)), isMesh: 'indices' in data }
  const copy = { block, holders: 0, work: fill(data, block.address) }
  copies.set(data, copy)
  dropped.register(data, block, block)
  return copy
}

/** Apart from `createCopy`, because V8 allocates on every call of a function whose closure captures an argument. */
function copyOf(data: Data): Copy {
  return copies.get(data) ?? createCopy(data)
}

function dataOf(geometry: Geometry): Data | undefined {
  return isSurface(geometry) ? geometry.data : geometry.type === 'hull' ? geometry.planes : undefined
}

export function isInKernel(data: Data): boolean {
  return copies.has(data)
}

/** Where the kernel has some data. */
export function addressOf(data: Data): number {
  const copy = copyOf(data)
  if (copy.work) finish(copy.work)
  copy.work = undefined
  return copy.block.address
}

/** Copies a surface to the kernel in steps, to stay for as long as its data lives. */
export function* keepInKernel(data: MeshData | HeightfieldData): Work {
  const copy = copyOf(data)
  copy.holders++
  while (copy.work?.next().done === false) yield
}

/** Keeps what `writeShape` points to until `letGo` is called. */
export function hold(geometry: Geometry): void {
  const data = dataOf(geometry)
  if (data) copyOf(data).holders++
}

export function letGo(geometry: Geometry): void {
  const data = dataOf(geometry)
  const copy = data && copies.get(data)
  if (!copy || --copy.holders > 0) return
  copies.delete(data)
  dropped.unregister(copy.block)
  free(copy.block)
}

export function writePose(part: number, { position, rotation }: Pose): void {
  const { doubles } = views()
  passVector(doubles, part, position)
  for (let i = 0; i < 4; i++) doubles[(part >> 3) + 3 + i] = rotation[i]
}

function kindOf(geometry: Geometry): number {
  if (!isSurface(geometry))
    return geometry.type === 'box' ? layout.BOX : geometry.type === 'hull' ? layout.HULL : layout.ROUND
  return (geometry.type === 'mesh' ? layout.MESH : layout.HEIGHTFIELD) + (geometry.isTwoSided ? layout.TWO_SIDED : 0)
}

/** Fills in all but the pose of the part at an address. */
export function writeShape(part: number, geometry: Geometry): void {
  const data = dataOf(geometry)
  const address = data ? addressOf(data) : 0
  const { ints, doubles } = views()
  ints[(part + layout.PART_KIND) >> 2] = kindOf(geometry)
  ints[(part + layout.PART_DATA) >> 2] = address
  doubles[(part + layout.PART_INNER_RADIUS) >> 3] = geometry.innerRadius
  doubles[(part + layout.PART_OUTER_RADIUS) >> 3] = geometry.outerRadius
  const size = part + layout.PART_SIZE
  if (isSurface(geometry)) passVector(doubles, size, geometry.scale)
  else if (geometry.type === 'box') passVector(doubles, size, geometry.halfExtents)
  else if (geometry.type !== 'hull') {
    const isCylinder = geometry.type === 'cylinder'
    doubles[size >> 3] = isCylinder ? geometry.radius : 0
    doubles[(size >> 3) + 1] = geometry.type === 'sphere' ? 0 : geometry.halfHeight
    doubles[(size >> 3) + 2] = isCylinder ? 0 : geometry.radius
  }
}
