import { setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'
import {
  easeCorrection,
  getStateHash,
  getWorldTransform,
  hasSnapshots,
  includeInSnapshots,
  installDestructibles,
  loadScene,
  restoreSnapshot,
  shatter,
  takeSnapshot,
} from '@bitphys/core'
import { addComponent, observe, onAdd, removeComponent, removeEntity } from 'bitecs'
import { BoxGeometry, Group, InstancedMesh, Matrix4, Mesh, type Object3D, Scene, Vector3 } from 'three'
import { describe, expect, it } from 'vitest'
import { type BindOptions, bindScene, createDebugView, createThreeSync, destructibleFromObject } from '../src/index.js'
import { BALL, createScene, expectNear } from './setup.js'

async function createGame() {
  const context = await createScene()
  const { physics, view, spawn, Transform, Collider, Rigidbody } = context
  const scene = new Scene()
  const holder = new Group().translateX(7).rotateY(1)
  const instanced = new InstancedMesh(new BoxGeometry(), undefined, 2)
  scene.add(holder, instanced)
  /** Flies along X at 6 m/s. */
  const ball = (y: number) =>
    spawn(
      Transform.with({ position: [0, y, 0] }),
      Collider.with({ shape: BALL }),
      Rigidbody.with({ linearVelocity: [6, 0, 0], linearDamping: 0 }),
    )
  return {
    ...context,
    ...{ scene, holder, instanced, ball },
    drawnBall(y: number, options?: BindOptions, mesh: Object3D = new Mesh()) {
      const entity = ball(y)
      holder.add(mesh)
      view.bind(entity, mesh, options)
      return { entity, mesh }
    },
    take: () => takeSnapshot(physics),
    restore(snapshot: ReturnType<typeof takeSnapshot>) {
      restoreSnapshot(physics, snapshot)
      view.update()
    },
    /** Where an object is seen, or `null` if it is not. */
    seen: (object: Object3D) =>
      object.visible && scene.getObjectById(object.id) ? object.getWorldPosition(new Vector3()).toArray() : null,
    seenInstance(index: number, mesh = instanced) {
      const matrix = new Matrix4().fromArray(mesh.instanceMatrix.array, 16 * index)
      return matrix.determinant() === 0 ? null : matrix.elements.slice(12, 15)
    },
  }
}

describe('a restore', () => {
  it('brings back what was bound before the first snapshot, but not what was removed before it', async () => {
    const { world, physics, frames, drawnBall, take, restore, seen } = await createGame()
    const [gone, kept] = [drawnBall(0), drawnBall(2)]
    removeEntity(world, gone.entity)
    frames(10)
    expect(hasSnapshots(physics)).toBe(false)
    const place = seen(kept.mesh)
    const snapshot = take()
    removeEntity(world, kept.entity)
    restore(snapshot)
    expect(hasSnapshots(physics)).toBe(true)
    expect(seen(gone.mesh)).toBeNull()
    expectNear(seen(kept.mesh) ?? [], place ?? [0])
  })

  it('brings meshes and instances back, takes later ones away, and goes forward again, with one id for both', async () => {
    const { world, view, frames, holder, instanced, ball, drawnBall, take, restore, seen, seenInstance } =
      await createGame()
    const [first, pebble] = [drawnBall(0), ball(2)]
    view.bindInstance(pebble, instanced, 0)
    frames(11)
    const early = take()
    removeEntity(world, pebble)
    removeEntity(world, first.entity)
    const second = drawnBall(4)
    expect(second.entity).toBe(first.entity)
    view.bindInstance(ball(6), instanced, 1)
    frames(21)
    const late = take()

    for (let round = 0; round < 2; round++) {
      restore(early)
      expect([first.mesh.parent, seen(second.mesh), seenInstance(1)]).toEqual([holder, null, null])
      expectNear([...seen(first.mesh), ...seenInstance(0)], [1, 0, 0, 1, 2, 0])
      frames(10)
      expectNear([...seen(first.mesh), ...seenInstance(0)], [2, 0, 0, 2, 2, 0])
      restore(late)
      expect([seen(first.mesh), seenInstance(0)]).toEqual([null, null])
      expectNear([...seen(second.mesh), ...seenInstance(1)], [2, 4, 0, 2, 6, 0])
    }
  })

  it('to before the first frame draws things where they were put', async () => {
    const { frames, drawnBall, take, restore, seen } = await createGame()
    const { mesh } = drawnBall(3)
    const start = take()
    frames(10)
    restore(start)
    expectNear(seen(mesh), [0, 3, 0])
  })

  it('keeps what was bound or unbound since, even by a new view', async () => {
    const { physics, view, frames, holder, ball, drawnBall, take, restore, seen } = await createGame()
    const [entity, unbound] = [ball(2), drawnBall(4)]
    frames(11)
    const snapshot = take()
    frames(10)
    view.unbind(unbound.entity)
    const [later, mesh] = [createThreeSync(physics), new Mesh()]
    later.bind(entity, holder.add(mesh).children[1])
    restore(snapshot)
    later.update()
    expectNear([...seen(mesh), ...seen(unbound.mesh)], [1, 2, 0, 2, 4, 0])
  })

  it('gives an instance back to the entity that a wrong guess took it from', async () => {
    const { view, frames, instanced, ball, take, restore, seenInstance } = await createGame()
    view.bindInstance(ball(2), instanced, 0)
    const snapshot = take()
    for (const y of [4, 6]) view.bindInstance(ball(y), instanced, 0)
    frames()
    restore(snapshot)
    frames()
    expectNear(seenInstance(0), [0, 2, 0])
  })

  it('binds again an entity that had lost its Transform, unless it was given another since', async () => {
    const { world, frames, drawnBall, take, restore, seen, Transform } = await createGame()
    const { entity, mesh } = drawnBall(2)
    frames()
    const before = take()
    removeComponent(world, entity, Transform)
    restore(before)
    expectNear(seen(mesh), [0, 2, 0])
    removeComponent(world, entity, Transform)
    addComponent(world, entity, Transform)
    frames()
    restore(take())
    expect(seen(mesh)).toBeNull()
  })

  it("leaves no 'keep' object of a spawn that it undoes", async () => {
    const { drawnBall, take, restore, seen } = await createGame()
    const snapshot = take()
    const { mesh } = drawnBall(0, { onRemove: 'keep' })
    restore(snapshot)
    expect(seen(mesh)).toBeNull()
  })

  it.each(['onReturn', 'includeInSnapshots'])('keeps a pool right that uses %s', async (means) => {
    const { physics, world, frames, drawnBall, take, restore, seen } = await createGame()
    const meshes = [new Mesh(), new Mesh(), new Mesh()]
    const free: Object3D[] = [...meshes]
    const onRemove = (_: number, mesh: Object3D) => {
      mesh.visible = false
      free.push(mesh)
    }
    const onReturn = (_: number, mesh: Object3D) => void free.splice(free.indexOf(mesh), 1)
    if (means !== 'onReturn') includeInSnapshots(physics, free)
    const options = means === 'onReturn' ? { onRemove, onReturn } : { onRemove }
    for (const mesh of meshes) mesh.visible = false
    const shoot = (y: number) => drawnBall(y, options, Object.assign(free.pop(), { visible: true }))
    const heights = () => meshes.map((mesh) => (free.includes(mesh) ? seen(mesh) : Math.round(seen(mesh)[1])))

    const first = shoot(2)
    frames()
    const early = take()
    removeEntity(world, first.entity)
    shoot(4)
    shoot(6)
    frames()
    const late = take()
    restore(early)
    expect([heights(), free.length]).toEqual([[null, null, 2], 2])
    restore(late)
    expect([heights(), free.length]).toEqual([[null, 6, 4], 1])
  })

  it('does not bring back an object that onRemove has unbound', async () => {
    const { world, view, drawnBall, take, restore, seen } = await createGame()
    function onRemove(entity: number, object: Object3D) {
      object.removeFromParent()
      view.unbind(entity)
    }
    const { entity, mesh } = drawnBall(0, { onRemove })
    const snapshot = take()
    removeEntity(world, entity)
    restore(snapshot)
    expect(seen(mesh)).toBeNull()
  })

  it('leaves a mesh that an observer has made for an entity that came back', async () => {
    const { world, view, holder, ball, frames, take, restore, Transform } = await createGame()
    observe(world, onAdd(Transform), (entity) => view.bind(entity, holder.add(new Mesh()).children.at(-1)))
    const entity = ball(0)
    frames()
    const snapshot = take()
    removeEntity(world, entity)
    restore(snapshot)
    expect(holder.children).toHaveLength(1)
  })

  it('holds on to a removed mesh only while a snapshot has its entity', async () => {
    setFlagsFromString('--expose-gc')
    const { physics, world, frames, drawnBall, take } = await createGame()
    const add = () => {
      const { entity, mesh } = drawnBall(0)
      return { entity, mesh: new WeakRef(mesh) }
    }
    const held = add()
    const snapshot = take()
    const loose = add()
    for (const { entity } of [held, loose]) removeEntity(world, entity)
    async function survivors() {
      frames()
      await new Promise((resolve) => setTimeout(resolve))
      runInNewContext('gc')()
      return [held, loose].map(({ mesh }) => mesh.deref() !== undefined)
    }
    expect(await survivors()).toEqual([true, false])
    takeSnapshot(physics, snapshot)
    expect(await survivors()).toEqual([false, false])
  })

  it('takes follow back with the world, to the bit', async () => {
    const { physics, world, view, spawn, frames, take, restore, Transform, Collider, Rigidbody } = await createGame()
    const paddle = () => spawn(Transform, Collider.with({ shape: BALL }), Rigidbody.with({ motion: 'kinematic' }))
    const [sword, shield, hand] = [paddle(), paddle(), new Group()]
    const stop = view.follow(sword, hand)
    const snapshot = take()
    const swing = () =>
      [5, 6].map((x) => {
        hand.position.x = x
        frames()
        return [Rigidbody.linearVelocityX[sword], getWorldTransform(physics, shield).position[0], getStateHash(physics)]
      })
    const first = swing()
    expect(first.map(([speed]) => Math.round(speed))).toEqual([0, 60])
    view.follow(shield, hand)
    removeEntity(world, sword)
    restore(snapshot)
    expect(swing()).toEqual(first)
    stop()
    expect(swing()[0][0]).toBe(0)
  })

  it.each(['stays', 'is removed'])('mends and breaks again a destructible whose whole %s', async (fate) => {
    const { physics, world, view, scene, frames, take, restore, seen } = await createGame()
    if (fate !== 'stays') installDestructibles(physics).onShatter(({ entity }) => removeEntity(world, entity))
    const empty = take()
    const whole = new Mesh(new BoxGeometry())
    const halves = [-0.25, 0.25].map((x) => new Mesh(new BoxGeometry(0.5, 1, 1)).translateX(x))
    const group = new Group().add(whole, ...halves)
    scene.add(group)
    const { entity, pieces } = destructibleFromObject(view, group, { whole })
    const shown = () => [whole, ...halves].map((mesh) => Number(seen(mesh) !== null)).join('')
    frames()
    const intact = take()
    shatter(physics, entity)
    const broken = take()
    removeEntity(world, pieces[0])
    expect(shown()).toBe('001')
    const after = (snapshot: typeof empty) => {
      restore(snapshot)
      return shown()
    }
    expect([intact, broken, empty, intact].map(after)).toEqual(['100', '011', '000', '100'])
    shatter(physics, entity)
    expect(shown()).toBe('011')
  })

  it('follows in a bound scene, even one that was bound after the snapshot', async () => {
    const { physics, view, scene, frames, take, restore, seen } = await createGame()
    const node = (components: object, parent?: number) => ({
      parent,
      mesh: { type: 'primitive', primitive: 'cube' },
      components: { Collider: { shape: 0, enabled: parent === undefined }, ...components },
    })
    const nodes = [node({ Destructible: {} }), node({ Rigidbody: {} }, 0)]
    const level = loadScene(physics, { format: 'bitphys-scene', version: 1, shapes: [BALL], nodes })
    const intact = take()
    const bound = bindScene(view, level)
    scene.add(bound.object)
    const objects = level.entities.map((entity) => bound.objects.get(entity))
    const shown = () => objects.map((object) => Number(seen(object) !== null)).join('')
    for (let round = 0; round < 2; round++) {
      shatter(physics, level.entities[0])
      frames()
      expect(shown()).toBe('01')
      level.unload()
      restore(intact)
      expect(shown()).toBe('10')
      expect(level.entities.map((entity) => bound.objects.get(entity))).toEqual(objects)
    }
    level.unload()
    bound.dispose()
    restore(intact)
    expect([bound.objects.size, bound.object.children.length]).toEqual([0, 0])
  })

  it('shows in the debug lines', async () => {
    const { physics, world, ball, frames, take, restore, seenInstance } = await createGame()
    const debug = createDebugView(physics)
    const entity = ball(2)
    frames(11)
    const snapshot = take()
    removeEntity(world, entity)
    frames()
    debug.update()
    restore(snapshot)
    debug.update()
    expectNear(seenInstance(0, debug.object.children[0] as InstancedMesh), [1, 2, 0])
  })
})

it('eases objects, instances and children after a rollback, though a snapshot is taken on the way', async () => {
  const game = await createGame()
  const { physics, view, scene, instanced, frames, spawn, ball, drawnBall, take, restore, seen, seenInstance } = game
  const { Transform, Parent, Rigidbody } = game
  const [{ entity, mesh }, pebble, hat] = [drawnBall(0), ball(3), new Mesh()]
  view.bindInstance(pebble, instanced, 0)
  view.bind(spawn(Transform.with({ position: [0, 1, 0] }), Parent.with({ entity })), scene.add(hat).children.at(-1))
  const all = () => [...seen(mesh), ...seen(hat), ...seenInstance(0)]
  const at = (x: number, z: number) => [0, 1, 3].flatMap((y) => [x, y, z])
  const start = take()
  frames(11)
  easeCorrection(physics, { seconds: 1 / 6 }, () => {
    restoreSnapshot(physics, start)
    for (const body of [entity, pebble]) Rigidbody.linearVelocityZ[body] = 24
    for (let tick = 0; tick < 11; tick++) physics.tick()
    for (const body of [entity, pebble]) Rigidbody.linearVelocityZ[body] = 0
  })
  view.update()
  expectNear(all(), at(1, 0))
  frames(5)
  expectNear(all(), at(1.5, 4.4 - 4 / 4))
  const onTheWay = take()
  frames(5)
  expectNear(all(), at(2, 4.4))
  restore(onTheWay)
  frames()
  expectNear(all(), at(1.6, 4.4))
})
