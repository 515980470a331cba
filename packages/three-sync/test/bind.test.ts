import { PhysicsError, restoreSnapshot, takeSnapshot } from '@bitphys/core'
import { createEntityIndex, createWorld, removeEntity, withVersioning } from 'bitecs'
import {
  BoxGeometry,
  Euler,
  Frustum,
  Group,
  InstancedMesh,
  Matrix4,
  Object3D,
  PerspectiveCamera,
  Quaternion,
  Raycaster,
  Scene,
  Vector3,
} from 'three'
import { describe, expect, it, vi } from 'vitest'
import { BALL, createScene, expectNear, expectSameMatrix } from './setup.js'

const ROTATION = new Quaternion().setFromEuler(new Euler(0.3, 0.8, -0.5))
const POSE = { position: [1, 2, 3], rotation: ROTATION.toArray(), scale: [1, -2, 0.5] }
const MATRIX = new Matrix4().compose(new Vector3(1, 2, 3), ROTATION, new Vector3(1, -2, 0.5))

const instances = (count: number) => new InstancedMesh(new BoxGeometry(), undefined, count)

function drawnAt(object: Object3D, index?: number): Matrix4 {
  object.updateWorldMatrix(true, false)
  const matrix = object.matrixWorld.clone()
  const instance = new Matrix4()
  if (index !== undefined) (object as InstancedMesh).getMatrixAt(index, instance)
  return matrix.multiply(instance)
}

describe.each([
  ['an object', undefined],
  ['an instance', 1],
])('%s', (_, index) => {
  async function createBound() {
    const scene = await createScene()
    const entity = scene.spawn(scene.Transform.with(POSE))
    const object = instances(2)
    if (index === undefined) scene.view.bind(entity, object)
    else scene.view.bindInstance(entity, object, index)
    return { ...scene, entity, object }
  }

  it('is in place even before the first frame', async () => {
    const { view, object } = await createBound()
    view.update()
    expectSameMatrix(drawnAt(object, index), MATRIX)
  })

  it.each([[[2, 2, 2]], [[1, -1, 1]], [[0.5, 3, -2]]])(
    'stays put under a moving parent scaled by %j',
    async (scale) => {
      const { frames, object } = await createBound()
      frames(3)
      const grandparent = new Group().add(new Group().add(object))
      grandparent.scale.fromArray(scale)
      for (let step = 1; step < 4; step++) {
        grandparent.position.x = step
        object.parent?.rotateZ(0.4)
        frames()
        expectSameMatrix(drawnAt(object, index), MATRIX)
      }
    },
  )

  it.each([0, 1, 2])('stays put with %i groups between it and a bound ancestor', async (depth) => {
    const { frames, spawn, view, object, Transform, Collider, Rigidbody } = await createBound()
    const carrier = spawn(
      Transform.with({ scale: [1, 2, 3] }),
      Collider.with({ shape: BALL }),
      Rigidbody.with({ linearVelocity: [5, 0, 0], angularVelocity: [1, 2, 3] }),
    )
    let top: Object3D = object
    for (let level = 0; level <= depth; level++) top = new Group().translateY(1).add(top)
    view.bind(carrier, top)
    for (let step = 0; step < 5; step++) {
      frames()
      expectSameMatrix(drawnAt(object, index), MATRIX)
    }
    expect(top.position.x).toBeGreaterThan(0.2)

    view.unbind(carrier)
    top.position.y += 4
    frames()
    expectSameMatrix(drawnAt(object, index), MATRIX)
  })

  it('gets a move from a frame that was not drawn', async () => {
    const { frames, physics, view, entity, object, Transform } = await createBound()
    frames(2)
    Transform.positionX[entity] = 9
    for (let frame = 0; frame < 4; frame++) physics.update(1 / 60)
    view.update()
    expect(drawnAt(object, index).elements[12]).toBeCloseTo(9)
  })

  it('is left alone after unbind, and by the next owner of the id', async () => {
    const { frames, spawn, world, view, entity, object, Transform } = await createBound()
    frames()
    view.unbind(entity)
    removeEntity(world, entity)
    expect(spawn(Transform.with({ position: [7, 7, 7] }))).toBe(entity)
    frames(2)
    expectSameMatrix(drawnAt(object, index), MATRIX)
  })

  it('passes to the entity that binds it last', async () => {
    const { frames, spawn, world, view, entity, object, Transform } = await createBound()
    const scene = new Scene().add(object)
    const heir = spawn(Transform.with({ position: [7, 0, 0] }))
    if (index === undefined) view.bind(heir, object)
    else view.bindInstance(heir, object, index)
    frames()
    removeEntity(world, entity)
    frames()
    expect(object.parent).toBe(scene)
    expectSameMatrix(drawnAt(object, index), new Matrix4().makeTranslation(7, 0, 0))
  })
})

