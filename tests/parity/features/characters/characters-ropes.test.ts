import { getJointState, type JointSettings, onJointBreak, type PhysicsError } from '@bitphys/core'
import { addComponent, removeEntity } from 'bitecs'
import { expect, it } from 'vitest'
import { box, expectNear, onEachBackend, sphere } from '../../context.js'
import { type CharacterContext, createCharacterContext, measureWander } from './character-context.js'
import { casesFor, onEitherWorld } from './turned-world.js'

const GRAVITY = 9.81
const distance = (a: number[], b: number[]) => Math.hypot(...a.map((value, axis) => value - b[axis]))

/** Ties a character's feet to a point of the world, or of `b`. */
const tie = ({ join }: CharacterContext, a: number, anchorB: number[], length: number, more: JointSettings = {}) =>
  join({ type: 'distance', a, anchorB, limits: [0, length], ...more })

onEitherWorld('a character on a rope', (backend) => {
  it.each(casesFor(backend, [30, 144], [60]))(
    'swings as a pendulum and keeps its energy at %d Hz',
    async (tickRate) => {
      const context = await createCharacterContext(backend, { tickRate })
      const { physics, character, play, position, pace, Character } = context
      const lanes = [
        [1, 1.2, 20],
        [4, 0.1, 80],
        [12, Math.PI / 2, 300],
      ].map(([length, angle, mass], lane) => {
        const top = [0, 0, 3 * lane]
        const walker = character([length * Math.sin(angle), -length * Math.cos(angle), top[2]], { mass })
        return { length, angle, mass, top, walker, rope: tie(context, walker, top, length), most: 0 }
      })
      play(2 * Math.PI * Math.sqrt(4 / GRAVITY), () => {
        for (const lane of lanes) {
          const { length, angle, top, walker, rope } = lane
          expectNear(distance(position(walker), top), length, 1e-4)
          const height = position(walker)[1] + Math.hypot(...pace(walker)) ** 2 / (2 * GRAVITY)
          expectNear(height / length, -Math.cos(angle), 0.01)
          lane.most = Math.max(lane.most, getJointState(physics, rope).force)
        }
      })
      expectNear(position(lanes[1].walker)[0], 4 * Math.sin(0.1), 1e-3)
      for (const { most, mass, angle } of lanes) expectNear(most / (mass * GRAVITY), 3 - 2 * Math.cos(angle), 0.02)
      expect([getJointState(physics, lanes[0].rope).active, Character.swinging[lanes[0].walker]]).toEqual([true, 1])
    },
  )

  it('is caught at its length, hangs still from two, and is reeled in', async () => {
    const context = await createCharacterContext(backend)
    const { physics, world, character, play, position, pace, Joint } = context
    const [caught, slung] = [character([0, 0, 0], { airVelocity: [0, -60, 0] }), character([0, -1, 5])]
    const rope = tie(context, caught, [0, 0, 0], 7)
    const slings = [-3, 3].map((x) => tie(context, slung, [x, 0, 5], 5))
    play(1.5)
    expect(measureWander(context, 0.3, () => [caught, slung].flatMap(position))).toBeLessThan(1e-4)
    expectNear([...position(caught), ...position(slung)], [0, -7, 0, 0, -4, 5], 1e-3)
    expectNear(
      slings.map((each) => getJointState(physics, each).force),
      [490.5, 490.5],
      1,
    )
    addComponent(world, rope, Joint.with({ limits: [0, 1] }))
    play(0.5, () => expect(position(caught)[1]).toBeLessThan(-0.999))
    expectNear([position(caught)[1], pace(caught)[1]], [-1, 0], 1e-3)
  })

  it('pumps a swing by its move, which never lifts it, and lets go without a jolt', async () => {
    const context = await createCharacterContext(backend)
    const { physics, world, character, set, play, position, pace } = context
    const [leaning, pumping] = [0, 3].map((z) => character([0, -4, z], { move: [5, 0, 0] }))
    const ropes = [leaning, pumping].map((walker, lane) => tie(context, walker, [0, 0, 3 * lane], 4))
    for (const walker of [leaning, pumping]) set(walker, { move: [0, 0, 0] })
    physics.tick()
    set(leaning, { move: [5, 0, 0] })
    const highest = [-4, -4]
    play(5, () => {
      set(pumping, { move: [pace(pumping)[0] < 0 ? -5 : 5, 0, 0] })
      for (const [lane, walker] of [leaning, pumping].entries())
        highest[lane] = Math.max(highest[lane], position(walker)[1])
    })
    expectNear(highest[0], -4 * Math.cos(2 * Math.atan(3 / GRAVITY)), 0.02)
    expect(highest[1]).toBeGreaterThan(-2)
    while (Math.abs(pace(pumping)[0]) < 6) physics.tick()
    set(pumping, { move: [5 * Math.sign(pace(pumping)[0]), 0, 0] })
    const [before] = pace(pumping)
    removeEntity(world, ropes[1])
    play(0.2)
    expectNear(pace(pumping)[0], before, 0.3)
  })

  it('walks no further than it reaches, is dragged and then lifted, and meets what it is tied to', async () => {
    const context = await createCharacterContext(backend)
    const { ground, spawn, character, play, position, isGrounded, logEvents } = context
    const floor = ground()
    const crane = spawn({ position: [0, 3, 20], body: { motion: 'kinematic', linearVelocity: [0, 2, 0] } })
    const [leashed, hoisted] = [character([0, 0, 0], { move: [3, 0, 4] }), character([4, 0, 20])]
    tie(context, leashed, [0, 4, 0], 5, { b: floor })
    context.join({ type: 'distance', a: crane, b: hoisted, limits: [0, 5] })
    const story = logEvents(leashed)
    play(0.5)
    expectNear([...position(hoisted), +isGrounded(hoisted)], [3, 0, 20, 1], 1e-3)
    play(1.5, () => expect(distance(position(hoisted), position(crane))).toBeLessThan(5.01))
    expect(position(hoisted)[1]).toBeGreaterThan(1.99)
    expectNear(position(leashed), [1.8, 0, 2.4], 1e-3)
    expect(story).toEqual([])
  })

  it('breaks a rope that is too weak, which slows it by no more than it can bear', async () => {
    const context = await createCharacterContext(backend)
    const { physics, character, play, position, pace } = context
    const walkers = [character([0, -2, 0]), character([0, -1, 3], { airVelocity: [0, -10, 0] })]
    const ropes = walkers.map((walker, lane) => tie(context, walker, [0, 0, 3 * lane], 2, { breakForce: 900 }))
    const broken: number[] = []
    onJointBreak(physics, ({ joint }) => broken.push(joint))
    play(0.5)
    expect(broken).toEqual([ropes[1]])
    expectNear([position(walkers[0])[1], pace(walkers[1])[1]], [-2, -10 - GRAVITY / 2 + 900 / 80 / 60], 1e-3)
    expect(ropes.map((rope) => getJointState(physics, rope).active)).toEqual([true, false])
  })
})

