import { installDestructibles, onDispose, type Physics } from '@bitphys/core'
import { observe, onRemove } from 'bitecs'
import type { Object3D } from 'three'

/** What is drawn of a destructible before its break, and what after. */
interface BreakObjects {
  whole: Object3D
  pieces: readonly Object3D[]
}

const unbrokenOf = /* @__PURE__ */ new WeakMap<Physics, Map<number, BreakObjects>>()

function startRevealing(physics: Physics): Map<number, BreakObjects> {
  const { Destructible, onShatter } = installDestructibles(physics)
  const unbroken = new Map<number, BreakObjects>()
  unbrokenOf.set(physics, unbroken)
  onShatter(({ entity }) => {
    const broken = unbroken.get(entity)
    if (!broken) return
    unbroken.delete(entity)
    broken.whole.visible = false
    for (const piece of broken.pieces) piece.visible = true
  })
  onDispose(
    physics,
    observe(physics.world, onRemove(Destructible), (entity) => unbroken.delete(entity)),
  )
  return unbroken
}

/** Hides the pieces until `entity` breaks, and the whole from then on. */
export function revealOnBreak(physics: Physics, entity: number, whole: Object3D, pieces: readonly Object3D[]): void {
  const unbroken = unbrokenOf.get(physics) ?? startRevealing(physics)
  unbroken.set(entity, { whole, pieces })
  for (const piece of pieces) piece.visible = false
}
