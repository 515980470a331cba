import { getMassProperties, getPairMaterial, getWorldTransform, overlapShape, raycast } from '@bitphys/core'
import { Matrix4, Quaternion, Vector3 } from 'three'
import { describe, expect, test } from 'vitest'
import { backends, expectNear, onEachBackend, seededRandom, turn } from '../../../../tests/parity/context.js'
import {
  componentsOf,
  convert,
  gltf,
  type Json,
  khr,
  khrNode,
  omi,
  omiNode,
  shaped,
  shapeOf,
  simulate,
  warningsOf,
} from './fixtures.js'

const [backend] = backends
const QUARTER = Math.PI / 2
const solid = (rest: Json = {}) => khrNode('A', { collider: shaped() }, rest)

/** How far the surface lies from the origin along `direction`, found by a ray from outside. */
async function reaches(content: Json, ...directions: number[][]) {
  const { physics, run } = await simulate(backend, content)
  run(1)
  return directions.map((direction) => {
    const ray = { origin: direction.map((part) => 50 * part), direction: direction.map((part) => -part) }
    return 50 - (raycast(physics, ray)?.distance ?? Number.NaN)
  })
}
const [X, Y, Z, DOWN] = [
  [1, 0, 0],
  [0, 1, 0],
  [0, 0, 1],
  [0, -1, 0],
]

describe('shapes', () => {
  test.each<[string, Json, Json]>([
    ['KHR', { type: 'box', box: { size: [1, 2, 3] } }, { type: 'box', halfExtents: [0.5, 1, 1.5] }],
    ['KHR', { type: 'sphere' }, { type: 'sphere', radius: 0.5 }],
    ['KHR', { type: 'capsule' }, { type: 'capsule', radius: 0.25, halfHeight: 0.25 }],
    ['KHR', { type: 'cylinder' }, { type: 'cylinder', radius: 0.25, halfHeight: 0.25 }],
    ['OMI', { type: 'capsule' }, { type: 'capsule', radius: 0.5, halfHeight: 0.5 }],
    ['OMI', { type: 'cylinder' }, { type: 'cylinder', radius: 0.5, halfHeight: 1 }],
    [
      'OMI',
      { type: 'capsule', capsule: { radius: 0.25, height: 2 } },
      { type: 'capsule', radius: 0.25, halfHeight: 0.75 },
    ],
    ['OMI', { type: 'convex', convex: { mesh: 0 } }, { type: 'hull' }],
    ['OMI', { type: 'trimesh', trimesh: { mesh: 0 } }, { type: 'mesh' }],
  ])('%s %j', async (dialect, shape, expected) => {
    const lists = { shapes: [shape] }
    const content = dialect === 'KHR' ? khr([solid()], lists) : omi([omiNode('A', { collider: { shape: 0 } })], lists)
    expect(shapeOf((await convert(content, { strict: true })).scene, 'A')).toMatchObject(expected)
  })

  test('equal shapes are stored once', async () => {
    const nodes = [0, 1, 0].map((shape) => khrNode('A', { collider: shaped(shape) }))
    const { scene } = await convert(
      khr(nodes, { shapes: [{ type: 'box' }, { type: 'box', box: { size: [1, 1, 1] } }] }),
    )
    expect(scene.shapes).toHaveLength(1)
  })

  test.each<[Json, number[], number[], RegExp]>([
    [{ type: 'cylinder', cylinder: { height: 2, radiusTop: 0, radiusBottom: 1 } }, [1, 1, 1], [0.5, 1, 1], /tapered/],
    // The side is tangent to both spheres, at 30° from the axis.
    [
      { type: 'capsule', capsule: { height: 2, radiusTop: 0.5, radiusBottom: 1.5 } },
      [1, 1, 1],
      [1 / Math.cos(Math.PI / 6), 1.5, 2.5],
      /tapered/,
    ],
    [{ type: 'sphere' }, [2, -6, 2], [1, 3, 3], /uneven scale/],
  ])('%j becomes a hull', async (shape, scale, expected, message) => {
    const content = khr([solid({ scale })], { shapes: [shape] })
    expectNear(await reaches(content, X, Y, DOWN), expected, 1e-3)
    expect(await warningsOf(content)).toEqual([expect.stringMatching(message)])
  })

  test('a finite plane is exact, and has the sides that it says', async () => {
    const plane = (doubleSided: boolean) =>
      khr([solid()], { shapes: [{ type: 'plane', plane: { sizeX: 2, sizeZ: 4, doubleSided } }] })
    expect(await reaches(plane(false), Y, DOWN)).toEqual([0, Number.NaN])
    expect(await reaches(plane(true), Y, DOWN)).toEqual([0, 0])
    expect(await warningsOf(plane(true))).toEqual([])
  })

  test('the geometry of a node takes in its children, mirrored ones too', async () => {
    const nodes = [
      khrNode('A', { collider: { geometry: { node: 1 } } }, { scale: [1, 2, 1] }),
      { mesh: 0, children: [2] },
      { mesh: 0, translation: [4, 0, 0], scale: [-1, 1, 1] },
    ]
    expectNear(await reaches(khr(nodes, {}, { scenes: [{ nodes: [0] }] }), X, Y, Z), [5, 2, 1], 1e-5)
  })

  test('a shape that is scaled to nothing is left out', async () => {
    const content = khr([solid({ scale: [0, 0, 0] }), solid({ translation: [0, 9, 0] })])
    expect(await reaches(content, X)).toEqual([Number.NaN])
    expect((await warningsOf(content)).join()).toMatch(/scale of zero.*collider is left out/)
  })
})

