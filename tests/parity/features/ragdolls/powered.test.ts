import {
  activateRagdoll,
  addImpulse,
  getJointState,
  getMotion,
  getRagdollState,
  getRagdollTargets,
  installCharacters,
  installImpactDamage,
  installProjectiles,
  isRagdollFaceUp,
  PhysicsError,
  powerRagdoll,
  raycast,
  recoverRagdoll,
  steerMotor,
} from '@bitphys/core'
import { addComponent, addComponents, addEntity, getComponent, query } from 'bitecs'
import { expect, it } from 'vitest'
import { backends, box, expectNear, onEachBackend, sphere } from '../../context.js'
import { type Casting, createTheatre, degrees, difference, dummy, poseOf } from './figures.js'
import { addTwins, worstOver } from './twins.js'

async function setUp(backend, casting: Casting = { clip: 'walk' }, options = {}) {
  const theatre = await createTheatre(backend, options)
  theatre.ground()
  const pair = addTwins(theatre, dummy, casting)
  theatre.play(3)
  const { entity } = pair.powered
  const state = () => getRagdollState(theatre.physics, entity)
  const heightOf = (name: string) => theatre.position(pair.powered.part(name))[1]
  return {
    ...theatre,
    ...pair.powered,
    pair,
    state,
    heightOf,
    worst: (frames: number) => worstOver(theatre, [pair], frames)[0],
  }
}

function expectTracking({ distance, angle }: { distance: number; angle: number }) {
  expect(distance).toBeLessThan(0.02)
  expect(angle).toBeLessThan(3)
}

