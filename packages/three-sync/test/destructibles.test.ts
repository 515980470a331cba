import { getMassProperties, getStats, raycast, shatter } from '@bitphys/core'
import { getAllEntities, removeEntity } from 'bitecs'
import {
  Box3,
  BoxGeometry,
  BufferGeometry,
  CylinderGeometry,
  Group,
  IcosahedronGeometry,
  Mesh,
  type Object3D,
  PointLight,
  Scene,
  SphereGeometry,
} from 'three'
import { expect, test } from 'vitest'
import { cutMesh, destructibleFromMesh } from '../src/cut.js'
import { destructibleFromObject } from '../src/index.js'
import { createScene, expectNear } from './setup.js'

/** Two halves of a 1 m cube, of which one is turned, and a light. */
function halves() {
  const group = new Group().add(new PointLight())
  const meshes = [-0.25, 0.25].map((x) => new Mesh(new BoxGeometry(0.5, 1, 1)).translateX(x))
  meshes[1].geometry.rotateZ(-0.6)
  meshes[1].rotateZ(0.6)
  new Scene().add(group.add(...meshes))
  return { group, meshes }
}

function boundsOf(...objects: Object3D[]): number[] {
  for (const object of objects) object.updateWorldMatrix(true, true)
  const { min, max } = objects.reduce((box, object) => box.expandByObject(object, true), new Box3())
  return [...min.toArray(), ...max.toArray()]
}

test('pre-cut pieces stay where the artist put them, under a turned and unevenly scaled group', async () => {
  const { physics, view, frames } = await createScene()
  const { group, meshes } = halves()
  group.position.set(3, 4, 5)
  group.scale.set(4, 1, 0.5)
  group.rotation.y = Math.PI / 2
  const before = meshes.flatMap((mesh) => boundsOf(mesh))
  const { entity, pieces } = destructibleFromObject(view, group)
  const hitFromAbove = (z: number) => raycast(physics, { origin: [3, 9, z], direction: [0, -1, 0] })
  expect(hitFromAbove(6.9)).toMatchObject({ entity, distance: expect.closeTo(4.5, 3) })
  frames(2)
  expect(meshes.map((mesh) => mesh.visible)).toEqual([true, true])
  expect(shatter(physics, entity)).toEqual(pieces)
  frames(2)
  expectNear(
    meshes.flatMap((mesh) => boundsOf(mesh)),
    before,
    3,
  )
  expect(hitFromAbove(3.1)).toMatchObject({ entity: pieces[1], distance: expect.closeTo(4.5, 2) })
})

test('the whole is shown until the break, and the pieces after, which outlive it', async () => {
  const { physics, world, view, frames } = await createScene()
  const { group, meshes } = halves()
  const whole = new Mesh(new BoxGeometry())
  group.add(whole)
  const { entity, pieces } = destructibleFromObject(view, group, {
    whole,
    body: { mass: 8, linearVelocity: [6, 0, 0] },
  })
  const shown = () => [whole, ...meshes].map((mesh) => mesh.visible && mesh.parent !== null)
  expectNear(
    pieces.map((piece) => getMassProperties(physics, piece).mass),
    [4, 4],
  )
  frames(10)
  expect(shown()).toEqual([true, false, false])
  shatter(physics, entity)
  expect(shown()).toEqual([false, true, true])
  removeEntity(world, entity)
  frames(11)
  expect(shown()).toEqual([false, true, true])
  expectNear(boundsOf(...meshes), [1.5, -0.5, -0.5, 2.5, 0.5, 0.5], 2)
})

test.each([
  ['a box', new BoxGeometry(1, 2, 0.3), 0.6],
  ['a cylinder', new CylinderGeometry(0.5, 0.5, 1, 12), 0.75],
  ['a ball', new SphereGeometry(0.5, 12, 8), 0.481],
  ['a mesh without an index or texture coordinates', new IcosahedronGeometry(0.5).deleteAttribute('uv'), 0.317],
])('%s is cut into pieces that fill it and stay still when it breaks', async (_, geometry, volume) => {
  const { physics, view, frames } = await createScene()
  const mesh = new Mesh(geometry).translateY(3).rotateX(0.5)
  new Scene().add(mesh)
  const { entity, pieces, objects } = destructibleFromMesh(view, mesh, { count: 12, body: {} })
  expect(pieces).toHaveLength(12)
  expectNear([getMassProperties(physics, entity).mass / 1000], [volume], 2)
  shatter(physics, entity)
  frames(10)
  expect(getStats(physics).bodies).toBe(12)
  expectNear(boundsOf(...objects), boundsOf(mesh), 2)
})

test('a piece can be cut again, and each level shows in its turn', async () => {
  const { physics, view } = await createScene()
  const { group, meshes } = halves()
  const whole = new Mesh(new BoxGeometry())
  const outer = destructibleFromObject(view, group.add(whole), { whole })
  const inner = destructibleFromMesh(view, meshes[0], { count: 4, entity: outer.pieces[0] })
  const shown = () => [whole, meshes[0], inner.objects[0]].map((object) => object.visible)
  expect(shown()).toEqual([true, false, false])
  shatter(physics, outer.entity)
  expect(shown()).toEqual([false, true, false])
  shatter(physics, inner.entity)
  expect(shown()).toEqual([false, false, true])
})

test('a seed gives the same cut, and bad input builds nothing', async () => {
  const { world, view } = await createScene()
  const cube = new Mesh(new BoxGeometry())
  const places = (seed: number) => cutMesh(cube, { count: 5, seed }).children.map((piece) => piece.position.toArray())
  expect(places(7)).toEqual(places(7))
  expect(places(7)).not.toEqual(places(8))
  expect(() => cutMesh(cube, { count: 1 })).toThrow(/cutMesh.count/)
  expect(() => cutMesh(new Mesh(new BufferGeometry()), { count: 3 })).toThrow(/no triangles/)
  expect(() => destructibleFromMesh(view, cube, { count: 3 })).toThrow(/in a scene/)
  expect(() => destructibleFromObject(view, new Group())).toThrow(/no children with meshes/)
  expect(() => destructibleFromObject(view, halves().group, { destructible: { minImpulse: -1 } })).toThrow(/minImpulse/)
  expect(getAllEntities(world)).toEqual([])
})