onEachBackend('a character that is joined to a dynamic body', (backend) => {
  it('hangs from a lever by its weight, and from a chain', async () => {
    const context = await createCharacterContext(backend)
    const { physics, spawn, join, character, play, position } = context
    const lever = spawn({ shape: box(1, 0.05, 0.05), body: { mass: 20 } })
    const hinge = join({ type: 'hinge', a: lever, axis: [0, 0, 1], limits: [-0.5, 0.5] })
    const hangers = [character([1, -3, 0]), character([0, -5, 5])]
    tie(context, hangers[0], [1, 0, 0], 3, { b: lever })
    let last: number | null = null
    for (let link = 0; link < 4; link++) {
      const a = spawn({ shape: box(0.03, 0.2, 0.03), position: [0, -0.25 - link / 2, 5], body: { mass: 2 } })
      join({ type: 'point', a, b: last, anchor: [0, -link / 2, 5] })
      last = a
    }
    tie(context, hangers[1], [0, -2, 5], 3, { b: last })
    context.set(hangers[1], { airVelocity: [2, 0, 0] })
    let [left, load] = [0, 0]
    play(4, () => {
      expectNear(distance(position(hangers[1]), [0, 0, 5]), 5, 0.05)
      left = Math.min(left, position(hangers[1])[0])
    })
    play(1, () => (load += getJointState(physics, hinge).force / 60))
    expectNear([getJointState(physics, hinge).angle, load / (100 * GRAVITY)], [-0.5, 1], 0.02)
    expect(left).toBeLessThan(-0.7)
    expect(left).toBeGreaterThan(-1.5)
  })

  it('shares its momentum with a heavy one, and holds one that hangs below it', async () => {
    const context = await createCharacterContext(backend)
    const { spawn, character, play, position, pace, velocity } = context
    const ball = spawn({ shape: sphere(0.3), position: [0, 50, 0], body: { mass: 240 } })
    const flier = character([2, 50, 0], { airVelocity: [8, 0, 0] })
    tie(context, flier, [0, 50, 0], 3, { b: ball })
    spawn({ shape: box(0.5, 0.1, 0.5), position: [0, -0.1, 9] })
    const weight = spawn({ shape: sphere(0.3), position: [0, -2, 9], body: { mass: 500 } })
    const holder = character([0, 0, 9])
    tie(context, holder, [0, -2, 9], 2, { b: weight })
    play(1.5)
    expectNear([pace(flier)[0], velocity(ball)[0]], [2, 2], 0.1)
    expectNear([...position(holder), position(weight)[1]], [0, 0, 9, -2], 0.06)
  })

  it('drags a light one, pulls a heavy one with its pushForce, and carries one by any joint', async () => {
    const context = await createCharacterContext(backend)
    const { ground, spawn, join, character, play, position } = context
    ground()
    const lanes = [10, 90, 500, 500].map((mass, lane) => {
      const crate = spawn({ shape: box(0.4, 0.1, 0.4), position: [-2, lane === 3 ? 1 : 0.1, 2 * lane], body: { mass } })
      const walker = character([0, 0, 2 * lane], { move: [1, 0, 0], pushForce: 900 })
      if (lane === 3) join({ type: 'fixed', a: crate, b: walker })
      else tie(context, walker, position(crate), 2.1, { b: crate })
      return [walker, crate]
    })
    play(2)
    for (const [walker, crate] of lanes) expectNear(position(walker)[0] - position(crate)[0], 2.05, 0.07)
    const [light, middling, heavy, welded] = lanes.map(([walker]) => position(walker)[0])
    expectNear([light, heavy, welded], [2, 0.1, 2], 0.01)
    expect(middling).toBeGreaterThan(1)
  })
})

