import { addForce, ignoreCollision, isSleeping, onJointBreak, teleport } from '@bitphys/core'
import { addComponent, removeEntity } from 'bitecs'
import { expect, test } from 'vitest'
import { backends, box, cylinder, expectNear, onEachBackend, sphere, turn } from '../context.js'
import { createJointRig, GRAVITY, type JointRig } from './joint-rig.js'
import { type Bridge, hangBridge, hangNet, spawnBar, Z } from './structures.js'

const BRIDGE: Bridge = { count: 10, pitch: 0.5, plankMass: 2, sag: 0.08, hinged: true }

/** How far a body's centre is above that of the nearest plank. */
function heightOver({ position }: JointRig, body: number, planks: number[]) {
  const [x, y] = position(body)
  const [nearest] = planks.map(position).sort((a, b) => Math.abs(a[0] - x) - Math.abs(b[0] - x))
  return y - nearest[1]
}

/** A light shelf that is welded to the world at a slope, with its top through the origin. */
function weldShelf(rig: JointRig, slope: number, collider = {}) {
  const position = [0.05 * Math.sin(slope), -0.05 * Math.cos(slope), 0]
  const a = rig.spawn({ shape: box(8, 0.05, 2), position, rotation: turn(Z, slope), collider, body: { mass: 1 } })
  return rig.join({ type: 'fixed', a })
}

