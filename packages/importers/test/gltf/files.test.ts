import { droppedFiles, IMPORT_LIMITS, importGltf } from '@bitphys/importers'
import { describe, expect, test } from 'vitest'
import { readGltfModel } from '../../src/models/gltf-model.js'
import {
  CUBE,
  CUBE_BYTES,
  CUBE_MESH,
  convert,
  embed,
  failureOf,
  gltf,
  type Json,
  khr,
  khrNode,
  LEVEL,
  omiNode,
  shaped,
  toGlb,
  warningsOf,
} from './fixtures.js'

const TEXT = JSON.stringify(LEVEL, null, 2)

function reverseKeys(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(reverseKeys)
  if (typeof value !== 'object' || value === null) return value
  return Object.fromEntries(
    Object.entries(value)
      .reverse()
      .map(([key, item]) => [key, reverseKeys(item)]),
  )
}

const linked = (uri: string) => JSON.stringify({ ...LEVEL, buffers: [{ uri, byteLength: CUBE_BYTES.length }] })

describe('the same level, saved another way', () => {
  test.each([
    ['CRLF', TEXT.replaceAll('\n', '\r\n')],
    ['a byte-order mark', `\uFEFF${TEXT}`],
    ['UTF-16', Buffer.from(`\uFEFF${TEXT}`, 'utf16le')],
    ['another key order', JSON.stringify(reverseKeys(LEVEL))],
    ['binary', toGlb(LEVEL)],
    ['binary, padded with zeros', toGlb(LEVEL, '\0')],
  ])('%s', async (_, content) => {
    expect(JSON.stringify(await convert(content))).toBe(JSON.stringify(await convert(TEXT)))
  })

  test.each([
    ['../data/my%20%E5%9F%8E.bin', 'data/my 城.bin'],
    ['../data/my 城.bin', 'data/my 城.bin'],
    ['..\\data\\cube.bin', 'data/cube.bin'],
    ['100%.bin', 'my levels/100%.bin'],
    ['a%20b.bin', 'my levels/a%20b.bin'],
    ['caf\u00e9.bin', 'my levels/cafe\u0301.bin'],
  ])('a buffer at %s', async (uri, path) => {
    const files = droppedFiles({ 'my levels/é.gltf': new Blob([linked(uri)]), [path]: CUBE_BYTES })
    expect(await importGltf(files, 'my levels/é.gltf')).toEqual(await convert(TEXT))
  })

  test('names and extras are kept, and it has no warnings', async () => {
    const { scene } = await convert(TEXT, { strict: true })
    expect(scene.nodes.map(({ name }) => name).join()).toBe('Floor,Дверь 1,Hinge,Knob,Post,Zone,Part,Part,anchor')
    expect(scene.nodes[1].data).toEqual({ locked: true, key: { colour: 'red', cuts: [1, 2] } })
    expect(scene.nodes[4].mesh).toEqual({ type: 'gltf', node: 4, pose: { position: [0, 3, 0] } })
    expect(scene.data).toEqual({ music: 'calm' })
  })
})

