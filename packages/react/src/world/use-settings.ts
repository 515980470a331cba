import type { Backend, PhysicsSettings } from '@bitphys/core'
import { DEFAULT_SOLVER_ITERATIONS } from '@bitphys/core/backend'
import { useEffect, useRef } from 'react'
import { useErrorBoundary } from '../lifecycle/errors.js'
import { changesOf, isEmpty, isEqual, type Values } from '../values.js'
import type { Stage } from './stage.js'

const DEFAULTS: Required<PhysicsSettings> = {
  gravity: [0, -9.81, 0],
  tickRate: 60,
  substeps: 1,
  solverIterations: DEFAULT_SOLVER_ITERATIONS,
  slicing: false,
}

/** Configures the physics with the settings that have changed. */
export function useSettings(stage: Stage, settings: Values): void {
  const applied = useRef<Values>({})
  useEffect(() => {
    const changes = changesOf(applied.current, settings, DEFAULTS)
    if (!isEmpty(changes) && !stage.isClosed) stage.physics.configure(changes)
    applied.current = settings
  })
}

/** Swaps the engine when `backend` has another name or other options than the last one. */
export function useBackend(stage: Stage, first: Backend | undefined, backend: Backend | undefined): void {
  const wanted = useRef(first)
  const fail = useErrorBoundary()
  useEffect(() => {
    const last = wanted.current
    if (!backend || (backend.name === last?.name && isEqual(backend.options, last.options))) return
    wanted.current = backend
    stage.physics.setBackend(backend).catch((error) => {
      if (wanted.current === backend && !stage.isClosed) fail(error)
    })
  }, [stage, backend, fail])
}
