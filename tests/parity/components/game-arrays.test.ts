import {
  applyState,
  type Backend,
  captureState,
  createPhysics,
  getStateHash,
  getWorldTransform,
  instantiate,
  loadScene,
  restoreSnapshot,
  saveScene,
  shiftOrigin,
  takeSnapshot,
} from '@bitphys/core'
import {
  addComponent,
  addComponents,
  addEntity,
  createWorld,
  getAllEntities,
  removeComponent,
  removeEntity,
} from 'bitecs'
import { expect, test } from 'vitest'
import { backends, box, type Context, createContext, expectNear, onEachBackend, sphere, turn } from '../context.js'

const ROWS = 257

function createArrays(Buffer: typeof ArrayBuffer | typeof SharedArrayBuffer = ArrayBuffer) {
  const buffer = new Buffer(10 * ROWS * 4)
  let taken = 0
  const take = () => new Float32Array(buffer, taken++ * ROWS * 4, ROWS)
  return {
    position: { x: take(), y: take(), z: take() },
    rotation: { x: take(), y: take(), z: take(), w: take() },
    scale: { x: take(), y: take(), z: take() },
  }
}

const rowOf = (transform, entity: number) =>
  Object.values(transform).flatMap((part) => Object.values(part).map((array) => array[entity]))

const contextWith = (backend: Backend, transform, options = {}) =>
  createContext(backend, { transform, maxEntities: undefined, ...options })

/** Falling, nested, kinematic and replaced bodies, moved through the live fields. Returns the hash after each tick. */
function play({ world, physics, Transform, spawn, ground }: Context) {
  ground()
  const platform = spawn({ shape: box(2, 0.1, 2), position: [0, 1, 0], body: { motion: 'kinematic' } })
  const group = spawn({ position: [0, 3, 0], rotation: turn([0, 1, 0], 1), scale: [2, 2, 2] })
  spawn({ parent: group, shape: box(0.2), body: { angularVelocity: [1, 2, 3] } })
  let ball = spawn({ shape: sphere(0.2), position: [1, 2, 0], scale: [3, 3, 3], body: {} })
  return Array.from({ length: 90 }, (_, tick) => {
    Transform.positionX[platform] += 0.01
    if (tick % 20 === 10) {
      removeEntity(world, ball)
      ball = spawn({ shape: sphere(0.2), body: {} })
      Transform.positionY[ball] = 2
    }
    physics.tick()
    return [getStateHash(physics), physics.components.RenderTransform.positionY[ball]]
  })
}

