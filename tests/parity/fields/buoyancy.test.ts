import { isSleeping, math, type Shape } from '@bitphys/core'
import { addEntity } from 'bitecs'
import { expect, test } from 'vitest'
import { box, capsule, cylinder, expectNear, onEachBackend, sphere, turn } from '../context.js'
import { createFieldContext, shareOf } from './field-context.js'

const UPRIGHT = { lockRotation: [true, true, true] } as const
const ON_ITS_SIDE = turn([0, 0, 1], Math.PI / 2)
const tiltOf = (rotation: number[]) => Math.acos(Math.min(math.rotate(math.vec3(), rotation, [0, 1, 0])[1], 1))

/** The root of a rising function. */
function solve(of: (x: number) => number, wanted: number, low: number, high: number): number {
  const middle = (low + high) / 2
  if (high - low < 1e-9) return middle
  return of(middle) < wanted ? solve(of, wanted, middle, high) : solve(of, wanted, low, middle)
}

/** The shares of a unit ball, and of a unit disc, that lie below a level. */
const ballShare = (level: number) => ((level + 1) ** 2 * (2 - level)) / 4
const discShare = (level: number) => (Math.acos(-level) + level * Math.sqrt(1 - level * level)) / Math.PI

/** An L of three unit cubes, as a closed mesh. */
function createConcaveMesh(): Shape {
  const outline = [0, 0, 2, 0, 2, 1, 1, 1, 1, 2, 0, 2]
  const vertices = [0, 1].flatMap((z) => [0, 1, 2, 3, 4, 5].flatMap((at) => [outline[2 * at], outline[2 * at + 1], z]))
  const caps = [1, 2, 3, 4].flatMap((at) => [0, at + 1, at, 6, 6 + at, 7 + at])
  const sides = [0, 1, 2, 3, 4, 5].flatMap((at) => [at, (at + 1) % 6, at + 6, (at + 1) % 6, 6 + ((at + 1) % 6), at + 6])
  return { type: 'mesh', vertices: new Float32Array(vertices), indices: new Uint32Array([...caps, ...sides]) }
}

