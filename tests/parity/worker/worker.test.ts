import { Worker } from 'node:worker_threads'
import {
  applyState,
  captureState,
  createPhysics,
  decodeState,
  easeCorrection,
  encodeState,
  getOrigin,
  installScenes,
  installVehicles,
  instantiate,
  loadScene,
  PhysicsError,
  renderTransformSystem,
  restoreSnapshot,
  saveScene,
  shiftOrigin,
  takeSnapshot,
  teleport,
} from '@bitphys/core'
import { connectPhysics, hostPhysics } from '@bitphys/core/worker'
import { bindRagdoll, createDebugView, createThreeSync } from '@bitphys/three-sync'
import {
  addComponent,
  addEntity,
  addPrefab,
  createEntityIndex,
  createWorld,
  removeComponent,
  removeEntity,
  withVersioning,
} from 'bitecs'
import { BatchedMesh, BoxGeometry, InstancedMesh, Matrix4, Mesh, Scene } from 'three'
import { describe, expect, it, onTestFinished } from 'vitest'
import {
  backends,
  box,
  createContext,
  expectNear,
  NO_GRAVITY,
  onEachBackend,
  seededRandom,
  sphere,
} from '../context.js'
import { connect, createEnds, whileDelivering } from './line.js'

const [jolt] = backends
const GROUND = { shape: box(100, 0.5, 100), position: [0, -0.5, 0] }
const DRIFTING = { body: { linearVelocity: [1, 0, 0], linearDamping: 0, canSleep: false } }
const WORLDS = { plain: () => createWorld(), versioned: () => createWorld(createEntityIndex(withVersioning(8))) }

