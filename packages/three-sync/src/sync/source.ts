import type { Physics } from '@bitphys/core'
import type { RemotePhysics } from '@bitphys/core/worker'

/** What a view draws: a world on this thread, or one in a worker. */
export type Source = Physics | RemotePhysics

export function isRemote(source: Source): source is RemotePhysics {
  return 'isRemote' in source
}

/** The bits of an id that are its slot. Arrays are indexed by slot, and a frame masks ids faster than it calls `slotOf`. */
export function slotMaskOf(source: Source): number {
  return source.slotOf(-1)
}