onEachBackend("the game's own arrays", (backend) => {
  test.each([
    ['all', () => createArrays()],
    ['shared', () => createArrays(SharedArrayBuffer)],
    ['the position alone', () => ({ position: createArrays().position })],
  ])("give the same bits as bitphys's: %s", async (_, create) => {
    const transform = create()
    const context = await contextWith(backend, transform)
    expect(context.Transform.positionY).toBe(transform.position.y)
    expect(context.physics.maxEntities).toBe(ROWS - 1)
    expect(play(context)).toEqual(play(await createContext(backend)))
  })

  test('place an entity that was made before the physics, or placed before its collider came', async () => {
    const transform = createArrays()
    const world = createWorld()
    const older = addEntity(world)
    transform.position.x[older] = 4
    const physics = await createPhysics(world, { backend, transform, maxBodies: 16 })
    const { Transform, Collider, Rigidbody } = physics.components
    const crate = addEntity(world)
    transform.position.x[crate] = 4
    transform.position.y[crate] = 3
    for (const axis of Object.values(transform.scale)) axis[crate] = 2
    addComponent(world, older, Collider.with({ shape: box() }))
    addComponents(world, crate, Transform, Collider.with({ shape: box(0.2) }), Rigidbody)
    for (let i = 0; i < 120; i++) physics.tick()
    expectNear(rowOf(transform, crate), [4, 0.9, 0, 0, 0, 0, 1, 2, 2, 2], 0.01)
    expect(rowOf(transform, older)).toEqual([4, 0, 0, 0, 0, 0, 1, 1, 1, 1])
    expectNear(physics.components.RenderTransform.positionY[crate], 0.9, 0.01)
    physics.dispose()
    expectNear(transform.position.y[crate], 0.9, 0.01)
  })

  test('keep the rows of entities without physics, through ticks and restores', async () => {
    const transform = createArrays()
    const { world, physics, spawn, run } = await contextWith(backend, transform)
    const sprite = addEntity(world)
    const ball = spawn({ shape: sphere(), body: {} })
    const snapshot = takeSnapshot(physics)
    transform.position.x[sprite] = Number.NaN
    transform.position.y[sprite] = 7
    run(10)
    expect(transform.position.y[ball]).toBeLessThan(-0.1)
    restoreSnapshot(physics, snapshot)
    expect(transform.position.y[ball]).toBe(0)
    run(1)
    expect(rowOf(transform, sprite)).toEqual([Number.NaN, 7, 0, 0, 0, 0, 0, 0, 0, 0])
  })

  test.each([0, 100])('get back the rows that physics took over after a snapshot, among %d others', async (others) => {
    const transform = createArrays()
    const { world, physics, Collider, Rigidbody, spawn, run } = await contextWith(backend, transform)
    const [item, sprite, particle] = [addEntity(world), addEntity(world), addEntity(world)]
    for (let i = 0; i < others; i++) addEntity(world)
    if (others > 0) spawn({ shape: box(), position: [9, 0, 0] })
    const heights = () => [item, sprite, particle].map((entity) => transform.position.y[entity])
    transform.position.y.set([5, 6, 7], item)
    const before = takeSnapshot(physics)
    function drop() {
      addComponents(world, item, Collider.with({ shape: sphere() }), Rigidbody)
      removeEntity(world, sprite)
      expect(spawn({ position: [0, -1, 0] })).toBe(sprite)
      run(20)
      return heights()
    }
    transform.position.y[particle] = 8
    const fallen = drop()
    expect(fallen[0]).toBeLessThan(4.5)
    const after = takeSnapshot(physics)
    restoreSnapshot(physics, before)
    expect(heights()).toEqual([5, 6, 8])
    const again = takeSnapshot(physics)
    restoreSnapshot(physics, after)
    expect(heights()).toEqual(fallen)
    restoreSnapshot(physics, again)
    expect(drop()).toEqual(fallen)
  })

  test('place an entity that was never given a Transform in saves, states, copies and shifts too', async () => {
    const transform = createArrays()
    const { world, physics, Parent, Collider, Rigidbody } = await contextWith(backend, transform)
    const [house, wall, ball] = [addEntity(world), addEntity(world), addEntity(world)]
    transform.position.x.set([10, 1, 20], house)
    addComponents(world, wall, Parent.with({ entity: house }), Collider.with({ shape: box() }))
    addComponents(world, ball, Collider.with({ shape: sphere() }), Rigidbody)
    instantiate(physics, house, { position: [30, 0, 0] })
    const placesIn = (other) =>
      getAllEntities(other.world)
        .map((entity) => getWorldTransform(other, entity).position[0])
        .sort((a, b) => a - b)
    const [loaded, client] = [await createContext(backend), await contextWith(backend, createArrays())]
    loadScene(loaded.physics, saveScene(physics))
    applyState(client.physics, captureState(physics))
    for (const each of [physics, loaded.physics, client.physics]) expectNear(placesIn(each), [10, 11, 20, 30, 31], 1e-4)
    shiftOrigin(physics, [10, 0, 0])
    expect(placesIn(physics)).toEqual([0, 1, 10, 20, 21])
  })

  test.each([
    ['own', () => createArrays()],
    ['no', () => undefined],
  ])('a body without a Transform is saved where it has fallen, with %s arrays', async (_, create) => {
    const { world, physics, Transform, Collider, Rigidbody, run } = await createContext(backend, {
      transform: create(),
      maxEntities: ROWS - 1,
    })
    const ball = addEntity(world, Collider.with({ shape: sphere() }), Rigidbody)
    removeComponent(world, ball, Transform)
    run(30)
    const loaded = await createContext(backend)
    const [copy] = loadScene(loaded.physics, saveScene(physics)).entities
    expectNear(getWorldTransform(loaded.physics, copy).position, [0, -9.81 / 8, 0], 0.05)
  })

  test('replay exactly, with a write that was pending at the snapshot', async () => {
    const transform = createArrays()
    const context = await contextWith(backend, transform)
    const ball = context.spawn({ shape: sphere(), body: {} })
    context.run(3)
    transform.position.z[ball] = 9
    const snapshot = takeSnapshot(context.physics)
    const first = play(context)
    restoreSnapshot(context.physics, snapshot)
    expect(transform.position.z[ball]).toBe(9)
    expect(play(context)).toEqual(first)
  })

  test("give a reused id the identity, and not its last owner's pose", async () => {
    const transform = createArrays()
    const { world, physics, spawn } = await contextWith(backend, transform)
    const original = spawn({ shape: box(), position: [1, 2, 3] })
    for (const make of [() => spawn({ position: [1, 2, 3] }), () => instantiate(physics, original)]) {
      const sprite = addEntity(world)
      transform.scale.x[sprite] = 5
      transform.rotation.y[sprite] = 1
      removeEntity(world, sprite)
      expect(make()).toBe(sprite)
      expect(rowOf(transform, sprite)).toEqual([1, 2, 3, 0, 0, 0, 1, 1, 1, 1])
    }
  })

  test('keep their values when Transform is removed, while the rest goes back to the identity', async () => {
    const { position } = createArrays()
    const { world, physics, Transform, spawn, run } = await contextWith(backend, { position })
    const wall = spawn({ shape: box(), position: [1, 2, 3], scale: [2, 2, 2] })
    removeComponent(world, wall, Transform)
    run(1)
    expect(getWorldTransform(physics, wall)).toMatchObject({ position: [1, 2, 3], scale: [1, 1, 1] })
  })

  test('are sent for a wall whose Transform has been removed', async () => {
    const { world, physics, Transform, spawn, run } = await contextWith(backend, createArrays())
    const wall = spawn({ shape: box(), position: [1, 2, 3] })
    removeComponent(world, wall, Transform)
    run(1)
    const receiver = await createContext(backend)
    applyState(receiver.physics, captureState(physics))
    expectNear(getWorldTransform(receiver.physics, getAllEntities(receiver.world)[0]).position, [1, 2, 3], 1e-6)
  })

  test('have a bad write undone and reported', async () => {
    const transform = createArrays()
    const errors = []
    const { spawn, run } = await contextWith(backend, transform, { onError: (error) => errors.push(error) })
    const wall = spawn({ shape: box(), position: [1, 2, 3] })
    transform.position.y[wall] = Number.NaN
    run(2)
    expect(errors).toMatchObject([{ field: 'Transform.position', entity: wall }])
    expect(transform.position.y[wall]).toBe(2)
  })

  test('are filled by loadScene, and go on after a swap of backends', async () => {
    const source = await createContext(backend)
    source.ground()
    source.spawn({ shape: box(), position: [2, 3, 4], body: {} })
    const transform = createArrays()
    const { physics, run } = await contextWith(backend, transform)
    loadScene(physics, saveScene(source.physics))
    const crate = transform.position.y.indexOf(3)
    run(5)
    await physics.setBackend(backends.find((other) => other !== backend))
    run(120)
    expectNear(rowOf(transform, crate).slice(0, 3), [2, 0.5, 4], 0.01)
  })
})

