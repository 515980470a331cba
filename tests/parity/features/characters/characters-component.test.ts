import {
  addExternalVelocity,
  getStats,
  installCharacters,
  instantiate,
  jump,
  PhysicsError,
  raycast,
} from '@bitphys/core'
import {
  addComponent,
  addEntity,
  addPrefab,
  getComponent,
  hasComponent,
  observe,
  onSet,
  removeComponent,
  removeEntity,
} from 'bitecs'
import { expect, it } from 'vitest'
import { backends, box, expectNear, onEachBackend } from '../../context.js'
import { createCharacterContext } from './character-context.js'

const DOWN_RAY = { origin: [0, 5, 0], direction: [0, -1, 0] }

onEachBackend('Character', (backend) => {
  it.each([
    [{ height: 0.5 }, /Character\.height must be at least twice the radius of 0\.3, but is 0\.5/],
    [{ radius: 1 }, /Character\.height .* radius of 1/],
    [{ stepHeight: 1.8 }, /Character\.stepHeight must be less than the height of 1\.8, but is 1\.8/],
    [{ maxSlope: 50 }, /Character\.maxSlope must be an angle in radians/],
    [{ move: [0, Number.NaN, 0] }, /Character\.move must be three finite numbers/],
    [{ mass: 0 }, /Character\.mass/],
    [{ speed: 1 }, /Character has no setting 'speed'/],
  ])('refuses %j and changes nothing', async (settings, message) => {
    const { world, spawn, character, set, Character, Collider, Rigidbody } = await createCharacterContext(backend)
    const [fresh, walker] = [spawn(), character()]
    const before = getComponent(world, walker, Character)
    for (const entity of [fresh, walker]) {
      expect(() => set(entity, settings)).toThrow(PhysicsError)
      expect(() => set(entity, settings)).toThrow(message)
    }
    expect([Character, Collider, Rigidbody].map((each) => hasComponent(world, fresh, each))).not.toContain(true)
    expect(getComponent(world, walker, Character)).toEqual(before)
  })

  it('refuses a dynamic Rigidbody, whichever comes first', async () => {
    const { world, physics, ground, spawn, character, set, play, position, Character, Rigidbody } =
      await createCharacterContext(backend)
    ground()
    const crate = spawn({ shape: box(), position: [9, 0.5, 0], body: { mass: 3 } })
    expect(() => set(crate, {})).toThrow(/Rigidbody\.motion must be 'kinematic' on a Character.*'dynamic'/)
    expect(hasComponent(world, crate, Character)).toBe(false)
    expect(getComponent(world, crate, Rigidbody)).toMatchObject({ motion: 'dynamic', mass: 3 })
    const walker = character([0, 0, 0], { move: [1, 0, 0] })
    addComponent(world, walker, Rigidbody.with({ motion: 'dynamic' }))
    expect(() => physics.tick()).toThrow(expect.objectContaining({ field: 'Rigidbody.motion', entity: walker }))
    play(1)
    expectNear(position(walker), [1, 0, 0], 1e-4)
  })

  it('reports a NaN in move once, and goes on with the last good one', async () => {
    const errors: PhysicsError[] = []
    const context = await createCharacterContext(backend, { onError: (error) => errors.push(error) })
    const { Character } = context
    context.ground()
    const walker = context.character()
    Character.moveX[walker] = 2
    context.play(0.5)
    Character.moveZ[walker] = Number.NaN
    context.play(0.5)
    expect(errors).toMatchObject([{ field: 'Character.move', entity: walker }])
    expectNear([...context.position(walker), Character.moveZ[walker]], [2, 0, 0, 0], 1e-4)
  })

  it('refuses bad calls', async () => {
    const { physics, spawn, character } = await createCharacterContext(backend)
    expect(() => jump(physics, spawn(), 1)).toThrow(/jump needs an entity with a Character/)
    expect(() => jump(physics, character(), -1)).toThrow(/jump: height must be a positive/)
    expect(() => addExternalVelocity(physics, character(), [1, 2])).toThrow(/addExternalVelocity: velocity/)
  })

  it('is installed once, and needs nothing else on its entity or in the engine', async () => {
    const { physics, world, ground, play, position, Character } = await createCharacterContext(backend)
    expect(installCharacters(physics).Character).toBe(Character)
    ground()
    const walker = addEntity(world)
    addComponent(world, walker, Character)
    Character.moveZ[walker] = 1
    play(1)
    expectNear(position(walker), [0, 0, 1], 1e-4)
    expect(getStats(physics).bodies).toBe(1)
  })

  it('is rebuilt in mid-air from its settings as JSON, copied by instantiate, and swapped to another backend', async () => {
    const { physics, world, ground, character, play, position, Character } = await createCharacterContext(backend)
    ground()
    const settings = { move: [1, 0, 2], radius: 0.4, gravityScale: 2, layer: 'ghost', ignores: ['ghost'] }
    const walker = character([0, 0, 0], settings)
    jump(physics, walker, 2)
    addExternalVelocity(physics, walker, [4, 0, 0])
    play(0.2)
    const rebuilt = character(position(walker), JSON.parse(JSON.stringify(getComponent(world, walker, Character))))
    const copy = instantiate(physics, walker)
    await physics.setBackend(backends.find((other) => other !== backend) ?? backend)
    play(1.5)
    expect(position(walker)[0]).toBeGreaterThan(4)
    for (const twin of [rebuilt, copy]) expectNear(position(twin), position(walker), 1e-4)
  })

  it('does not move as a prefab or while disabled', async () => {
    const { physics, world, ground, spawn, character, set, play, position } = await createCharacterContext(backend)
    const floor = ground()
    const prefab = addPrefab(world)
    const member = spawn({ parent: prefab, position: [0, 1, 0] })
    set(member, { move: [1, 0, 0] })
    const walker = character([0, 1, 0], { move: [1, 0, 0], enabled: false })
    addExternalVelocity(physics, walker, [0, 0, 9])
    play(0.5)
    expectNear([...position(member), ...position(walker)], [0, 1, 0, 0, 1, 0], 0)
    expect(raycast(physics, DOWN_RAY)?.entity).toBe(floor)
    set(walker, { enabled: true })
    play(1)
    expectNear(position(walker), [1, 0, 0], 1e-4)
  })

  it('takes its capsule away with it, and leaves nothing to the next owner of its id', async () => {
    const { physics, world, ground, spawn, character, play, position, pace, Character, Collider } =
      await createCharacterContext(backend)
    const floor = ground()
    const walker = character([0, 0, 0], { radius: 0.5 })
    play(0.1)
    removeComponent(world, walker, Character)
    expect(hasComponent(world, walker, Collider)).toBe(false)
    expect(raycast(physics, DOWN_RAY)?.entity).toBe(floor)

    const runner = character([0, 0, 0], { move: [5, 0, 0], height: 1 })
    play(0.1)
    jump(physics, runner, 1)
    addExternalVelocity(physics, runner, [0, 0, 9])
    removeEntity(world, runner)
    const heir = character()
    expect(heir).toBe(runner)
    play(0.1)
    expectNear([...position(heir), ...pace(heir), Character.currentHeight[heir]], [0, 0, 0, 0, 0, 0, 1.8], 1e-4)
    removeEntity(world, heir)
    const crate = spawn({ shape: box(), position: [0, 1, 0], body: {} })
    play(1)
    expectNear(position(crate)[1], 0.5, 0.01)
  })

  it('keeps what an observer does to it, and to another, in the middle of its move', async () => {
    const { world, physics, ground, character, set, play, Character, Collider } = await createCharacterContext(backend)
    ground()
    const [rising, other] = [character([0, 0, 0], { height: 1 }), character([5, 0, 0])]
    play(0.1)
    set(rising, { height: 1.8 })
    observe(world, onSet(Collider), () => {
      jump(physics, other, 1)
      addExternalVelocity(physics, rising, [5, 0, 0])
    })
    physics.tick()
    expectNear(Character.currentHeight[rising], 1.8, 1e-6)
    expect(getComponent(world, rising, Character).externalVelocity[0]).toBeGreaterThan(4)
    expect([Character.grounded[rising], Character.grounded[other]]).toEqual([1, 0])
  })

  it('leaves nothing to a character that an observer adds in its place, in the middle of a change', async () => {
    const { world, ground, spawn, character, set, play, position, Character, Rigidbody } =
      await createCharacterContext(backend)
    ground()
    const [leaving, heir] = [character(), spawn({ position: [5, 0, 0] })]
    play(0.1)
    const stop = observe(world, onSet(Rigidbody), () => {
      stop()
      removeComponent(world, leaving, Character)
      set(heir, {})
    })
    set(leaving, { mass: 10, externalVelocity: [9, 0, 0] })
    play(0.5)
    expectNear(position(heir), [5, 0, 0], 1e-3)
  })

  it('is scaled with its entity', async () => {
    const { ground, spawn, set, play, position } = await createCharacterContext(backend)
    ground()
    spawn({ shape: box(0.5, 5, 5), position: [2.5, 0, 0] })
    const giant = spawn({ scale: [2, 2, 2] })
    set(giant, { move: [3, 0, 0] })
    play(1)
    expectNear(position(giant), [1.4, 0, 0], 1e-3)
  })
})
