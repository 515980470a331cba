import * as core from '@bitphys/core'
import { createThreeSync, destructibleFromObject } from '@bitphys/three-sync'
import { addComponent, addEntity, getComponent } from 'bitecs'
import { BoxGeometry, Euler, Group, Mesh, Quaternion, Vector2, Vector3 } from 'three'
import { describe, expect, it } from 'vitest'
import { backends, box, type Context, createContext, sphere } from '../context.js'

type Make = (...numbers: number[]) => never
type Playground = Awaited<ReturnType<typeof createPlayground>>
/** Makes each of its vectors and quaternions with `v`, and returns what can be compared. */
type Use = (playground: Playground, v: Make) => unknown

const TURN = [0, 0.6, 0, 0.8]
const TETRAHEDRON = [
  [0, 0, 0],
  [1, 0, 0],
  [0, 1, 0],
  [0, 0, 1],
]

function figure(v: Make) {
  const pose = (y: number) => ({ position: v(0, y, 0), rotation: v(...TURN) })
  const shape = { type: 'box', halfExtents: v(0.1, 0.2, 0.1) } as const
  return {
    parts: ['hip', 'leg'].map((name, at) => ({ name, shape, mass: 5, ...pose(2 - at), offset: pose(0.1) })),
    joints: [{ type: 'hinge', a: 'leg', b: 'hip', frameA: pose(0.5), frameB: pose(-0.5) }] as const,
    forward: v(1, 0, 0),
  }
}

/** One of everything, on a floor that is a one-way conveyor, beside a pool and a breeze. */
async function createPlayground() {
  const context = await createContext(backends[0])
  const { world, physics, spawn } = context
  const features = {
    ...core.installFields(physics),
    ...core.installCharacters(physics),
    ...core.installConstantForces(physics),
    ...core.installImpactDamage(physics),
    ...core.installDestructibles(physics),
    ...core.installProjectiles(physics),
    ...core.installRagdolls(physics),
    ...core.installScenes(physics),
  }
  const zone = (x: number, setter: core.Setter) => {
    const entity = spawn({ shape: box(2), position: [x, 2, 0], collider: { sensor: true } })
    addComponent(world, entity, setter)
    return entity
  }
  const at = (x: number, setter: core.Setter) =>
    addEntity(world, context.Transform.with({ position: [x, 0, 0] }), setter)
  const crate = spawn({ shape: box(), position: [0, 0.5, 0], rotation: TURN, body: { angularVelocity: [0, 1, 0] } })
  const swing = spawn({ shape: box(), position: [0, 9, 9], body: { linearVelocity: [1, 0, 2] } })
  const walker = spawn({ shape: sphere(), position: [1.3, 0.5, 0], body: { motion: 'kinematic' } })
  const things = {
    floor: context.ground({ oneWay: [0, 1, 0], surfaceVelocity: [1, 0, 0] }),
    crate,
    hinge: addEntity(world, context.Joint.with({ type: 'point', a: swing, anchor: [0, 11, 9] })),
    pool: zone(10, features.Fluid.with({ flow: [1, 0, 2] })),
    breeze: zone(20, features.Wind.with({ velocity: [3, 0, 4] })),
    well: zone(30, features.GravityField.with({ direction: [1, 0, 0] })),
    hero: at(-10, features.Character.with()),
    doll: at(-20, features.Ragdoll.with({ definition: figure(((...numbers) => numbers) as Make) })),
    mover: core.createMover(physics, walker),
  }
  addComponent(world, crate, features.Health.with({ max: 100 }))
  context.run(3)
  return { ...context, ...features, ...things }
}

/** Applies a setter, and returns the function that reads it back. */
function set({ world, physics }: Context, entity: number, setter: core.Setter) {
  addComponent(world, entity, setter)
  return () => core.getSettings(physics, entity, setter.component as never)
}

