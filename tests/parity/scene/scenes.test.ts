import {
  type Backend,
  check,
  createSceneCodec,
  defineComponent,
  getChildren,
  getGravity,
  getJointState,
  getPairMaterial,
  getStats,
  getWorldTransform,
  ignoreUntilParted,
  installImpactDamage,
  installProjectiles,
  installScenes,
  instantiate,
  loadScene,
  math,
  type Physics,
  type SceneCodec,
  saveScene,
  shatter,
} from '@bitphys/core'
import { addComponent, addEntity, entityExists, getAllEntities, getComponent, removeEntity } from 'bitecs'
import { describe, expect, it } from 'vitest'
import { backends, box, createContext, expectNear, NO_GRAVITY, onEachBackend, seededRandom, turn } from '../context.js'
import { installEverything, readFixture, sceneOf } from './scene-fixture.js'

const textOf = (physics: Physics) => JSON.stringify(saveScene(physics), null, 1)

/** Saves a world and loads it into another, in which ids are not handed out in order. */
async function reload(backend: Backend, physics: Physics) {
  const text = textOf(physics)
  const copy = await createContext(backend)
  const earlier = Array.from({ length: 40 }, () => copy.spawn())
  for (let step = 0; step < 40; step++) removeEntity(copy.world, earlier[(step * 7) % 40])
  const loaded = loadScene(copy.physics, JSON.parse(text), { applySettings: true })
  expect(textOf(copy.physics)).toBe(text)
  return { copy, loaded }
}

