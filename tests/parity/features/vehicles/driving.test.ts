import { math } from '@bitphys/core'
import { describe, expect, it } from 'vitest'
import { backends, box, expectNear, onEachBackend, seededRandom, turn } from '../../context.js'
import { flatField, gridMesh } from '../../shapes/surfaces.js'
import { CAR, KART, LORRY, MODELS } from './models.js'
import { createTrack, G, LANE, ratesOn } from './track.js'

const sum = (values: number[]) => values.reduce((a, b) => a + b, 0)

onEachBackend('A kart, a car and a lorry', (backend) => {
  describe.each(ratesOn(backend))('at %i ticks a second', (tickRate) => {
    it('come to rest at their set height, level, and sleep', async () => {
      const { road, fleet, add, drive, position, sleeps, tilt, Wheel } = await createTrack(backend, { tickRate })
      road()
      const lopsided = add(CAR, { position: [0, 0.1, 20], body: { centerOfMass: [0.2, 0, 0.6] } })
      const all = [...fleet({ position: [0, 0.3, 0] }), lopsided]
      drive(4, () => all.every(({ car }) => sleeps(car)))
      for (const { car, model, wheels } of all) {
        expect(sleeps(car)).toBe(true)
        expectNear(position(car)[1], model.height, 0.001)
        expectNear(tilt(car), 0, 0.002)
        expectNear(sum(wheels.map((wheel) => Wheel.load[wheel])) / (model.mass * G), 1, 0.005)
      }
    })

    it('stay put on a slope of 20° with the brake or the handbrake on, whichever way they face', async () => {
      const { road, add, drive, position, sleeps } = await createTrack(backend, { tickRate })
      const slope = turn([1, 0, 0], (20 * Math.PI) / 180)
      road({}, slope)
      const park = (model, lane: number, heading: number, vehicle: object, canSleep: boolean) => {
        const rotation = math.multiplyQuats(math.quat(), slope, turn([0, 1, 0], heading))
        return add(model, { position: [lane * 12, 0, 0], rotation, vehicle, body: { canSleep } }).car
      }
      const awake = MODELS.flatMap((model, index) => [
        park(model, 3 * index, index * Math.PI, { brake: 1 }, false),
        park(model, 3 * index + 1, 1 + index / 2, { brake: 1 }, false),
      ])
      const sleepers = MODELS.map((model, index) => park(model, 3 * index + 2, Math.PI, { handbrake: 1 }, true))
      const cars = [...awake, ...sleepers]
      const starts = cars.map(position)
      drive(3)
      const settled = cars.map(position)
      drive(2)
      for (const [index, car] of cars.entries()) {
        expectNear(position(car), starts[index], 0.1)
        expectNear(position(car), settled[index], 0.002)
      }
      expect(sleepers.map(sleeps)).toEqual([true, true, true])
    })

    it('drift less than 0.2 m in 200 m of full throttle, and change up on the way', async () => {
      const { road, fleet, drive, position, Vehicle } = await createTrack(backend, { tickRate })
      road()
      const all = fleet({ vehicle: { throttle: 1 } })
      drive(15, () => all.every(({ car }) => position(car)[2] > 200))
      for (const { car, x } of all) {
        expect(position(car)[2]).toBeGreaterThan(200)
        expectNear(position(car)[0], x, 0.05)
        expect(Vehicle.gear[car]).toBeGreaterThan(3)
        expectNear(Vehicle.rpm[car], 4500, 1500)
      }
    })

    it('turn slowly on the geometric circle, to either side', async () => {
      const { road, fleet, drive, speed, spin, Vehicle } = await createTrack(backend, { tickRate })
      road()
      const all = [1, -0.4].flatMap((steer) =>
        fleet({ position: [0, 0, 100 * steer], speed: 1.5, vehicle: { steer } }).map((one) => ({
          ...one,
          steer,
          way: 0,
          turned: 0,
        })),
      )
      drive(3, (time) => {
        for (const one of all) {
          Vehicle.throttle[one.car] = Vehicle.speed[one.car] < 1.5 ? 0.15 : 0
          if (time < 1) continue
          one.way += speed(one.car)
          one.turned += spin(one.car)[1]
        }
      })
      for (const { model, steer, way, turned } of all) {
        const [front, ...rear] = model.axles
        const pivot = sum(rear) / rear.length
        const radius = Math.sign(steer) * math.hypot((front - pivot) / math.tan(0.5 * steer), pivot)
        expectNear(way / turned / radius, 1, 0.04)
      }
    })

    it('stop in v² / 2μg on any ground', async () => {
      const { spawn, fleet, drive, position, Vehicle } = await createTrack(backend, { tickRate })
      const all = [
        [0.5, 30],
        [0.5, 8],
        [0.15, 12],
        [0.9, 25],
      ].flatMap(([friction, speed], index) => {
        spawn({ shape: box(100, 0.5, 100), position: [200 * index, -0.5, 0], collider: { friction } })
        const distance = speed ** 2 / (2 * 2 * friction * G)
        return fleet({ position: [200 * index, 0, 0], speed, vehicle: { brake: 1 } }).map((one) => ({
          ...one,
          distance,
        }))
      })
      drive(5, () => all.every(({ car }) => Vehicle.speed[car] < 0.05))
      for (const { car, x, distance } of all) {
        expectNear(position(car)[2] / distance, 1, 0.08)
        expectNear(position(car)[0], x, 0.05)
      }
    })

    it('land a jump at 60 m/s, and drive on', async () => {
      const { road, spawn, fleet, drive, position, velocity, tilt, Wheel } = await createTrack(backend, { tickRate })
      road()
      const angle = 0.17
      const middle = [0, 6 * math.sin(angle) - 0.5 * math.cos(angle), 16]
      spawn({ shape: box(100, 0.5, 6), position: middle, rotation: turn([1, 0, 0], -angle) })
      const all = fleet({ speed: 60 }).map((one) => ({ ...one, top: 0, bottom: 0, tilted: 0 }))
      drive(4.5, () => {
        for (const one of all) {
          one.top = Math.max(one.top, position(one.car)[1] - one.model.height)
          one.bottom = Math.min(one.bottom, position(one.car)[1] - one.model.height)
          one.tilted = Math.max(one.tilted, tilt(one.car))
        }
      })
      for (const { car, wheels, model, x, top, bottom, tilted } of all) {
        expect(top).toBeGreaterThan(5)
        expect(bottom).toBeGreaterThan(-0.7 * model.radius)
        expect(tilted).toBeLessThan(2 * angle)
        expect(wheels.every((wheel) => Wheel.grounded[wheel])).toBe(true)
        expect(velocity(car)[2]).toBeGreaterThan(45)
        expectNear(position(car)[0], x, 0.5)
      }
    })

    it('cross the seams of meshes, heightfields and tiles without a jolt, leaning into a bend', async () => {
      const paths: number[][] = []
      for (const kind of ['slab', 'seams']) {
        const { road, spawn, add, drive, position, velocity } = await createTrack(backend, { tickRate })
        if (kind === 'slab') road()
        else {
          spawn({ shape: gridMesh(40, 0.7), position: [0, 0, 4], rotation: turn([0, 1, 0], Math.PI / 2) })
          spawn({ shape: flatField(41, 0.7), position: [0, 0, 32] })
          for (let z = 47; z < 80; z += 2) spawn({ shape: box(30, 0.5, 1), position: [0, -0.5, z] })
        }
        const cars = MODELS.map(
          (model, lane) =>
            add(model, {
              position: [4 * lane - 8, 0, -2 * lane],
              speed: 20,
              vehicle: { steer: 0.008 * model.axles[0] },
            }).car,
        )
        const path: number[] = []
        drive(3.2, () => void path.push(...cars.flatMap((car) => [position(car)[1] * 10, ...velocity(car)])))
        paths.push(path)
      }
      expect(Math.max(...paths[0].map((value, index) => Math.abs(value - paths[1][index])))).toBeLessThan(0.002)
    })
  })

  it.each(ratesOn(backend).filter((rate) => rate < 240))(
    'neither spin nor tip under a keyboard at %i ticks a second',
    async (tickRate) => {
      const { road, fleet, drive, speed, tilt, driftAngle, Vehicle } = await createTrack(backend, { tickRate })
      road()
      const swerving = fleet({ speed: 30, vehicle: { throttle: 1 } })
      const others = [{ steer: 1 }, { steer: 0.08 }, { steer: 1, brake: 1 }, { steer: 0.2, brake: 0.4 }].flatMap(
        (vehicle, index) => fleet({ position: [0, 0, -200 * (index + 1)], speed: 35, vehicle }),
      )
      let drift = 0
      let tilted = 0
      drive(3, (time) => {
        for (const { car } of swerving) Vehicle.steer[car] = Math.floor(time / 0.7) % 2 ? -1 : 1
        for (const { car } of [...swerving, ...others]) {
          if (speed(car) > 8) drift = Math.max(drift, driftAngle(car))
          tilted = Math.max(tilted, tilt(car))
        }
      })
      expect(drift).toBeLessThan(0.25)
      expect(tilted).toBeLessThan(0.1)
    },
  )

  it('brake and then reverse under a backward throttle, and reach their top speed', async () => {
    const { road, fleet, drive, Vehicle } = await createTrack(backend, { tickRate: 30 })
    road()
    const backing = fleet({ speed: 10, vehicle: { throttle: -1 } })
    const racing = fleet({
      position: [3 * LANE, 0, 0],
      vehicle: { throttle: 1, topSpeed: 15, gearRatios: [3, 1.8, 1] },
    })
    drive(0.5)
    for (const { car } of backing) expectNear([Vehicle.speed[car], Math.sign(Vehicle.gear[car])], [10 - G / 2, 1], 0.3)
    drive(7)
    for (const { car } of backing) expect([Vehicle.gear[car], Vehicle.speed[car] < -5]).toEqual([-1, true])
    for (const { car } of racing)
      expectNear([Vehicle.gear[car], Vehicle.speed[car], Vehicle.rpm[car] / 6000], [3, 15, 1], 0.2)
  })

  it('climb 20° from a stand', async () => {
    const { road, add, drive, Vehicle } = await createTrack(backend)
    const rotation = turn([1, 0, 0], (-20 * Math.PI) / 180)
    road({}, rotation)
    const cars = MODELS.map(
      (model, lane) => add(model, { position: [lane * LANE, 0, 0], rotation, vehicle: { throttle: 1 } }).car,
    )
    drive(4)
    // The car's driven front wheels have barely the grip.
    for (const [index, car] of cars.entries()) expect(Vehicle.speed[car]).toBeGreaterThan(index === 1 ? 0.5 : 2)
  })
})

