import { forEachPart, loadScene, type Physics, raycast, renderTransformSystem } from '@bitphys/core'
import type { ImportWarning } from '@bitphys/importers'
import { bindScene } from '@bitphys/three-sync'
import { Box3, Matrix4, Quaternion, Sphere, Vector3 } from 'three'
import { COLORS } from '../stage/paint.js'
import { addProp } from '../stage/props.js'
import type { Overview } from '../stage/scene.js'
import { box } from '../stage/shapes.js'
import type { Stage } from '../stage/stage.js'
import type { Level } from './read-level.js'

/** Metres between the lowest collider and the floor. */
const FLOOR_GAP = 0.05
/** Metres that the floor reaches beyond the level. */
const FLOOR_MARGIN = 20
/** Metres. A floor around the largest colliders would be refused. */
const MAX_FLOOR_REACH = 1000
/** From what is looked at to the camera, in radii of that. */
const VIEW_OFFSET = new Vector3(1.3, 1.2, 2.4)
/** Metres. */
const MIN_VIEW_RADIUS = 1

export interface ShownLevel {
  warnings: ImportWarning[]
  /** Of all colliders. */
  bounds: Box3
  overview: Overview
}

function measure(physics: Physics): { all: Box3; moving: Box3; statics: Set<number> } {
  const boxes = { all: new Box3(), moving: new Box3(), statics: new Set<number>() }
  const [bounds, matrix, turn] = [new Box3(), new Matrix4(), new Quaternion()]
  renderTransformSystem(physics, 1)
  forEachPart(physics, ({ entity, geometry, position, rotation, state }) => {
    bounds.min.fromArray(geometry.bounds)
    bounds.max.fromArray(geometry.bounds, 3)
    bounds.applyMatrix4(matrix.makeRotationFromQuaternion(turn.fromArray(rotation)).setPosition(...position))
    boxes.all.union(bounds)
    if (state === 'static') boxes.statics.add(entity)
    if (state !== 'static' && state !== 'sensor') boxes.moving.union(bounds)
  })
  return boxes
}

/** The box of what can move, down to the ground on which it will land. */
function withGround(physics: Physics, moving: Box3, statics: Set<number>): Box3 {
  const origin = moving.getCenter(new Vector3()).toArray()
  const ground = raycast(physics, { origin, direction: [0, -1, 0], predicate: (entity) => statics.has(entity) })
  return ground ? moving.clone().expandByPoint(new Vector3().fromArray(ground.point)) : moving
}

function overviewOf(focus: Box3, all: Box3): Overview {
  const { center, radius } = focus.getBoundingSphere(new Sphere())
  const position = center.clone().addScaledVector(VIEW_OFFSET, Math.max(radius, MIN_VIEW_RADIUS))
  return { position: position.toArray(), target: center.toArray(), reach: 2 * all.getSize(new Vector3()).length() }
}

function addFloor(stage: Stage, level: Box3): void {
  const { x, z } = level.getCenter(new Vector3())
  const reach = Math.min(level.getSize(new Vector3()).length() / 2 + FLOOR_MARGIN, MAX_FLOOR_REACH)
  const position = [x, level.min.y - FLOOR_GAP - 1, z]
  addProp(stage, { shape: box(reach, 1, reach), position, color: COLORS.ground })
}

/** Loads and draws a level. `floor` gives one with no static collider, such as a ragdoll, something to land on. */
export function showLevel(stage: Stage, level: Level, floor: boolean): ShownLevel {
  const { physics } = stage
  const unknown: [name: string, node: number][] = []
  const loaded = loadScene(physics, level.scene, { onUnknownComponent: (name, node) => unknown.push([name, node]) })
  // The tick rate is the panel's.
  const { tickRate: _, layers: __, ...settings } = loaded.settings
  physics.configure(settings)

  const bound = bindScene(stage.view, loaded, level.looks)
  bound.object.traverse((object) => Object.assign(object, { castShadow: true, receiveShadow: true }))
  stage.scene.add(bound.object)
  const { all, moving, statics } = measure(physics)
  if (floor && statics.size === 0 && !all.isEmpty()) addFloor(stage, all)
  const whole = all.isEmpty() ? new Box3().setFromObject(bound.object) : all
  const focus = moving.isEmpty() ? whole : withGround(physics, moving, statics)

  const leftOut = unknown.map(([name, node]) => ({
    path: loaded.pathOf(loaded.entities[node]) ?? '',
    message: `the sandbox does not know the component ${name}`,
  }))
  const warnings = [...level.warnings, ...leftOut, ...bound.unmatched]
  return { warnings, bounds: all, overview: overviewOf(focus, whole) }
}
