import {
  addForce,
  addImpulse,
  beforeStep,
  contactSystem,
  getStats,
  isSleeping,
  onFrame,
  onRenderTransforms,
  postPhysicsSystem,
  prePhysicsSystem,
  raycast,
  renderTransformSystem,
  stepSystem,
  teleport,
} from '@bitphys/core'
import { removeEntity } from 'bitecs'
import { expect, test } from 'vitest'
import { box, createContext, expectNear, NO_GRAVITY, onEachBackend, seededRandom, sphere, turn } from '../context.js'
import { FRAME_RATES } from './frames.js'

onEachBackend('the tick', (backend) => {
  test.each(Object.keys(FRAME_RATES))('steady motion is drawn advancing v·dt on every frame at %s', async (rate) => {
    const { physics, spawn, drawn, RenderTransform } = await createContext(backend, NO_GRAVITY)
    const body = { linearVelocity: [3, 0, -1], angularVelocity: [0, 4, 0], angularDamping: 0 }
    const ball = spawn({ shape: sphere(), body })
    const angle = () => 2 * Math.atan2(RenderTransform.rotationY[ball], RenderTransform.rotationW[ball])
    const nextFrame = FRAME_RATES[rate]()
    physics.update(0.04)
    for (let frame = 0; frame < 200; frame++) {
      const [x, , z] = drawn(ball)
      const angleBefore = angle()
      const seconds = nextFrame()
      physics.update(seconds)
      expectNear(drawn(ball), [x + 3 * seconds, 0, z - seconds], 1e-4)
      expectNear(Math.sin(angle() - angleBefore), Math.sin(4 * seconds), 1e-4)
    }
  })

  test('the same calls on each tick give the same bits at any frame rate', async () => {
    const outcomes = []
    for (const frames of Object.values(FRAME_RATES)) {
      const context = await createContext(backend)
      const { physics, world, spawn, Transform } = context
      const random = seededRandom(3)
      context.ground()
      const bodies: number[] = []
      const log = context.listen()
      physics.onTick((_, tick) => {
        if (tick % 4 === 0) bodies.push(spawn({ shape: box(0.2), position: [random(), 3, random()], body: {} }))
        if (tick % 9 === 8) addForce(physics, bodies[0], [900, 0, 0])
        const hit = raycast(physics, { origin: [0.5, 9, 0.5], direction: [0, -1, 0] })
        if (hit && bodies.includes(hit.body)) addImpulse(physics, hit.body, [0, -9, 0], hit.point)
      })
      physics.addContactListener({
        added(contact) {
          if (contact.impulse > 300 && bodies.includes(contact.other)) Transform.positionX[contact.other] += 0.5
        },
      })
      let state: unknown
      physics.afterTick((_, tick) => {
        if (tick % 25 === 24) removeEntity(world, bodies.splice(1, 1)[0])
        if (tick === 150) state = [bodies.map((body) => [context.position(body), context.spin(body)]), [...log.events]]
      })
      for (const nextFrame = frames(); !state; ) physics.update(nextFrame())
      outcomes.push(JSON.stringify(state))
    }
    expect(new Set(outcomes).size).toBe(1)
  })

  test('144 frames of 1/144 s are 60 ticks, and a long frame counts as maxFrameTime', async () => {
    const { physics } = await createContext(backend)
    const ticks: number[] = []
    physics.onTick((_, tick) => ticks.push(tick))
    for (let frame = 0; frame < 144; frame++) physics.update(1 / 144)
    expect(ticks).toEqual(Array.from({ length: 60 }, (_, tick) => tick))
    physics.update(10)
    expect(getStats(physics).ticks).toBe(6)
    physics.update(0)
    expect(ticks.length).toBe(66)
    physics.update(0.25 / 60)
    expectNear(physics.alpha, 0.25, 1e-6)
  })

  test('phases run in order, from update and from a scheduler of the game', async () => {
    const results = []
    for (const isOwn of [false, true]) {
      const { physics, spawn, ground, drawn, position } = await createContext(backend)
      ground()
      const crate = spawn({ shape: box(), position: [0, 0.5, 0], body: { linearVelocity: [1, 0, 0] } })
      const calls: string[] = []
      onFrame(physics, () => calls.push('frame'))
      physics.onTick(() => calls.push('onTick'))
      beforeStep(physics, () => calls.push('beforeStep'))
      physics.addContactListener({ added: () => calls.push('added') })
      physics.afterTick(() => calls.push('afterTick'))
      onRenderTransforms(physics, () => calls.push('drawn'))
      for (let tick = 0; tick < 3; tick++) {
        addForce(physics, crate, [0, 0, 9000])
        if (!isOwn) physics.tick()
        else
          for (const phase of [prePhysicsSystem, stepSystem, postPhysicsSystem, contactSystem, renderTransformSystem])
            phase(physics)
      }
      expect(calls.slice(0, 6)).toEqual(['frame', 'onTick', 'beforeStep', 'added', 'afterTick', 'drawn'])
      renderTransformSystem(physics, 1)
      expectNear(drawn(crate), position(crate), 1e-6)
      results.push(position(crate))
      expect(() => stepSystem(physics)).toThrow(/prePhysicsSystem was to come next/)
    }
    expect(results[1]).toEqual(results[0])
  })

  test('a force lasts the tick of onTick, or the tick after afterTick', async () => {
    const { physics, spawn, run, velocity } = await createContext(backend, NO_GRAVITY)
    const ball = spawn({ shape: sphere(), body: { mass: 2 } })
    physics.onTick((_, tick) => tick === 0 && addForce(physics, ball, [120, 0, 0]))
    physics.afterTick((_, tick) => tick === 0 && addForce(physics, ball, [0, 120, 0]))
    run(1)
    expectNear(velocity(ball), [1, 0, 0], 1e-5)
    run(3)
    expectNear(velocity(ball), [1, 1, 0], 1e-5)
  })

  test.each(Object.keys(FRAME_RATES))('a force between frames is delivered in full at %s', async (rate) => {
    const { physics, spawn, run, velocity } = await createContext(backend, { ...NO_GRAVITY, substeps: 2 })
    const ball = spawn({ shape: sphere(), body: { mass: 2 } })
    const nextFrame = FRAME_RATES[rate]()
    let elapsed = 0
    for (let frame = 0; frame < 37; frame++) {
      const seconds = nextFrame()
      addForce(physics, ball, [10, 0, 0])
      physics.update(seconds)
      elapsed += seconds
    }
    run(3)
    expectNear(velocity(ball), [5 * elapsed, 0, 0], 1e-4)
  })

  test('writing a Transform or teleporting moves a body at once, with its velocity and nothing drawn between', async () => {
    const { physics, spawn, drawn, velocity, rotation, Transform } = await createContext(backend, NO_GRAVITY)
    const ball = spawn({ shape: sphere(), body: { linearVelocity: [6, 0, 0] } })
    const wall = spawn({ shape: box(), position: [0, 0, 9] })
    physics.update(1.25 / 60)
    Transform.positionY[ball] = 30
    Transform.positionY[wall] = 7
    physics.update(0.25 / 60)
    expect([drawn(ball)[1], drawn(wall)[1]]).toEqual([30, 7])
    const stop = physics.onTick(() => teleport(physics, ball, { position: [0, -50, 0], rotation: turn([0, 1, 0], 1) }))
    physics.update(1 / 60)
    stop()
    expectNear(drawn(ball), [0.05, -50, 0], 1e-5)
    expectNear(rotation(ball), turn([0, 1, 0], 1), 1e-6)
    expectNear(velocity(ball), [6, 0, 0], 1e-6)
  })

  test('turning a body on every frame leaves its position interpolated', async () => {
    const { physics, spawn, drawn, Transform } = await createContext(backend, NO_GRAVITY)
    const ball = spawn({ shape: sphere(), body: { linearVelocity: [3, 0, 0] } })
    physics.update(0.04)
    for (let frame = 1; frame < 20; frame++) {
      const [x] = drawn(ball)
      Transform.rotationY[ball] = frame / 40
      physics.update(1 / 144)
      expectNear(drawn(ball)[0], x + 3 / 144, 1e-4)
    }
  })

  test('an entity without a body is interpolated when moved in a tick, and drawn as written between frames', async () => {
    const { physics, spawn, drawn, Transform } = await createContext(backend)
    const [early, late, free] = [spawn(), spawn(), spawn()]
    physics.update(0)
    physics.onTick(() => Transform.positionX[early]++)
    physics.afterTick(() => Transform.positionX[late]++)
    Transform.positionX[free] = 5
    physics.update(2.25 / 60)
    expectNear([drawn(early)[0], drawn(late)[0], drawn(free)[0]], [1.25, 1.25, 5], 1e-5)
  })

  test('only what moved is drawn again', async () => {
    const { physics, spawn, ground, run } = await createContext(backend)
    ground()
    spawn({ shape: box(), position: [0, 0.5, 0], body: {} })
    const drifter = spawn({
      shape: sphere(),
      position: [9, 9, 9],
      body: { gravityScale: 0, linearVelocity: [1, 0, 0] },
    })
    let written: number[] = []
    onRenderTransforms(physics, (entities, count) => {
      written = [...entities.subarray(0, count)]
    })
    run(90)
    expect(written).toEqual([drifter])
  })

  test('configure changes the tick rate, and new gravity wakes every body', async () => {
    const { physics, spawn, ground, run, velocity } = await createContext(backend)
    ground()
    const crate = spawn({ shape: box(), position: [0, 0.5, 0], body: {} })
    run(90)
    physics.configure({ gravity: [0, -9.81, 0], tickRate: 100 })
    expect(isSleeping(physics, crate)).toBe(true)
    physics.configure({ gravity: [0, 4, 0] })
    for (let frame = 0; frame < 10; frame++) physics.update(0.05)
    expect(getStats(physics).ticks).toBe(5)
    expectNear(velocity(crate), [0, 2, 0], 0.01)
  })

  test('removing a system is harmless at any time', async () => {
    const { physics, run } = await createContext(backend)
    const calls: string[] = []
    const stopFirst = physics.onTick(() => {
      calls.push('first')
      stopFirst()
      stopSecond()
    })
    const stopSecond = physics.onTick(() => calls.push('second'))
    run(2)
    physics.dispose()
    stopFirst()
    expect(calls).toEqual(['first'])
  })
})
