import { forEachPart, loadScene, type Physics, renderTransformSystem } from '@bitphys/core'
import type { ImportWarning } from '@bitphys/importers'
import { bindScene } from '@bitphys/three-sync'
import { Box3, Matrix4, Quaternion, Vector3 } from 'three'
import { COLORS } from '../stage/paint.js'
import { addProp } from '../stage/props.js'
import { box } from '../stage/shapes.js'
import type { Stage } from '../stage/stage.js'
import type { Level } from './read-level.js'

/** Metres between the lowest collider and the floor. */
const FLOOR_GAP = 0.05
/** Metres that the floor reaches beyond the level. */
const FLOOR_MARGIN = 20
/** Metres. A floor around the largest colliders would be refused. */
const MAX_FLOOR_REACH = 1000

export interface ShownLevel {
  warnings: ImportWarning[]
  /** Of all colliders. */
  bounds: Box3
  /** Of the colliders that can move, or of all if none can. */
  focus: Box3
}

function measure(physics: Physics): { all: Box3; moving: Box3; hasStatic: boolean } {
  const boxes = { all: new Box3(), moving: new Box3(), hasStatic: false }
  const [bounds, matrix, turn] = [new Box3(), new Matrix4(), new Quaternion()]
  renderTransformSystem(physics, 1)
  forEachPart(physics, ({ geometry, position, rotation, state }) => {
    bounds.min.fromArray(geometry.bounds)
    bounds.max.fromArray(geometry.bounds, 3)
    bounds.applyMatrix4(matrix.makeRotationFromQuaternion(turn.fromArray(rotation)).setPosition(...position))
    boxes.all.union(bounds)
    boxes.hasStatic ||= state === 'static'
    if (state !== 'static' && state !== 'sensor') boxes.moving.union(bounds)
  })
  return boxes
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
  const { all, moving, hasStatic } = measure(physics)
  if (floor && !hasStatic && !all.isEmpty()) addFloor(stage, all)

  const leftOut = unknown.map(([name, node]) => ({
    path: loaded.pathOf(loaded.entities[node]) ?? '',
    message: `the sandbox does not know the component ${name}`,
  }))
  const warnings = [...level.warnings, ...leftOut, ...bound.unmatched]
  return { warnings, bounds: all, focus: moving.isEmpty() ? all : moving }
}
