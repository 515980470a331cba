import { setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'
import { createPhysics, type LoadedScene, loadScene, type SceneFile, type SceneNode, saveScene } from '@bitphys/core'
import { createWorld } from 'bitecs'
import { backends, formatRatio, printTable, seededRandom, time } from '../harness.js'

const SIZES = [10_000, 100_000]
const WARM_UP_NODES = 5000
/** A room is a group with walls, a hinged door, a crate and markers. */
const ROOM_NODES = 10
const ROOM_SPACING = 12
const MEGABYTE = 2 ** 20

setFlagsFromString('--expose-gc')
const collectGarbage: () => void = runInNewContext('gc')

function createLevel(count: number): SceneFile {
  const random = seededRandom(1)
  const nodes: SceneNode[] = []
  const side = Math.ceil(Math.sqrt(count / ROOM_NODES))
  const mesh = { type: 'primitive', primitive: 'cube' } as const
  for (let room = 0; room < count / ROOM_NODES; room++) {
    const parent = nodes.length
    const place = (slot: number) => ({ position: [2 * slot - 5, random(), 0], rotation: [0, random(), 0, 1] })
    const solid = (slot: number) => ({ Transform: place(slot), Collider: { shape: 0 } })
    const position = [(room % side) * ROOM_SPACING, 0, Math.floor(room / side) * ROOM_SPACING]
    nodes.push(
      { name: `Room ${room}`, components: { Transform: { position } } },
      { name: 'Door', parent, mesh, components: { ...solid(0), Rigidbody: { mass: 20 } } },
      { name: 'Hinge', parent, components: { Joint: { type: 'hinge', a: parent + 1, axis: [0, 1, 0] } } },
      { name: 'Crate', parent, mesh, components: { ...solid(1), Rigidbody: {}, Health: { max: 50 } } },
      ...[2, 3, 4, 5].map((slot) => ({ name: 'Wall', parent, mesh, components: solid(slot) })),
      ...[0, 1].map((team) => ({ name: 'Spawn', parent, components: { Transform: place(team) }, data: { team } })),
    )
  }
  return { format: 'bitphys-scene', version: 1, shapes: [{ type: 'box', halfExtents: [0.5, 0.5, 0.5] }], nodes }
}

function measureHeap(): number {
  collectGarbage()
  return process.memoryUsage().heapUsed / MEGABYTE
}

async function measure(count: number): Promise<Record<string, number>> {
  const text = JSON.stringify(createLevel(count))
  const physics = await createPhysics(createWorld(), { backend: backends[0], maxEntities: count, maxBodies: count })
  const scene = JSON.parse(text)
  const heapBefore = measureHeap()
  let level: LoadedScene | undefined
  const figures = {
    'file (MB)': text.length / MEGABYTE,
    'loadScene (ms)': time(() => {
      level = loadScene(physics, scene)
    }),
    'heap that it keeps (MB)': measureHeap() - heapBefore,
    'first look-up (ms)': time(() => level?.findPath('Room 7/Wall[2]')),
    'first tick, on Jolt (ms)': time(() => physics.tick()),
    'saveScene (ms)': time(() => saveScene(physics)),
    'unload (ms)': time(() => level?.unload()),
  }
  physics.dispose()
  return figures
}

export async function run(): Promise<void> {
  await measure(WARM_UP_NODES)
  const small = await measure(SIZES[0])
  const large = await measure(SIZES[1])
  const rows = Object.keys(small).map((name) => [
    name,
    small[name],
    large[name],
    formatRatio(large[name] / small[name]),
  ])
  printTable('Scene files', ['', ...SIZES.map((size) => `${size} nodes`), 'growth'], rows)
}
