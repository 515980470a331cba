import { spawnSync } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import { droppedFiles, importGltf, importUnity } from '@bitphys/importers'
import { formatRatio, printTable } from '../harness.js'

const SIZES = [10_000, 100_000]
/** Each group is a body with this many nodes in all, each with a box. */
const GROUP_SIZE = 10
/** Nodes in the level that is imported first, so that compiling is not timed. */
const WARM_UP = 2000
const MEBIBYTE = 1024 * 1024

/** Every group is hinged to the one before it. */
function writeGltf(count: number): string {
  const nodes = Array.from({ length: count }, (_, index) => {
    const isBody = index % GROUP_SIZE === 0
    const physics = {
      collider: { geometry: { shape: 0 } },
      ...(isBody && { motion: { mass: 2 } }),
      ...(index % GROUP_SIZE === 1 && index > GROUP_SIZE && { joint: { connectedNode: index - GROUP_SIZE, joint: 0 } }),
    }
    return {
      name: `Node ${index}`,
      translation: [isBody ? index / GROUP_SIZE : 0, index % GROUP_SIZE, 0],
      ...(isBody && { children: Array.from({ length: GROUP_SIZE - 1 }, (_, child) => index + child + 1) }),
      extensions: { KHR_physics_rigid_bodies: physics },
    }
  })
  const limits = [
    { linearAxes: [0, 1, 2], min: 0, max: 0 },
    { angularAxes: [1, 2], min: 0, max: 0 },
  ]
  const extensions = {
    KHR_implicit_shapes: { shapes: [{ type: 'box' }] },
    KHR_physics_rigid_bodies: { physicsJoints: [{ limits }] },
  }
  return JSON.stringify({ asset: { version: '2.0' }, nodes, extensions })
}

/** The parts of a Unity object, by their class and by what is added to the object's id to give theirs. */
const PARTS = { GameObject: [1, 0], Transform: [4, 1], BoxCollider: [65, 2], Rigidbody: [54, 3], HingeJoint: [59, 4] }
type Part = keyof typeof PARTS

function writeUnityObject(index: number): string {
  const idOf = (object: number, part: Part): number => 10 * (object + 1) + PARTS[part][1]
  const link = (object: number, part: Part): string => `{fileID: ${idOf(object, part)}}`
  const write = (part: Part, lines: string[]): string =>
    `--- !u!${PARTS[part][0]} &${idOf(index, part)}\n${part}:\n${lines.map((line) => `  ${line}\n`).join('')}`

  const place = index % GROUP_SIZE
  const children = Array.from({ length: GROUP_SIZE - 1 }, (_, child) => `- ${link(index + child + 1, 'Transform')}`)
  const components = new Map<Part, string[]>()
  components.set('Transform', [
    'm_LocalRotation: {x: 0, y: 0, z: 0, w: 1}',
    `m_LocalPosition: {x: ${place === 0 ? index / GROUP_SIZE : 0}, y: ${place}, z: 0}`,
    'm_LocalScale: {x: 1, y: 1, z: 1}',
    ...(place === 0 ? ['m_Children:', ...children] : ['m_Children: []']),
    `m_Father: ${place === 0 ? '{fileID: 0}' : link(index - place, 'Transform')}`,
  ])
  components.set('BoxCollider', ['m_Enabled: 1', 'm_Size: {x: 1, y: 1, z: 1}', 'm_Center: {x: 0, y: 0, z: 0}'])
  if (place === 0) components.set('Rigidbody', ['m_Mass: 2', 'm_UseGravity: 1', 'm_CollisionDetection: 0'])
  if (place === 0 && index > 0) {
    const connected = `m_ConnectedBody: ${link(index - GROUP_SIZE, 'Rigidbody')}`
    components.set('HingeJoint', [connected, 'm_Axis: {x: 1, y: 0, z: 0}', 'm_EnableCollision: 0'])
  }
  const listed = Array.from(components.keys(), (part) => `- component: ${link(index, part)}`)
  const owner = `m_GameObject: ${link(index, 'GameObject')}`
  const own = write('GameObject', ['m_Component:', ...listed, `m_Name: Node ${index}`, 'm_IsActive: 1'])
  return own + Array.from(components, ([part, lines]) => write(part, [owner, ...lines])).join('')
}

function writeUnity(count: number): string {
  const objects = Array.from({ length: count }, (_, index) => writeUnityObject(index))
  return `%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n${objects.join('')}`
}

const FORMATS = [
  { name: 'glTF', path: 'level.gltf', write: writeGltf, read: importGltf },
  { name: 'Unity', path: 'Assets/Level.unity', write: writeUnity, read: importUnity },
]

interface Measurement {
  fileBytes: number
  /** Of processor time, the garbage collector's threads included, which other work on the machine changes least. */
  milliseconds: number
  /** The most that the process held at once, less what it held before the import. */
  peakBytes: number
}

/** Reads the file from standard input, so that making it counts toward neither time nor memory. */
async function measure({ path, write, read }: (typeof FORMATS)[number], count: number): Promise<Measurement> {
  await read(droppedFiles({ [path]: write(WARM_UP) }), path)
  const file = Buffer.concat(await process.stdin.toArray())
  const heldBefore = process.memoryUsage.rss()
  const start = process.cpuUsage()
  const { scene } = await read(droppedFiles({ [path]: file }), path)
  const { user, system } = process.cpuUsage(start)
  const tally = (name: string): number => scene.nodes.filter(({ components }) => components?.[name]).length
  if (tally('Collider') !== count || tally('Joint') !== count / GROUP_SIZE - 1) throw new Error(`${path} lost nodes`)
  const peakBytes = 1024 * process.resourceUsage().maxRSS - heldBefore
  return { fileBytes: file.length, milliseconds: (user + system) / 1000, peakBytes }
}

const THIS_FILE = fileURLToPath(import.meta.url)

/** In a process of its own, since a process knows only the highest its memory has ever been. */
function measureApart(format: number, count: number): Measurement {
  const args = [...process.execArgv, THIS_FILE, String(format), String(count)]
  const { stdout, stderr, status } = spawnSync(process.execPath, args, { input: FORMATS[format].write(count) })
  if (status !== 0) throw new Error(String(stderr))
  return JSON.parse(String(stdout))
}

export async function run(): Promise<void> {
  const rows = FORMATS.flatMap(({ name }, format) => {
    const measurements = SIZES.map((count) => measureApart(format, count))
    return measurements.map(({ fileBytes, milliseconds, peakBytes }, size) => [
      name,
      SIZES[size],
      fileBytes / MEBIBYTE,
      Math.round(milliseconds),
      formatRatio(milliseconds / measurements[0].milliseconds),
      Math.round(peakBytes / MEBIBYTE),
      formatRatio(peakBytes / measurements[0].peakBytes),
    ])
  })
  const header = ['Format', 'Nodes', 'File, MiB', 'Processor time, ms', 'Growth', 'Peak memory, MiB', 'Growth']
  printTable('Importing a level of boxes, with a body and a hinge for each ten', header, rows)
}

if (process.argv[1] === THIS_FILE) {
  console.log(JSON.stringify(await measure(FORMATS[Number(process.argv[2])], Number(process.argv[3]))))
}
