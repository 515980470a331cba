import type { JointSettings } from '@bitphys/core'
import type { Stage } from '../stage/stage.js'

/** Adds a joint, and returns its entity. */
export function join(stage: Stage, settings: JointSettings): number {
  return stage.spawn(stage.physics.components.Joint.with(settings))
}