onEachBackend('buoyancy', (backend) => {
  test.for(shareOf(backend, [30, 60, 240]))(
    'floats anything at its draught, asleep, at %i ticks a second',
    async (tickRate) => {
      const { physics, Transform, sea, spawn, wait, run, position, rotation } = await createFieldContext(backend, {
        tickRate,
      })
      sea()
      const things = [0.002, 0.03, 0.5, 3].flatMap((size, row) =>
        [1, 40, 500, 900].flatMap((density, column) =>
          [true, false].map((isBall, layer) => {
            const shape = isBall ? sphere(size) : box(2 * size, size, 2 * size)
            const level = isBall ? solve(ballShare, density / 1000, -1, 1) : density / 500 - 1
            const place = [20 * row, 0.1 + 2 * size, 20 * column - 100 * layer]
            const entity = spawn({
              shape,
              position: place,
              rotation: turn([0.6, 0, 0.8], 0.3),
              collider: { density },
              body: {},
            })
            return { entity, size, density, isBall, height: -level * size, start: place[1] }
          }),
        ),
      )
      for (let tick = 0; tick < 2 * tickRate; tick++) {
        run(1)
        expect(things.filter(({ entity, start }) => Transform.positionY[entity] > start)).toEqual([])
      }
      wait(38)
      for (const { entity, size, density, isBall, height } of things) {
        const name = `${isBall ? 'ball' : 'box'} of ${size} m and ${density} kg/m³`
        expect.soft(Math.abs(position(entity)[1] - height), name).toBeLessThan(Math.min(0.02 * size, 0.003))
        expect.soft(isSleeping(physics, entity), name).toBe(true)
        if (!isBall) expect.soft(tiltOf(rotation(entity)), name).toBeLessThan(0.01)
      }
    },
  )

  test('goes by the submerged volume of every shape', async () => {
    const { sea, spawn, wait, position } = await createFieldContext(backend)
    sea()
    const pyramid: Shape = { type: 'hull', points: new Float32Array([0, 0, 0, 1, 1, 1, 1, 1, -1, -1, 1, 1, -1, 1, -1]) }
    const step: Shape = {
      type: 'compound',
      children: [
        { shape: box(1, 0.25, 0.5), position: [0, 0.25, 0] },
        { shape: box(0.25, 0.5, 0.5), position: [0, 1, 0] },
      ],
    }
    const logShare = (level: number) => (1.5 * discShare(level) + ballShare(level)) / 2.5
    const cases = [0.2, 0.8].flatMap((share): [Shape, number, number, number[]?][] => [
      [cylinder(0.5, 1), share, 1 - 2 * share],
      [cylinder(0.5, 1), share, -0.5 * solve(discShare, share, -1, 1), ON_ITS_SIDE],
      [capsule(0.5, 0.5), share, -0.5 * solve(logShare, share, -1, 1), ON_ITS_SIDE],
      [capsule(0.5, 0.5), share, ((0.5 - share) * 5) / 3],
      [pyramid, share, -Math.cbrt(share)],
      [step, share, share < 2 / 3 ? -0.75 * share : -0.5 - 3 * (share - 2 / 3)],
      [createConcaveMesh(), share, share < 2 / 3 ? -1.5 * share : -1 - 3 * (share - 2 / 3)],
    ])
    const things = cases.map(([shape, share, , rotation], at) =>
      spawn({ shape, rotation, position: [4 * at, 0, 0], collider: { density: 1000 * share }, body: UPRIGHT }),
    )
    wait(20)
    for (const [at, [shape, , height]] of cases.entries()) {
      expect
        .soft(Math.abs(position(things[at])[1] - height), `${at} ${shape.type}`)
        .toBeLessThan(shape.type === 'mesh' ? 0.02 : 0.004)
    }
  })

  test.for(shareOf(backend, [30, 240]))(
    'rights a boat, and lays a pole flat, at %i ticks a second',
    async (tickRate) => {
      const { physics, sea, spawn, wait, rotation } = await createFieldContext(backend, { tickRate })
      sea()
      const hull = { shape: box(0.8, 0.5, 2.5), body: { mass: 3000, centerOfMass: [0, -0.7, 0] } }
      const boats = [1, 2.8].map((heel) =>
        spawn({ ...hull, position: [10 * heel, 0, 0], rotation: turn([0, 0, 1], heel) }),
      )
      const pole = spawn({
        shape: capsule(0.1, 1),
        rotation: turn([1, 0, 0], 0.02),
        collider: { density: 400 },
        body: {},
      })
      wait(25)
      for (const boat of boats) expectNear(tiltOf(rotation(boat)), 0, 0.01)
      expectNear(tiltOf(rotation(pole)), Math.PI / 2, 0.01)
      expect([...boats, pole].map((entity) => isSleeping(physics, entity))).toEqual([true, true, true])
    },
  )

  test.for(
    shareOf(backend, [
      [30, 200],
      [30, 10],
      [60, 30],
      [240, 10],
    ]),
  )('sinks a raft by its load, at %i ticks a second and %i kg/m³', async ([tickRate, density]) => {
    const { world, physics, Joint, sea, spawn, wait, position } = await createFieldContext(backend, { tickRate })
    sea()
    const [raft, buoy] = [0, 10].map((x) =>
      spawn({ shape: box(1.5, 0.15, 1.5), position: [x, 0.15, 0], collider: { density }, body: {} }),
    )
    spawn({ shape: box(0.3, 0.2, 0.3), position: [0, 0.55, 0], body: { mass: 900 } })
    const anchor = spawn({ shape: box(0.25), position: [10, -2, 0], body: { mass: 1025 } })
    addEntity(world, Joint.with({ type: 'point', a: anchor, b: buoy, anchor: [10, 0, 0] }))
    wait(15)
    for (const entity of [raft, buoy]) {
      expectNear(position(entity)[1], 0.15 - (0.3 * density) / 1000 - 0.1, 0.003)
      expect(isSleeping(physics, entity)).toBe(true)
    }
  })

  test('does not throw a light raft up when its load slides off', async () => {
    const { sea, spawn, run, position, Rigidbody } = await createFieldContext(backend, { tickRate: 30 })
    sea()
    const raft = spawn({ shape: box(1, 0.15, 1), position: [0, 0.15, 0], collider: { density: 2 }, body: UPRIGHT })
    const load = spawn({ shape: box(0.2), position: [0, 0.5, 0], collider: { friction: 0 }, body: { mass: 400 } })
    run(150)
    expectNear(position(raft)[1], 0.05, 0.01)
    Rigidbody.linearVelocityX[load] = 15
    for (let tick = 0; tick < 60; tick++) {
      run(1)
      expect(position(raft)[1]).toBeLessThan(0.3)
    }
  })

  test('keeps very light pontoons down when a crate lands on them, and lets moored and trapped floats rest', async () => {
    const { world, physics, Joint, sea, spawn, run, position } = await createFieldContext(backend, { tickRate: 30 })
    sea()
    const light = { collider: { density: 2 }, body: {} }
    const pontoons = [0, 1, 2, 3].map((x) => spawn({ shape: box(0.45, 0.2, 1), position: [x, 0.2, 0], ...light }))
    for (const x of [0, 1, 2]) {
      addEntity(
        world,
        Joint.with({ type: 'hinge', a: pontoons[x], b: pontoons[x + 1], anchor: [x + 0.5, 0.2, 0], axis: [0, 0, 1] }),
      )
    }
    const raft = spawn({ shape: box(1.5, 0.2, 1.5), position: [0, 0.2, 10], ...light })
    for (const z of [0.3, 10.3])
      spawn({ shape: box(0.25), position: [1, 1.2, z], collider: { density: 900 }, body: {} })
    const moored = spawn({ shape: sphere(0.3), position: [1, -4, 20], ...light })
    addEntity(world, Joint.with({ type: 'point', a: moored, b: null, anchor: [0, -5, 20] }))
    spawn({ shape: box(2, 0.2, 2), position: [0, -2, 30] })
    const trapped = spawn({ shape: box(0.3), position: [0, -4, 30], ...light })
    let highest = 0
    for (let tick = 0; tick < 600; tick++) {
      run(1)
      for (const entity of [...pontoons, raft]) highest = Math.max(highest, position(entity)[1])
    }
    expect(highest).toBeLessThan(1.5)
    expectNear([position(moored)[1], position(trapped)[1]], [Math.SQRT2 - 5, -2.5], 0.005)
    expect([moored, trapped].map((entity) => isSleeping(physics, entity))).toEqual([true, true])
  })

  test.for(shareOf(backend, [30, 240]))(
    'gives what sinks or rises its terminal speed, at %i ticks a second',
    async (tickRate) => {
      const { sea, spawn, wait, velocity } = await createFieldContext(backend, { tickRate })
      sea({ drag: 0.5 })
      const cases = [0.005, 0.1].flatMap((radius) => [1, 2500].map((density) => ({ radius, density })))
      const balls = cases.map(({ radius, density }, x) =>
        spawn({ shape: sphere(radius), position: [x, -50, 0], collider: { density }, body: {} }),
      )
      wait(2)
      for (const [at, { radius, density }] of cases.entries()) {
        const lift = 1 - density / 1000
        expectNear(
          velocity(balls[at])[1] / Math.sqrt((8 * 9.81 * radius * Math.abs(lift)) / 1.5),
          Math.sign(lift),
          0.01,
        )
      }
    },
  )

  test.for(shareOf(backend, [30, 240]))(
    'slows a fast body by the water that it crosses, at %i ticks a second',
    async (tickRate) => {
      const { Fluid, volume, spawn, wait, velocity } = await createFieldContext(backend, {
        tickRate,
        gravity: [0, 0, 0],
      })
      volume(Fluid.with(), { shape: box(0.1, 5, 5) })
      const shots = [100, 400].map((speed, z) =>
        spawn({
          shape: sphere(0.04),
          position: [-1.3, 0, z],
          collider: { density: 7800 },
          body: { linearVelocity: [speed, 0, 0] },
        }),
      )
      wait(0.2)
      const kept = Math.exp((-3 * 1000 * 0.2) / (8 * 7800 * 0.04))
      for (const [at, speed] of [100, 400].entries()) expectNear(velocity(shots[at])[0] / speed, kept, 0.03)
    },
  )

  test('counts volumes that overlap once, and lets the denser one displace the other', async () => {
    const { Fluid, volume, spawn, wait, position, rotation } = await createFieldContext(backend)
    for (const x of [-4.7, 4.9]) volume(Fluid.with(), { shape: box(5), position: [x, -5, 0] })
    volume(Fluid.with({ density: 3000 }), { shape: cylinder(4, 3), position: [-5, -5, 0] })
    const raft = spawn({ shape: box(1, 0.25, 1), collider: { density: 300 }, body: {} })
    const stone = spawn({ shape: box(1, 0.25, 1), position: [-5, -1, 0], collider: { density: 1500 }, body: {} })
    wait(10)
    expectNear(position(raft), [0, 0.1, 0], 0.003)
    expectNear(tiltOf(rotation(raft)), 0, 0.003)
    expectNear(position(stone)[1], -1.875, 0.003)
  })

  test('holds the weight of a jointed chain, link by link', async () => {
    const { world, physics, Joint, sea, spawn, wait, position } = await createFieldContext(backend)
    sea()
    const links = [0, 1, 2, 3].map((x) =>
      spawn({
        shape: box(0.4, 0.1, 0.3),
        position: [x, 1, 0],
        body: { linearVelocity: [0, x, 0] },
        collider: { density: 250 },
      }),
    )
    for (const x of [0, 1, 2]) {
      addEntity(world, Joint.with({ type: 'point', a: links[x], b: links[x + 1], anchor: [x + 0.5, 1, 0] }))
    }
    wait(30)
    for (const link of links) {
      expectNear(position(link)[1], 0.05, 0.003)
      expect(isSleeping(physics, link)).toBe(true)
    }
  })
})
