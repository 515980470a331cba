import { installDestructibles, onDispose, type Physics } from '@bitphys/core'
import { observe, onRemove } from 'bitecs'
import type { Object3D } from 'three'

/** What is drawn of a destructible before its break, and what after. */
interface Looks {
  whole: Object3D
  pieces: readonly Object3D[]
}

const looksOf = /* @__PURE__ */ new WeakMap<Physics, Map<number, Looks>>()

function startRevealing(physics: Physics): Map<number, Looks> {
  const { Destructible, onShatter } = installDestructibles(physics)
  const looks = new Map<number, Looks>()
  looksOf.set(physics, looks)
  onShatter(({ entity }) => {
    const broken = looks.get(entity)
    if (!broken) return
    looks.delete(entity)
    broken.whole.visible = false
    for (const piece of broken.pieces) piece.visible = true
  })
  onDispose(
    physics,
    observe(physics.world, onRemove(Destructible), (entity) => looks.delete(entity)),
  )
  return looks
}

/** Hides the pieces until `entity` breaks, and the whole from then on. */
export function revealOnBreak(physics: Physics, entity: number, whole: Object3D, pieces: readonly Object3D[]): void {
  const looks = looksOf.get(physics) ?? startRevealing(physics)
  looks.set(entity, { whole, pieces })
  for (const piece of pieces) piece.visible = false
}
