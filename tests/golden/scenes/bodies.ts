import {
  addBoundary,
  addImpulse,
  castShape,
  createCaster,
  findOverlaps,
  getBodyId,
  getClosestPoint,
  getContacts,
  getEffectiveMass,
  getEntityOfBody,
  getGround,
  getPointVelocity,
  getRoomForBodies,
  getStats,
  ignoreCollision,
  ignoreUntilParted,
  installConstantForces,
  isGrounded,
  isSleeping,
  onBlows,
  overlapShape,
  raycast,
  raycastAll,
  submitContact,
  teleport,
} from '@bitphys/core'
import { entityExists, removeComponent, removeEntity } from 'bitecs'
import { box, sphere, turn } from '../../parity/context.js'
import { fieldsOf } from '../recorder.js'
import type { GoldenScene, Stage } from '../stage.js'
import { BUMPY_FIELD, BUMPY_MESH, SHAPES } from './shapes.js'

const SETTINGS = [
  {},
  { mass: 5, centerOfMass: [0.05, 0, 0] },
  { mass: 8, inertia: [0.2, 0.3, 0.4], inertiaRotation: turn([1, 0, 0], 0.4) },
  { linearDamping: 0.5, angularDamping: 1 },
  { gravityScale: 0.5, canSleep: false },
  { lockRotation: [true, false, true] },
  { lockPosition: [false, false, true], solverIterations: 16 },
  { maxSpeed: 3, maxAngularSpeed: 2, ccd: false },
]

/** Every shape falls on every kind of ground, and is replaced by a body with a recycled id now and then. */
function rain({ physics, world, spawn, at, note, random, scatter, slotOf }: Stage) {
  spawn({ shape: BUMPY_MESH, position: [10, 0, 0] })
  spawn({ shape: BUMPY_FIELD, position: [-10, 0, 0] })
  const drop = (index: number) =>
    spawn({
      shape: SHAPES[index % SHAPES.length],
      position: [((index % 3) - 1) * 10 + random() * 2, 1 + index * 0.1, random() * 2],
      rotation: turn([0.6, 0, 0.8], random() * 3),
      collider: { friction: random(), restitution: random() * 0.6, density: 200 + random() * 800 },
      body: { ...SETTINGS[index % SETTINGS.length], angularVelocity: scatter(3) },
    })
  const drops = Array.from({ length: 42 }, (_, index) => drop(index))
  physics.onTick((_, tick) => {
    if (tick < 60 || tick % 9 !== 0) return
    const index = Math.floor(random() * drops.length)
    const old = drops[index]
    removeEntity(world, old)
    drops[index] = drop(index)
    note('id recycled', slotOf(drops[index]) === slotOf(old))
  })
  at(130, () => teleport(physics, drops[0], { position: [0, 3, 0], rotation: turn([0, 1, 0], 1) }))
  return drops
}

/** A rocket that turns as it flies, is switched off, and loses its component. */
function constantForce({ physics, world, spawn, at, add }: Stage) {
  const { ConstantForce } = installConstantForces(physics)
  const rocket = spawn({ shape: box(0.2), position: [0, 5, -30], body: { mass: 2 } })
  at(10, () => add(rocket, ConstantForce.with({ localForce: [0, 25, 0], torque: [0, 0.01, 0.01] })))
  at(120, () => add(rocket, ConstantForce.with({ enabled: false })))
  at(140, () => removeComponent(world, rocket, ConstantForce))
}

