import type { ColliderSettings } from '@bitphys/core'
import { addComponent } from 'bitecs'
import { expect, test } from 'vitest'
import { box, createContext, expectNear, NO_GRAVITY, onEachBackend, sphere } from '../context.js'
import { gridMesh } from '../shapes/surfaces.js'

type Rule = NonNullable<ColliderSettings['frictionCombine']> | null

/** Of two rules, the later one counts. */
const RULES: Rule[] = [null, 'average', 'min', 'multiply', 'max']
const PAIRS = RULES.flatMap((first) => RULES.map((second) => [first, second]))

/** The values of the two colliders, and what each rule makes of them. */
const LOW = 0.3
const HIGH = 0.8
const COMBINED = { average: 0.55, min: 0.3, multiply: 0.24, max: 0.8 }

function combined([first, second]: Rule[], usual: number) {
  const rule = RULES[Math.max(RULES.indexOf(first), RULES.indexOf(second))]
  return rule ? COMBINED[rule] : usual
}

const frictionOf = (rules: Rule[]) => combined(rules, Math.sqrt(LOW * HIGH))
const restitutionOf = (rules: Rule[]) => combined(rules, HIGH)

/** Metres in which 4 m/s stops. Ticks make it half a tick's travel less than v² / 2μg. */
const slideLength = (friction: number) => 16 / (2 * friction * 9.81) - 4 / 120

onEachBackend('combine rules', (backend) => {
  test.each(['box', 'mesh'])('each pair of friction rules gives its sliding distance on a %s', async (floor) => {
    const { spawn, run, position } = await createContext(backend)
    const crates = PAIRS.map((rules, lane) => {
      const collider = { friction: HIGH, frictionCombine: rules[0], restitutionCombine: 'max' as const }
      if (floor === 'box') spawn({ shape: box(5, 0.5, 5), position: [0, -0.5, lane * 11], collider })
      else spawn({ shape: gridMesh(2, 5), position: [0, 0, lane * 11], collider })
      return spawn({
        shape: box(0.3, 0.1, 0.3),
        position: [0, 0.1, lane * 11],
        collider: { friction: LOW, frictionCombine: rules[1] },
        body: { mass: 1 + lane, linearVelocity: [4, 0, 0] },
      })
    })
    run(120)
    const shares = crates.map((crate, lane) => position(crate)[0] / slideLength(frictionOf(PAIRS[lane])))
    expectNear(shares, new Array(PAIRS.length).fill(1), 0.03)
  })

  test.each([4, 150])('each pair of restitution rules gives its rebound and impulse at %i m/s', async (speed) => {
    const { spawn, run, velocity, listen } = await createContext(backend, NO_GRAVITY)
    const shots = PAIRS.map((rules, lane) => {
      const wall = { restitution: LOW, restitutionCombine: rules[0], frictionCombine: 'max' as const }
      spawn({ shape: box(0.05, 0.5, 0.5), position: [0, 0, lane * 2], collider: wall })
      const ball = spawn({
        shape: sphere(0.1),
        position: [-0.5 - lane * 0.013, 0, lane * 2],
        collider: { restitution: HIGH, restitutionCombine: rules[1] },
        body: { mass: 2, linearVelocity: [speed, 0, 0] },
      })
      return { ball, log: listen({ entity: ball }), restitution: restitutionOf(rules) }
    })
    run(20)
    for (const { ball, log, restitution } of shots) {
      expectNear(-velocity(ball)[0] / speed, restitution, 0.01)
      expect(log.strikes()).toHaveLength(1)
      expectNear(log.strikes()[0].impulse / (2 * speed), 1 + restitution, 0.02)
    }
  })

  test.each([3, 100])(
    'a glancing hit at %i m/s loses the speed that its pair of friction rules takes',
    async (speed) => {
      const { spawn, run, velocity } = await createContext(backend, NO_GRAVITY)
      const pucks = PAIRS.map((rules, lane) => {
        const collider = { friction: HIGH, frictionCombine: rules[0] }
        spawn({ shape: box(20, 0.05, 0.5), position: [0, -0.05, lane * 2], collider })
        return spawn({
          shape: sphere(0.1),
          position: [0, 0.4 + lane * 0.007, lane * 2],
          collider: { friction: LOW, frictionCombine: rules[1] },
          body: { linearVelocity: [speed, -speed, 0], lockRotation: [true, true, true] },
        })
      })
      run(15)
      expectNear(
        pucks.map((puck) => 1 - velocity(puck)[0] / speed),
        PAIRS.map(frictionOf),
        0.02,
      )
    },
  )

  test('two moving bodies follow the rule of either', async () => {
    const { spawn, run, velocity } = await createContext(backend, NO_GRAVITY)
    const struck = PAIRS.map((rules, lane) => {
      const collider = { restitution: LOW, restitutionCombine: rules[0] }
      spawn({ shape: sphere(), position: [-1.2, 0, lane * 2], collider, body: { linearVelocity: [2, 0, 0] } })
      const other = { restitution: HIGH, restitutionCombine: rules[1] }
      return spawn({ shape: sphere(), position: [0, 0, lane * 2], collider: other, body: {} })
    })
    run(20)
    expectNear(
      struck.map((ball) => velocity(ball)[0] - 1),
      PAIRS.map(restitutionOf),
      0.01,
    )
  })

  test('a pair that already touches obeys a new rule', async () => {
    const { world, Collider, spawn, ground, run, velocity } = await createContext(backend)
    const floor = ground({ friction: 0.5 })
    const body = { linearVelocity: [5, 0, 0] }
    const crate = spawn({ shape: box(), position: [0, 0.5, 0], collider: { friction: 0 }, body })
    run(10)
    expectNear(velocity(crate)[0], 5, 0.01)
    addComponent(world, floor, Collider.with({ frictionCombine: 'max' }))
    run(30)
    expectNear(velocity(crate)[0], 5 - (0.5 * 9.81) / 2, 0.1)
  })
})
