import {
  activateRagdoll,
  addExternalVelocity,
  addImpulse,
  explode,
  getChildren,
  getMotion,
  getRagdollState,
  getWorldTransform,
  installCharacters,
  installDestructibles,
  installImpactDamage,
  installProjectiles,
  installRagdolls,
  instantiate,
  jump,
  type Physics,
  PhysicsError,
  raycast,
  recoverRagdoll,
  setParent,
  shatter,
  teleport,
} from '@bitphys/core'
import { createDummy } from '@bitphys/sandbox/figures/dummy'
import { ragdollFromSkeleton } from '@bitphys/three-sync'
import { addComponent, addEntity, hasComponent, Not, query, removeEntity } from 'bitecs'

/** The things that the world holds at most, debris included. */
const POPULATION = 30
const definition = ragdollFromSkeleton(createDummy())

/** bitECS's own order depends on whether ids have versions. */
export const queryBySlot = ({ world, slotOf }: Physics, terms: object[]) =>
  [...query(world, terms)].sort((a, b) => slotOf(a) - slotOf(b))

/** Returns a function that does one random thing to a world, as a game might. `fixtures` are left alone. */
export function createActions(physics: Physics, random: () => number, fixtures: number[]) {
  const { world } = physics
  const { Transform, Parent, Collider, Rigidbody, Joint } = physics.components
  const { Health, ImpactDamage } = installImpactDamage(physics)
  const { Destructible } = installDestructibles(physics)
  const { Projectile } = installProjectiles(physics)
  const { Ragdoll } = installRagdolls(physics)
  const { Character } = installCharacters(physics)

  const pick = (list) => list[Math.floor(random() * list.length)]
  const size = () => 0.1 + random() * 0.3
  const vector = (reach: number) => [0, 1, 2].map(() => (random() * 2 - 1) * reach)
  const place = () => [random() * 10 - 5, 2 + random() * 3, random() * 10 - 5]
  const roots = () => queryBySlot(physics, [Transform, Not(Parent)]).filter((entity) => !fixtures.includes(entity))
  const having = (store) => roots().filter((entity) => hasComponent(world, entity, store))
  const props = () =>
    having(Collider).filter(
      (entity) => getMotion(physics, entity) === 'dynamic' && !hasComponent(world, entity, Destructible),
    )
  /** Carrying or copying one with children could put those under the floor. */
  const loners = () => props().filter((entity) => getChildren(physics, entity).length === 0)
  const on = (list: () => number[], act: (entity: number) => void) => () => {
    const entity = pick(list())
    if (entity !== undefined) act(entity)
  }

  /** Never the same twice. */
  const anyShape = () =>
    pick([
      () => ({ type: 'box', halfExtents: [size(), size(), size()] }),
      () => ({ type: 'sphere', radius: size() }),
      () => ({ type: pick(['capsule', 'cylinder']), radius: size(), halfHeight: size() }),
      () => ({
        type: 'hull',
        points: [0, 1, 2, 3, 4, 5, 6, 7].flatMap((bits) => [1, 2, 4].map((bit) => (bits & bit ? size() : -size()))),
      }),
      () => ({
        type: 'compound',
        children: [-0.2, 0.2].map((x) => ({ shape: { type: 'sphere', radius: size() }, position: [x, 0, 0] })),
      }),
    ])()

  const addProp = (position = place(), ...more) =>
    addEntity(
      world,
      Transform.with({ position }),
      Collider.with({ shape: anyShape(), restitution: random() / 2 }),
      Rigidbody.with({ mass: 5 + random() * 20, linearVelocity: vector(pick([2, 2, 60])) }),
      ...more,
    )
  const mortal = () => [Health.with({ max: 50 }), ImpactDamage.with({ minImpulse: 40 })]

  const additions = [
    addProp,
    () => addProp(place(), ...mortal()),
    () => addEntity(world, Transform.with({ position: place() }), Collider.with({ shape: anyShape(), sensor: true })),
    () => addEntity(world, Transform.with({ position: place() }), Character.with({ move: vector(4) }), ...mortal()),
    () =>
      addEntity(
        world,
        Transform.with({ position: place() }),
        Projectile.with({ velocity: vector(200), mass: 0.2, lifetime: 1 }),
      ),
    () =>
      having(Ragdoll).length < 2 &&
      addEntity(
        world,
        Transform.with({ position: place() }),
        Ragdoll.with({ definition, limp: random() < 0.5 }),
        ...mortal(),
      ),
    () => {
      const [x, y, z] = place()
      const [a, b] = [addProp([x - 0.5, y, z]), addProp([x + 0.5, y, z])]
      const type = pick(['fixed', 'point', 'hinge', 'distance', 'coneTwist'])
      addEntity(world, Joint.with({ type, a, b, anchor: [x, y, z], breakForce: pick([null, 5000]) }))
    },
    () => {
      const half = size()
      const cube = (extent: number) => ({ type: 'box', halfExtents: [extent, half, half] })
      const whole = addEntity(
        world,
        Transform.with({ position: place() }),
        Collider.with({ shape: cube(3 * half) }),
        Rigidbody.with({ mass: 15 }),
        Destructible.with({ minImpulse: 60, debrisLifetime: 3 }),
      )
      for (const x of [-2, 0, 2]) {
        addEntity(
          world,
          Parent.with({ entity: whole }),
          Transform.with({ position: [x * half, 0, 0] }),
          Collider.with({ shape: cube(half), enabled: false }),
          Rigidbody.with({ mass: 5 }),
        )
      }
    },
    on(loners, (entity) => instantiate(physics, entity, { position: place() })),
  ]

  function expectRefusal(act: () => void) {
    try {
      act()
    } catch (error) {
      if (error instanceof PhysicsError) return
      throw error
    }
    throw new Error(`${act} was not refused`)
  }

  const changes = [
    on(roots, (entity) => removeEntity(world, entity)),
    on(props, (entity) => addImpulse(physics, entity, vector(150))),
    on(loners, (entity) => teleport(physics, entity, { position: place() })),
    on(props, (entity) =>
      addComponent(
        world,
        entity,
        Collider.with({ friction: random(), layer: pick(['red', 'blue']), ignores: pick([[], ['red']]) }),
      ),
    ),
    on(
      props,
      (entity) =>
        getWorldTransform(physics, entity).position[1] > 1 &&
        addComponent(world, entity, Collider.with({ shape: anyShape() })),
    ),
    on(props, (entity) => {
      const parent = pick(props())
      if (parent !== entity && getChildren(physics, entity).length === 0) setParent(physics, entity, parent)
    }),
    on(props, (entity) => getChildren(physics, entity).map((child) => setParent(physics, child, null))),
    on(
      () => having(Destructible),
      (entity) => shatter(physics, entity, { impulse: 30 }),
    ),
    on(
      () => having(Ragdoll),
      (entity) => activateRagdoll(physics, entity, { impulse: vector(200) }),
    ),
    on(
      () => having(Ragdoll),
      (entity) => getRagdollState(physics, entity) === 'limp' && recoverRagdoll(physics, entity),
    ),
    on(
      () => having(Character),
      (entity) => jump(physics, entity, 1),
    ),
    on(
      () => having(Character),
      (entity) => addExternalVelocity(physics, entity, vector(15)),
    ),
    () => explode(physics, { center: place(), radius: 4, impulse: 100, maxSpeed: 15 }),
    () => raycast(physics, { origin: place(), direction: [random() - 0.5, -1, 0] }),
    on(props, (entity) =>
      Object.assign(pick([Transform.positionY, Rigidbody.angularVelocityX]), { [physics.slotOf(entity)]: Number.NaN }),
    ),
    on(props, (entity) => expectRefusal(() => setParent(physics, entity, entity))),
    on(props, (entity) =>
      expectRefusal(() => addComponent(world, entity, Collider.with({ shape: { type: 'sphere', radius: -size() } }))),
    ),
  ]

  return {
    roots,
    act: () => (roots().length >= POPULATION ? changes[0]() : pick(random() < 0.3 ? additions : changes)()),
  }
}
