import type { ColliderSettings, RigidbodySettings, Shape, TransformSettings } from '@bitphys/core'
import { addComponents, observe, onRemove, removeEntity } from 'bitecs'
import { Color, InstancedMesh, Mesh, PlaneGeometry } from 'three'
import { geometryOf } from './geometry.js'
import { COLORS, type Finish, paint } from './paint.js'
import { box } from './shapes.js'
import type { Stage } from './stage.js'

/** Metres from the middle of the ground to its edge, which the fog hides. */
const GROUND_REACH = 150

export interface Prop extends TransformSettings {
  shape: Shape
  color?: number
  finish?: Finish
  parent?: number
  collider?: ColliderSettings
  /** Without it the prop is static, or part of its parent's body. */
  body?: RigidbodySettings
}

/** Adds a collider and a mesh that looks like it. */
export function addProp(stage: Stage, { shape, color, finish, parent, collider, body, ...pose }: Prop): number {
  const { Transform, Collider, Rigidbody, Parent } = stage.physics.components
  const entity = stage.spawn(Transform.with(pose), Collider.with({ shape, ...collider }))
  if (body) addComponents(stage.world, entity, Rigidbody.with(body))
  if (parent !== undefined) addComponents(stage.world, entity, Parent.with({ entity: parent }))
  show(stage, entity, shape, color, finish)
  return entity
}

/** Draws an entity as a shape. */
export function show(stage: Stage, entity: number, shape: Shape, color = COLORS.stone, finish?: Finish): Mesh {
  const mesh = new Mesh(geometryOf(shape), paint(color, finish))
  mesh.castShadow = finish !== 'glass'
  mesh.receiveShadow = true
  stage.scene.add(mesh)
  stage.view.bind(entity, mesh)
  return mesh
}

/** The picture of a floor with a one-metre grid, which reaches this many metres from the origin. */
export function createFloor(reachX: number, reachZ: number): Mesh {
  const geometry = new PlaneGeometry(2 * reachX, 2 * reachZ, 8, 8).rotateX(-Math.PI / 2)
  const positions = geometry.getAttribute('position')
  const coordinates = geometry.getAttribute('uv')
  for (let i = 0; i < positions.count; i++) coordinates.setXY(i, positions.getX(i), positions.getZ(i))
  const mesh = new Mesh(geometry, paint(COLORS.ground, 'grid'))
  mesh.receiveShadow = true
  return mesh
}

/** Adds a floor at a height of zero. */
export function addGround(stage: Stage): number {
  const { Transform, Collider } = stage.physics.components
  stage.scene.add(createFloor(GROUND_REACH, GROUND_REACH))
  const shape = box(GROUND_REACH, 1, GROUND_REACH)
  return stage.spawn(Transform.with({ position: [0, -1, 0] }), Collider.with({ shape }))
}

/**
 * Returns a function that draws an entity as the next instance of one mesh. When all instances are taken, the
 * oldest entity is removed to make room.
 */
export function createInstances(stage: Stage, shape: Shape, capacity: number): (entity: number, color: number) => void {
  const mesh = new InstancedMesh(geometryOf(shape), paint(0xffffff), capacity)
  const tint = new Color()
  mesh.setColorAt(0, tint)
  mesh.count = 0
  mesh.castShadow = true
  mesh.receiveShadow = true
  stage.scene.add(mesh)

  const entities: number[] = []
  // An entity that has been removed may have passed its id on, so its instance no longer says who to remove.
  const holders = new Map<number, number>()
  observe(stage.world, onRemove(stage.physics.components.Transform), (entity) => holders.delete(entity))
  let next = 0
  return (entity, color) => {
    if (holders.get(entities[next]) === next) removeEntity(stage.world, entities[next])
    entities[next] = entity
    holders.set(entity, next)
    stage.view.bindInstance(entity, mesh, next)
    mesh.setColorAt(next, tint.set(color))
    if (mesh.instanceColor) mesh.instanceColor.needsUpdate = true
    mesh.count = entities.length
    next = (next + 1) % capacity
  }
}
