// Checks all of a scene but its nodes.

import { check, type math, PhysicsError, type Shape } from '../api/index.js'
import { isList, isRecord } from '../base/checks.js'
import type { Vec3 } from '../base/math/types.js'
import type { RagdollDefinition } from '../features/ragdolls/definition.js'
import { MAX_LAYERS } from '../state/colliders/layers.js'
import { checkSettings } from '../tick/options.js'
import type { SceneReader } from './codec.js'
import { readDefinition } from './codecs/ragdoll.js'
import type { StoredContacts } from './contacts.js'
import { SCENE_LIMITS, SCENE_VERSION, type SceneData, type SceneGeometry, type SceneSettings } from './format.js'
import { checkData, checkRecord, checkText, indexBelow, listUpTo } from './json.js'
import { checkGeometry } from './meshes.js'

export interface ReadRagdoll {
  name: string
  node: number | null
  definition: RagdollDefinition
}

export interface SceneTables {
  settings: SceneSettings
  nodes: readonly unknown[]
  ragdolls: ReadRagdoll[]
  ignoredPairs: number[][]
  partingPairs: number[][]
  contacts: StoredContacts
  data: SceneData
  moreData: SceneData[]
  reader: SceneReader
  geometryOf: check.Check<SceneGeometry>
}

/** Before anything else, since a later version may have any keys. */
function checkVersion(value: unknown): void {
  if (typeof value === 'string') check.refuse('scene', 'an object, such as JSON.parse gives', value)
  const { format, version } = checkRecord(value, 'scene')
  if (format !== 'bitphys-scene') check.refuse('scene.format', "'bitphys-scene'", format)
  if (check.wholeNumber(1, 1e9)(version, 'scene.version') <= SCENE_VERSION) return
  const message = `scene.version is ${version}, but this bitphys reads up to version ${SCENE_VERSION}: update @bitphys/core`
  throw new PhysicsError('invalid-value', message, { field: 'scene.version', value: version })
}

const checkWorldSettings: check.Check<SceneSettings> = (value, field) => {
  const { layers, ...rest } = checkRecord(value, field)
  const { slicing, ...settings } = checkSettings(rest, field)
  const names = (list: unknown, where: string) => check.listOf(check.name)(listUpTo(MAX_LAYERS)(list, where), where)
  return {
    ...settings,
    ...(slicing !== undefined && { slicing: slicing > 0 && { maxSlices: slicing } }),
    ...(layers !== undefined && { layers: names(layers, `${field}.layers`) }),
  }
}

/** Looks things up in `list` as it is at the time, so that a list that is being filled gives only earlier entries. */
function entryOf<T>(list: readonly T[], things: string): check.Check<T> {
  return (value, field) => list[indexBelow(list.length, things)(value, field)]
}

function readShapes(stored: readonly unknown[]): Shape[] {
  const shapes: Shape[] = []
  const earlierShape = entryOf(shapes, 'an earlier shape')
  const readChild: check.Check<unknown> = (value, field) => {
    const child = checkRecord(value, field)
    return { ...child, shape: earlierShape(child.shape, `${field}.shape`) }
  }
  for (const [index, shape] of stored.entries()) {
    const field = `scene.shapes[${index}]`
    const isCompound = isRecord(shape) && shape.type === 'compound'
    const whole = isCompound
      ? { ...shape, children: check.listOf(readChild)(shape.children, `${field}.children`) }
      : shape
    shapes.push(check.shape(whole, field))
  }
  return shapes
}

/** It says where a scene goes, so it is read before the rest. */
export function readOrigin(value: unknown): Vec3 {
  checkVersion(value)
  const { origin = [0, 0, 0] } = checkRecord(value, 'scene')
  return check.vector(origin, 'scene.origin')
}

export function readTables(value: unknown, pose: math.Pose): SceneTables {
  checkVersion(value)
  const entries = listUpTo(SCENE_LIMITS.entries)
  // A save must always open, and has as many contacts as its world had.
  const anyList = listUpTo(Number.POSITIVE_INFINITY)
  const file = check.settings({
    $schema: checkText,
    format: checkText,
    version: check.finite,
    settings: checkWorldSettings,
    origin: check.vector,
    shapes: entries,
    geometries: entries,
    ragdolls: entries,
    nodes: listUpTo(SCENE_LIMITS.nodes),
    ignoredPairs: entries,
    partingPairs: entries,
    contacts: anyList,
    outsideContacts: entries,
    blows: entries,
    data: checkData,
    moreData: check.listOf(checkData),
  })(value, 'scene')
  const nodes = check.required(file.nodes, 'scene.nodes')
  const node = indexBelow(nodes.length, 'a node')
  const shape = entryOf(readShapes(file.shapes ?? []), 'a shape')

  const readRagdoll: check.Check<ReadRagdoll> = (stored, field) => {
    const { name = '', node: root, ...definition } = checkRecord(stored, field)
    return {
      name: checkText(name, `${field}.name`),
      node: root === undefined ? null : node(root, `${field}.node`),
      definition: readDefinition(definition, field, shape),
    }
  }
  const readPair: check.Check<number[]> = (stored, field) =>
    isList(stored) && stored.length === 2 && stored[0] !== stored[1]
      ? check.listOf(node)(stored, field)
      : check.refuse(field, 'the indices of two different nodes', stored)

  const ragdolls = check.listOf(readRagdoll)(file.ragdolls ?? [], 'scene.ragdolls')
  const definitions = ragdolls.map(({ definition }) => definition)
  return {
    settings: file.settings ?? {},
    nodes,
    ragdolls,
    ignoredPairs: check.listOf(readPair)(file.ignoredPairs ?? [], 'scene.ignoredPairs'),
    partingPairs: check.listOf(readPair)(file.partingPairs ?? [], 'scene.partingPairs'),
    contacts: { contacts: file.contacts, outsideContacts: file.outsideContacts, blows: file.blows },
    data: file.data ?? null,
    moreData: file.moreData ?? [],
    reader: { pose, node, shape, ragdoll: entryOf(definitions, 'a ragdoll') },
    geometryOf: entryOf(check.listOf(checkGeometry)(file.geometries ?? [], 'scene.geometries'), 'a geometry'),
  }
}
