import { isSleeping, type Shape } from '@bitphys/core'
import { box } from '../context.js'
import type { JointRig } from './joint-rig.js'

export type Course = 'wall' | 'steps' | 'mesh steps'

const STEPS = 16
const RISE = 0.2
const TREAD = 0.35
/** Metres. The wall is 4 cm thick. */
const WALL_AT = 3
const LINK_MASSES = [1, 2, 6, 12, 6, 2, 1, 0.5]

/** The height of the ground. The steps go down from x = 0. */
function groundAt(course: Course, x: number) {
  return course === 'wall' ? 0 : RISE * Math.min(Math.max(STEPS - Math.floor(x / TREAD), 0), STEPS)
}

function stepMesh(): Shape {
  const corners = Array.from({ length: STEPS }, (_, step) => [
    [(step + 1) * TREAD, (STEPS - step) * RISE],
    [(step + 1) * TREAD, (STEPS - step - 1) * RISE],
  ])
  const profile = [[-40, STEPS * RISE], ...corners.flat(), [100, 0]]
  const vertices = profile.flatMap(([x, y]) => [x, y, -40, x, y, 40])
  const indices = profile.slice(1).flatMap((_, strip) => [0, 1, 3, 0, 3, 2].map((corner) => 2 * strip + corner))
  return { type: 'mesh', vertices, indices }
}

export function buildCourse({ spawn, ground }: JointRig, course: Course) {
  if (course === 'mesh steps') return void spawn({ shape: stepMesh() })
  ground()
  if (course === 'wall') return void spawn({ shape: box(0.02, 20, 40), position: [WALL_AT + 0.02, 20, 0] })
  for (let step = 0; step < STEPS; step++) {
    const position = [(step + 1) * TREAD - 20, (STEPS - step - 0.5) * RISE, 0]
    spawn({ shape: box(20, RISE / 2, 40), position })
  }
}

/** Throws a chain of light and heavy capsules at `speed`, and follows it until it sleeps, for 8 s at most. */
export function throwChain(rig: JointRig, course: Course, speed: number, random: () => number) {
  const dive = course === 'wall' ? random() * 0.4 : 0.4 + random() * 0.8
  const linearVelocity = [Math.cos(dive), -Math.sin(dive), random() * 0.2].map((part) => part * speed)
  const lean = (random() - 0.5) * 2.6
  const top = [-1 - Math.max(4 * Math.sin(lean), 0), groundAt(course, 0) + 4 * Math.cos(lean) + 1.5, 0]
  const joint = { type: 'coneTwist', limits: [-0.3, 0.5], swingLimits: [0.6, 1.2] } as const
  const body = { linearVelocity, solverIterations: 15, linearDamping: 0.05, angularDamping: 1.9 }
  const { links, joints } = rig.chain(LINK_MASSES.length, top, lean, joint, body)
  for (const [index, mass] of LINK_MASSES.entries()) rig.setBody(links[index], { mass })

  let widest = 0
  let passedThrough = false
  let ticks = 0
  for (; ticks < 480 && !links.every((link) => isSleeping(rig.physics, link)); ticks++) {
    rig.run(1)
    widest = Math.max(widest, rig.gap(joints))
    for (const [x, y] of links.map(rig.position)) {
      passedThrough ||= !(y > groundAt(course, x)) || (course === 'wall' && x > WALL_AT)
    }
  }
  const past = joints
    .map((one) => rig.state(one).angles)
    .map(([twist, y, z]) => Math.max(-0.3 - twist, twist - 0.5, Math.abs(y) - 0.6, Math.abs(z) - 1.2))
  return { links, pastLimit: Math.max(...past), widest, atRest: rig.gap(joints), passedThrough, slept: ticks < 480 }
}
