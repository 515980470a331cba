import {
  type ColliderSettings,
  check,
  type DestructibleSettings,
  getMassProperties,
  getMotion,
  installDestructibles,
  type Physics,
  PhysicsError,
  type RigidbodySettings,
  setParent,
} from '@bitphys/core'
import { addComponent, addComponents, addEntity, hasComponent, removeEntity } from 'bitecs'
import type { Object3D } from 'three'
import { checkEntity, checkObject } from '../checks.js'
import { type ColliderKind, colliderFromObject } from '../colliders/collider-from-object.js'
import { internalsOfView, type ThreeSync } from '../sync/three-sync.js'
import { batchPieces } from './batch-pieces.js'
import { posedObjectOf } from './posed-object.js'
import { revealOnBreak } from './reveal.js'

/** What `destructibleFromObject` takes. */
export interface DestructibleOptions {
  /** What is drawn until the break. Without it the pieces are drawn all along. It may be a child of the group. */
  whole?: Object3D
  destructible?: DestructibleSettings
  /** For the whole and the pieces. Only the whole takes `sensor`, `shape`, `center` and `rotation`. */
  collider?: ColliderSettings
  /** Makes the whole a body. Its `mass` is shared out among the pieces; without one it weighs what they do. */
  body?: RigidbodySettings
  /** For each piece. */
  pieceBody?: RigidbodySettings
  /** The shape of each piece. Default `'hull'`. */
  pieceKind?: ColliderKind
  /** Draws the pieces by a `BatchedMesh` for each material, in place of their objects. Default: if it has a `radius`. */
  batch?: boolean
  /** An entity to be the whole instead of a new one, such as a piece of another. It keeps its collider and its mass. */
  entity?: number
}

/** The entities of a destructible. */
export interface BuiltDestructible {
  entity: number
  pieces: number[]
  /** What each piece is drawn by. For a batched one it is a stand-in outside the scene, with its pose and `visible`. */
  objects: Object3D[]
}

const NAME = 'destructibleFromObject'

function checkOptions(physics: Physics, group: Object3D, options: DestructibleOptions): void {
  const checkedLater = <Value>(value: Value): Value => value
  const keys = ['whole', 'destructible', 'collider', 'body', 'pieceBody', 'pieceKind', 'batch', 'entity']
  check.settings(Object.fromEntries(keys.map((key) => [key, checkedLater])))(options, NAME)
  checkObject(group, `${NAME}.group`)
  const { whole, entity, batch } = options
  if (batch !== undefined) check.boolean(batch, `${NAME}.batch`)
  if (entity !== undefined) checkEntity(physics, entity, `${NAME}.entity`)
  if (whole === undefined) return
  checkObject(whole, `${NAME}.whole`)
  for (let above: Object3D | null = group; above; above = above.parent) {
    if (above === whole) check.refuse(`${NAME}.whole`, 'an object that does not hold the pieces', whole.name)
  }
}

function hasMesh(object: Object3D): boolean {
  return 'isMesh' in object || object.children.some(hasMesh)
}

/** Gives the whole and its pieces the same mass, or a break would change the energy. */
function matchMasses(physics: Physics, entity: number, pieces: readonly number[], keepsMass: boolean): void {
  const { Rigidbody } = physics.components
  const masses = pieces.map((piece) => getMassProperties(physics, piece).mass)
  const total = masses.reduce((sum, mass) => sum + mass, 0)
  if (!keepsMass) {
    addComponent(physics.world, entity, Rigidbody.with({ mass: total }))
    return
  }
  const factor = getMassProperties(physics, entity).mass / total
  for (const [index, piece] of pieces.entries()) {
    addComponent(physics.world, piece, Rigidbody.with({ mass: masses[index] * factor }))
  }
}

/**
 * Makes a destructible from pre-cut meshes, where they stand in the scene: each child of `group` that holds a mesh is a
 * piece. The whole's collider fits `whole`, or else is the hull of the pieces. The objects are bound to the new entities.
 */
export function destructibleFromObject(
  view: ThreeSync,
  group: Object3D,
  options: DestructibleOptions = {},
): BuiltDestructible {
  const internals = internalsOfView(view, `${NAME}.view`)
  const { physics } = internals
  checkOptions(physics, group, options)
  const { world } = physics
  const { Transform, Collider, Rigidbody } = physics.components
  const { Destructible } = installDestructibles(physics)
  const children = group.children.filter((child) => child !== options.whole && hasMesh(child))
  if (children.length === 0) {
    const message = `${NAME}: the group '${group.name}' has no children with meshes to be its pieces`
    throw new PhysicsError('invalid-value', message, { field: `${NAME}.group`, value: group })
  }

  // Setters check their settings, so whatever is wrong is found before there are any entities.
  const { sensor: _sensor, shape, center: _center, rotation: _rotation, ...material } = options.collider ?? {}
  const outline = posedObjectOf(options.whole ?? group)
  const isNew = options.entity === undefined
  const wholeSetters = [
    Destructible.with(options.destructible),
    ...(options.body ? [Rigidbody.with(options.body)] : []),
  ]
  if (isNew) wholeSetters.push(Transform.with(outline.pose))
  if (options.entity === undefined || !hasComponent(world, options.entity, Collider)) {
    const fitted = shape ? {} : colliderFromObject(outline.object, options.whole ? 'auto' : 'hull')
    wholeSetters.push(Collider.with({ ...fitted, ...options.collider }))
  }
  const posed = children.map(posedObjectOf)
  const pieceSetters = posed.map(({ object, pose }) => [
    Transform.with(pose),
    Collider.with({ ...colliderFromObject(object, options.pieceKind ?? 'hull'), ...material, enabled: false }),
    Rigidbody.with(options.pieceBody),
  ])

  const entity = options.entity ?? addEntity(world)
  const pieces: number[] = []
  try {
    addComponents(world, entity, ...wholeSetters)
    for (const setters of pieceSetters) {
      const piece = addEntity(world)
      pieces.push(piece)
      addComponents(world, piece, ...setters)
      setParent(physics, piece, entity)
    }
    if (hasComponent(world, entity, Rigidbody) && getMotion(physics, entity) === 'dynamic') {
      matchMasses(physics, entity, pieces, !isNew || typeof options.body?.mass === 'number')
    }
  } catch (thrown) {
    for (const made of isNew ? [...pieces, entity] : pieces) removeEntity(world, made)
    throw thrown
  }

  const own = posed.map(({ object }) => object)
  const batched = (options.batch ?? options.destructible?.radius) ? batchPieces(internals, group, pieces, own) : []
  const objects = own.map((object, index) => batched[index] ?? object)
  for (const [index, piece] of pieces.entries()) if (!batched[index]) view.bind(piece, objects[index])
  if (options.whole) {
    view.bind(entity, outline.object)
    revealOnBreak(physics, entity, outline.object, pieces, objects)
  }
  return { entity, pieces, objects }
}
