import { getAllEntities, getComponent, hasComponent, Prefab } from 'bitecs'
import { listTemporaryExclusions } from '../api/contacts/temporary-exclusions.js'
import { type AnyRunningState, check, findRunningState, type Physics } from '../api/index.js'
import { storeOrigin } from '../api/origin/origin.js'
import { simulationOf } from '../api/physics.js'
import { isRecord } from '../base/checks.js'
import type { SceneCodec } from './codec.js'
import { writeTransform } from './codecs/transform.js'
import { writeContacts } from './contacts.js'
import type { ExtrasTable } from './extras.js'
import { SCENE_VERSION, type SceneData, type SceneFile, type SceneSettings } from './format.js'
import { installSceneFeature, type NodeInfoSettings } from './install.js'
import { checkData, checkRecord, type Stored, toStored, withoutDefaults } from './json.js'
import { writeState } from './state-codec.js'
import { TableWriter } from './write-tables.js'

/** What `saveScene` leaves out and adds. */
export interface SaveSceneOptions {
  /** Returns false for an entity that is to be left out, with all that is below it and the joints that hold it. */
  filter?: (entity: number) => boolean
  /** The scene's own `data`. Default: that of the loaded scenes. */
  data?: SceneData
}

const EMPTY_LISTS = {
  ...{ shapes: [], geometries: [], ragdolls: [], ignoredPairs: [], partingPairs: [] },
  ...{ outsideContacts: [], blows: [], moreData: [] },
}
const BARE_NODE = { name: '', prefab: false, components: {}, state: {}, mesh: null, data: null }

/** Gives each saved entity its node index. Roots are in order of creation, since a load keeps that order but not ids. */
export function listNodes(physics: Physics, components: readonly object[], filter: SaveSceneOptions['filter']) {
  const { world, tree, entities, slots } = simulationOf(physics)
  const nodes = new Map<number, number>()
  const visit = (slot: number): boolean => {
    const entity = slots.idOf(slot)
    if (filter && !filter(entity)) return false
    nodes.set(entity, nodes.size)
    return true
  }
  for (const entity of getAllEntities(world)) {
    const slot = physics.slotOf(entity)
    if (slot >= entities.capacity || tree.parent[slot] !== 0) continue
    const isNode = tree.firstChild[slot] !== 0 || components.some((store) => hasComponent(world, entity, store))
    if (isNode) tree.walk(slots.claim(entity), visit)
  }
  return nodes
}

function writeComponents(physics: Physics, entity: number, codecs: readonly SceneCodec[], writer: TableWriter): Stored {
  const { world, entities } = simulationOf(physics)
  // A body falls without a `Transform` too.
  const hasPose = entities.known[physics.slotOf(entity)] || hasComponent(world, entity, physics.components.Transform)
  const transform = hasPose ? writeTransform(physics, entity) : {}
  const components: [string, unknown][] = Object.keys(transform).length > 0 ? [['Transform', transform]] : []
  for (const codec of codecs) {
    const stored = hasComponent(world, entity, codec.component) ? codec.write(entity, writer) : undefined
    if (stored !== undefined) components.push([codec.name, stored])
  }
  return Object.fromEntries(components)
}

/** The running states of the components that have been written. */
function writeStates(
  entity: number,
  components: Stored,
  states: [string, AnyRunningState][],
  writer: TableWriter,
): Stored {
  const isKept = (other: number): boolean => writer.node(other) !== null
  const entries = states
    .filter(([name]) => Object.hasOwn(components, name))
    .map(
      ([name, { layout, read }]) =>
        [name, checkRecord(writeState(layout, read(entity, isKept), writer.node), name)] as const,
    )
  return Object.fromEntries(entries.filter(([, stored]) => Object.keys(stored).length > 0))
}

/** Stores the ragdoll definitions of the loads that are being saved, and returns their data. */
function writeExtras(extras: ExtrasTable, writer: TableWriter): SceneData[] {
  const loads = extras.list((entity) => writer.node(entity) !== null)
  for (const load of loads) {
    for (const { definition, name, node } of load.ragdolls) {
      writer.keepRagdoll(definition, name, node === null ? null : writer.node(extras.entityOf(load, node)))
    }
  }
  return [...new Map(loads.flatMap((load) => load.data).map((data) => [JSON.stringify(data), data])).values()]
}

