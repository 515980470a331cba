import { expect, test } from 'vitest'
import { IMPORT_LIMITS } from '../../src/index.js'
import { component, document, importLevel, instance, object, prefab, ref, stripped, xyz } from './files.js'

const CRATE = prefab(
  'Crate',
  1,
  object(10, 'Crate', {}, ['Rigidbody', { m_Mass: 2 }], ['BoxCollider'], ['HingeJoint', { m_ConnectedBody: ref(0) }]),
  object(20, 'Lid', { parent: 10, position: [0, 1, 0] }, ['SphereCollider'], ['MonoBehaviour', { loot: [1, 2] }]),
)

test('each instance has its own overrides, also of references and lists', async () => {
  const { scene, warnings } = await importLevel(
    [
      object(50, 'Shelf', {}, ['Rigidbody']),
      instance(
        100,
        1,
        [
          [10, 'm_Name', 'Heavy'],
          [11, 'm_LocalPosition.x', 4],
          [12, 'm_Mass', 9],
          [14, 'm_ConnectedBody', ref(52)],
          [23, 'loot.Array.size', 3],
          [23, 'loot.Array.data[2]', 7],
        ],
        { m_TransformParent: ref(51) },
      ),
      instance(200, 1),
    ],
    CRATE,
  )
  expect(warnings).toEqual([])
  expect(scene.nodes).toMatchObject([
    { name: 'Shelf' },
    { name: 'Heavy', parent: 0, components: { Transform: { position: [-4, 0, 0] }, Rigidbody: { mass: 9 } } },
    { name: 'Lid', data: { scripts: [{ fields: { loot: [1, 2, 7] } }] } },
    { name: 'Crate', components: { Rigidbody: { mass: 2 } }, data: { prefab: 'Assets/Crate.prefab' } },
    { name: 'Lid', data: { scripts: [{ fields: { loot: [1, 2] } }] } },
    { components: { Joint: { a: 1, b: 0 } } },
    { components: { Joint: { a: 3, b: null } } },
  ])
})

test('a scene overrides a variant, which overrides its base, by ids of 64 bits', async () => {
  const id = 8_000_000_000_000_000_123n
  const inVariant = (base: number) => String(id ^ BigInt(base))
  const changes = instance(77777, 1, [
    [12, 'm_Mass', 5],
    [10, 'm_Name', 'Variant'],
  ])
  const variant = prefab('Variant', 2, changes.replace('77777', String(id)))
  const { node } = await importLevel([instance(100, 2, [[inVariant(12), 'm_Mass', 6]])], { ...CRATE, ...variant })
  expect(node('Variant').Rigidbody?.mass).toBe(6)
})

test('an instance gains and loses components and objects', async () => {
  const { scene, node } = await importLevel(
    [
      instance(100, 1, [], { m_RemovedComponents: [ref(13, 1), ref(14, 1)], m_RemovedGameObjects: [ref(20, 1)] }),
      stripped('GameObject', 110, 100, 10, 1),
      stripped('Transform', 111, 100, 11, 1),
      component(120, 110, ['CapsuleCollider']),
      object(130, 'Added', { parent: 110 }),
    ],
    CRATE,
  )
  expect(scene.nodes).toMatchObject([{ name: 'Crate' }, { name: 'Added', parent: 0 }])
  expect(node('Crate').shape?.type).toBe('capsule')
})

test('a Unity 5 scene has its instances as Prefab objects', async () => {
  const old = instance(100, 1, [[12, 'm_Mass', 4]]).replace('PrefabInstance:', 'Prefab:')
  const level = [old.replace('m_SourcePrefab', 'm_ParentPrefab'), object(200, 'Old').replace('component:', '4:')]
  expect((await importLevel(level, CRATE)).node('Crate').Rigidbody?.mass).toBe(4)
})

test('SceneRoots gives the order of the roots', async () => {
  const roots = document('SceneRoots', 900, { m_Roots: [ref(100), ref(61), ref(51)] })
  const { scene } = await importLevel([object(50, 'C'), object(60, 'B'), instance(100, 1), roots], CRATE)
  expect(scene.nodes.slice(0, 4).map(({ name }) => name)).toEqual(['Crate', 'Lid', 'B', 'C'])
})

test('a missing prefab leaves an empty object in its place, and says how to get its bones', async () => {
  const { node, warnings } = await importLevel([
    instance(100, 1, [
      [10, 'm_Name', 'Guard'],
      [11, 'm_LocalPosition.y', 3],
    ]),
    stripped('GameObject', 110, 100, 20, 1),
    component(120, 110, ['Rigidbody']),
    component(121, 110, ['CharacterJoint', { m_Axis: xyz(1, 0, 0) }]),
  ])
  expect(node('Guard').Transform).toEqual({ position: [0, 3, 0] })
  expect(warnings).toEqual([
    expect.stringMatching(/^Guard: Its prefab or model \(guid 0+1\) is not in the project folder/),
    expect.stringMatching(/^Guard: .*1 CharacterJoint, 1 Rigidbody.*Unpack Completely/),
  ])
})

test('a prefab that contains itself is refused with the chain', async () => {
  const files = { ...prefab('A', 1, instance(5, 2)), ...prefab('B', 2, instance(5, 1)) }
  await expect(importLevel([instance(5, 1)], files)).rejects.toThrow(
    'Assets/B.prefab:3: a prefab contains itself: Assets/A.prefab > Assets/B.prefab > Assets/A.prefab',
  )
})

test('prefabs that multiply or nest past the limits are refused before anything is copied', async () => {
  const chain = (length: number, copies: number) => {
    const links = Array.from({ length }, (_, level) => {
      const inner = Array.from({ length: level + 1 < length ? copies : 0 }, (_, copy) =>
        instance(100 + copy, level + 2),
      )
      return prefab(`P${level}`, level + 1, object(10, 'P'), ...inner)
    })
    return importLevel([instance(5, 1)], Object.assign({}, ...links))
  }
  await expect(chain(12, 10)).rejects.toThrow('500,000 nodes')
  await expect(chain(IMPORT_LIMITS.prefabDepth + 1, 1)).rejects.toThrow('prefabs within prefabs')
})