onEachBackend('a scene', (backend) => {
  it('keeps materials and sides, also those of characters and ragdoll parts', async () => {
    const { physics } = await createContext(backend)
    loadScene(physics, readFixture('version-1-materials'))
    physics.tick()
    const { copy, loaded } = await reload(backend, physics)
    const colliderOf = (name: string) => getComponent(copy.world, loaded.find(name) ?? 0, copy.Collider)
    const material = { frictionCombine: 'min', restitutionCombine: 'multiply', rollingResistance: 0.02 }
    for (const name of ['Ball', 'Player']) expect(colliderOf(name), name).toMatchObject(material)
    const [part] = getChildren(copy.physics, loaded.find('Dummy') ?? 0)
    expect(getComponent(copy.world, part, copy.Collider)).toMatchObject(material)
    expect(saveScene(copy.physics).ragdolls?.[0].parts[0]).toMatchObject(material)
    const sides = ['Sheet', 'Front of sheet', 'Field'].map((name) => colliderOf(name).shape.sides)
    expect(sides).toEqual([undefined, 'front', 'front'])
    const pair = getPairMaterial(copy.physics, loaded.find('Player') ?? 0, loaded.find('Sheet') ?? 0, [1, 0, 0])
    expect(pair).toEqual({ friction: 0.1, restitution: 0.125, rollingResistance: 0.02, minBounceSpeed: 0.05 })
  })

  it('runs: bodies fall, joints hold, and prefabs stay', async () => {
    const { physics, run, position } = await createContext(backend)
    const level = loadScene(physics, readFixture(), { applySettings: true })
    const at = (path: string) => position(level.findPath(path) ?? 0)
    run(360)
    expect(at('Crate')[1]).toBeLessThan(2)
    expectNear(at('Bob[1]')[1], 0.5, 0.03)
    expectNear(at('Bob[2]'), [6, 3, 10], 0.01)
    expectNear(at('Bob[3]'), [9, 2, 10], 0.01)
    expectNear(at('Bob[4]'), [12, 3, 10], 0.01)
    expectNear(at('Arrow'), [0, 30, 60], 0.01)
    expectNear(at('Player')[1], 0, 0.03)
    expect(at('Player')[0]).toBeGreaterThan(17)
    expect(at('Barrel')).toEqual([0, 10, 0])
    const barrel = instantiate(physics, level.find('Barrel') ?? 0, { position: [-5, 1, -15] })
    run(120)
    expectNear(position(barrel)[1], 0.75, 0.03)
  })

  it('is the same text, poses, velocities and health after a save and a load', async () => {
    const original = await createContext(backend)
    const { physics } = original
    const level = loadScene(physics, readFixture(), { applySettings: true, rotation: turn([0, 1, 0], 0.3) })
    await reload(backend, physics)
    original.run(30)
    shatter(physics, level.find('Pot') ?? 0)
    installImpactDamage(physics).applyDamage(level.find('Crate') ?? 0, 5)
    original.run(20)

    const { copy, loaded } = await reload(backend, physics)
    const pairs = ['Crate', 'Bob', 'Shard', 'Leg', 'Player'].map((name) => [
      level.find(name) ?? 0,
      loaded.find(name) ?? 0,
    ])
    for (const [before, after] of pairs) {
      expectNear(copy.position(after), original.position(before), 1e-5)
      expectNear(copy.rotation(after), original.rotation(before), 1e-6)
      expect(copy.velocity(after)).toEqual(original.velocity(before))
      expect(copy.spin(after)).toEqual(original.spin(before))
    }
    expect(installImpactDamage(copy.physics).Health.current[pairs[0][1]]).toBe(30)
    for (const context of [original, copy]) context.run(10)
    for (const [before, after] of pairs) expectNear(copy.position(after), original.position(before), 0.01)
    expect(getAllEntities(copy.world).length).toBe(getAllEntities(original.world).length)
  })

  it('keeps its text with any rotations, scales, hulls and meshes', async () => {
    const { physics, world, spawn, run, Joint, Transform } = await createContext(backend, NO_GRAVITY)
    const random = seededRandom(3)
    const numbers = (count: number, size = 1) => Array.from({ length: count }, () => size * (2 * random() - 1))
    const entities: number[] = []
    for (let index = 0; index < 150; index++) {
      const indices = Array.from({ length: 30 }, () => Math.floor(12 * random()))
      const mesh = { type: 'mesh', vertices: numbers(36), indices } as const
      const shape = index % 2 ? mesh : ({ type: 'hull', points: numbers(index % 50 ? 60 : 3000) } as const)
      const parent = index % 3 ? undefined : entities.at(-1)
      const pose = { position: numbers(3, 90), rotation: numbers(4), scale: numbers(3, 0.3).map((part) => part + 1) }
      const body = { angularVelocity: numbers(3, 5), inertiaRotation: numbers(4) }
      entities.push(spawn({ ...pose, shape, parent, collider: { rotation: numbers(4) }, body }))
      if (index % 5 !== 1) continue
      addEntity(world, Joint.with({ type: 'hinge', a: entities[index], b: entities[index - 1], axis: numbers(3) }))
    }
    run(5)
    Transform.rotationW[entities[0]] = 3
    await reload(backend, physics)
  })

  it('moves alike wherever it is put', async () => {
    const pose = { position: math.vec3(100, 20, -30), rotation: math.quat(...turn([0.6, 0, 0.8], 1)) }
    const { physics, run, position } = await createContext(backend, NO_GRAVITY)
    const body = { Collider: { shape: 0 }, Rigidbody: { linearVelocity: [1, 2, 3], angularVelocity: [1, 0, 1] } }
    const joints = [
      { type: 'hinge' },
      { type: 'slider', axis: [0, 1, 0] },
      { type: 'point', anchor: [0, 1, 0] },
      { type: 'distance', anchorB: [0, 2, 0] },
      { type: 'hinge', frameB: { position: [0, 0, 1] } },
    ] as const
    for (const joint of joints) {
      const scene = sceneOf([{ components: { Joint: { ...joint, a: 1 } } }, { components: body }])
      const [home, away] = [loadScene(physics, scene), loadScene(physics, scene, pose)]
      run(20)
      const expected = math.composePoses(math.createPose(), pose, getWorldTransform(physics, home.entities[1]))
      expectNear(position(away.entities[1]), expected.position, 0.005)
      const [homeState, awayState] = [home, away].map(({ entities }) => getJointState(physics, entities[0]))
      expectNear(awayState.angles, homeState.angles, 0.01)
      for (const load of [home, away]) load.unload()
    }
  })

  it('does not throw apart what was still parting when it was saved', async () => {
    const { physics, spawn } = await createContext(backend, NO_GRAVITY)
    const [a, b] = [0, 0.5].map((x) => spawn({ shape: box(), body: {}, position: [x, 0, 0] }))
    ignoreUntilParted(physics, b, a)
    const { copy, loaded } = await reload(backend, physics)
    copy.run(20)
    expectNear(copy.position(loaded.entities[1]), [0.5, 0, 0], 1e-6)
  })

  it('switches its ignored pairs off', async () => {
    const { physics, run, position } = await createContext(backend)
    const ball = { components: { Transform: { position: [0, 1, 0] }, Collider: { shape: 0 }, Rigidbody: {} } }
    const scene = sceneOf([{ components: { Collider: { shape: 0 } } }, ball], { ignoredPairs: [[0, 1]] })
    const { entities } = loadScene(physics, scene)
    run(60)
    expect(position(entities[1])[1]).toBeLessThan(-3)
  })
})