it.each([
  [30, LORRY],
  [60, CAR],
  [30, KART],
  ...(process.env.STRESS ? MODELS.map((model) => [240, model] as const) : []),
])('ends a recorded minute over hills within 0.5 m on both backends, at %i ticks a second', async (tickRate, model) => {
  const heights = Float32Array.from(
    { length: 161 * 161 },
    (_, at) => model.radius * math.sin((at % 161) / 2.3) * math.sin(Math.floor(at / 161) / 2.9),
  )
  const ends: number[][] = []
  for (const backend of backends) {
    const { spawn, add, drive, position, speed, Vehicle } = await createTrack(backend, { tickRate })
    spawn({ shape: { type: 'heightfield', heights, columns: 161, rows: 161, cellSize: 6 } })
    const { car } = add(model, { position: [0, model.radius, 0] })
    const random = seededRandom(tickRate + model.mass)
    let way = 0
    drive(60, (time) => {
      way += speed(car) / tickRate
      if (time % 1.5 !== 0) return
      Vehicle.steer[car] = random() * 1.6 - 0.7
      Vehicle.brake[car] = random() < 0.15 ? 0.5 : 0
      Vehicle.throttle[car] = random()
    })
    expect(way).toBeGreaterThan(300)
    ends.push(position(car))
  }
  expectNear(math.length(math.subtract(math.vec3(), ends[0], ends[1])), 0, 0.5)
})
