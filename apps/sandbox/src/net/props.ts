import { installDestructibles, installScenes, type Physics, type Vec3Like } from '@bitphys/core'
import { addEntity, getComponent, query, removeEntity } from 'bitecs'

/** Half of a brick, in metres. A panel has three rows of two. */
const BRICK = [0.45, 0.3, 0.15]
const CRATE = [0.35, 0.35, 0.35]
/** Seconds. */
const RUBBLE_LIFETIME = 6

function addPanel(physics: Physics, position: Vec3Like): void {
  const { world } = physics
  const { Transform, Parent, Collider, Rigidbody } = physics.components
  const { NodeInfo } = installScenes(physics)
  const [x, y, z] = BRICK
  const panel = addEntity(
    world,
    Transform.with({ position }),
    Collider.with({ shape: { type: 'box', halfExtents: [2 * x, 3 * y, z] } }),
    installDestructibles(physics).Destructible.with({ minImpulse: 80, debrisLifetime: RUBBLE_LIFETIME }),
    NodeInfo.with({ name: 'panel' }),
  )
  for (let brick = 0; brick < 6; brick++) {
    addEntity(
      world,
      Transform.with({ position: [brick % 2 ? x : -x, 2 * y * (Math.floor(brick / 2) - 1), 0] }),
      Parent.with({ entity: panel }),
      Collider.with({ shape: { type: 'box', halfExtents: BRICK }, enabled: false }),
      Rigidbody.with({ mass: 6 }),
      NodeInfo.with({ name: 'brick' }),
    )
  }
}

/** Only the server adds the crates and the wall. It builds a broken panel anew once its rubble is gone. */
export function addProps(physics: Physics): void {
  const { world } = physics
  const { Transform, Collider, Rigidbody } = physics.components
  const { Destructible, onShatter } = installDestructibles(physics)
  for (const side of [-2.4, 2.4]) {
    for (const [x, y] of [
      [-0.4, 0.4],
      [0.4, 0.4],
      [0, 1.4],
    ]) {
      addEntity(
        world,
        Transform.with({ position: [side + x, y, 0.5] }),
        Collider.with({ shape: { type: 'box', halfExtents: CRATE } }),
        Rigidbody.with({ mass: 12 }),
        installScenes(physics).NodeInfo.with({ name: 'crate' }),
      )
    }
  }
  for (const x of [-1.85, 0, 1.85]) addPanel(physics, [x, 3 * BRICK[1], -3.5])

  let wait = 0
  onShatter(() => {
    wait = RUBBLE_LIFETIME + 1
  })
  physics.onTick((dt) => {
    if (wait <= 0) return
    wait -= dt
    if (wait > 0) return
    for (const panel of [...query(world, [Destructible])]) {
      if (!getComponent(world, panel, Destructible).broken) continue
      const { position } = getComponent(world, panel, Transform)
      removeEntity(world, panel)
      addPanel(physics, position)
    }
  })
}
