import { type Crush, getSeparation, jump, math, type Vec3 } from '@bitphys/core'
import { addComponent, getComponent, removeEntity } from 'bitecs'
import { expect, it } from 'vitest'
import { box, cylinder, expectNear, turn } from '../../context.js'
import { flatField, gridMesh } from '../../shapes/surfaces.js'
import { FRAME_RATES } from '../../tick/frames.js'
import { type CharacterContext, createCharacterContext, ratesFor, stairs } from './character-context.js'
import { casesFor, onEachWorld, teleport } from './turned-world.js'

const KINEMATIC = { motion: 'kinematic' } as const
const Y = [0, 1, 0]

/** A deck whose top is at its origin, and its pose after some seconds. */
const PLATFORMS = {
  ferry: { shape: gridMesh(2, 3), poseAt: (time: number) => ({ position: [4 * Math.sin(time), 0, 3 * time] }) },
  // It sets off downward at 8 m/s, and turns round at more than gravity.
  lift: { shape: flatField(3, 3), poseAt: (time: number) => ({ position: [0, -4 * Math.sin(2 * time), 0] }) },
  turntable: { shape: cylinder(3, 0.1), poseAt: (time: number) => ({ rotation: turn(Y, 2 * time) }) },
}
const RIDES = Object.keys(PLATFORMS) as (keyof typeof PLATFORMS)[]
const POSINGS = [
  ['per frame', 30],
  ['per frame', 360],
  ['per tick', 60],
  ['by velocity', 60],
] as const
const STEADY = { ferry: [4, 0, 3], lift: [0, -8, 0], turntable: [0, 0, 0] }

/** Where and how turned `entity` is drawn, as seen from where `frame` is drawn. */
function drawnOn({ world, RenderTransform }: CharacterContext, frame: number, entity: number) {
  const [outer, inner] = [frame, entity].map((each) => getComponent(world, each, RenderTransform))
  const { position, rotation } = math.relativePose(math.createPose(), outer, inner)
  return [...position, Math.abs(rotation[1])]
}

