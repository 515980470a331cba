import { getGravityAt, getGravityOn, grab, installProjectiles, isGrounded, isSleeping, math } from '@bitphys/core'
import { addComponent, addEntity, removeEntity } from 'bitecs'
import { expect, test } from 'vitest'
import { box, cylinder, expectNear, NO_GRAVITY, onEachBackend, seededRandom, sphere, turn } from '../context.js'
import { createFieldContext, shareOf } from './field-context.js'

const SIDEWAYS = { direction: [1, 0, 0] }

onEachBackend('gravity fields', (backend) => {
  test('go by priority, then by the nearest centre, and by layer', async () => {
    const { physics, GravityField, volume, spawn, run, velocity } = await createFieldContext(backend)
    expect(getGravityAt(physics, [0, 0, 0])).toEqual([0, -9.81, 0])
    volume(GravityField.with({ point: [1, 0, 0], strength: 8, falloffRadius: 2 }), {
      shape: sphere(5),
      scale: [2, 2, 2],
    })
    volume(GravityField.with({ point: [0, 0, 0], strength: 3 }), { shape: sphere(10), position: [12, 0, 0] })
    const room = {
      shape: box(1),
      position: [0, 5, 0],
      rotation: turn([0, 0, 1], Math.PI),
      collider: { ignores: ['ghost'] },
    }
    volume(GravityField.with({ strength: 2, priority: 1 }), room)
    const places = [1, 6, 8, 30].map((x) => [x, 0, 0]).concat([[0, 5, 0]])
    const pulls = [8, -2, 3]
      .map((x) => [x, 0, 0])
      .concat([
        [0, -9.81, 0],
        [0, 2, 0],
      ])
    const things = places.map((position) => spawn({ shape: sphere(0.1), position, body: { gravityScale: 0.5 } }))
    for (const [at, place] of places.entries()) {
      expectNear(getGravityAt(physics, place), pulls[at], 1e-6)
      expectNear(getGravityOn(physics, things[at]), pulls[at], 1e-6)
    }
    const ghost = spawn({ shape: sphere(0.1), position: [0.5, 5, 0], collider: { layer: 'ghost' }, body: {} })
    expect(getGravityOn(physics, ghost)[1]).toBeLessThan(0)
    run(1)
    for (const [at, thing] of things.entries())
      expectNear(
        velocity(thing).map((part) => 120 * part),
        pulls[at],
        1e-4,
      )
  })

  test.for(shareOf(backend, [30, 240]))(
    'bring bodies to rest all round a small planet, at %i ticks a second',
    async (tickRate) => {
      const { world, physics, GravityField, volume, spawn, wait, position } = await createFieldContext(backend, {
        tickRate,
      })
      spawn({ shape: sphere(3) })
      const field = volume(GravityField.with({ point: [0, 0, 0] }), { shape: sphere(20) })
      const random = seededRandom(3)
      const things = [0, 1, 2, 3, 4, 5].map((side) => {
        const place = [0, 1, 2].map((axis) => (axis === side >> 1 ? (side & 1 ? 5 : -5) : random()))
        const shape = [box(0.25), sphere(0.25), cylinder(0.25, 0.25), box(0.5, 0.25, 0.25), box(1, 0.25, 1), box(0.25)][
          side
        ]
        return spawn({
          shape,
          collider: { rollingResistance: shape.type === 'box' ? 0 : 0.1 },
          position: place,
          rotation: turn([0.6, 0.8, 0], 6 * random()),
          body: {},
        })
      })
      wait(10)
      for (const thing of things) {
        expectNear(math.length(position(thing)), 3.25, 0.006)
        expect([isSleeping(physics, thing), isGrounded(physics, thing)]).toEqual([true, true])
      }
      removeEntity(world, field)
      wait(1)
      expect(position(things[2])[1]).toBeLessThan(-7)
    },
  )

  test('float a crate in the ocean of a planet', async () => {
    const { physics, Fluid, GravityField, volume, spawn, wait, position } = await createFieldContext(backend)
    volume(GravityField.with({ point: [0, 0, 0] }), { shape: sphere(30) })
    volume(Fluid.with(), { shape: sphere(10) })
    const raft = spawn({ shape: box(0.2, 0.6, 0.6), position: [-11, 0, 0], collider: { density: 250 }, body: {} })
    wait(8)
    // The surface curves away under it by 12 mm on average.
    expectNear(position(raft), [-10.088, 0, 0], 0.004)
    expect(isSleeping(physics, raft)).toBe(true)
  })

  test.for(shareOf(backend, [1, 4]))('keep an orbit, with %i substeps', async (substeps) => {
    const { GravityField, volume, spawn, run, position } = await createFieldContext(backend, { substeps })
    volume(GravityField.with({ point: [0, 0, 0], strength: 40, falloffRadius: 5 }))
    const moon = spawn({ shape: sphere(0.5), position: [10, 0, 0], body: { linearVelocity: [0, 10, 0] } })
    for (let second = 0; second < 20; second++) {
      run(60)
      expectNear(math.length(position(moon)), 10, 0.1)
    }
  })

  test('hold a tower, and a heavy load, as the gravity of the world does', async () => {
    const { physics, GravityField, volume, spawn, wait, position } = await createFieldContext(backend, NO_GRAVITY)
    volume(GravityField.with(SIDEWAYS))
    spawn({ shape: box(0.5, 20, 20), position: [0.5, 0, 0] })
    const tower = Array.from({ length: 20 }, (_, level) =>
      spawn({ shape: box(0.1), position: [-0.1 - 0.2 * level, 0, 0], body: {} }),
    )
    spawn({ shape: box(0.25), position: [-0.25, 5, 0], body: { mass: 1 } })
    const load = spawn({ shape: box(0.25), position: [-0.75, 5, 0], body: { mass: 200 } })
    wait(6)
    expectNear(position(tower[19]), [-3.9, 0, 0], 0.06)
    expectNear(position(load), [-0.75, 5, 0], 0.015)
    expect([isSleeping(physics, tower[19]), isSleeping(physics, load)]).toEqual([true, true])
  })

  test.for(shareOf(backend, [1, 40]))(
    'bounce a ball from %i m as high as the gravity of the world does',
    async (height) => {
      const peaks = []
      for (const isField of [false, true]) {
        const gravity = isField ? [0, -9.81, 0] : [9.81, 0, 0]
        const { GravityField, volume, spawn, run, position, velocity } = await createFieldContext(backend, { gravity })
        if (isField) volume(GravityField.with(SIDEWAYS))
        spawn({ shape: box(0.5, 20, 20), position: [0.5, 0, 0] })
        const ball = spawn({ shape: sphere(0.1), position: [-height, 0, 0], collider: { restitution: 0.9 }, body: {} })
        while (velocity(ball)[0] >= 0) run(1)
        while (velocity(ball)[0] < 0) run(1)
        peaks.push(position(ball))
      }
      expectNear(peaks[1], peaks[0], 0.001 * height)
      expectNear(peaks[1][0] / height, -0.81, 0.06)
    },
  )

  test('hang a pendulum, hold what is grabbed, and bend a projectile', async () => {
    const { world, physics, Joint, Transform, GravityField, volume, spawn, run, wait, position } =
      await createFieldContext(backend)
    const field = volume(GravityField.with(SIDEWAYS))
    const bob = spawn({ shape: sphere(0.1), position: [0, -1, 0], body: { linearDamping: 2 } })
    addEntity(world, Joint.with({ type: 'point', a: bob, b: null, anchor: [0, 0, 0] }))
    const held = spawn({ shape: box(0.2), position: [0, 5, 0], body: {} })
    grab(physics, held)
    const { Projectile } = installProjectiles(physics)
    const shot = addEntity(world, Transform.with({ position: [0, 9, 0] }), Projectile.with({ velocity: [0, 0, 5] }))
    run(60)
    expectNear([Projectile.velocityX[shot], Projectile.velocityY[shot]], [9.81, 0], 1e-4)
    wait(10)
    expectNear(position(held), [0, 5, 0], 1e-3)
    expectNear(position(bob), [1, 0, 0], 0.003)
    expect(isSleeping(physics, bob)).toBe(true)
    addComponent(world, field, GravityField.with({ direction: [0, 0, 1] }))
    wait(10)
    expectNear(position(bob), [0, 0, 1], 0.003)
  })
})
