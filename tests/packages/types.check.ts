// Never run. `docs.test.ts` compiles it with the manual's samples: each line under @ts-expect-error must be refused.

import * as core from '@bitphys/core'
import { hostPhysics } from '@bitphys/core/worker'
import { joltBackend } from '@bitphys/jolt-backend'
import { type JointProps, usePhysics } from '@bitphys/react'
import { addComponent, createEntityIndex, createWorld, getComponent } from 'bitecs'
import { Euler, type Mesh, Quaternion, Vector2, Vector3 } from 'three'

type Same<A, B> = [A, B] extends [B, A] ? (0 extends 1 & A ? never : unknown) : never
/** `typeOf(value).is<T>()` compiles only if the value has just that type, and not `any`. */
declare function typeOf<Actual>(value: Actual): { is<Wanted>(this: Same<Actual, Wanted>): void }

const world = createWorld({ score: 0 })
const physics = await core.createPhysics(world, { backend: joltBackend(), gravity: new Vector3() })
const { Transform, RenderTransform, Collider, Rigidbody, Joint, ContactListener } = physics.components
const { getSettings } = core
const [a, b] = [1, 2]

// The world keeps the game's type.
typeOf(physics.world.score).is<number>()
typeOf(core.getPhysics(world)?.world.score).is<number | undefined>()
const indexed = await core.createPhysics(createWorld(createEntityIndex(), { score: 0 }), { backend: joltBackend() })
typeOf(indexed.world.score).is<number>()
export const useScore = () => typeOf(usePhysics<typeof world>().world.score).is<number>()
hostPhysics(self, { create: async () => physics, setup: (host) => typeOf(host.physics.world.score).is<number>() })
// @ts-expect-error
physics.world.lives

// Vectors and quaternions.
declare const lists: [number[], readonly number[], Float32Array, Float64Array, core.Vec3Like, ArrayLike<number>]
for (const list of lists) Transform.with({ position: list, rotation: list, scale: Array.from(list) })
Transform.with({ position: [1, 2, 3], rotation: [0, 0, 0, 1] as const, scale: [...lists[0]] })
Transform.with({ position: new Vector3(), rotation: new Quaternion(), scale: { x: 1, y: 2, z: 3 } })
Transform.with({ position: new Vector3().toArray(), rotation: new Quaternion().toArray() })
Collider.with({ shape: { type: 'hull', points: [new Vector3(), [1, 2, 3]] } })
// @ts-expect-error
Transform.with({ position: [1, 2] })
// @ts-expect-error
Transform.with({ position: [1, 2, 3, 4] })
// @ts-expect-error
Transform.with({ rotation: [0, 1, 0] })
// @ts-expect-error
Transform.with({ rotation: new Euler() })
// @ts-expect-error
Transform.with({ position: new Euler() })
// @ts-expect-error
Transform.with({ position: new Quaternion() })
// @ts-expect-error
Transform.with({ rotation: new Vector3() })
// @ts-expect-error
Transform.with({ position: new Vector2() })
// @ts-expect-error
Collider.with({ shape: { type: 'box', halfExtents: [1, 2] } })
// @ts-expect-error
core.addForce(physics, a, [1, 2])
// @ts-expect-error
core.raycast(physics, { origin: [0, 0], direction: [0, 1, 0] })
// @ts-expect-error
core.installCharacters(physics).Character.with({ move: [1, 0] })

// What a program holds as a `Shape` or a `Vec3Like` can be indexed.
declare const shape: core.Shape
if (shape.type === 'box') typeOf(shape.halfExtents[0]).is<number>()
Collider.with({ shape })

// A function gives back the `out` that it was given.
declare const mesh: Mesh
typeOf(core.getGravityOn(physics, a)).is<core.Vec3>()
typeOf(core.getGravityOn(physics, a, [0, 0, 0])[0]).is<number>()
typeOf(core.getGravityAt(physics, mesh.position, undefined, a)).is<core.Vec3>()
typeOf(core.getGravityOn(physics, a, new Vector3())).is<Vector3>()
typeOf(core.getWorldTransform(physics, a, undefined).scale).is<core.Vec3>()
typeOf(core.getJointState(physics, a).angles).is<core.Vec3>()
typeOf(core.getWorldTransform(physics, a).rotation).is<core.Quat>()
const { position, quaternion: rotation, scale } = mesh
typeOf(core.getWorldTransform(physics, a, { position, rotation, scale }).rotation).is<Quaternion>()
// @ts-expect-error
core.getWorldTransform(physics, a, mesh)
// @ts-expect-error
mesh.position.copy(core.getGravityOn(physics, a))

