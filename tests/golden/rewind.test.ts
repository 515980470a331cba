// Shows that a snapshot holds all state. Each golden scene is interrupted again and again by a detour: a snapshot is taken,
// the world plays on with wrong guesses, and the snapshot is restored. The hashes must be the stored ones all the same.
import { readFileSync } from 'node:fs'
import { ammoBackend } from '@bitphys/ammo-backend'
import {
  addExternalVelocity,
  addImpulse,
  explode,
  getMotion,
  getStateHash,
  grab,
  ignoreCollision,
  ignoreUntilParted,
  includeInSnapshots,
  installCharacters,
  installProjectiles,
  jump,
  restoreSnapshot,
  shiftOrigin,
  takeSnapshot,
  teleport,
} from '@bitphys/core'
import { joltBackend } from '@bitphys/jolt-backend'
import { getAllEntities, hasComponent, removeComponent, removeEntity } from 'bitecs'
import { describe, expect, test } from 'vitest'
import { box, seededRandom } from '../parity/context.js'
import { guessWrongOfRagdoll } from './ragdoll-guesses.js'
import { SCENES } from './scenes/index.js'
import { createStage, type Stage } from './stage.js'
import { guessWrongAboutDamage } from './wrong-damage.js'
import '../../packages/jolt-backend/test/always-share.js'

const FRAMES_BETWEEN_DETOURS = 17
const FRAMES_OF_DETOUR = 12

function guessWrong(
  { physics, world, spawn, add, position, listener, Collider, Rigidbody }: Stage,
  random: () => number,
) {
  const colliders = [...getAllEntities(world)].filter((entity) => hasComponent(world, entity, Collider))
  const [a, b] = [0, 1].map(() => colliders[Math.floor(random() * colliders.length)])
  const above = position(a).map((value) => value + random())
  const guesses = [
    () => removeEntity(world, a),
    () => spawn({ shape: box(random() + 0.1), position: above, collider: { layer: `${random()}` }, body: {} }),
    () => explode(physics, { center: above, radius: 8, impulse: 300, damage: 500 }),
    () => getMotion(physics, a) === 'dynamic' && addImpulse(physics, a, [50, 50, 0]),
    () => getMotion(physics, a) === 'dynamic' && grab(physics, a).setTarget({ position: above }),
    () => teleport(physics, a, { position: above }),
    () => a !== b && ignoreCollision(physics, a, b),
    () => a !== b && ignoreUntilParted(physics, a, b),
    () => add(a, Collider.with({ friction: random(), shape: box(random() + 0.1) })),
    () => hasComponent(world, a, Rigidbody) && add(a, Rigidbody.with({ mass: 1 + random() })),
    () => physics.addContactListener(listener('stray')),
    () => physics.configure({ gravity: [random(), -5, 0], tickRate: 50 + random() }),
  ]
  guesses[Math.floor(random() * guesses.length)]()
}

function guessWrongAboutCharactersAndProjectiles(
  { physics, world, spawn, add, hear, position }: Stage,
  random: () => number,
) {
  const { Character, onCrush } = installCharacters(physics)
  const { Projectile, onProjectileHit, addProjectileTargets } = installProjectiles(physics)
  onCrush(() => hear('characters', 'stray crush'))
  onProjectileHit(() => hear('damage', 'stray hit'))
  addProjectileTargets(() => true)
  for (const entity of [...getAllEntities(world)]) {
    if (hasComponent(world, entity, Projectile)) add(entity, Projectile.with({ mass: 5, lifetime: random() / 10 }))
    if (!hasComponent(world, entity, Character)) continue
    const above = position(entity).map((value) => value + 2 * random())
    const guesses = [
      () => jump(physics, entity, 2),
      () => addExternalVelocity(physics, entity, [5, 0, 5]),
      () => add(entity, Character.with({ move: [0, 0, 3], maxSlope: random(), height: 1 + random() })),
      () => add(entity, Character.with({ enabled: false })),
      () => removeComponent(world, entity, Character),
      () => add(spawn({ position: above }), Character.with()),
      () => add(spawn({ position: above }), Projectile.with({ velocity: [0, -20, 0], shooter: entity })),
    ]
    guesses[Math.floor(random() * guesses.length)]()
  }
}

describe.each([
  ['Jolt', joltBackend(), ammoBackend(), Object.keys(SCENES)],
  ['Jolt with two threads', joltBackend({ threads: 2 }), ammoBackend(), ['joints', 'whole-world']],
  ['ammo.js', ammoBackend(), joltBackend(), Object.keys(SCENES)],
])('on %s, detours leave no trace', (_, backend, other, titles) => {
  test.each(titles)('in %s', async (title) => {
    const scene = SCENES[title]
    const stage = await createStage(backend, scene.options)
    const { physics, control, memory } = stage
    const random = seededRandom(Number(process.env.SEED ?? 1))
    const [start, end] = [takeSnapshot(physics), takeSnapshot(physics)]
    includeInSnapshots(physics, memory)
    let detours = 0

    control.beforeFrame = (frame) => {
      if (frame % FRAMES_BETWEEN_DETOURS !== 1) return
      takeSnapshot(physics, start)
      const before = getStateHash(physics)
      control.isRecording = false
      for (let step = 0; step < FRAMES_OF_DETOUR; step++) {
        if (step >= FRAMES_OF_DETOUR / 2) guessWrong(stage, random)
        if (step === FRAMES_OF_DETOUR / 2) guessWrongAboutCharactersAndProjectiles(stage, random)
        if (step >= FRAMES_OF_DETOUR / 2) guessWrongOfRagdoll(stage, random)
        if (step === FRAMES_OF_DETOUR - 2) shiftOrigin(physics, [frame, -3.7, 100])
        physics.update(random() / 25)
        if (step === FRAMES_OF_DETOUR - 4) guessWrongAboutDamage(stage, random)
      }
      takeSnapshot(physics, end)
      const after = getStateHash(physics)
      // Back, forward again, and back once more.
      const hashes = [start, end, start].map((snapshot) => {
        restoreSnapshot(physics, snapshot)
        return getStateHash(physics)
      })
      expect(hashes).toEqual([before, after, before])
      expect(after).not.toBe(before)
      control.isRecording = true
      detours++
    }

    await scene.run(stage, other)
    expect(detours).toBeGreaterThan(5)
    expect(stage.finish()).toBe(readFileSync(new URL(`hashes/${title}.${backend.name}.txt`, import.meta.url), 'utf8'))
  })
})
