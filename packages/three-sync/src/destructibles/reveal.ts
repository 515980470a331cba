import {
  type FeatureKey,
  type FeatureState,
  installDestructibles,
  installFeature,
  onDispose,
  type Physics,
} from '@bitphys/core'
import { observe, onRemove } from 'bitecs'
import type { Object3D } from 'three'
import { SilentBreaks } from './silent-breaks.js'
import { setVisibleByBreak } from './visibility.js'

/** By entity: what is drawn until it breaks, and what is drawn once it has broken off. */
interface BreakObjects {
  wholes: Map<number, Object3D>
  pieces: Map<number, Object3D>
  silentBreaks: SilentBreaks
}

const BREAK_OBJECTS: FeatureKey<BreakObjects> = { name: 'break objects' }

function startRevealing(physics: Physics, state: FeatureState): BreakObjects {
  const wholes = state.map<number, Object3D>()
  const pieces = state.map<number, Object3D>()
  function show(objects: Map<number, Object3D>, entity: number, visible: boolean): void {
    const object = objects.get(entity)
    if (object) setVisibleByBreak(physics, entity, object, visible)
  }
  function showBreak(whole: number, parts: readonly number[], isBroken: boolean): void {
    if (isBroken) silentBreaks.noteBreak(whole)
    show(wholes, whole, !isBroken)
    for (const piece of parts) show(pieces, piece, isBroken)
  }
  // An earlier callback may have removed the whole, so the pieces are known by their own entities.
  installDestructibles(physics).onShatter((event) => showBreak(event.entity, event.pieces, true))
  const silentBreaks = new SilentBreaks(physics, showBreak)
  onDispose(physics, silentBreaks.stop)
  function forget(entity: number): void {
    wholes.delete(entity)
    pieces.delete(entity)
  }
  onDispose(physics, observe(physics.world, onRemove(physics.components.Transform), forget))
  return { wholes, pieces, silentBreaks }
}

/** Hides the objects of the `pieces` until `entity` breaks, and the whole from then on. */
export function revealOnBreak(
  physics: Physics,
  entity: number,
  whole: Object3D,
  pieces: readonly number[],
  objects: readonly Object3D[],
): void {
  const waiting = installFeature(physics, BREAK_OBJECTS, (state) => startRevealing(physics, state))
  waiting.wholes.set(entity, whole)
  waiting.silentBreaks.watch(entity)
  for (const [index, piece] of pieces.entries()) {
    waiting.pieces.set(piece, objects[index])
    objects[index].visible = false
  }
}
