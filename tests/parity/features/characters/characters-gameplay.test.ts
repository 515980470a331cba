import {
  activateRagdoll,
  type Backend,
  type DamageEvent,
  getGround,
  getRagdollParts,
  getRagdollState,
  installImpactDamage,
  installProjectiles,
  installRagdolls,
  type PhysicsOptions,
  recoverRagdoll,
} from '@bitphys/core'
import { ragdollFromSkeleton } from '@bitphys/three-sync'
import { addComponent, addComponents, addEntity } from 'bitecs'
import { expect, it } from 'vitest'
import { box, expectNear, sphere } from '../../context.js'
import { dummy } from '../ragdolls/figures.js'
import { createCharacterContext, ratesFor, stairs } from './character-context.js'
import { addExternalVelocity, explode, onEachWorld, overlapShape, raycast } from './turned-world.js'

const definition = ragdollFromSkeleton(dummy.model)

/** Characters whose damage is the impulse that they take. */
async function createYard(backend: Backend, options: Partial<PhysicsOptions> = {}) {
  const context = await createCharacterContext(backend, options)
  const { physics, world } = context
  const damage = installImpactDamage(physics)
  const { Projectile } = installProjectiles(physics)
  const damages: DamageEvent[] = []
  damage.onDamage((event) => damages.push(event))
  const floor = context.ground()

  function mortal(position: number[], settings = {}, max = 1e9) {
    const entity = context.character(position, settings)
    addComponents(world, entity, damage.Health.with({ max }), damage.ImpactDamage.with({ minImpulse: 0 }))
    return entity
  }

  return {
    ...context,
    ...damage,
    floor,
    damages,
    mortal,
    /** One with a ragdoll whose parts are hitboxes. */
    actor(position: number[], settings = {}, max = 1e9) {
      const entity = mortal(position, settings, max)
      addComponent(world, entity, installRagdolls(physics).Ragdoll.with({ definition, hitboxes: true }))
      const parts = getRagdollParts(physics, entity)
      const part = (name: string) => parts[parts.findIndex((each) => each.name === name)].entity
      return { entity, parts: parts.map((each) => each.entity), part }
    },
    shoot: (position: number[], velocity: number[], mass: number) =>
      addEntity(
        world,
        context.Transform.with(context.toWorld({ position })),
        Projectile.with(context.toWorld({ velocity, mass, gravityScale: 0 })),
      ),
    amountsOf: (entity: number) => damages.filter((event) => event.entity === entity).map((event) => event.amount),
  }
}

onEachWorld('a character as a collider', (backend) => {
  it('is seen by sensors, also in a dash, and by rays, listeners and getGround', async () => {
    const { physics, spawn, character, play, listen, floor } = await createYard(backend)
    const gate = spawn({ shape: box(0.01, 2, 2), position: [4, 0, 0], collider: { sensor: true } })
    const wall = spawn({ shape: box(0.5, 2, 2), position: [9, 0, 0] })
    const walker = character()
    const [ofGate, ofWalker] = [listen({ entity: gate }), listen({ entity: walker })]
    expect(raycast(physics, { origin: [-2, 1, 0], direction: [1, 0, 0] })).toMatchObject({ entity: walker })
    play(0.1)
    expect(getGround(physics, walker)?.entity).toBe(floor)
    addExternalVelocity(physics, walker, [100, 0, 0])
    play(0.5)
    expect(ofGate.story()).toBe('added removed')
    expect(ofWalker.of('added').map(({ other }) => other)).toEqual([floor, gate, wall])
    expect(ofWalker.of('removed').map(({ other }) => other)).toEqual([gate])
    expect(ofWalker.strikes().map(({ other }) => other)).toEqual([wall])
  })

  it('carries a sword and a shield that never block or sense it', async () => {
    const { spawn, character, play, position, listen } = await createYard(backend)
    const walker = character([0, 0, 0], { move: [2, 0, 0] })
    const held = { parent: walker, position: [0.3, 1, 0], shape: box(0.3) }
    const kinematic = { body: { motion: 'kinematic', kinematicContacts: true } } as const
    const own = [
      walker,
      spawn(held),
      spawn({ ...held, ...kinematic }),
      spawn({ ...held, collider: { sensor: true } }),
      spawn({ ...held, ...kinematic, collider: { sensor: true } }),
    ]
    const post = spawn({ shape: box(0.1), position: [1.5, 1, 0.45], collider: { sensor: true } })
    const reach = spawn({ parent: walker, position: [0, 1, 0.6], shape: box(0.1) })
    const log = listen({ entity: walker })
    play(1)
    expectNear([...position(walker), ...position(own[4])], [2, 0, 0, 2.3, 1, 0], 1e-4)
    expect(log.events.filter(({ other }) => own.includes(other))).toEqual([])
    expect(log.of('added')).toContainEqual(expect.objectContaining({ self: reach, selfBody: walker, other: post }))
  })
})

