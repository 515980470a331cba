import {
  activateRagdoll,
  getRagdollParts,
  getRagdollState,
  installCharacters,
  installConstantForces,
  installDestructibles,
  installFields,
  installImpactDamage,
  installProjectiles,
  installRagdolls,
  installVehicles,
} from '@bitphys/core'
import { Component, Entity, Rigidbody, usePhysics, useSetup, useThreeSync, useTick } from '@bitphys/react'
import { boneName, createDummy } from '@bitphys/sandbox/figures/dummy'
import { bindRagdoll, destructibleFromObject, ragdollFromSkeleton } from '@bitphys/three-sync'
import { addEntity, getAllEntities, hasComponent, observe, onSet, removeEntity } from 'bitecs'
import { createRef, useEffect, useRef } from 'react'
import { Vector3 } from 'three'
import { describe, expect, test, vi } from 'vitest'
import { BACKENDS, Box, Ground, mount, near } from './canvas.js'

describe.each(BACKENDS)('features need no wrappers on $name', ({ make }) => {
  test('a character walks, and crouches while a prop says so', async () => {
    const player = createRef()
    function Player({ height = undefined }) {
      const { Character } = installCharacters(usePhysics())
      useTick(() => {
        Character.moveX[player.current] = 2
      })
      return (
        <Entity ref={player} position={[0, 0.5, 0]}>
          <Component of={Character} height={height} />
          <Box name="player" />
        </Entity>
      )
    }
    const scene = (height) => [<Ground key="ground" />, <Player key="player" height={height} />]
    const canvas = await mount(scene(), { backend: make() })
    const { Character } = installCharacters(canvas.physics)
    for (const [second, height] of [undefined, 0.9, undefined].entries()) {
      await canvas.show(scene(height))
      canvas.frames(60)
      expect(canvas.drawnAt('player')).toEqual(near([2 + 2 * second, 0, 0], 1))
      expect(Character.currentHeight[player.current]).toBeCloseTo(height ?? 1.8)
    }
  })

  test('a vehicle drives, and its wheels turn their meshes', async () => {
    const car = createRef()
    function Car() {
      const { Vehicle, Wheel } = installVehicles(usePhysics())
      useTick(() => {
        Vehicle.throttle[car.current] = 1
      })
      return (
        <Rigidbody ref={car} position={[0, 0.7, 0]} mass={1200}>
          <Component of={Vehicle} />
          <Box name="car" size={[1.8, 0.8, 4]} />
          {[
            [0.8, 1.3],
            [-0.8, 1.3],
            [0.8, -1.3],
            [-0.8, -1.3],
          ].map(([x, z]) => (
            <Entity key={`${x} ${z}`} name={`wheel ${x} ${z}`} position={[x, -0.37, z]}>
              <Component of={Wheel} radius={0.33} steered={z > 0} driven />
              <Box size={[0.2, 0.66, 0.66]} />
            </Entity>
          ))}
        </Rigidbody>
      )
    }
    const scene = () => [<Ground key="ground" />, <Car key="car" />]
    const canvas = await mount(scene(), { backend: make() })
    canvas.frames(60)
    await canvas.show(scene())
    canvas.frames(60)
    const [, , z] = canvas.drawnAt('car')
    expect(z).toBeGreaterThan(5)
    expect(canvas.read(car, 'Collider').shape.type).toBe('box')
    expect(canvas.drawnAt('wheel 0.8 1.3')).toEqual(near([0.8, 0.33, z + 1.3], 1))
    const { quaternion } = canvas.scene.getObjectByName('wheel 0.8 1.3')
    const before = quaternion.clone()
    canvas.frames()
    const speed = installVehicles(canvas.physics).Vehicle.speed[car.current]
    expect(quaternion.angleTo(before)).toBeCloseTo(speed / 60 / 0.33, 1)
  })

  test('a ragdoll goes limp, with a plain effect that binds its model', async () => {
    const [enemy, model] = [createRef(), createDummy()]
    const definition = ragdollFromSkeleton(model)
    function Enemy() {
      const { Ragdoll } = installRagdolls(usePhysics())
      const view = useThreeSync()
      useEffect(() => bindRagdoll(view, enemy.current, model), [view])
      return (
        <Entity ref={enemy} position={[3, 0, 0]}>
          <Component of={Ragdoll} definition={definition} />
          <primitive object={model} />
          <group name="label" />
        </Entity>
      )
    }
    const canvas = await mount([<Ground key="ground" />, <Enemy key="enemy" />], { backend: make() })
    const bone = (name: string) => canvas.drawnAt(boneName(name))
    canvas.frames(5)
    expect(bone('Head')).toEqual([expect.closeTo(3, 1), expect.closeTo(1.6, 0.5), expect.closeTo(0, 1)])
    activateRagdoll(canvas.physics, enemy.current, { part: 'head', impulse: [0, 0, 60] })
    canvas.frames(150)
    expect(getRagdollState(canvas.physics, enemy.current)).toBe('limp')
    for (const name of ['Head', 'Hips']) expect(bone(name)[1]).toBeLessThan(0.3)
    for (const part of getRagdollParts(canvas.physics, enemy.current)) {
      expect(canvas.drawnAt(part.bone)).toEqual(near(canvas.poseOf({ current: part.entity }).position, 1))
    }
    expect(canvas.drawnAt('label')).toEqual(near(canvas.poseOf(enemy).position, 1))
    await canvas.show(null)
    expect(getAllEntities(canvas.physics.world)).toEqual([])
  })

  test('a destructible breaks, and its pieces outlive the whole', async () => {
    function Plank() {
      const physics = usePhysics()
      const { Destructible, onShatter } = installDestructibles(physics)
      useEffect(() => onShatter(({ entity }) => removeEntity(physics.world, entity)), [physics, onShatter])
      return (
        <Rigidbody motion="static" position={[0, 2, 0]}>
          <Component of={Destructible} minImpulse={40} />
          <Box name="whole" size={[2, 0.1, 0.4]} />
          {[-0.5, 0.5].map((x) => (
            <Rigidbody key={x} position={[x, 0, 0]} enabled={false}>
              <Box name={`piece ${x}`} size={[1, 0.1, 0.4]} />
            </Rigidbody>
          ))}
        </Rigidbody>
      )
    }
    const scene = () => (
      <>
        <Ground />
        <Plank />
        <Rigidbody position={[0, 4, 0]} shape={{ type: 'sphere', radius: 0.1 }} mass={50} />
      </>
    )
    const canvas = await mount(scene(), { backend: make() })
    canvas.frames(20)
    expect([canvas.shows('whole'), canvas.drawnAt('piece 0.5')]).toEqual([true, [0.5, 2, 0]])
    canvas.frames(30)
    await canvas.show(scene())
    canvas.frames(120)
    expect(['whole', 'piece -0.5', 'piece 0.5'].map(canvas.shows)).toEqual([false, true, true])
    for (const name of ['piece -0.5', 'piece 0.5']) expect(canvas.drawnAt(name)[1]).toBeCloseTo(0.2, 0)
    await canvas.show(null)
    expect(getAllEntities(canvas.physics.world)).toEqual([])
  })
})