onEachWorld('a character among kinematic bodies', (backend) => {
  it.each(
    RIDES.flatMap((ride) =>
      casesFor(backend, POSINGS, [POSINGS[0]]).map(([posing, tickRate]) => [ride, posing, tickRate] as const),
    ),
  )('stays clamped to a %s that is posed %s at %d Hz', async (ride, posing, tickRate) => {
    const context = await createCharacterContext(backend, { tickRate })
    const { physics, world, Transform, Rigidbody } = context
    const { shape, poseAt } = PLATFORMS[ride]
    const collider = { center: [0, ride === 'turntable' ? -0.1 : 0, 0] }
    const platform = context.spawn({ shape, collider, body: KINEMATIC })
    const riders = [context.character([2, 0, 0]), context.character([2, 0, 0.6])]
    physics.tick()
    const pose = (time: number) => addComponent(world, platform, Transform.with(context.toWorld(poseAt(time))))
    if (posing === 'per tick') physics.onTick((dt, tick) => pose(dt * tick))
    const angularVelocity = [0, ride === 'turntable' ? 2 : 0, 0]
    const drive = Rigidbody.with(context.toWorld({ linearVelocity: STEADY[ride], angularVelocity }))
    if (posing === 'by velocity') addComponent(world, platform, drive)

    const nextFrame = FRAME_RATES.uneven()
    let [drift, jitter, airborne] = [0, 0, 0]
    for (let time = 0; time < (tickRate > 60 ? 3 : 10); ) {
      const seconds = nextFrame()
      time += seconds
      if (posing === 'per frame') pose(time)
      physics.update(seconds)
      for (const [index, rider] of riders.entries()) {
        const [x, y, z, twist] = drawnOn(context, platform, rider)
        drift = Math.max(drift, Math.hypot(x - 2, y, z - 0.6 * index))
        jitter = Math.max(jitter, twist)
        if (!context.isGrounded(rider)) airborne++
      }
    }
    // Between two ticks a rider is drawn on the chord of the turntable's arc, which at 30 Hz is 1.2 mm inside it.
    expect(drift).toBeLessThan(ride === 'turntable' && tickRate === 30 ? 0.002 : 0.0005)
    expect(jitter).toBeLessThan(1e-4)
    expect(airborne).toBe(0)
  })

  it.each(ratesFor(backend))('keeps the velocity of a platform on jumping off at %d Hz', async (tickRate) => {
    const { physics, spawn, character, play, position, pace, isGrounded } = await createCharacterContext(backend, {
      tickRate,
    })
    const platform = spawn({ shape: box(1, 0.1, 1), body: { ...KINEMATIC, linearVelocity: [10, 3, 0] } })
    const rider = character([0, 0.1, 0])
    play(0.2)
    jump(physics, rider, 1)
    let highest = 0
    play(0.5, () => (highest = Math.max(highest, position(rider)[1] - position(platform)[1] - 0.1)))
    expectNear(pace(rider), [10, 3 + Math.sqrt(2 * 9.81) - 9.81 * 0.5, 0], 1e-3)
    expectNear(highest, 1, 0.01)
    play(0.6)
    expect(isGrounded(rider)).toBe(true)
    expectNear(position(rider)[0], position(platform)[0], 0.01)
  })

  it('is not turned by a turntable if it says so, and is left behind by one that is teleported or removed', async () => {
    const { physics, world, spawn, character, play, rotation, position, isGrounded } =
      await createCharacterContext(backend)
    const body = { ...KINEMATIC, angularVelocity: [0, 1, 0] }
    const tables = [0, 20].map((z) => spawn({ shape: cylinder(3, 0.1), position: [0, -0.1, z], body }))
    const riders = [0, 20].map((z) => character([2, 0, z], { turnsWithGround: false }))
    play(1)
    expectNear(rotation(riders[0]), [0, 0, 0, 1], 1e-6)
    teleport(physics, tables[0], { position: [500, 0, 0] })
    removeEntity(world, tables[1])
    play(1 / 60)
    expect(riders.map(isGrounded)).toEqual([false, false])
    expectNear(position(riders[0]), [2 * Math.cos(1), 0, -2 * Math.sin(1)], 0.05)
  })

  it.each(ratesFor(backend))('is pushed ahead of a wall at 30 m/s at %d Hz', async (tickRate) => {
    const { spawn, ground, character, play, position, listen } = await createCharacterContext(backend, { tickRate })
    ground()
    const sheet = { shape: gridMesh(2, 5), collider: { rotation: turn([0, 0, 1], -Math.PI / 2) } }
    const body = { ...KINEMATIC, linearVelocity: [30, 0, 0] }
    const walls = [spawn({ shape: box(0.01, 5, 5), body }), spawn({ ...sheet, position: [0, 0, 20], body })]
    const walkers = [character([3.1, 0, 0]), character([3.4, 0, 20], { move: [-8, 0, 0] }), character([3, 2, 2])]
    const log = listen({ entity: walkers[0] })
    play(0.5, () => {
      for (const walker of walkers) expect(position(walker)[0] - position(walls[0])[0]).toBeGreaterThan(0.299)
    })
    for (const walker of walkers) expectNear(position(walker)[0], 15.305, 0.01)
    expect(log.strikes().map(({ other, impulse }) => [other, Math.round(impulse)])).toEqual([[walls[0], 80 * 30]])
  })

  it.each(ratesFor(backend))('is swept away by a paddle at 30 m/s at %d Hz', async (tickRate) => {
    const context = await createCharacterContext(backend, { tickRate })
    context.ground()
    const body = { ...KINEMATIC, angularVelocity: [0, 10, 0] }
    const paddle = context.spawn({ shape: box(2, 1, 0.01), collider: { center: [2, 1, 0] }, body })
    const walker = context.character([0, 0, -3])
    context.play(0.4, () => {
      const [x, , z] = math.rotateBack(math.vec3(), context.rotation(paddle), context.position(walker))
      if (x > 0 && x < 4 && z < 2) expect(z).toBeLessThan(-0.305)
    })
    expect(context.position(walker)[0]).toBeLessThan(-3)
  })

  it.each([
    ['a wall', [2, 1, 0], [-30, 0, 0], box(0.5, 1, 5)],
    ['the floor', [0, 3, 0], [0, -1, 0], box(5, 0.5, 5)],
  ] as const)('is crushed against %s, which it never goes through', async (_, start, linearVelocity, shape) => {
    const { spawn, ground, character, play, position, onCrush } = await createCharacterContext(backend)
    ground()
    spawn({ shape: box(0.01, 5, 5), position: [-1, 0, 0] })
    const press = spawn({ shape, position: start, body: { ...KINEMATIC, linearVelocity } })
    const walker = character()
    const crushes: (Crush & { room: number })[] = []
    const room = () => (start[0] > 0 ? position(press)[0] + 0.49 - 0.6 : position(press)[1] - 0.5 - 1.8)
    onCrush((crush) => crushes.push({ ...crush, room: room() }))
    play(1.2, () => {
      expect(position(walker)[0]).toBeGreaterThan(-0.691)
      expect(position(walker)[1]).toBeGreaterThan(-0.001)
    })
    expect(crushes[0]).toMatchObject({ entity: walker, other: press })
    expect(crushes[0].room).toBeLessThan(0)
    expect(crushes[0].room).toBeGreaterThan(start[0] > 0 ? -0.5 : -0.04)
  })

  it.each([
    ['a slow lift from above', [0.3, 2.1, 0], [0, -0.5, 0], box(1.2, 0.1, 1.2)],
    ['a fast lift from above', [0.3, 2.1, 0], [0, -6, 0], box(2, 0.1, 1.5)],
    ['a door from the side', [1, 1, 0.2], [-2, 0, 0], box(0.5, 1, 0.6)],
    ['a lift from below', [0.3, -0.15, 0], [0, 2, 0], box(1.2, 0.1, 1.2)],
  ] as const)('is squeezed out by %s, which never goes through it', async (_, start, linearVelocity, shape) => {
    const { physics, spawn, ground, character, play, position, onCrush } = await createCharacterContext(backend)
    ground()
    spawn({ shape: box(0.01, 5, 5), position: [-0.5, 0, 0] })
    spawn({ shape: box(5, 0.01, 5), position: [0, 2.5, 0] })
    const press = spawn({ shape, position: start, body: { ...KINEMATIC, linearVelocity } })
    const walker = character()
    const crushers = new Set<number>()
    onCrush(({ other }) => crushers.add(other))
    play(2 / Math.hypot(...linearVelocity), () => {
      expect(getSeparation(physics, walker, press)?.distance ?? 0).toBeGreaterThan(-0.3)
      expect(Math.min(position(walker)[0] + 0.19, position(walker)[1])).toBeGreaterThan(-0.001)
    })
    expect(Math.hypot(position(walker)[0], position(walker)[2])).toBeGreaterThan(0.6)
    expect([...crushers]).toEqual([press])
  })

  it.each([0.5, 3])('is squeezed up a step or a slope out of the pit of a lift that sinks at %d m/s', async (speed) => {
    for (const rim of [1.5, 2]) {
      const { physics, spawn, build, character, play, position } = await createCharacterContext(backend)
      build('mesh', [
        [-9, 0],
        [-rim, 0],
        [-1.5, -0.3],
        [1.5, -0.3],
        [rim, 0],
        [9, 0],
      ])
      const body = { ...KINEMATIC, linearVelocity: [0, -speed, 0] }
      const lift = spawn({ shape: box(1.5, 0.1, 9), position: [0, 1.7, 0], body })
      const walker = character([0.2, -0.3, 0], { move: [-1, 0, 0] })
      // At most its radius, and what it must rise by.
      play(1.8 / speed, () => expect(getSeparation(physics, walker, lift)?.distance ?? 0).toBeGreaterThan(-0.6))
      expect(Math.abs(position(walker)[0])).toBeGreaterThan(1.5)
    }
  })

  it('is scraped off a platform by a wall, unhurt by riding, and crushed by a lift under a ceiling', async () => {
    const { spawn, character, play, position, onCrush } = await createCharacterContext(backend)
    spawn({ shape: box(5, 0.1, 1), position: [0, -0.1, 0], body: { ...KINEMATIC, linearVelocity: [2, 0, 0] } })
    spawn({ shape: box(0.01, 1, 1), position: [1, 1.1, 0] })
    const lift = spawn({ shape: box(1, 0.5, 1), position: [0, -0.5, 9], body: { ...KINEMATIC, linearVelocity: Y } })
    spawn({ shape: box(1, 0.01, 1), position: [0, 2.61, 9] })
    const [scraped, lifted] = [character(), character([0, 0, 9], { squeezeDistance: 0 })]
    const crushed = new Set<string>()
    onCrush(({ entity, other }) => crushed.add(`${entity} by ${other}`))
    play(1)
    expectNear([...position(scraped), ...position(lifted)], [0.69, 0, 0, 0, 0.8, 9], 1e-3)
    expect([...crushed]).toEqual([`${lifted} by ${lift}`])
  })
})