function filters(stage: Stage) {
  const { physics, world, spawn, at, add, note, position, listener, Collider, ContactListener, slotOf } = stage
  const shelf = spawn({ shape: box(4, 0.1, 1), position: [0, 1, 10], collider: { layer: 'shelf' } })
  const crate = (x: number, collider = {}) => spawn({ shape: box(0.2), position: [x, 1.4, 10], collider, body: {} })
  const crates = [crate(-3, { ignores: ['shelf'] }), crate(-2, { collidesWith: ['default'] }), crate(-1), crate(0)]
  ignoreCollision(physics, crates[2], shelf)
  at(50, () => add(crates[3], Collider.with({ ignores: ['shelf'] })))
  at(100, () => {
    note('filters let through', Math.max(...crates.map((entity) => position(entity)[1])) < 0.5)
    ignoreCollision(physics, crates[2], shelf, false)
    teleport(physics, crates[2], { position: [-1, 1.5, 10] })
  })
  at(150, () => note('exclusion ended', position(crates[2])[1] > 1))

  const [inner, outer] = [crate(2), crate(2.1)]
  ignoreUntilParted(physics, inner, outer)
  at(30, () => {
    note('overlap ignored', position(outer)[0] - position(inner)[0] < 0.2)
    addImpulse(physics, outer, [220, 0, 0])
  })
  at(90, () => addImpulse(physics, outer, [-350, 0, 0]))
  physics.addContactListener({ added: ({ other }) => note('met after parting', other === outer) }, { entity: inner })

  const pool = spawn({ shape: box(4, 0.3, 1), position: [0, 0.3, 10], collider: { sensor: true, layer: 'water' } })
  spawn({ shape: BUMPY_MESH, position: [0, 0.6, 0], collider: { sensor: true, layer: 'water' } })
  physics.addContactListener(listener('water'), { layer: 'water' })
  add(crates[0], ContactListener.with(listener('own')))
  at(110, () => (Collider.enabled[slotOf(pool)] = 0))
  at(120, () => (Collider.enabled[slotOf(pool)] = 1))
  at(140, () => at(160, physics.addContactListener(listener('late'), { entity: shelf })))
  at(170, () => removeComponent(world, crates[0], ContactListener))
  physics.onTick((_, tick) => {
    if (tick > 20 && tick < 25)
      submitContact(physics, { self: crates[0], other: crates[1], point: [-2.5, 1, 10], normal: [-1, 0, 0] })
  })

  const bubble = crate(3.5)
  add(bubble, ContactListener.with({ added: () => removeEntity(world, bubble) }))
  at(20, () => note('removed in a callback', !entityExists(world, bubble)))
}

/** Stacks fall asleep, and each is woken in another way. */
function sleepers({ physics, world, spawn, at, add, note, Transform, Collider, Rigidbody, slotOf }: Stage) {
  const ways: ((base: number, bottom: number) => void)[] = [
    (base) => removeEntity(world, base),
    (base) => (Collider.enabled[slotOf(base)] = 0),
    (base) => (Transform.positionY[slotOf(base)] -= 0.05),
    (base) => add(base, Collider.with({ shape: box(0.4, 0.15, 0.4) })),
    (_, bottom) => addImpulse(physics, bottom, [100, 0, 0]),
    (_, bottom) => (Rigidbody.linearVelocityY[slotOf(bottom)] = 3),
    (_, bottom) => add(bottom, Rigidbody.with({ motion: 'kinematic', linearVelocity: [0, 0.2, 0] })),
    (_, bottom) => removeComponent(world, bottom, Rigidbody),
  ]
  for (const [index, wake] of ways.entries()) {
    const base = spawn({ shape: box(0.4, 0.25, 0.4), position: [index * 2, 0.25, -10] })
    const stack = [0.7, 1.1, 1.5].map((y) => spawn({ shape: box(0.2), position: [index * 2, y, -10], body: {} }))
    at(100 + index, () => {
      note(`stack ${index} slept`, isSleeping(physics, stack[2]))
      wake(base, stack[0])
    })
    at(103 + index, () => note(`stack ${index} woke`, !isSleeping(physics, stack[2])))
  }
}

function edges({ physics, world, spawn, at, note, hear }: Stage) {
  for (let x = 0; x < 8; x++) spawn({ shape: box(0.5), position: [x, 2, 20] })
  for (const [index, shape] of [box(0.2), sphere(0.2)].entries()) {
    const body = { linearVelocity: [6, 0, 0] }
    spawn({ shape, position: [0, 2.7, 19.75 + index * 0.5], collider: { friction: 0.02 }, body })
  }
  const lost = spawn({ shape: sphere(), position: [150, 0, 0], body: {} })
  addBoundary(physics, { min: [-Infinity, -5, -Infinity] })
  addBoundary(physics, { max: [200, 200, 25], onExit: (entity) => hear('answers', 'left the boundary', entity) })
  spawn({ shape: sphere(), position: [-20, 0.5, 22], body: { linearVelocity: [0, 0, 5] } })
  at(70, () => note('fell off', !entityExists(world, lost)))
}

