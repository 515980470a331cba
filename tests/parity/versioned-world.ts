import { createEntityIndex, createWorld, withVersioning } from 'bitecs'

/**
 * A world with versioned ids in which every slot has had owners. It hands out the same slots as a plain one. Their versions
 * are out of order, and half of them make an id negative.
 */
export function createRecycledWorld(slots = 4096) {
  const index = createEntityIndex(withVersioning(8))
  index.maxId = slots
  index.dense = Array.from({ length: slots }, (_, at) => (at + 1) | ((96 + ((at * 37) % 64)) << index.versionShift))
  index.sparse = [slots, ...index.dense.keys()]
  return createWorld(index)
}