describe('<Component>', () => {
  test('goes on and comes off for every feature, and a removed setting is as on a new one', async () => {
    const canvas = await mount(null)
    const { physics } = canvas
    const { Health, ImpactDamage } = installImpactDamage(physics)
    const { Fluid, Wind } = installFields(physics)
    const cases = [
      [installCharacters(physics).Character, { radius: 0.2, airJumps: 2, ignores: ['ghost'], groundAcceleration: 3 }],
      [installConstantForces(physics).ConstantForce, { force: new Vector3(1, 2, 3), enabled: false }],
      [installDestructibles(physics).Destructible, { minImpulse: null, radius: 1 }],
      [installProjectiles(physics).Projectile, { velocity: [1, 0, 0], onHit() {} }],
      [
        installRagdolls(physics).Ragdoll,
        { definition: ragdollFromSkeleton(createDummy()), whileLimp: { layer: 'dead' } },
      ],
      [installVehicles(physics).Vehicle, { maxSteerAngle: 0.1 }],
      [installVehicles(physics).Wheel, { radius: 1, travel: 0.1 }],
      [Health, { max: 200 }],
      [ImpactDamage, { minImpulse: 3 }],
      [Fluid, { density: 3 }],
      [Wind, { velocity: [1, 0, 0] }],
    ]
    const entity = createRef()
    for (const [index, [store, settings]] of cases.entries()) {
      const show = (props) =>
        canvas.show(
          <Entity key={index} ref={entity}>
            {props && <Component of={store} {...props} />}
          </Entity>,
        )
      await show({})
      const defaults = canvas.read(entity, store)
      await show(settings)
      expect(canvas.read(entity, store)).not.toEqual(defaults)
      await show({})
      expect(canvas.read(entity, store)).toEqual(defaults)
      await show(undefined)
      expect(hasComponent(physics.world, entity.current, store)).toBe(false)
    }
  })

  test('one that the entity has already is changed, and put back', async () => {
    const player = createRef()
    function Player({ bouncy }) {
      const physics = usePhysics()
      return (
        <Entity ref={player}>
          <Component of={installCharacters(physics).Character} />
          {bouncy && <Component of={physics.components.Collider} restitution={1} />}
        </Entity>
      )
    }
    const canvas = await mount(<Player bouncy />)
    expect(canvas.read(player, 'Collider')).toMatchObject({ restitution: 1, shape: { type: 'capsule' } })
    await canvas.show(<Player />)
    expect(canvas.read(player, 'Collider')).toMatchObject({ restitution: 0, shape: { type: 'capsule' } })
  })

  test("fills the game's own stores, and tells their observers", async () => {
    const [entity, heard] = [createRef(), vi.fn()]
    const [Loot, Names, Tag, OtherTag] = [{ gold: new Uint16Array(8), kind: [] }, [], {}, {}]
    const scene = (loot, name, tag) => (
      <Entity ref={entity}>
        <Component of={Loot} {...loot} />
        <Component of={Names} first={name} />
        <Component key={name} of={tag} />
      </Entity>
    )
    const canvas = await mount(null)
    const { world } = canvas.physics
    observe(world, onSet(Loot), (_, data) => void heard(data))
    const read = (id = entity.current) => [
      Loot.gold[id],
      Loot.kind[id],
      Names[id].first,
      hasComponent(world, id, Tag),
      hasComponent(world, id, OtherTag),
    ]
    await canvas.show(scene({ gold: 5, kind: 'chest' }, 'Ada', Tag))
    expect([read(), heard.mock.calls]).toEqual([[5, 'chest', 'Ada', true, false], [[{ gold: 5, kind: 'chest' }]]])
    Loot.gold[entity.current] = 4
    await canvas.show(scene({ gold: 5 }, 'Bo', Tag))
    expect(read()).toEqual([4, undefined, 'Bo', true, false])
    await canvas.show(scene({}, 'Bo', OtherTag))
    expect(read()).toEqual([0, undefined, 'Bo', false, true])
  })
})

