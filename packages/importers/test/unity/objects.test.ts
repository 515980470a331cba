import { getMassProperties, installDestructibles, raycast } from '@bitphys/core'
import { getComponent } from 'bitecs'
import { describe, expect, test } from 'vitest'
import { builtIn, document, importLevel, manager, meta, object, type Part, ref, unityFile, xyz } from './files.js'
import { backends, DEGREE, expectNear, load, onEachBackend, turn } from './world.js'

const INACTIVE = { m_IsActive: 0 }
const BOX: Part = ['BoxCollider']
const BODY: Part = ['Rigidbody']

/** How far the colliders reach from `center` along +X, +Y and +Z, by rays from outside. */
async function reachFrom(content: string[], center: number[], mirror: 'x' | 'z' = 'x') {
  const { physics } = await load(backends[0], (await importLevel(content, {}, { mirror })).scene)
  return [0, 1, 2].map((axis) => {
    const origin = center.with(axis, center[axis] + 50)
    return 50 - (raycast(physics, { origin, direction: [0, 0, 0].with(axis, -1) })?.distance ?? Number.NaN)
  })
}

describe('colliders', () => {
  test('a turned child of a stretched parent is stretched along the axes of the parent, in either mirror', async () => {
    const level = [
      object(10, 'Parent', { position: [1, 2, 3], scale: [2, 3, 4] }),
      // In Unity a quarter turn about Y takes X to −Z.
      object(20, 'Child', { parent: 10, position: [1, 0, 0], rotation: turn([0, 1, 0], 90 * DEGREE) }, [
        'BoxCollider',
        { m_Size: xyz(1, 1, 3), m_Center: xyz(1, 0, 0) },
      ]),
    ]
    expectNear(await reachFrom(level, [-3, 2, -1]), [3, 1.5, 2], 1e-4)
    expectNear(await reachFrom(level, [3, 2, 1], 'z'), [3, 1.5, 2], 1e-4)
  })

  test.each<[Part, number[], number[]]>([
    [
      ['SphereCollider', { m_Radius: 0.5 }],
      [1, -4, 2],
      [2, 2, 2],
    ],
    [
      ['CapsuleCollider', { m_Radius: 0.25, m_Height: 4, m_Direction: 0 }],
      [1, 2, 3],
      [2, 0.75, 0.75],
    ],
    [
      ['CapsuleCollider', { m_Radius: 0.25, m_Height: 4, m_Direction: 1 }],
      [1, 2, 3],
      [0.75, 4, 0.75],
    ],
    [
      ['CapsuleCollider', { m_Radius: 0.25, m_Height: 4, m_Direction: 2 }],
      [1, 2, 3],
      [0.5, 0.5, 6],
    ],
    [
      ['CapsuleCollider', { m_Radius: 0.5, m_Height: 0.5, m_Direction: 1 }],
      [1, 4, 1],
      [0.5, 1, 0.5],
    ],
    [
      ['BoxCollider', { m_Size: xyz(2, 0, 2) }],
      [1, 1, 1],
      [1, 0.0005, 1],
    ],
    [
      ['MeshCollider', { m_Mesh: builtIn(10202) }],
      [1, 2, 3],
      [0.5, 1, 1.5],
    ],
    [
      ['MeshCollider', { m_Mesh: builtIn(10206) }],
      [1, 2, 3],
      [0.5, 2, 1.5],
    ],
    [
      ['MeshCollider', { m_Mesh: builtIn(10207) }],
      [1, 2, 3],
      [0.5, 1, 1.5],
    ],
    [
      ['MeshCollider', { m_Mesh: builtIn(10208), m_Convex: 1 }],
      [1, 2, 3],
      [0.5, 2, 1.5],
    ],
  ])('%j at a scale of %j reaches %j', async (collider, scale, reach) => {
    expectNear(await reachFrom([object(10, 'A', { scale }, collider)], [0, 0, 0]), reach, 1e-3)
  })

  test('an inline mesh is mirrored, and keeps its front', async () => {
    const hex = (array: Float32Array | Uint16Array) => Buffer.from(array.buffer).toString('hex')
    const mesh = document('Mesh', 5, {
      m_SubMeshes: [{ firstByte: 0, indexCount: 3, topology: 0 }],
      m_IndexBuffer: hex(Uint16Array.of(0, 1, 2)),
      m_VertexData: {
        m_VertexCount: 3,
        m_Channels: [{ stream: 0, offset: 0, format: 0, dimension: 3 }],
        _typelessdata: hex(Float32Array.of(0, 1, 0, 0, 1, 4, 4, 1, 0)),
      },
    })
    const parts = ['MeshCollider', 'MeshFilter'].map((type): Part => [type, { m_Mesh: ref(5) }])
    const { scene, node } = await importLevel([mesh, object(10, 'Ramp', {}, ...parts, ['MeshRenderer'])])
    const triangle = { vertices: [0, 1, 0, 0, 1, 4, -4, 1, 0], indices: [2, 1, 0] }
    expect(node('Ramp')).toMatchObject({ shape: triangle, mesh: { type: 'inline', geometry: 0 } })
    expect(scene.geometries).toEqual([triangle])
  })

  test('triggers, further colliders and inactive objects', async () => {
    const { node } = await importLevel([
      object(10, 'Zone', {}, ['BoxCollider', { m_IsTrigger: 1 }], ['SphereCollider', { m_Enabled: 0 }]),
      object(20, 'Hidden', { fields: INACTIVE }),
      object(30, 'Below', { parent: 20 }, BOX, ['MeshFilter', { m_Mesh: builtIn(10202) }], ['MeshRenderer']),
    ])
    expect(node('Zone').Collider?.sensor).toBe(true)
    expect(node('SphereCollider')).toMatchObject({ parent: 0, Collider: { enabled: false } })
    const hidden = {
      Collider: { enabled: false },
      mesh: { primitive: 'cube', visible: false },
      data: { active: false },
    }
    expect(node('Below')).toMatchObject(hidden)
  })

  test('what cannot be imported is told with its path, and the rest imports', async () => {
    const level = [
      object(10, 'Level', {}, BOX),
      object(20, 'Hill', { parent: 10 }, ['TerrainCollider']),
      object(30, 'Rock', { parent: 10 }, ['MeshCollider', { m_Mesh: ref(4300000, 9) }]),
      object(40, 'Odd', { parent: 10 }, ['SphereCollider', { m_Radius: Number.NaN }]),
    ]
    const { node, warnings } = await importLevel(level)
    expect(node('Level').shape?.type).toBe('box')
    expect(warnings).toEqual([
      expect.stringMatching(/^Level\/Hill: Its TerrainCollider is left out/),
      expect.stringMatching(/^Level\/Rock: Its MeshCollider is left out.*not in the project/),
      expect.stringMatching(/^Level\/Odd: Its SphereCollider is left out.*NaN/),
    ])
    await expect(importLevel(level, {}, { strict: true })).rejects.toMatchObject({ reason: 'strict' })
  })

  test.each([
    ['PhysicMaterial', { dynamicFriction: 0.6, bounciness: 0.8, bounceCombine: 1 }, 'average', 'multiply'],
    ['PhysicsMaterial', { m_Bounciness: 0.8, m_FrictionCombine: 2, m_BounceCombine: 3 }, 'min', 'max'],
  ])('a %s keeps its values and its combine modes', async (type, fields, frictionCombine, restitutionCombine) => {
    const objects = [
      object(10, 'A', {}, ['BoxCollider', { m_Material: ref(134, 7) }]),
      object(20, 'B', {}, ['BoxCollider', {}]),
    ]
    const { node, warnings } = await importLevel(objects, {
      'Assets/Rubber.physicMaterial': unityFile(document(type, 134, { m_Name: 'Rubber', ...fields })),
      'Assets/Rubber.physicMaterial.meta': meta(7),
    })
    expect(node('A').Collider).toMatchObject({ friction: 0.6, restitution: 0.8, frictionCombine, restitutionCombine })
    expect(node('B').Collider).toMatchObject({ frictionCombine: 'average', restitutionCombine: 'average' })
    expect(warnings).toEqual([])
  })

  test('a MeshCollider on a moving body needs no warning, convex or not', async () => {
    const objects = [0, 1].map((m_Convex) =>
      object(
        10 + 10 * m_Convex,
        `${m_Convex}`,
        {},
        ['MeshCollider', { m_Mesh: builtIn(10209), m_Convex }],
        ['Rigidbody', {}],
      ),
    )
    expect((await importLevel(objects)).warnings).toEqual([])
  })
})

