// three.js's FBXLoader needs a page for cameras and textures, changes names, and moves bones to their bind pose, where
// Unity keeps the pose of the file. So the little that an import needs, the node tree and triangles, is read here.

import { math, type Quat, type Vec3 } from '@bitphys/core'
import { ImportError } from '../../errors.js'
import { decodeText } from '../../files/reading.js'
import { checkLimit } from '../../limits.js'
import type { Model, ModelMesh, ModelNode } from '../../models/model.js'
import { DEGREE, product, rotated, rotationOfAxes, scaled, sum, turnAbout } from '../space.js'
import { isBinaryFbx, readBinaryFbx } from './binary.js'
import { arrayOf, childOf, type FbxRecord, settingsOf } from './records.js'
import { readTextFbx } from './text.js'
import { triangulate } from './triangulate.js'
import { fromVersion6 } from './version-6.js'

const VERSION_6 = 6000
const VERSION_7 = 7000
const METRES_PER_CENTIMETRE = 0.01
const ROOT_ID = '0'
/** The axes that are turned about, first to last, for each `RotationOrder`. */
const ROTATION_ORDERS = [
  [0, 1, 2],
  [0, 2, 1],
  [1, 2, 0],
  [1, 0, 2],
  [2, 0, 1],
  [2, 1, 0],
]

/** As Unity reads it: Y is up, and each node's origin is its pivot. */
export interface FbxModel extends Model {
  metresPerUnit: number
  /** It is FBX 6, which three.js cannot load. */
  isInline: boolean
  /** For each mesh, where its node's origin lies among its vertices. */
  pivots: Vec3[]
}

type Settings = Map<string, number[]>

function vectorOf(settings: Settings, name: string, fallback = 0): Vec3 {
  const [x = fallback, y = fallback, z = fallback] = settings.get(name) ?? []
  return [x, y, z]
}

function eulerOf(settings: Settings, name: string, order = ROTATION_ORDERS[0]): Quat {
  const degrees = vectorOf(settings, name)
  const [first, second, third] = order.map((axis) => turnAbout(axis, degrees[axis] * DEGREE))
  return product(third, product(second, first))
}

/** The transform of a node whose origin, like its parent's, has been moved to its rotation pivot. */
function placeOf(settings: Settings, parentPivot: Vec3): Pick<ModelNode, 'position' | 'rotation' | 'scale'> {
  const own = eulerOf(settings, 'Lcl Rotation', ROTATION_ORDERS[settings.get('RotationOrder')?.[0] ?? 0])
  const after = math.conjugate(math.quat(), eulerOf(settings, 'PostRotation'))
  const rotation = product(eulerOf(settings, 'PreRotation'), product(own, after))
  const scale = vectorOf(settings, 'Lcl Scaling', 1)
  const pivot = vectorOf(settings, 'RotationPivot')
  const between = math.subtract(math.vec3(), pivot, vectorOf(settings, 'ScalingPivot'))
  const shift = sum(vectorOf(settings, 'ScalingOffset'), scaled(between, scale), scaled(between, -1))
  const offsets = [vectorOf(settings, 'Lcl Translation'), vectorOf(settings, 'RotationOffset'), pivot]
  return { position: sum(...offsets, rotated(rotation, shift), scaled(parentPivot, -1)), rotation, scale }
}

/** The turn that takes the file's up to +Y and its front to +Z. */
function uprightOf(settings: Settings): Quat {
  const axisOf = (name: string, fallback: number): Vec3 => {
    const axis = math.vec3()
    axis[settings.get(name)?.[0] ?? fallback] = settings.get(`${name}Sign`)?.[0] === -1 ? -1 : 1
    return axis
  }
  const up = axisOf('UpAxis', 1)
  const side = math.cross(math.vec3(), up, axisOf('FrontAxis', 2))
  return math.length(side) === 0 ? math.quat() : math.conjugate(math.quat(), rotationOfAxes(side, up))
}

/** Binary files write "name\0\1Model", and text files "Model::name". */
function nameOf({ properties }: FbxRecord): string {
  const text = String(properties[1] ?? '')
  return text.includes('\0') ? text.slice(0, text.indexOf('\0')) : text.replace(/^\w+::/, '')
}

