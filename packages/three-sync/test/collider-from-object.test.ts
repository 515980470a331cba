import { raycast } from '@bitphys/core'
import * as THREE from 'three'
import { BoxGeometry, CapsuleGeometry, CylinderGeometry, Group, Mesh, SphereGeometry, Vector3 } from 'three'
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js'
import { describe, expect, it } from 'vitest'
import { type ColliderKind, colliderFromObject } from '../src/index.js'
import { createScene, expectNear } from './setup.js'

type Geometry = THREE.BufferGeometry

const sided = (side: THREE.Side) => new THREE.MeshBasicMaterial({ side })
const tilt = (geometry: Geometry) => geometry.rotateX(0.4).rotateY(1.1).rotateZ(-0.3).translate(3, -2, 1)

function interleaved(geometry: Geometry): Mesh {
  const { array, count } = geometry.getAttribute('position')
  const data = new Float32Array(count * 5).map((_, i) => (i % 5 < 2 ? 99 : array[Math.floor(i / 5) * 3 + (i % 5) - 2]))
  const attribute = new THREE.InterleavedBufferAttribute(new THREE.InterleavedBuffer(data, 5), 3, 2)
  return new Mesh(geometry.setAttribute('position', attribute))
}

/** As glTF's mesh quantisation stores it: 16 bits for each coordinate, under a node that scales them back. */
function quantised(geometry: Geometry): Group {
  const data = Int16Array.from(geometry.getAttribute('position').array, (value) => Math.round((value / 8) * 32767))
  const mesh = new Mesh(geometry.setAttribute('position', new THREE.BufferAttribute(data, 3, true)))
  mesh.scale.setScalar(8)
  return new Group().add(mesh)
}

function nested(geometry: Geometry): Group {
  const mesh = new Mesh(geometry.translate(0, -5, 0).rotateY(-1).scale(0.5, 0.5, 0.5)).rotateY(1)
  mesh.scale.setScalar(2)
  return new Group().translateX(50).add(new Group().translateY(5).add(mesh))
}

const STORAGES = {
  indexed: (geometry: Geometry) => new Mesh(geometry),
  unindexed: (geometry: Geometry) => new Mesh(geometry.toNonIndexed()),
  interleaved,
  quantised,
  nested,
}

const near = (value: number) => expect.closeTo(value, 2)
const PRIMITIVES: [string, () => Geometry, object][] = [
  ['box', () => new BoxGeometry(1, 1, 1, 2, 3, 1), { halfExtents: [0.5, 0.5, 0.5].map(near) }],
  ['sphere', () => new SphereGeometry(0.7), { radius: near(0.7) }],
  ['sphere', () => new SphereGeometry(0.7, 9, 6), { radius: near(0.7) }],
  ['cylinder', () => new CylinderGeometry(0.5, 0.5, 3), { radius: near(0.5), halfHeight: near(1.5) }],
  ['cylinder', () => new CylinderGeometry(2, 2, 0.2, 13), { radius: near(2), halfHeight: near(0.1) }],
  ['capsule', () => new CapsuleGeometry(0.3, 1.2), { radius: near(0.3), halfHeight: near(0.6) }],
  ['capsule', () => new CapsuleGeometry(1, 0.2, 8, 16), { radius: near(1), halfHeight: near(0.1) }],
]