test('a Rigidbody keeps its settings, and freezes its own axes', async () => {
  const fields = { m_Mass: 3, m_UseGravity: 0, m_Constraints: 4 + 32 + 64 }
  const custom = { m_IsKinematic: 1, m_ImplicitCom: 0, m_CenterOfMass: xyz(1, 0, 0) }
  const { scene, node } = await importLevel([
    object(10, 'Wheel', { rotation: turn([0, 1, 0], 90 * DEGREE) }, ['Rigidbody', fields], BOX),
    object(20, 'Lift', { scale: [2, 2, 2] }, ['Rigidbody', custom], BOX),
  ])
  const locks = { lockPosition: [false, true, false], lockRotation: [true, true, false] }
  expect(node('Wheel').Rigidbody).toMatchObject({ mass: 3, gravityScale: 0, ...locks })
  expect(node('Lift').Rigidbody).toMatchObject({ motion: 'kinematic', centerOfMass: [-0.5, 0, 0] })
  const { physics, find } = await load(backends[0], scene)
  expect(getMassProperties(physics, find('Wheel')).mass).toBe(3)
})

test.each(['m_Drag', 'm_LinearDamping'])('%s loses what 50 steps of Unity lose in a second', async (key) => {
  const { node } = await importLevel([object(10, 'A', {}, ['Rigidbody', { [key]: 5 }])])
  expect(Math.exp(-(node('A').Rigidbody?.linearDamping ?? 0))).toBeCloseTo(0.9 ** 50, 7)
})

