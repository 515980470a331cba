import { ammoBackend } from '@bitphys/ammo-backend'
import { joltBackend } from '@bitphys/jolt-backend'
import { interleave, percentile, type Timing } from '../harness.js'
import { bareAmmo, usualAmmo } from './ammo.js'
import type { Contestant } from './contestant.js'
import { bareJolt, usualJolt } from './jolt.js'
import { ours } from './ours.js'
import { rapier } from './rapier.js'
import { SCENES, type ScenePlan } from './scenes.js'

const CONTESTANTS = {
  'bitphys Jolt': (plan) => ours(plan, joltBackend()),
  'bitphys Jolt, ccd on': (plan) => ours(plan, joltBackend(), true),
  'bitphys Jolt, 2 threads': (plan) => ours(plan, joltBackend({ threads: 2 })),
  'bare Jolt': bareJolt,
  'usual Jolt': usualJolt,
  'bitphys ammo': (plan) => ours(plan, ammoBackend()),
  'bitphys ammo, ccd on': (plan) => ours(plan, ammoBackend(), true),
  'bare ammo': bareAmmo,
  'usual ammo': usualAmmo,
  Rapier: (plan) => rapier(plan, false),
  'Rapier SIMD': (plan) => rapier(plan, true),
} satisfies Record<string, (plan: ScenePlan) => Promise<Contestant>>

export type Name = keyof typeof CONTESTANTS

export interface Result extends Timing {
  name: Name
  /** What the process grew by to load it, build the scene and warm up; 0 where that cannot be told. */
  bytes: number
  /** Of the bodies at the end, in metres. */
  meanHeight: number
  lowHeight: number
}

export interface RaceOptions {
  turns: number
  /** Only the contestants whose name matches. */
  only?: RegExp
  measureMemory?: () => number
}

function isName(name: string): name is Name {
  return name in CONTESTANTS
}

/** Runs one scene in every way, taking turns. */
export async function race(
  scene: string,
  { turns, only = /./, measureMemory = () => 0 }: RaceOptions,
): Promise<Result[]> {
  const plan = SCENES[scene]()
  const names = Object.keys(CONTESTANTS).filter(isName)
  const entrants: { name: Name; contestant: Contestant; bytes: number }[] = []
  for (const name of names.filter((name) => only.test(name) && !(plan.usesDefaults && name.endsWith('ccd on')))) {
    const before = measureMemory()
    const contestant = await CONTESTANTS[name](plan)
    for (let frame = 0; frame < plan.warmUp; frame++) contestant.frame()
    // The published SIMD build starts 16 idle workers, which would be most of its figure.
    entrants.push({ name, contestant, bytes: name === 'bare Jolt' ? 0 : measureMemory() - before })
  }
  const runners = entrants.map(({ contestant }) => contestant.frame)
  // Loading a contestant makes V8 drop the optimised code of those before it.
  const timings = interleave(runners, { warmUp: 20, turns, framesPerTurn: 10 })
  return entrants.map(({ name, contestant, bytes }, index) => {
    const heights = contestant.heights()
    contestant.dispose?.()
    const meanHeight = heights.reduce((sum, height) => sum + height) / heights.length
    return { name, ...timings[index], bytes, meanHeight, lowHeight: percentile(heights, 0.01) }
  })
}