onEachWorld('the picture of a character', (backend) => {
  it('shows its rotation and its camera as written in the same frame, on the interpolated position', async () => {
    const context = await createCharacterContext(backend, { tickRate: 30 })
    const { physics, world, Transform, RenderTransform } = context
    context.ground()
    const walker = context.character([0, 0, 0], { move: [3, 0, 0] })
    const camera = context.spawn({ parent: walker, position: [0, 1.6, 0] })
    physics.tick()
    for (let frame = 1; frame <= 40; frame++) {
      const [yaw, pitch] = [turn(Y, Math.sin(frame)), turn([1, 0, 0], Math.cos(frame))]
      addComponent(world, walker, Transform.with(context.toWorld({ rotation: yaw })))
      addComponent(world, camera, Transform.with({ rotation: pitch, position: [0, 1.6 - frame / 100, 0] }))
      physics.update(1 / 144)
      const drawn = getComponent(world, camera, RenderTransform)
      const wanted = context.toWorld({ rotation: math.multiplyQuats(math.quat(), yaw, pitch) })
      expectNear(drawn.rotation, wanted.rotation, 1e-6)
      expectNear(context.drawn(camera), [(3 * frame) / 144, 1.6 - frame / 100, 0], 1e-5)
    }
  })

  it('adds looking to the turn of a turntable without jitter', async () => {
    const context = await createCharacterContext(backend, { tickRate: 30 })
    const { physics, world, Transform } = context
    const body = { ...KINEMATIC, angularVelocity: [0, 2, 0] }
    const table = context.spawn({ shape: cylinder(3, 0.1), position: [0, -0.1, 0], body })
    const walker = context.character([1, 0, 0])
    physics.tick()
    for (let frame = 1; frame <= 60; frame++) {
      const rotation = math.multiplyQuats(math.quat(), turn(Y, 0.02), context.rotation(walker))
      addComponent(world, walker, Transform.with(context.toWorld({ rotation })))
      physics.update(1 / 144)
      expectNear(drawnOn(context, table, walker)[3], Math.sin(0.01 * frame), 1e-4)
    }
  })

  it.each(ratesFor(backend))('does not jerk the camera on steps at %d Hz', async (tickRate) => {
    const context = await createCharacterContext(backend, { tickRate })
    context.build('boxes', stairs(0.35, 1, 2))
    const walker = context.character([0.2, 0, 0])
    const camera = context.spawn({ parent: walker, position: [0, 1.6, 0] })
    context.physics.tick()
    let [height, fastest, highest] = [1.6, 0, 0]
    const moves: Vec3[] = [
      [4, 0, 0],
      [0, 0, 0],
      [-4, 0, 0],
      [0, 0, 0],
    ]
    for (const move of moves) {
      context.set(walker, { move })
      for (let frame = 0; frame < 100; frame++) {
        context.physics.update(1 / 144)
        fastest = Math.max(fastest, Math.abs(context.drawn(camera)[1] - height) * 144)
        height = context.drawn(camera)[1]
        highest = Math.max(highest, height)
        expectNear(context.velocity(walker)[1], 0, 1e-3)
      }
    }
    // Rolling over the edge, the capsule itself rises at 8 m/s and more.
    expect(fastest).toBeLessThan(3)
    expectNear([highest, height], [2.3, 1.6], 1e-3)
  })
})
