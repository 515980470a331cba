// Shows that all state outside the engine is in the store. Each golden scene is interrupted again and again by a detour:
// the store is saved, a spare engine plays on with wrong guesses, and the store is restored. The scene's own engine never
// sees a detour, so the hashes must be the stored ones. Whatever lives outside the store leaves a trace in them.
import { readFileSync } from 'node:fs'
import { ammoBackend } from '@bitphys/ammo-backend'
import {
  addExternalVelocity,
  addImpulse,
  explode,
  getMotion,
  grab,
  ignoreCollision,
  ignoreUntilParted,
  installCharacters,
  installProjectiles,
  jump,
  teleport,
} from '@bitphys/core'
import { joltBackend } from '@bitphys/jolt-backend'
import { $internal, getAllEntities, hasComponent, removeComponent, removeEntity } from 'bitecs'
import { expect, test } from 'vitest'
import { simulationOf } from '../../packages/core/src/api/physics.js'
import { box, seededRandom } from '../parity/context.js'
import { copyInPlace } from './copy-in-place.js'
import { guessWrongOfRagdoll } from './ragdoll-guesses.js'
import { SCENES } from './scenes/index.js'
import { createStage, type Stage } from './stage.js'
import { guessWrongAboutDamage } from './wrong-damage.js'

const FRAMES_BETWEEN_DETOURS = 17
const FRAMES_OF_DETOUR = 12
const MOST_DETOURS = 20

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

/** Returns the function that puts core, bitECS and the scene's own variables back as they are now. */
function save({ physics, world, memory }: Stage) {
  const { store } = simulationOf(physics)
  const copy = store.save()
  const putBack = copyInPlace([world[$internal], memory])
  return () => {
    store.restore(copy)
    putBack()
  }
}

for (const [title, scene] of Object.entries(SCENES)) {
  test(`detours leave no trace in ${title}`, async () => {
    const stage = await createStage(joltBackend(), scene.options)
    const { physics, control } = stage
    const { link, jointLink, bodies, store, options } = simulationOf(physics)
    const settings = { maxBodies: options.maxBodies, maxIds: store.capacity, states: bodies.states }
    const spares = await Promise.all(Array.from({ length: MOST_DETOURS }, () => ammoBackend().createEngine(settings)))
    const random = seededRandom(Number(process.env.SEED ?? 1))

    control.beforeFrame = (frame) => {
      if (frame % FRAMES_BETWEEN_DETOURS !== 1) return
      const { engine } = link
      const returns = [save(stage)]
      control.isRecording = false
      link.engine = { dispose() {} }
      link.replace(spares.pop())
      jointLink.refill()
      for (let step = 0; step < FRAMES_OF_DETOUR; step++) {
        if (step >= FRAMES_OF_DETOUR / 2) guessWrong(stage, random)
        if (step === FRAMES_OF_DETOUR / 2) guessWrongAboutCharactersAndProjectiles(stage, random)
        if (step >= FRAMES_OF_DETOUR / 2) guessWrongOfRagdoll(stage, random)
        physics.update(random() / 25)
        if (step === FRAMES_OF_DETOUR - 4) guessWrongAboutDamage(stage, random)
      }
      returns.push(save(stage))
      link.engine.dispose()
      link.engine = engine
      control.isRecording = true
      // Back, forward again, and back once more.
      for (const index of [0, 1, 0]) returns[index]()
    }

    await scene.run(stage, ammoBackend())
    expect(spares.length).toBeLessThan(MOST_DETOURS - 5)
    expect(stage.finish()).toBe(readFileSync(new URL(`hashes/${title}.jolt.txt`, import.meta.url), 'utf8'))
  })
}