onEachBackend('a world in a worker', (backend) => {
  it.each([24, 60, 144])('is drawn and heard at %d frames a second as it would be on the page', async (rate) => {
    const [far, near] = [await connect(backend), await createContext(backend)]
    function build({ physics, Transform }, spawn) {
      const random = seededRandom(3)
      const entities = [spawn({ ...GROUND, collider: { layer: 'floor' } })]
      for (let i = 0; i < 8; i++) {
        const body = { angularVelocity: [8 * i * random(), random(), 3 * i], mass: 1 + 100 * random() }
        entities.push(spawn({ shape: box(0.2 + random() / 2), position: [2 * i, 1 + 2 * random(), 0], body }))
      }
      const rotor = spawn({ position: [0, 9, 0], body: { motion: 'kinematic', angularVelocity: [0, 50, 0] } }, null)
      const blade = spawn({ parent: rotor, position: [3, 0, 0] })
      const balloon = spawn({ parent: blade, position: [0, 0, 1] })
      physics.onTick((_, tick) => {
        if (tick < 31) Transform.scaleX[balloon] = 1 + tick / 7
        if (tick === 40) teleport(physics, entities[1], { position: [-20, 3, 0] })
      })
      return [...entities, blade, balloon]
    }
    const entities = build(far, (settings, name = 'thing') => far.spawn(name, settings))
    build(near, ({ body, ...settings }) => near.spawn({ shape: body && sphere(), body, ...settings }))
    const expected = near.listen().events
    const heard = []
    const log = (type) => (contact) => heard.push({ ...structuredClone(contact), type, tick: far.remote.ticks - 1 })
    far.sendContacts({ persisted: true })
    far.remote.addContactListener({ added: log('added'), persisted: log('persisted'), removed: log('removed') })

    const drawn = near.RenderTransform
    far.frames(1, 1 / rate)
    far.frames(1.5 * rate, 1 / rate, () => {
      near.run(far.remote.ticks - near.physics.ticks)
      renderTransformSystem(near.physics, far.remote.alpha)
      expect(heard.length).toBe(expected.length)
      for (const entity of entities) {
        const rotation = Array.from('XYZW', (axis) => drawn[`rotation${axis}`][entity])
        const sign = Math.sign(far.drawnRotation(entity).reduce((sum, part, i) => sum + part * rotation[i], 0))
        expectNear(far.drawn(entity), near.drawn(entity), 1e-4)
        expectNear(
          far.drawnRotation(entity).map((part) => sign * part),
          rotation,
          1e-4,
        )
        expectNear(far.drawnScale(entity)[0], drawn.scaleX[entity], 1e-5)
      }
    })
    expect(far.remote.ticks).toBeGreaterThan(85)
    expect(expected.length).toBeGreaterThan(100)
    expect(heard).toEqual(expected)
  })

  it('goes on through a swap of backends', async () => {
    const { physics, spawn, frames, drawn, log, errors } = await connect(backend, NO_GRAVITY)
    const ball = spawn('ball', DRIFTING)
    frames(10)
    const [start] = drawn(ball)
    await physics.setBackend(backends.find((other) => other !== backend))
    frames(30)
    expectNear(drawn(ball)[0] - start, 0.5, 1e-4)
    expect([log, errors]).toEqual([['added ball'], []])
  })

  it.each([20, 144])('draws no jump when the origin shifts, at %d frames a second', async (rate) => {
    const { physics, remote, spawn, onInput, frames, drawn } = await connect(backend, NO_GRAVITY)
    const ball = spawn('ball', DRIFTING)
    const posts = [spawn('post', { position: [3, 0, 0], shape: box(0.1), collider: { sensor: true } })]
    function shift(offset: number) {
      posts.push(spawn('post', { position: [3 - getOrigin(physics)[0], 0, 0] }))
      shiftOrigin(physics, [offset, 0, 0])
    }
    physics.onTick((_, tick) => tick === 20 && shift(100))
    physics.afterTick((_, tick) => tick === 21 && shift(-40))
    onInput(shift)
    let origin = 0
    const check = () => {
      for (const post of posts) if (remote.getAppearance(post)) expectNear(drawn(post)[0] + origin, 3, 1e-4)
    }
    remote.onOriginShift(([x]) => {
      origin += x
      check()
    })
    remote.onRenderTransforms(check)
    frames(3, 1 / rate)
    const snapshot = takeSnapshot(physics)
    let [last] = drawn(ball)
    for (let frame = 0; frame < rate; frame++) {
      if (frame === rate / 2) remote.send(7)
      frames(1, 1 / rate, check)
      expectNear(drawn(ball)[0] + origin - last, 1 / rate, 1e-4)
      last = drawn(ball)[0] + origin
    }
    expect([origin, posts.length]).toEqual([67, 4])
    restoreSnapshot(physics, snapshot)
    frames(3, 1 / 30)
    expect([origin, drawn(posts[0])]).toEqual([0, [3, 0, 0]])
  })

  it.each(Object.keys(WORLDS))('follows a restore, with %s ids', async (ids) => {
    const context = await connect(backend, { ...NO_GRAVITY, world: WORLDS[ids]() })
    const { physics, world, remote, Appearance, spawn, frames, drawn, log } = context
    const [stays, goes] = [spawn('stays', DRIFTING), spawn('goes', { position: [0, 5, 0] })]
    const replays = []
    remote.onEvent(() => replays.push(remote.isReplaying))
    physics.onTick((_, tick) => tick === 3 && context.send('third'))
    const snapshot = takeSnapshot(physics)
    frames(30)
    removeEntity(world, goes)
    spawn('later', { position: [0, 9, 0] })
    addComponent(world, stays, Appearance.with({ name: 'renamed' }))
    frames(30)
    log.length = 0
    restoreSnapshot(physics, snapshot)
    frames(10)
    expect(log).toEqual(['removed later', 'added goes', 'changed stays', 'event third'])
    expect(replays).toEqual([false, true])
    expect(drawn(goes)).toEqual([0, 5, 0])
    expectNear(drawn(stays)[0], (remote.ticks - 1 + remote.alpha) / 60, 1e-5)
  })
})

