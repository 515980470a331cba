import { loadScene } from '@bitphys/core'
import { ImportError } from '@bitphys/importers'
import { expect, test } from 'vitest'
import { backends, createContext, seededRandom } from '../../../../tests/parity/context.js'
import { convert, type Json, LEVEL, omi, omiNode, sample, toGlb } from './fixtures.js'

/** `BITPHYS_MUTATIONS=50000` makes a long run. */
const ROUNDS = Number(process.env.BITPHYS_MUTATIONS ?? 600)

const OMI_LEVEL = omi(
  [
    omiNode('Floor', { collider: { shape: 0, collisionFilter: 0 }, trigger: { shape: 1 } }, { children: [2] }),
    omiNode(
      'Bob',
      { motion: { type: 'dynamic', mass: 2 }, collider: { shape: 2, physicsMaterial: 0 } },
      { scale: [1, 2, 1] },
    ),
    { translation: [0, 2, 0], extensions: { OMI_physics_joint: { connectedNode: 1, joint: 0 } } },
  ],
  {
    shapes: [
      { type: 'trimesh', trimesh: { mesh: 0 } },
      { type: 'convex', convex: { mesh: 0 } },
      { type: 'capsule', capsule: { height: 1, radiusTop: 0.2, radiusBottom: 0.4 } },
    ],
    physicsMaterials: [{ restitution: 0.5, frictionCombine: 'minimum' }],
    collisionFilters: [{ collisionSystems: ['a'], collideWithSystems: ['a', 'b'] }],
    physicsJoints: [
      {
        limits: [
          { linearAxes: [0, 1, 2], min: 1, max: 2, stiffness: 90 },
          { angularAxes: [0, 1], min: 0, max: 1 },
        ],
        drives: [{ type: 'angular', mode: 'acceleration', axis: 2, velocityTarget: 1, damping: 2, maxForce: 9 }],
      },
    ],
  },
)

const NUMBERS = [0, 1, 2, 3, -1, 0.5, 7, 1e-30, 1e-7, 1e9, 1e15, 1e300, 5121, 5125]
const ODDITIES = [
  ...NUMBERS,
  ...NUMBERS,
  null,
  undefined,
  true,
  '',
  'box',
  'plane',
  '__proto__',
  [],
  {},
  [0, 0, 0],
  [[]],
]

/** Every object and list in a value, with each of its keys. */
function listSlots(value: unknown): [Json, string][] {
  if (typeof value !== 'object' || value === null) return []
  return Object.entries(value).flatMap(([key, item]): [Json, string][] => [[value as Json, key], ...listSlots(item)])
}

async function importOrRefuse(content: Json | Buffer) {
  try {
    return (await convert(content)).scene
  } catch (error) {
    if (error instanceof ImportError) return undefined
    throw error
  }
}

test('changed values end in a scene that loads, or in an ImportError', async () => {
  const random = seededRandom(1)
  const pick = <T>(items: T[]) => items[Math.floor(random() * items.length)]
  const { physics } = await createContext(backends[0])
  let loadedCount = 0
  for (let round = 0; round < ROUNDS; round++) {
    const content = JSON.parse(JSON.stringify(round % 2 ? LEVEL : OMI_LEVEL))
    const slots = listSlots(content)
    for (let change = 0; change <= round % 3; change++) {
      const [owner, key] = pick(slots)
      const [donor, donorKey] = pick(slots)
      owner[key] = structuredClone(random() < 0.15 ? donor[donorKey] : pick(ODDITIES))
    }
    const scene = await importOrRefuse(content)
    if (!scene) continue
    expect(() => loadScene(physics, JSON.parse(JSON.stringify(scene))).unload(), `round ${round}`).not.toThrow()
    loadedCount++
  }
  expect(loadedCount).toBeGreaterThan(ROUNDS / 3)
})

test.each(['draco', 'meshopt'])(
  'changed bytes of a file with %s end in a result or in an ImportError',
  async (method) => {
    const random = seededRandom(3)
    let refusedCount = 0
    for (let round = 0; round < ROUNDS / 20; round++) {
      const bytes = sample(`plain-level.${method}.glb`)
      // The compressed data is at the end.
      bytes[bytes.length - 1 - Math.floor(random() * 170)] = Math.floor(random() * 256)
      if (!(await importOrRefuse(bytes))) refusedCount++
    }
    expect(refusedCount).toBeGreaterThan(0)
  },
)

test('changed bytes end in a result or in an ImportError', async () => {
  const random = seededRandom(2)
  const below = (count: number) => Math.floor(random() * count)
  const originals = [toGlb(LEVEL), Buffer.from(JSON.stringify(OMI_LEVEL, null, 1))]
  let resultCount = 0
  for (let round = 0; round < ROUNDS; round++) {
    const bytes = Buffer.from(originals[round % 2])
    // The headers and the binary chunk are small, so they are aimed at.
    const places = [below(20), bytes.length - 1 - below(180), below(bytes.length)]
    bytes[places[below(3)]] = below(256)
    if (await importOrRefuse(round % 7 === 0 ? bytes.subarray(0, below(bytes.length)) : bytes)) resultCount++
  }
  expect(resultCount).toBeGreaterThan(ROUNDS / 10)
})
