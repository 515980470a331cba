import {
  applyState,
  captureState,
  loadScene,
  restoreSnapshot,
  saveScene,
  setNetworkId,
  shatter,
  takeSnapshot,
} from '@bitphys/core'
import { removeEntity } from 'bitecs'
import {
  BatchedMesh,
  BoxGeometry,
  Group,
  Matrix4,
  Mesh,
  MeshBasicMaterial,
  type Object3D,
  Raycaster,
  REVISION,
  Scene,
  Vector3,
} from 'three'
import { expect, test } from 'vitest'
import { destructibleFromMesh } from '../src/cut.js'
import { bindScene, destructibleFromObject } from '../src/index.js'
import { BALL, createScene, expectNear } from './setup.js'

/** The z of the first thing that is drawn along a ray toward −Z, by three.js's own ray cast. */
function drawnAt(scene: Object3D, x: number, y: number) {
  scene.updateMatrixWorld()
  const shown: Object3D[] = []
  scene.traverseVisible((object) => shown.push(object))
  return new Raycaster(new Vector3(x, y, 50), new Vector3(0, 0, -1)).intersectObjects(shown, false)[0]?.point.z
}

const hasBatches = Number(REVISION) >= 167

test.runIf(hasBatches)(
  'an instance of a BatchedMesh follows its entity under a moved parent, goes with it and comes back',
  async () => {
    const { physics, world, view, spawn, frames, Transform } = await createScene()
    const mesh = new BatchedMesh(4, 24, 36, new MeshBasicMaterial())
    const index = mesh.addInstance(mesh.addGeometry(new BoxGeometry()))
    const scene = new Scene().add(new Group().add(mesh).translateX(7).rotateY(1))
    const entity = spawn(Transform.with({ position: [1, 2, 3] }))
    expect(() => view.bindInstance(entity, mesh, 1)).toThrow(/bindInstance.index/)
    view.bindInstance(entity, mesh, index)
    frames()
    expect(drawnAt(scene, 1.1, 2.2)).toBeCloseTo(3.5)
    const snapshot = takeSnapshot(physics)
    removeEntity(world, entity)
    frames()
    expect(mesh.getMatrixAt(index, new Matrix4()).determinant()).toBe(0)
    restoreSnapshot(physics, snapshot)
    frames()
    expect(drawnAt(scene, 1.1, 2.2)).toBeCloseTo(3.5)
  },
)

test('a cut wall with a radius is drawn whole, then by two batches with a hole, and whole again after a restore', async () => {
  const { physics, world, view, frames } = await createScene()
  const wall = new Mesh(new BoxGeometry(4, 3, 0.2)).translateX(5).translateZ(1)
  const scene = new Scene().add(wall)
  const options = { count: 30, innerMaterial: new MeshBasicMaterial(), destructible: { radius: 0.2 } }
  const { entity, objects } = destructibleFromMesh(view, wall, options)
  expect(scene.children[1].children.map((child) => 'isBatchedMesh' in child)).toEqual(
    hasBatches ? [true, true] : objects.map(() => false),
  )
  // A stand-in is never in the scene, and a piece's own object leaves it with its entity.
  const isShown = (object: Object3D) => object.visible && (hasBatches || object.parent !== null)
  const shown = () => [Number(wall.visible), objects.filter(isShown).length]
  frames(2)
  expect(shown()).toEqual([1, 0])
  const snapshot = takeSnapshot(physics)
  const freed = shatter(physics, entity, { point: [5, 0, 1.1] })
  for (const piece of freed) removeEntity(world, piece)
  frames()
  expect(shown()).toEqual([0, objects.length - freed.length])
  expect(drawnAt(scene, 5, 0)).toBeUndefined()
  expect(drawnAt(scene, 3.1, 1.4)).toBeCloseTo(1.1)
  restoreSnapshot(physics, snapshot)
  frames()
  expect(shown()).toEqual([1, 0])
})

test.runIf(hasBatches)(
  'batched pieces of several meshes fly with their bodies, and a mirrored one keeps its object',
  async () => {
    const { physics, view, frames } = await createScene()
    const [geometry, material] = [new BoxGeometry(1, 0.5, 1), new MeshBasicMaterial()]
    const blocks = [0, 1, 2].map((x) =>
      new Group().add(...[-0.25, 0.25].map((y) => new Mesh(geometry, material).translateY(y))).translateX(x),
    )
    blocks[2].scale.x = -1
    const group = new Group().add(...blocks).translateY(4)
    const scene = new Scene().add(group)
    const { entity, objects } = destructibleFromObject(view, group, { destructible: { radius: 0.1 } })
    expect(objects.map((object) => blocks.some((block) => block === object))).toEqual([false, false, true])
    shatter(physics, entity, { point: [0, 4, 0], impulse: [0, 0, 1000] })
    frames(60)
    expectNear([drawnAt(scene, 0.1, 4.4), drawnAt(scene, 0.1, 3.6), drawnAt(scene, 1.1, 4.4)], [1.5, 1.5, 0.5], 1)
    expectNear(objects[0].position.toArray(), [0, 4, 1], 1)
  },
)

test('a scene shows the pieces of a damaged whole, from a network state and from a save', async () => {
  const node = (components: object, parent?: number) => ({
    parent,
    mesh: { type: 'primitive', primitive: 'cube' },
    components: { Collider: { shape: 0, enabled: parent === undefined }, ...components },
  })
  const pieces = [0, 1].map((x) => node({ Rigidbody: {}, Transform: { position: [x, 0, 0] } }, 0))
  const nodes = [node({ Destructible: { radius: 0.1 } }), ...pieces]
  async function open(file: unknown) {
    const context = await createScene()
    const level = loadScene(context.physics, file)
    const { objects } = bindScene(context.view, level)
    for (const [id, entity] of level.entities.entries()) setNetworkId(context.physics, entity, id)
    return {
      ...context,
      level,
      shown: () => level.entities.map((entity) => Number(objects.get(entity)?.visible)).join(''),
    }
  }
  const file = { format: 'bitphys-scene', version: 1, shapes: [BALL], nodes }
  const [server, client] = [await open(file), await open(file)]
  server.frames(2)
  const intact = captureState(server.physics)
  shatter(server.physics, server.level.entities[0], { point: [1, 0, 0] })
  const after = (state: typeof intact) => applyState(client.physics, state) && client.shown()
  expect([server.shown(), after(captureState(server.physics)), after(intact)]).toEqual(['011', '011', '100'])
  expect((await open(saveScene(server.physics))).shown()).toBe('011')
})
