import { getWorldTransform, installProjectiles, instantiate } from '@bitphys/core'
import { addComponent, addComponents, addPrefab, entityExists, getComponent, removeEntity } from 'bitecs'
import { expect, test } from 'vitest'
import { box, createContext, expectNear, NO_GRAVITY, onEachBackend, sphere } from '../../context.js'

async function createRange(backend, options = NO_GRAVITY) {
  const context = await createContext(backend, options)
  const { Projectile, onProjectileHit } = installProjectiles(context.physics)
  const hits = []
  onProjectileHit((hit) => hits.push(hit))
  function fire(position: number[], settings) {
    const entity = context.spawn({ position })
    addComponent(context.world, entity, Projectile.with(settings))
    return entity
  }
  return { ...context, Projectile, hits, fire }
}

onEachBackend('projectiles', (backend) => {
  test('one pushes the body at the point that it hits, reports that, and is removed', async () => {
    const { world, physics, spawn, run, fire, hits, velocity, spin, Projectile } = await createRange(backend)
    expect(installProjectiles(physics).Projectile).toBe(Projectile)
    const plate = spawn({ body: { mass: 10, inertia: [1, 1, 1], angularDamping: 0 } })
    const face = spawn({ parent: plate, shape: box(0.01, 1, 1) })
    const own = []
    const onHit = (hit) => own.push(getWorldTransform(physics, hit.projectile).position)
    const bullet = fire([-20, 0.5, 0], { velocity: [900, 0, 0], mass: 0.01, onHit })
    run(4)
    const impulse = 900 / (1 / 0.01 + 1 / 10 + 0.25)
    expect(hits).toMatchObject([{ projectile: bullet, entity: face, body: plate }])
    expectNear(
      [...hits[0].point, ...own[0], ...hits[0].normal, hits[0].impulse],
      [-0.01, 0.5, 0, -0.01, 0.5, 0, -1, 0, 0, impulse],
      1e-4,
    )
    expectNear([...velocity(plate), ...spin(plate)], [impulse / 10, 0, 0, 0, 0, -impulse / 2], 1e-4)
    expect(entityExists(world, bullet)).toBe(false)
  })

  test('it falls by its gravity scale, is drawn interpolated, and ends with its lifetime', async () => {
    const { world, physics, run, fire, hits, drawn, position, Projectile } = await createRange(backend, {})
    const bullet = fire([0, 0, 0], { velocity: [60, 0, 0], gravityScale: 2, lifetime: 1.5 })
    physics.update(1.25 / 60)
    expectNear(drawn(bullet)[0], 0.25, 1e-5)
    run(59)
    expectNear(position(bullet), [60, -2 * 4.987, 0], 2e-3)
    Projectile.velocityX[bullet] = 0
    run(29)
    expectNear([position(bullet)[0], getComponent(world, bullet, Projectile).lifetime], [60, 1 / 60], 1e-4)
    run(1)
    expect([entityExists(world, bullet), hits]).toEqual([false, []])
  })

  test('it obeys its radius, its filter and its shooter', async () => {
    const { spawn, run, fire, hits } = await createRange(backend)
    const shooter = spawn({ shape: sphere(), body: { motion: 'kinematic' } })
    spawn({ parent: shooter, shape: box(), position: [1, 0, 0], body: { motion: 'kinematic' } })
    const zone = spawn({ shape: box(), position: [3, 0, 0], collider: { sensor: true } })
    const ledge = spawn({ shape: box(), position: [5, 0.7, 0] })
    const glass = spawn({ shape: box(), position: [7, 0, 0], collider: { layer: 'glass' } })
    const wall = spawn({ shape: box(), position: [9, 0, 0] })
    for (const settings of [{ shooter: null }, { sensors: true }, { radius: 0.3 }, {}, { ignoreLayers: ['glass'] }]) {
      fire([0, 0, 0], { velocity: [900, 0, 0], shooter, ...settings })
    }
    run(1)
    expect(hits.map((hit) => hit.entity)).toEqual([shooter, zone, ledge, glass, wall])
    expectNear([hits[1].impulse, hits[4].impulse], [0, 9], 1e-6)
  })

  test('a prefab does not fly, its copies do, and one fired from a parent flies free of it', async () => {
    const { world, physics, spawn, run, position, Transform, Projectile } = await createRange(backend)
    const prefab = addPrefab(world)
    addComponents(world, prefab, Transform.with(), Projectile.with({ velocity: [60, 0, 0] }))
    const gun = spawn({ position: [0, 5, 0], scale: [3, 3, 3] })
    const copy = instantiate(physics, prefab, { parent: gun, position: [0, 5, 0] })
    run(2)
    Transform.positionY[gun] = 0
    run(2)
    expectNear([...position(prefab), ...position(copy)], [0, 0, 0, 4, 5, 0], 1e-5)
  })

  test('a hit removes a projectile that its callback changed, but not a new one with the same id', async () => {
    const { world, spawn, run, fire, position, Projectile } = await createRange(backend)
    spawn({ shape: box(), position: [1, 0, 0] })
    let heir = 0
    const replace = ({ projectile }) => {
      removeEntity(world, projectile)
      heir = fire([0, 5, 0], { velocity: [60, 0, 0] })
    }
    const change = ({ projectile }) => addComponent(world, projectile, Projectile.with({ mass: 1 }))
    const [replaced, changed] = [replace, change].map((onHit) => fire([0, 0, 0], { velocity: [60, 0, 0], onHit }))
    run(2)
    expect(heir).toBe(replaced)
    expectNear(position(heir), [2, 5, 0], 1e-5)
    expect(entityExists(world, changed)).toBe(false)
  })

  test('bad settings, a NaN velocity and a callback that throws harm no other', async () => {
    const errors = []
    const { spawn, run, fire, hits, Projectile } = await createRange(backend, {
      ...NO_GRAVITY,
      onError: (error) => errors.push(error),
    })
    expect(() => Projectile.with({ mass: 0 })).toThrow(/Projectile\.mass/)
    spawn({ shape: box(), position: [5, 0, 0] })
    const onHit = () => {
      throw new Error('oops')
    }
    const [spoilt, throwing] = [
      fire([0, 0, 0], { velocity: [60, 0, 0] }),
      fire([0, 0, 0], { velocity: [60, 0, 0], onHit }),
    ]
    Projectile.velocityY[spoilt] = Number.NaN
    run(6)
    expect(errors).toMatchObject([
      { field: 'Projectile.velocity', entity: spoilt },
      { code: 'callback-failed', entity: throwing },
    ])
    expect(hits.length).toBe(2)
  })
})