const fresh = (p: Playground, setter: core.Setter) => set(p, p.spawn({ position: [0, 20, 0] }), setter)
const shaped = (p: Playground, shape: core.ShapeInput) => fresh(p, p.Collider.with({ shape }))
const ray = (v: Make) => ({ origin: v(0.1, 5, 0), direction: v(0, -2, 0) })
const pose = (v: Make) => ({ position: v(1, 2, 3), rotation: v(...TURN) })
const cube = (v: Make) => ({ shape: { type: 'box', halfExtents: v(0.1, 0.2, 0.3) } as const, rotation: v(...TURN) })

/** Runs `act` where the tools for features work. An error comes out of the tick. */
function inTick<Result>({ physics }: Playground, act: () => Result) {
  let result: Result | undefined
  const stop = core.afterTargets(physics, () => {
    result = structuredClone(act())
  })
  physics.tick()
  stop()
  return result
}

function around(p: Playground) {
  const surroundings = core.createSurroundings(p.physics)
  surroundings.begin(p.mover.entity)
  return surroundings
}

function viewOf(p: Playground) {
  const view = core.createBodyView(p.physics)
  view.read(p.crate)
  return view
}

const INPUTS: Record<string, Use> = {
  Transform: (p, v) => fresh(p, p.Transform.with({ ...pose(v), scale: v(2, 3, 4) })),
  Collider: (p, v) =>
    fresh(p, p.Collider.with({ ...cube(v), center: v(1, 0, 0), oneWay: v(0, 2, 0), surfaceVelocity: v(1, 0, 2) })),
  Rigidbody(p, v) {
    const mass = { centerOfMass: v(0.1, 0, 0), inertia: v(100, 200, 250), inertiaRotation: v(...TURN) }
    return set(p, p.crate, p.Rigidbody.with({ linearVelocity: v(1, 2, 3), angularVelocity: v(3, 2, 1), ...mass }))
  },
  'Joint by anchors'(p, v) {
    const place = { anchor: v(0, 1, 0), anchorB: v(0, 3, 0), axis: v(0, 0, 1), normal: v(0, 1, 0) }
    return fresh(p, p.Joint.with({ type: 'distance', a: p.crate, ...place }))
  },
  'Joint by frames'(p, v) {
    const motor = { rotation: v(...TURN) }
    return fresh(p, p.Joint.with({ type: 'coneTwist', a: p.crate, frameA: pose(v), frameB: pose(v), motor }))
  },
  Fluid: (p, v) =>
    set(p, p.pool, p.Fluid.with({ flow: v(1, 2, 3), waves: [{ height: 1, length: 9, direction: v(0, 0, 1) }] })),
  GravityField: (p, v) => set(p, p.well, p.GravityField.with({ direction: v(0, 0, 1), point: v(1, 2, 3) })),
  Wind: (p, v) => set(p, p.breeze, p.Wind.with({ velocity: v(1, 2, 3) })),
  Character(p, v) {
    const motion = { move: v(1, 0, 2), airVelocity: v(0, 3, 0), externalVelocity: v(2, 0, 1) }
    return set(p, p.hero, p.Character.with({ up: v(0, 1, 0.1), ...motion }))
  },
  ConstantForce(p, v) {
    const local = { localForce: v(0, 900, 0), localTorque: v(0, 0, 900) }
    return set(p, p.crate, p.ConstantForce.with({ force: v(900, 0, 0), torque: v(0, 900, 0), ...local }))
  },
  Hitbox: (p, v) => set(p, p.pool, p.Hitbox.with({ direction: v(1, 0, 0) })),
  Projectile: (p, v) => fresh(p, p.Projectile.with({ velocity: v(1, 2, 3) })),
  Ragdoll: (p, v) => fresh(p, p.Ragdoll.with({ definition: figure(v) })),
  NodeInfo: (p, v) => fresh(p, p.NodeInfo.with({ mesh: { type: 'collider', ...pose(v), scale: v(1, 2, 3) } })),
  'NodeInfo of a glTF': (p, v) => fresh(p, p.NodeInfo.with({ mesh: { type: 'gltf', node: 0, pose: pose(v) } })),
  hull: (p, v) => shaped(p, { type: 'hull', points: TETRAHEDRON.map((point) => v(...point)) }),
  mesh: (p, v) => shaped(p, { type: 'mesh', vertices: TETRAHEDRON.map((point) => v(...point)), indices: [0, 1, 3] }),
  compound: (p, v) => shaped(p, { type: 'compound', children: [{ ...cube(v), position: v(1, 2, 3) }] }),
  configure: (p, v) => p.physics.configure({ gravity: v(1, 2, 3) }),
  addForce: (p, v) => core.addForce(p.physics, p.crate, v(0, 9e4, 0), v(0.3, 0, 0)),
  addTorque: (p, v) => core.addTorque(p.physics, p.crate, v(0, 9e4, 0)),
  addImpulse: (p, v) => core.addImpulse(p.physics, p.crate, v(0, 900, 0), v(0.3, 0, 0)),
  addExternalVelocity: (p, v) => core.addExternalVelocity(p.physics, p.hero, v(1, 2, 3)),
  addBoundary: (p, v) => void core.addBoundary(p.physics, { min: v(-99, -Infinity, -99), max: v(99, 5, 99) }),
  grab: (p, v) => core.grab(p.physics, p.crate, { point: v(0.2, 1, 0) }).setTarget(pose(v)),
  teleport: (p, v) => core.teleport(p.physics, p.crate, pose(v)),
  setWorldTransform: (p, v) => core.setWorldTransform(p.physics, p.crate, pose(v)),
  instantiate: (p, v) => core.instantiate(p.physics, p.crate, pose(v)),
  loadScene: (p, v) => core.loadScene(p.physics, { format: 'bitphys-scene', version: 1, nodes: [{}] }, pose(v)).pose,
  spawnMany(p, v) {
    const two = (...numbers: number[]) => [v(...numbers), v(...numbers.toReversed())]
    const velocities = { linearVelocities: two(1, 2, 3), angularVelocities: two(4, 5, 6) }
    const arrays = { positions: two(5, 6, 7), rotations: two(...TURN), scales: two(1, 2, 3), ...velocities }
    return core.spawnMany(p.physics, [p.Rigidbody], arrays)
  },
  getPointVelocity: (p, v) => core.getPointVelocity(p.physics, p.crate, v(1, 2, 3)),
  getEffectiveMass: (p, v) => core.getEffectiveMass(p.physics, p.crate, v(1, 2, 3), v(1, 0, 0)),
  getPairMaterial: (p, v) => core.getPairMaterial(p.physics, p.crate, p.floor, v(1, 0.1, 0)),
  getGround: (p, v) => core.getGround(p.physics, p.crate, { up: v(0, 1, 0) }),
  isGrounded: (p, v) => core.isGrounded(p.physics, p.crate, { up: v(0, 1, 0) }),
  submitContact: (p, v) =>
    core.submitContact(p.physics, { self: p.crate, other: p.hero, point: v(1, 2, 3), normal: v(1, 0, 0) }),
  followThrough: (p, v) =>
    core.followThrough(p.physics, { sourceBody: p.crate, normal: v(1, 0, 0), approachSpeed: 5 }, 10),
  blocksFrom: (p, v) => core.blocksFrom(p.physics, p.floor, v(0, 1, 0)),
  raycast: (p, v) => core.raycast(p.physics, ray(v)),
  raycastAll: (p, v) => core.raycastAll(p.physics, ray(v)),
  castShape: (p, v) => core.castShape(p.physics, { ...ray(v), ...cube(v) }),
  overlapShape: (p, v) => core.overlapShape(p.physics, { position: v(0, 1, 0), ...cube(v) }),
  createCaster: (p, v) => core.createCaster(p.physics, cube(v))(v(0, 5, 0), v(0, -2, 0), 9),
  createBatchCaster(p, v) {
    const hits = { distances: new Float64Array(1) }
    core.createBatchCaster(p.physics, cube(v))(
      { origins: Float64Array.of(0, 5, 0), directions: Float64Array.of(0, -1, 0) },
      hits,
    )
    return hits
  },
  getClosestPoint: (p, v) => core.getClosestPoint(p.physics, p.crate, v(1, 2, 3)),
  explode: (p, v) => core.explode(p.physics, { center: v(1, 0.2, 0), radius: 3, impulse: 900 }),
  applyDamage(p, v) {
    let event: unknown
    p.onDamage(({ point, normal }) => {
      event = structuredClone({ point, normal })
    })
    p.applyDamage(p.crate, 5, { point: v(1, 2, 3), normal: v(1, 0, 0) })
    return () => event
  },
  activateRagdoll: (p, v) => core.activateRagdoll(p.physics, p.doll, { impulse: v(9, 0, 0), point: v(-20, 1, 0) }),
  'destructibleFromObject and shatter'(p, v) {
    const model = new Group().add(new Mesh(new BoxGeometry()), new Mesh(new BoxGeometry()).translateX(1)).translateY(9)
    const options = { body: { linearVelocity: v(1, 2, 3) }, collider: { surfaceVelocity: v(1, 0, 0) } }
    const { entity } = destructibleFromObject(createThreeSync(p.physics), model, options)
    return core.shatter(p.physics, entity, { point: v(0, 9, 0), impulse: v(900, 0, 0) })
  },
  'BodyView.load': (p, v) => inTick(p, () => viewOf(p).load(v(0, 9e4, 0), v(9e3, 0, 0))),
  'BodyView.setVelocities': (p, v) => inTick(p, () => viewOf(p).setVelocities(v(1, 2, 3), v(3, 2, 1))),
  'Mover.moveTo': (p, v) => inTick(p, () => p.mover.moveTo(pose(v), v(3, 2, 1), 0)),
  'Mover.correct': (p, v) => inTick(p, () => p.mover.correct(pose(v))),
  'Mover.load': (p, v) => inTick(p, () => p.mover.load(p.crate, v(0, 9e4, 0), v(0.3, 0, 0))),
  'Mover.submit'(p, v) {
    const { events } = p.listen({ entity: p.mover.entity })
    const velocities = { selfVelocity: v(1, 0, 0), otherVelocity: v(0, 0, 1), approachSpeed: 1, impulse: 1 }
    inTick(p, () => p.mover.submit({ other: p.crate, point: v(1, 2, 3), normal: v(1, 0, 0), ...velocities }))
    return events.map(({ tick: _, ...event }) => event)
  },
  Surroundings: (p, v) =>
    inTick(p, () => {
      const near = around(p)
      const here = () => v(1.3, 0.5, 0)
      near.begin(p.mover.entity, v(0, 0.6, 0.8))
      near.freezeOneWays(here())
      return [
        near.measure(here(), 1),
        structuredClone(near.cast(here(), v(-1, 0, 0), 2)),
        near.findArrivals(here(), v(-60, 0, 0)),
        near.findAmong(here(), 1, { has: () => true } as never),
        near.getExtent(p.crate, v(0.6, 0.8, 0)),
        near.isUnchanged(here()),
        near.hasAwakeBodies(here()),
        near.getKinematicSpeed(here()),
      ]
    }),
  WheelCaster: (p, v) =>
    inTick(p, () => {
      const caster = core.createWheelCaster(p.physics)
      const [ground, barrier] = [new core.WheelHit(), new core.WheelHit()]
      const wheel = { radius: 0.3, halfWidth: 0.1, lowest: -1, highest: 1, lift: 0, lastGround: 0, carriedMass: 9 }
      caster.gather(p.crate, Float64Array.of(-3, -3, -3, 3, 3, 3))
      caster.cast({ ...wheel, hub: { position: v(2, 0.5, 2), rotation: v(...TURN) } }, ground, barrier)
      expect(ground.entity).toBe(p.floor)
      return ground
    }),
}