onEachBackend('a powered ragdoll', (backend) => {
  it.each([30, 240])(
    'gives way by the impulse and where it lands, and is back in a second, at %s ticks',
    async (tickRate) => {
      const { physics, entity, part, pair, play } = await setUp(backend, { clip: 'walk' }, { tickRate })
      powerRagdoll(physics, entity)
      function hit(name: string, impulse: number) {
        addImpulse(physics, part(name), [0, 0, -impulse])
        const most = { head: 0, leftFoot: 0 }
        for (let frame = 0; frame < 60; frame++) {
          play()
          for (const each of ['head', 'leftFoot']) most[each] = Math.max(most[each], pair.error([each]).distance)
        }
        expectTracking(pair.error())
        return most
      }
      const [light, heavy, low] = [hit('chest', 30), hit('chest', 120), hit('leftLowerLeg', 30)]
      expect(light.head).toBeGreaterThan(0.02)
      expectNear(heavy.head / light.head, 4, 1)
      expect(light.head).toBeGreaterThan(3 * light.leftFoot)
      expect(low.leftFoot).toBeGreaterThan(3 * low.head)
      hit('hips', 1000)
    },
  )

  it('bends an arm that meets a wall, and straightens it again', async () => {
    const { physics, entity, parts, pair, play, spawn, Transform } = await setUp(backend, {})
    powerRagdoll(physics, entity)
    // Its left arm is stretched out along X, to 0.9 m.
    spawn({ shape: box(0.1, 2, 2), position: [1.1, 2, 0] })
    const shift = (frames: number, step: number) => {
      for (let frame = 0; frame < frames; frame++) {
        for (const each of pair.both) Transform.positionX[each.entity] += step
        play()
      }
    }
    shift(30, 0.012)
    play(40)
    const finger = pair.powered.model.getObjectByName('mixamorigLeftHandMiddle1')
    const elbow = getJointState(physics, parts.find(({ name }) => name === 'leftLowerArm').joint)
    expect(degrees(elbow.angle)).toBeGreaterThan(30)
    expect(poseOf(finger).position.x).toBeLessThan(1)
    expect(pair.error(['leftLowerArm']).angle).toBeGreaterThan(30)
    expect(pair.error(['hips', 'chest']).distance).toBeLessThan(0.06)
    shift(30, -0.012)
    play(50)
    expectTracking(pair.error())
  })

  it('lets a dead arm hang while the rest goes on, and takes it up again', async () => {
    const { physics, entity, pair, play, heightOf, world, Ragdoll } = await setUp(backend, { clip: 'cheer' })
    powerRagdoll(physics, entity)
    powerRagdoll(physics, entity, { below: 'leftUpperArm', strength: 0 })
    expect(getComponent(world, entity, Ragdoll).powered).toEqual({ hips: 1, leftUpperArm: 0 })
    play(120)
    expect(heightOf('leftLowerArm')).toBeLessThan(heightOf('leftUpperArm') - 0.15)
    expectTracking(pair.error(['hips', 'chest', 'head', 'rightLowerArm', 'leftFoot']))
    powerRagdoll(physics, entity, { below: 'leftUpperArm' })
    play(60)
    expectTracking(pair.error())
  })

  it('powers only what hangs from `below`', async () => {
    const { physics, entity, parts, part, pair, play } = await setUp(backend)
    powerRagdoll(physics, entity, { below: part('rightUpperArm') })
    const dynamic = parts.filter((each) => getMotion(physics, each.entity) === 'dynamic')
    expect(dynamic.map(({ name }) => name)).toEqual(['rightUpperArm', 'rightLowerArm'])
    addImpulse(physics, part('rightLowerArm'), [-8, 0, 0])
    play(5)
    expect(pair.error(['rightLowerArm']).angle).toBeGreaterThan(10)
    expect(pair.error(['chest', 'leftLowerArm']).distance).toBeLessThan(1e-5)
    play(55)
    expectTracking(pair.error())
  })

  it('sinks slowly as its strength fades, and at 0 lies and sleeps', async () => {
    const { physics, entity, play, heightOf, isAsleep, state, poses } = await setUp(backend)
    const heights = []
    for (let frame = 0; frame <= 180; frame++) {
      powerRagdoll(physics, entity, { strength: 1 - frame / 180 })
      play()
      if (frame % 30 === 0) heights.push(heightOf('head'))
    }
    expect(heights.slice(1)).toEqual(heights.slice(1).sort((a, b) => b - a))
    expect(heights[3]).toBeGreaterThan(1.2)
    for (let frame = 0; frame < 400 && !isAsleep(); frame++) play()
    expect([isAsleep(), state(), heightOf('head') < 0.4]).toEqual([true, 'powered', true])
    play(2)
    const lying = poses()
    play(20)
    expect(difference(poses(), lying).distance).toBeLessThan(1e-4)
  })

  it('falls at strength 0 as a limp one does', async () => {
    const { physics, entity, pair, play } = await setUp(backend, { clip: 'run' })
    powerRagdoll(physics, entity, { strength: 0 })
    activateRagdoll(physics, pair.both[1].entity)
    play(25)
    expectTracking(pair.error())
  })

  it('keeps its pose by its joints when its hips have no strength', async () => {
    const { physics, entity, parts, play, heightOf } = await setUp(backend, {})
    const shoulder = parts.find(({ name }) => name === 'leftUpperArm').joint
    powerRagdoll(physics, entity)
    const { angles } = getJointState(physics, shoulder)
    powerRagdoll(physics, entity, { strength: 0 })
    powerRagdoll(physics, entity, { below: 'spine' })
    addImpulse(physics, parts[2].entity, [0, 0, -40])
    play(150)
    expect(heightOf('hips')).toBeLessThan(0.3)
    expectNear(getJointState(physics, shoulder).angles, angles, 0.2)
  })

  it('sleeps while its animation holds still', async () => {
    const { physics, entity, play, isAsleep, pair, Transform } = await setUp(backend, {})
    powerRagdoll(physics, entity)
    play(60)
    expect(isAsleep()).toBe(true)
    for (const each of pair.both) Transform.positionZ[each.entity] += 0.05
    play(3)
    expectTracking(pair.error())
  })

  it('is drawn smoothly through every change of state', async () => {
    const { physics, entity, play, poses, state, part } = await setUp(backend)
    const power = (options?) => () => powerRagdoll(physics, entity, options)
    const limp = () => activateRagdoll(physics, entity)
    const recover = () => recoverRagdoll(physics, entity)
    const shove = () => addImpulse(physics, part('chest'), [0, 0, 100])
    const changes: [() => unknown, string, number][] = [
      [power({ below: 'chest' }), 'powered', 10],
      [power(), 'powered', 10],
      [recover, 'animated', 10],
      [power(), 'powered', 10],
      [shove, 'powered', 5],
      [recover, 'recovering', 10],
      [power({ below: 'spine' }), 'powered', 40],
      [limp, 'limp', 110],
      [power(), 'powered', 60],
      [power({ strength: 0 }), 'powered', 110],
      [power(), 'powered', 60],
      [power({ strength: 0 }), 'powered', 110],
      [recover, 'recovering', 10],
      [power(), 'powered', 50],
    ]
    let before = poses()
    play()
    for (const [index, [change, expected, frames]] of changes.entries()) {
      const last = poses()
      const usual = difference(last, before)
      change()
      expect(state()).toBe(expected)
      play()
      const first = difference(poses(), last)
      let most = 0
      for (let frame = 1; frame < frames; frame++) {
        before = poses()
        play()
        most = Math.max(most, difference(poses(), before).distance)
      }
      expect(first.distance, `change ${index}`).toBeLessThan(usual.distance + 0.02)
      expect(first.angle, `change ${index}`).toBeLessThan(usual.angle + 4)
      expect(most, `after change ${index}`).toBeLessThan(0.15)
    }
  })

  it('takes rays in place of the capsule of its character', async () => {
    const { physics, world, entity, part, play } = await setUp(backend)
    addComponent(world, entity, installCharacters(physics).Character.with())
    powerRagdoll(physics, entity)
    play(2)
    expect(raycast(physics, { origin: [0, 1.65, 5], direction: [0, 0, -1] }).entity).toBe(part('head'))
  })
})

