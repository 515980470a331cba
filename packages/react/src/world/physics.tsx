import type { Backend, PhysicsOptions } from '@bitphys/core'
import type { DebugSwitches } from '@bitphys/three-sync'
import type { World } from 'bitecs'
import { type ReactNode, use, useLayoutEffect, useReducer, useState } from 'react'
import { ScopeContext } from '../elements/context.js'
import { throwLater } from '../lifecycle/errors.js'
import { useLatest } from '../lifecycle/use-latest.js'
import { useSetup } from '../lifecycle/use-setup.js'
import { partition, type Values } from '../values.js'
import { StageContext } from './hooks.js'
import { findGamePhysics, openWorld } from './open-world.js'
import type { Stage } from './stage.js'
import { useDebugView } from './use-debug-view.js'
import { useFrameLoop } from './use-frame-loop.js'
import { useBackend, useSettings } from './use-settings.js'

/** The options of `createPhysics`, and these. */
export interface PhysicsProps extends Omit<PhysicsOptions, 'backend'> {
  /** Required unless `world` has physics. Another name or other options swap the engine under the running world. */
  backend?: Backend
  /** The game's bitECS world. If it has physics already, that is used and never disposed. Default: a new one. */
  world?: World
  /** Runs no ticks, but still draws what the game changes. Default false. */
  paused?: boolean
  /** Draws the colliders, or what the switches say. Default false. */
  debug?: boolean | Partial<DebugSwitches>
  /** Its place among the callbacks of `useFrame`. Default −1, which is before those that name none. */
  priority?: number
  children?: ReactNode
}

/** The props of `<Physics>` itself, and the options that `configure` does not take. */
const OWN_PROPS = ['world', 'paused', 'debug', 'priority', 'children']
const FIXED_OPTIONS = ['backend', 'onError', 'maxEntities', 'maxBodies', 'maxFrameTime', 'transform']

const optionsOf = (props: PhysicsProps): Values => partition(props, (key) => OWN_PROPS.includes(key))[1]

/** Runs a physics world in a `<Canvas>`. It suspends while the engine loads. */
export function Physics(props: PhysicsProps): ReactNode {
  const { world, maxEntities, maxBodies, maxFrameTime, transform: arrays } = props
  const fixed = [
    world,
    maxEntities,
    maxBodies,
    maxFrameTime,
    arrays?.position?.x,
    arrays?.rotation?.x,
    arrays?.scale?.x,
  ]
  // A hot reload may have given the same world another physics.
  const physics = findGamePhysics(world)
  const [made, setMade] = useState({ fixed, physics, key: 0 })
  const isOutdated = fixed.some((value, index) => !Object.is(value, made.fixed[index]))
  if (isOutdated || (physics && physics !== made.physics)) setMade({ fixed, physics, key: made.key + 1 })
  return <Loader key={made.key} {...props} />
}

/** Loads in an effect, because React may drop a render without a word, and nothing would free its engine. */
function Loader(props: PhysicsProps): ReactNode {
  const latest = useLatest(props)
  const [loading, setLoading] = useState<{ stage: Promise<Stage>; backend?: Backend }>()
  useSetup(() => {
    const onError: PhysicsOptions['onError'] = (error) => (latest.current.onError ?? throwLater)(error)
    const { stage, close } = openWorld(props.world, { ...optionsOf(props), onError })
    setLoading({ stage, backend: props.backend })
    return () => {
      // A hidden <Activity> keeps its state, and must load again when it is shown.
      setLoading(undefined)
      close()
    }
  }, [])
  // An update from a layout effect makes React run the setup, and show the fallback, before anything is drawn.
  const [, renderAgain] = useReducer(() => ({}), {})
  useLayoutEffect(() => renderAgain(), [])
  return loading && <Running stage={use(loading.stage)} firstBackend={loading.backend} props={props} />
}

function Running({ stage, firstBackend, props }: { stage: Stage; firstBackend?: Backend; props: PhysicsProps }) {
  const { backend, paused = false, debug = false, priority = -1, children } = props
  useSettings(stage, partition(optionsOf(props), (key) => FIXED_OPTIONS.includes(key))[1])
  useBackend(stage, firstBackend, backend)
  useDebugView(stage, debug)
  useFrameLoop(stage, paused, priority)
  return (
    <StageContext value={stage}>
      <ScopeContext value={null}>{children}</ScopeContext>
    </StageContext>
  )
}