/** Each gives `out` values to be filled, and returns them. */
const OUTPUTS: Record<string, (playground: Playground, v: Make, out: (length?: number) => never) => unknown[]> = {
  getWorldTransform: (p, _, out) =>
    Object.values(core.getWorldTransform(p.physics, p.crate, { position: out(), rotation: out(4), scale: out() })),
  getJointState(p, _, out) {
    const state = { ...core.getJointState(p.physics, p.hinge), angles: out(), offsets: out() }
    return [core.getJointState(p.physics, p.hinge, state).angles, state.offsets]
  },
  getGravityAt: (p, v, out) => [v(30, 2, 0), v(0, 2, 0)].map((point) => core.getGravityAt(p.physics, point, out())),
  'shiftOrigin and getOrigin'(p, v, out) {
    core.shiftOrigin(p.physics, v(1, 2, 3))
    return [core.getOrigin(p.physics, out())]
  },
  getGravityOn: (p, _, out) => [core.getGravityOn(p.physics, p.crate, out())],
  getWindAt: (p, v, out) => [core.getWindAt(p.physics, v(20, 2, 0), out())],
  getFluidAt(p, v, out) {
    const sample = { ...core.createFluidSample(), up: out(), flow: out() }
    core.getFluidAt(p.physics, v(10, 1, 0), sample)
    expect(sample.depth).toBeCloseTo(3)
    return [sample.up, sample.flow]
  },
  applyDrag(p, v, out) {
    const velocity = out()
    core.applyDrag(p.physics, v(20, 2, 0), velocity, 1, 1)
    return [velocity]
  },
  getSurfaceVelocity: (p, v, out) => [core.getSurfaceVelocity(p.physics, p.floor, v(0, 1, 0), out())],
  getOneWay: (p, _, out) => [out()].filter((side) => core.getOneWay(p.physics, p.floor, side)),
  'BodyView.predict and respond'(p, v, out) {
    const outs = [out(), out(), out(), out()]
    viewOf(p).predict(outs[0], outs[1])
    viewOf(p).respond(outs[2], outs[3], v(1, 2, 3), v(3, 2, 1))
    return outs
  },
  'Mover.readPose': (p, _, out) => Object.values(p.mover.readPose({ position: out(), rotation: out(4) })),
  Surroundings: (p, v, out) => [
    around(p).getVelocity(out(), p.crate, v(1, 2, 3)),
    around(p).getAngularVelocity(out(), p.crate),
    around(p).getTravel(out(), p.crate, v(1, 2, 3), 0.01),
    around(p).getBeltVelocity(out(), p.floor, v(0, 1, 0)),
  ],
}