onEachBackend('knockDownImpulse', (backend) => {
  const starts = ['animated', 'powered', 'a powered arm', 'a character'] as const

  async function setUpTarget(start: (typeof starts)[number]) {
    const all = await setUp(backend, { clip: 'walk', ragdoll: { hitboxes: true } })
    const { physics, world, entity, Transform } = all
    const { Health, ImpactDamage } = installImpactDamage(physics)
    addComponents(world, entity, Health.with({ max: 400 }), ImpactDamage.with({ knockDownImpulse: 100 }))
    if (start === 'a character') addComponent(world, entity, installCharacters(physics).Character.with())
    if (start !== 'animated') powerRagdoll(physics, entity, start === 'a powered arm' ? { below: 'leftUpperArm' } : {})
    const states: string[] = []
    all.onRagdollChange(({ state }) => states.push(state))
    const shoot = (impulse: number, [x, y, z] = [0, 1.35, 0], direction = [0, 0, -1]) => {
      const flight = { velocity: direction.map((part) => 10 * impulse * part), mass: 0.1 }
      const position = [x - direction[0], y - direction[1], z - direction[2]]
      addEntity(world, Transform.with({ position }), installProjectiles(physics).Projectile.with(flight))
    }
    const settings = () => getComponent(world, entity, all.Ragdoll).powered
    return { ...all, states, shoot, settings, health: () => Health.current[entity] }
  }

  it.each(starts)('gives %s a flinch, a knock-down with getting up, and death', async (start) => {
    const { physics, entity, play, worst, pair, states, state, shoot, health, heightOf, settings, position, part } =
      await setUpTarget(start)
    const [usual, strengths] = [state(), settings()]
    shoot(40)
    const flinch = worst(60)
    expect(flinch.distance).toBeGreaterThan(0.03)
    expect(flinch.distance).toBeLessThan(0.3)
    expectTracking(pair.error())
    expect([state(), settings(), states.includes('limp')]).toEqual([usual, strengths, false])

    states.length = 0
    shoot(150)
    for (let frame = 0; frame < 400 && state() !== 'recovering'; frame++) play()
    expect([isRagdollFaceUp(physics, entity), heightOf('head') < 0.5]).toEqual([true, true])
    play(60)
    expect(states).toEqual(['limp', 'recovering', usual])
    expect(settings()).toEqual(strengths)
    expect(heightOf('head')).toBeGreaterThan(1.4)
    // The fall itself has not hurt.
    expectNear(health(), 400 - 40 - 150, 8)

    shoot(300, position(part('chest')))
    play(300)
    expect([state(), health()]).toEqual(['limp', 0])
  })

  it('leaves one that is too weak to stand as it is', async () => {
    const { physics, entity, play, states, shoot } = await setUpTarget('powered')
    powerRagdoll(physics, entity, { strength: 0 })
    shoot(150)
    play(5)
    expect([states, installImpactDamage(physics).Health.current[entity] < 300]).toEqual([[], true])
  })

  it('keeps down one that dies where it lies', async () => {
    const { physics, entity, play, state, shoot } = await setUpTarget('powered')
    shoot(150)
    play(30)
    installImpactDamage(physics).applyDamage(entity, 1000)
    play(300)
    expect(state()).toBe('limp')
  })

  it.each(starts)('goes by the impulse of a ball on %s', async (start) => {
    const { spawn, worst, play, states } = await setUpTarget(start)
    const bowl = (mass: number) =>
      spawn({ shape: sphere(0.15), position: [0, 1.3, 1], body: { mass, linearVelocity: [0, 0, -15] } })
    bowl(2)
    expect(worst(30).distance).toBeGreaterThan(0.02)
    play(40)
    expect(states).not.toContain('limp')
    bowl(40)
    play(10)
    expect(states).toContain('limp')
  })
})

