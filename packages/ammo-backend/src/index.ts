import { type Backend, compileJointKernel, PhysicsError, refuse, settings } from '@bitphys/core/backend'
import { AmmoEngine } from './engine.js'
import { loadAmmo } from './load.js'

/** The options of {@link ammoBackend}. */
export interface AmmoBackendOptions {
  /** Where to find `ammo.wasm`, for a bundler or a host that does not keep it where this package expects it. */
  wasmUrl?: string | URL
}

/** The heap stops growing here. */
const MAX_HEAP_BYTES = 2 ** 31
/** A body in a pile, with its pairs, manifolds and solver rows, and room for Bullet's arrays to double. */
const BYTES_PER_BODY = 2 ** 15
const MAX_BODIES = MAX_HEAP_BYTES / BYTES_PER_BODY

const checkOptions = settings<AmmoBackendOptions>({
  wasmUrl: (value, field) =>
    value instanceof URL || (typeof value === 'string' && value !== '') ? value : refuse(field, 'a URL', value),
})

/** Runs bitphys on Bullet, as compiled by ammo.js. Each world gets a wasm instance of its own. */
export function ammoBackend(options: AmmoBackendOptions = {}): Backend {
  const { wasmUrl } = checkOptions(options, 'ammoBackend')
  return {
    name: 'ammo',
    options: { wasmUrl },
    async createEngine({ maxBodies, maxIds, states }) {
      if (maxBodies > MAX_BODIES) {
        const message = `maxBodies is ${maxBodies}, but the 2 GB heap of ammo.js has room for at most ${MAX_BODIES}`
        throw new PhysicsError('limit-exceeded', message, { field: 'maxBodies', value: maxBodies })
      }
      return new AmmoEngine(await loadAmmo(wasmUrl), maxIds, states, await compileJointKernel())
    },
  }
}