describe('places', () => {
  test('match the product of matrices under uneven and mirrored scales', async () => {
    const random = seededRandom(3)
    const pick = <T>(items: T[]) => items[Math.floor(random() * items.length)]
    const world = new Matrix4()
    const expected: Matrix4[] = []
    const nodes = Array.from({ length: 12 }, (_, index) => {
      const translation = [random(), random(), random()]
      const rotation = turn(pick([X, Y, Z]), pick([0, 1, 2, 3]) * QUARTER)
      const scale = translation.map(() => pick([1, 1.5, -0.7, -1]))
      const local = new Matrix4().compose(
        new Vector3(...translation),
        new Quaternion(...rotation),
        new Vector3(...scale),
      )
      expected.push(world.multiply(local).clone())
      const transform = index % 2 ? { matrix: local.toArray() } : { translation, rotation, scale }
      return solid({ ...transform, children: index < 11 ? [index + 1] : [] })
    })
    const { physics, loaded, warnings } = await simulate(backend, khr(nodes))
    expect(warnings).toEqual([])
    for (const [index, entity] of loaded.entities.entries()) {
      const { position, rotation, scale } = getWorldTransform(physics, entity)
      const actual = new Matrix4().compose(new Vector3(...position), new Quaternion(...rotation), new Vector3(...scale))
      expectNear(actual.toArray(), expected[index].toArray(), 1e-4)
    }
  })

  test('a mesh takes its shear', async () => {
    const nodes = [
      { scale: [1, 3, 1], children: [1] },
      { name: 'Rock-col', mesh: 0, rotation: turn(Z, QUARTER / 2) },
    ]
    expectNear(await reaches(gltf(nodes), X, Y, Z), [Math.SQRT2, 3 * Math.SQRT2, 1], 1e-4)
    expect(await warningsOf(gltf(nodes))).toEqual([])
  })

  test('the shear of a box is warned of', async () => {
    const nodes = [{ name: 'Top', scale: [1, 3, 1], children: [1] }, solid({ rotation: turn(Z, 0.5) })]
    expect(await warningsOf(khr(nodes))).toEqual([expect.stringMatching(/^Top\/A: .*shear/)])
  })
})

describe('materials', () => {
  const pair = (physicsMaterials: Json[]) => {
    const body = khrNode('B', { motion: {}, collider: shaped(0, { physicsMaterial: 1 }) })
    return khr([khrNode('A', { collider: shaped(0, { physicsMaterial: 0 }) }), body], { physicsMaterials })
  }

  test('give friction, restitution and the rules that the file names', async () => {
    const ice = { staticFriction: 0.1, dynamicFriction: 0.1, restitution: 0.8, restitutionCombine: 'maximum' }
    const { scene } = await convert(pair([ice, {}]), { strict: true })
    expect(componentsOf(scene, 'A').Collider).toMatchObject({
      friction: 0.1,
      restitution: 0.8,
      restitutionCombine: 'max',
    })
    expect(componentsOf(scene, 'B').Collider).toMatchObject({ friction: 0.6, restitution: 0 })
  })

  test.each([
    [undefined, undefined, 0.5],
    ['average', undefined, 0.5],
    [undefined, 'minimum', 0.2],
    ['multiply', 'multiply', 0.16],
    ['multiply', 'maximum', 0.8],
  ])('combine by %s and %s as the file asks', async (first, second, restitution) => {
    const materials = [
      { restitution: 0.8, restitutionCombine: first },
      { restitution: 0.2, restitutionCombine: second },
    ]
    const { physics, find, warnings } = await simulate(backend, pair(materials))
    expectNear(getPairMaterial(physics, find('A'), find('B')).restitution, restitution, 1e-9)
    expect(warnings).toEqual([])
  })

  test('warn where another rule takes precedence here, and of a static friction', async () => {
    const first = { restitution: 0.8, restitutionCombine: 'minimum' }
    expect(await warningsOf(pair([first, { restitutionCombine: 'average', staticFriction: 0.9 }]))).toEqual([
      expect.stringMatching(/^B: .*dynamic friction 0.6 is used at rest too, in place of 0.9/),
      'B: in combining restitution, "minimum" wins over "average": 0 and 0.8 give 0, not 0.4',
    ])
  })
})

