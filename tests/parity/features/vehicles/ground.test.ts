import {
  addForce,
  createWheelCaster,
  dropThrough,
  ignoreCollision,
  installCharacters,
  installFields,
  math,
  teleport,
  WheelHit,
} from '@bitphys/core'
import { addComponent, addEntity, removeEntity } from 'bitecs'
import { expect, it } from 'vitest'
import { box, capsule, expectNear, onEachBackend, seededRandom, sphere, turn } from '../../context.js'
import { boxHull, gridMesh } from '../../shapes/surfaces.js'
import { CAR, KART, LORRY, MODELS } from './models.js'
import { createTrack, G, ratesOn } from './track.js'

onEachBackend('Wheels', (backend) => {
  const rates = ratesOn(backend).slice(0, process.env.STRESS ? undefined : 1)

  it.each([
    ['box', box],
    ['hull', boxHull],
  ])('rest on the edge of a %s as a circle does', async (_, shape) => {
    const { road, spawn, add, drive, Wheel } = await createTrack(backend)
    road()
    const body = { lockPosition: [true, true, true], lockRotation: [true, true, true] } as const
    const { wheels } = add(CAR, { body })
    // A kerb of 12 cm begins 20 cm ahead of the left hub, and lies under 1 cm of the tread.
    const kerb = spawn({ shape: shape(1, 0.12, 1), position: [1.889, 0, 2.5] })
    drive(0.1)
    expectNear(Wheel.lift[wheels[0]], 0.12 + Math.sqrt(0.33 ** 2 - 0.2 ** 2) - 0.33, 0.001)
    expect(Wheel.groundEntity[wheels[0]]).toBe(kerb)
    expectNear([Wheel.groundPointY[wheels[0]], Wheel.groundPointZ[wheels[0]]], [0.12, 1.5], 0.005)
    expectNear(Wheel.lift[wheels[1]], 0, 1e-4)
  })

  it.each([
    [0.1, [1, 1, 1]],
    [1, [1.5, 2, 0.7]],
    [3, [-1, 1, 1]],
    [0.5, [1, -1, 1]],
  ])('meet a heightfield with cells of %f m as they meet its mesh, at a scale of %j', async (cellSize, scale) => {
    const { physics, spawn, drive } = await createTrack(backend)
    const random = seededRandom(7)
    const cells = 12
    const heights = Float32Array.from({ length: (cells + 1) ** 2 }, () => 0.3 * cellSize * random())
    const place = { scale, rotation: turn([0.6, 0, 0.8], scale[1] < 0 ? 3 : 0.2) }
    let sample = 0
    spawn({ shape: { type: 'heightfield', heights, columns: cells + 1, rows: cells + 1, cellSize }, ...place })
    spawn({ shape: gridMesh(cells, cellSize, () => heights[sample++]), ...place, position: [128, 0, 0] })
    const vehicle = spawn({ position: [0, 50, 0], body: {} })
    drive(1 / 60)
    const caster = createWheelCaster(physics)
    let hits = 0
    for (let trial = 0; trial < 400; trial++) {
      // Some hang over the border, and some miss.
      const [x, z] = [random(), random()].map((share) => (share - 0.5) * (1.3 * cells * cellSize + 1))
      const rotation = math.normalizeQuat(math.quat(), [0.2 * random(), 2 * random() - 1, 0.2 * random(), 1])
      const size = { radius: 0.1 + random(), halfWidth: 0.02 + 0.3 * random(), lowest: -8, highest: 8 }
      const [onField, onMesh] = [0, 128].map((offset) => {
        const ground = new WheelHit()
        const hub = { position: math.vec3(x + offset, 0, z), rotation }
        caster.gather(vehicle, Float64Array.of(offset - 60, -20, -60, offset + 60, 20, 60))
        caster.cast({ hub, ...size, lift: 0, lastGround: 0, carriedMass: 1 }, ground, new WheelHit())
        return ground.entity === 0 ? [0, 0] : [ground.lift, 1]
      })
      expectNear(onField, onMesh, 1e-5)
      hits += onField[1]
    }
    expect(hits).toBeGreaterThan(100)
  })

  it.each(rates)('take a kerb, a gap and a round bump slowly and fast, at %i ticks a second', async (tickRate) => {
    const { spawn, add, drive, position, velocity, tilt } = await createTrack(backend, { tickRate })
    const all = MODELS.flatMap((model, index) =>
      [3, 11, 25].map((speed, lane) => {
        const x = 30 * index + 10 * lane
        const step = 0.3 * model.radius
        spawn({ shape: box(4, 1, 10), position: [x, -1, -5] })
        spawn({ shape: box(4, 1, 1), position: [x, step - 1, 6] })
        spawn({ shape: box(4, 1, 100), position: [x, step - 1, 107 + 0.7 * model.radius] })
        spawn({ shape: capsule(0.5, 3), position: [x, 1.7 * step - 0.5, 10], rotation: turn([0, 0, 1], Math.PI / 2) })
        return {
          speed,
          step,
          rise: 0,
          ...add(model, { position: [x, 0, 0], speed, vehicle: { throttle: speed < 5 ? 0.3 : 0 } }),
        }
      }),
    )
    drive(3.5, () => {
      for (const one of all) one.rise = Math.max(one.rise, velocity(one.car)[1])
    })
    for (const { car, model, speed, step, rise } of all) {
      expect(position(car)[2]).toBeGreaterThan(Math.max(13, 2.5 * speed))
      expectNear(position(car)[1], model.height + step, 0.05)
      expect(tilt(car)).toBeLessThan(0.05)
      expect(rise).toBeLessThan(2)
    }
  })

  it('are stopped by a step as high as the hub, though the body would clear it', async () => {
    const { road, spawn, add, drive, position } = await createTrack(backend)
    road()
    spawn({ shape: box(5, 0.55, 5), position: [0, 0, 8] })
    const { car } = add({ ...CAR, height: 1.2 }, { speed: 2, vehicle: { throttle: 0.3 } })
    drive(2)
    expectNear(position(car), [0, 1.2, 3 - 1.3 - 0.3], 0.1)
  })

  it.each(rates)('ride a lift, a ferry, a turntable and a belt at %i ticks a second', async (tickRate) => {
    const { physics, spawn, add, drive, position, rotation, Rigidbody, Vehicle } = await createTrack(backend, {
      tickRate,
    })
    const decks = [{}, {}, { angularVelocity: [0, 0.5, 0] }].map((body, index) =>
      spawn({ shape: box(10, 0.5, 10), position: [0, -0.5, 40 * index], body: { motion: 'kinematic', ...body } }),
    )
    spawn({ shape: box(10, 0.5, 10), position: [0, -0.5, 120], collider: { surfaceVelocity: [0.6, 0, 0.8] } })
    const cars = [LORRY, CAR, CAR, KART].map(
      (model, index) => add(model, { position: [4, 0, 40 * index], vehicle: { brake: 1 } }).car,
    )
    const onDeck = (index: number) =>
      math.rotateBack(
        math.vec3(),
        rotation(decks[index]),
        math.subtract(math.vec3(), position(cars[index]), position(decks[index])),
      )
    // The first two have fallen asleep by the time that their decks start.
    physics.onTick((dt, tick) => {
      const time = Math.min(Math.max(tick * dt - 1, 0), 1)
      Rigidbody.linearVelocityY[decks[0]] = -2 * time
      Rigidbody.linearVelocityX[decks[1]] = 3 * time
    })
    drive(4)
    const before = [0, 1, 2].map(onDeck)
    const belted = position(cars[3])
    drive(2)
    for (const index of [0, 1, 2]) expectNear(onDeck(index), before[index], 0.003)
    expectNear(onDeck(0), [4, 0.5 + LORRY.height, 0], 0.01)
    expectNear(onDeck(1), [4, 0.5 + CAR.height, 0], 0.03)
    expectNear(position(cars[3]), [belted[0] + 1.2, KART.height, belted[2] + 1.6], 0.003)
    for (const car of cars) expectNear(Vehicle.speed[car], 0, 0.02)
  })

  it.each([300, 5000])('push back on a raft of %i kg, which keeps the momentum of both', async (mass) => {
    const { spawn, add, drive, velocity } = await createTrack(backend)
    const body = { mass, lockPosition: [false, true, false], lockRotation: [true, true, true] } as const
    const raft = spawn({ shape: box(5, 0.2, 40), position: [0, -0.2, 0], body })
    const { car } = add(CAR, { vehicle: { throttle: 0.3, dragArea: 0 } })
    drive(1.5)
    expect(velocity(car)[2]).toBeGreaterThan(0.5)
    expectNear((velocity(raft)[2] * mass) / (velocity(car)[2] * CAR.mass), -1, 0.01)
  })

  it('weigh on a sprung deck, asleep too, and let it rise when the vehicle goes', async () => {
    const { world, spawn, add, drive, position, sleeps, Joint } = await createTrack(backend)
    const deck = spawn({ shape: box(2, 0.1, 3), position: [0, -0.1, 0], body: { mass: 200, gravityScale: 0 } })
    const spring = { stiffness: 100_000, damping: 20_000 }
    addEntity(world, Joint.with({ type: 'slider', a: deck, axis: [0, 1, 0], motor: { position: 0, ...spring } }))
    const { car } = add(CAR, { vehicle: { brake: 1 } })
    drive(5)
    expect([sleeps(car), sleeps(deck)]).toEqual([true, true])
    expectNear(position(deck)[1], -0.1 - (CAR.mass * G) / spring.stiffness, 0.005)
    expectNear(position(car)[1] - position(deck)[1], CAR.height + 0.1, 0.003)
    removeEntity(world, car)
    drive(2)
    expectNear(position(deck)[1], -0.1, 0.005)
  })

  it.each(rates)('cross a see-saw and a bridge of light planks at %i ticks a second', async (tickRate) => {
    const { world, spawn, add, drive, position, axis, speed, tilt, Joint, Vehicle } = await createTrack(backend, {
      tickRate,
    })
    for (const z of [-56, 56]) spawn({ shape: box(50, 1, 50), position: [0, -1, z] })
    spawn({ shape: box(3, 1, 6), position: [20, -1, 0] })
    const seesaw = spawn({
      shape: box(2, 0.04, 5),
      position: [20, 0.5, 0],
      rotation: turn([1, 0, 0], -0.09),
      body: { mass: 150 },
    })
    addEntity(world, Joint.with({ type: 'hinge', a: seesaw, anchor: [20, 0.5, 0], axis: [1, 0, 0] }))
    const planks = Array.from({ length: 12 }, (_, index) =>
      spawn({ shape: box(2, 0.05, 0.48), position: [0, -0.05, index - 5.5], body: { mass: 25 } }),
    )
    for (let index = 0; index <= 12; index++) {
      const ends = index % 12 === 0 ? { a: planks[Math.min(index, 11)] } : { a: planks[index], b: planks[index - 1] }
      addEntity(world, Joint.with({ type: 'hinge', ...ends, anchor: [0, -0.05, index - 6], axis: [1, 0, 0] }))
    }
    const cars = [0, 20].map((x) => add(CAR, { position: [x, 0, -9], speed: 4 }).car)
    let tilted = 0
    drive(5.5, () => {
      for (const car of cars) {
        Vehicle.throttle[car] = speed(car) < 4 ? 0.5 : 0
        tilted = Math.max(tilted, tilt(car))
      }
    })
    expect(axis(seesaw, [0, 0, 1])[1]).toBeLessThan(-0.05)
    expect(tilted).toBeLessThan(0.2)
    for (const [index, car] of cars.entries()) expectNear(position(car), [20 * index, CAR.height, 12.5], 1.5)
  })

  it.each(rates)(
    'roll over litter without shooting it away, and park on a board, at %i ticks a second',
    async (tickRate) => {
      const { road, spawn, add, drive, position, speed, sleeps, tilt } = await createTrack(backend, { tickRate })
      road()
      const litter: number[] = []
      const cars = [CAR, LORRY].flatMap((model, row) =>
        [3, 5, 8].map((speed, lane) => {
          const x = 30 * row + 10 * lane
          for (const [index, shape] of [box(0.3, 0.02, 0.3), sphere(0.08), capsule(0.05, 0.05)].entries()) {
            const place = [x + (index % 2 ? 1 : -1) * model.halfTrack, 0.1, 5 + index]
            litter.push(spawn({ shape, position: place, body: { mass: 2 } }))
          }
          return add(model, { position: [x, 0, 0], speed }).car
        }),
      )
      const board = spawn({ shape: box(2, 0.02, 4), position: [-20, 0.02, 0], body: { mass: 30 } })
      const parked = add(LORRY, { position: [-20, 0.1, 0], vehicle: { brake: 1 } }).car
      let fastest = 0
      let tilted = 0
      drive(3, () => {
        fastest = Math.max(fastest, ...litter.map(speed))
        tilted = Math.max(tilted, ...cars.map(tilt))
      })
      expect(fastest).toBeGreaterThan(1)
      expect(fastest).toBeLessThan(20)
      // The ball is 16 cm high, which is a tenth of the car's track.
      expect(tilted).toBeLessThan(0.1)
      for (const car of cars) expect(position(car)[2]).toBeGreaterThan(6)
      expect([sleeps(parked), sleeps(board)]).toEqual([true, true])
      expectNear(position(parked), [-20, LORRY.height + 0.04, 0], 0.01)
    },
  )

  it.each(rates)('float on a raft, press it down by their weight and sleep, at %i ticks a second', async (tickRate) => {
    const { physics, world, spawn, add, drive, position, sleeps } = await createTrack(backend, { tickRate })
    const water = spawn({ shape: box(50, 5, 50), position: [0, -5, 0], collider: { sensor: true } })
    addComponent(world, water, installFields(physics).Fluid)
    const raft = spawn({ shape: box(2, 0.25, 3), position: [0, 0.2, 0], body: { mass: 600 } })
    const { car } = add(CAR, { position: [0, 0.45, 0], vehicle: { brake: 1 } })
    drive(12, () => sleeps(car) && sleeps(raft))
    const draught = (600 + CAR.mass) / (1000 * 4 * 6)
    expectNear([position(raft)[1], position(car)[1]], [0.25 - draught, 0.5 - draught + CAR.height], 0.005)
    expect([sleeps(car), sleeps(raft)]).toEqual([true, true])
  })

  it('hold a trailer on a slope, and against a steady push', async () => {
    const { physics, world, road, add, drive, position, Joint, Vehicle } = await createTrack(backend)
    const rotation = turn([1, 0, 0], -0.2)
    const onSlope = (point: number[]) => math.rotate(math.vec3(), rotation, point)
    road({}, rotation)
    const { car } = add({ ...CAR, driven: [0, 1] }, { rotation, vehicle: { brake: 1 } })
    const trailer = add(
      { ...CAR, mass: 900, axles: [-0.2] },
      { position: onSlope([0, 0, -5]), rotation, wheel: { steered: false, driven: false } },
    )
    addEntity(world, Joint.with({ type: 'point', a: car, b: trailer.car, anchor: onSlope([0, 0.5, -2.2]) }))
    physics.onTick(() => addForce(physics, trailer.car, [500, 0, 0]))
    drive(4)
    const start = position(car)
    drive(2)
    expectNear(position(car), start, 0.002)
    addComponent(world, car, Vehicle.with({ brake: 0, throttle: 1 }))
    drive(3)
    expectNear(Vehicle.speed[trailer.car], Vehicle.speed[car], 0.3)
    expect(Vehicle.speed[car]).toBeGreaterThan(4)
  })

  it('wake their vehicle when the ground goes, sinks, or rises under them', async () => {
    const { physics, world, spawn, add, drive, position, sleeps, Collider } = await createTrack(backend)
    const slabs = [0, 1, 2, 3, 4].map((lane) => spawn({ shape: box(4, 0.5, 4), position: [10 * lane, -0.5, 0] }))
    const cars = slabs.map((_, lane) => add(CAR, { position: [10 * lane, 0, 0], vehicle: { brake: 1 } }).car)
    const jack = spawn({ shape: box(3, 0.5, 3), position: [40, -1.5, 0], body: { motion: 'kinematic' } })
    drive(1)
    expect(cars.every(sleeps)).toBe(true)
    removeEntity(world, slabs[0])
    Collider.enabled[slabs[1]] = 0
    ignoreCollision(physics, cars[2], slabs[2])
    teleport(physics, slabs[3], { position: [30, -0.55, 0] })
    addComponent(world, jack, physics.components.Rigidbody.with({ linearVelocity: [0, 1, 0] }))
    drive(2)
    for (const car of cars.slice(0, 3)) expect(position(car)[1]).toBeLessThan(-10)
    expectNear(position(cars[3])[1], CAR.height - 0.05, 0.002)
    expectNear(position(cars[4])[1], CAR.height + 1, 0.02)
  })

  it.each(rates)('drive round a small planet and sleep on it, at %i ticks a second', async (tickRate) => {
    const { physics, world, spawn, add, drive, position, sleeps, Vehicle, Wheel } = await createTrack(backend, {
      tickRate,
    })
    const radius = 20
    spawn({ shape: sphere(radius) })
    const field = spawn({ shape: sphere(40), collider: { sensor: true } })
    addComponent(world, field, installFields(physics).GravityField.with({ point: [0, 0, 0], strength: 6 }))
    const rotation = turn([1, 0, 0], Math.PI / 2)
    const { car, wheels } = add(CAR, { position: [0, 0, radius], rotation, speed: 8 })
    drive(4, () => {
      Vehicle.throttle[car] = Vehicle.speed[car] < 8 ? 0.5 : 0
    })
    expect(position(car)[1]).toBeLessThan(-radius)
    expect(wheels.every((wheel) => Wheel.grounded[wheel])).toBe(true)
    addComponent(world, car, Vehicle.with({ throttle: 0, brake: 1 }))
    drive(5, () => sleeps(car))
    expect(sleeps(car)).toBe(true)
    for (const wheel of wheels) expectNear(Wheel.lift[wheel], 0, 0.005)
    expectNear(wheels.reduce((sum, wheel) => sum + Wheel.load[wheel], 0) / (CAR.mass * 6), 1, 0.01)
  })

  it('pass sensors, characters and layers that the vehicle ignores', async () => {
    const { physics, world, road, spawn, add, drive, Collider, Wheel } = await createTrack(backend)
    const ground = road()
    const { car, wheels } = add(CAR)
    addComponent(world, car, Collider.with({ ignores: ['litter'] }))
    spawn({ shape: box(0.2, 0.05, 0.2), position: [0.8, 0, 1.3], collider: { sensor: true } })
    spawn({ shape: box(0.2, 0.05, 0.2), position: [-0.8, 0, 1.3], collider: { layer: 'litter' } })
    addComponent(
      world,
      spawn({ position: [0.8, 0, -1.3] }),
      installCharacters(physics).Character.with({ radius: 0.03, height: 0.06, stepHeight: 0.01 }),
    )
    drive(0.1)
    expect(wheels.map((wheel) => Wheel.groundEntity[wheel])).toEqual(wheels.map(() => ground))
  })

  it.each(rates)(
    'jump up through a one-way deck, land on it and drop through, at %i ticks a second',
    async (tickRate) => {
      const { physics, road, spawn, add, drive, position, velocity, sleeps } = await createTrack(backend, { tickRate })
      road()
      spawn({ shape: box(50, 0.05, 50), position: [0, 2.95, 0], collider: { oneWay: [0, 1, 0] } })
      const throwUp = (x: number, height: number) =>
        add(CAR, { position: [x, 0.2, 0], body: { linearVelocity: [0, Math.sqrt(2 * G * (height - 0.2)), 0] } }).car
      // The second gets its wheels only half way through.
      const [high, low] = [throwUp(0, 3.6), throwUp(10, 2.65)]
      let last = velocity(low)[1]
      drive(4, (time) => {
        if (time < 1.2) expect(velocity(low)[1]).toBeLessThan(last)
        last = velocity(low)[1]
      })
      expectNear([position(high)[1], position(low)[1]], [3 + CAR.height, CAR.height], 0.002)
      expect(sleeps(high)).toBe(true)
      dropThrough(physics, high)
      drive(3)
      expectNear(position(high)[1], CAR.height, 0.005)
    },
  )
})
