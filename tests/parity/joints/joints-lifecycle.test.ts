import {
  addImpulse,
  getChildren,
  getStats,
  ignoreCollision,
  instantiate,
  isSleeping,
  type JointSettings,
  teleport,
} from '@bitphys/core'
import { addComponent, addEntity, addPrefab, entityExists, getComponent, removeComponent, removeEntity } from 'bitecs'
import { expect, test } from 'vitest'
import { backends, box, expectNear, NO_GRAVITY, onEachBackend, sphere, turn } from '../context.js'
import { createJointRig, type JointRig } from './joint-rig.js'

const Z = [0, 0, 1]

/** Three links asleep, hanging from a static hook at the origin. */
function hangChain(rig: JointRig) {
  const hook = rig.spawn({ shape: sphere(0.1) })
  const { links, joints } = rig.chain(3, [0, 0, 0], 0, { type: 'point' })
  const top = rig.join({ type: 'point', a: links[0], b: hook, anchor: [0, 0, 0] })
  rig.run(60)
  expect(links.every((link) => isSleeping(rig.physics, link))).toBe(true)
  return { hook, links, top, joints: [top, ...joints] }
}

type Hanging = JointRig & ReturnType<typeof hangChain>

onEachBackend('the life of a joint', (backend) => {
  test.each<[string, (scene: Hanging) => unknown]>([
    ['its hook is removed', ({ world, hook }) => removeEntity(world, hook)],
    ['its hook is disabled', ({ Collider, hook }) => Collider.enabled.fill(0, hook, hook + 1)],
    ['its hook becomes dynamic', ({ setBody, hook }) => setBody(hook, { mass: 1 })],
    ['its joint is removed', ({ world, top }) => removeEntity(world, top)],
    ['its Joint is taken off', ({ world, Joint, top }) => removeComponent(world, top, Joint)],
    ['its joint is disabled', ({ change, top }) => change(top, { enabled: false })],
    ['its joint becomes a slider', ({ change, top }) => change(top, { type: 'slider', axis: [0, 1, 0] })],
  ])('a sleeping chain falls at once and as one when %s', async (_, act) => {
    const rig = await createJointRig(backend)
    const chain = hangChain(rig)
    act({ ...rig, ...chain })
    rig.run(10)
    for (const link of chain.links) expectNear(rig.velocity(link), [0, -9.81 / 6, 0], 0.02)
  })

  test('a sleeping chain follows a hook that is moved, however slowly', async () => {
    const rig = await createJointRig(backend)
    const { hook, links } = hangChain(rig)
    rig.physics.onTick(() => {
      rig.Transform.positionY[hook] += 0.0001
    })
    rig.run(200)
    expectNear(rig.position(links[2]), [0, -1.25 + 0.02, 0], 0.002)
  })

  test.each([0.005, 4])('a kinematic hand with no collider drags a chain at %d m/s', async (speed) => {
    const { world, physics, spawn, chain, join, setBody, run, gap, position } = await createJointRig(backend)
    const hand = spawn({ body: { motion: 'kinematic' } })
    const { links, joints } = chain(3, [0, 0, 0], 0, { type: 'point' })
    const grip = join({ type: 'point', a: links[0], b: hand, anchor: [0, 0, 0] })
    run(60)
    setBody(hand, { linearVelocity: [speed, 0, 0] })
    for (let tick = 0; tick < 120; tick++) {
      run(1)
      expect(gap([grip])).toBeLessThan(speed > 1 ? 0.015 : 0.001)
    }
    expect(gap(joints)).toBeLessThan(0.005)
    expectNear(position(hand), [2 * speed, 0, 0], 1e-3)
    removeEntity(world, grip)
    run(1)
    expect(getStats(physics).bodies).toBe(3)
  })

  test('a sleeping chain that is struck wakes whole, and stays closed', async () => {
    const rig = await createJointRig(backend)
    const { links, joints } = hangChain(rig)
    rig.spawn({ shape: sphere(0.2), position: [-1, -0.6, 0], body: { mass: 20, linearVelocity: [5, 0, 0] } })
    for (let tick = 0; tick < 30; tick++) {
      rig.run(1)
      expect(rig.gap(joints)).toBeLessThan(0.02)
    }
    expect(links.some((link) => isSleeping(rig.physics, link))).toBe(false)
  })

  test('it stays in its place on a body that is reshaped, reweighed and disabled', async () => {
    const { world, Collider, spawn, join, setBody, run, state } = await createJointRig(backend)
    const a = spawn({
      shape: box(0.2),
      position: [0, -1, 0],
      rotation: turn([0, 1, 0], 0.5),
      body: { angularDamping: 3, linearDamping: 3 },
    })
    const joint = join({ type: 'hinge', a, anchor: [0, 0, 0], axis: Z })
    const changes = [
      () => addComponent(world, a, Collider.with({ shape: box(0.1, 0.3, 0.5), rotation: turn([0.6, 0.8, 0], 1) })),
      () => spawn({ shape: box(0.3), parent: a, position: [1, 0.2, 0.3] }),
      () => setBody(a, { centerOfMass: [-0.3, 0, 0] }),
    ]
    for (const change of changes) {
      run(200)
      const { angle } = state(joint)
      change()
      run(1)
      expectNear(state(joint).offsets, [0, 0, 0], 0.001)
      expectNear(state(joint).angles, [angle, 0, 0], 0.005)
    }
    const before = state(joint)
    Collider.enabled.fill(0)
    run(5)
    expect(state(joint).active).toBe(false)
    Collider.enabled.fill(1)
    run(60)
    expect(state(joint).active).toBe(true)
    expect(Math.abs(state(joint).angle - before.angle)).toBeGreaterThan(0.1)
    expectNear(state(joint).offsets, [0, 0, 0], 0.001)
  })

  test('its frames scale with their bodies, also where that rebuilds nothing', async () => {
    const { world, Transform, block, spawn, join, run, position } = await createJointRig(backend)
    const arm = spawn({ body: { motion: 'static' }, scale: [2, 2, 2] })
    const a = block({ position: [2, -1, 0], scale: [1, 4, 1] })
    join({ type: 'fixed', a, b: arm, frameA: { position: [0, 0.25, 0] }, frameB: { position: [1, 0, 0] } })
    run(40)
    expectNear(position(a), [2, -1, 0], 0.001)
    addComponent(world, arm, Transform.with({ scale: [3, 3, 3] }))
    run(20)
    expectNear(position(a), [3, -1, 0], 0.001)
  })

  test.each([
    [-1, 1, 1],
    [1, -1, 1],
    [1, 1, -1],
    [-1, -1, 1],
  ])('a machine under a scale of [%d, %d, %d] moves as its mirror image', async (...signs) => {
    const { world, physics, Parent, Transform, block, spawn, join, run, position } = await createJointRig(
      backend,
      NO_GRAVITY,
    )
    const root = spawn()
    const common = { axis: [2, 3, 6], anchor: [1, 0, 0], motor: { velocity: 2 }, limits: [-0.2, 0.7] }
    for (const type of ['hinge', 'slider'] as const) {
      const a = block({ parent: root, position: [2, 1, 0.5], collider: { collidesWith: [] } })
      const b = spawn({ parent: root, body: { motion: 'static' }, rotation: turn(Z, 1) })
      addComponent(world, join({ type, a, b, ...common }), Parent.with({ entity: root }))
    }
    const copy = instantiate(physics, root)
    addComponent(world, copy, Transform.with({ scale: signs }))
    run(40)
    const places = (entity: number) => getChildren(physics, entity).map(position)
    const mirrored = places(root).flatMap((place) => place.map((part, axis) => part * signs[axis]))
    expectNear(places(copy).flat(), mirrored, 0.002)
  })

  test('it goes with either body, and the next owners of the ids inherit nothing', async () => {
    const { world, block, join, run, velocity } = await createJointRig(backend)
    const [a, b, c] = [0, 1, 2].map((x) => block({ position: [x, 0, 0] }))
    const joints = [join({ type: 'fixed', a, b }), join({ type: 'fixed', a: b, b: c }), join({ type: 'fixed', a })]
    run(120)
    removeEntity(world, b)
    expect(joints.map((joint) => entityExists(world, joint))).toEqual([false, false, true])
    const heirs = [5, 6, 7].map((x) => block({ position: [x, 0, 0] }))
    expect(heirs).toContain(b)
    run(6)
    expectNear(
      [a, c, ...heirs].map((body) => velocity(body)[1]),
      [0, -0.981, -0.981, -0.981, -0.981],
      0.01,
    )
  })

  test('joined bodies do not collide, whatever else says so of the same pair', async () => {
    const { world, physics, block, join, change, run, listen } = await createJointRig(backend, NO_GRAVITY)
    const [a, b] = [0, 0.199].map((x) => block({ position: [x, 0, 0] }))
    const heard = listen()
    const collide = () => {
      run(2)
      return heard.story().endsWith('added')
    }
    const [first, second] = [join({ type: 'point', a, b }), join({ type: 'fixed', a: b, b: a })]
    expect(collide()).toBe(false)
    ignoreCollision(physics, a, b, false)
    removeEntity(world, first)
    expect(collide()).toBe(false)
    change(second, { collideConnected: true })
    expect(collide()).toBe(true)
    change(second, { collideConnected: false })
    ignoreCollision(physics, a, b)
    expect(collide()).toBe(false)
    removeEntity(world, second)
    expect(collide()).toBe(false)
    ignoreCollision(physics, a, b, false)
    expect(collide()).toBe(true)
  })

  test('a prefab makes none, and its copies are joined to each other and to the world where they stand', async () => {
    const { world, physics, Parent, Joint, block, run, position, state } = await createJointRig(backend)
    const prefab = addPrefab(world)
    const joints = [0, 1].map(() => addEntity(world, Parent.with({ entity: prefab })))
    const [a, b] = [1, 2].map((x) => block({ parent: prefab, position: [x, 0, 0] }))
    addComponent(world, joints[0], Joint.with({ type: 'fixed', a, anchor: [0, 0, 0] }))
    addComponent(world, joints[1], Joint.with({ type: 'slider', a: b, b: a, axis: [0, 1, 0], limits: [-0.5, 0] }))
    const copy = instantiate(physics, prefab, { position: [0, 5, 0], rotation: turn([0, 1, 0], Math.PI / 2) })
    run(90)
    expect(joints.map((joint) => state(joint).active)).toEqual([false, false])
    expect(getStats(physics).bodies).toBe(2)
    expectNear(getChildren(physics, copy).slice(2).flatMap(position), [0, 5, -1, 0, 4.5, -2], 0.01)
  })

  test('it pulls a teleported body back, without giving it speed', async () => {
    const { physics, block, join, run, position, velocity } = await createJointRig(backend, NO_GRAVITY)
    const a = block()
    join({ type: 'fixed', a })
    run(60)
    teleport(physics, a, { position: [3, 0, 0], rotation: turn(Z, 2) })
    run(15)
    expectNear([...position(a), ...velocity(a)], [0, 0, 0, 0, 0, 0], 0.001)
  })

  test('it respects locked axes', async () => {
    const { block, join, run, position, rotation } = await createJointRig(backend)
    const a = block({
      position: [1, 0, 1],
      body: { lockPosition: [false, false, true], lockRotation: [true, true, true] },
    })
    join({ type: 'distance', a, anchor: [1, 0.1, 1], anchorB: [0, 0.1, 0] })
    run(30)
    expectNear([Math.hypot(position(a)[0], position(a)[1]), position(a)[2]], [1, 1], 0.001)
    expect(position(a)[1]).toBeLessThan(-0.5)
    expectNear(rotation(a), [0, 0, 0, 1], 1e-6)
  })

  test('it survives a swap of backends, awake, asleep or about to be rebuilt', async () => {
    const rig = await createJointRig(backend)
    const { links, joints } = hangChain(rig)
    const wheel = rig.block({ position: [5, 0, 0] })
    rig.join({ type: 'hinge', a: wheel, axis: Z, motor: { velocity: 2 } })
    const weight = rig.block({ position: [9, 0, 0] })
    rig.join({ type: 'fixed', a: weight })
    rig.run(5)
    rig.setBody(weight, { mass: 7 })
    isSleeping(rig.physics, weight)
    await rig.physics.setBackend(backends[1 - backends.indexOf(backend)])
    rig.run(20)
    expect(isSleeping(rig.physics, links[0])).toBe(true)
    expectNear(
      [...rig.spin(wheel), ...rig.position(wheel), ...rig.position(weight)],
      [0, 0, 2, 5, 0, 0, 9, 0, 0],
      0.001,
    )
    addImpulse(rig.physics, links[2], [1, 0, 0])
    rig.run(30)
    expect(rig.gap(joints)).toBeLessThan(0.002)
  })

  test('what getComponent returns is plain data that makes the same joint', async () => {
    const { world, Joint, block, join } = await createJointRig(backend)
    const [a, b] = [block({ rotation: turn(Z, 1), scale: [2, 2, 2] }), block({ position: [0, 3, 0] })]
    const all: JointSettings[] = [
      { type: 'fixed', breakForce: Number.POSITIVE_INFINITY, breakTorque: 3 },
      { type: 'hinge', anchor: [0, 1, 0], axis: Z, normal: [1, 0, 0], motor: { position: 1 }, spring: { damping: 1 } },
      { type: 'distance', spring: { stiffness: 5 } },
      { type: 'coneTwist', swingLimits: [0, 1], friction: 2 },
      { type: 'sixDof', axes: { x: { limits: [0, 1], limitSpring: { stiffness: 1 } }, y: null } },
    ]
    const rounded = (joint: number) =>
      JSON.stringify(getComponent(world, joint, Joint), (_, value) =>
        typeof value === 'number' ? +value.toFixed(9) : value,
      )
    for (const settings of all) {
      const joint = join({ a, b, ...settings })
      expect(rounded(join(JSON.parse(rounded(joint))))).toBe(rounded(joint))
    }
    const hinge = getComponent(world, join({ a, b, ...all[1] }), Joint)
    expectNear(hinge.frameA.position, [Math.sin(1) / 2, Math.cos(1) / 2, 0], 1e-6)
    expectNear([...hinge.frameB.position, ...hinge.frameB.rotation], [0, -2, 0, -0.5, -0.5, -0.5, 0.5], 1e-6)
  })

  test('making and removing joints leaves nothing in the engine', async () => {
    const { world, physics, chain, run } = await createJointRig(backend)
    const heapAfter = (rounds: number) => {
      for (let round = 0; round < rounds; round++) {
        const { links } = chain(10, [0, 0, 0], 1, { type: 'hinge' })
        run(2)
        for (const link of links) removeEntity(world, link)
        run(1)
      }
      return getStats(physics).heapBytes
    }
    const warm = heapAfter(5)
    expect(heapAfter(20)).toBeLessThanOrEqual(warm + 1024)
  })
})
