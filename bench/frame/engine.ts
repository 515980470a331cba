import type { Quat, Vec3 } from '@bitphys/core'
import { Matrix4, Quaternion, Vector3 } from 'three'
import { type BodyPlan, type JointPlan, type KinematicTarget, type Ray, type Scene, UNTURNED } from './scene.js'

export interface Pose {
  position: Vec3
  rotation: Quat
}

export interface Hit {
  /** Of the body. */
  index: number
  distance: number
  normalY: number
}

/** One way of running a scene. Bodies go by their index in it. */
export interface Engine {
  add(body: BodyPlan, index: number): void
  remove(index: number): void
  join(joint: JointPlan): void
  move(target: KinematicTarget): void
  /** Whether the ray hits. If so, it fills `hit` with the closest. */
  cast(ray: Ray, hit: Hit): boolean
  /** Called once the scene is built. */
  prepare?(): void
  /** The step, the contact reports, and the matrices of what is awake. */
  step(): void
  /** Not timed. */
  pose(index: number): Pose
  /** One instance matrix for each body. A bare engine has none, and reports no contacts. */
  matrices?: ArrayLike<number>
}

/** How many contacts have begun and ended. */
export interface Heard {
  begun: number
  ended: number
}

export type WasmName = 'ammo' | 'havok' | 'physx'

export interface Host {
  heard: Heard
  readWasm(name: WasmName): Promise<ArrayBuffer>
}

export type CreateEngine = (scene: Scene, host: Host) => Promise<Engine>

/** `make`, called once for each key. */
export function memoize<Key, Value>(make: (key: Key) => Value): (key: Key) => Value {
  const made = new Map<Key, Value>()
  return (key) => {
    const value = made.get(key) ?? make(key)
    made.set(key, value)
    return value
  }
}

/** Instance matrices as a hand-written integration sets them. */
export class Drawing {
  readonly position = new Vector3()
  readonly rotation = new Quaternion()
  readonly matrices: Float32Array
  private readonly scale = new Vector3(1, 1, 1)
  private readonly matrix = new Matrix4()

  constructor(scene: Scene) {
    this.matrices = new Float32Array(scene.bodies.length * 16)
  }

  write(index: number): void {
    this.matrix.compose(this.position, this.rotation, this.scale).toArray(this.matrices, index * 16)
  }
}

export interface JointFrame {
  position: Vector3
  /** Its X is the hinge's axis. */
  rotation: Quaternion
  axis: Vec3
  normal: Vec3
}

/** A joint's frame in the space of a body. */
export function jointFrame(joint: JointPlan, body: Pick<BodyPlan, 'position' | 'rotation'>): JointFrame {
  const inverse = new Quaternion(...(body.rotation ?? UNTURNED)).invert()
  const position = new Vector3(...joint.anchor).sub(new Vector3(...body.position)).applyQuaternion(inverse)
  const x = new Vector3(1, 0, 0)
  const rotation = inverse.multiply(new Quaternion().setFromUnitVectors(x, new Vector3(...joint.axis)))
  const normal = new Vector3(0, 1, 0).applyQuaternion(rotation).toArray()
  return { position, rotation, axis: x.applyQuaternion(rotation).toArray(), normal }
}

/** The frames in the parent and in the child. */
export function jointFrames(joint: JointPlan, scene: Scene): JointFrame[] {
  return [joint.parent, joint.child].map((index) => jointFrame(joint, scene.bodies[index]))
}

export function poseOf(
  { x, y, z }: Record<'x' | 'y' | 'z', number>,
  turn: Record<'x' | 'y' | 'z' | 'w', number>,
): Pose {
  return { position: [x, y, z], rotation: [turn.x, turn.y, turn.z, turn.w] }
}