describe('a file that cannot be imported', () => {
  const lines = TEXT.split('\n')
  const nested = (depth: number): unknown => (depth === 0 ? 1 : [nested(depth - 1)])
  const chain = (length: number) => Array.from({ length }, (_, at) => (at + 1 < length ? { children: [at + 1] } : {}))
  const huge = { ...CUBE_MESH.accessors[0], bufferView: undefined, count: 1e12 }
  const instances = { EXT_mesh_gpu_instancing: { attributes: { TRANSLATION: 2 } } }
  const instanced = gltf([{ name: 'Grass-col', mesh: 0, extensions: instances }], {
    accessors: [...CUBE_MESH.accessors, { ...huge, count: IMPORT_LIMITS.nodes + 1 }],
  })

  test.each<[string, Json | string | Buffer, RegExp]>([
    ['lfs-pointer', 'version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n', /git lfs pull/],
    ['merge-conflict', lines.toSpliced(4, 0, '<<<<<<< HEAD').join('\r\n'), /^level.gltf:5: .*merge conflict/],
    ['cut-off', lines.slice(0, 30).join('\n'), /^level.gltf:30: is cut off/],
    ['cut-off', toGlb(LEVEL).subarray(0, 500), /ends after 500 bytes/],
    ['cut-off', '', /is empty/],
    ['malformed', lines.toSpliced(6, 0, 'oops').join('\n'), /^level.gltf:7: is not valid JSON/],
    ['malformed', '{\n"asset": {},\n}', /^level.gltf:3: is not valid JSON/],
    ['malformed', '<html>', /is not glTF/],
    ['malformed', { name: 'package' }, /no "asset"/],
    ['malformed', gltf([{ translation: [1, 2] }]), /nodes\[0\].translation must be three/],
    ['malformed', gltf([{ children: [5] }]), /nodes\[0\].children\[0\] must be the index/],
    ['malformed', gltf([{ children: [2] }, { children: [2] }, {}]), /nodes\[2\] has two parents/],
    ['cycle', gltf([{ name: 'Loop', children: [1] }, { children: [0] }]), /nodes\[0\] \("Loop"\) contains itself/],
    ['unsupported', { asset: { version: '1.0' } }, /is glTF 1.0/],
    [
      'unsupported',
      gltf([{ extensions: { MSFT_rigid_bodies: {} } }]),
      /nodes\[0\].extensions.MSFT_rigid_bodies is an older/,
    ],
    [
      'unsupported',
      gltf([], { extensions: { KHR_collision_shapes: {} } }),
      /KHR_collision_shapes is an older.*Blender/,
    ],
    ['unsupported', gltf([], { extensions: { OMI_collider: {} } }), /OMI_collider is an older.*Godot/],
    ['unsupported', gltf([omiNode('Old', { type: 'rigid' })]), /OMI_physics_body is an older draft/],
    ['too-large', gltf(chain(IMPORT_LIMITS.depth + 1)), /256 levels of hierarchy at nodes\[256\]/],
    ['too-large', gltf(Array(IMPORT_LIMITS.nodes + 1).fill({})), /500,000 nodes/],
    ['too-large', gltf([{ extras: nested(IMPORT_LIMITS.valueDepth) }]), /nesting in one value at nodes\[0\].extras/],
    ['too-large', instanced, /500,000 nodes at nodes\[0\]/],
    ['too-large', { ...LEVEL, accessors: [huge] }, /mesh vertices at accessors\[0\]/],
  ])('%s %#', async (reason, content, message) => {
    const error = await failureOf(convert(content))
    expect(error.message).toMatch(message)
    expect(error).toMatchObject({ reason, file: 'level.gltf' })
  })

  test('is cut off wherever its text stops', async () => {
    const text = JSON.stringify(gltf([{ name: 'a"\u0001', extras: [true, null, -1.5e-9] }], { buffers: [] }))
    for (let length = 1; length < text.length; length++) {
      expect((await failureOf(convert(text.slice(0, length)))).reason).toBe('cut-off')
    }
  })

  test('is absent', async () => {
    expect((await failureOf(importGltf(droppedFiles({}), 'a.glb'))).reason).toBe('not-found')
  })

  test('a wrong option is refused by name', async () => {
    await expect(convert(LEVEL, { colliders: 'convex' as 'hull' })).rejects.toThrow(/options.colliders must be one of/)
  })
})

