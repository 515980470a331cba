import type { Work } from '../base/work.js'
import { type CheckedShape, checkArraysOf, checkShape } from '../geometry/shapes/check-shape.js'
import type { ShapeInput } from '../geometry/shapes/shape.js'
import { keepInKernel } from '../geometry/trees/kernel-shapes.js'
import type { Simulation } from '../tick/simulation.js'
import { now } from '../tick/stats.js'
import { type Physics, simulationOf } from './physics.js'

declare function setTimeout(callback: (value: unknown) => void): unknown

/** No step begins later than this after a pause. It leaves room for the last step, and for the garbage collector. */
const SECONDS_AT_A_TIME = 0.0015

function* prepareChecked(simulation: Simulation, { form }: CheckedShape): Work {
  if (form.type === 'compound') for (const child of form.children) yield* prepareChecked(simulation, child.shape)
  if (form.type === 'mesh' || form.type === 'heightfield') yield* keepInKernel(form.source.data)
  if (form.type === 'mesh') yield* simulation.link.engine.prepareMesh?.(form.source.data) ?? []
}

function* prepare(simulation: Simulation, shape: ShapeInput): Work {
  yield* checkArraysOf(shape, 'prepareShape: shape')
  yield* prepareChecked(simulation, checkShape(shape, 'prepareShape: shape'))
}

/**
 * Checks a shape and builds the trees of its meshes, a few milliseconds at a time, so that adding a collider with the same
 * arrays later takes little. It changes no result. What it has built is kept for as long as those arrays are.
 */
export async function prepareShape(physics: Physics, shape: ShapeInput): Promise<void> {
  const simulation = simulationOf(physics)
  let start = now()
  for (const _step of prepare(simulation, shape)) {
    if (now() - start < SECONDS_AT_A_TIME) continue
    await new Promise((resolve) => setTimeout(resolve))
    simulation.assertLive()
    start = now()
  }
}
