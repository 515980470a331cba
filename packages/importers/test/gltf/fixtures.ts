import { readFileSync } from 'node:fs'
import { type Backend, loadScene, type SceneFile } from '@bitphys/core'
import { droppedFiles, type GltfOptions, ImportError, importGltf } from '@bitphys/importers'
import { expect } from 'vitest'
import { createContext } from '../../../../tests/parity/context.js'

export type Json = Record<string, unknown>

/** The corners of a cube from −1 to 1, and its outward triangles. */
export const CUBE = {
  vertices: [-1, -1, -1, 1, -1, -1, 1, 1, -1, -1, 1, -1, -1, -1, 1, 1, -1, 1, 1, 1, 1, -1, 1, 1],
  indices: [0, 2, 1, 0, 3, 2, 4, 5, 6, 4, 6, 7, 0, 1, 5, 0, 5, 4, 3, 6, 2, 3, 7, 6, 0, 4, 7, 0, 7, 3, 1, 2, 6, 1, 6, 5],
}

export const CUBE_BYTES = Buffer.concat([
  new Uint8Array(new Float32Array(CUBE.vertices).buffer),
  new Uint8Array(new Uint16Array(CUBE.indices).buffer),
])

export const embed = (bytes: Buffer) => ({
  uri: `data:application/octet-stream;base64,${bytes.toString('base64')}`,
  byteLength: bytes.length,
})

/** Mesh 0 is the cube. */
export const CUBE_MESH = {
  meshes: [{ name: 'Cube', primitives: [{ attributes: { POSITION: 0 }, indices: 1 }] }],
  accessors: [
    { bufferView: 0, componentType: 5126, count: 8, type: 'VEC3', min: [-1, -1, -1], max: [1, 1, 1] },
    { bufferView: 1, componentType: 5123, count: 36, type: 'SCALAR' },
  ],
  bufferViews: [
    { buffer: 0, byteLength: 96 },
    { buffer: 0, byteOffset: 96, byteLength: 72 },
  ],
  buffers: [embed(CUBE_BYTES)],
}

export const gltf = (nodes: Json[], rest: Json = {}): Json => ({
  asset: { version: '2.0' },
  ...CUBE_MESH,
  nodes,
  ...rest,
})

/** A file with KHR physics. Shape 0 is a box of 1 m unless others are given. */
export function khr(nodes: Json[], { shapes = [{ type: 'box' }], ...lists }: Json = {}, rest: Json = {}): Json {
  return gltf(nodes, { extensions: { KHR_implicit_shapes: { shapes }, KHR_physics_rigid_bodies: lists }, ...rest })
}

export function omi(nodes: Json[], { shapes = [{ type: 'box' }], physicsJoints, ...lists }: Json = {}): Json {
  const extensions = { OMI_physics_shape: { shapes }, OMI_physics_body: lists, OMI_physics_joint: { physicsJoints } }
  return gltf(nodes, { extensions })
}

export const khrNode = (name: string, physics: Json, rest: Json = {}): Json => ({
  name,
  extensions: { KHR_physics_rigid_bodies: physics },
  ...rest,
})

export const omiNode = (name: string, physics: Json, rest: Json = {}): Json => ({
  name,
  extensions: { OMI_physics_body: physics },
  ...rest,
})

export const shaped = (shape = 0, rest: Json = {}): Json => ({ geometry: { shape }, ...rest })

