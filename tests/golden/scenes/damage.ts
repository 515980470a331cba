import { addImpulse, type DestructibleSettings, explode, followThrough, instantiate, shatter } from '@bitphys/core'
import { addEntity, entityExists, Prefab, query, removeComponent, removeEntity } from 'bitecs'
import { box, capsule, type Spawn, sphere, turn } from '../../parity/context.js'
import type { GoldenScene } from '../stage.js'
import { BUMPY_MESH, SHAPES } from './shapes.js'

const CAUSES = ['blow', 'projectile', 'hitbox', 'explosion', 'direct']

/** Damage, projectiles and destructibles. Each cause has a lane along X, with a victim and a wall in it. */
export const damage: GoldenScene = {
  shows: [
    ...CAUSES.flatMap((cause) => [`damage by ${cause}`, `shatter by ${cause}`]),
    ...['shatter by entry', 'death by blow', 'death by direct', 'followed through', 'cancelled', 'onHit'],
    ...['projectile expired', 'piece broke again', 'debris expired', 'budget kept'],
  ],
  run(stage) {
    const { physics, world, spawn, at, add, note, hear, scatter, Transform, Collider, slotOf } = stage
    const features = stage.installFeatures()
    const { Health, ImpactDamage, DamageScale, Hitbox, Projectile, Destructible, Debris } = features
    stage.ground()

    function victim(position: number[], max = 1000, shape = box(0.3)) {
      const entity = spawn({ shape, position, body: { mass: 20 } })
      const rule = { minImpulse: 2, damagePerImpulse: 0.5, minSpeed: 1, layers: { soft: { damagePerImpulse: 0.1 } } }
      add(entity, Health.with({ max }), ImpactDamage.with(rule))
      add(spawn({ parent: entity, shape: sphere(0.15), position: [0, 0.45, 0] }), DamageScale.with({ taken: 3 }))
      return entity
    }

    /** Six bricks, which overlap each other by twice `swell`. */
    function wall(position: number[], settings: DestructibleSettings = {}, whole: Spawn = {}, swell = 0) {
      const entity = spawn({ shape: box(0.1, 0.5, 0.75), position, ...whole })
      add(entity, Destructible.with(settings))
      const brick = { parent: entity, shape: box(0.1, 0.25 + swell, 0.25 + swell), collider: { enabled: false } }
      const pieces = [-0.25, 0.25].flatMap((y) =>
        [-0.5, 0, 0.5].map((z) => spawn({ ...brick, position: [0, y, z], body: { mass: 1 } })),
      )
      return { entity, pieces }
    }

    const hurl = (position: number[], speed: number, layer = 'default') =>
      spawn({ shape: sphere(0.15), position, collider: { layer }, body: { mass: 8, linearVelocity: [speed, 0, 0] } })
    const fire = (position: number[], settings: object) =>
      addEntity(world, Transform.with({ position }), Projectile.with(settings), DamageScale.with({ dealt: 2 }))

    // Blows: falls on flat and rough ground, thrown things, and a pole that topples.
    spawn({ shape: BUMPY_MESH, position: [-12, 0, 0] })
    for (const [index, shape] of SHAPES.entries()) victim([-9 - index, 2, 0], 1000, shape)
    victim([-5, 3, 0])
    add(victim([-5, 2, 3], 1000, box(0.1, 1, 0.1)), Transform.with({ rotation: turn([0, 0, 1], 0.3) }))
    const frail = victim([2, 0.3, 0], 20)
    const nested = wall([5, 0.5, 0], { minImpulse: 10, debrisLifetime: 2 }, {}, 0.01)
    add(nested.pieces[0], Destructible.with({ minImpulse: null }))
    for (const z of [-0.12, 0.12]) {
      const half = { shape: box(0.1, 0.25, 0.12), collider: { enabled: false }, body: { mass: 0.5 } }
      spawn({ ...half, parent: nested.pieces[0], position: [0, 0, z] })
    }
    at(20, () => hurl([0, 0.5, 0], 18))
    at(25, () => hurl([3.5, 0.6, 0], 70))
    at(50, () => hurl([-7, 0.5, 0], 10, 'soft'))
    at(90, () => note('piece broke again', shatter(physics, nested.pieces[0], { impulse: 2 }).length === 2))
    at(170, () => note('debris expired', !entityExists(world, nested.pieces[1])))
    features.onDeath((death) => {
      if (death.entity !== frail) return
      removeEntity(world, frail)
      const corpse = spawn({ shape: box(0.25), position: [2, 0.3, 0], body: { mass: 20 } })
      addImpulse(physics, corpse, followThrough(physics, death, 20), death.point)
      note('followed through')
    })
    const vase = wall([0, 0, 0], { burst: 1 }, { body: { mass: 6, angularVelocity: [1, 2, 3] } }).entity
    add(vase, Prefab)
    at(5, () => instantiate(physics, vase, { position: [0, 3, -4] }))
    wall([2, 0.5, -8], { brokenBy: ['soft'] }, { collider: { sensor: true } })
    at(10, () => hurl([0, 0.6, -8], 9, 'soft'))

    // Projectiles.
    const shooter = victim([0, 0.3, 5])
    victim([3, 0.3, 5])
    add(wall([6, 0.5, 7], { minImpulse: null }).entity, Health.with({ max: 10 }), ImpactDamage.with())
    physics.onTick((_, tick) => {
      if (tick % 4 !== 0 || tick > 100) return
      const [x, y, z] = scatter(4)
      const settings = { velocity: [150 + x, y, z], mass: 0.05, radius: tick % 8 ? 0.05 : 0, shooter, lifetime: 0.5 }
      fire([0, 0.4, tick % 3 ? 5 : 7], { ...settings, onHit: () => note('onHit') })
    })
    const flare = fire([0, 3, 5], { velocity: [0, 9, 0], gravityScale: 0.5, lifetime: 0.29, ignoreLayers: ['soft'] })
    at(5, () => (Projectile.velocityX[slotOf(flare)] = 4))
    at(6, () => instantiate(physics, flare, { position: [0, 3, 6] }))
    at(19, () => note('projectile expired', !entityExists(world, flare)))

    // Hitboxes: a sword that is swung twice, and a punch with a direction.
    victim([1.2, 0.3, 12])
    wall([-1.2, 0.5, 12])
    const arm = spawn({ position: [0, 0.4, 12], body: { motion: 'kinematic', angularVelocity: [0, 6, 0] } })
    const blade = { sensor: true, enabled: false, rotation: turn([0, 0, 1], Math.PI / 2) }
    const sword = spawn({ parent: arm, shape: capsule(0.05, 0.6), position: [1, 0, 0], collider: blade })
    add(sword, Hitbox.with({ damage: 25, impulse: 20 }))
    const fist = spawn({ parent: arm, shape: sphere(1.5), collider: { sensor: true, enabled: false } })
    add(fist, Hitbox.with({ damage: 5, impulse: 30, direction: [0, 1, 0] }))
    physics.onTick((_, tick) => {
      Collider.enabled[slotOf(sword)] = Number(tick % 90 > 10)
      Collider.enabled[slotOf(fist)] = Number(tick > 100 && tick < 105)
    })

    // Explosions, with one victim behind cover.
    for (const x of [-2, 1, 3]) victim([x, 0.3, 20])
    spawn({ shape: box(0.1, 1, 1), position: [2, 1, 20] })
    wall([0, 0.5, 22], { debrisLifetime: 10 })
    const blast = { center: [0, 0.5, 20], radius: 5, impulse: 150 }
    at(40, () => hear('answers', 'blast', explode(physics, { ...blast, maxSpeed: 8, blockedByWalls: true })))
    at(110, () => hear('answers', 'blast', explode(physics, { ...blast, damage: 40, source: shooter })))

    // What the game does by itself.
    const [target, immune] = [victim([0, 0.3, 30]), victim([2, 0.3, 30])]
    features.beforeDamage(({ entity, amount }) => {
      note('cancelled', entity === immune)
      return entity === immune ? false : entity === target ? amount / 2 : undefined
    })
    at(30, () => [target, immune].map((entity) => features.applyDamage(entity, 30, { source: shooter })))
    at(60, () => (Health.current[slotOf(target)] = 0))
    at(70, () => (Health.current[slotOf(target)] = 5))
    at(80, () => features.applyDamage(target, 30))
    const last = wall([5, 0.5, 30], { burst: 2 })
    at(100, () => shatter(physics, last.entity, { point: [5, 0.7, 30.2], impulse: [20, 0, 0] }))
    at(105, () => removeComponent(world, last.pieces[0], Debris))
    at(106, () => add(immune, Debris.with({ lifetime: 0.5 })))
    at(180, () => features.setDebrisBudget(12))
    at(185, () => note('budget kept', query(world, [Debris]).length === 12))
    stage.play(240)
  },
}
