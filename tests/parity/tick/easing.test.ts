import { addImpulse, easeCorrection, getWorldTransform, math, renderTransformSystem, teleport } from '@bitphys/core'
import { getComponent, removeEntity } from 'bitecs'
import { describe, expect, it } from 'vitest'
import { backends, box, createContext, expectNear, NO_GRAVITY, onEachBackend, turn } from '../context.js'

const DRIFTING = { linearDamping: 0, angularDamping: 0, canSleep: false }

async function createDrifter(speed = 0) {
  const context = await createContext(backends[0], NO_GRAVITY)
  const { physics, world, RenderTransform } = context
  const crate = context.spawn({ shape: box(), body: { ...DRIFTING, linearVelocity: [speed, 0, 0] } })
  context.run(2)
  const pose = (entity: number) => getComponent(world, entity, RenderTransform)
  const moveBy = (entity: number, y: number) =>
    teleport(physics, entity, { position: math.add(math.vec3(), context.position(entity), [0, y, 0]) })
  return { ...context, crate, pose, moveBy }
}

describe('an eased correction', () => {
  it.each([
    [30, 0.2, 0.01],
    [144, 0.5, 40],
  ])('at %d fps glides for %d s over %d m, on top of the motion', async (rate, seconds, distance) => {
    const { physics, crate, drawn, moveBy, position } = await createDrifter(3)
    const [start] = drawn(crate)
    easeCorrection(physics, { seconds }, () => moveBy(crate, distance))
    expectNear(drawn(crate), [start, 0, 0], 1e-5)
    expect(position(crate)[1]).toBeCloseTo(distance, 5)
    for (let frame = 1; frame < rate * seconds; frame++) {
      physics.update(1 / rate)
      expectNear(drawn(crate)[1], distance * (1 - (1 - frame / rate / seconds) ** 2), 1e-5 * distance)
    }
    physics.update(2 / rate)
    expectNear(drawn(crate), [position(crate)[0] - (3 * (1 - physics.alpha)) / 60, distance, 0], 1e-5)
  })

  it('keeps children rigid on a parent that turns, and eases a child that is corrected on it', async () => {
    const { physics, crate, spawn, pose, run, position, Transform } = await createDrifter()
    const [fixed, slid] = [0, 1].map(() => spawn({ parent: crate, position: [2, 0, 0] }))
    const tip = spawn({ parent: slid, position: [0, 0, 1] })
    run(1)
    easeCorrection(physics, { seconds: 0.5 }, () => {
      teleport(physics, crate, { position: [0, 5, 0], rotation: turn([0, 1, 0], 2) })
      Transform.positionX[slid] = 6
    })
    expectNear(pose(tip).position, [2, 0, 1], 1e-5)
    run(15)
    expectNear(pose(crate).rotation, turn([0, 1, 0], 1.5), 1e-5)
    const onCrate = (entity: number) => math.relativePose(math.createPose(), pose(crate), pose(entity)).position
    expectNear([fixed, slid, tip].flatMap(onCrate), [2, 0, 0, 5, 0, 0, 5, 0, 1], 1e-5)
    run(15)
    expectNear(pose(tip).position, position(tip), 1e-5)
  })

  it('goes on from what is shown when it is corrected again, and keeps the time of what is not', async () => {
    const { physics, crate, spawn, drawn, moveBy, run } = await createDrifter()
    const other = spawn({ shape: box(), position: [9, 0, 0] })
    easeCorrection(physics, { seconds: 0.5 }, () => moveBy(other, 1))
    for (let tick = 0; tick < 30; tick++) {
      const before = drawn(crate)
      easeCorrection(physics, { seconds: 0.1 }, () => moveBy(crate, 0.1))
      expectNear(drawn(crate), before, 1e-5)
      run(1)
    }
    expect(drawn(other)[1]).toBe(1)
    expect(drawn(crate)[1]).toBeGreaterThan(2.7)
  })

  it("runs on the alpha of a game's own loop, and stands still with it", async () => {
    const { physics, crate, drawn, moveBy } = await createDrifter()
    renderTransformSystem(physics, 0.25)
    easeCorrection(physics, { seconds: 1 / 60 }, () => {
      moveBy(crate, 1)
      physics.tick()
    })
    renderTransformSystem(physics, 0.25)
    expectNear(drawn(crate)[1], 0, 1e-6)
    renderTransformSystem(physics, 0.75)
    expectNear(drawn(crate)[1], 0.75, 1e-6)
  })

  it('does not ease a long way, a later teleport or the next owner of an id', async () => {
    const { physics, world, crate, spawn, drawn, moveBy, run } = await createDrifter()
    const [far, replaced] = [5, 9].map((x) => spawn({ position: [x, 0, 0] }))
    easeCorrection(physics, { seconds: 1, maxDistance: 2 }, () => {
      moveBy(crate, 1.9)
      moveBy(far, 2.1)
      removeEntity(world, replaced)
      expect(spawn({ position: [9, 1, 0] })).toBe(replaced)
    })
    const heights = () => [crate, far, replaced].map((entity) => drawn(entity)[1])
    expectNear(heights(), [0, 2.1, 1], 1e-6)
    moveBy(crate, 1)
    run(1)
    expectNear(heights(), [2.9, 2.1, 1], 1e-6)
  })

  it('refuses bad input and a call within a tick, and carries on after a correction that throws', async () => {
    const { physics, crate, drawn, moveBy, run } = await createDrifter()
    for (const options of [{}, { seconds: -1 }, { seconds: 1, maxDistance: Number.NaN }, { seconds: 1, speed: 1 }]) {
      expect(() => easeCorrection(physics, options as never, () => moveBy(crate, 9))).toThrow(/^easeCorrection/)
    }
    const stop = physics.onTick(() => easeCorrection(physics, { seconds: 1 }, () => moveBy(crate, 9)))
    expect(() => run(1)).toThrow('inside a callback')
    stop()
    expect(() => easeCorrection(physics, { seconds: 1 }, () => moveBy(0, 9))).toThrow('must be an entity')
    easeCorrection(physics, { seconds: 0.1 }, () => moveBy(crate, 1))
    run(3)
    expectNear(drawn(crate)[1], 0.75, 1e-6)
  })
})

onEachBackend('an eased correction', (backend) => {
  it('changes no bit of the simulation', async () => {
    async function play(isEased: boolean) {
      const { physics, ground, spawn, run, Transform } = await createContext(backend)
      ground()
      const crates = [0, 1, 2, 3].map((level) => spawn({ shape: box(), position: [0, 0.5 + level, 0], body: {} }))
      for (let tick = 0; tick < 40; tick++) {
        const correct = () => {
          Transform.positionX[crates[tick % 4]] += 0.01
          addImpulse(physics, crates[3], [0, 0, 0.1])
        }
        if (isEased) easeCorrection(physics, { seconds: 0.2 }, correct)
        else correct()
        run(1)
      }
      return crates.map((crate) => getWorldTransform(physics, crate))
    }
    expect(await play(true)).toEqual(await play(false))
  })
})