onEachBackend('a joint that cannot hold a character', (backend) => {
  it.each<[string, JointSettings, RegExp]>([
    ['Joint.type', { type: 'hinge' }, /only a 'distance' joint with hard limits/],
    ['Joint.spring', { type: 'distance', spring: { stiffness: 100 } }, /Joint\.spring cannot hold a character/],
    ['Joint.motor', { type: 'distance', motor: { velocity: -1 } }, /Joint\.motor cannot hold a character/],
    ['Joint.b', { type: 'distance' }, /must not both be on characters/],
  ])('is reported once for its %s, and holds once that is mended', async (field, settings, message) => {
    const errors: PhysicsError[] = []
    const context = await createCharacterContext(backend, { onError: (error) => errors.push(error) })
    const { physics, world, character, join, play, position, Joint } = context
    const walker = character()
    const joint = join({ a: walker, b: field === 'Joint.b' ? character([2, 0, 0]) : null, ...settings })
    play(0.2)
    expect(errors).toMatchObject([{ field, entity: joint, message: expect.stringMatching(message) }])
    expect(getJointState(physics, joint).active).toBe(false)
    const rope = { type: 'distance', b: null, anchorB: [0, 0, 0], limits: [0, 1], spring: null, motor: null } as const
    addComponent(world, joint, Joint.with(rope))
    play(1)
    expectNear(position(walker), [0, -1, 0], 1e-3)
  })
})
