import { createDebugView, type DebugSwitches } from '@bitphys/three-sync'
import { useThree } from '@react-three/fiber'
import { useLayoutEffect } from 'react'
import { useStable } from '../lifecycle/use-stable.js'
import type { Stage } from './stage.js'

/** Draws the debug lines while `debug` is not false. */
export function useDebugView(stage: Stage, debug: boolean | Partial<DebugSwitches>): void {
  const scene = useThree((state) => state.scene)
  const invalidate = useThree((state) => state.invalidate)
  const switches = useStable(debug === true ? {} : debug)
  useLayoutEffect(() => {
    if (!switches || stage.isClosed) return
    const view = createDebugView(stage.physics, switches)
    stage.debugView = view
    scene.add(view.object)
    invalidate()
    return () => {
      stage.debugView = undefined
      view.dispose()
      invalidate()
    }
  }, [stage, switches, scene, invalidate])
}
