import { type Backend, type FluidSettings, installFields, type PhysicsOptions, type Setter } from '@bitphys/core'
import { addComponent } from 'bitecs'
import { backends, box, createContext, type Spawn } from '../context.js'

export async function createFieldContext(backend: Backend, options?: Partial<PhysicsOptions>) {
  const context = await createContext(backend, options)
  const fields = installFields(context.physics)

  /** A sensor with a field. */
  function volume(field: Setter, { collider, ...rest }: Spawn = { shape: box(500) }) {
    const entity = context.spawn({ ...rest, collider: { sensor: true, ...collider } })
    addComponent(context.world, entity, field)
    return entity
  }

  return {
    ...context,
    ...fields,
    volume,
    /** Water whose surface is at y = 0. */
    sea: (settings?: FluidSettings) =>
      volume(fields.Fluid.with(settings), { shape: box(200, 50, 200), position: [0, -50, 0] }),
    wait: (seconds: number) => context.run(Math.round(seconds * (options?.tickRate ?? 60))),
  }
}

/** Core does this work, so the backends take turns with the cases. With `STRESS`, each takes all. */
export function shareOf<Case>(backend: Backend, cases: readonly Case[]): Case[] {
  return cases.filter((_, index) => process.env.STRESS || backends[index % backends.length] === backend)
}