const asArray = (numbers: number[]) => numbers
const asThree = (numbers: number[]) => (numbers.length === 3 ? new Vector3(...numbers) : new Quaternion(...numbers))

/** Plays a use from the same state each time. `convert` is told which of the use's values it is making. */
async function createPlayer() {
  const playground = await createPlayground()
  const { physics } = playground
  const start = core.takeSnapshot(physics)
  return (use: Use, convert: (numbers: number[], index: number) => object) => {
    core.restoreSnapshot(physics, start)
    const made: object[] = []
    const result = use(playground, ((...numbers) => made[made.push(convert(numbers, made.length)) - 1]) as Make)
    // What was given must have been copied.
    for (const value of made) if (!Array.isArray(value)) Object.assign(value, { x: 77, y: 77, z: 77 })
    playground.run(2)
    return {
      result: typeof result === 'function' ? result() : result,
      hash: core.getStateHash(physics),
      count: made.length,
    }
  }
}

describe('three.js vectors and quaternions', () => {
  const withOuts = Object.entries(OUTPUTS).map(([name, fill]): [string, Use] => [
    `${name} with out`,
    (p, v) => {
      const filled = fill(p, v, (length = 3) => v(...Array(length).fill(7))) as Iterable<number>[]
      const lists = filled.map((value) => [...value])
      expect(lists.flat()).not.toContain(7)
      return lists
    },
  ])
  const uses = [...Object.entries(INPUTS), ...withOuts]

  it('do all that arrays do, and are copied', async () => {
    const play = await createPlayer()
    for (const [name, use] of uses) expect(play(use, asThree), name).toEqual(play(use, asArray))
  })

  it('cannot be Eulers, in any place', async () => {
    const play = await createPlayer()
    for (const [name, use] of uses) {
      for (let bad = play(use, asArray).count - 1; bad >= 0; bad--) {
        const convert = (numbers: number[], at: number) => (at === bad ? new Euler(1, 2, 3) : asThree(numbers))
        expect(() => play(use, convert), `${name}, value ${bad}`).toThrow(/ must be .*, but is an Euler/)
      }
    }
  })

  it('are refused by name if they are of the other kind, or not finite', async () => {
    const { Transform, physics } = await createContext(backends[0])
    const cast = core.createCaster(physics)
    const refused: [object, string][] = [
      [
        { position: new Quaternion() },
        'Transform.position must be three finite numbers [x, y, z], but is { x: 0, y: 0, z: 0, w: 1 }',
      ],
      [{ position: new Vector2(1, 2) }, 'but is { x: 1, y: 2 }'],
      [{ position: new Vector3(1, Number.NaN, 3) }, 'but is { x: 1, y: NaN, z: 3 }'],
      [{ rotation: new Vector3(1, 2, 3) }, 'Transform.rotation must be a quaternion'],
      [{ rotation: new Quaternion(0, 0, 0, 0) }, 'a quaternion that is not zero'],
    ]
    for (const [settings, message] of refused) expect(() => Transform.with(settings)).toThrow(message)
    expect(() => cast(new Vector3(Number.NaN), [0, 1, 0], 1)).toThrow('origin must be three finite numbers')
    expect(() => cast([0, 0, 0], new Vector3(), 1)).toThrow('direction must be a direction, not zero')
  })

  it('serve as the gravity of a new world, and as points that are prepared or edited', async () => {
    const { physics, world, Collider } = await createContext(backends[0], { gravity: new Vector3(1, 2, 3) })
    expect(core.getGravity(physics)).toEqual([1, 2, 3])
    const vertices = TETRAHEDRON.map((point) => new Vector3(...point))
    const shape = { type: 'mesh', vertices, indices: [0, 1, 3] } as const
    const read = () => getComponent(world, addEntity(world, Collider.with({ shape })), Collider).shape.vertices
    await core.prepareShape(physics, shape)
    expect(read()).toBe(read())
    vertices[1].x = 5
    expect(Math.max(...read())).toBe(5)
  })
})