it('refuses a bad part, strength or setting, and changes nothing', async () => {
  const { physics, world, entity, parts, spawn, state, Ragdoll, RagdollPart, Collider, Joint } = await setUp(
    backends[0],
  )
  const refusals: [() => unknown, RegExp][] = [
    [() => powerRagdoll(physics, entity, { below: 'tail' }), /powerRagdoll.below must be one of hips, /],
    [() => powerRagdoll(physics, entity, { strength: 1.1 }), /powerRagdoll.strength/],
    [() => powerRagdoll(physics, entity, { strength: -1 }), /powerRagdoll.strength/],
    [() => powerRagdoll(physics, entity, { strength: Number.NaN }), /powerRagdoll.strength/],
    [() => powerRagdoll(physics, entity, { force: 1 } as never), /no setting 'force'/],
    [() => powerRagdoll(physics, spawn()), /needs an entity that has a Ragdoll/],
    [() => addComponent(world, entity, Ragdoll.with({ powered: { tail: 1 }, blendTime: 9 })), /Ragdoll.powered .*tail/],
    [() => Ragdoll.with({ powered: {} }), /Ragdoll.powered/],
    [() => Ragdoll.with({ powered: { hips: 2 } }), /Ragdoll.powered.hips/],
    [() => installImpactDamage(physics).ImpactDamage.with({ knockDownImpulse: -1 }), /knockDownImpulse/],
    [() => getRagdollTargets(physics, entity, new Float64Array(8 * parts.length)), /needs a powered ragdoll/],
    [() => steerMotor(physics, parts[1].joint, 'x', 0, 0), /steerMotor: axis/],
  ]
  for (const [call, message] of refusals) {
    expect(call).toThrow(PhysicsError)
    expect(call).toThrow(message)
  }
  expect([state(), getComponent(world, entity, Ragdoll).blendTime]).toEqual(['animated', 0.2])
  const found = [[], [Collider], [Joint]].map((more) => query(world, [RagdollPart, ...more]).length / 2)
  expect(found).toEqual([27, 14, 13])
})
