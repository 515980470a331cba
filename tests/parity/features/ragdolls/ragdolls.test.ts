import {
  activateRagdoll,
  getChildren,
  getMassProperties,
  getMotion,
  getRagdollParts,
  getRagdollState,
  getStats,
  installImpactDamage,
  installProjectiles,
  instantiate,
  type RagdollChange,
  raycast,
  recoverRagdoll,
  teleport,
} from '@bitphys/core'
import { addComponent, addComponents, addEntity, getComponent, removeEntity } from 'bitecs'
import { Quaternion, Vector3 } from 'three'
import { expect, it } from 'vitest'
import { backends, capsule, expectNear, NO_GRAVITY, onEachBackend, sphere, turn } from '../../context.js'
import { type Actor, createTheatre, dummy, loadFigures, poseOf, type Theatre } from './figures.js'
import { watchGaps, worstExcess } from './ragdoll-joints.js'

const figures = await loadFigures()

function momentumOf({ velocity }: Theatre, { parts, definition }: Actor): number[] {
  const sum = new Vector3()
  for (const [index, { entity }] of parts.entries()) {
    sum.addScaledVector(new Vector3(...velocity(entity)), definition.parts[index].mass)
  }
  return sum.toArray()
}

const topSpeed = ({ velocity }: Theatre, { parts }: Actor) =>
  Math.max(...parts.map(({ entity }) => Math.hypot(...velocity(entity))))