function writeSettings(physics: Physics, nodes: ReadonlyMap<number, number>): SceneSettings {
  const { settings, colliders } = simulationOf(physics)
  const { gravity, tickRate, substeps, solverIterations, slicing } = settings.value
  const layers = new Set<string>()
  for (const entity of nodes.keys())
    layers.add(colliders.records.get(physics.slotOf(entity))?.values.layer ?? 'default')
  return {
    gravity: [...gravity],
    tickRate,
    substeps,
    solverIterations,
    slicing: slicing > 0 && { maxSlices: slicing },
    layers: [...layers].sort(),
  }
}

function listIgnoredPairs(physics: Physics, entities: Iterable<number>): number[][] {
  const { filter, slots } = simulationOf(physics)
  return Array.from(entities, physics.slotOf).flatMap((a) =>
    [...filter.ignored.partnersOf(a)].filter((b) => b > a).map((b) => [slots.idOf(a), slots.idOf(b)]),
  )
}

/** As sorted node indices, without the pairs of an entity that is not saved. */
function writePairs(pairs: readonly number[][], nodes: ReadonlyMap<number, number>): number[][] {
  const stored = pairs.map((pair) => pair.flatMap((entity) => nodes.get(entity) ?? []).sort((a, b) => a - b))
  return stored.filter((pair) => pair.length === 2).sort((a, b) => a[0] - b[0] || a[1] - b[1])
}

/**
 * The world as a scene, ready for `JSON.stringify`: every entity that has a `Transform` or a component with a codec.
 * Loading it and saving again gives the same text.
 */
export function saveScene(physics: Physics, options: SaveSceneOptions = {}): SceneFile {
  const { filter, data } = check.settings<SaveSceneOptions>({
    filter: check.callback<(entity: number) => boolean>,
    data: checkData,
  })(options, 'saveScene')
  const simulation = simulationOf(physics)
  const { world, tree, changes, slots } = simulation
  changes.gameHasRun = true
  changes.catchUp()
  // The game may go on writing to live fields.
  changes.gameHasRun = true
  const { api, codecs: allCodecs, extras } = installSceneFeature(physics)
  const codecs = allCodecs.inUse
  const states = codecs.flatMap(({ name, component }): [string, AnyRunningState][] => {
    const running = findRunningState(physics, component)
    return running ? [[name, running]] : []
  })
  const stores = [physics.components.Transform, api.NodeInfo, ...codecs.map((codec) => codec.component)]
  const indices = listNodes(physics, stores, filter)
  const writer = new TableWriter(indices)

  const nodes = Array.from(indices.keys(), (entity) => {
    const hasInfo = hasComponent(world, entity, api.NodeInfo)
    const info: NodeInfoSettings = hasInfo ? getComponent(world, entity, api.NodeInfo) : {}
    const { mesh } = info
    const components = writeComponents(physics, entity, codecs, writer)
    const node = {
      name: info.name ?? '',
      parent: indices.get(slots.idOf(tree.parent[slots.find(entity)])),
      prefab: hasComponent(world, entity, Prefab),
      components,
      state: writeStates(entity, components, states, writer),
      mesh: toStored(mesh?.type === 'inline' ? { ...mesh, geometry: writer.geometry(mesh.geometry) } : mesh),
      data: info.data ?? null,
    }
    const stored = withoutDefaults(node, BARE_NODE)
    // JSON would write `null` for a NaN in a live field, and the file would never open.
    checkData([components, node.state], `saveScene: the components of entity ${entity}`)
    return stored
  })

  const loadedData = writeExtras(extras, writer)
  const hasSleepers = nodes.some(({ state }) => isRecord(state) && isRecord(state.Rigidbody) && state.Rigidbody.asleep)
  // Without `contacts`, a load would look for those of its sleepers.
  const blank = hasSleepers ? EMPTY_LISTS : { ...EMPTY_LISTS, contacts: [] }
  const scene = {
    format: 'bitphys-scene',
    version: SCENE_VERSION,
    settings: writeSettings(physics, indices),
    ...storeOrigin(simulation),
    shapes: writer.shapes.entries,
    geometries: writer.geometries.entries,
    ragdolls: writer.ragdolls.entries,
    nodes,
    ignoredPairs: writePairs(listIgnoredPairs(physics, indices.keys()), indices),
    partingPairs: writePairs(listTemporaryExclusions(simulation), indices),
    ...writeContacts(simulation, indices),
    data: data === undefined ? loadedData[0] : data,
    moreData: data === undefined ? loadedData.slice(1) : [],
  }
  // The codecs write what the format describes, which their common type cannot say.
  return withoutDefaults(scene, blank) as unknown as SceneFile
}
