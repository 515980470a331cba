import * as check from '../../base/checks.js'
import type { Component } from '../../state/components/registry.js'
import { Fields as FieldSystem } from '../../step/fields/fields.js'
import type { FeatureKey } from '../../tick/features.js'
import { installOrigin } from '../origin/origin.js'
import { type Physics, simulationOf } from '../physics.js'
import { defineRunningState } from '../running-state/operations.js'
import { FIELD_SYSTEM } from './queries.js'
import {
  checkFluid,
  checkGravityField,
  checkWind,
  DEFAULT_FLUID,
  DEFAULT_GRAVITY_FIELD,
  DEFAULT_WIND,
  type FluidComponent,
  type FluidRunningState,
  type GravityFieldComponent,
  type WindComponent,
} from './settings.js'

/** What `installFields` returns. Each goes on an entity whose `Collider` is a sensor, and fills its shape. */
export interface Fields {
  /** Bodies float in it by the volume that they displace, and are dragged along by it. */
  readonly Fluid: FluidComponent
  /** Takes the place of the world's gravity for each body whose centre of mass is in it. */
  readonly GravityField: GravityFieldComponent
  /** Drags bodies along by the area that they show it. */
  readonly Wind: WindComponent
}

const FIELDS: FeatureKey<Fields> = { name: 'fields' }

/** Switches fluids, gravity fields and winds on. Calling it again returns the same. */
export function installFields(physics: Physics): Fields {
  return simulationOf(physics).features.install(FIELDS, () => createFields(physics))
}

function createFields(physics: Physics): Fields {
  const simulation = simulationOf(physics)
  const { features, registry, bodies, changes } = simulation
  const isInPrefab = (entity: number): boolean => changes.isInPrefab(entity)
  const parts = { ...simulation, isInPrefab, origin: installOrigin(simulation).point }
  const system = features.install(FIELD_SYSTEM, (store) => new FieldSystem(store, parts))
  const { table } = system
  const { time } = system.waves
  bodies.fields = system

  function define<Live extends object, Values extends object>(
    name: string,
    live: Live,
    records: Map<number, Values>,
    defaults: Values,
    checkValues: check.Check<Partial<Values>>,
  ): Component<Live, object> {
    return registry.define({
      name,
      live,
      check: checkValues,
      add(entity) {
        if ('time' in live) time[entity] = 0
        records.set(entity, defaults)
        table.notice(entity)
      },
      set(entity, settings) {
        records.set(entity, { ...defaults, ...records.get(entity), ...settings })
        table.notice(entity)
      },
      // Checking makes a copy.
      get: (entity) => checkValues(records.get(entity), name),
      remove(entity) {
        records.delete(entity)
        table.notice(entity)
      },
    })
  }

  const Fluid = define('Fluid', { time }, table.fluids, DEFAULT_FLUID, checkFluid)
  defineRunningState<FluidRunningState>(physics, Fluid, {
    layout: { time: check.finite },
    read: (entity) => ({ time: time[physics.slotOf(entity)] }),
    write(entity, state): void {
      time[physics.slotOf(entity)] = state.time
    },
  })
  return {
    Fluid,
    GravityField: define('GravityField', {}, table.gravities, DEFAULT_GRAVITY_FIELD, checkGravityField),
    Wind: define('Wind', {}, table.winds, DEFAULT_WIND, checkWind),
  }
}
