import {
  activateRagdoll,
  getChildren,
  getRagdollParts,
  getRagdollState,
  getStats,
  installRagdolls,
  instantiate,
  PhysicsError,
  poseRagdoll,
  type RagdollDefinition,
  recoverRagdoll,
} from '@bitphys/core'
import { addComponent, addEntity, getAllEntities, hasComponent, Prefab, removeComponent, removeEntity } from 'bitecs'
import { expect, it } from 'vitest'
import { backends, capsule, createContext, expectNear, sphere } from '../../context.js'

const BODY = { name: 'body', shape: capsule(), mass: 10, position: [0, 1, 0] }
const HEAD = { name: 'head', shape: sphere(0.2), mass: 2, position: [0, 2, 0] }
const NECK = { type: 'coneTwist', a: 'head', b: 'body', limits: [-0.5, 0.5], swingLimits: [0.5, 0.5] } as const
const SKITTLE: RagdollDefinition = { parts: [BODY, HEAD], joints: [NECK] }

async function start(options = {}) {
  const context = await createContext(backends[0], options)
  const { Ragdoll } = installRagdolls(context.physics)
  const add = () => addEntity(context.world, Ragdoll.with({ definition: SKITTLE }))
  return { ...context, Ragdoll, add }
}

it.each<[object, RegExp]>([
  [{ parts: [] }, /parts must be 1 to 256 parts/],
  [{ parts: [BODY, BODY] }, /parts\[1\].name must be a name that no other part has, but is 'body'/],
  [{ parts: [BODY, { ...HEAD, mass: 0 }] }, /parts\[1\].mass must be/],
  [{ parts: [BODY, { ...HEAD, shape: sphere(-1) }] }, /parts\[1\].shape.radius must be/],
  [{ parts: [BODY, { ...HEAD, shape: undefined }] }, /parts\[1\].shape is required/],
  [{ joints: [] }, /must hang every part from 'body', but leave out head/],
  [{ joints: [{ ...NECK, b: 'head' }] }, /joints\[0\].b must be another part than a/],
  [{ joints: [{ ...NECK, b: 'tail' }] }, /joints\[0\].b must be one of the parts body, head, but is 'tail'/],
  [{ joints: [NECK, NECK] }, /joints\[1\].a must be a part that hangs from no other joint/],
  [{ joints: [{ ...NECK, limits: [1, -1] }] }, /limits must be \[min, max\] with min no greater than max/],
  [
    { joints: [{ ...NECK, frameA: { rotation: [0, 0, 0, 0] } }] },
    /frameA.rotation must be a quaternion that is not zero/,
  ],
  [{ joints: [{ ...NECK, type: 'hinge' }] }, /swingLimits must be absent on a hinge/],
])('refuses a definition with %j', async (change, message) => {
  const { Ragdoll } = await start()
  const attempt = () => Ragdoll.with({ definition: { ...SKITTLE, ...change } })
  expect(attempt).toThrow(PhysicsError)
  expect(attempt).toThrow(message)
})

it('refuses bad calls, and changes nothing', async () => {
  const { physics, spawn, add } = await start()
  const entity = add()
  expect(() => activateRagdoll(physics, spawn())).toThrow(/needs an entity that has a Ragdoll/)
  expect(() => activateRagdoll(physics, entity, { part: 'tail' })).toThrow(/part must be one of body, head/)
  expect(() => activateRagdoll(physics, entity, { impulse: [0, Number.NaN, 0] })).toThrow(/impulse must be/)
  expect(() => recoverRagdoll(physics, entity)).toThrow(/needs a limp ragdoll, but it is animated/)
  expect(() => poseRagdoll(physics, entity, [0, 0, 0], 0)).toThrow(/must be 14 numbers/)
  expect(() => poseRagdoll(physics, entity, [0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0], 0)).toThrow(/pose of 'head'/)
  expect(getRagdollState(physics, entity)).toBe('animated')
})

it('builds nothing by half when the entities run out', async () => {
  const { physics, world, add } = await start({ maxEntities: 3 })
  const entity = add()
  expect(() => physics.tick()).toThrow(/past maxEntities/)
  expect(getAllEntities(world)).toEqual([entity])
  physics.tick()
})

it('runs from poses alone, as on a server', async () => {
  const { physics, add, run, velocity, position } = await start({ gravity: [0, 0, 0] })
  const entity = add()
  const poseAt = (x: number) => [x, 1, 0, 0, 0, 0, 1, x, 2, 0, 0, 0, 0, 1]
  for (const x of [5, 5.05]) poseRagdoll(physics, entity, poseAt(x), 1 / 60)
  activateRagdoll(physics, entity)
  const [, head] = getRagdollParts(physics, entity)
  expectNear(position(head.entity), [5.05, 2, 0], 1e-5)
  expectNear(velocity(head.entity), [3, 0, 0], 1e-4)

  recoverRagdoll(physics, entity, { duration: 0 })
  run(30)
  activateRagdoll(physics, entity)
  expectNear(velocity(head.entity), [0, 0, 0], 1e-4)
})

it('is inert as a prefab, leaves nothing behind, and makes a part that was taken away again', async () => {
  const { physics, world, add, run, Ragdoll } = await start()
  const prefab = add()
  addComponent(world, prefab, Prefab)
  const entity = instantiate(physics, prefab)
  activateRagdoll(physics, entity)
  run(2)
  expect([getChildren(physics, prefab), getStats(physics).bodies]).toEqual([[], 2])

  removeEntity(world, getRagdollParts(physics, entity)[1].entity)
  run(2)
  expect([getRagdollState(physics, entity), getStats(physics).bodies]).toEqual(['limp', 2])
  removeComponent(world, entity, Ragdoll)
  expect(getAllEntities(world)).toHaveLength(2)

  const removed = add()
  activateRagdoll(physics, removed)
  removeEntity(world, removed)
  run(2)
  const heir = addEntity(world)
  expect([hasComponent(world, heir, Ragdoll), getRagdollState(physics, heir)]).toEqual([false, undefined])
  expect([getAllEntities(world).length, getStats(physics).bodies]).toEqual([3, 0])
})

it('lets a listener remove the entity that it hears of', async () => {
  const { physics, world, add, run } = await start()
  installRagdolls(physics).onRagdollChange(({ entity, state }) => state === 'limp' && removeEntity(world, entity))
  activateRagdoll(physics, add(), { impulse: [1, 0, 0] })
  run(2)
  expect(getAllEntities(world)).toEqual([])
})
