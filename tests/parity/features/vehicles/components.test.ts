import {
  forEachWheel,
  getChildren,
  instantiate,
  isSleeping,
  math,
  type PhysicsError,
  putToSleep,
  teleport,
} from '@bitphys/core'
import { addComponent, addEntity, getComponent, Prefab, removeComponent, removeEntity } from 'bitecs'
import { expect, it } from 'vitest'
import { backends, box, expectNear, onEachBackend, turn } from '../../context.js'
import { createPeers } from '../../network/peers.js'
import { fitsSchema, fork } from '../../scene/saved-game.js'
import { addVehicle, CAR, KART, LORRY } from './models.js'
import { createTrack, G } from './track.js'

const [backend] = backends

it('bounces at the set frequency, and dies down by the damping ratio', async () => {
  const { road, add, drive, position } = await createTrack(backend, { tickRate: 240 })
  road()
  const { car } = add(CAR, { position: [0, 0.03, 0], wheel: { frequency: 2, dampingRatio: 0.1 } })
  const heights = [0.03]
  drive(0.7, () => void heights.push(position(car)[1] - CAR.height))
  const peak = Math.max(...heights.slice(60))
  expectNear(heights.indexOf(peak) / 240, 0.5, 0.01)
  expectNear(peak / 0.03, math.exp(-2 * Math.PI * 0.1), 0.02)
})

it('rests on rigid and on very stiff suspension, and sags under cargo, at 30 ticks a second', async () => {
  const { road, spawn, add, drive, position, sleeps } = await createTrack(backend, { tickRate: 30 })
  road()
  const cars = [{ travel: 0 }, { frequency: 50, dampingRatio: 0 }, { frequency: 2 }].map(
    (wheel, lane) => add(CAR, { position: [10 * lane, 0.05, 0], wheel }).car,
  )
  spawn({ shape: box(0.5, 0.2, 0.5), position: [20, 1.4, 0], body: { mass: 600 } })
  drive(4)
  const sag = (G * 0.5) / (2 * Math.PI * 2) ** 2
  expectNear(
    cars.map((car) => CAR.height - position(car)[1]),
    [0, 0, sag],
    0.003,
  )
  expect(cars.every(sleeps)).toBe(true)
})

it('stays where it is respawned or put to sleep, however fast its wheels turned', async () => {
  const { world, physics, road, fleet, drive, position, sleeps, Rigidbody, Vehicle, Wheel } = await createTrack(backend)
  road()
  const respawned = fleet({ speed: 30 })
  const parked = fleet({ position: [15, 0, 0], speed: 30 })
  drive(0.5)
  for (const { car, x, model } of respawned) {
    teleport(physics, car, { position: [x, model.height, 0], rotation: [0, 0, 0, 1] })
    addComponent(world, car, Rigidbody.with({ linearVelocity: [0, 0, 0], angularVelocity: [0, 0, 0] }))
  }
  for (const { car } of parked) putToSleep(physics, car)
  drive(2)
  for (const { car } of respawned) expectNear(position(car)[2], 0, 0.01)
  for (const { car, wheels } of [...respawned, ...parked]) {
    expect([sleeps(car), Vehicle.speed[car], Wheel.rpm[wheels[0]]]).toEqual([true, 0, 0])
  }
})

it('is put to sleep whatever its inputs were before, and wakes for those that come after', async () => {
  const { world, physics, road, add, drive, sleeps, Vehicle } = await createTrack(backend)
  road()
  const cars = [0, 1, 2, 3].map((lane) => add(CAR, { position: [10 * lane, 0, 0], vehicle: { throttle: 1 } }).car)
  drive(1)
  const write = (car) => {
    Vehicle.throttle[car] = 0
    Vehicle.brake[car] = 1
  }
  const set = (car) => addComponent(world, car, Vehicle.with({ throttle: 0, brake: 1 }))
  write(cars[0])
  set(cars[1])
  for (const car of cars) putToSleep(physics, car)
  write(cars[2])
  set(cars[3])
  drive(0.05)
  expect(cars.map(sleeps)).toEqual([true, true, false, false])
})