onEachWorld('damage to a character', (backend) => {
  it.each(ratesFor(backend))('comes once from a fall, by its height, at %d Hz', async (tickRate) => {
    const { mortal, spawn, play, amountsOf } = await createYard(backend, { tickRate })
    spawn({ shape: box(), position: [6, 0.5, 0], body: { mass: 50 } })
    const heights = [1, 3.03, 4.1, 2]
    const walkers = heights.map((height, lane) => mortal([2 * lane, height + (lane === 3 ? 1 : 0), 0]))
    play(1.1)
    for (const [lane, walker] of walkers.entries()) {
      expectNear(amountsOf(walker), [80 * Math.sqrt(2 * 9.81 * heights[lane])], lane === 3 ? 2 : 0.01)
    }
  })

  it('comes from a thrown thing, and never from its own move', async () => {
    const { mortal, actor, spawn, build, play, amountsOf, damages } = await createYard(backend)
    build('boxes', stairs(0.3, 0.4, 3))
    const move = { move: [15, 0, 0] }
    spawn({ shape: box(0.5, 5, 20), position: [9, 0, 0] })
    for (const z of [0, 3]) spawn({ shape: box(), position: [5, 1.4, z], body: { mass: 300 } })
    mortal([-2, 0, 0], move)
    actor([-2, 0, 3], move)
    mortal([-2, 0, 6], move)
    mortal([4, 0.9, 6], { move: [-15, 0, 0] })
    const target = mortal([-8, 0, 12], { move: [5, 0, 0] })
    spawn({
      shape: sphere(0.2),
      position: [-4, 1, 12],
      body: { mass: 5, gravityScale: 0, linearVelocity: [-10, 0, 0] },
    })
    play(1)
    expectNear(amountsOf(target), [10 / (1 / 5 + 1 / 80)], 0.01)
    expect(damages.map(({ entity }) => entity)).toEqual([target])
  })

  it('comes with knock-back from a projectile and an explosion, once, with or without hitboxes', async () => {
    const { physics, mortal, actor, shoot, play, pace, amountsOf } = await createYard(backend)
    const settings = { groundDrag: 0, airDrag: 0 }
    const shot = [mortal([0, 0, 0], settings), actor([10, 0, 0], settings).entity]
    const blasted = [mortal([20, 0, 0], settings), actor([30, 0, 0], settings).entity]
    play(0.1)
    for (const x of [0, 10]) shoot([x, 1.1, -5], [0, 0, 400], 0.2)
    for (const x of [20, 30]) explode(physics, { center: [x, 1, -2.3], radius: 4, impulse: 320, damage: 100 })
    play(0.1)
    for (const walker of shot) expectNear(pace(walker), [0, 0, 80 / 80.2], 0.001)
    for (const walker of blasted) expectNear(pace(walker), [0, 0, 2], 0.001)
    for (const walker of [...shot, ...blasted]) expect(amountsOf(walker)).toHaveLength(1)
  })
})

onEachWorld('a character with a ragdoll', (backend) => {
  it('is shot in its hitboxes instead of its capsule while they are on', async () => {
    const { physics, world, actor, play } = await createYard(backend)
    const { entity, part } = actor([0, 0, 0])
    play(0.1)
    const hitAt = (x: number, y: number) => raycast(physics, { origin: [x, y, 5], direction: [0, 0, -1] })?.entity
    expect([hitAt(0, 1.65), hitAt(0.28, 0.5)]).toEqual([part('head'), undefined])
    expect(overlapShape(physics, { shape: sphere(0.01), position: [0.28, 0.5, 0] })).toEqual([entity])
    addComponent(world, entity, installRagdolls(physics).Ragdoll.with({ hitboxes: false }))
    expect([hitAt(0, 1.65), hitAt(0.28, 0.5)]).toEqual([entity, entity])
  })

  it('carries its hitboxes along, which block neither it, nor another, nor a crate', async () => {
    const { actor, character, spawn, play, position, listen } = await createYard(backend)
    const { entity, parts, part } = actor([0, 0, 0], { move: [0, 0, 3] })
    const [, headHeight, headZ] = position(part('head'))
    const bystander = character([0.61, 0, 1.5])
    const crate = spawn({ shape: box(0.2, 1, 0.2), position: [-0.52, 1, 1.5], body: { mass: 1 } })
    const log = listen()
    play(1)
    expectNear([...position(entity), ...position(part('head'))], [0, 0, 3, 0, headHeight, 3 + headZ], 1e-4)
    expectNear([...position(bystander), ...position(crate)], [0.61, 0, 1.5, -0.52, 1, 1.5], 0.005)
    expect(log.events.filter(({ self, other }) => parts.includes(self) || parts.includes(other))).toEqual([])
  })

  it('hands over with its velocity, and takes over again where the ragdoll lies', async () => {
    const { physics, actor, play, position, velocity, isGrounded, amountsOf } = await createYard(backend)
    const { entity, parts, part } = actor([0, 0, 0], { move: [5, 0, 0] })
    play(0.5)
    activateRagdoll(physics, entity)
    for (const each of parts) expectNear(velocity(each), [5, 0, 0], 1e-3)
    play(3)
    const [x, hipHeight, z] = position(part('hips'))
    expect(x).toBeGreaterThan(4)
    expect(hipHeight).toBeLessThan(0.4)
    expect(isGrounded(entity)).toBe(false)
    const wounds = amountsOf(entity).length
    recoverRagdoll(physics, entity, { duration: 0.5 })
    play(0.4)
    expectNear(position(entity), [x, 0, z], 0.01)
    play(0.2)
    const [start] = position(entity)
    play(1)
    expectNear(position(entity), [start + 5, 0, z], 0.01)
    expect(isGrounded(entity)).toBe(true)
    expect(amountsOf(entity)).toHaveLength(wounds)
  })

  it('goes limp under a killing blow, which the hitter follows through', async () => {
    const { physics, actor, spawn, play, position, velocity } = await createYard(backend)
    const { entity, part } = actor([0, 0, 0], {}, 100)
    const body = { mass: 200, gravityScale: 0, linearVelocity: [0, 0, 10] }
    const ball = spawn({ shape: sphere(0.3), position: [0, 1.1, -2], body })
    play(0.5)
    expect(getRagdollState(physics, entity)).toBe('limp')
    expect(velocity(ball)[2]).toBeGreaterThan(6)
    expect(velocity(ball)[2]).toBeLessThan(9.5)
    expect(position(part('hips'))[2]).toBeGreaterThan(1.5)
  })
})