describe('filters', () => {
  test('let the same pairs meet as the systems do', async () => {
    const random = seededRandom(5)
    const some = () => ['default', 'a', 'b', 'a+b'].filter(() => random() < 0.4)
    const filters = Array.from({ length: 24 }, (_, index) => ({
      collisionSystems: some(),
      ...(index % 3 === 0 && { collideWithSystems: some() }),
      ...(index % 3 === 1 && { notCollideWithSystems: some() }),
    }))
    const nodes = filters.map((_, collisionFilter) =>
      khrNode('A', { motion: { isKinematic: true }, trigger: shaped(0, { collisionFilter }) }),
    )
    const { loaded, listen, run, warnings } = await simulate(backend, khr(nodes, { collisionFilters: filters }))
    const log = listen()
    run(1)
    const met = new Set(log.events.flatMap(({ self, other }) => [`${self} ${other}`, `${other} ${self}`]))
    const accepts = (own: (typeof filters)[0], { collisionSystems }: (typeof filters)[0]) =>
      collisionSystems.length === 0 ||
      collisionSystems.some(
        (name) => own.collideWithSystems?.includes(name) ?? !own.notCollideWithSystems?.includes(name),
      )
    for (const [i, a] of filters.entries()) {
      for (const [j, b] of filters.slice(0, i).entries()) {
        expect(met.has(`${loaded.entities[i]} ${loaded.entities[j]}`)).toBe(accepts(a, b) && accepts(b, a))
      }
    }
    expect(warnings).toEqual([])
  })

  test('past the layers that a world can have, it still loads', async () => {
    const collisionFilters = Array.from({ length: 128 }, (_, index) => ({ collisionSystems: [`s${index}`] }))
    const nodes = collisionFilters.map((_, collisionFilter) =>
      khrNode('A', { collider: shaped(0, { collisionFilter }) }),
    )
    const { warnings } = await simulate(backend, khr(nodes, { collisionFilters }))
    expect(warnings).toEqual([{ path: 'A', message: expect.stringMatching(/"s127" is past the 127 layers/) }])
  })
})

describe('triggers', () => {
  test('one beside a collider gets a node of its own', async () => {
    const { scene } = await convert(khr([khrNode('A', { collider: shaped(), trigger: shaped() })]))
    expect(scene.nodes[0].components?.Collider?.sensor).toBeUndefined()
    expect(scene.nodes[1]).toMatchObject({ name: 'trigger', parent: 0, components: { Collider: { sensor: true } } })
  })

  test('a compound is one sensor, with its parts where they were', async () => {
    const nodes = [
      omiNode(
        'Zone',
        { trigger: { nodes: [1, 2] } },
        { children: [1, 2], scale: [2, 2, 2], rotation: turn(Z, QUARTER) },
      ),
      omiNode('Near', { trigger: { shape: 0 } }),
      omiNode('Far', { trigger: { shape: 0 } }, { translation: [3, 0, 0], scale: [3, 1, 1] }),
    ]
    const { physics, find, run } = await simulate(backend, omi(nodes))
    run(1)
    const at = (y: number) =>
      overlapShape(physics, { shape: { type: 'sphere', radius: 0.01 }, position: [0, y, 0], sensors: true })
    expect([0, 2, 3.1, 8.9, 9.1].map(at)).toEqual([[find('Zone')], [], [find('Zone')], [find('Zone')], []])
  })
})

