import { expect, test } from 'vitest'
import { box, createContext, expectNear, NO_GRAVITY, onEachBackend, sphere } from '../context.js'

const PHASES = Array.from({ length: 12 }, (_, phase) => phase / 12)

onEachBackend('strikes', (backend) => {
  test('10 kg landing flat at 5 m/s strikes once with an impulse of 50, at every phase, and then rests', async () => {
    const { spawn, ground, run, listen } = await createContext(backend)
    ground()
    const logs = PHASES.map((phase, index) => {
      const position = [index * 2, 0.5 + (phase * 5) / 60, 0]
      return listen({ entity: spawn({ shape: box(), position, body: { mass: 10, linearVelocity: [0, -5, 0] } }) })
    })
    run(120)
    for (const log of logs) {
      expect(log.story()).toBe('added')
      expect(log.strikes()).toHaveLength(1)
      const [strike] = log.strikes()
      expectNear(strike.impulse, 50, 2.5)
      expectNear(strike.normal, [0, 1, 0], 0.001)
      expect(log.events.at(-1)).toMatchObject({ type: 'persisted', impulse: 0 })
    }
  })

  test('a body set down at rest strikes nothing', async () => {
    const { spawn, ground, run, listen } = await createContext(backend)
    ground()
    const log = listen({ entity: spawn({ shape: box(), position: [0, 0.5, 0], body: { mass: 1000 } }) })
    run(120)
    expect(log.story()).toBe('added')
    expect(log.strikes()).toEqual([])
  })

  test('two balls that meet head-on report the momentum that they exchange', async () => {
    const { spawn, run, listen, velocity } = await createContext(backend, NO_GRAVITY)
    const collider = { restitution: 0.5 }
    const light = spawn({ shape: sphere(), collider, body: { mass: 2, linearVelocity: [4, 0, 0] } })
    spawn({ shape: sphere(), collider, position: [2.03, 0, 0], body: { mass: 6, linearVelocity: [-2, 0, 0] } })
    const log = listen({ entity: light })
    run(30)
    // (1 + 0.5) × 1.5 kg × 6 m/s.
    expect(log.strikes()).toHaveLength(1)
    expectNear(log.strikes()[0].impulse, 13.5, 0.135)
    expectNear(velocity(light), [4 - 13.5 / 2, 0, 0], 0.07)
    expect(log.story()).toBe('added removed')
  })

  test('a ball that rolls for 500 ticks has one contact throughout', async () => {
    const { spawn, ground, run, listen, position } = await createContext(backend)
    ground()
    const rolling = { linearVelocity: [3, 0, 0], angularVelocity: [0, 0, -6], angularDamping: 0 }
    const ball = spawn({ shape: sphere(), position: [0, 0.5, 0], body: rolling })
    const log = listen({ entity: ball })
    run(500)
    expect(log.story()).toBe('added')
    expect(log.of('persisted')).toHaveLength(499)
    expect(log.strikes()).toEqual([])
    expectNear(position(ball), [25, 0.5, 0], 0.25)
  })
})
