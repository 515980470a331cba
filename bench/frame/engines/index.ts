import type { Backend } from '@bitphys/core'
import type { CreateEngine } from '../engine.js'

async function onBackend(backend: Backend): Promise<CreateEngine> {
  const { bitphys } = await import('./bitphys.js')
  return (scene, { heard }) => bitphys(scene, backend, heard)
}

/** Each loads only its own code. */
export const CONTESTANTS = {
  Jolt: async () => onBackend((await import('@bitphys/jolt-backend')).joltBackend()),
  'Jolt, 2 threads': async () => onBackend((await import('@bitphys/jolt-backend')).joltBackend({ threads: 2 })),
  'ammo.js': async () => onBackend((await import('@bitphys/ammo-backend')).ammoBackend()),
  'bare Jolt': async () => (await import('./jolt.js')).create,
  'bare ammo.js': async () => (await import('./ammo.js')).create,
  Rapier: async () => (await import('./rapier.js')).create,
  Havok: async () => (await import('./havok.js')).create,
  PhysX: async () => (await import('./physx.js')).create,
} satisfies Record<string, () => Promise<CreateEngine>>

export type Name = keyof typeof CONTESTANTS

export const PEERS: readonly Name[] = ['Rapier', 'Havok', 'PhysX']

export function isName(name: string): name is Name {
  return name in CONTESTANTS
}
