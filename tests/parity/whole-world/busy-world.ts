import { createHash } from 'node:crypto'
import {
  type Backend,
  forEachContact,
  getGround,
  getStats,
  isSleeping,
  onBlows,
  overlapShape,
  raycast,
  type Shape,
} from '@bitphys/core'
import { removeEntity } from 'bitecs'
import { box, capsule, seededRandom, sphere } from '../context.js'
import { createJointRig, type JointRig } from '../joints/joint-rig.js'

const DUMBBELL: Shape = {
  type: 'compound',
  children: [-0.3, 0.3].map((x) => ({ shape: box(0.15), position: [x, 0, 0] })),
}
const SHAPES = [box(0.25), sphere(0.25), capsule(0.15, 0.2), DUMBBELL]

/** Each builds a scene, and returns the bodies to ask about. */
export const BUSY_SCENES = {
  'a pile that is one large island'({ spawn, ground }) {
    ground()
    return Array.from({ length: 100 }, (_, index) => {
      const [x, y, z] = [index % 5, Math.floor(index / 25), Math.floor(index / 5) % 5]
      return spawn({ shape: box(0.25), position: [x * 0.5 + (y % 2) * 0.25, 0.3 + y * 0.55, z * 0.5], body: {} })
    })
  },

  'compounds, filters and a sensor on terrain'({ spawn }) {
    const random = seededRandom(1)
    const heights = Array.from({ length: 400 }, () => random() * 0.4)
    spawn({ shape: { type: 'heightfield', heights, rows: 20, columns: 20 } })
    spawn({ shape: box(2), collider: { sensor: true } })
    return Array.from({ length: 160 }, (_, index) =>
      spawn({
        shape: SHAPES[index % SHAPES.length],
        position: [random() * 8 - 4, 1 + index * 0.03, random() * 8 - 4],
        collider: index % 3 ? { restitution: 0.4 } : { layer: 'ghost', ignores: ['ghost'] },
        body: {},
      }),
    )
  },

  'sliders on flush tiles that are replaced, and a platform'({ spawn, physics, world, Transform }) {
    const random = seededRandom(2)
    const tile = (index: number) =>
      spawn({ shape: box(0.5), position: [(index % 14) - 7, -0.5, Math.floor(index / 14) - 7] })
    const tiles = Array.from({ length: 196 }, (_, index) => tile(index))
    const platform = spawn({ shape: box(1, 0.2, 6), position: [-6, 0.2, 0], body: { motion: 'kinematic' } })
    physics.onTick((dt, tick) => {
      Transform.positionX[platform] += dt
      const index = (tick * 31) % tiles.length
      removeEntity(world, tiles[index])
      tiles[index] = tile(index)
    })
    return Array.from({ length: 100 }, (_, index) =>
      spawn({
        shape: box(0.3, 0.1, 0.3),
        position: [(index % 10) - 4.5, 0.1, Math.floor(index / 10) - 4.5],
        collider: { friction: 0.02 },
        body: { linearVelocity: [random() * 4 - 2, 0, random() * 4 - 2] },
      }),
    )
  },

  'stacks that fall asleep and are woken by bullets'({ spawn, ground, physics }) {
    ground()
    const crates = Array.from({ length: 192 }, (_, index) => {
      const position = [index % 8, 0.25 + Math.floor(index / 64) * 0.5, Math.floor(index / 8) % 8]
      return spawn({ shape: box(0.25), position, body: { linearDamping: 0.3 } })
    })
    physics.onTick((_, tick) => {
      if (tick !== 60) return
      if (!crates.every((crate) => isSleeping(physics, crate))) throw new Error('The stacks should be asleep')
      for (let row = 0; row < 8; row++) {
        const body = { mass: 20, linearVelocity: [row % 2 ? 200 : 6, 0, 0] }
        spawn({ shape: sphere(0.1), position: [-1, 0.7, row], body })
      }
    })
    return crates
  },

  'chains that fall among loose boxes'({ spawn, ground, chain, join }) {
    ground()
    const loose = Array.from({ length: 100 }, (_, index) =>
      spawn({ shape: box(0.25), position: [(index % 10) * 0.6, 0.25, Math.floor(index / 10) * 0.6], body: {} }),
    )
    const chains = Array.from({ length: 10 }, (_, row) => chain(8, [0, 3, row * 0.6], 1.4, { type: 'hinge' }))
    for (const { links, at } of chains.slice(5)) join({ type: 'fixed', a: links[0], anchor: at(0) })
    return [...loose, ...chains.flatMap(({ links }) => links)]
  },

  // The deck has more contacts than a large island has splits, and the chains are enough to fill one.
  'a hinged deck under crates and chains'(rig) {
    const deck = rig.spawn({ shape: box(3, 0.1, 3), position: [0, -0.1, 0], body: { mass: 2000 } })
    rig.join({ type: 'hinge', a: deck, anchor: [0, -0.1, 0], axis: [0, 1, 0] })
    const places = Array.from({ length: 36 }, (_, at) => [(at % 6) * 0.9 - 2.5, Math.floor(at / 6) * 0.9 - 2.5])
    const crates = places.map(([x, z]) => rig.spawn({ shape: box(0.25), position: [x, 0.25, z], body: {} }))
    const chains = places.flatMap(([x, z]) => rig.chain(2, [x - 0.2, 0.7, z], 1.5, { type: 'hinge' }).links)
    return [deck, ...crates, ...chains]
  },

  'a heap of chains, and a bridge under crates'(rig) {
    rig.ground()
    const chains = Array.from({ length: 40 }, (_, index) => {
      const top = [(index % 3) * 0.3, 0.2 + 0.12 * index, (index % 8) * 0.09]
      return rig.chain(5, top, 1.5, { type: 'coneTwist', swingLimits: [0.5, 1] }).links
    })
    const hook = rig.spawn({ position: [0, 0, 0], body: { motion: 'kinematic' } })
    const planks = Array.from({ length: 8 }, (_, index) =>
      rig.spawn({ shape: box(0.23, 0.04, 0.8), position: [index / 2 + 0.25, 2, 5], body: { mass: 2 } }),
    )
    for (const [index, a] of [...planks, hook].entries()) {
      rig.join({ type: 'hinge', a, b: planks[index - 1] ?? null, anchor: [index / 2, 2, 5], axis: [0, 0, 1] })
    }
    const crates = [1, 2, 2.1, 3].map((x, index) =>
      rig.spawn({ shape: box(0.3), position: [x, 2.5 + index * 0.7, 5], body: { mass: 100 } }),
    )
    return [...chains.flat(), ...planks, ...crates]
  },
} satisfies Record<string, (rig: JointRig) => number[]>