it('wakes and slides when the slope that it is parked on turns to ice', async () => {
  const { world, road, add, drive, speed, sleeps, Collider } = await createTrack(backend)
  const rotation = turn([1, 0, 0], 0.3)
  const slope = road({}, rotation)
  const cars = [KART, LORRY].map(
    (model, lane) => add(model, { position: [20 * lane, 0, 0], rotation, vehicle: { brake: 1 } }).car,
  )
  drive(3)
  expect(cars.map(sleeps)).toEqual([true, true])
  addComponent(world, slope, Collider.with({ friction: 0.05 }))
  drive(1)
  for (const car of cars) expectNear(speed(car), G * (Math.sin(0.3) - 0.1 * Math.cos(0.3)), 0.25)
})

it('leans half as much with anti-roll bars, and tips only with its full lever', async () => {
  const { road, add, drive, tilt, axis } = await createTrack(backend)
  road()
  const [loose, barred] = [0, 1].map(
    (antiRoll) => add(CAR, { position: [50 * antiRoll, 0, 0], speed: 15, vehicle: { steer: 0.1, antiRoll } }).car,
  )
  const tall = [null, 1].map(
    (rollInfluence, lane) =>
      add(LORRY, { position: [-100 - 100 * lane, 0, 0], speed: 20, vehicle: { steer: 1, rollInfluence } }).car,
  )
  drive(3)
  expectNear(axis(barred, [1, 0, 0])[1] / axis(loose, [1, 0, 0])[1], 0.5, 0.05)
  expect(tall.map((car) => tilt(car) > 1)).toEqual([false, true])
})

it('locks, spins and slides its wheels without the assists', async () => {
  const { road, add, drive, position, driftAngle, Wheel } = await createTrack(backend)
  road()
  const locked = add(CAR, { speed: 20, vehicle: { brake: 1, abs: false, dragArea: 0 }, wheel: { slideGrip: 0.6 } })
  const spinning = add(KART, { position: [20, 0, 0], vehicle: { throttle: 1, tractionControl: false } })
  const sliding = add(CAR, { position: [100, 0, 0], speed: 15, vehicle: { steer: 0.5, handbrake: 1 } })
  drive(1)
  expect(Wheel.rpm[locked.wheels[0]]).toBe(0)
  expectNear(Wheel.slip[locked.wheels[0]], 10, 0.5)
  expect(Wheel.slip[spinning.wheels[2]]).toBeGreaterThan(3)
  expect(driftAngle(sliding.car)).toBeGreaterThan(0.5)
  drive(3)
  // The grip comes back as it slows.
  expectNear(position(locked.car)[2] / (20 ** 2 / (2 * 0.6 * G)), 0.95, 0.05)
})

it('pulls away with one side on ice only as far as its differential locks', async () => {
  const { spawn, add, drive, Vehicle } = await createTrack(backend)
  const cars = [0, 0.1, 1].map((differentialLock, lane) => {
    for (const side of [0, 1])
      spawn({ shape: box(5, 1, 50), position: [20 * lane + 10 * side - 5, -1, 0], collider: { friction: side / 2 } })
    return add(CAR, { position: [20 * lane, 0, 0], vehicle: { throttle: 1, differentialLock } }).car
  })
  drive(1)
  const [open, slipping, locked] = cars.map((car) => Vehicle.speed[car])
  expect(open).toBeLessThan(0.05)
  expectNear(slipping, 0.7, 0.2)
  expect(locked).toBeGreaterThan(2 * slipping)
})

it('slows by its drag and its rolling resistance', async () => {
  const { road, add, drive, Vehicle } = await createTrack(backend)
  road()
  const { car } = add(CAR, { speed: 40, vehicle: { dragArea: 1 }, wheel: { driven: false } })
  drive(1)
  // The wheels' spin adds 3% to the mass.
  expectNear(40 - Vehicle.speed[car], ((0.6 * 39.5 ** 2) / CAR.mass + 0.012 * G) / 1.03, 0.03)
})

