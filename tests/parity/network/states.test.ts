import {
  activateRagdoll,
  addImpulse,
  applyState,
  captureState,
  check,
  createSceneCodec,
  defineComponent,
  defineRunningState,
  findByNetworkId,
  getChildren,
  getGravity,
  getNetworkId,
  getRagdollParts,
  getRagdollState,
  getStateHash,
  getStats,
  ignoreCollision,
  installDestructibles,
  installFeature,
  installScenes,
  isSleeping,
  jump,
  NotReplicated,
  type Physics,
  restoreSnapshot,
  setNetworkId,
  setParent,
  shatter,
  takeSnapshot,
  teleport,
} from '@bitphys/core'
import { addComponent, addEntity, addPrefab, entityExists, getComponent, query, removeEntity } from 'bitecs'
import { expect, it } from 'vitest'
import { HUMANOID } from '../../golden/scenes/ragdolls.js'
import { box, type Context, expectNear, NO_GRAVITY, onEachBackend, sphere } from '../context.js'
import { logHarm } from '../scene/saved-game.js'
import { installEverything } from '../scene/scene-fixture.js'
import { createPeers } from './peers.js'

function addTower({ spawn }: Context, half: number, x = 0) {
  return [0, 1, 2].map((level) => spawn({ shape: box(half), position: [x, half * (1 + 2 * level), 0], body: {} }))
}

function addPot({ world, physics, spawn }: Context) {
  const whole = spawn({ shape: box(0.4), position: [0, 0.4, 0] })
  addComponent(world, whole, installDestructibles(physics).Destructible.with({ burst: 1, debrisLifetime: 5 }))
  for (const x of [-0.2, 0.2]) {
    spawn({ parent: whole, shape: box(0.2, 0.4, 0.4), position: [x, 0, 0], body: {}, collider: { enabled: false } })
  }
  return { whole, pieces: getChildren(physics, whole) }
}

const TURRETS = { name: 'turrets' }

/** A game's own feature, with a setting that names an entity and a running state. */
function installTurrets(physics: Physics) {
  return installFeature(physics, TURRETS, (state) => {
    const [range, target, heat] = [0, 1, 2].map(() => state.column(Float64Array))
    const Turret = defineComponent(physics, {
      name: 'Turret',
      live: { heat },
      check: check.settings<{ range?: number; target?: number | null }>({
        range: check.positive,
        target: check.orNull(check.positive),
      }),
      add(entity) {
        range[entity] = 10
        target[entity] = heat[entity] = 0
      },
      set(entity, settings) {
        range[entity] = settings.range ?? range[entity]
        if (settings.target !== undefined) target[entity] = settings.target ?? 0
      },
      get: (entity) => ({ range: range[entity], target: target[entity] || null }),
      remove() {},
    })
    defineRunningState<{ heat: number }>(physics, Turret, {
      layout: { heat: check.nonNegative },
      read: (entity) => ({ heat: heat[entity] }),
      write: (entity, running) => heat.fill(running.heat, entity, entity + 1),
    })
    const options = { name: 'Turret', component: Turret, defaults: { range: 10, target: null } }
    installScenes(physics).addCodec(createSceneCodec(physics, { ...options, kinds: { target: 'entity' } }))
    return Turret
  })
}