export type BusyScene = keyof typeof BUSY_SCENES

const TICKS = 100
const TICKS_BETWEEN_QUESTIONS = 10

/** Runs a scene, and returns a hash of each thing that a game can see of it, in the order in which it sees them. */
export async function recordBusyScene(backend: Backend, scene: BusyScene) {
  const rig = await createJointRig(backend)
  const { physics } = rig
  const bodies = BUSY_SCENES[scene](rig)
  const seen: Record<string, unknown[]> = { states: [], blows: [], contacts: [], grounds: [], queries: [] }
  const hear = (type: string) => (contact: object) => seen.contacts.push(type, JSON.stringify(contact))
  physics.addContactListener({ added: hear('added'), removed: hear('removed') })
  onBlows(physics, (blows) => seen.blows.push(JSON.stringify(blows)))
  const touching: string[] = []
  for (let tick = 0; tick < TICKS; tick += TICKS_BETWEEN_QUESTIONS) {
    rig.run(TICKS_BETWEEN_QUESTIONS)
    seen.states.push(bodies.map((body) => [rig.position(body), rig.rotation(body), rig.velocity(body), rig.spin(body)]))
    seen.grounds.push(bodies.map((body) => getGround(physics, body)))
    seen.queries.push(
      raycast(physics, { origin: [-9, 0.2, 0.5], direction: [1, 0, 0] }),
      overlapShape(physics, { shape: box(2), position: [0, 0, 0] }),
    )
    forEachContact(physics, (contact) => touching.push(JSON.stringify(contact)))
  }
  const hashes = Object.entries({ ...seen, touching }).map(([name, values]) => [
    name,
    createHash('sha256').update(JSON.stringify(values)).digest('hex'),
  ])
  const { threads } = getStats(physics)
  physics.dispose()
  return { hashes: Object.fromEntries(hashes), contactCount: touching.length, threads }
}