describe('writing', () => {
  it('follows RenderTransform between ticks, with matrixAutoUpdate off too', async () => {
    const { physics, spawn, view, Transform, Rigidbody } = await createScene()
    const object = new Object3D()
    object.matrixAutoUpdate = false
    view.bind(spawn(Transform.with({}), Rigidbody.with({ linearVelocity: [6, 0, 0] })), object)
    const places = Array.from({ length: 12 }, () => {
      physics.update(1 / 144)
      view.update()
      return drawnAt(object).elements[12]
    })
    for (let frame = 6; frame < 12; frame++) expect(places[frame] - places[frame - 1]).toBeCloseTo(6 / 144, 4)
  })

  it('touches nothing that is at rest', async () => {
    const { frames, spawn, view, Transform, Collider, Rigidbody } = await createScene()
    const body = (x: number) =>
      spawn(Transform.with({ position: [x, 0, 0] }), Collider.with({ shape: BALL }), Rigidbody.with({}))
    const [object, mesh] = [new Object3D(), instances(1)]
    new Scene().add(object, mesh)
    view.bind(body(0), object)
    view.bindInstance(body(5), mesh, 0)
    frames(200)
    const { version } = mesh.instanceMatrix
    object.position.y = 42
    frames(5)
    expect(mesh.instanceMatrix.version).toBe(version)
    expect(object.position.y).toBe(42)
  })

  it('gives matrixAutoUpdate back once no shear is needed', async () => {
    const { frames, spawn, view, Transform } = await createScene()
    const object = new Object3D()
    const parent = new Group().add(object)
    parent.scale.set(1, 3, 1)
    view.bind(spawn(Transform.with(POSE)), object)
    frames()
    expect(object.matrixAutoUpdate).toBe(false)
    parent.scale.setScalar(3)
    frames()
    expect(object.matrixAutoUpdate).toBe(true)
  })

  it('keeps moving instances within bounds that culling and picking use', async () => {
    const { frames, spawn, view, Transform, Rigidbody } = await createScene()
    const mesh = instances(1)
    mesh.computeBoundingSphere()
    mesh.computeBoundingBox()
    const entity = spawn(Transform.with({ scale: [4, 4, 4] }), Rigidbody.with({ linearVelocity: [100, 0, 0] }))
    view.bindInstance(entity, mesh, 0)
    frames(100)

    const x = drawnAt(mesh, 0).elements[12]
    const camera = new PerspectiveCamera(10).translateX(x).translateZ(10)
    camera.updateMatrixWorld()
    const frustum = new Frustum().setFromProjectionMatrix(camera.projectionMatrix.multiply(camera.matrixWorldInverse))
    expect(frustum.intersectsObject(mesh)).toBe(true)
    const atCorner = new Raycaster(new Vector3(x + 1.95, 1.9, 10), new Vector3(0, 0, -1))
    expect(atCorner.intersectObject(mesh)).toHaveLength(1)
    expect(mesh.boundingBox).toBeNull()
    // The bounds do not keep the whole 165 m of its path.
    expect(mesh.boundingSphere?.radius).toBeLessThan(40)
  })

  it('draws crowds that tumble, drift and grow, each in its own mesh and within its bounds', async () => {
    const { frames, spawn, view, Transform, RenderTransform, Rigidbody } = await createScene()
    const meshes = [instances(40), instances(40)]
    const crowd = Array.from({ length: 40 }, (_, index) => {
      const body = { linearVelocity: [index % 3, 9 - index, index % 7], angularVelocity: [1, index, -2] }
      const entity = spawn(Transform.with({ position: [index, 0, 0], scale: [1, 2, 0.5] }), Rigidbody.with(body))
      const mesh = meshes[index % 9 < 7 ? 0 : 1]
      view.bindInstance(entity, mesh, 39 - index)
      return { entity, mesh, index: 39 - index }
    })
    frames(10)
    Transform.scaleX[crowd[3].entity] = 50
    frames(3)

    for (const { entity, mesh, index } of crowd) {
      const pose = Object.values(RenderTransform).map((field) => field[entity])
      const [position, scale] = [0, 7].map((at) => new Vector3().fromArray(pose, at))
      expectSameMatrix(
        drawnAt(mesh, index),
        new Matrix4().compose(position, new Quaternion().fromArray(pose, 3), scale),
      )
      expect(mesh.boundingSphere?.containsPoint(new Vector3(0.5, 0.5, 0.5).applyMatrix4(drawnAt(mesh, index)))).toBe(
        true,
      )
    }
  })

  it('keeps resting instances in place when their mesh moves, as others come and go', async () => {
    const { world, view, frames, spawn, Transform } = await createScene()
    const mesh = new InstancedMesh(new BoxGeometry(), undefined, 8)
    const place = (index: number) => {
      const entity = spawn(Transform.with({ position: [index, 0, 0] }))
      view.bindInstance(entity, mesh, index)
      return entity
    }
    const xOf = (index: number) => mesh.instanceMatrix.array[16 * index + 12]
    const [first, ...others] = [1, 3, 7].map(place)
    frames(3)
    removeEntity(world, first)
    mesh.position.x = 10
    frames()
    expectNear([xOf(3), xOf(7)], [-7, -3])
    for (const entity of others) removeEntity(world, entity)
    frames()
    place(5)
    frames(3)
    mesh.position.x = 20
    frames()
    expectNear([xOf(5)], [-15])
  })

  it('keeps instances that the game places within the bounds too', async () => {
    const { frames, spawn, view, Transform, Rigidbody } = await createScene()
    const mesh = instances(2)
    view.bindInstance(spawn(Transform.with({}), Rigidbody.with({ linearVelocity: [1, 0, 0] })), mesh, 0)
    frames(3)
    mesh.setMatrixAt(1, new Matrix4().makeTranslation(0, 80, 0))
    mesh.instanceMatrix.needsUpdate = true
    frames()
    expect(mesh.boundingSphere?.containsPoint(new Vector3(0, 80.5, 0))).toBe(true)
  })
})

