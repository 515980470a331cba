import { installFields, installVehicles, type JointSettings, type Shape } from '@bitphys/core'
import { removeEntity } from 'bitecs'
import { Box3, Color, Group, type InstancedMesh, Matrix4, Mesh, TorusGeometry, Vector3 } from 'three'
import { expect, it } from 'vitest'
import { colliderFromObject, createDebugView, type DebugView } from '../src/index.js'
import { BALL, createScene, expectNear } from './setup.js'

/** The bounds and the colour of each outline that is drawn. */
function outlinesOf(debug: DebugView) {
  debug.update()
  return (debug.object.children as InstancedMesh[]).flatMap((mesh) =>
    Array.from({ length: mesh.count }, (_, index) => {
      const [matrix, color] = [new Matrix4(), new Color()]
      mesh.getMatrixAt(index, matrix)
      mesh.getColorAt(index, color)
      const points = mesh.geometry.getAttribute('position').clone().applyMatrix4(matrix)
      return { bounds: new Box3().setFromArray(points.array), color: color.getHex() }
    }),
  )
}

it('draws the hulls of a moving ring from colliderFromObject, which leave its hole open', async () => {
  const { frames, spawn, physics, Transform, Collider, Rigidbody } = await createScene()
  const collider = colliderFromObject(new Mesh(new TorusGeometry(1, 0.2)))
  spawn(Transform, Collider.with(collider), Rigidbody.with({ gravityScale: 0 }))
  frames()
  const outlines = outlinesOf(createDebugView(physics))
  expect(outlines.length).toBeGreaterThan(8)
  for (const { bounds } of outlines) expect(bounds.distanceToPoint(new Vector3())).toBeGreaterThan(0.5)
})

it('draws a wheel about its hub, with the travel that it has left', async () => {
  const { frames, spawn, physics, Transform, Collider, Rigidbody } = await createScene()
  const { Vehicle, Wheel } = installVehicles(physics)
  const car = spawn(Transform, Collider.with({ shape: BALL }), Rigidbody.with({ gravityScale: 0 }), Vehicle)
  const settings = Wheel.with({ radius: 0.4, width: 0.2, travel: 0.3 })
  spawn(physics.components.Parent.with({ entity: car }), Transform.with({ position: [2, 0, 1] }), settings)
  frames(3)
  const outlines = outlinesOf(createDebugView(physics)).filter(({ bounds }) => bounds.min.x > 1)
  const [tyre, travel] = [0x8892a0, 0xff9a1f].map((wanted) =>
    outlines.filter(({ color }) => color === wanted).reduce((all, { bounds }) => all.union(bounds), new Box3()),
  )
  // In the air it hangs fully dropped.
  expectNear([...tyre.min, ...tyre.max], [1.9, -0.55, 0.6, 2.1, 0.25, 1.4], 3)
  expectNear([...travel.min, ...travel.max], [2, -0.15, 1, 2, 0.15, 1], 3)
})

it('draws an arrow for each surface and field, turned with its collider', async () => {
  const { frames, spawn, physics, Transform, Collider } = await createScene()
  const { Fluid, GravityField, Wind } = installFields(physics)
  const at = (x: number) => Transform.with({ position: [x, 0, 0], rotation: [0, Math.SQRT1_2, 0, Math.SQRT1_2] })
  const sensor = Collider.with({ shape: { type: 'box', halfExtents: [1, 1, 1] }, sensor: true })
  spawn(at(0), Collider.with({ shape: BALL, oneWay: [0, 1, 0], surfaceVelocity: [4, 0, 0] }))
  spawn(at(10), sensor, Wind.with({ velocity: [0, 0, 6] }))
  spawn(at(20), sensor, GravityField.with({ strength: 10 }))
  spawn(at(30), sensor, Fluid.with({ height: () => 0.5 }))
  frames()
  const outlines = outlinesOf(createDebugView(physics))
  const [oneWay, belt, wind, gravity, waves] = [0xffffff, 0xff9a1f, 0xb8ffe0, 0xff2de1, 0x1fd5ff].map((wanted) =>
    outlines.filter(({ color }) => color === wanted).reduce((all, { bounds }) => all.union(bounds), new Box3()),
  )
  expectNear([oneWay.max.y, belt.min.z, wind.max.x, gravity.min.y, waves.min.y, waves.max.y], [1, -2, 13, -2, 1, 1.5])
})

const CORNERS = [0, 0, 0, 1, 0, 0, 0, 2, 0, 0, 0, 3]

