import {
  activateRagdoll,
  type Backend,
  createPhysics,
  getRagdollParts,
  getStats,
  installRagdolls,
  powerRagdoll,
} from '@bitphys/core'
import { createDummy } from '@bitphys/sandbox/figures/dummy'
import { createDummyClips } from '@bitphys/sandbox/figures/dummy-clips'
import { bindRagdoll, createThreeSync, ragdollFromSkeleton } from '@bitphys/three-sync'
import { addComponent, addEntity, createWorld } from 'bitecs'
import { AnimationMixer } from 'three'
import { backends, formatRatio, interleave, printTable, seededRandom, time } from '../harness.js'

const RAGDOLLS = 100
/** They fall in layers of this many by this many, `SPACING` metres apart. */
const ACROSS = 3
const SPACING = 0.9
const CROWD = 30
const FRAME = 1 / 60

/** Bound and animated dummies, lying in the air above each other. */
async function createPile(backend: Backend) {
  const world = createWorld()
  const physics = await createPhysics(world, { backend, maxBodies: 4096 })
  const { Transform, Collider } = physics.components
  const { Ragdoll } = installRagdolls(physics)
  const view = createThreeSync(physics)
  const random = seededRandom(1)
  const [walk] = createDummyClips()
  const ragdoll = Ragdoll.with({ definition: ragdollFromSkeleton(createDummy()), hitboxes: true })
  const floor = Collider.with({ shape: { type: 'box', halfExtents: [50, 1, 50] } })
  addEntity(world, Transform.with({ position: [0, -1, 0] }), floor)

  const figures = Array.from({ length: RAGDOLLS }, (_, index) => {
    const [column, row, layer] = [index % ACROSS, Math.floor(index / ACROSS) % ACROSS, Math.floor(index / ACROSS ** 2)]
    const position = [(column + 0.3 * random()) * SPACING, (layer + 0.7) * SPACING, 2 * row + random() * 0.1]
    const model = createDummy()
    const entity = addEntity(world, Transform.with({ position, rotation: [1, 0, 0, 1] }), ragdoll)
    bindRagdoll(view, entity, model)
    const mixer = new AnimationMixer(model)
    mixer.clipAction(walk).play().time = random() * walk.duration
    return { entity, mixer }
  })

  function frame(): void {
    physics.update(FRAME)
    view.update()
  }

  return {
    physics,
    frame,
    animate(): void {
      for (const { mixer } of figures) mixer.update(FRAME)
      frame()
    },
    activate(): void {
      for (const { entity } of figures) activateRagdoll(physics, entity)
    },
    lowest: () => {
      const parts = figures.flatMap(({ entity }) => getRagdollParts(physics, entity))
      return Math.min(...parts.map((part) => physics.components.RenderTransform.positionY[part.entity]))
    },
  }
}

/** Bound dummies that walk across a floor under power, or lie on it and are kept awake. */
async function createCrowd(backend: Backend, isPowered: boolean) {
  const world = createWorld()
  const physics = await createPhysics(world, { backend })
  const { Transform, Collider, Rigidbody } = physics.components
  const view = createThreeSync(physics)
  const [walk] = createDummyClips()
  const ragdoll = installRagdolls(physics).Ragdoll.with({ definition: ragdollFromSkeleton(createDummy()) })
  addEntity(
    world,
    Transform.with({ position: [0, -1, 0] }),
    Collider.with({ shape: { type: 'box', halfExtents: [99, 1, 99] } }),
  )
  const figures = Array.from({ length: CROWD }, (_, index) => {
    const model = createDummy()
    const entity = addEntity(
      world,
      Transform.with({ position: [3 * (index % 6), 0, 3 * Math.floor(index / 6)] }),
      ragdoll,
    )
    const mixer = new AnimationMixer(model)
    mixer.clipAction(walk).play().time = (index / CROWD) * walk.duration
    mixer.update(0)
    bindRagdoll(view, entity, model)
    if (isPowered) powerRagdoll(physics, entity)
    else activateRagdoll(physics, entity)
    for (const part of getRagdollParts(physics, entity))
      addComponent(world, part.entity, Rigidbody.with({ canSleep: false }))
    return { entity, mixer }
  })

  function frame(): void {
    for (const { entity, mixer } of isPowered ? figures : []) {
      mixer.update(FRAME)
      Transform.positionZ[entity] += 1.4 * FRAME
    }
    physics.update(FRAME)
    view.update()
  }
  return { physics, frame }
}

async function comparePowered(): Promise<void> {
  const crowds = await Promise.all(
    backends.flatMap((backend) => [createCrowd(backend, false), createCrowd(backend, true)]),
  )
  const times = interleave(
    crowds.map((crowd) => crowd.frame),
    { warmUp: 120, turns: 12, framesPerTurn: 10 },
  )
  const [limp, powered] = [0, 1].map((kind) => backends.map((_, index) => times[2 * index + kind].median))
  printTable(
    `${CROWD} figures on a floor, with their bones: ms a frame, median`,
    ['', ...backends.map((backend) => backend.name)],
    [
      ['Limp and awake', ...limp],
      ['Powered and walking, with mixers', ...powered],
      ['Powered over limp', ...powered.map((each, index) => formatRatio(each / limp[index]))],
    ],
  )
  for (const { physics } of crowds) physics.dispose()
}

export async function run(): Promise<void> {
  await comparePowered()
  const piles = await Promise.all(backends.map(createPile))
  const frames = piles.map((pile) => pile.frame)
  const animated = interleave(
    piles.map((pile) => pile.animate),
    { warmUp: 30, turns: 6, framesPerTurn: 10 },
  )
  const activation = piles.map((pile) => time(pile.activate))
  const falling = interleave(frames, { warmUp: 0, turns: 18, framesPerTurn: 10 })
  const settling = interleave(frames, { warmUp: 0, turns: 6, framesPerTurn: 10 })

  const timings = (list: typeof animated) => list.map(({ median, p99 }) => `${median.toFixed(2)} (${p99.toFixed(2)})`)
  printTable(
    `A pile of ${RAGDOLLS} ragdolls of 14 parts, with their bones: ms a frame, median (99th percentile)`,
    ['', ...backends.map((backend) => backend.name)],
    [
      ['Animated, with hitboxes and mixers', ...timings(animated)],
      ['Falling into the pile, 0 to 3 s', ...timings(falling)],
      ['Settling, 3 to 4 s', ...timings(settling)],
      ['One activation, ms', ...activation.map((total) => total / RAGDOLLS)],
      ['Bodies awake at 4 s', ...piles.map(({ physics }) => getStats(physics).awakeBodies)],
      ['Lowest bone at 4 s, m', ...piles.map((pile) => pile.lowest())],
    ],
  )
  for (const { physics } of piles) physics.dispose()
}
