import { getMassProperties, getWorldTransform } from '@bitphys/core'
import { Component, getObject, InstancedRigidbodies, Joint, Rigidbody } from '@bitphys/react'
import {
  addEntity,
  createEntityIndex,
  createWorld,
  getAllEntities,
  getComponent,
  query,
  removeEntity,
  withVersioning,
} from 'bitecs'
import { createRef, Suspense, use } from 'react'
import { Matrix4, Vector3 } from 'three'
import { describe, expect, test, vi } from 'vitest'
import { BACKENDS, Box, deferred, Ground, mount, near } from './canvas.js'

const Balls = ({ room = 8, wait = undefined }) =>
  (wait && use(wait)) ?? (
    <instancedMesh name="balls" args={[undefined, undefined, room]}>
      <sphereGeometry args={[0.5, 16, 8]} />
    </instancedMesh>
  )

/** Where each instance is drawn, or `null` for one that is hidden. */
function drawn({ scene }) {
  const mesh = scene.getObjectByName('balls')
  return Array.from({ length: mesh.count }, (_, index) => {
    const matrix = new Matrix4()
    mesh.getMatrixAt(index, matrix)
    matrix.premultiply(mesh.matrixWorld)
    return matrix.determinant() === 0 ? null : new Vector3().setFromMatrixPosition(matrix).toArray()
  })
}

describe('<InstancedRigidbodies>', () => {
  test.each(BACKENDS)(
    'on $name, each instance is a body, also in a scaled group and with a late mesh',
    async ({ make }) => {
      const [bodies, late, landed, Tag] = [createRef<number[]>(), deferred(), new Set(), {}]
      const instances = [
        { position: [0, 2, 0] },
        { position: [2, 2, 0], scale: 0.5, mass: 3 },
        { position: [4, 2, 0], scale: [1, 0.4, 1] },
      ]
      const canvas = await mount(
        <>
          <Ground />
          <group position={[0, 0, 5]} scale={2}>
            <InstancedRigidbodies
              ref={bodies}
              instances={instances}
              mass={10}
              onContactAdded={({ self }) => landed.add(self)}
            >
              <Component of={Tag} />
              <Suspense>
                <Balls wait={late.promise} />
              </Suspense>
            </InstancedRigidbodies>
          </group>
        </>,
        { backend: make() },
      )
      const { physics } = canvas
      canvas.frames(60)
      await late.resolve()
      canvas.frames(100)
      expect(drawn(canvas)).toEqual([near([0, 1, 5], 1), near([4, 0.5, 5], 1), near([8, 0.4, 5], 0.7)])
      expect(bodies.current.map((entity) => getMassProperties(physics, entity).mass)).toEqual(near([10, 3, 10]))
      expect(
        bodies.current.map((entity) => getComponent(physics.world, entity, physics.components.Collider).shape.type),
      ).toEqual(['sphere', 'sphere', 'hull'])
      expect([landed, new Set(query(physics.world, [Tag]))]).toEqual([new Set(bodies.current), new Set(bodies.current)])
      expect(getObject(physics, bodies.current[1]).name).toBe('balls')
      await canvas.show(null)
      expect(getAllEntities(physics.world)).toEqual([])
    },
  )

  test('bodies keep going when the list, the mesh or the props change', async () => {
    const bodies = createRef<number[]>()
    const scene = (keys: number[], room = 4, props = {}) => (
      <InstancedRigidbodies ref={bodies} instances={keys.map((key) => ({ key, position: [2 * key, 0, 0] }))} {...props}>
        <Balls room={room} />
      </InstancedRigidbodies>
    )
    const canvas = await mount(scene([1, 2, 3]))
    const { physics } = canvas
    canvas.frames(30)
    const [[first, , third], [[, y]]] = [bodies.current, drawn(canvas)]
    const setters = ['Transform', 'Rigidbody', 'Collider'].map((name) => vi.spyOn(physics.components[name], 'with'))
    await canvas.show(scene([1, 2, 3]))
    for (const setter of setters) expect(setter).not.toHaveBeenCalled()

    await canvas.show(scene([3, 4, 1, 5, 6], 8, { mass: 2 }))
    canvas.frames(1, 0)
    expect(drawn(canvas)).toEqual(
      [
        [6, y, 0],
        [8, 0, 0],
        [2, y, 0],
        [10, 0, 0],
        [12, 0, 0],
      ].map((at) => near(at, 4)),
    )
    expect([bodies.current[0], bodies.current[2], getAllEntities(physics.world).length]).toEqual([third, first, 5])
    expect(getMassProperties(physics, first).mass).toBe(2)

    removeEntity(physics.world, first)
    expect([bodies.current[2], drawn(canvas)[2]]).toEqual([0, null])
    await canvas.show(scene([1, 3], 8))
    canvas.frames(1, 0)
    expect([bodies.current, drawn(canvas)]).toEqual([
      [0, third],
      [null, near([6, y, 0], 4)],
    ])
    expect(getWorldTransform(physics, third).position[0]).toBe(6)
  })

  test.each([
    [[{}, {}, {}], 'InstancedRigidbodies.instances'],
    [[{ key: 'a' }, { key: 'a' }], 'InstancedRigidbodies.instances[1].key'],
    [[{}, { position: [1] }], 'InstancedRigidbodies.instances[1].position'],
  ])('refuses %j', async (instances, field) => {
    const canvas = await mount(
      <InstancedRigidbodies instances={instances}>
        <Balls room={2} />
      </InstancedRigidbodies>,
    )
    expect(canvas.errors.splice(0)[0]).toMatchObject({ field })
  })
})

test('a world with versioned ids takes bodies, instances, joints and components', async () => {
  const world = createWorld(createEntityIndex(withVersioning(1)))
  for (const entity of Array.from({ length: 8 }, () => addEntity(world))) removeEntity(world, entity)
  const [crate, balls, joint] = [createRef(), createRef(), createRef()]
  const Gold = { coins: new Uint8Array(16) }
  const touched = new Set()
  const canvas = await mount(
    <>
      <Ground />
      <Rigidbody ref={crate} position={[0, 1, 0]} onContactAdded={({ self }) => touched.add(self)}>
        <Box name="crate" />
        <Component of={Gold} coins={7} />
        <Joint ref={joint} type="slider" axis={[0, 1, 0]} />
      </Rigidbody>
      <InstancedRigidbodies ref={balls} instances={[{ position: [3, 1, 0] }]} shape="sphere">
        <Balls />
      </InstancedRigidbodies>
    </>,
    { world },
  )
  canvas.frames(60)
  const { physics } = canvas
  expect(Math.max(crate.current, joint.current, ...balls.current)).toBeLessThan(0)
  expect([canvas.drawnAt('crate'), ...drawn(canvas)]).toEqual([near([0, 0.5, 0], 1), near([3, 0.5, 0], 1)])
  expect([[...touched], canvas.read(joint, 'Joint').a]).toEqual([[crate.current], crate.current])
  expect([Gold.coins[physics.slotOf(crate.current)], getObject(physics, balls.current[0]).name]).toEqual([7, 'balls'])
  await canvas.show(null)
  expect(getAllEntities(world)).toEqual([])
})