function readMesh(name: string, geometry: FbxRecord, settings: Settings): ModelMesh {
  const points = arrayOf(childOf(geometry, 'Vertices'))
  const position = vectorOf(settings, 'GeometricTranslation')
  const rotation = eulerOf(settings, 'GeometricRotation')
  const scale = vectorOf(settings, 'GeometricScaling', 1)
  const vertices: number[] = []
  for (let at = 0; at + 2 < points.length; at += 3) {
    vertices.push(...sum(position, rotated(rotation, scaled([points[at], points[at + 1], points[at + 2]], scale))))
  }
  const corners = arrayOf(childOf(geometry, 'PolygonVertexIndex'))
  const isMirrored = scale[0] * scale[1] * scale[2] < 0
  const indices: number[] = []
  let polygon: number[] = []
  for (let at = 0; at < corners.length; at++) {
    // The last corner of a polygon has its bits inverted.
    polygon.push(corners[at] < 0 ? ~corners[at] : corners[at])
    if (corners[at] >= 0) continue
    triangulate(indices, isMirrored ? polygon.reverse() : polygon, vertices)
    polygon = []
  }
  return { name, vertices, indices }
}

function readRecords(bytes: Uint8Array, path: string): { root: FbxRecord; isLegacy: boolean } {
  const root = isBinaryFbx(bytes) ? readBinaryFbx(bytes, path) : readTextFbx(decodeText(bytes, path), path)
  const version = Number(childOf(childOf(root, 'FBXHeaderExtension'), 'FBXVersion')?.properties[0])
  if (version < VERSION_6) {
    throw new ImportError('unsupported', path, `is FBX ${version / 1000}. Export it again as FBX 7 (2011) or later`)
  }
  if (!childOf(root, 'Objects')) throw new ImportError('malformed', path, 'is not a valid FBX file: it has no Objects')
  const isLegacy = version < VERSION_7
  return { root: isLegacy ? fromVersion6(root, ROOT_ID) : root, isLegacy }
}

/** The objects that hang from each object, by its id. Each has one parent, but any number of nodes may share a mesh. */
function readLinks(root: FbxRecord): Map<string, FbxRecord[]> {
  const objects = new Map(childOf(root, 'Objects')?.children.map((record) => [String(record.properties[0]), record]))
  const links = new Map<string, FbxRecord[]>()
  const placed = new Set<FbxRecord>()
  for (const { properties } of childOf(root, 'Connections')?.children ?? []) {
    const child = objects.get(String(properties[1]))
    const parent = String(properties[2])
    const isOnNode = parent === ROOT_ID || objects.get(parent)?.name === 'Model'
    if (properties[0] !== 'OO' || !child || !isOnNode || placed.has(child)) continue
    if (child.name === 'Model') placed.add(child)
    if (!links.get(parent)?.push(child)) links.set(parent, [child])
  }
  return links
}

/** The node tree and the triangles of an FBX 6 or 7 file, binary or text. */
export function readFbx(bytes: Uint8Array, path: string): FbxModel {
  const { root, isLegacy } = readRecords(bytes, path)
  const links = readLinks(root)
  const global = settingsOf(childOf(root, 'GlobalSettings'))
  const upright = uprightOf(global)
  const metresPerUnit = (global.get('UnitScaleFactor')?.[0] ?? 1) * METRES_PER_CENTIMETRE
  const model: FbxModel = { nodes: [], meshes: [], pivots: [], metresPerUnit, isInline: isLegacy }
  const meshIndices = new Map<string, number>()
  let vertexCount = 0

  function meshOf(record: FbxRecord, settings: Settings): number | null {
    const geometry = links.get(String(record.properties[0]))?.find(({ name }) => name === 'Geometry')
    if (geometry?.properties[2] !== 'Mesh') return null
    const shaping = [...settings].filter(([name]) => /^(Geometric|RotationPivot)/.test(name))
    const key = `${geometry.properties[0]} ${shaping}`
    if (!meshIndices.has(key)) {
      vertexCount += arrayOf(childOf(geometry, 'Vertices')).length / 3
      checkLimit('vertices', vertexCount, path)
      // Unity names a mesh after the first node that has it.
      meshIndices.set(key, model.meshes.push(readMesh(nameOf(record), geometry, settings)) - 1)
      model.pivots.push(vectorOf(settings, 'RotationPivot'))
    }
    return meshIndices.get(key) ?? null
  }

  function addChildren(id: string, parent: number | null, parentPivot: Vec3, depth: number): void {
    checkLimit('depth', depth, path)
    for (const record of links.get(id) ?? []) {
      if (record.name !== 'Model' || String(record.properties[0]) === ROOT_ID) continue
      const settings = settingsOf(record)
      const node = { name: nameOf(record), parent, ...placeOf(settings, parentPivot), mesh: meshOf(record, settings) }
      if (parent === null) {
        node.position = rotated(upright, node.position)
        node.rotation = product(upright, node.rotation)
      }
      checkLimit('nodes', model.nodes.push(node), path)
      addChildren(String(record.properties[0]), model.nodes.length - 1, vectorOf(settings, 'RotationPivot'), depth + 1)
    }
  }

  addChildren(ROOT_ID, null, math.vec3(), 0)
  return model
}