const floats = (length = ROWS) => new Float32Array(length)
const twice = floats()

test.each([
  [
    { position: { x: floats(), y: new Float64Array(ROWS), z: floats() } },
    /position\.y must be a Float32Array.*Float64Array/,
  ],
  [{ position: { x: [], y: [], z: [] } }, /position\.x must be a Float32Array, but is of type Array/],
  [{ rotation: { x: floats(), y: floats(), z: floats() } }, /rotation\.w must be a Float32Array, but is undefined/],
  [{ position: floats(3 * ROWS) }, /transform\.position must be \{ x, y, z \}/],
  [{ scale: { x: floats(), y: floats(), z: floats(10) } }, /scale\.z must have 257 elements.*has 10/],
  [{ scale: { x: floats(0), y: floats(0), z: floats(0) } }, /scale\.x must have 2 elements/],
  [{ scale: { x: twice, y: floats(), z: twice } }, /scale\.z shares its memory with options\.transform\.scale\.x/],
  [{ velocity: {} }, /no setting 'velocity'/],
])('wrong arrays are refused by name (%#)', async (transform, message) => {
  await expect(createPhysics(createWorld(), { backend: backends[0], transform })).rejects.toThrow(message)
})

test('arrays that are too short for the given maxEntities are refused', async () => {
  await expect(contextWith(backends[0], createArrays(), { maxEntities: ROWS })).rejects.toThrow(
    'options.transform.position.x must have 258 elements, one more than maxEntities, but has 257',
  )
})

test('an array that has lost its buffer is named', async () => {
  const transform = createArrays()
  const { spawn, run } = await contextWith(backends[0], transform)
  spawn({ shape: sphere(), body: {} })
  run(1)
  structuredClone(transform.position.x.buffer, { transfer: [transform.position.x.buffer] })
  expect(() => run(1)).toThrow('options.transform.position.x has lost its buffer')
})