test('tags, empty objects and the fields of scripts are kept', async () => {
  const fields = { m_Script: ref(11500000, 8), coins: 3, label: '"a: b"', target: ref(31), none: ref(0), bits: '0100' }
  const { node } = await importLevel(
    [object(10, 'Pot', { fields: { m_TagString: 'Loot' } }, ['MonoBehaviour', fields], ['Light']), object(30, 'Spawn')],
    { 'Assets/Scripts/Pot.cs.meta': meta(8) },
  )
  expect(node('Pot').data).toMatchObject({
    tag: 'Loot',
    components: ['Light'],
    scripts: [{ name: 'Pot', fields: { coins: 3, label: 'a: b', target: { node: 1 }, none: null, bits: '0100' } }],
  })
})

onEachBackend('Unity objects', (backend) => {
  const floor = object(100, 'Floor', {}, ['MeshCollider', { m_Mesh: builtIn(10209) }])

  test('the layer matrix and Exclude Layers say what falls through the floor', async () => {
    // Layer 8 and the default layer do not meet.
    const matrix = `fffeffff${'ffffffff'.repeat(7)}feffffff${'ffffffff'.repeat(23)}`
    const { scene } = await importLevel(
      [
        floor,
        object(10, 'Crate', { position: [0, 1, 0] }, BODY, BOX),
        object(20, 'Ghost', { position: [2, 1, 0], fields: { m_Layer: 8 } }, BODY, BOX),
        object(30, 'Shy', { position: [-2, 1, 0] }, ['Rigidbody', { m_ExcludeLayers: { m_Bits: 1 } }], BOX),
      ],
      {
        ...manager('DynamicsManager', { m_Gravity: xyz(0, -20, 0), m_LayerCollisionMatrix: matrix }),
        ...manager('TagManager', { layers: ['Default', ...Array(7).fill("''"), 'Ghosts'] }),
      },
    )
    expect(scene.settings).toEqual({ gravity: [0, -20, 0], layers: ['default', 'Ghosts'] })
    const { run, position } = await load(backend, scene)
    run(1)
    expectNear(position('Crate')[1], 0.5, 0.03)
    expect(Math.max(position('Ghost')[1], position('Shy')[1])).toBeLessThan(-8)
  })

  test('a CharacterController stands on its feet, and its camera keeps its height', async () => {
    const controller = { m_Height: 2, m_Radius: 0.4, m_SlopeLimit: 30, m_StepOffset: 0.25 }
    const { scene, node } = await importLevel([
      floor,
      object(10, 'Player', { position: [0, 1.5, 0] }, ['CharacterController', controller]),
      object(20, 'Eyes', { parent: 10, position: [0, 0.7, 0] }),
    ])
    expect(node('Player').Character).toEqual({
      radius: 0.4,
      height: 2,
      stepHeight: 0.25,
      maxSlope: expect.closeTo(30 * DEGREE),
    })
    const { run, position } = await load(backend, scene)
    run(1)
    expectNear([position('Player')[1], position('Eyes')[1]], [0, 1.7], 0.03)
  })

  test('a trigger with inactive pieces shatters when a ball falls in', async () => {
    const level = [
      object(10, 'Pot', {}, ['BoxCollider', { m_IsTrigger: 1 }]),
      object(20, 'Pieces', { parent: 10, fields: INACTIVE }),
      object(30, 'Left', { parent: 20, position: [-1, 0, 0] }, BODY, BOX),
      object(40, 'Right', { parent: 20, position: [1, 0, 0] }, BODY, BOX),
      object(50, 'Ball', { position: [0, 2, 0] }, BODY, ['SphereCollider', { m_Radius: 0.1 }]),
    ]
    expect((await importLevel(level)).node('Pot').Destructible).toBeUndefined()
    const { physics, run, find, position } = await load(
      backend,
      (await importLevel(level, {}, { destructibles: true })).scene,
    )
    run(0.3)
    expect(position('Left')).toEqual([1, 0, 0])
    run(1)
    expect(getComponent(physics.world, find('Pot'), installDestructibles(physics).Destructible).broken).toBe(true)
    expect(position('Left')[1]).toBeLessThan(-1)
  })
})