it('spins, steers and lifts the Transform of a wheel, through turned and scaled parents', async () => {
  const { physics, world, road, spawn, drive, position, axis, Vehicle, Wheel } = await createTrack(backend)
  road()
  const car = spawn({ shape: box(0.45, 0.2, 1), position: [0, 0.7, 0], scale: [2, 2, 2], body: { mass: 1200 } })
  addComponent(world, car, Vehicle.with({ steer: 1, throttle: 0.2 }))
  const holder = spawn({ parent: car, rotation: turn([0, 1, 0], Math.PI), scale: [-0.5, 0.5, 0.5] })
  // The meshes are cylinders about Y.
  const rotation = turn([0, 0, 1], Math.PI / 2)
  const wheels = [0.8, -0.8].flatMap((x) => [
    spawn({ parent: holder, position: [x, -0.37, -1.3], rotation }),
    spawn({ parent: car, position: [x / 2, -0.185, -0.65], rotation }),
  ])
  for (const [index, wheel] of wheels.entries())
    addComponent(world, wheel, Wheel.with({ steered: index % 2 === 0, driven: true }))
  drive(2)
  const radius = 2.6 / math.tan(0.5)
  const angles = [math.atan(2.6 / (radius - 0.8)), 0, math.atan(2.6 / (radius + 0.8)), 0]
  const spokes = wheels.map((wheel) => axis(wheel, [0, 0, 1]))
  drive(1 / 60)
  for (const [index, wheel] of wheels.entries()) {
    expectNear(Wheel.steerAngle[wheel], angles[index], 1e-4)
    expectNear(position(wheel)[1], 0.33, 0.003)
    const axle = axis(car, [math.cos(angles[index]), 0, -math.sin(angles[index])])
    expectNear(Math.abs(math.dot(axis(wheel, [0, 1, 0]), axle)), 1, 1e-4)
    const spun = math.dot(math.cross(math.vec3(), spokes[index], axis(wheel, [0, 0, 1])), axle)
    expectNear(spun, (Wheel.rpm[wheel] * 2 * Math.PI) / 3600, 0.003)
    expect(spun).toBeGreaterThan(0.05)
  }
  const seen: number[] = []
  forEachWheel(physics, ({ entity }) => seen.push(entity))
  expect(seen).toEqual(wheels)
})

it('takes a written Transform as the place at rest, and copies a wheel at rest', async () => {
  const { physics, world, road, add, drive, position, sleeps, Transform, Vehicle } = await createTrack(backend)
  road()
  const { car, wheels } = add(CAR, { position: [0, 0.3, 0], vehicle: { steer: 1 }, speed: 2 })
  const prefab = add(KART, { position: [-10, 5, 0] }).car
  addComponent(world, prefab, Prefab)
  drive(0.1)
  const copy = instantiate(physics, car, { position: [10, 0.7, 0] })
  const kart = instantiate(physics, prefab, { position: [-10, 0.3, 0] })
  const rest = getComponent(world, getChildren(physics, copy)[0], Transform)
  expectNear([...rest.position, ...rest.rotation], [0.8, -0.37, 1.3, 0, 0, 0, 1], 1e-6)
  for (const entity of [car, copy]) Vehicle.brake[entity] = 1
  drive(3)
  expect(sleeps(car)).toBe(true)
  for (const wheel of wheels) Transform.positionY[wheel] = -0.5
  drive(3)
  expectNear(
    [car, copy, kart].map((entity) => position(entity)[1]),
    [0.83, 0.7, KART.height],
    0.002,
  )
})

it('wakes for an input, a setting and a lost wheel, and falls without its component', async () => {
  const { world, road, add, drive, position, sleeps, tilt, Vehicle, Wheel } = await createTrack(backend, {
    onError() {},
  })
  road()
  const all = [0, 1, 2, 3].map((lane) => add(CAR, { position: [10 * lane, 0, 0] }))
  drive(1)
  expect(all.every(({ car }) => sleeps(car))).toBe(true)
  Vehicle.steer[all[0].car] = 7
  for (const wheel of all[1].wheels) addComponent(world, wheel, Wheel.with({ radius: 0.43 }))
  for (const wheel of all[2].wheels.slice(0, 2)) removeEntity(world, wheel)
  removeComponent(world, all[3].car, Vehicle)
  drive(3)
  expectNear(Wheel.steerAngle[all[0].wheels[0]], 0.58, 0.01)
  expectNear([position(all[1].car)[1], position(all[3].car)[1]], [0.8, 0.4], 0.01)
  expect(tilt(all[2].car)).toBeGreaterThan(0.05)
  expect(Wheel.grounded[all[3].wheels[0]]).toBe(0)
})