onEachBackend('a ragdoll', (backend) => {
  it('has no bodies while animated, or hitboxes that follow the bones on a layer of their own', async () => {
    const theatre = await createTheatre(backend)
    const { physics, world, Ragdoll, RagdollPart } = theatre
    const ragdoll = { whileAnimated: { layer: 'hitbox' }, whileLimp: { layer: 'corpse', collidesWith: [] } }
    const actor = theatre.addFigure(dummy, { clip: 'squat', ragdoll })
    theatre.ground()
    const shoot = (layer: string) => {
      const origin = poseOf(actor.bone('head')).position.add(new Vector3(-5, 0.1, 0.05))
      return raycast(physics, { origin: origin.toArray(), direction: [1, 0, 0], layers: [layer] })?.entity
    }
    theatre.play(5)
    expect([getStats(physics).bodies, shoot('hitbox')]).toEqual([1, undefined])

    addComponent(world, actor.entity, Ragdoll.with({ hitboxes: true }))
    theatre.play(55)
    expect(poseOf(actor.bone('head')).position.y).toBeLessThan(1.2)
    expect(getComponent(world, shoot('hitbox') ?? 0, RagdollPart)).toEqual({ name: 'head', joint: false })
    expect(getMotion(physics, actor.part('head'))).toBe('kinematic')

    activateRagdoll(physics, actor.entity)
    expect([shoot('hitbox'), shoot('corpse')]).toEqual([undefined, actor.part('head')])
    theatre.play(60)
    expect(theatre.position(actor.entity)[1]).toBeLessThan(-3)
  })

  it.each(['frame', 'tick', 'velocity'])('starts with the motion of its bones, when moved by %s', async (mover) => {
    const theatre = await createTheatre(backend, NO_GRAVITY)
    const { physics, world, Transform, Rigidbody, Collider } = theatre
    const actor = theatre.addFigure(dummy, { clip: 'run', rotation: turn([0, 1, 0], 1) })
    if (mover === 'tick') physics.onTick((dt) => (Transform.positionX[actor.entity] += 4 * dt))
    if (mover === 'velocity') {
      const body = Rigidbody.with({ motion: 'kinematic', linearVelocity: [4, 0, 0] })
      addComponents(world, actor.entity, body, Collider.with({ shape: capsule() }))
    }
    const seconds = 1 / 144
    const centers = () =>
      actor.definition.parts.map(({ name, offset }) => {
        const { position, rotation } = poseOf(actor.bone(name))
        return position.add(new Vector3().fromArray(offset?.position ?? []).applyQuaternion(rotation))
      })
    let before = centers()
    for (let frame = 0; frame < 30; frame++) {
      before = centers()
      if (mover === 'frame') Transform.positionX[actor.entity] += 4 * seconds
      theatre.play(1, seconds)
    }
    const velocities = centers().map((center, part) => center.sub(before[part]).divideScalar(seconds))
    activateRagdoll(physics, actor.entity)
    expect(Math.max(...velocities.map((velocity) => velocity.distanceTo(velocities[0])))).toBeGreaterThan(2)
    for (const [index, { entity }] of actor.parts.entries()) {
      expectNear(theatre.velocity(entity), velocities[index].toArray(), 0.25)
    }
  })

  it('takes an impulse in full, most of all on the part that was hit, and is damped', async () => {
    const theatre = await createTheatre(backend, NO_GRAVITY)
    const actor = theatre.addFigure(dummy)
    activateRagdoll(theatre.physics, actor.entity, { impulse: [0, 0, 350], point: [0.7, 1.43, 0] })
    expectNear(momentumOf(theatre, actor), [0, 0, 350], 0.01)
    expect(theatre.velocity(actor.part('leftLowerArm'))[2]).toBeGreaterThan(theatre.velocity(actor.part('hips'))[2] + 3)
    theatre.run(60)
    expectNear(momentumOf(theatre, actor), [0, 0, 0.95 * 350], 1)
    const body = getComponent(theatre.world, actor.part('head'), theatre.Rigidbody)
    expectNear(Math.exp(-body.angularDamping), 0.15, 1e-6)
    expect(body.solverIterations).toBeGreaterThanOrEqual(15)
  })

  it('eases a pose that is far outside its limits into them', async () => {
    const theatre = await createTheatre(backend, NO_GRAVITY)
    const actor = theatre.addFigure(dummy)
    actor.bone('leftLowerLeg').rotateX(-1.2)
    actor.bone('rightLowerArm').rotateZ(0.8).rotateX(1.5)
    actor.bone('leftUpperArm').rotateZ(0.5).rotateY(1.8)
    actor.bone('rightUpperArm').parent?.rotateZ(-0.6)
    theatre.play(2)
    activateRagdoll(theatre.physics, actor.entity)
    expect(worstExcess(theatre.physics, actor)).toBeGreaterThan(60)
    const gap = watchGaps(theatre.physics, actor)
    const foot = () => new Vector3(...theatre.position(actor.part('leftFoot')))
    for (let tick = 0; tick < 60; tick++) {
      const before = foot()
      theatre.run(1)
      expect(foot().distanceTo(before)).toBeLessThan(0.025)
      expect(topSpeed(theatre, actor)).toBeLessThan(1.5)
      expect(gap()).toBeLessThan(0.005)
    }
    expect(worstExcess(theatre.physics, actor)).toBeLessThan(2)
  })

  it.each(figures)('$name bends its knees back and its elbows forward only', async (figure) => {
    const theatre = await createTheatre(backend, NO_GRAVITY)
    const limbs = [['UpperLeg', 'LowerLeg', -1] as const, ['UpperArm', 'LowerArm', 1] as const]
    for (const [side, [upper, lower, sign]] of ['left', 'right'].flatMap((s) =>
      limbs.map((limb) => [s, limb] as const),
    )) {
      const bends = [sign, -sign].map((way) => {
        const actor = theatre.addFigure(figure, { ragdoll: { selfCollision: false } })
        const [fixed, free] = [actor.part(side + upper), actor.part(side + lower)]
        activateRagdoll(theatre.physics, actor.entity)
        addComponent(theatre.world, fixed, theatre.Rigidbody.with({ motion: 'kinematic' }))
        const start = new Quaternion(...theatre.rotation(free))
        theatre.physics.configure({ gravity: [0, 0, 60 * way] })
        theatre.run(40)
        const bend = start.angleTo(new Quaternion(...theatre.rotation(free)))
        removeEntity(theatre.world, actor.entity)
        return bend
      })
      expect(bends[0], side + lower).toBeGreaterThan(0.7)
      expect(bends[1], side + lower).toBeLessThan(0.25)
    }
  })

  it.each([true, false])(
    'with selfCollision %s meets itself or not, but never next to a joint',
    async (selfCollision) => {
      const theatre = await createTheatre(backend)
      theatre.ground()
      const [actor, other] = [0, 2].map((y) =>
        theatre.addFigure(dummy, { position: [0, y, 0], ragdoll: { selfCollision } }),
      )
      const { events } = theatre.listen()
      for (const { entity } of [actor, other]) activateRagdoll(theatre.physics, entity)
      theatre.run(150)
      const nameIn = ({ parts }: Actor, entity: number) => parts.find((part) => part.entity === entity)?.name
      const own = events
        .map(({ self, other }) => [nameIn(actor, self), nameIn(actor, other)])
        .filter(([a, b]) => a && b)
      expect(own.length > 0).toBe(selfCollision)
      expect(
        own.filter((pair) => actor.definition.joints.some(({ a, b }) => pair.includes(a) && pair.includes(b))),
      ).toEqual([])
      expect(events.some((event) => nameIn(actor, event.self) && nameIn(other, event.other))).toBe(true)
    },
  )

  it('does not throw apart parts that overlap as it goes limp', async () => {
    const theatre = await createTheatre(backend, NO_GRAVITY)
    const actor = theatre.addFigure(dummy)
    actor.bone('leftUpperLeg').rotateZ(-0.2)
    actor.bone('rightUpperLeg').rotateZ(0.2)
    theatre.play(2)
    activateRagdoll(theatre.physics, actor.entity)
    const before = theatre.position(actor.part('leftFoot'))
    theatre.run(30)
    expectNear(theatre.position(actor.part('leftFoot')), before, 0.002)
  })

  it.each([
    ['back', -1, true],
    ['belly', 1, false],
  ])('carries its entity with the hip, and gets up from its %s', async (_, way, faceUp) => {
    const theatre = await createTheatre(backend)
    const { physics, Collider } = theatre
    const changes: RagdollChange[] = []
    theatre.onRagdollChange((change) => changes.push(change))
    theatre.ground()
    const actor = theatre.addFigure(dummy, { ragdoll: { hitboxes: true } })
    addComponent(theatre.world, actor.entity, Collider.with({ shape: capsule(0.4) }))
    teleport(physics, actor.entity, { position: [0, 0.5, 0] })
    const lying = new Quaternion(...turn([0, 1, 0], 1)).multiply(
      new Quaternion(...turn([1, 0, 0], (way * Math.PI) / 2)),
    )
    teleport(physics, actor.entity, { rotation: lying.toArray() })
    activateRagdoll(physics, actor.entity)
    theatre.play(120)
    const hip = theatre.position(actor.part('hips'))
    expectNear(theatre.position(actor.entity), hip, 1e-5)
    expect([actor.isAsleep(), Collider.enabled[actor.entity]]).toEqual([true, 0])

    expect(recoverRagdoll(physics, actor.entity)).toEqual({ faceUp })
    expectNear(theatre.position(actor.entity), [hip[0], 0, hip[2]], 1e-4)
    expectNear(theatre.rotation(actor.entity), turn([0, 1, 0], 1), 0.05)
    expectNear(theatre.position(actor.part('hips')), hip, 1e-5)
    theatre.play(32)
    expectNear(theatre.position(actor.part('hips'))[1], 0.96, 1e-4)
    expect(Collider.enabled[actor.entity]).toBe(1)
    removeEntity(theatre.world, actor.entity)
    expect(changes.map(({ previous, state, hitboxes }) => `${previous} ${state} ${hitboxes}`)).toEqual([
      'null animated true',
      'animated limp false',
      'limp recovering true',
      'recovering animated true',
      'animated null false',
    ])
  })

  it('shares one Health, and dies of a blow that passes to it while the hitter goes on', async () => {
    const theatre = await createTheatre(backend, NO_GRAVITY)
    const { physics, world, Ragdoll } = theatre
    const { Health, ImpactDamage, onDeath } = installImpactDamage(physics)
    const actor = theatre.addFigure(dummy, { ragdoll: { hitboxes: true } })
    addComponents(
      world,
      actor.entity,
      Health.with({ max: 100 }),
      ImpactDamage.with({ minImpulse: 0, damagePerImpulse: 1 }),
    )
    const throwBall = (y: number) =>
      theatre.spawn({ shape: sphere(0.1), position: [0, y, -1], body: { mass: 10, linearVelocity: [0, 0, 6] } })

    // This one lands on the chest and the spine at once, which counts once.
    const first = throwBall(1.35)
    theatre.play(20)
    expectNear(Health.current[actor.entity], 40, 1)
    expectNear(theatre.velocity(first)[2], 0, 0.1)
    removeEntity(world, first)

    const second = throwBall(1.42)
    let shares: number[] = []
    onDeath(() => (shares = [10 * theatre.velocity(second)[2], momentumOf(theatre, actor)[2]]))
    theatre.play(20)
    expect(getComponent(world, actor.entity, Ragdoll).limp).toBe(true)
    const chest = getMassProperties(physics, actor.part('chest')).mass
    expectNear(shares, [(60 * 10) / (10 + chest), (60 * chest) / (10 + chest)], 1)
    expect(theatre.velocity(second)[2]).toBeGreaterThan(0.5)
  })

  it.each([true, false])('with activateOnDeath %s, is shot in a head that counts double', async (activateOnDeath) => {
    const theatre = await createTheatre(backend, NO_GRAVITY)
    const { physics, world, Transform } = theatre
    const { Health, ImpactDamage } = installImpactDamage(physics)
    const { Projectile } = installProjectiles(physics)
    const plain = theatre.addFigure(dummy, { position: [9, 0, 0] }).definition
    const parts = plain.parts.map((part) => ({ ...part, damageScale: part.name === 'head' ? 2 : 1 }))
    const actor = theatre.addFigure(dummy, {
      ragdoll: { definition: { ...plain, parts }, hitboxes: true, activateOnDeath },
    })
    addComponents(
      world,
      actor.entity,
      Health.with({ max: 60 }),
      ImpactDamage.with({ minImpulse: 0, damagePerImpulse: 1 }),
    )
    addEntity(world, Transform.with({ position: [0, 1.67, -1] }), Projectile.with({ velocity: [0, 0, 400], mass: 0.1 }))
    theatre.play(2)
    expect(Health.current[actor.entity]).toBe(0)
    expect(getRagdollState(physics, actor.entity)).toBe(activateOnDeath ? 'limp' : 'animated')
    expectNear(momentumOf(theatre, actor)[2], activateOnDeath ? 40 : 0, 1)
  })

  it('takes over from the dynamic capsule of its entity, and counts the fatal shot once', async () => {
    const theatre = await createTheatre(backend, NO_GRAVITY)
    const { physics, world, Transform, Collider, Rigidbody } = theatre
    const { Health, ImpactDamage } = installImpactDamage(physics)
    const { Projectile } = installProjectiles(physics)
    const actor = theatre.addFigure(dummy)
    addComponents(
      world,
      actor.entity,
      Collider.with({ shape: capsule(0.3, 0.6), center: [0, 0.9, 0] }),
      Rigidbody.with({ mass: 70, linearVelocity: [2, 0, 0] }),
      Health.with({ max: 1 }),
      ImpactDamage.with({ minImpulse: 0, damagePerImpulse: 1 }),
    )
    addEntity(world, Transform.with({ position: [0, 0.9, -1] }), Projectile.with({ velocity: [0, 0, 400], mass: 0.1 }))
    theatre.play(3)
    expectNear(momentumOf(theatre, actor), [140, 0, 40], 1)
    const copy = instantiate(physics, actor.entity, { position: [9, 0, 0] })
    expect(Collider.enabled[copy]).toBe(0)
    recoverRagdoll(physics, copy, { duration: 0 })
    expect(Collider.enabled[copy]).toBe(1)
  })

  it('is copied by instantiate, rebuilt from getComponent, and survives a change of backend', async () => {
    const theatre = await createTheatre(backend)
    const { physics, world, Ragdoll } = theatre
    theatre.ground()
    const actor = theatre.addFigure(dummy, { clip: 'cheer' })
    theatre.play(3)
    activateRagdoll(physics, actor.entity, { impulse: [0, 400, 100] })
    theatre.play(5)
    const [x, y, z] = theatre.position(actor.entity)
    const copy = instantiate(physics, actor.entity, { position: [x + 10, y, z] })
    const settings = JSON.parse(JSON.stringify(getComponent(world, actor.entity, Ragdoll)))
    const rebuilt = addEntity(world, theatre.Transform.with({ position: [-10, 0, 0] }), Ragdoll.with(settings))
    theatre.play(20)
    for (const [index, part] of getRagdollParts(physics, copy).entries()) {
      const [x, y, z] = theatre.position(actor.parts[index].entity)
      expectNear(theatre.position(part.entity), [x + 10, y, z], 0.01)
    }
    expect([copy, rebuilt].map((entity) => getChildren(physics, entity).length)).toEqual([27, 27])
    expect(getComponent(world, rebuilt, Ragdoll).definition.parts).toHaveLength(14)

    await physics.setBackend(backends[1 - backends.indexOf(backend)])
    theatre.play(300)
    expect(watchGaps(physics, actor)()).toBeLessThan(0.005)
    for (const entity of [actor.entity, copy, rebuilt]) expectNear(theatre.position(entity)[1], 0.2, 0.2)
  })
})
