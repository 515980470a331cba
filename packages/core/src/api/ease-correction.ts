import * as check from '../base/checks.js'
import { subtract, vec3 } from '../base/math/vector.js'
import { Easing } from '../state/easing.js'
import { draw } from '../tick/phases.js'
import { originOf } from './origin/origin.js'
import { type Physics, schedulerOf, simulationOf } from './physics.js'

/** How `easeCorrection` draws a correction. */
export interface EaseOptions {
  /** How long the picture takes to reach the corrected poses. */
  seconds: number
  /** Metres. An entity that would be drawn further than this from its pose jumps there instead. Default: no limit. */
  maxDistance?: number
}

const checkOptions = check.settings<EaseOptions>({ seconds: check.nonNegative, maxDistance: check.nonNegative })

/**
 * Runs `correct`, which may restore a snapshot, move entities and replay ticks. `RenderTransform` then stays as it was
 * drawn, and glides to the corrected poses. Call it between frames. It changes nothing that is simulated.
 */
export function easeCorrection(physics: Physics, options: EaseOptions, correct: () => void): void {
  const simulation = simulationOf(physics)
  const { interpolation, entities, transforms, clock, status } = simulation
  const { seconds, maxDistance = Number.MAX_VALUE } = checkOptions(options, 'easeCorrection')
  const duration = check.required(seconds, 'easeCorrection.seconds')
  check.callback(correct, 'easeCorrection: correct')
  const scheduler = schedulerOf(physics)
  const easing =
    interpolation.offsets instanceof Easing ? interpolation.offsets : new Easing(interpolation, entities, clock)
  interpolation.offsets = easing
  if (easing.isCorrecting) {
    correct()
    return
  }

  // A restore takes the clock's alpha back too. A game that draws at an alpha of its own keeps that.
  const ownAlpha = interpolation.alpha - clock.alpha
  scheduler.between('easeCorrection', draw, interpolation.alpha)
  easing.beginCorrection()
  const origin = originOf(simulation)
  try {
    correct()
    if (status.isDisposed) return
    transforms.noticeAll()
    scheduler.draw(Math.min(Math.max(clock.alpha + ownAlpha, 0), 1))
  } finally {
    if (origin !== originOf(simulation)) easing.shift(subtract(vec3(), originOf(simulation), origin))
    easing.endCorrection(duration * clock.tickRate, maxDistance)
  }
  scheduler.draw(interpolation.alpha)
}
