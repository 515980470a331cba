import { getWorldTransform, raycast } from '@bitphys/core'
import { removeEntity } from 'bitecs'
import fc from 'fast-check'
import * as THREE from 'three'
import { ConvexGeometry } from 'three/addons/geometries/ConvexGeometry.js'
import { expect, test } from 'vitest'
import {
  box,
  capsule,
  createContext,
  cylinder,
  expectNear,
  NO_GRAVITY,
  onEachBackend,
  seededRandom,
  sphere,
} from '../context.js'

const MATERIAL = new THREE.MeshBasicMaterial({ side: THREE.DoubleSide })
const CORNERS = [
  [0, 0, 0],
  [1, 0.1, 0],
  [0.2, 0.9, 0],
  [0.1, 0.2, 1.1],
  [0.8, 0.7, 0.6],
]
const knot = new THREE.TorusKnotGeometry(0.5, 0.15, 24, 6)
const heights = [0, 0.3, 0.1, 0.2, 0, 0.5, 0.4, 0.1, 0, 0.3, 0.2, 0.6]
const field = new THREE.PlaneGeometry(1.5, 1, 3, 2).rotateX(-Math.PI / 2)
for (const [index, height] of heights.entries()) field.attributes.position.setY(index, height)

/** Each shape with the same thing in three.js, whose round ones are cut fine enough to be within 0.3 mm. */
const SHAPES = [
  { shape: box(0.3, 0.5, 0.7), geometry: new THREE.BoxGeometry(0.6, 1, 1.4) },
  {
    shape: { type: 'hull', points: CORNERS.flat() },
    geometry: new ConvexGeometry(CORNERS.map((at) => new THREE.Vector3(...at))),
  },
  {
    shape: { type: 'mesh', vertices: knot.attributes.position.array, indices: knot.index.array },
    geometry: knot,
    isSurface: true,
  },
  { shape: { type: 'heightfield', heights, columns: 4, rows: 3, cellSize: 0.5 }, geometry: field, isSurface: true },
  { shape: sphere(0.4), geometry: new THREE.SphereGeometry(0.4, 192, 96), isRound: true },
  { shape: capsule(0.3, 0.4), geometry: new THREE.CapsuleGeometry(0.3, 0.8, 48, 192), isRound: true },
  { shape: cylinder(0.4, 0.3), geometry: new THREE.CylinderGeometry(0.4, 0.4, 0.6, 192), isRound: true },
]

/** Builds a random chain in both libraries. Below a non-uniform scale nothing turns freely, or three.js would shear. */
function buildChain({ spawn }, random: () => number) {
  const pick = (list) => list[Math.floor(random() * list.length)]
  const vector = () => [0, 1, 2].map(() => random() * 4 - 2)
  const anyTurn = () => new THREE.Quaternion(...vector(), random()).normalize()
  const quarterTurns = () =>
    new THREE.Quaternion().setFromEuler(new THREE.Euler(...[0, 1, 2].map(() => (pick([0, 1, 2, 3]) * Math.PI) / 2)))
  const { shape, geometry, isRound, isSurface } = pick(SHAPES)
  const depth = pick([1, 2, 3, 4])
  const bodyLevel = pick([-1, 0, depth - 1])
  const entities = []
  let object = new THREE.Group()
  let isUneven = false
  for (let level = 0; level < depth; level++) {
    const child = new THREE.Group()
    child.position.fromArray(vector())
    if (!isUneven) child.quaternion.copy(anyTurn())
    const size = 0.6 + random() * 0.8
    const stretches = !isRound && random() < 0.4
    isUneven ||= stretches
    child.scale.fromArray([0, 1, 2].map(() => pick([1, 1, -1]) * (stretches ? 0.6 + random() : size)))
    object.add(child)
    object = child

    const settings = {
      parent: entities.at(-1),
      position: child.position.toArray(),
      rotation: child.quaternion.toArray(),
      scale: child.scale.toArray(),
    }
    if (level === bodyLevel) settings.body = { motion: isSurface ? 'kinematic' : 'dynamic', angularVelocity: [0, 0, 0] }
    if (level === depth - 1) {
      object = new THREE.Mesh(geometry, MATERIAL)
      object.position.fromArray(vector())
      object.quaternion.copy(isUneven ? quarterTurns() : anyTurn())
      child.add(object)
      Object.assign(settings, {
        shape,
        collider: { center: object.position.toArray(), rotation: object.quaternion.toArray() },
      })
    }
    entities.push(spawn(settings))
  }
  object.updateWorldMatrix(true, false)
  return { entities, mesh: object }
}

onEachBackend('random trees', (backend) => {
  test('rays hit a collider where they hit the same mesh in three.js, and balls land there', async () => {
    const context = await createContext(backend, NO_GRAVITY)
    const { world, physics, spawn, run, listen } = context
    let hits = 0
    const property = fc.property(fc.noShrink(fc.integer()), (seed) => {
      const random = seededRandom(seed)
      const { entities, mesh } = buildChain(context, random)
      run(2)
      const { position, rotation, scale } = getWorldTransform(physics, entities.at(-1))
      const matrix = new THREE.Matrix4().compose(
        new THREE.Vector3(...position),
        new THREE.Quaternion(...rotation),
        new THREE.Vector3(...scale),
      )
      expectNear(matrix.elements, mesh.parent.matrixWorld.elements, 1e-4)

      let squarest: { point: number[]; normal: number[]; cosine: number }
      for (let ray = 0; ray < 4; ray++) {
        const direction = new THREE.Vector3(random() - 0.5, random() - 0.5, random() - 0.5).normalize()
        const origin = mesh
          .localToWorld(new THREE.Vector3(random(), random(), random()).multiplyScalar(0.3))
          .addScaledVector(direction, -20)
        const [wanted] = new THREE.Raycaster(origin, direction).intersectObject(mesh)
        const hit = raycast(physics, { origin: origin.toArray(), direction: direction.toArray() })
        const cosine = hit ? -direction.dot(new THREE.Vector3(...hit.normal)) : 1
        // A ray that grazes a round shape magnifies the facets of its mesh.
        if (cosine < 0.3) continue
        expect(hit !== null).toBe(wanted !== undefined)
        if (!hit) continue
        expectNear(hit.point, wanted.point.toArray(), 0.002)
        hits++
        if (cosine > (squarest?.cosine ?? 0)) squarest = { ...hit, cosine }
      }

      // Queries are core's own, so also see that the engine has the surface there.
      if (squarest) {
        const along = (distance: number) => squarest.point.map((x, axis) => x + squarest.normal[axis] * distance)
        const ball = spawn({
          shape: sphere(0.02),
          position: along(0.03),
          body: { ccd: false, linearVelocity: squarest.normal.map((x) => -0.3 * x) },
        })
        const log = listen({ entity: ball })
        run(5)
        expect(log.events[0]?.other).toBe(entities.at(-1))
        expectNear(log.events[0].point, squarest.point, 0.03)
        removeEntity(world, ball)
      }
      removeEntity(world, entities[0])
    })
    fc.assert(property, { seed: 5, numRuns: 120 * Number(process.env.STRESS ?? 1) })
    expect(hits).toBeGreaterThan(200)
  })
})