describe('entities that an effect makes', () => {
  test('a mesh stays in the scene when StrictMode removes its entity and makes another', async () => {
    function Crate() {
      const [physics, view] = [usePhysics(), useThreeSync()]
      const mesh = useRef()
      useEffect(() => {
        const entity = addEntity(physics.world, physics.components.Transform.with({ position: [0, 3, 0] }))
        view.bind(entity, mesh.current)
        return () => removeEntity(physics.world, entity)
      }, [physics, view])
      return <Box ref={mesh} name="crate" />
    }
    const canvas = await mount(<Crate />)
    canvas.frames()
    expect([canvas.shows('crate'), getAllEntities(canvas.physics.world).length]).toEqual([true, 1])
    expect(canvas.drawnAt('crate')).toEqual([0, 3, 0])
  })

  test('useSetup makes a destructible of meshes once', async () => {
    function Wall() {
      const [physics, view, group] = [usePhysics(), useThreeSync(), useRef()]
      useSetup(() => {
        const { entity } = destructibleFromObject(view, group.current)
        return () => removeEntity(physics.world, entity)
      }, [physics, view])
      return (
        <group ref={group}>
          <Box name="left" />
          <Box name="right" position={[1, 0, 0]} />
        </group>
      )
    }
    const canvas = await mount(<Wall />)
    canvas.frames()
    const count = () => getAllEntities(canvas.physics.world).length
    expect([canvas.shows('left'), canvas.shows('right'), count()]).toEqual([true, true, 3])
    await canvas.show(null)
    expect(count()).toBe(0)
  })
})