describe('getSettings', () => {
  it('gives every setting that its type promises, and nothing for a component that is not there', async () => {
    const playground = await createPlayground()
    const { world, physics, crate, RenderTransform, Wind } = playground
    const filter = ['layers', 'ignoreLayers', 'exclude', 'sensors', 'predicate']
    const optional: Record<string, string[]> = { Projectile: filter, Ragdoll: ['definition'] }
    // The settings of a Joint and of a ContactListener are all optional.
    const { Joint: _, ContactListener: __, ...stores } = { ...playground, ...core.installVehicles(physics) }
    const components = Object.entries(stores).filter(([, store]) => store?.with)
    expect(components.length).toBeGreaterThanOrEqual(23)
    for (const [name, component] of components) {
      const settings = core.getSettings(physics, addEntity(world, component), component)
      const missing = settingsOf(component).filter((key) => settings[key] === undefined)
      expect(missing, name).toEqual(optional[name] ?? [])
    }
    expect(core.getSettings(physics, crate, RenderTransform)?.position).toEqual(playground.drawn(crate))
    expect(core.getSettings(physics, crate, Wind)).toBeUndefined()
    expect(() => core.getSettings(physics, crate, undefined as never)).toThrow('getSettings: component must be')
  })
})

/** The names that a component's check lists when it refuses another. */
function settingsOf(component: core.Component<object, object>) {
  try {
    component.with({ unknown: 1 })
  } catch (error) {
    return /it takes (?:none|(.*))/.exec(error.message)[1]?.split(', ') ?? []
  }
}