/** A file with something of everything. */
export const LEVEL = khr(
  [
    khrNode('Floor', { collider: { geometry: { node: 0 }, collisionFilter: 0 } }, { mesh: 0, scale: [9, 1, 9] }),
    khrNode(
      'Дверь 1',
      { motion: { mass: 2, inertiaDiagonal: [1, 2, 3], linearVelocity: [0, 0, 0.1] }, collider: shaped(0) },
      { translation: [0, 3, 0], children: [2, 3], extras: { locked: true, key: { colour: 'red', cuts: [1, 2] } } },
    ),
    khrNode('Hinge', { joint: { connectedNode: 4, joint: 0 } }, { rotation: [0, 0.6, 0, 0.8] }),
    khrNode('Knob', { collider: shaped(1, { physicsMaterial: 0, collisionFilter: 1 }) }, { translation: [0, 0, 1] }),
    { name: 'Post', matrix: [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 3, 0, 1] },
    khrNode('Zone', { trigger: { nodes: [6, 7] } }, { children: [6, 7] }),
    khrNode('Part', { trigger: { geometry: { mesh: 0, convexHull: true } } }, { scale: [2, 1, 1] }),
    khrNode('Part', { trigger: shaped(2) }, { translation: [3, 0, 0] }),
  ],
  {
    shapes: [
      { type: 'box', box: { size: [1, 2, 0.1] } },
      { type: 'capsule', capsule: { height: 0.2, radiusTop: 0.1, radiusBottom: 0.1 } },
      { type: 'sphere', sphere: { radius: 2 } },
    ],
    physicsMaterials: [{ staticFriction: 0.3, dynamicFriction: 0.3, restitution: 0.2 }],
    collisionFilters: [{ collisionSystems: ['Ground', 'Solid'] }, { notCollideWithSystems: ['Ground', 'Solid'] }],
    physicsJoints: [
      {
        limits: [
          { linearAxes: [0, 1, 2], min: 0, max: 0 },
          { angularAxes: [0, 2], max: 0 },
          { angularAxes: [1], min: -2, max: 1, stiffness: 100, damping: 1 },
        ],
        drives: [{ type: 'angular', mode: 'force', axis: 1, positionTarget: 0, stiffness: 1 }],
      },
    ],
  },
  { scene: 0, scenes: [{ nodes: [0, 1, 4, 5], extras: { music: 'calm' } }] },
)

/** A binary glTF whose one buffer is the cube. */
export function toGlb(json: Json, padding = ' '): Buffer {
  const text = Buffer.from(JSON.stringify({ ...json, buffers: [{ byteLength: CUBE_BYTES.length }] }))
  const padded = Buffer.concat([text, Buffer.alloc(4 - (text.length & 3), padding)])
  const numbers = (...values: number[]) => new Uint8Array(new Uint32Array(values).buffer)
  const jsonChunk = [numbers(padded.length), Buffer.from('JSON'), padded]
  const chunks = Buffer.concat([...jsonChunk, numbers(CUBE_BYTES.length), Buffer.from('BIN\0'), CUBE_BYTES])
  return Buffer.concat([Buffer.from('glTF'), numbers(2, 12 + chunks.length), chunks])
}

/** A file of `samples/`. The `plain-level.*.glb` are `plain-level.gltf` after glTF Transform and `gltfpack -kn`. */
export const sample = (name: string): Buffer => readFileSync(new URL(`samples/${name}`, import.meta.url))

/** The same file, as if this program had written it. */
export const writtenBy = (generator: string, content: Json): Json => ({
  ...content,
  asset: { version: '2.0', generator },
})

export function convert(content: Json | string | Buffer, options?: GltfOptions) {
  const file = typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content)
  return importGltf(droppedFiles({ 'level.gltf': file }), 'level.gltf', options)
}

/** Each warning as `path: message`. */
export async function warningsOf(content: Json, options?: GltfOptions): Promise<string[]> {
  return (await convert(content, options)).warnings.map(({ path, message }) => `${path}: ${message}`)
}

export async function failureOf(importing: Promise<unknown>): Promise<ImportError> {
  const error = await importing.then(
    () => 'no error',
    (thrown) => thrown,
  )
  expect(error).toBeInstanceOf(ImportError)
  return error
}

export function componentsOf(scene: SceneFile, name: string) {
  return scene.nodes.find((node) => node.name === name)?.components ?? {}
}

export function shapeOf(scene: SceneFile, name: string) {
  return scene.shapes?.[componentsOf(scene, name).Collider?.shape ?? -1]
}

/** Imports a file and loads it, by way of JSON text, into a new world. */
export async function simulate(backend: Backend, content: Json | Buffer, options?: GltfOptions) {
  const { scene, warnings } = await convert(content, options)
  const context = await createContext(backend)
  const loaded = loadScene(context.physics, JSON.parse(JSON.stringify(scene)))
  return { ...context, scene, warnings, loaded, find: (name: string) => loaded.find(name) ?? -1 }
}
