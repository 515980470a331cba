import * as check from '../../base/checks.js'
import { type Physics, simulationOf } from '../physics.js'

/**
 * Counts layers as in use although no collider names them, so that one can be given them later without fail. It throws if
 * there is no room for them now. Returns the function that ends this.
 */
export function reserveLayers(physics: Physics, names: readonly string[], field = 'reserveLayers: names'): () => void {
  const { layers, colliders } = simulationOf(physics)
  const reserved = check.listOf(check.name)(names, field)
  layers.claim(
    reserved,
    () => colliders.listLayers(),
    () => field,
  )
  layers.reservations.set(reserved, reserved)
  return () => void layers.reservations.delete(reserved)
}