it.each<[Shape, number[], number[]]>([
  [{ type: 'box', halfExtents: [1, 2, 3] }, [-1, -2, -3], [1, 2, 3]],
  [BALL, [-0.5, -0.5, -0.5], [0.5, 0.5, 0.5]],
  [{ type: 'capsule', radius: 1, halfHeight: 2 }, [-1, -3, -1], [1, 3, 1]],
  [{ type: 'cylinder', radius: 1, halfHeight: 2 }, [-1, -2, -1], [1, 2, 1]],
  [{ type: 'hull', points: CORNERS }, [0, 0, 0], [1, 2, 3]],
  [{ type: 'mesh', vertices: CORNERS, indices: [0, 1, 2, 0, 2, 3] }, [0, 0, 0], [1, 2, 3]],
  [{ type: 'heightfield', heights: [0, 1, 2, 3, 4, 5], columns: 3, rows: 2, cellSize: 2 }, [-2, 0, -1], [2, 5, 1]],
  [
    { type: 'compound', children: [{ shape: BALL }, { shape: BALL, position: [3, 0, 0] }] },
    [-0.5, -0.5, -0.5],
    [3.5, 0.5, 0.5],
  ],
])('draws a $type at its simulated size and place', async (shape, min, max) => {
  const { frames, spawn, physics, Transform, Collider } = await createScene()
  const pose = { position: [10, 0, 0], rotation: [0, 0, Math.SQRT1_2, Math.SQRT1_2], scale: [2, 2, 2] }
  spawn(Transform.with(pose), Collider.with({ shape }))
  frames()
  const drawn = outlinesOf(createDebugView(physics)).reduce((all, { bounds }) => all.union(bounds), new Box3())
  const matrix = new Matrix4()
    .makeRotationZ(Math.PI / 2)
    .scale(new Vector3(2, 2, 2))
    .setPosition(10, 0, 0)
  const expected = new Box3().setFromArray([...min, ...max]).applyMatrix4(matrix)
  expectNear([...drawn.min, ...drawn.max], [...expected.min, ...expected.max])
})

it('gives each state a colour of its own', async () => {
  const { frames, spawn, physics, Transform, Collider, Rigidbody } = await createScene()
  const states = [
    [Collider.with({ shape: BALL })],
    [Collider.with({ shape: BALL, sensor: true })],
    [Collider.with({ shape: BALL, enabled: false })],
    [Collider.with({ shape: BALL }), Rigidbody.with({ motion: 'kinematic' })],
    [Collider.with({ shape: BALL }), Rigidbody.with({ canSleep: false })],
    [Collider.with({ shape: BALL }), Rigidbody.with({})],
  ]
  for (const [x, components] of states.entries()) spawn(Transform.with({ position: [2 * x, 0, 0] }), ...components)
  frames(200)
  expect(new Set(outlinesOf(createDebugView(physics)).map(({ color }) => color)).size).toBe(states.length)
})

it('marks contacts and centres of mass when they are switched on', async () => {
  const { frames, spawn, physics, Transform, Collider, Rigidbody } = await createScene()
  physics.configure({ gravity: [0, -9.81, 0] })
  spawn(Transform.with({ position: [0, -1, 0] }), Collider.with({ shape: { type: 'box', halfExtents: [9, 1, 9] } }))
  spawn(
    Transform.with({ position: [2, 0.5, 0] }),
    Collider.with({ shape: BALL, center: [1, 0, 0] }),
    Rigidbody.with({}),
  )
  frames(10)
  const debug = createDebugView(physics, { colliders: false, contacts: true })
  const centers = () => outlinesOf(debug).map(({ bounds }) => bounds.getCenter(new Vector3()))
  expect(centers().map(({ x, y }) => [x, Math.abs(y)])).toEqual([[expect.closeTo(3, 2), expect.closeTo(0.15, 1)]])
  Object.assign(debug, { contacts: false, centersOfMass: true })
  expectNear(
    centers().flatMap((center) => center.toArray()),
    [3, 0.5, 0],
    1,
  )
  debug.centersOfMass = false
  expect(centers()).toEqual([])
})

it('draws a thousand sizes of box with one mesh, and frees what is gone', async () => {
  const { frames, spawn, world, physics, Transform, Collider } = await createScene(1024)
  const entities = Array.from({ length: 1000 }, (_, index) =>
    spawn(Transform.with({}), Collider.with({ shape: { type: 'box', halfExtents: [1, 1, 1 + index] } })),
  )
  frames()
  const debug = createDebugView(physics)
  const scene = new Group().add(debug.object)
  expect(new Set(outlinesOf(debug).map(({ bounds }) => bounds.max.z)).size).toBe(1000)
  expect(debug.object.children).toHaveLength(1)

  for (const entity of entities) removeEntity(world, entity)
  frames()
  expect(outlinesOf(debug)).toEqual([])
  physics.dispose()
  expect(scene.children).toEqual([])
})

it('draws the limits of joints about the frame on the other side, and only the frame of a disabled one', async () => {
  const { frames, spawn, physics, world, Transform, Rigidbody } = await createScene()
  const a = spawn(Transform.with({ position: [10, 0, 0] }), Rigidbody.with({ gravityScale: 0 }))
  const debug = createDebugView(physics, { joints: true })
  const limitsOf = (settings: JointSettings) => {
    const joint = spawn(physics.components.Joint.with({ a, ...settings }))
    frames()
    const limits = outlinesOf(debug).filter(({ color }) => color === 0xff9a1f)
    removeEntity(world, joint)
    const { min, max } = limits.reduce((all, { bounds }) => all.union(bounds), new Box3())
    return limits.length > 0 ? [...min, ...max] : []
  }
  expectNear(limitsOf({ type: 'slider', axis: [0, 0, 1], limits: [-1, 2] }), [10, 0, -1, 10, 0, 2])
  expectNear(limitsOf({ type: 'hinge', limits: [0, Math.PI / 2] }), [10, 0, 0, 10, 0.12, 0.12])
  const cone = limitsOf({ type: 'coneTwist', swingLimits: [Math.PI / 6, Math.PI / 2] })
  expectNear(cone, [10, -0.12, -0.06, 10 + 0.12 * Math.cos(Math.PI / 6), 0.12, 0.06])
  expect(limitsOf({ type: 'hinge', limits: [0, 1], enabled: false })).toEqual([])
})