// Joints.
declare const anyJoint: core.JointSettings
declare const anyType: core.JointType
declare const anyMotor: core.JointMotor
Joint.with(anyJoint)
Joint.with({ ...anyJoint, type: 'fixed' })
Joint.with({ type: anyType, a, b, limits: [0, 1] })
Joint.with({ limits: [0, 1], motor: { velocity: 1 } })
Joint.with({ motor: { rotation } })
Joint.with({ type: 'hinge', a, limits: [0, 1], motor: anyMotor })
Joint.with({ type: 'distance', a, anchorB: position, spring: { stiffness: 1 } })
Joint.with({ type: 'coneTwist', a, swingLimits: [1, 1], motor: { rotation } })
Joint.with({ type: 'sixDof', a, axes: { x: { limits: [0, 1], motor: { velocity: 1 } } } })
// @ts-expect-error
Joint.with({ type: 'fixed', a, limits: [0, 1] })
// @ts-expect-error
Joint.with({ type: 'point', a, motor: {} })
// @ts-expect-error
Joint.with({ type: 'hinge', a, swingLimits: [1, 1] })
// @ts-expect-error
Joint.with({ type: 'hinge', a, motor: { rotation } })
// @ts-expect-error
Joint.with({ type: 'slider', a, anchorB: [0, 0, 0] })
// @ts-expect-error
Joint.with({ type: 'distance', a, axes: {} })
// @ts-expect-error
Joint.with({ type: 'coneTwist', a, spring: {} })
// @ts-expect-error
Joint.with({ type: 'coneTwist', a, motor: { velocity: 1 } })
// @ts-expect-error
Joint.with({ type: 'sixDof', a, friction: 1 })
export const door: JointProps = { type: anyType, limits: [0, 1] }
// @ts-expect-error
export const weld: JointProps = { type: 'fixed', limits: [0, 1] }

// `RenderTransform` is read only, and still does wherever an array is read.
Transform.positionX[a] = RenderTransform.positionX[a]
export const drawn: Float32Array = RenderTransform.positionX
// @ts-expect-error
RenderTransform.positionX[a] = 1
// @ts-expect-error
RenderTransform.scaleY[a] *= 2
// @ts-expect-error
RenderTransform.rotationW.fill(1)
// @ts-expect-error
RenderTransform.positionZ.set([1])

// Settings are read back typed, and can be given again.
const body = getSettings(physics, a, Rigidbody)
if (body) {
  typeOf(body.mass).is<number | null>()
  typeOf(body.linearVelocity).is<core.Vec3>()
  typeOf(body.centerOfMass).is<core.Vec3 | null>()
  typeOf(body.inertiaRotation).is<core.Quat>()
  addComponent(world, b, Rigidbody.with(body))
  // @ts-expect-error
  body.friction
}
// @ts-expect-error: it may have none.
body.mass
typeOf(getSettings(physics, a, Collider)?.shape).is<core.Shape | null | undefined>()
typeOf(getSettings(physics, a, RenderTransform)?.position).is<core.Vec3 | undefined>()
const joint = getSettings(physics, a, Joint)
if (joint?.type === 'coneTwist') typeOf(joint.motor?.rotation).is<core.Quat | undefined>()
Joint.with(joint)

/** The settings of an entity that has the component. */
declare function read<Settings, Optional>(
  component: core.Component<object, Settings, Optional>,
): NonNullable<core.StoredSettings<Settings, Optional>>
const { Ragdoll } = core.installRagdolls(physics)
const { Projectile } = core.installProjectiles(physics)
const { NodeInfo } = core.installScenes(physics)
typeOf(read(core.installCharacters(physics).Character).move).is<core.Vec3>()
typeOf(read(core.installVehicles(physics).Vehicle).gearRatios).is<readonly number[] | null>()
typeOf(read(core.installImpactDamage(physics).Health).current).is<number>()
typeOf(read(core.installFields(physics).Fluid).waves[0].direction).is<core.Vec3 | undefined>()
typeOf(read(Ragdoll).definition?.parts[0].shape).is<core.Shape | undefined>()
typeOf(read(Projectile).layers).is<readonly string[] | undefined>()
typeOf(read(Projectile).velocity).is<core.Vec3>()
typeOf(read(NodeInfo).name).is<string>()
typeOf(read(ContactListener).added).is<core.ContactCallbacks['added']>()
Ragdoll.with(read(Ragdoll))
NodeInfo.with(read(NodeInfo))

// A game's own component has what its `get` says.
declare const own: { fuel: number; aim?: core.Vec3Input; model: Mesh }
const Own = core.defineComponent(physics, {
  name: 'Own',
  live: {},
  check() {},
  add() {},
  set() {},
  get: () => own,
  remove() {},
})
typeOf(read(Own).fuel).is<number>()
typeOf(read(Own).aim).is<core.Vec3 | undefined>()
typeOf(read(Own).model).is<Mesh>()

// bitECS's own way still compiles.
export const settings: core.RigidbodySettings = getComponent(world, a, Rigidbody)