onEachBackend('light jointed bodies under a heavy load', (backend) => {
  test.each([
    { ...BRIDGE, ratio: 200, round: true, drop: 1.5 },
    { ...BRIDGE, ratio: 200, round: false, drop: 1.5, sag: 0, hinged: false },
    { ...BRIDGE, ratio: 10, round: false, drop: 0.5, count: 30, plankMass: 20 },
    { ...BRIDGE, ratio: 200, round: true, drop: 0, count: 30, sag: 0 },
    { ...BRIDGE, ratio: 5000, round: false, drop: 0.1, pitch: 0.1, plankMass: 0.01, hinged: false },
    { ...BRIDGE, ratio: 200, round: true, drop: 12 },
  ])('$count planks of $pitch m that sag by $sag carry $ratio times one from $drop m up', async (settings) => {
    const { pitch, plankMass, ratio, round, drop } = settings
    const rig = await createJointRig(backend)
    const { planks, joints, deck } = hangBridge(rig, settings)
    const position = [0.6 * pitch, deck + 1.1 * pitch + drop, 0]
    const load = rig.spawn({ shape: round ? sphere(pitch) : box(pitch), position, body: { mass: ratio * plankMass } })
    for (let tick = 0; tick < 180; tick++) {
      rig.run(1)
      expect(rig.gap(joints)).toBeLessThan(0.04 * pitch)
      expect(heightOver(rig, load, planks)).toBeGreaterThan(0.6 * pitch)
    }
    expect(heightOver(rig, load, planks)).toBeGreaterThan(0.95 * pitch)
  })

  test('a boulder rolls across a bridge, and so does a heavy cart on light wheels', async () => {
    const rig = await createJointRig(backend)
    const { planks, joints } = hangBridge(rig, { ...BRIDGE, count: 16, sag: 0.02 })
    for (const x of [-14, 14]) rig.spawn({ shape: box(10, 1, 2), position: [x, -0.96, 0] })
    const body = { mass: 400, linearVelocity: [5, 0, 0], angularVelocity: [0, 0, -10] }
    const boulder = rig.spawn({ shape: sphere(0.5), position: [-5, 0.54, 0], body })
    const cart = rig.spawn({ shape: box(0.8, 0.1, 0.3), position: [-12, 0.6, 0], body: { mass: 400 } })
    for (const position of [-12.7, -11.3].flatMap((x) => [-0.5, 0.5].map((z) => [x, 0.39, z]))) {
      const a = rig.spawn({
        shape: cylinder(0.35, 0.1),
        position,
        rotation: turn([1, 0, 0], Math.PI / 2),
        body: { mass: 5 },
      })
      rig.join({ type: 'hinge', a, b: cart, axis: Z, motor: { velocity: -10, maxForce: 200 } })
    }
    for (let tick = 0; tick < 400; tick++) {
      rig.run(1)
      expect(rig.gap(joints)).toBeLessThan(0.02)
      for (const load of [boulder, cart]) {
        if (Math.abs(rig.position(load)[0]) < 3.5) expect(heightOver(rig, load, planks)).toBeGreaterThan(0.45)
      }
    }
    expect(Math.min(rig.position(boulder)[0], rig.position(cart)[0])).toBeGreaterThan(5)
  })

  test.each([[1000, 'slab'], ...[2000, 3500, 5000, 5002, 5013, 5014, 5024].map((mass) => [mass, 'floor of tiles'])])(
    'a cart of %d kg lands on wheels of 5 kg, and drives off over a %s',
    async (mass, floor) => {
      const rig = await createJointRig(backend)
      if (floor === 'slab') rig.ground()
      else for (let x = -2; x < 16; x++) rig.spawn({ shape: box(0.5, 0.5, 4), position: [x, -0.5, 0] })
      const cart = rig.spawn({ shape: box(0.8, 0.1, 0.1), position: [0, 0.8, 0], body: { mass } })
      const hubs = [-0.7, 0.7].flatMap((x) => [-0.5, 0.5].map((z) => [x, 0.65, z]))
      const axles = hubs.map((position) => {
        const rotation = turn([1, 0, 0], Math.PI / 2)
        const a = rig.spawn({ shape: cylinder(0.35, 0.1), position, rotation, body: { mass: 5 } })
        return rig.join({ type: 'hinge', a, b: cart, axis: Z })
      })
      for (let tick = 0; tick < 70; tick++) {
        rig.run(1)
        expect(rig.position(cart)[1]).toBeGreaterThan(0.45)
      }
      expect(isSleeping(rig.physics, cart)).toBe(true)
      const acceleration = 2
      for (const axle of axles)
        rig.change(axle, { motor: { velocity: -100, maxForce: (acceleration * mass * 0.35) / 4 } })
      for (let tick = 1; tick <= 180; tick++) {
        rig.run(1)
        expectNear(rig.position(cart)[1], 0.5, 0.01)
        if (tick === 5) for (const axle of axles) expect(rig.state(axle).force).toBeGreaterThan((mass * GRAVITY) / 8)
      }
      expectNear(rig.velocity(cart)[0] / (3 * acceleration), 1, 0.05)
    },
  )

  test.each([20, 200])('a rope of 0.2 kg links stays on a beam, with %d kg at each end', async (mass) => {
    const rig = await createJointRig(backend)
    rig.spawn({ shape: cylinder(0.3, 1), rotation: turn([1, 0, 0], Math.PI / 2) })
    const side = (x: number) => [0.2, 0.4, 0.6].map((down) => [x, -down, 0])
    const arch = [0, 1, 2, 3, 4, 5].map((k) => [
      -0.34 * Math.cos((k * Math.PI) / 5),
      0.34 * Math.sin((k * Math.PI) / 5),
      0,
    ])
    const pins = [...side(-0.34).reverse(), ...arch, ...side(0.34)]
    const weight = (x: number) => rig.spawn({ shape: sphere(0.15), position: [x, -0.8, 0], body: { mass } })
    const links = pins.slice(1).map((to, index) => spawnBar(rig, pins[index], to, 0.2, [0.02, 0.04]))
    const bodies = [weight(-0.34), ...links, weight(0.34)]
    const joints = pins.map((anchor, index) =>
      rig.join({ type: 'point', a: bodies[index + 1], b: bodies[index], anchor }),
    )
    for (let tick = 0; tick < 120; tick++) {
      rig.run(1)
      expect(rig.gap(joints)).toBeLessThan(0.005)
    }
    expectNear(rig.position(links[5])[1], 0.32, 0.005)
  })

  test.each([
    [5, 0.3, 0.2, false],
    [6, 0.05, 0.002, true],
  ])(
    'a net of %d knots a side, %d m apart and of %d kg, catches 200 times one',
    async (side, pitch, mass, hasRopes) => {
      const rig = await createJointRig(backend)
      const joints = hangNet(rig, side, pitch, mass, hasRopes)
      const position = [0.2 * pitch, 4 * pitch, 0.1 * pitch]
      const ball = rig.spawn({ shape: sphere(1.6 * pitch), position, body: { mass: 200 * mass } })
      for (let tick = 0; tick < 90; tick++) {
        rig.run(1)
        expect(Math.max(...joints.map((joint) => rig.state(joint).offset))).toBeLessThan(1.05 * pitch)
        expect(rig.position(ball)[1]).toBeGreaterThan(pitch)
      }
    },
  )

  test.each([
    [0.3, 0.5, 200],
    [0.5, 0.3, 200],
    [0.4, 0.05, 5000],
  ])('a crate on a shelf at %d rad has the friction of %d, at %d kg', async (slope, friction, mass) => {
    const rig = await createJointRig(backend)
    const weld = weldShelf(rig, slope, { friction })
    const position = [-0.25 * Math.sin(slope), 0.25 * Math.cos(slope), 0]
    const crate = rig.spawn({
      shape: box(0.5, 0.25, 0.5),
      position,
      rotation: turn(Z, slope),
      collider: { friction },
      body: { mass },
    })
    rig.run(25)
    const sliding = Math.max(Math.sin(slope) - friction * Math.cos(slope), 0)
    expectNear(Math.hypot(...rig.velocity(crate)), (GRAVITY * sliding * 25) / 60, 0.02)
    const load = Math.hypot(Math.cos(slope), Math.sin(slope) - sliding) * mass * GRAVITY
    expectNear(rig.state(weld).force / load, 1, 0.02)
  })

  test('a crate slides to a stop in the direction that it was going, and stops turning', async () => {
    const rig = await createJointRig(backend)
    weldShelf(rig, 0, { friction: 0.5 })
    const crate = (z: number, body: object) =>
      rig.spawn({ shape: box(0.3), position: [0, 0.3, z], collider: { friction: 0.5 }, body: { mass: 300, ...body } })
    const slider = crate(0, { linearVelocity: [2.4, 0, 1.8] })
    const spinner = crate(-1.2, { angularVelocity: [0, 5, 0], angularDamping: 0 })
    rig.run(60)
    const way = 9 / GRAVITY - 3 / 120
    expectNear(rig.position(slider), [0.8 * way, 0.3, 0.6 * way], 0.01)
    expectNear(rig.spin(spinner), [0, 0, 0], 0.01)
  })

  test.each([0, 0.7])(
    'a ball bounces by its restitution of %d, and reports the speed of its fall',
    async (restitution) => {
      const rig = await createJointRig(backend)
      weldShelf(rig, 0)
      const ball = rig.spawn({
        shape: sphere(0.5),
        position: [0, 1.5, 0],
        collider: { restitution },
        body: { mass: 300 },
      })
      const { events } = rig.listen({ entity: ball })
      let rebound = 0
      for (let tick = 0; tick < 40; tick++) {
        rig.run(1)
        rebound = Math.max(rebound, rig.velocity(ball)[1])
      }
      const fall = Math.sqrt(2 * GRAVITY)
      expectNear(events[0].approachSpeed, fall, 0.2)
      expectNear(rebound, restitution * fall, 0.25)
    },
  )

  test.each([
    [1.3, false],
    [0.7, true],
  ])('a shelf that is rated %d times a load breaks: %s', async (rating, breaks) => {
    const rig = await createJointRig(backend)
    rig.change(weldShelf(rig, 0), { breakForce: rating * 500 * GRAVITY })
    rig.spawn({ shape: box(0.5), position: [0, 0.5, 0], body: { mass: 500 } })
    let hasBroken = false
    onJointBreak(rig.physics, () => {
      hasBroken = true
    })
    rig.run(2)
    expect(hasBroken).toBe(breaks)
  })

  const CHANGES: Record<string, [(rig: JointRig, load: number, planks: number[]) => unknown, boolean]> = {
    'is pushed': [({ physics }, load) => addForce(physics, load, [500, 0, 0]), true],
    'is reweighed': [(rig, load) => rig.setBody(load, { mass: 900 }), true],
    'has a plank reweighed': [(rig, _, planks) => rig.setBody(planks[5], { mass: 1 }), true],
    'goes to the other backend': [({ physics }) => physics.setBackend(backends[1 - backends.indexOf(backend)]), true],
    'is put below': [({ physics }, load) => teleport(physics, load, { position: [0, -1, 0] }), false],
    'ignores the planks': [
      ({ physics }, load, planks) => planks.map((one) => ignoreCollision(physics, load, one)),
      false,
    ],
    'becomes a sensor': [
      ({ world, Collider }, load) => addComponent(world, load, Collider.with({ sensor: true })),
      false,
    ],
    'loses a plank': [({ world }, _, planks) => removeEntity(world, planks[5]), false],
  }
  test.each(Object.keys(CHANGES))('a load that has come to rest on a bridge %s', async (name) => {
    const [change, stays] = CHANGES[name]
    const rig = await createJointRig(backend)
    const { planks, deck } = hangBridge(rig, { ...BRIDGE, sag: 0.01 })
    const load = rig.spawn({ shape: box(0.4), position: [0.1, deck + 0.4, 0], body: { mass: 400 } })
    for (let tick = 0; tick < 400 && (tick === 0 || !isSleeping(rig.physics, load)); tick++) rig.run(1)
    expect(isSleeping(rig.physics, load)).toBe(true)
    const rest = rig.position(load)[1]
    await change(rig, load, planks)
    rig.run(50)
    if (stays) expectNear(rig.position(load)[1], rest, 0.02)
    else expect(rig.position(load)[1]).toBeLessThan(rest - 1)
    removeEntity(rig.world, load)
    rig.run(2)
  })
})
