import * as check from '../../base/checks.js'
import type { FeatureKey } from '../../tick/features.js'
import { type Physics, simulationOf } from '../physics.js'
import { createBodyState } from './body-state.js'
import type { AnyRunningState, AnyStateLayout, RunningState } from './running-state.js'

const RUNNING_STATES: FeatureKey<Map<object, AnyRunningState>> = { name: 'running states' }

/** Gives a component a running state, which scenes then store with it. */
export function defineRunningState<State extends object>(
  physics: Physics,
  component: object,
  { layout, read, write }: RunningState<State>,
): void {
  const { features } = simulationOf(physics)
  if (!check.isRecord(layout)) check.refuse('defineRunningState: layout', 'an object', layout)
  const state = {
    // The layout of any one type is one of these, which the compiler cannot work out for an unknown type.
    layout: layout as AnyStateLayout,
    read: check.callback<AnyRunningState['read']>(read, 'defineRunningState: read'),
    write: check.callback<AnyRunningState['write']>(write, 'defineRunningState: write'),
  }
  features.install(RUNNING_STATES, (store) => store.map()).set(component, state)
}

/** The running state of a component, if it has one. Use it only on entities that have the component. */
export function findRunningState(physics: Physics, component: object): AnyRunningState | undefined {
  if (component === physics.components.Rigidbody) return createBodyState(physics)
  return simulationOf(physics).features.find(RUNNING_STATES)?.get(component)
}
