import { installScenes, type Shape } from '@bitphys/core'
import { getComponent, hasComponent, observe, onAdd } from 'bitecs'
import { type BufferGeometry, Group, Mesh } from 'three'
import { geometryOf } from '../stage/geometry.js'
import { COLORS, paint } from '../stage/paint.js'
import { createFloor } from '../stage/props.js'
import type { Stage } from '../stage/stage.js'
import { ARENA } from './game.js'

/** By the name in an entity's `NodeInfo`. What has none here is not drawn. */
const LOOKS: Record<string, number | undefined> = {
  crate: COLORS.yellow,
  panel: COLORS.red,
  brick: COLORS.red,
  ball: COLORS.white,
  'player 1': COLORS.orange,
  'player 2': COLORS.teal,
}

/** Gives meshes to entities, however they come: by a spawn, a state or a restore. Returns what to call on each frame. */
export function showWorld({ physics, world, view, scene }: Stage): () => void {
  const { Collider } = physics.components
  const { NodeInfo } = installScenes(physics)
  const group = new Group()
  const geometries = new Map<string, BufferGeometry>()
  const arrivals = new Set<number>()
  scene.add(group, createFloor(ARENA.x, ARENA.z))
  observe(world, onAdd(NodeInfo), (entity: number) => arrivals.add(entity))

  function addMesh(entity: number): void {
    const { name } = getComponent(world, entity, NodeInfo)
    const color = LOOKS[name]
    if (color === undefined) return
    const { shape, center }: { shape: Shape; center: [number, number, number] } = getComponent(world, entity, Collider)
    const geometry = geometries.get(name) ?? geometryOf({ ...shape }).translate(...center)
    geometries.set(name, geometry)
    const mesh = Object.assign(new Mesh(geometry, paint(color)), { name, castShadow: true, receiveShadow: true })
    mesh.userData.entity = entity
    group.add(mesh)
    view.bind(entity, mesh)
  }

  return () => {
    // A restore brings back the mesh that an entity had.
    for (const mesh of group.children) arrivals.delete(mesh.userData.entity)
    for (const entity of arrivals) if (hasComponent(world, entity, NodeInfo)) addMesh(entity)
    arrivals.clear()
    // A panel hands over to its bricks.
    for (const mesh of group.children) mesh.visible = Collider.enabled[mesh.userData.entity] === 1
    view.update()
  }
}
