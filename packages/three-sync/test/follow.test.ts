import { getWorldTransform, isSleeping } from '@bitphys/core'
import { removeEntity } from 'bitecs'
import { Bone, Group, Object3D, Quaternion, Vector3 } from 'three'
import { expect, it } from 'vitest'
import { BALL, createScene, expectNear } from './setup.js'

it('poses an entity from a bone of a scaled armature, whatever its own parent is', async () => {
  const { frames, spawn, physics, view, Transform, Rigidbody, Parent } = await createScene()
  const parent = spawn(Transform.with({ position: [5, 0, 0], rotation: [0, 1, 0, 1] }))
  const entity = spawn(Transform.with({}), Rigidbody.with({ motion: 'kinematic' }), Parent.with({ entity: parent }))
  const bone = new Bone().translateY(150)
  const armature = new Group().add(bone)
  armature.scale.setScalar(0.01)
  view.follow(entity, bone)
  for (let step = 0; step < 4; step++) {
    armature.rotateZ(0.2)
    frames()
    const { position, rotation, scale } = getWorldTransform(physics, entity)
    expectNear(position, bone.getWorldPosition(new Vector3()).toArray())
    expect(new Quaternion().fromArray(rotation).angleTo(armature.quaternion)).toBeLessThan(1e-3)
    expectNear(scale, [1, 1, 1])
  }
})

it('starts without flinging, carries a rider, and lets it sleep when the object rests', async () => {
  const { frames, spawn, physics, view, Transform, Collider, Rigidbody } = await createScene()
  physics.configure({ gravity: [0, -9.81, 0] })
  const slab = Collider.with({ shape: { type: 'box', halfExtents: [2, 0.5, 2] } })
  const deck = spawn(Transform.with({ position: [0, -1, 0] }), slab, Rigidbody.with({ motion: 'kinematic' }))
  const crate = spawn(Transform.with({ position: [0, 1, 0] }), slab, Rigidbody.with({}))
  const object = new Object3D()
  view.follow(deck, object)
  frames(10)
  expect(Transform.positionY[crate]).toBeCloseTo(1, 1)

  for (let frame = 0; frame < 60; frame++) {
    object.position.y += 1 / 60
    frames()
  }
  expect(Rigidbody.linearVelocityY[crate]).toBeCloseTo(1, 1)
  frames(240)
  expect(Transform.positionY[crate]).toBeCloseTo(2, 1)
  expect(isSleeping(physics, crate)).toBe(true)
})

it('ends when it is stopped, and when the entity is removed', async () => {
  const { frames, spawn, world, view, Transform, Rigidbody } = await createScene()
  const kinematic = () => spawn(Transform.with({}), Rigidbody.with({ motion: 'kinematic' }))
  const [stopped, removed] = [kinematic(), kinematic()]
  const object = new Object3D().translateX(3)
  view.follow(stopped, object)()
  view.follow(removed, object)
  removeEntity(world, removed)
  const heir = kinematic()
  frames(2)
  expect([heir, Transform.positionX[stopped], Transform.positionX[heir]]).toEqual([removed, 0, 0])
})

it('refuses a dynamic body', async () => {
  const { spawn, view, Transform, Collider, Rigidbody } = await createScene()
  const entity = spawn(Transform.with({}), Collider.with({ shape: BALL }), Rigidbody.with({}))
  expect(() => view.follow(entity, new Object3D())).toThrow(/dynamic body/)
})