describe("'auto'", () => {
  it.each(Object.entries(STORAGES))('finds tilted primitives far from the origin in %s geometry', (_, store) => {
    for (const [type, create, size] of PRIMITIVES) {
      const { shape, center, rotation } = colliderFromObject(store(tilt(create())))
      expect(shape).toEqual({ type, ...size })
      expectNear(center, [3, -2, 1], 2)
      if (type === 'box' || type === 'sphere') continue
      const axis = new Vector3(0, 1, 0).applyQuaternion(new THREE.Quaternion(...rotation))
      const turns = new THREE.Euler(0.4, 1.1, -0.3, 'ZYX')
      expect(Math.abs(axis.dot(new Vector3(0, 1, 0).applyEuler(turns)))).toBeCloseTo(1, 4)
    }
  })

  it('leaves an upright box unrotated, also when it is split by material', () => {
    const halves = [0, 18].map((start) => {
      const geometry = new BoxGeometry(2, 4, 6)
      geometry.setDrawRange(start, 18)
      return new Mesh(geometry)
    })
    const { shape, center, rotation } = colliderFromObject(new Group().add(...halves))
    expect(shape).toEqual({ type: 'box', halfExtents: [1, 2, 3].map(near) })
    expectNear([...center, ...rotation], [0, 0, 0, 0, 0, 0, 1])
  })

  const washer = [0.1, 1, 1, 0.1, 0.1].map((x, corner) => new THREE.Vector2(x, corner === 2 || corner === 3 ? 0.2 : 0))
  it.each([
    ['a cone', 'hull', new Mesh(new THREE.ConeGeometry())],
    ['a hexagonal prism', 'hull', new Mesh(new CylinderGeometry(1, 1, 1, 6))],
    ['an icosahedron', 'hull', new Mesh(new THREE.IcosahedronGeometry())],
    ['an egg', 'hull', new Mesh(new SphereGeometry(1, 12, 8).scale(1, 1.3, 1))],
    ['a torus', 'mesh', new Mesh(new THREE.TorusGeometry())],
    ['a plane', 'mesh', new Mesh(new THREE.PlaneGeometry())],
    ['an open tube', 'mesh', new Mesh(new CylinderGeometry(1, 1, 5, 32, 1, true))],
    ['a washer', 'mesh', new Mesh(new THREE.LatheGeometry(washer, 32))],
    ['a room', 'mesh', new Mesh(new BoxGeometry(), sided(THREE.BackSide))],
    ['two boxes in one', 'mesh', new Mesh(mergeGeometries([new BoxGeometry(), new BoxGeometry().translate(3, 0, 0)]))],
  ])('takes %s for a %s', (_, type, object) => {
    expect(colliderFromObject(object).shape.type).toBe(type)
  })

  it('makes no sphere of a ball that its own scale squashes', () => {
    const ball = new Mesh(new SphereGeometry(1, 12, 8))
    ball.scale.set(1, 0.5, 1)
    expect(colliderFromObject(ball).shape.type).toBe('hull')
  })

  it('gives each mesh and instance of a group its own shape', () => {
    const posts = new THREE.InstancedMesh(new CylinderGeometry(), undefined, 2)
    posts.setMatrixAt(1, new THREE.Matrix4().makeTranslation(4, 0, 0))
    const group = new Group().add(posts, new Mesh(new THREE.PlaneGeometry()), new Mesh(new BoxGeometry()).translateY(3))
    expect(colliderFromObject(group).shape).toMatchObject({
      children: ['cylinder', 'cylinder', 'box', 'mesh'].map((type) => ({ shape: { type } })),
    })
  })
})