/** Enough contacts at once to make the contact table grow while it is in use. */
function pile({ physics, spawn, at, note }: Stage) {
  at(215, () => {
    for (let index = 0; index < 100; index++) {
      const [x, y, z] = [index % 5, Math.floor(index / 25), Math.floor(index / 5) % 5]
      spawn({ shape: box(0.25), position: [30 + x * 0.5 + (y % 2) * 0.25, 0.25 + y * 0.5, z * 0.5], body: {} })
    }
  })
  physics.afterTick(() => note('many contacts', getStats(physics).contacts > 300))
}

/** What the queries find is pushed, so a wrong answer also moves the bodies. */
function questions({ physics, hear, random, position, slotOf }: Stage, drops: number[]) {
  const caster = createCaster(physics, { ignoreLayers: ['shelf'] })
  const ballCaster = createCaster(physics, { shape: sphere(0.2), sensors: true })
  physics.onTick((_, tick) => {
    const target = drops[tick % drops.length]
    const centre = position(target)
    const origin = [centre[0] + random() - 0.5, 6, centre[2] + random() - 0.5]
    const direction = [random() * 0.1, -1, random() * 0.1]
    const shape = SHAPES[tick % SHAPES.length]
    const rotation = turn([0, 0, 1], random())
    const hits = {
      raycast: [raycast(physics, { origin, direction, predicate: (entity) => slotOf(entity) % 5 !== 0 })],
      raycastAll: raycastAll(physics, { origin, direction, sensors: true, maxDistance: 20 }),
      castShape: [castShape(physics, { shape, origin, direction, rotation, exclude: [target] })],
      castFromWithin: [castShape(physics, { shape, origin: centre, direction, layers: ['default'] })],
      caster: [caster(origin, direction, 10), ballCaster(origin, direction, 10)],
    }
    for (const [name, found] of Object.entries(hits))
      for (const hit of found) if (hit) hear('answers', name, fieldsOf(hit, 'entity body distance point normal'))
    const [hit] = hits.raycast
    if (drops.includes(hit?.entity)) addImpulse(physics, hit.entity, [0, 10, 2], hit.point)
    const near = overlapShape(physics, { shape, position: centre, rotation, sensors: true })
    if (near.length > 1) hear('answers', 'overlapShape', near)
    if (isGrounded(physics, target))
      hear('answers', 'ground', fieldsOf(getGround(physics, target), 'entity body point normal velocity'))
    hear(
      'answers',
      'about a body',
      getContacts(physics, target).map((touch) => fieldsOf(touch, 'self other otherBody sensor point normal')),
      getClosestPoint(physics, target, origin),
      getPointVelocity(physics, target, origin),
      getEffectiveMass(physics, target, origin, direction),
      getEntityOfBody(physics, getBodyId(physics, target)),
      getRoomForBodies(physics),
      tick % 30 === 0 && findOverlaps(physics, drops.slice(0, 20), () => true),
    )
  })
}

export const bodies: GoldenScene = {
  shows: [
    ...['contact', 'sensor water'].flatMap((name) => [`${name} added`, `${name} persisted`, `${name} removed`]),
    ...['own added', 'late added', 'blows', 'removed in a callback', 'id recycled', 'fell off', 'left the boundary'],
    ...['filters let through', 'exclusion ended', 'overlap ignored', 'met after parting', 'many contacts'],
    ...[0, 1, 2, 3, 4, 5, 6, 7].flatMap((index) => [`stack ${index} slept`, `stack ${index} woke`]),
    ...['raycast', 'raycastAll', 'castShape', 'castFromWithin', 'caster', 'overlapShape', 'ground'],
  ],
  run(stage) {
    const { physics, at, hear } = stage
    stage.ground()
    onBlows(physics, (blows) =>
      hear(
        'contacts',
        'blows',
        blows.map((blow) => fieldsOf(blow, 'pairs point normal approachSpeed impulse')),
      ),
    )
    filters(stage)
    constantForce(stage)
    sleepers(stage)
    edges(stage)
    pile(stage)
    questions(stage, rain(stage))
    at(190, () => physics.configure({ gravity: [1, -6, 0], solverIterations: 6 }))
    at(210, () => physics.configure({ substeps: 2, tickRate: 50 }))
    stage.play(240)
  },
}