describe('entities in a worker', () => {
  it.each(Object.keys(WORLDS))('never draws the old mesh at the new place, with %s ids', async (ids) => {
    const context = await connect(jolt, { ...NO_GRAVITY, world: WORLDS[ids]() })
    const { physics, world, remote, spawn, send, frames, drawn } = context
    const scene = new Scene()
    const view = createThreeSync(remote)
    remote.addEntityListener({
      added(entity, { name }) {
        expect(drawn(entity)[1]).toBe(Number(name))
        view.bind(entity, scene.add(Object.assign(new Mesh(), { name })).children.at(-1))
      },
    })
    let events = 0
    remote.onEvent(([entity, name]) => {
      expect(remote.getAppearance(entity)).toEqual({ name })
      expect(Number(name)).toBe(++events)
    })
    let [last, count] = [0, 0]
    const random = seededRandom(1)
    physics.onTick(() => {
      while (random() < 0.5) {
        if (last) removeEntity(world, last)
        last = spawn(String(++count), { ...DRIFTING, position: [0, count, 0] })
        send([last, String(count)])
      }
    })
    for (let frame = 0; frame < 150; frame++) {
      frames(1, random() / 20)
      view.update()
      expect(context.errors).toEqual([])
      expect(scene.children.map(({ name, position }) => [name, position.y])).toEqual(
        events ? [[`${events}`, events]] : [],
      )
    }
    expect(events).toBeGreaterThan(100)
    expect(physics.slotOf(last)).toBe(1)
  })

  it('moves instances and batches, hides them on removal, and refuses what needs the world', async () => {
    const { world, remote, spawn, frames, drawn } = await connect(jolt)
    const view = createThreeSync(remote)
    const entities = [0, 3].map((x) => spawn('ball', { position: [x, 0, 0], body: {} }))
    const meshes = [new InstancedMesh(new BoxGeometry(), undefined, 1), new BatchedMesh(1, 100, 100)]
    meshes[1].addInstance(meshes[1].addGeometry(new BoxGeometry()))
    expect(() => view.bind(entities[0], new Mesh())).toThrow(
      /bind.entity must be an entity that the page has been told/,
    )
    frames(2)
    for (const i of [0, 1]) view.bindInstance(entities[i], meshes[i], 0)
    const read = (mesh) => {
      const matrix = new Matrix4()
      mesh.getMatrixAt(0, matrix)
      return matrix.elements
    }
    frames(20, 1 / 60, view.update)
    expect(drawn(entities[0])[1]).toBeLessThan(-0.5)
    expect(meshes.map((mesh) => read(mesh).slice(12, 15))).toEqual(entities.map(drawn))
    expect(() => view.follow(entities[0], new Mesh())).toThrow(/follow needs a physics on this thread/)
    expect(() => bindRagdoll(view, entities[0], new Mesh())).toThrow(/for a physics on this thread/)
    for (const entity of entities) removeEntity(world, entity)
    frames(4, 1 / 60, view.update)
    expect(meshes.map((mesh) => read(mesh)[0])).toEqual([0, 0])
    remote.dispose()
    expect(view.update).toThrow(/disposed/)
  })

  it('tells of appearances as they come, change and go, and never of a prefab', async () => {
    const { physics, world, remote, Appearance, Transform, spawn, frames, log } = await connect(jolt)
    const prefab = addPrefab(world)
    addComponent(world, prefab, Transform.with())
    addComponent(world, prefab, Appearance.with({ name: 'copy' }))
    const [first, second] = [spawn('first'), spawn('second')]
    removeEntity(world, spawn('unseen'))
    const copy = instantiate(physics, prefab)
    frames(3)
    addComponent(world, first, Appearance.with({ color: 5 }))
    removeComponent(world, second, Appearance)
    removeComponent(world, copy, Transform)
    frames(3)
    expect(log).toEqual([
      'added first',
      'added second',
      'added copy',
      'changed first',
      'removed second',
      'removed copy',
    ])
    const late = []
    remote.addEntityListener({ added: (...heard) => late.push(heard) })
    expect(late).toEqual([[first, { name: 'first', color: 5 }]])
    addComponent(world, first, physics.components.Parent.with({ entity: prefab }))
    frames(3)
    expect(log.at(-1)).toBe('removed first')
  })

  it('takes appearances from a network state, and keeps them in a saved scene', async () => {
    const { physics, appearanceCodec, frames, log } = await connect(jolt)
    const server = await connect(jolt)
    installScenes(physics).addCodec(appearanceCodec)
    installScenes(server.physics).addCodec(server.appearanceCodec)
    server.spawn('saved')
    for (let state = 0; state < 2; state++) {
      applyState(physics, decodeState(physics, encodeState(captureState(server.physics))))
      frames(3)
    }
    loadScene(physics, JSON.parse(JSON.stringify(saveScene(physics))))
    frames(3)
    expect(log).toEqual(['added saved', 'added saved'])
  })

  it('sends only what has moved, and leaves what falls asleep exactly where it is', async () => {
    const { physics, Transform, page, spawn, frames, drawn } = await connect(jolt)
    spawn('ground', GROUND)
    const crates = [0, 2, 4].map((x) => spawn('crate', { shape: box(), position: [x, 1, 0], body: {} }))
    spawn('drifter', { position: [0, 9, 0], body: { ...DRIFTING.body, gravityScale: 0 } })
    spawn(null, { position: [50, 1e4, 0], body: {} })
    frames(30, 0.1)
    restoreSnapshot(physics, takeSnapshot(physics))
    frames(1, 0.1)
    const sizes = page.inbox.map(({ data }) => data.motions.length + data.placements.length + data.scalings.length)
    expect(new Set(sizes)).toEqual(new Set([16]))
    for (const crate of crates) expect(drawn(crate)[1]).toBe(Transform.positionY[crate])
  })

  it('gives the debug view the lines that the world would draw, and sends none once it is hidden', async () => {
    const { physics, world, remote, page, Joint, spawn, frames } = await connect(jolt)
    const { Vehicle, Wheel } = installVehicles(physics)
    const heights = new Float32Array(9)
    spawn(null, { shape: { type: 'heightfield', heights, columns: 3, rows: 3, cellSize: 20 } })
    spawn(null, { shape: box(), position: [9, 0, 0], collider: { surfaceVelocity: [1, 0, 0] } })
    spawn(null, { shape: box(), position: [9, 1, 0], body: {} })
    const points = [0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1]
    const bob = spawn(null, { shape: { type: 'hull', points }, position: [0, 5, 0], body: {} })
    addEntity(world, Joint.with({ type: 'hinge', a: bob, anchor: [-1, 0, 0], axis: [0, 0, 1], limits: [-2, 2] }))
    const car = spawn(null, { position: [-9, 3, 0], body: {} })
    addComponent(world, car, Vehicle.with())
    addComponent(world, spawn(null, { parent: car, position: [1, -1, 0] }), Wheel.with())
    const switches = { contacts: true, centersOfMass: true, joints: true }
    const views = [remote, physics].map((source) => createDebugView(source, switches))
    const linesOf = (view) => {
      view.update()
      const read = ({ instanceMatrix, instanceColor, count, geometry }) => [
        geometry.index.count,
        ...instanceMatrix.array.subarray(0, 16 * count),
        ...instanceColor.array.subarray(0, 3 * count),
      ]
      return view.object.children
        .map(read)
        .sort((a, b) => a[0] - b[0])
        .flat()
    }
    const geometries = () => views[0].object.children.map(({ geometry }) => geometry.id).sort()
    frames(15, 1 / 60, views[0].update)
    const before = geometries()
    frames(5, 1 / 60, views[0].update)
    // The picture goes on into the last tick, which the worker stays at.
    while (remote.ticks < physics.ticks || remote.alpha < 0.3) {
      page.deliver()
      remote.update(0.001)
    }
    renderTransformSystem(physics, remote.alpha)
    expect(linesOf(views[1]).length).toBeGreaterThan(1000)
    expectNear(linesOf(views[0]), linesOf(views[1]), 2e-3)
    expect([before.length, geometries()]).toEqual([7, before])
    frames(40)
    expect(page.inbox.map(({ data }) => data.inspection)).toEqual([undefined])
  })

  it('draws an eased correction as a glide', async () => {
    const { physics, spawn, frames, drawn } = await connect(jolt)
    const post = spawn('post')
    frames(5)
    easeCorrection(physics, { seconds: 0.5 }, () => teleport(physics, post, { position: [1, 0, 0] }))
    let [last] = drawn(post)
    frames(100, 1 / 144, () => {
      expectNear(drawn(post)[0] - last, 0.015, 0.015)
      last = drawn(post)[0]
    })
    expect(last).toBe(1)
  })
})

