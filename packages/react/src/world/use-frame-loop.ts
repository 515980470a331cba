import { onRenderTransforms, renderTransformSystem } from '@bitphys/core'
import { useFrame, useThree } from '@react-three/fiber'
import { useLayoutEffect, useRef } from 'react'
import { useLatest } from '../lifecycle/use-latest.js'
import type { Stage } from './stage.js'

function advance(stage: Stage, seconds: number, paused: boolean): void {
  if (stage.isClosed) return
  for (const watch of stage.watchers) watch()
  // `update(0)` would use up the forces and the kinematic targets of a game that runs its own frames.
  if (paused) renderTransformSystem(stage.physics)
  else stage.physics.update(seconds)
}

/** Runs the physics and moves the objects, on each frame of the canvas. */
export function useFrameLoop(stage: Stage, paused: boolean, priority: number): void {
  const isOnDemand = useThree((state) => state.frameloop === 'demand')
  const invalidate = useThree((state) => state.invalidate)
  const isPaused = useLatest(paused)
  /** On demand: takes the place of the canvas's clock, which counts the time for which the canvas has rested. */
  const onDemand = useRef<{ lap(): number; wasDrawn: boolean }>(null)

  useFrame((_, seconds) => {
    if (onDemand.current) onDemand.current.wasDrawn = true
    // With `frameloop="never"` the game gives the times, and the first may lie before the clock's.
    advance(stage, onDemand.current?.lap() ?? Math.max(seconds, 0), isPaused.current)
    stage.draw()
  }, priority)

  // While the canvas rests the ticks go on here, so that an impulse or a system can set things moving again.
  useLayoutEffect(() => {
    if (!isOnDemand || stage.isClosed) return
    let last = performance.now()
    const clock = {
      wasDrawn: false,
      lap() {
        const before = last
        last = performance.now()
        return (last - before) / 1000
      },
    }
    let request = requestAnimationFrame(function idle() {
      request = requestAnimationFrame(idle)
      if (!clock.wasDrawn) advance(stage, clock.lap(), isPaused.current)
      clock.wasDrawn = false
    })
    const stopListening = onRenderTransforms(stage.physics, (_, count) => count > 0 && invalidate())
    onDemand.current = clock
    return () => {
      onDemand.current = null
      cancelAnimationFrame(request)
      stopListening()
    }
  }, [stage, isOnDemand, invalidate, isPaused])
}