it('names what cannot work, once, and goes on', async () => {
  const errors: PhysicsError[] = []
  const { world, road, spawn, add, drive, Vehicle, Wheel, Parent } = await createTrack(backend, {
    onError: (error) => errors.push(error),
  })
  expect(() => Vehicle.with({ throttle: Number.NaN })).toThrow(/Vehicle.throttle/)
  expect(() => Vehicle.with({ gearRatios: [1, 2] })).toThrow(/Vehicle.gearRatios/)
  expect(() => Wheel.with({ radius: 0 })).toThrow(/Wheel.radius/)
  road()
  const { car } = add(CAR, { vehicle: { throttle: 0.5 } })
  const orphan = spawn()
  const solid = spawn({ parent: car, shape: box(0.1) })
  const bodiless = spawn({ shape: box(), position: [10, 0, 0] })
  for (const wheel of [orphan, solid]) addComponent(world, wheel, Wheel)
  const placeless = addEntity(world, Parent.with({ entity: car }), Wheel)
  addComponent(world, bodiless, Vehicle)
  Vehicle.throttle[car] = Number.NaN
  drive(1)
  expect(errors.map(({ code, field, entity }) => [code, field, entity])).toEqual([
    ['invalid-parent', 'Wheel', orphan],
    ['invalid-value', 'Wheel', solid],
    ['invalid-value', 'Wheel', placeless],
    ['invalid-value', 'Vehicle.throttle', car],
    ['no-body', 'Vehicle', bodiless],
  ])
  expect(Vehicle.throttle[car]).toBe(0.5)
  expect(Vehicle.speed[car]).toBeGreaterThan(2)
})

onEachBackend('Vehicles', (backend) => {
  it('carry on from a save, in a bend, in the air and asleep', async () => {
    const track = await createTrack(backend)
    const { road, add, drive, position, rotation } = track
    road()
    const all = [
      add(CAR, { speed: 20, vehicle: { throttle: 1, steer: 0.2, gearRatios: [3, 2, 1] }, wheel: { travel: 0.3 } }),
      add(KART, { position: [50, 6, 0], speed: 5 }),
      add(LORRY, { position: [-50, 0, 0], vehicle: { brake: 1 } }),
    ]
    drive(1)
    const copy = await fork(backend, track)
    expect(fitsSchema(copy.file), JSON.stringify(fitsSchema.errors)).toBe(true)
    copy.run(1)
    expect(isSleeping(copy.physics, copy.twin(all[2].car))).toBe(true)
    copy.run(119)
    drive(2)
    for (const entity of all.flatMap(({ car, wheels }) => [car, ...wheels])) {
      expectNear(copy.position(copy.twin(entity)), position(entity), 0.01)
      expectNear(copy.rotation(copy.twin(entity)), rotation(entity), 0.01)
    }
  })

  it('reach a late joiner, and drive on there as on the server', async () => {
    const { server, client, sync, twin, runBoth } = await createPeers(backend)
    server.ground()
    const { car, wheels } = addVehicle(server.physics, CAR, {
      position: [0, 0.2, 0],
      vehicle: { throttle: 1, steer: 0.3 },
    })
    const parked = addVehicle(server.physics, KART, { position: [-20, 0, 0] }).car
    server.run(20)
    for (let round = 0; round < 4; round++) {
      sync()
      runBoth(30)
      for (const entity of [car, ...wheels, parked])
        expectNear(client.position(twin(entity)), server.position(entity), 0.01)
    }
    sync()
    expect(sync().differed).toBe(false)
  })
})
