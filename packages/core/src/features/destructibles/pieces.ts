import { hasComponent } from 'bitecs'
import {
  getChildren,
  getMassProperties,
  getMotion,
  math,
  type Physics,
  PhysicsError,
  type Vec3,
} from '../../api/index.js'

/** A child of a destructible, at the moment of the break. */
export interface Piece {
  entity: number
  colliders: number[]
  /** Kilograms. */
  mass: number
  /** Its centre of mass, in world space. */
  center: Vec3
  /** What it will fly off with, in m/s. */
  velocity: Vec3
}

/** The colliders of the body that `entity` is: its own, and those below it that belong to no other body. */
export function collidersOf(physics: Physics, entity: number, out: number[] = []): number[] {
  const { Collider, Rigidbody } = physics.components
  if (hasComponent(physics.world, entity, Collider)) out.push(entity)
  for (const child of getChildren(physics, entity)) {
    if (!hasComponent(physics.world, child, Rigidbody)) collidersOf(physics, child, out)
  }
  return out
}

/** Throws if the children of `whole` are not fit to be its pieces. */
export function readPieces(physics: Physics, whole: number, children = getChildren(physics, whole)): Piece[] {
  if (children.length === 0) {
    throw new PhysicsError('invalid-state', 'A Destructible cannot break: it has no children to be its pieces', {
      entity: whole,
    })
  }
  return children.map((entity) => {
    const colliders = collidersOf(physics, entity)
    const isDynamic =
      hasComponent(physics.world, entity, physics.components.Rigidbody) && getMotion(physics, entity) === 'dynamic'
    if (colliders.length === 0 || !isDynamic) {
      const lack = colliders.length === 0 ? 'Collider' : 'dynamic Rigidbody'
      const message = `A Destructible cannot break: its piece ${entity} has no ${lack}`
      throw new PhysicsError('no-body', message, { entity: whole, value: entity })
    }
    return readPiece(physics, entity, colliders)
  })
}

/** `entity` is a dynamic body. */
export function readPiece(physics: Physics, entity: number, colliders: number[] = []): Piece {
  const { mass, centerOfMass } = getMassProperties(physics, entity)
  return { entity, colliders, mass, center: centerOfMass, velocity: math.vec3() }
}

export function massOf(pieces: readonly Piece[]): number {
  return pieces.reduce((sum, piece) => sum + piece.mass, 0)
}

export function centerOf(pieces: readonly Piece[]): Vec3 {
  const mass = massOf(pieces)
  return pieces.reduce((sum, piece) => math.addScaled(sum, sum, piece.center, piece.mass / mass), math.vec3())
}
