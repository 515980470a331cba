import { ammoBackend } from '@bitphys/ammo-backend'
import { createPhysics, getStats } from '@bitphys/core'
import { hostPhysics } from '@bitphys/core/worker'
import { joltBackend } from '@bitphys/jolt-backend'
import { addEntity, createWorld } from 'bitecs'

// Enough crates for Jolt to share their step between threads.
hostPhysics(self, {
  create: (wasmUrl) => createPhysics(createWorld(), { backend: joltBackend({ threads: 2, build: 'simd', wasmUrl }) }),
  setup({ physics, Appearance, onInput, send, sendContacts }) {
    const { Transform, Collider, Rigidbody } = physics.components
    const box = (reach: number) => Collider.with({ shape: { type: 'box', halfExtents: [reach, 0.5, 0.5] } })
    addEntity(physics.world, Transform.with({ position: [0, -0.5, 0] }), box(1000))
    for (let index = 0; index < 200; index++) {
      const pose = Transform.with({ position: [2 * index, 0.6, 0] })
      addEntity(physics.world, pose, box(0.5), Rigidbody, Appearance.with({ index }))
    }
    sendContacts()
    const actions = {
      stats: () => send(getStats(physics)),
      swap: () => physics.setBackend(ammoBackend()).then(actions.stats),
      throw: () => setTimeout(() => physics.configure({ tickRate: 0 })),
      reject: () => Promise.reject(new RangeError('no ammo')),
    }
    onInput((action) => actions[action]())
  },
})
