import { afterTargets, isSleeping, teleport } from '@bitphys/core'
import { addComponent } from 'bitecs'
import { describe, expect, test } from 'vitest'
import { box, capsule, createContext, expectNear, NO_GRAVITY, onEachBackend, sphere, turn } from '../context.js'
import { FRAME_RATES } from '../tick/frames.js'

const KINEMATIC = { motion: 'kinematic' } as const
const Y = [0, 1, 0]
const PHASES = 100

const RATES = ['30 fps', '60 fps', '144 fps', 'uneven'].flatMap((frames) =>
  [60, 180].map((tickRate) => ({ frames, tickRate })),
)

/** Runs frames for `seconds`. Before each, `pose` gets the time at which it ends; after each, `look` is called. */
function play(
  physics,
  nextFrame: () => number,
  seconds: number,
  pose: (time: number) => void,
  look = (_time: number) => {},
) {
  for (let time = 0; time < seconds; ) {
    const frame = nextFrame()
    time += frame
    pose(time)
    physics.update(frame)
    look(time)
  }
}

function setYaw({ Transform }, entity: number, angle: number) {
  Transform.rotationY[entity] = Math.sin(angle / 2)
  Transform.rotationW[entity] = Math.cos(angle / 2)
}

onEachBackend('kinematic bodies', (backend) => {
  test.each([
    [0.02, 3],
    [0.05, 9],
    [0.3, 40],
  ])('among many plates, the few balls of %d m in their way are hit at %d m/s', async (radius, speed) => {
    const { spawn, run, position, Rigidbody } = await createContext(backend, NO_GRAVITY)
    const plates = Array.from({ length: 30 }, (_, lane) =>
      spawn({ shape: box(0.005, 1, 1), position: [0, 0, 3 * lane], body: KINEMATIC }),
    )
    const balls = Array.from({ length: 10 }, (_, lane) =>
      spawn({ shape: sphere(radius), position: [(speed * (3 + lane / 10)) / 60, 0, 3 * lane], body: {} }),
    )
    run(60)
    for (const plate of plates) Rigidbody.linearVelocityX[plate] = speed
    for (let tick = 0; tick < 8; tick++) {
      run(1)
      for (const ball of balls) expect(position(ball)[0] - position(plates[0])[0]).toBeGreaterThan(radius - 0.011)
    }
  })

  describe.each(RATES)('at $frames and $tickRate ticks', ({ frames, tickRate }) => {
    test('a paddle at 30 m/s hits a resting ball at every phase', async () => {
      const { physics, spawn, velocity, position, listen, Transform } = await createContext(backend, {
        ...NO_GRAVITY,
        tickRate,
      })
      const lanes = Array.from({ length: PHASES }, (_, lane) => ({
        paddle: spawn({ shape: box(0.05, 0.5, 0.5), position: [0, 0, 3 * lane], body: KINEMATIC }),
        ball: spawn({
          shape: sphere(0.1),
          position: [2 + lane / PHASES, 0, 3 * lane],
          collider: { restitution: lane % 2 ? 0.5 : 0 },
          body: {},
        }),
      }))
      const nextFrame = FRAME_RATES[frames]()
      play(physics, nextFrame, 0.6, () => {})
      const log = listen()
      play(physics, nextFrame, 0.2, (time) => {
        for (const { paddle } of lanes) Transform.positionX[paddle] = 30 * time
      })
      for (const [lane, { paddle, ball }] of lanes.entries()) {
        const wanted = lane % 2 ? 45 : 30
        expectNear(velocity(ball), [wanted, 0, 0], wanted * 0.1)
        expect(position(ball)[0]).toBeGreaterThan(position(paddle)[0] - 30 / tickRate)
      }
      expect([log.of('added').length, log.strikes().length]).toEqual([PHASES, PHASES])
    })

    test('so does the tip of a swinging bat', async () => {
      const context = await createContext(backend, { ...NO_GRAVITY, tickRate })
      const { physics, spawn, velocity } = context
      const lanes = Array.from({ length: PHASES }, (_, lane) => {
        const bat = spawn({ position: [0, 3 * lane, 0], body: KINEMATIC })
        spawn({
          parent: bat,
          shape: lane % 2 ? box(0.05, 0.55, 0.05) : capsule(0.05, 0.55),
          position: [0.55, 0, 0],
          rotation: turn([0, 0, 1], Math.PI / 2),
        })
        const angle = 1.5 + lane / PHASES
        const place = [Math.cos(angle), 3 * lane, -Math.sin(angle)]
        return { bat, ball: spawn({ shape: sphere(0.1), position: place, collider: { restitution: 0.5 }, body: {} }) }
      })
      physics.update(0.05)
      play(physics, FRAME_RATES[frames](), 0.15, (time) => {
        for (const { bat } of lanes) setYaw(context, bat, 30 * time)
      })
      for (const { ball } of lanes) expectNear(Math.hypot(...velocity(ball)), 45, 4.5)
    })

    test('a crate on a platform or a turntable slips only as friction says', async () => {
      const context = await createContext(backend, { tickRate })
      const { physics, spawn, position, drawn, Transform } = context
      const decks = [0, 30, 60].map((z) => spawn({ shape: box(8, 0.5, 8), position: [0, -0.5, z], body: KINEMATIC }))
      const [gentle, jerked, turned] = [0, 30, 60].map((z) =>
        spawn({ shape: box(0.25), position: [2, 0.25, z], body: {} }),
      )
      physics.update(0.1)
      let angle = 0
      play(physics, FRAME_RATES[frames](), 3, (time) => {
        // 1 m/s² is within the grip of 4.9 m/s². A start at 3 m/s is not, and slips v² / 2μg.
        Transform.positionX[decks[0]] = time ** 2 / 2
        Transform.positionX[decks[1]] = 3 * time
        angle = time ** 2 / 10
        setYaw(context, decks[2], angle)
      })
      expectNear(drawn(gentle)[0] - drawn(decks[0])[0], 2, 0.01)
      expectNear(drawn(jerked)[0] - drawn(decks[1])[0], 2 - 9 / 9.81, 0.05)
      physics.tick()
      expectNear(position(turned), [2 * Math.cos(angle), 0.25, 60 - 2 * Math.sin(angle)], 0.03)
    })

    test.each([2, -2])('a crate is drawn on the deck of a lift at %d m/s', async (speed) => {
      const { physics, spawn, drawn, Transform } = await createContext(backend, { tickRate })
      const lift = spawn({ shape: box(2, 0.1, 2), position: [0, -0.1, 0], body: KINEMATIC })
      const crate = spawn({ shape: box(0.25), position: [0, 0.25, 0], body: {} })
      physics.update(0.1)
      let last = { time: 0, height: 0 }
      const pose = (time: number) => Object.assign(Transform.positionY, { [lift]: speed * time - 0.1 })
      play(physics, FRAME_RATES[frames](), 3, pose, (time) => {
        const height = drawn(lift)[1]
        // Going down, the crate first has to catch up.
        if (time > 1) expectNear(drawn(crate)[1] - height, 0.35, 0.005)
        if (time > 0.1) expectNear(height - last.height, speed * (time - last.time), 1e-4)
        last = { time, height }
      })
    })

    test('a platform stops on its target, its riders sleep, and they ride again at 2 cm/s', async () => {
      const { physics, spawn, position, drawn, velocity, Transform } = await createContext(backend, { tickRate })
      const deck = spawn({ shape: box(2, 0.5, 2), position: [0, -0.5, 0], body: KINEMATIC })
      const riders = [0.25, 0.75].map((y) => spawn({ shape: box(0.25), position: [0, y, 0], body: {} }))
      const nextFrame = FRAME_RATES[frames]()
      physics.update(0.1)
      play(physics, nextFrame, 0.5, (time) => Object.assign(Transform.positionX, { [deck]: 0.3 * time }))
      const target = Transform.positionX[deck]
      play(physics, nextFrame, 2, () => {})
      expect([drawn(deck)[0], ...velocity(deck)]).toEqual([target, 0, 0, 0])
      expect([deck, ...riders].map((entity) => isSleeping(physics, entity))).toEqual([true, true, true])

      const offsets = () => riders.map((rider) => position(rider)[0] - position(deck)[0])
      const before = offsets()
      play(physics, nextFrame, 3, (time) => Object.assign(Transform.positionX, { [deck]: target + 0.02 * time }))
      expectNear(offsets(), before, 0.003)
    })
  })

  test('a target is reached by the end of this tick, of the next, or of the next frame', async () => {
    const { physics, spawn, run, velocity, Transform } = await createContext(backend)
    const bodies = [0, 3, 6].map((z) => spawn({ shape: box(), position: [0, 0, z], body: KINEMATIC }))
    run(1)
    const speeds = []
    physics.onTick((_, tick) => tick === 1 && Transform.positionX[bodies[0]]++)
    physics.afterTick((_, tick) => {
      speeds.push(bodies.map((body) => Math.round(velocity(body)[0])))
      if (tick === 3) Transform.positionX[bodies[1]]++
    })
    Transform.positionX[bodies[2]]++
    physics.update(3 / 60)
    physics.update(2 / 60)
    expect(speeds).toEqual([
      [60, 0, 20],
      [0, 0, 20],
      [0, 0, 20],
      [0, 60, 0],
      [0, 0, 0],
    ])
  })

  test('a velocity drives a body until its Transform is written', async () => {
    const { world, spawn, run, position, rotation, Transform, Rigidbody } = await createContext(backend)
    const deck = spawn({ shape: box(), body: KINEMATIC })
    run(1)
    Rigidbody.linearVelocityX[deck] = 2
    Rigidbody.angularVelocityY[deck] = 1
    run(60)
    expectNear([Transform.positionX[deck], ...rotation(deck)], [2, ...turn(Y, 1)], 1e-5)
    Transform.positionX[deck] = 3
    run(60)
    expectNear([position(deck)[0], Rigidbody.linearVelocityX[deck], ...rotation(deck)], [3, 0, ...turn(Y, 2)], 1e-5)

    const faller = spawn({ shape: box(), position: [9, 0, 0], body: {} })
    run(60)
    addComponent(world, faller, Rigidbody.with(KINEMATIC))
    run(60)
    expectNear([position(faller)[1], Rigidbody.linearVelocityY[faller]], [-4.987, 0], 1e-3)
  })

  test.each(['posed', 'driven', 'dynamic'])('a kinematic child of a %s parent carries its rider', async (kind) => {
    const { physics, spawn, position, velocity, Transform } = await createContext(backend)
    const linearVelocity = [1, 0, 0]
    const body = {
      posed: undefined,
      driven: { ...KINEMATIC, linearVelocity },
      dynamic: { gravityScale: 0, linearVelocity },
    }[kind]
    const parent = spawn({ body })
    const deck = spawn({ parent: spawn({ parent }), shape: box(2, 0.5, 2), position: [0, -0.5, 0], body: KINEMATIC })
    const crate = spawn({ shape: box(0.25), position: [0, 0.25, 0], body: { linearVelocity } })
    physics.tick()
    play(
      physics,
      FRAME_RATES['30 fps'](),
      2,
      (time) => kind === 'posed' && Object.assign(Transform.positionX, { [parent]: time }),
    )
    expectNear([velocity(deck)[0], velocity(crate)[0], position(crate)[0] - position(deck)[0]], [1, 1, 0], 0.025)
  })

  test('teleport flings nothing', async () => {
    const { physics, spawn, run, velocity, position } = await createContext(backend, NO_GRAVITY)
    const holder = spawn()
    const paddle = spawn({ parent: holder, shape: box(0.05, 1, 1), body: KINEMATIC })
    const balls = [2, 5.15, 8].map((x) => spawn({ shape: sphere(0.1), position: [x, 0, 0], body: {} }))
    run(2)
    teleport(physics, paddle, { position: [5, 0, 0] })
    run(2)
    teleport(physics, holder, { position: [5, 0, 0] })
    run(2)
    expectNear([position(paddle)[0], ...balls.flatMap(velocity)], [10, ...Array(9).fill(0)], 1e-3)
  })

  test('a standing body that is given a velocity in afterTargets sets off on the next tick', async () => {
    const { physics, spawn, run, position, Rigidbody } = await createContext(backend)
    const door = spawn({ shape: box(), body: { motion: 'kinematic' } })
    afterTargets(
      physics,
      (_, tick) => tick === 4 && addComponent(physics.world, door, Rigidbody.with({ linearVelocity: [1, 0, 0] })),
    )
    run(65)
    expectNear(position(door), [1, 0, 0], 1e-5)
  })
})