onEachBackend('motion', (backend) => {
  const body = (motion: Json, rest: Json = {}) => khrNode('A', { motion, collider: shaped() }, rest)

  test('KHR has velocities in the space of the node, and a mass from the volume', async () => {
    const motion = { linearVelocity: [2, 0, 0], angularVelocity: [0, 1, 0], gravityFactor: 0 }
    const { physics, find, run, position, spin } = await simulate(
      backend,
      khr([body(motion, { rotation: turn(Z, QUARTER) })]),
    )
    expectNear(spin(find('A')), [-1, 0, 0], 1e-6)
    run(60)
    expectNear(position(find('A')), [0, 2, 0], 1e-3)
    expectNear(getMassProperties(physics, find('A')).mass, 1000, 1e-3)
  })

  test('the mass, its centre and the inertia are as given', async () => {
    const given = { mass: 3, centerOfMass: [0, 1, 0], inertiaDiagonal: [1, 2, 3], inertiaOrientation: [0, 0.6, 0, 0.8] }
    const { scene, physics, find } = await simulate(backend, khr([body(given)]))
    expect(getMassProperties(physics, find('A'))).toMatchObject({
      mass: 3,
      centerOfMass: [0, 1, 0],
      inertia: [1, 2, 3],
    })
    expectNear(componentsOf(scene, 'A').Rigidbody?.inertiaRotation ?? [], given.inertiaOrientation, 1e-9)
  })

  test('zero stands for an infinite mass or moment', async () => {
    const wheel = { mass: 0, inertiaDiagonal: [0, 1, 0], gravityFactor: 0, angularVelocity: [0, 2, 0] }
    const content = khr([body(wheel, { rotation: turn(X, QUARTER) })])
    const { find, run, position, spin, spawn, warnings } = await simulate(backend, content)
    spawn({ shape: { type: 'sphere', radius: 0.2 }, position: [0, 1, 0.4], body: { mass: 1 } })
    run(30)
    expectNear([...position(find('A')), ...spin(find('A')).slice(0, 2)], [0, 0, 0, 0, 0], 1e-6)
    expect(spin(find('A'))[2]).toBeGreaterThan(0.5)
    expect(warnings).toEqual([])
    const tilted = khr([body(wheel, { rotation: turn(X, 0.5) })])
    expect(await warningsOf(tilted)).toEqual([expect.stringMatching(/infinite moments of inertia become 1000/)])
  })

  test('a kinematic body keeps its velocity', async () => {
    const { find, run, position } = await simulate(
      backend,
      khr([body({ isKinematic: true, linearVelocity: [1, 0, 0] })]),
    )
    run(60)
    expectNear(position(find('A')), [1, 0, 0], 1e-3)
  })

  test('OMI has 1 kg at the origin, and its own gravity', async () => {
    const nodes = [
      omiNode('A', { motion: { type: 'dynamic', inertiaDiagonal: [0, 0, 0] } }, { children: [1] }),
      omiNode('Shape', { collider: { shape: 0, physicsMaterial: -1 } }, { translation: [1, 0, 0] }),
    ]
    const content = omi(nodes)
    Object.assign(content.extensions as Json, { OMI_physics_gravity: { gravity: 2 } })
    const { physics, find, loaded, warnings } = await simulate(backend, content)
    expect(getMassProperties(physics, find('A'))).toMatchObject({ mass: 1, centerOfMass: [0, 0, 0] })
    expectNear(loaded.settings.gravity ?? [], [0, -2, 0], 0)
    expect(warnings).toEqual([])
  })

  test('a box rests on an infinite plane', async () => {
    const nodes = [
      khrNode('Ground', { collider: shaped(1) }, { scale: [5, 5, 5] }),
      body({}, { translation: [200, 1, 0] }),
    ]
    const { find, run, position, warnings } = await simulate(
      backend,
      khr(nodes, { shapes: [{ type: 'box' }, { type: 'plane' }] }),
    )
    run(90)
    expectNear(position(find('A')), [200, 0.5, 0], 0.01)
    expect(warnings).toEqual([{ path: 'Ground', message: expect.stringMatching(/infinite plane/) }])
  })
})

describe('a glTF with no physics', () => {
  const names = ['Wall-col', 'Rock-ConvCol.001', 'Step-colonly', 'Crate-rigid', 'Exit-trigger', 'UBX_Door', 'USP_Ball']
  const content = gltf([...names, 'Grass-nocol', 'Plain'].map((name) => ({ name, mesh: 0 })))
  const typesOf = async (colliders?: 'box' | 'none') => {
    const { scene } = await convert(content, { colliders, strict: true })
    return scene.nodes.map(({ name = '' }) => shapeOf(scene, name)?.type ?? '-').join(' ')
  }

  test('gets colliders by names and by the option', async () => {
    expect(await typesOf()).toBe('mesh hull mesh hull hull box sphere - -')
    expect(await typesOf('box')).toBe('mesh hull mesh hull hull box sphere - box')
    expect(await typesOf('none')).toBe('- - - - - - - - -')
  })

  test('names also make bodies and sensors, and hide what is only a shape', async () => {
    const { scene } = await simulate(backend, content)
    expect(componentsOf(scene, 'Crate-rigid').Rigidbody).toEqual({})
    expect(componentsOf(scene, 'Exit-trigger').Collider?.sensor).toBe(true)
    const hidden = scene.nodes.filter(({ mesh }) => mesh?.visible === false).map(({ name }) => name)
    expect(hidden).toEqual(['Step-colonly', 'Exit-trigger', 'UBX_Door', 'USP_Ball'])
  })
})