describe('in the simulation', () => {
  /** For rays from all around: the distance to the three.js object, and to its collider. */
  async function distances(object: THREE.Object3D, kind: ColliderKind) {
    const { physics, spawn, Transform, Collider } = await createScene()
    const { position, quaternion, scale } = object
    const pose = { position: position.toArray(), rotation: quaternion.toArray(), scale: scale.toArray() }
    const { shape, ...place } = colliderFromObject(object, kind)
    // Like three.js's rays, these then meet only the side that is drawn.
    const front = shape.type === 'mesh' ? { ...shape, sides: 'front' as const } : shape
    spawn(Transform.with(pose), Collider.with({ ...place, shape: front }))
    const middle = new THREE.Box3().setFromObject(object, true).getCenter(new Vector3())
    const pairs = Array.from({ length: 200 }, (_, ray) => {
      const direction = new Vector3().setFromSphericalCoords(1, Math.acos(1 - (ray + 0.5) / 100), ray * 2.4)
      const origin = new Vector3(Math.sin(ray), Math.cos(3 * ray), 0).add(middle).addScaledVector(direction, -20)
      const drawn = new THREE.Raycaster(origin, direction).intersectObject(object)[0]?.distance ?? 99
      const solid = raycast(physics, { origin: origin.toArray(), direction: direction.toArray() })?.distance ?? 99
      return { drawn, solid }
    })
    expect(pairs.filter(({ drawn }) => drawn < 99).length).toBeGreaterThan(20)
    return pairs
  }

  function mirrored(mesh: Mesh, scale = [1.5, 1.5, -1.5]): Group {
    mesh.scale.x = -1
    const group = new Group().translateX(4).rotateY(0.7).add(mesh.translateY(2))
    group.scale.fromArray(scale)
    return group
  }

  const plane = (side: THREE.Side) => new Mesh(new THREE.PlaneGeometry(3, 3), sided(side))
  it.each<[string, ColliderKind, THREE.Object3D]>([
    ['a tilted box', 'auto', mirrored(new Mesh(tilt(new BoxGeometry(1, 2, 3))))],
    ['a sheared box', 'auto', mirrored(new Mesh(tilt(new BoxGeometry(1, 2, 3))), [1, 2, 0.7])],
    ['a cone', 'hull', mirrored(new Mesh(new THREE.ConeGeometry(1, 2, 7)), [1, 2, 1])],
    ['a knot', 'mesh', mirrored(new Mesh(new THREE.TorusKnotGeometry()), [1, 2, 1])],
    ['a plane', 'mesh', mirrored(plane(THREE.FrontSide))],
    ['the back of a plane', 'mesh', mirrored(plane(THREE.BackSide))],
    ['both sides of a plane', 'mesh', mirrored(plane(THREE.DoubleSide))],
  ])("rays hit %s as '%s' where they hit its mirrored mesh", async (_, kind, object) => {
    for (const { drawn, solid } of await distances(object, kind)) expect(Math.abs(solid - drawn)).toBeLessThan(0.002)
  })

  it.each(['box', 'sphere', 'capsule', 'cylinder', 'hull'] as const)(
    "a '%s' holds all of the geometry",
    async (kind) => {
      const object = mirrored(new Mesh(tilt(new THREE.TorusKnotGeometry().scale(1, 2, 1))))
      const { type } = colliderFromObject(object, kind).shape
      expect(type).toBe(kind)
      // A hull of more than 256 corners loses its shallowest ones.
      const slack = kind === 'hull' ? 0.1 : 0.002
      for (const { drawn, solid } of await distances(object, kind)) expect(solid).toBeLessThan(drawn + slack)
    },
  )
})

it('lays a capsule along the longest side, and gives a flat box some thickness', () => {
  const { shape, rotation } = colliderFromObject(new Mesh(new BoxGeometry(4, 0.6, 0.8)), 'capsule')
  expect(shape).toEqual({ type: 'capsule', radius: near(0.5), halfHeight: near(2) })
  expect(Math.abs(new Vector3(0, 1, 0).applyQuaternion(new THREE.Quaternion(...rotation)).x)).toBeCloseTo(1)
  const flat = colliderFromObject(new Mesh(new THREE.PlaneGeometry(2, 4)), 'box')
  expect(flat.shape).toEqual({ type: 'box', halfExtents: [1, 2, 0.001] })
})

it('refuses bad input by name', () => {
  const broken = new Mesh(new BoxGeometry())
  broken.name = 'crate'
  broken.geometry.getAttribute('position').setX(2, Number.NaN)
  expect(() => colliderFromObject(broken)).toThrow(/'crate' has vertex 2 at \[NaN/)
  expect(() => colliderFromObject(new Mesh(new BoxGeometry().setIndex([0, 1, 70])))).toThrow(/index 70/)
  expect(() => colliderFromObject(new Group())).toThrow(/no triangles/)
  expect(() => colliderFromObject(broken, 'cone' as never)).toThrow(/kind must be one of .* 'cone'/)
  expect(() => colliderFromObject(new BoxGeometry() as never)).toThrow(/object must be a three.js Object3D/)
})