describe('a scene', () => {
  const [backend] = backends

  it('gives every component of version 1 the settings in the file', async () => {
    const { physics, world } = await createContext(backend)
    const scene = readFixture()
    const { entities, ragdolls, data, find } = loadScene(physics, scene)
    const stores = installEverything(physics)
    const converted = /^(shape|definition|anchorB?|axis|normal|rotation|maxSpeed|lifetime|limits|axes|position)$/
    for (const [index, node] of scene.nodes.entries()) {
      for (const [name, stored] of Object.entries(node.components ?? {})) {
        const plain = Object.entries(stored as object).filter(([key]) => !converted.test(key))
        const link = (key: string, value: number | number[]) =>
          /^(a|b|shooter)$/.test(key) ? entities[+value] : key === 'exclude' ? [entities[+value]] : value
        const expected = Object.fromEntries(plain.map(([key, value]) => [key, link(key, value)]))
        expect(getComponent(world, entities[index], stores[name]), `${node.name} ${name}`).toMatchObject(expected)
      }
    }
    expect(getComponent(world, find('Arrow') ?? 0, stores.Projectile).lifetime).toBe(Infinity)
    expect(ragdolls).toMatchObject([{ name: 'Guard', entity: find('Guard') }])
    expect(ragdolls[0].definition.parts[0].shape).toEqual({ type: 'sphere', radius: 0.5 })
    expect(data).toEqual({ title: 'Every field' })

    const saved = saveScene(physics, { data })
    for (const key of ['name', 'parent', 'prefab', 'mesh', 'data'] as const) {
      expect(saved.nodes.map((node) => node[key])).toEqual(scene.nodes.map((node) => node[key]))
    }
    expect(saved).toMatchObject({ geometries: scene.geometries, ignoredPairs: scene.ignoredPairs, data })
    expect(saved.shapes?.length).toBe(scene.shapes?.length)
    expect(JSON.stringify(saved)).toContain('"limits":["-Infinity",0]')
  })

  it('applies its world settings only on request', async () => {
    const { physics } = await createContext(backend)
    const { settings } = loadScene(physics, readFixture())
    expect(settings).toEqual(readFixture().settings)
    expect(getGravity(physics)).toEqual([0, -9.81, 0])
    loadScene(physics, readFixture(), { applySettings: true })
    expect(saveScene(physics).settings).toMatchObject({ ...settings, layers: ['default', 'props'] })
  })

  it('unloads what is left of it, and nothing else', async () => {
    const { physics, world, spawn, run } = await createContext(backend)
    const level = loadScene(physics, readFixture())
    run(2)
    shatter(physics, level.find('Pot') ?? 0)
    const crate = level.find('Crate') ?? 0
    removeEntity(world, crate)
    expect(spawn()).toBe(crate)
    level.unload()
    const later = spawn()
    level.unload()
    run(1)
    expect(getAllEntities(world)).toEqual([crate, later])
    expect(getStats(physics).bodies).toBe(0)
  })

  it('calls onNode for each node once the whole is there', async () => {
    const { physics } = await createContext(backend)
    const scene = sceneOf([{ data: { team: 2 } }, { name: 'Spawn', parent: 0 }])
    const calls: unknown[] = []
    const { entities, roots } = loadScene(physics, scene, {
      onNode: (entity, node, index) => calls.push([entity, node, index, getChildren(physics, entity).length]),
    })
    expect(calls).toEqual([
      [entities[0], scene.nodes[0], 0, 1],
      [entities[1], scene.nodes[1], 1, 0],
    ])
    expect(roots).toEqual([entities[0]])
  })

  it('finds every node by name and by path, whatever it is called', async () => {
    const { physics } = await createContext(backend)
    const names = ['__proto__', 'constructor', 'a', 'a', 'a[1]', 'a/a', 'a\\', '', '', ' Дверь 扉 🚪', 'line\nbreak']
    const children = (parent: number) => names.map((name) => ({ name, parent }))
    const level = loadScene(physics, sceneOf([...names.map((name) => ({ name })), ...[2, 3, 6, 7].flatMap(children)]))
    const { entities } = level
    expect(entities.map((entity) => level.findPath(level.pathOf(entity) ?? '?'))).toEqual(entities)
    expect(entities.slice(2, 7).map(level.pathOf)).toEqual(['a', 'a[1]', 'a\\[1]', 'a\\/a', 'a\\\\'])
    expect(level.find('__proto__')).toBe(entities[0])
    expect(level.findAll('a').length).toBe(10)
    expect([level.find('toString'), level.findPath('a/b'), level.findPath('a\\')]).toEqual(Array(3).fill(undefined))
    await reload(backend, physics)
  })

  it('keeps __proto__ in data and as a layer an ordinary key', async () => {
    const { physics } = await createContext(backend)
    const odd = JSON.parse('{"__proto__":{"minSpeed":1}}')
    const components = { Collider: { layer: '__proto__' }, ImpactDamage: { layers: odd } }
    loadScene(physics, sceneOf([{ components, data: odd }]))
    expect(JSON.stringify(saveScene(physics).nodes)).toBe(JSON.stringify([{ components, data: odd }]))
    expect('minSpeed' in {}).toBe(false)
  })

  it('stores equal shapes once, and no callbacks', async () => {
    const { physics, world, spawn, ContactListener } = await createContext(backend)
    const mesh = () => ({ type: 'mesh', vertices: [0, 0, 0, 0, 0, 0.1, 1, 0, 0], indices: [0, 1, 2] }) as const
    for (const shape of [box(), mesh(), box(), mesh()]) spawn({ shape })
    addComponent(world, spawn(), ContactListener.with({ added() {} }))
    addComponent(world, spawn(), installProjectiles(physics).Projectile.with({ onHit() {}, predicate: () => true }))
    const { shapes, nodes } = saveScene(physics)
    expect(shapes).toEqual([box(), mesh()])
    const colliders = [0, 1, 0, 1].map((shape) => ({ Collider: { shape } }))
    expect(nodes.map((node) => node.components)).toEqual([...colliders, { ContactListener: {} }, { Projectile: {} }])
  })

  it('keeps a distance joint without limits from becoming a rod', async () => {
    const { physics, world, spawn, Joint } = await createContext(backend)
    const a = spawn({ body: {}, position: [0, 2, 0] })
    const joint = addEntity(world, Joint.with({ type: 'distance', a, anchorB: [0, 0, 0], spring: { rest: 0 } }))
    await reload(backend, physics)
    addComponent(world, joint, Joint.with({ spring: null }))
    await reload(backend, physics)
  })

  it('leaves out what the filter refuses, with what is below it and its joints', async () => {
    const { physics } = await createContext(backend)
    const level = loadScene(physics, readFixture())
    const left = ['Level', 'Bob', 'Guard'].map(level.find)
    const saved = saveScene(physics, { filter: (entity) => !left.includes(entity) })
    level.unload()
    const again = loadScene(physics, saved)
    expect(['Ground', 'Hips'].map(again.find)).toEqual([undefined, undefined])
    expect(saved.nodes.filter((node) => node.components?.Joint).length).toBe(5)
  })

  it("carries the game's own components", async () => {
    async function createGame() {
      const context = await createContext(backend)
      const { physics, world } = context
      const switches = new Map<number, { delay?: number; opens?: number | null }>()
      const defaults = { delay: 1, opens: null }
      const Switch = defineComponent(physics, {
        name: 'Switch',
        live: {},
        check: check.settings({ delay: check.positiveOrInfinite, opens: check.orNull(check.nonNegative) }),
        add: (entity) => switches.set(entity, defaults),
        set: (entity, settings) => switches.set(entity, { ...switches.get(entity), ...settings }),
        get: (entity) => ({ ...switches.get(entity) }),
        remove: (entity) => switches.delete(entity),
      })
      const Gold = { coins: [] as number[] }
      const gold: SceneCodec = {
        name: 'Gold',
        component: Gold,
        write: (entity) => Gold.coins[entity],
        read(stored) {
          const coins = check.nonNegative(stored, 'Gold')
          return (entity) => {
            addComponent(world, entity, Gold)
            Gold.coins[entity] = coins
          }
        },
      }
      const { addCodec } = installScenes(physics)
      const kinds = { delay: 'limit', opens: 'entity' } as const
      addCodec(createSceneCodec(physics, { name: 'Switch', component: Switch, defaults, kinds }))
      return { ...context, switches, Gold, removeGold: addCodec(gold) }
    }
    const game = await createGame()
    const nodes = [{ components: { Switch: { delay: 'Infinity', opens: 1 } } }, { components: { Switch: {}, Gold: 7 } }]
    const { entities } = loadScene(game.physics, sceneOf(nodes))
    expect(game.switches.get(entities[0])).toEqual({ delay: Infinity, opens: entities[1] })
    expect(game.Gold.coins[entities[1]]).toBe(7)
    expect(saveScene(game.physics).nodes).toEqual(nodes)

    game.removeGold()
    expect(() => loadScene(game.physics, sceneOf(nodes))).toThrow(/nodes\[1\]: there is no component 'Gold'/)
    const unknown: unknown[] = []
    const partial = loadScene(game.physics, sceneOf(nodes), { onUnknownComponent: (...call) => unknown.push(call) })
    expect(unknown).toEqual([['Gold', 1]])
    expect(partial.entities.every((entity) => entityExists(game.world, entity))).toBe(true)
  })
})
