import { type Physics, PhysicsError, type TickSystem } from '@bitphys/core'
import type { ThreeSync } from '@bitphys/three-sync'
import type { World } from 'bitecs'
import { createContext, useContext } from 'react'
import { useLatest } from '../lifecycle/use-latest.js'
import { useSetup } from '../lifecycle/use-setup.js'
import type { Stage } from './stage.js'

export const StageContext = /* @__PURE__ */ createContext<Stage | null>(null)

/** `user` is the hook or the element that asks, for the error. */
export function useStage(user: string): Stage {
  const stage = useContext(StageContext)
  if (!stage) throw new PhysicsError('invalid-state', `${user} must be used below a <Physics>`)
  return stage
}

/** The physics of the nearest `<Physics>`, whose world is a `W`. It stays the same for as long as the component is mounted. */
export function usePhysics<W extends World = World>(): Physics<W>
export function usePhysics(): Physics {
  return useStage('usePhysics').physics
}

/** A view for the game's own bindings, such as `bindRagdoll`. `<Physics>` updates it on each frame, and disposes it. */
export function useThreeSync(): ThreeSync {
  return useStage('useThreeSync').gameView
}

function useSystem(user: string, phase: 'onTick' | 'afterTick', system: TickSystem): void {
  const { physics } = useStage(user)
  const latest = useLatest(system)
  useSetup(() => physics[phase]((dt, tick) => latest.current(dt, tick)), [physics, phase])
}

/** Runs the `system` of the latest render at the start of every tick. */
export function useTick(system: TickSystem): void {
  useSystem('useTick', 'onTick', system)
}

/** Runs the `system` of the latest render at the end of every tick, after the contact callbacks. */
export function useAfterTick(system: TickSystem): void {
  useSystem('useAfterTick', 'afterTick', system)
}