describe('the time of a world in a worker', () => {
  it.each([
    [10, 0, 0],
    [60, 0, 0],
    [60, 0.5, 0.04],
    [144, 0.2, 0.02],
    [240, 0, 0.1],
  ])(
    'at %d frames a second, uneven by %d, with answers up to %d s late, moves by each frame',
    async (rate, uneven, late) => {
      const { physics, page, spawn, frames, drawn } = await connect(jolt, NO_GRAVITY)
      const ball = spawn('ball', DRIFTING)
      const random = seededRandom(rate)
      page.delay = () => late * random()
      frames(rate, 1 / rate)
      let [lost, stalls] = [0, 0]
      for (let frame = 0; frame < 5 * rate; frame++) {
        const seconds = (1 + uneven * (2 * random() - 1)) / rate
        const [before] = drawn(ball)
        frames(1, seconds)
        const missing = seconds - (drawn(ball)[0] - before)
        expect(missing).toBeGreaterThan(-1e-5)
        lost += missing
        if (missing > 1e-5) stalls++
        expect(physics.ticks / 60 - drawn(ball)[0]).toBeLessThan(1.25 * (late + (2 + uneven) / rate) + 1 / 60)
      }
      expect(stalls).toBe(0)
      expectNear(lost, 0, 1e-4)
    },
  )

  it('answers input within three frames, also soon after a hitch', async () => {
    const { remote, onInput, send, frames, log } = await connect(jolt)
    onInput(send)
    frames(5)
    frames(1, 5)
    frames(125)
    remote.send('jump')
    frames(3)
    expect(log).toEqual(['event jump'])
  })

  it('follows slow motion, and is back at full speed a frame after it', async () => {
    const { spawn, frames, drawn } = await connect(jolt, NO_GRAVITY)
    const ball = spawn('ball', DRIFTING)
    frames(5)
    const [start] = drawn(ball)
    frames(2500, 1e-3)
    expectNear(drawn(ball)[0] - start, 2.5, 1e-4)
    frames(1)
    const [resumed] = drawn(ball)
    frames(6)
    expectNear(drawn(ball)[0] - resumed, 0.1, 1e-5)
  })

  it('piles up nothing for a hidden page or a stuck worker, and loses no event', async () => {
    const { physics, remote, page, worker, send, frames, log } = await connect(jolt)
    physics.afterTick((_, tick) => send(tick))
    frames(5)
    for (let frame = 0; frame < 1000; frame++) worker.deliver(1)
    expect(page.inbox.length).toBeLessThan(3)
    for (let frame = 0; frame < 1000; frame++) remote.update(1 / 60)
    expect(worker.inbox.length).toBeLessThan(16)
    worker.deliver()
    expect(page.inbox.length).toBeLessThan(18)
    frames(30)
    expect(log).toEqual(Array.from({ length: remote.ticks }, (_, tick) => `event ${tick}`))
    const flood = () => {
      for (;;) send(0)
    }
    expect(flood).toThrow(expect.objectContaining({ code: 'limit-exceeded' }))
  })

  it('reads input between the ticks of a worker that is behind', async () => {
    const { physics, remote, worker, now, onInput } = await connect(jolt)
    physics.onTick(() => now.mockReturnValue(20 * physics.ticks))
    const heardAt = []
    onInput(() => heardAt.push(physics.ticks))
    for (let frame = 0; frame < 9; frame++) remote.update(0.1)
    remote.send('jump')
    worker.deliver()
    expect(heardAt).toEqual([1])
    await expect.poll(() => physics.ticks).toBeGreaterThanOrEqual(15)
  })

  it('comes to rest in a pause, answers and draws changes there, and goes on without a jump', async () => {
    const { physics, remote, Transform, worker, spawn, onInput, send, frames, drawn, log } = await connect(
      jolt,
      NO_GRAVITY,
    )
    const [ball, post] = [spawn('ball', DRIFTING), spawn('post')]
    onInput((input) => {
      Transform.positionY[post] = 7
      send(input)
    })
    frames(20)
    remote.paused = true
    const { ticks } = physics
    frames(5)
    remote.send('saved')
    frames(3)
    expect([physics.ticks, remote.ticks, log.at(-1)]).toEqual([ticks, ticks, 'event saved'])
    expect([drawn(ball)[0], drawn(post)[1]]).toEqual([Transform.positionX[ball], 7])
    for (let frame = 0; frame < 300; frame++) remote.update(1 / 60)
    expect(worker.inbox.length).toBeLessThan(2)
    worker.deliver()
    remote.paused = false
    frames(11)
    expectNear(drawn(ball)[0], (ticks + 10) / 60, 1e-5)
    expect(physics.ticks).toBe(ticks + 12)
  })
})