onEachBackend('states over the network', (backend) => {
  it('change no bit of the sender, nor of a world that has them already', async () => {
    const { server, client, runBoth } = await createPeers(backend)
    const control = (await createPeers(backend)).server
    const logs = [server, control].map((context) => {
      const { Character, Ragdoll } = installEverything(context.physics)
      context.ground()
      addTower(context, 0.3)
      context.spawn({ shape: sphere(), position: [0, 12, 0.2], body: { angularVelocity: [1, 2, 3] } })
      addComponent(context.world, context.spawn({ position: [-4, 0, 0] }), Character.with({ move: [2, 0, 0] }))
      addComponent(
        context.world,
        context.spawn({ position: [3, 1, 0] }),
        Ragdoll.with({ definition: HUMANOID, limp: true }),
      )
      return context.listen().events
    })
    for (let tick = 0; tick < 110; tick++) {
      runBoth(1)
      control.run(1)
      const state = captureState(server.physics)
      expect(applyState(server.physics, state)).toBe(false)
      if (tick === 0) expect(applyState(client.physics, state)).toBe(true)
    }
    expect(logs[0].length).toBeGreaterThan(100)
    expect(logs[0]).toEqual(logs[1])
    expect(getStateHash(server.physics)).toBe(getStateHash(control.physics))
  })

  it.each([0.02, 0.3, 4])('let a tower of %s m cubes sleep on, and cost no bytes for it', async (half) => {
    const { server, client, sync, twin, runBoth } = await createPeers(backend)
    server.ground()
    const tower = addTower(server, half)
    server.run(200)
    sync()
    runBoth(1)
    const { events } = client.listen()
    client.run(1)
    events.length = 0
    for (let round = 0; round < 5; round++) {
      const { bytes, differed } = sync()
      expect([bytes.length <= 8, differed]).toEqual([true, false])
      runBoth(1)
      expect(getStats(client.physics).awakeBodies).toBe(0)
    }
    expect(events).toEqual([])

    // A wrong guess is put back to sleep, and wakes nothing that it touches.
    teleport(client.physics, twin(tower[2]), { position: [0, 6 * half, 0] })
    client.run(3)
    expect(sync().differed).toBe(true)
    client.run(2)
    for (const crate of tower) {
      expect(isSleeping(client.physics, twin(crate))).toBe(true)
      expectNear(client.position(twin(crate)), server.position(crate), 2e-4)
    }
    // It still falls when its support goes.
    removeEntity(client.world, twin(tower[0]))
    client.run(90)
    expect(client.position(twin(tower[1]))[1]).toBeLessThan(1.1 * half)
  })

  it('keep a sleeper asleep when its neighbour is corrected, and wake what the sender has woken', async () => {
    const { server, client, sync, twin } = await createPeers(backend)
    const floor = server.ground()
    const tower = addTower(server, 0.3)
    server.run(200)
    sync()
    client.run(2)
    addComponent(client.world, twin(floor), client.Collider.with({ friction: 0.1 }))
    teleport(client.physics, twin(tower[2]), { position: [0.1, 1.5, 0] })
    sync()
    client.run(1)
    expect(tower.map((crate) => isSleeping(client.physics, twin(crate)))).toEqual([true, true, true])
    addImpulse(server.physics, tower[2], [200, 0, 0])
    sync()
    expect(isSleeping(client.physics, twin(tower[2]))).toBe(false)
  })

  it('let a joiner go on as the sender does: a jump, a lift, a motor, a bullet and a sword', async () => {
    const { server, client, sync, twin, runBoth } = await createPeers(backend)
    const { world, spawn, Joint } = server
    const { Character, Projectile, Health, ImpactDamage, Hitbox } = installEverything(server.physics)
    server.physics.configure({ gravity: [0, -14, 0] })
    server.ground()
    const lift = spawn({ shape: box(2, 0.1, 2), body: { motion: 'kinematic', linearVelocity: [0.5, 1, 0] } })
    const [rider, jumper] = [0, 9].map((x) => spawn({ position: [x, 0.1, 0] }))
    for (const entity of [rider, jumper])
      addComponent(world, entity, Character.with({ move: [0, 0, 1], groundAcceleration: 2 }))
    const wheel = spawn({ shape: box(1, 0.1, 0.1), position: [-9, 3, 0], body: {} })
    const hinge = addEntity(world, Joint.with({ type: 'hinge', a: wheel, axis: [0, 0, 1], motor: { velocity: 1 } }))
    const victim = spawn({ shape: box(), position: [20, 0.5, 0], body: {} })
    addComponent(world, victim, Health)
    addComponent(world, victim, ImpactDamage.with({ minImpulse: 1, minSpeed: 5 }))
    addComponent(
      world,
      spawn({ shape: box(), position: [20, 1, 0], collider: { sensor: true } }),
      Hitbox.with({ damage: 10 }),
    )
    const bullet = spawn({ position: [20, 0.3, 30] })
    addComponent(world, bullet, Projectile.with({ velocity: [0, 0, -60], gravityScale: 0, mass: 0.1, shooter: rider }))
    server.run(15)
    jump(server.physics, jumper, 1)
    Joint.motorVelocity[hinge] = 3
    server.run(3)
    expect(Health.current[victim]).toBe(90)

    sync()
    const harm = [server, client].map(({ physics }) => logHarm(physics))
    runBoth(40)
    expect(getGravity(client.physics)).toEqual([0, -14, 0])
    for (const entity of [lift, rider, jumper]) expectNear(client.position(twin(entity)), server.position(entity), 1e-3)
    expectNear(client.spin(twin(wheel)), [0, 0, 3], 0.01)
    expect(harm[1].map(({ what }) => what)).toEqual(['damage by projectile'])
    expectNear(installEverything(client.physics).Health.current[twin(victim)], Health.current[victim], 1e-3)
  })

  it('break what the sender has broken, mend what it has not, and report neither', async () => {
    const { server, client, sync, twin } = await createPeers(backend)
    server.ground()
    const { whole, pieces } = addPot(server)
    sync()
    const { Debris, Destructible } = installDestructibles(client.physics)
    shatter(client.physics, twin(whole))
    client.run(20)
    const harm = logHarm(client.physics)
    sync()
    expect(getChildren(client.physics, twin(whole))).toEqual(pieces.map(twin))
    expect(getComponent(client.world, twin(whole), Destructible).broken).toBe(false)
    client.run(1)
    expect([getStats(client.physics).bodies, query(client.world, [Debris]).length]).toEqual([2, 0])

    // Here the client breaks it too, with its pieces in another order.
    setParent(client.physics, twin(pieces[0]), null)
    setParent(client.physics, twin(pieces[0]), twin(whole))
    shatter(client.physics, twin(whole))
    harm.length = 0
    shatter(server.physics, whole)
    server.run(150)
    expect(applyState(client.physics, sync().state)).toBe(false)
    expect(getChildren(client.physics, twin(whole))).toEqual([])
    server.run(10)
    client.run(10)
    // Its timers run, but say the same.
    expect(sync().bytes.length).toBeLessThanOrEqual(8)
    client.run(139)
    expect(query(client.world, [Debris]).length).toBe(2)
    client.run(2)
    expect(query(client.world, [Debris]).length).toBe(0)
    expect(harm).toEqual([])
  })

  it('kill and revive without an event, and keep the parts of a ragdoll', async () => {
    const { server, client, sync, twin, runBoth } = await createPeers(backend)
    const { Ragdoll, Health } = installEverything(server.physics)
    server.ground()
    const guard = addEntity(server.world, server.Transform, Ragdoll.with({ definition: HUMANOID }), Health)
    server.run(1)
    sync()
    client.run(1)
    const parts = getRagdollParts(client.physics, twin(guard))
    activateRagdoll(client.physics, twin(guard))
    client.run(20)
    const harm = logHarm(client.physics)
    sync()
    client.run(5)
    expect(getRagdollState(client.physics, twin(guard))).toBe('animated')
    expectNear(client.position(twin(guard)), [0, 0, 0], 1e-6)
    Health.current[guard] = 0
    server.run(10)
    sync()
    runBoth(10)
    expect(getRagdollState(client.physics, twin(guard))).toBe('limp')
    expect(getRagdollParts(client.physics, twin(guard))).toEqual(parts)
    for (const { entity } of getRagdollParts(server.physics, guard)) {
      expectNear(client.position(twin(entity)), server.position(entity), 0.02)
    }
    expect(harm).toEqual([])
  })

  it('put settings back to their defaults, and leave callbacks in place', async () => {
    const { server, client, sync, twin } = await createPeers(backend, NO_GRAVITY)
    const { world, spawn, Collider, Joint } = server
    const { Projectile } = installEverything(server.physics)
    const [a, b] = [0, 2].map((x) => spawn({ shape: box(), position: [x, 0, 0], scale: [1, 2, 1], body: {} }))
    const slide = { limits: [-1, 1], motor: { velocity: 1 } }
    const joint = addEntity(world, Joint.with({ type: 'sixDof', a, b, axes: { x: slide, y: slide }, breakForce: 1e9 }))
    const bullet = addEntity(world, server.Transform, Projectile.with({ mass: 3, layers: ['red'] }))
    addComponent(world, a, Collider.with({ friction: 0.1, layer: 'red' }))
    ignoreCollision(server.physics, a, b)
    sync()
    const stores = installEverything(client.physics)
    const onHit = () => {}
    addComponent(client.world, twin(a), stores.ContactListener.with({ added: onHit }))
    addComponent(client.world, twin(bullet), stores.Projectile.with({ onHit }))

    addComponent(world, a, Collider.with({ friction: 0.5, layer: 'default' }))
    addComponent(world, a, server.Transform.with({ scale: [1, 1, 1] }))
    addComponent(world, joint, Joint.with({ axes: { x: { motor: null }, y: null }, breakForce: null }))
    addComponent(world, bullet, Projectile.with({ mass: 0.01 }))
    ignoreCollision(server.physics, a, b, false)
    const { state } = sync()
    expect(getComponent(client.world, twin(a), stores.Collider)).toEqual(getComponent(world, a, Collider))
    expect([...query(client.world, [stores.ContactListener])]).toEqual([twin(a)])
    expect(client.Transform.scaleY[twin(a)]).toBe(1)
    const settings = { ...getComponent(world, joint, Joint), a: twin(a), b: twin(b) }
    expect(getComponent(client.world, twin(joint), stores.Joint)).toEqual(settings)
    expect(getComponent(client.world, twin(bullet), stores.Projectile)).toMatchObject({ mass: 0.01, onHit })
    expect(applyState(client.physics, state)).toBe(false)
  })

  it("carry meshes, names and a game's own components", async () => {
    const { server, client, sync, twin } = await createPeers(backend)
    const [Turret, TwinTurret] = [server, client].map(({ physics }) => installTurrets(physics))
    const [gold, twinGold] = [server, client].map(({ physics, world }) => {
      const Gold = { coins: new Uint32Array(physics.maxEntities + 1) }
      const read = (stored: unknown) => (entity: number) => {
        addComponent(world, entity, Gold)
        Gold.coins[entity] = Number(stored)
      }
      installScenes(physics).addCodec({ name: 'Gold', component: Gold, write: (entity) => Gold.coins[entity], read })
      return Gold
    })
    const geometry = { vertices: [-9, 0.1, -9, 0, 0.1, 9, 9, 0.1, -9], indices: [0, 1, 2] }
    const floor = server.spawn({ shape: { type: 'mesh', ...geometry } })
    const info = {
      name: 'Flür 😀',
      mesh: { type: 'inline', geometry },
      data: JSON.parse('{"__proto__":[1e-300,null]}'),
    } as const
    addComponent(server.world, floor, installScenes(server.physics).NodeInfo.with(info))
    const ball = server.spawn({ shape: sphere(), position: [0, 1, 0], body: {} })
    const turret = addEntity(server.world, Turret.with({ range: 3, target: ball }), gold)
    Turret.heat[turret] = 0.7
    gold.coins[turret] = 4e9
    const first = sync().bytes.length
    client.run(60)
    expectNear(client.position(twin(ball))[1], 0.6, 0.01)
    const twinInfo = getComponent(client.world, twin(floor), installScenes(client.physics).NodeInfo)
    expect(twinInfo).toEqual(getComponent(server.world, floor, installScenes(server.physics).NodeInfo))
    expect(getComponent(client.world, twin(turret), TwinTurret)).toEqual({ range: 3, target: twin(ball) })
    expect([TwinTurret.heat[twin(turret)], twinGold.coins[twin(turret)]]).toEqual([0.7, 4e9])

    addComponent(server.world, turret, Turret.with({ range: 10, target: null }))
    Turret.heat[turret] = 0
    expect(sync().bytes.length).toBeLessThan(first / 10)
    expect(getComponent(client.world, twin(turret), TwinTurret)).toEqual({ range: 10, target: null })
    expect(TwinTurret.heat[twin(turret)]).toBe(0)
  })

  it('remove what the sender lacks, but for prefabs and what is not replicated', async () => {
    const { server, client, sync, twin } = await createPeers(backend)
    const [near, far] = [0, 50].map((x) => server.spawn({ shape: box(), position: [x, 5, 0], body: {} }))
    const secret = server.spawn({ parent: near })
    addComponent(server.world, secret, NotReplicated)
    const camera = addEntity(client.world, client.Transform, NotReplicated)
    const prefab = addPrefab(client.world)
    addComponent(client.world, prefab, client.Collider.with({ shape: box() }))
    const notPhysical = addEntity(client.world)
    sync()
    const guess = client.spawn({ shape: sphere(), body: {} })
    expect([getNetworkId(server.physics, secret), getNetworkId(client.physics, guess)]).toEqual([undefined, undefined])
    sync({ filter: (entity) => entity !== far })
    expect([camera, prefab, notPhysical, guess].map((entity) => entityExists(client.world, entity))).toEqual([
      true,
      true,
      true,
      false,
    ])
    expect([twin(near) > 0, twin(far)]).toEqual([true, 0])

    // The next owner of an entity's id is another entity.
    const oldId = getNetworkId(server.physics, near) ?? 0
    removeEntity(server.world, near)
    const successors = [server.spawn(), server.spawn()]
    expect(successors).toContain(near)
    sync()
    expect(findByNetworkId(client.physics, oldId)).toBeUndefined()
    expect([far, ...successors].map(twin)).not.toContain(0)
  })

  it('tie together what both sides have built, and send chosen entities alone', async () => {
    const { server, client, sync, runBoth } = await createPeers(backend)
    const [own, twins] = [server, client].map((context) => {
      const floor = context.ground()
      addComponent(context.world, floor, NotReplicated)
      const entities = [floor, ...addTower(context, 0.3)]
      for (const [id, entity] of entities.entries()) setNetworkId(context.physics, entity, id)
      return entities
    })
    runBoth(5)
    expect(sync().state.size).toBe(3)
    expect(twins.map((entity) => getNetworkId(client.physics, entity))).toEqual([0, 1, 2, 3])
    for (const crate of own.slice(1)) teleport(server.physics, crate, { position: [5, crate, 0] })
    addEntity(server.world, server.Joint.with({ type: 'point', a: own[3], b: own[0] }))
    sync({ entities: [own[3]] })
    expect(twins.slice(1).map((crate) => Math.round(client.position(crate)[0]) + 0)).toEqual([0, 0, 5])
    sync()
    const [joint] = query(client.world, [client.Joint])
    expect(getComponent(client.world, joint, client.Joint)).toMatchObject({ a: twins[3], b: twins[0] })
    expect(() => setNetworkId(client.physics, joint, 2)).toThrow(`belongs to the entity ${twins[2]}`)
  })

  it('are undone by a restore, with their ids and their tick', async () => {
    const { server, client, transmit, twin } = await createPeers(backend)
    client.run(3)
    const before = takeSnapshot(client.physics)
    const hash = getStateHash(client.physics)
    server.ground()
    const tower = addTower(server, 0.3)
    server.run(20)
    const { state } = transmit()
    const hashes = [0, 1].map(() => {
      restoreSnapshot(client.physics, before)
      expect([getStateHash(client.physics), twin(tower[0]), client.physics.ticks]).toEqual([hash, 0, 3])
      applyState(client.physics, state, { setTick: true })
      expect(client.physics.ticks).toBe(20)
      client.run(20)
      return getStateHash(client.physics)
    })
    expect(hashes[1]).toBe(hashes[0])
  })

  it.each([1e-2, 1e-4, 1e-6])('round motion to a precision of %s m', async (precision) => {
    const { server, client, sync, twin } = await createPeers(backend, NO_GRAVITY)
    const body = { linearVelocity: [0.123456, -300.7, 0], angularVelocity: [1.23456, 0, 40] }
    const ball = server.spawn({ shape: sphere(), position: [-1234.5, 0.001234, 0], body })
    server.run(3)
    sync({ precision })
    expectNear(client.position(twin(ball)).slice(1), server.position(ball).slice(1), precision)
    expectNear(client.rotation(twin(ball)), server.rotation(ball), precision)
    expectNear(client.velocity(twin(ball))[0], 0.123456, 5 * precision)
    expect(sync({ precision }).differed).toBe(false)
  })
})
