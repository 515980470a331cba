import type { BoxShape, CapsuleShape, Quat, SphereShape, Vec3 } from '@bitphys/core'

export const DT = 1 / 60
export const GRAVITY = -9.81
export const FRICTION = 0.5
export const DENSITY = 1000
export const ANGULAR_DAMPING = 0.05
export const STILL: Vec3 = [0, 0, 0]
export const UNTURNED: Quat = [0, 0, 0, 1]

export interface Terrain {
  type: 'mesh'
  vertices: Float32Array
  indices: Uint32Array
}

/** Bodies that share a shape share its object. */
export type ShapePlan =
  (BoxShape & { halfExtents: Vec3 }) | SphereShape | CapsuleShape | { type: 'hull'; points: Float32Array } | Terrain

export interface BodyPlan {
  shape: ShapePlan
  position: Vec3
  rotation?: Quat
  velocity?: Vec3
  /** Dynamic without it. */
  motion?: 'static' | 'kinematic'
  sensor?: boolean
}

/** Between two bodies, by their indices, which then do not collide. In world space. */
export interface JointPlan {
  type: 'point' | 'hinge'
  parent: number
  child: number
  anchor: Vec3
  axis: Vec3
  limits?: [number, number]
}

export interface KinematicTarget {
  index: number
  position: Vec3
  rotation: Quat
}

export interface Ray {
  origin: Vec3
  direction: Vec3
  reach: number
}

/** What the game does in one frame. It is worked out before the clock starts. */
export interface Input {
  replace?: { index: number; body: BodyPlan }[]
  targets?: KinematicTarget[]
  /** Cast after the step. */
  rays?: Ray[]
}

/** The figures by which two engines are held to have done the same work. */
export type Agreement = Partial<Record<'meanHeight' | 'begun' | 'ended' | 'hits' | 'hitDistance', number>>

/** What every engine builds. */
export interface Scene {
  bodies: BodyPlan[]
  joints?: JointPlan[]
  input?(frame: number): Input
  gravity: number
  /** Turns sleep on, and with it our `ccd`, as the defaults have them. */
  sleeps?: boolean
  /** Turns on the other engines' continuous collision detection too. */
  ccd?: boolean
  /** Frames before any is timed, and frames that are. */
  warmUp: number
  frames: number
  /** How far outcomes may differ: in metres for the height, and as a share for the rest. */
  agreement: Agreement
}