describe('errors and the end of a worker', () => {
  const create = () => createPhysics(createWorld(), { backend: jolt, maxBodies: 16, maxEntities: 64 })

  it.each([
    ['create', { create: () => createPhysics(createWorld(), { backend: jolt, tickRate: -1 }) }, 'invalid-value'],
    ['a wrong result of create', { create: () => ({}) }, 'invalid-value'],
    ['setup', { setup: async () => JSON.parse('{') }, 'worker-failed'],
    ['a dispose in setup', { setup: ({ physics }) => physics.dispose() }, 'disposed'],
  ])('rejects for %s, and closes the port', async (_, options, code) => {
    const { page, worker } = createEnds()
    hostPhysics(worker, { create, setup() {}, ...options })
    const error = await whileDelivering(page, connectPhysics(page)).catch((thrown) => thrown)
    expect([error instanceof PhysicsError, error.code, page.isClosed]).toEqual([true, code, true])
  })

  it('connects to a worker that listens late, and passes over the messages of the game', async () => {
    const { page, worker } = createEnds()
    const connecting = connectPhysics(page, { data: 'level 2' })
    worker.deliver()
    worker.postMessage(null)
    hostPhysics(worker, { create, setup: ({ send }, data) => send(data) })
    const remote = await whileDelivering(page, connecting)
    const events = []
    remote.onEvent((event) => events.push(event))
    remote.update(0)
    remote.dispose()
    worker.deliver()
    expect(events).toEqual(['level 2'])
  })

  it('passes on the errors of ticks and inputs with their fields, and goes on', async () => {
    const { physics, remote, Transform, spawn, onInput, frames, errors } = await connect(jolt)
    const ball = spawn('ball', { body: {} })
    physics.onTick((_, tick) => {
      if (tick !== 2) return
      Transform.positionX[ball] = Number.NaN
      throw new RangeError('no ammo')
    })
    onInput(() => physics.configure({ gravity: () => {} }))
    frames(5)
    remote.send(0)
    frames(5)
    expect(errors.every((error) => error instanceof PhysicsError)).toBe(true)
    expect(errors).toMatchObject([
      { code: 'callback-failed', cause: new RangeError('no ammo') },
      {
        code: 'invalid-value',
        field: 'Transform.position',
        entity: ball,
        message: expect.stringMatching(/\]\s\(entity 1\)$/),
      },
      { code: 'invalid-value', field: 'configure.gravity', value: 'a function' },
    ])
    expect(remote.ticks).toBeGreaterThan(8)
  })

  it('throws them from update without onError, once that has finished', async () => {
    const { remote, onInput, send, frames, log } = await connect(jolt, { hasOnError: false })
    onInput(() => JSON.parse('{'))
    remote.send(0)
    frames(1)
    expect(frames).toThrow(expect.objectContaining({ code: 'callback-failed' }))
    remote.onEvent((event) => event === 1 && remote.update(0))
    send(1)
    send(2)
    expect(() => frames(5)).toThrow(expect.objectContaining({ code: 'invalid-state' }))
    expect(log).toEqual(['event 1', 'event 2'])
  })

  it('refuses bad input by name', async () => {
    const { remote, Appearance, send, sendContacts } = await connect(jolt)
    const calls = {
      'send: input': () => remote.send(() => {}),
      'send: event': () => send(Symbol()),
      Appearance: () => Appearance.with({ mesh: () => {} }),
      seconds: () => remote.update(Number.NaN),
      'listener.add': () => remote.addEntityListener({ add() {} }),
      'listener.added': () => remote.addContactListener({ added: 1 }),
      'sendContacts.persisted': () => sendContacts({ persisted: 1 }),
      'hostPhysics: port': () => hostPhysics(null, { create }),
      'hostPhysics.setup': () => hostPhysics(createEnds().worker, { create }),
    }
    for (const [field, call] of Object.entries(calls)) expect(call).toThrow(expect.objectContaining({ field }))
    await expect(connectPhysics(createEnds().page, { data: () => {} })).rejects.toThrow(/connectPhysics.data/)
  })

  it('disposes the world with the page, and then closes the port', async () => {
    const { physics, remote, page, worker, frames } = await connect(jolt)
    frames(3)
    remote.dispose()
    remote.dispose()
    expect(frames).toThrow(expect.objectContaining({ code: 'disposed' }))
    worker.deliver()
    page.deliver()
    expect(physics.tick).toThrow(expect.objectContaining({ code: 'disposed' }))
    expect(page.isClosed).toBe(true)
  })

  it('plays the last events of a world that disposes itself', async () => {
    const { physics, remote, spawn, send, frames, log, errors } = await connect(jolt)
    spawn('ball')
    physics.afterTick((_, tick) => {
      if (tick < 5) return
      send('game over')
      physics.dispose()
    })
    remote.onDispose(() => log.push('disposed'))
    while (!log.includes('disposed')) await frames()
    expect([log, errors]).toEqual([['added ball', 'event game over', 'disposed'], []])
  })

  it("runs on a worker thread of Node's, with Jolt's threads, until that crashes", async () => {
    const worker = new Worker(new URL('crashing-worker.mjs', import.meta.url), { execArgv: [] })
    onTestFinished(() => worker.terminate())
    const errors = []
    const remote = await connectPhysics(worker, { data: 2, onError: (error) => errors.push(error) })
    const height = () => {
      remote.update(0.1)
      return remote.components.RenderTransform.positionY[1]
    }
    await expect.poll(height, { interval: 5, timeout: 60_000 }).toBeLessThan(-1)
    expect(remote.getAppearance(1)).toEqual({ threads: 2 })
    remote.send(-1)
    await new Promise((resolve) => worker.once('exit', resolve))
    expect(errors[0]).toBeInstanceOf(PhysicsError)
    expect(errors).toMatchObject([{ code: 'invalid-value', field: 'Rigidbody.mass' }, { code: 'worker-failed' }])
  })

  it('runs over a MessageChannel, and disposes the world when that closes', async () => {
    const { port1, port2 } = new MessageChannel()
    const physics = await create()
    hostPhysics(port2, {
      create: () => physics,
      setup: ({ Appearance }) => addEntity(physics.world, physics.components.Transform, Appearance),
    })
    const remote = await connectPhysics(port1, { onError() {} })
    remote.update(0)
    expect(remote.getAppearance(1)).toEqual({})
    port1.close()
    await new Promise((resolve) => port2.once('close', resolve))
    expect(physics.tick).toThrow(/disposed/)
  })
})