describe('a mesh that cannot be read leaves out its collider alone', () => {
  const nodes = [khrNode('Rock', { collider: { geometry: { mesh: 0 } } }), khrNode('Crate', { collider: shaped() })]
  const [positions, indices] = CUBE_MESH.accessors
  const [primitive] = CUBE_MESH.meshes[0].primitives
  const dracoOf = { KHR_draco_mesh_compression: { bufferView: 0, attributes: { POSITION: 0 } } }
  const draco = { meshes: [{ primitives: [{ ...primitive, extensions: dracoOf }] }] }
  const meshoptOf = {
    EXT_meshopt_compression: { buffer: 0, byteLength: 96, byteStride: 12, count: 8, mode: 'ATTRIBUTES' },
  }
  const meshopt = { bufferViews: CUBE_MESH.bufferViews.with(0, { ...CUBE_MESH.bufferViews[0], extensions: meshoptOf }) }

  test.each<[Json, RegExp]>([
    [{ buffers: [{ uri: 'gone.bin', byteLength: 168 }] }, /gone.bin: there is no such file/],
    [{ buffers: [{ ...embed(CUBE_BYTES.subarray(0, 100)), byteLength: 168 }] }, /cut off: it has 100 of 168 bytes/],
    [{ accessors: [{ ...positions, count: 9 }, indices] }, /accessors\[0\] does not fit/],
    [{ accessors: [{ ...positions, count: 4 }, indices] }, /has the index 4, but only 4 vertices/],
    [draco, /cannot be decoded: .*draco/],
    [meshopt, /cannot be decoded: Malformed buffer/],
  ])('%#', async (change, message) => {
    const { scene, warnings } = await convert(khr(nodes, {}, change))
    expect(warnings).toEqual([{ path: 'Rock', message: expect.stringMatching(message) }])
    expect(scene.nodes.map(({ components }) => Boolean(components?.Collider))).toEqual([false, true])
    expect(await failureOf(convert(khr(nodes, {}, change), { strict: true }))).toMatchObject({
      reason: 'strict',
      warnings,
    })
  })

  test.each([
    '../a.bin',
    '%2e%2e/a.bin',
    '/a.bin',
    'C:\\a.bin',
    'file:///a.bin',
    'https://example.invalid/a.bin',
    '//a/b',
  ])('a buffer at %s is never asked for', async (uri) => {
    const asked: string[] = []
    const files = droppedFiles({ 'level.gltf': linked(uri), 'a.bin': CUBE_BYTES })
    const read = (path: string) => {
      asked.push(path)
      return files.read(path)
    }
    const { warnings } = await importGltf({ ...files, read }, 'level.gltf')
    expect(asked).toEqual(['level.gltf'])
    expect(warnings[0].message).toMatch(/leads outside the project folder/)
  })
})

describe('a file that asks for colliders and gets none', () => {
  const gone = { buffers: [{ uri: 'level%20data.bin', byteLength: 168 }] }

  test.each<[string, Json, RegExp]>([
    [
      'not-found',
      gltf([{ name: 'Floor-col', mesh: 0 }], gone),
      /none of its .* Floor-col: .*level.*data.bin: there is no/,
    ],
    ['malformed', gltf([{ name: 'Floor-col' }]), /Floor-col: its name asks for one, but it has no mesh/],
    ['malformed', khr([khrNode('Ring', { trigger: shaped() })], { shapes: [{ type: 'torus' }] }), /Ring: .*'torus'/],
  ])('is an error: %s %#', async (reason, content, message) => {
    expect(await failureOf(convert(content))).toMatchObject({ reason, message: expect.stringMatching(message) })
  })

  test('is an error if the option asked', async () => {
    expect((await failureOf(convert(gltf([{}]), { colliders: 'mesh' }))).message).toMatch(/has no mesh/)
  })
})

test('only the meshes of colliders are read, and count toward the limit', async () => {
  const vast = { ...CUBE_MESH.accessors[0], bufferView: 2, count: 2 * IMPORT_LIMITS.vertices }
  const content = gltf([{ name: 'Floor-col', mesh: 0 }, { mesh: 1 }], {
    meshes: [...CUBE_MESH.meshes, { primitives: [{ attributes: { POSITION: 2 } }] }],
    accessors: [...CUBE_MESH.accessors, vast],
    bufferViews: [...CUBE_MESH.bufferViews, { buffer: 1, byteLength: 12 * vast.count }],
    buffers: [...CUBE_MESH.buffers, { uri: 'gone.bin', byteLength: 12 * vast.count }],
    images: [{ uri: 'gone.png' }],
  })
  expect((await convert(content, { strict: true })).scene.shapes).toHaveLength(1)
})

