import { parentPort } from 'node:worker_threads'
import { createPhysics, getStats } from '@bitphys/core'
import { hostPhysics } from '@bitphys/core/worker'
import { joltBackend } from '@bitphys/jolt-backend'
import { addEntity, createWorld } from 'bitecs'

// A ball falls. Any input makes a promise reject, which ends a worker of Node's.
hostPhysics(parentPort, {
  create: (threads) => createPhysics(createWorld(), { backend: joltBackend({ threads }), maxBodies: 16 }),
  setup({ physics, Appearance, onInput }) {
    const { Transform, Collider, Rigidbody } = physics.components
    const ball = Collider.with({ shape: { type: 'sphere', radius: 1 } })
    addEntity(physics.world, Transform, ball, Rigidbody, Appearance.with({ threads: getStats(physics).threads }))
    onInput(async (mass) => Rigidbody.with({ mass }))
  },
})