describe('removal', () => {
  it('detaches objects and hides instances, of descendants too', async () => {
    const { frames, spawn, world, view, Transform, Parent } = await createScene()
    const [object, mesh] = [new Object3D(), instances(1)]
    const scene = new Scene().add(object, mesh)
    const parent = spawn(Transform.with(POSE))
    view.bind(parent, object)
    view.bindInstance(spawn(Transform.with({}), Parent.with({ entity: parent })), mesh, 0)
    frames()
    removeEntity(world, parent)
    frames()
    expect(scene.children).toEqual([mesh])
    expect(drawnAt(mesh, 0).getMaxScaleOnAxis()).toBe(0)
  })

  it('obeys onRemove', async () => {
    const { frames, spawn, world, view, Transform } = await createScene()
    const [object, mesh] = [new Object3D(), instances(3)]
    const scene = new Scene().add(object)
    const [kept, pooled] = [spawn(Transform.with({})), spawn(Transform.with(POSE))]
    const onRemove = vi.fn()
    view.bind(kept, object, { onRemove: 'keep' })
    view.bindInstance(pooled, mesh, 2, { onRemove })
    frames()
    removeEntity(world, kept)
    removeEntity(world, pooled)
    expect(object.parent).toBe(scene)
    expect(onRemove.mock.calls).toEqual([[pooled, mesh, 2]])
    expectSameMatrix(drawnAt(mesh, 2), MATRIX)
  })

  it('leaves objects in place when the physics is disposed', async () => {
    const { frames, spawn, physics, view, Transform } = await createScene()
    const object = new Object3D()
    const scene = new Scene().add(object)
    view.bind(spawn(Transform.with(POSE)), object)
    frames()
    physics.dispose()
    expect(object.parent).toBe(scene)
    expectNear(object.position.toArray(), POSE.position)
    expect(() => view.update()).toThrow(/disposed/)
  })
})

it('refuses bad input by name, and keeps the binding that there was', async () => {
  const { frames, spawn, view, Transform } = await createScene()
  const entity = spawn(Transform.with(POSE))
  const object = new Object3D()
  view.bind(entity, object)
  const faults: [() => void, RegExp][] = [
    [() => view.bind(999, object), /bind.entity.*999/],
    [() => view.bind(spawn(), object), /has a Transform/],
    [() => view.bind(entity, undefined as never), /bind.object.*undefined/],
    [() => view.bind(entity, object, { onRemove: 'drop' as never }), /bind.onRemove.*drop/],
    [() => view.bind(entity, object, { onremove: 'keep' } as never), /no setting 'onremove'/],
    [() => view.bindInstance(entity, object as never, 0), /bindInstance.mesh.*InstancedMesh/],
    [() => view.bindInstance(entity, instances(4), 4), /bindInstance.index.*4/],
  ]
  for (const [call, message] of faults) {
    expect(call).toThrow(PhysicsError)
    expect(call).toThrow(message)
  }
  frames()
  expectSameMatrix(drawnAt(object), MATRIX)
})

it("draws entities with versioned ids, and a stale id leaves its slot's new owner alone", async () => {
  const scene = await createScene(8, createWorld(createEntityIndex(withVersioning(2))))
  const { world, physics, view, spawn, frames, Transform, Rigidbody } = scene
  const mesh = instances(1)
  const heard: number[] = []
  const hear = (entity: number) => heard.push(entity)
  let stale = spawn()
  removeEntity(world, stale)
  for (let round = 1; round <= 5; round++) {
    const entity = spawn(Transform.with({ position: [round, 0, 0] }), Rigidbody.with({ linearVelocity: [0, 60, 0] }))
    const [object, index] = round % 2 ? [new Object3D(), undefined] : [mesh, 0]
    const options = { onRemove: hear, onReturn: hear }
    if (index === undefined) view.bind(entity, object, options)
    else view.bindInstance(entity, mesh, index, options)
    view.unbind(stale)
    expect(() => view.bind(stale, object)).toThrow(PhysicsError)
    const snapshot = takeSnapshot(physics)
    removeEntity(world, entity)
    spawn(Transform)
    restoreSnapshot(physics, snapshot)
    frames(3)
    expectNear(drawnAt(object, index).elements.slice(12, 15), [round, 2, 0], 2)
    removeEntity(world, entity)
    expect(heard.splice(0)).toEqual([entity, entity, entity])
    stale = entity
  }
})
