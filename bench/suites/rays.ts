import { createBatchCaster, createCaster, installProjectiles, raycast, type Vec3 } from '@bitphys/core'
import { addEntity } from 'bitecs'
import { addBody, build, createStage } from '../frame/engines/bitphys.js'
import { hillside } from '../frame/scenes/piles.js'
import { backends, interleave, printTable, seededRandom } from '../harness.js'

const COUNT = 10_000

/** 10,000 rays into the terrain scene, and 10,000 projectiles in flight over its hills. */
export async function run(): Promise<void> {
  const rows: (string | number)[][] = []
  for (const backend of backends) {
    const random = seededRandom(1)
    const spread = (size: number): number => (random() - 0.5) * size
    const plan = hillside()
    const scene = await build(plan, backend)
    for (let frame = 0; frame < 60; frame++) scene.step()
    const rays = Array.from({ length: COUNT }, (): { origin: Vec3; direction: Vec3 } => ({
      origin: [spread(80), 12, spread(80)],
      direction: [spread(2), -1, spread(2)],
    }))
    const cast = createCaster(scene.physics)
    const castAll = createBatchCaster(scene.physics)
    const origins = Float32Array.from(rays.flatMap((ray) => ray.origin))
    const directions = Float32Array.from(rays.flatMap((ray) => ray.direction))
    const hits = { entities: new Uint32Array(COUNT), distances: new Float32Array(COUNT), normals: origins.slice() }

    const range = await createStage(plan, backend)
    addBody(range, plan.bodies[0], false, false)
    const { Projectile, onProjectileHit } = installProjectiles(range)
    const fire = (): void => {
      const origin = range.components.Transform.with({ position: [spread(60), 5 + random() * 40, spread(60)] })
      addEntity(range.world, origin, Projectile.with({ velocity: [spread(20), -20, spread(20)] }))
    }
    for (let i = 0; i < COUNT; i++) fire()
    onProjectileHit(fire)

    const timings = interleave(
      [
        () => rays.map((ray) => raycast(scene.physics, ray)),
        () => rays.map((ray) => cast(ray.origin, ray.direction, 100)),
        () => castAll({ origins, directions, maxDistance: 100 }, hits),
        () => range.tick(),
      ],
      { warmUp: 20, turns: 10, framesPerTurn: 4 },
    )
    rows.push([backend.name, ...timings.map((timing) => timing.median)])
    scene.physics.dispose()
    range.dispose()
  }
  printTable(
    'Milliseconds for 10,000',
    ['', 'raycast', 'createCaster', 'in a batch', 'projectiles, each replaced as it hits'],
    rows,
  )
}