describe('what is not imported is named', () => {
  const crate = khrNode('Crate', { collider: shaped() })
  const animations = [{ channels: [{ target: { node: 0, path: 'rotation' } }] }]

  test.each<[Json, RegExp]>([
    [
      khr([crate, khrNode('Box', { collider: shaped(1) })], { shapes: [{ type: 'torus' }, { type: 'box' }] }),
      /^Crate: its collider is left out.*'torus'/,
    ],
    [khr([crate], {}, { scenes: [{ nodes: [0] }, { name: 'Menu' }] }), /scene 1 \("Menu"\) is left out/],
    [khr([crate, crate], {}, { scenes: [{ nodes: [0] }] }), /^Crate: it has physics, but is left out/],
    [khr([{ children: [1] }, crate], {}, { animations }), /^#0: its animation is left out/],
    [khr([crate, { extensions: { OMI_vehicle_wheel: {} } }]), /^#1: its extension OMI_vehicle_wheel is not read/],
    [khr([crate], {}, { extensionsRequired: ['KHR_lights_punctual', 'EXT_cloth'] }), /EXT_cloth is required/],
    [khr([khrNode('Crate', { motion: { mass: -1 } })]), /^Crate: "mass" is left out.*-1/],
    [khr([khrNode('Crate', { motion: { drag: 1 } })]), /^Crate: nodes\[0\].*motion.drag is not read/],
    [khr([crate], { physicsJoints: [{ limits: [{ springConstant: 1 }] }] }), /limits\[0\].springConstant is not read/],
    [
      khr([khrNode('Top', { motion: {} }, { children: [1] }), { ...crate, translation: [1e9, 0, 0] }, crate]),
      /^Top.Crate: .*reach/,
    ],
    [gltf([{ mesh: 0 }]), /^level.gltf: it has no physics/],
  ])('%#', async (content, message) => {
    expect(await warningsOf(content)).toEqual([expect.stringMatching(message)])
  })

  test('another scene can be chosen', async () => {
    const { scene } = await convert(khr([{}, crate], {}, { scenes: [{ nodes: [0] }, { nodes: [1] }] }), { scene: 1 })
    expect(scene.nodes).toMatchObject([{ name: 'Crate', mesh: { node: 1 } }])
  })
})

describe('readGltfModel', () => {
  const read = (json: Json) => readGltfModel(droppedFiles({ 'a.gltf': JSON.stringify(json) }), 'a.gltf')
  const withPrimitives = async (primitives: Json[], rest: Json = {}, mesh: Json = {}) =>
    (await read(gltf([], { meshes: [{ primitives, ...mesh }], ...rest }))).meshes[0]

  test('gives parents before children, and the meshes', async () => {
    const { nodes, meshes } = await read(gltf([{ name: 'Leaf', mesh: 0, scale: [1, 2, 3] }, { children: [0] }]))
    expect(nodes).toMatchObject([
      { parent: null, mesh: null },
      { name: 'Leaf', parent: 0, mesh: 0, scale: [1, 2, 3] },
    ])
    expect(meshes).toEqual([{ name: 'Cube', ...CUBE }])
  })

  test('joins strips and fans', async () => {
    const accessors = [{ ...CUBE_MESH.accessors[0], count: 4 }]
    const primitives = [5, 6].map((mode) => ({ attributes: { POSITION: 0 }, mode }))
    expect((await withPrimitives(primitives, { accessors })).indices).toEqual([0, 1, 2, 1, 3, 2, 4, 5, 6, 4, 6, 7])
  })

  test('decodes strides, normalized integers, sparse values and morph weights', async () => {
    const bytes = Buffer.from([255, 0, 0, 9, 0, 255, 0, 9, 0, 0, 255, 9, 1, 0, 0, 0, 0, 0, 255])
    const vectors = { componentType: 5121, normalized: true, count: 3, type: 'VEC3' }
    const sparse = {
      count: 1,
      indices: { bufferView: 1, componentType: 5121 },
      values: { bufferView: 1, byteOffset: 4 },
    }
    const rest = {
      buffers: [embed(bytes)],
      bufferViews: [
        { buffer: 0, byteLength: 12, byteStride: 4 },
        { buffer: 0, byteOffset: 12, byteLength: 7 },
      ],
      accessors: [
        { ...vectors, bufferView: 0 },
        { ...vectors, sparse },
      ],
    }
    const primitive = { attributes: { POSITION: 0 }, targets: [{ POSITION: 1 }] }
    const { vertices } = await withPrimitives([primitive], rest, { weights: [0.5] })
    expect(vertices).toEqual([1, 0, 0, 0, 1, 0.5, 0, 0, 1])
  })
})
