import {
  addForce,
  addImpulse,
  getContacts,
  getStats,
  ignoreCollision,
  isSleeping,
  putToSleep,
  teleport,
  wakeUp,
} from '@bitphys/core'
import { addComponent, addEntity, removeEntity } from 'bitecs'
import { expect, test } from 'vitest'
import { backends, box, createContext, expectNear, onEachBackend, seededRandom, sphere } from '../context.js'

onEachBackend('putToSleep', (backend) => {
  /** A crate on a table, with a lamp that hangs from the table. */
  async function createTable(ticks: number) {
    const context = await createContext(backend)
    const { spawn, world, Joint } = context
    const table = spawn({ shape: box(2, 0.1, 2), position: [0, -0.1, 0] })
    const crate = spawn({ shape: box(0.3), position: [0, 0.3, 0], body: {} })
    const lamp = spawn({ shape: sphere(0.2), position: [0, -2, 0], body: {} })
    const joint = addEntity(world, Joint.with({ type: 'point', a: lamp, b: table, anchor: [0, -1, 0] }))
    context.run(ticks)
    return { ...context, table, crate, lamp, joint }
  }
  type Table = Awaited<ReturnType<typeof createTable>>

  test.each([0, 5])('stops a body in the air after %i ticks, until wakeUp', async (ticks) => {
    const { physics, spawn, run, position, velocity } = await createContext(backend)
    const body = spawn({ shape: box(), body: { linearVelocity: [3, 0, 0], canSleep: false } })
    run(ticks)
    addForce(physics, body, [0, 1e4, 0])
    teleport(physics, body, { position: [0, 5, 0] })
    putToSleep(physics, body)
    expect([isSleeping(physics, body), ...velocity(body)]).toEqual([true, 0, 0, 0])
    run(10)
    await physics.setBackend(backends.find((other) => other !== backend) ?? backend)
    run(10)
    expect([isSleeping(physics, body), ...position(body)]).toEqual([true, 0, 5, 0])
    wakeUp(physics, body)
    expect(isSleeping(physics, body)).toBe(false)
    run(30)
    expectNear(velocity(body), [0, -9.81 / 2, 0], 0.01)
  })

  test.each([25, 40, 70])('holds for a pile and a chain that are still falling after %i ticks', async (ticks) => {
    const { physics, world, spawn, ground, run, position, Joint } = await createContext(backend)
    const random = seededRandom(ticks)
    ground()
    const pile = Array.from({ length: 40 }, (_, index) => {
      const shape = index % 3 ? box(0.15 + random() * 0.1) : sphere(0.2)
      return spawn({ shape, position: [(index % 3) * 0.55, 0.3 + index * 0.2, random() * 0.3], body: {} })
    })
    const links = [1, 2, 3, 4].map((x) => spawn({ shape: sphere(0.1), position: [10 + x, 9, 0], body: {} }))
    for (const [index, a] of links.entries()) {
      addEntity(world, Joint.with({ type: 'point', a, b: links[index - 1] ?? null, anchor: [10.5 + index, 9, 0] }))
    }
    run(ticks)
    putToSleep(physics, links[3])
    for (const body of pile) putToSleep(physics, body)
    const all = [...pile, ...links]
    const before = all.map(position)
    run(30)
    expect(all.map(position)).toEqual(before)
    expect(getStats(physics).awakeBodies).toBe(0)
    wakeUp(physics, links[0])
    run(1)
    expect(links.map((link) => isSleeping(physics, link))).toEqual([false, false, false, false])
  })

  test('takes a whole stack from one of its bodies, or one at a time as it is built', async () => {
    const { physics, spawn, ground, run, listen } = await createContext(backend)
    const floor = ground()
    const log = listen()
    const crate = (x: number, level: number) => spawn({ shape: box(), position: [x, 0.5 + level, 0], body: {} })
    const whole = [0, 1, 2, 3].map((level) => crate(0, level))
    const bystander = crate(3, 0)
    putToSleep(physics, whole[1])
    const built = [0, 1, 2, 3].map((level) => {
      const body = crate(6, level)
      putToSleep(physics, body)
      run(level % 2)
      return body
    })
    run(3)
    expect([...whole, ...built].filter((body) => !isSleeping(physics, body))).toEqual([])
    expect(isSleeping(physics, bystander)).toBe(false)
    expect(getContacts(physics, whole[0]).map(({ other }) => other)).toEqual([floor, whole[1]])
    expect([log.of('added').length, log.of('removed').length]).toEqual([9, 0])
  })

  const DISTURBANCES: [string, 'crate' | 'lamp', (table: Table) => unknown][] = [
    ['an impulse', 'crate', ({ physics, crate }) => addImpulse(physics, crate, [0, 900, 0])],
    ['a force', 'crate', ({ physics, crate }) => addForce(physics, crate, [0, 1e5, 0])],
    ['a write', 'crate', ({ Transform, crate }) => (Transform.positionY[crate] = 3)],
    ['removing its floor', 'crate', ({ world, table }) => removeEntity(world, table)],
    ['moving its floor', 'crate', ({ Transform, table }) => (Transform.positionY[table] = -0.5)],
    ['disabling its floor', 'crate', ({ Collider, table }) => (Collider.enabled[table] = 0)],
    ['ignoring its floor', 'crate', ({ physics, crate, table }) => ignoreCollision(physics, crate, table)],
    ['a new wall', 'crate', ({ spawn }) => spawn({ shape: box(0.3), position: [0.5, 0.3, 0] })],
    ['new gravity', 'crate', ({ physics }) => physics.configure({ gravity: [0, 9, 0] })],
    ['removing its joint', 'lamp', ({ world, joint }) => removeEntity(world, joint)],
    [
      'disabling its joint',
      'lamp',
      ({ world, joint, Joint }) => addComponent(world, joint, Joint.with({ enabled: false })),
    ],
    ['moving its anchor', 'lamp', ({ Transform, table }) => (Transform.positionY[table] = 0.5)],
  ]

  test.each(DISTURBANCES)('gives way to %s, at once or later', async (_, name, disturb) => {
    for (const [before, after] of [0, 3].flatMap((ticks) => [0, 3].map((more) => [ticks, more]))) {
      const table = await createTable(before)
      const { physics, run, position } = table
      const start = position(table[name])
      putToSleep(physics, table[name])
      run(after)
      disturb(table)
      run(12)
      const moved = Math.hypot(...position(table[name]).map((part, axis) => part - start[axis]))
      expect(moved, `${before} ticks before, ${after} after`).toBeGreaterThan(0.02)
    }
  })

  test('gives way to a motor target that is written after it', async () => {
    const { physics, world, spawn, run, rotation, Joint } = await createContext(backend)
    const door = spawn({ shape: box(), body: { mass: 1 } })
    const motor = { position: 0, stiffness: 100, damping: 10 }
    const hinge = addEntity(world, Joint.with({ type: 'hinge', a: door, axis: [0, 1, 0], motor }))
    run(2)
    putToSleep(physics, door)
    Joint.motorPosition[hinge] = 1
    run(60)
    expectNear(rotation(door)[1], Math.sin(0.5), 0.01)
  })

  test('works in a contact callback, and refuses a body that is not dynamic', async () => {
    const { physics, spawn, ground, run } = await createContext(backend)
    const floor = ground()
    const dart = spawn({ shape: sphere(), position: [0, 1, 0], collider: { restitution: 1 }, body: {} })
    physics.addContactListener({ added: () => putToSleep(physics, dart) })
    run(25)
    expect(isSleeping(physics, dart)).toBe(true)
    expect(() => putToSleep(physics, floor)).toThrow('putToSleep needs a dynamic body')
    expect(() => wakeUp(physics, floor)).toThrow('wakeUp needs a dynamic body')
  })
})
