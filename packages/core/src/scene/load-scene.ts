import { addComponent, addEntity, addPrefab, entityExists, getAllEntities, removeEntity } from 'bitecs'
import { checkTransform } from '../api/components/transform.js'
import { POSE_CHECKS } from '../api/hierarchy/operations.js'
import {
  check,
  ignoreCollision,
  ignoreUntilParted,
  math,
  type Physics,
  PhysicsError,
  type WorldPose,
} from '../api/index.js'
import { keepExactPosition } from '../api/origin/exact-position.js'
import { isZero, locateOrigin, originOf } from '../api/origin/origin.js'
import { setOrigin } from '../api/origin/shift-origin.js'
import { simulationOf } from '../api/physics.js'
import type { Vec3 } from '../base/math/types.js'
import type { RagdollDefinition } from '../features/ragdolls/definition.js'
import type { Simulation } from '../tick/simulation.js'
import { readContacts } from './contacts.js'
import type { SceneData, SceneFile, SceneNode, SceneSettings } from './format.js'
import { installSceneFeature } from './install.js'
import { checkText } from './json.js'
import { NodePathIndex } from './paths.js'
import { atNode, type LoadPlan, readNodes } from './read-nodes.js'
import { readOrigin, readTables, type SceneTables } from './read-tables.js'
import { contextOf, Resumption } from './resume.js'

/** `position` and `rotation` say where the scene's origin is put. By default that is where it was, whatever has been shifted. */
export interface LoadSceneOptions extends WorldPose {
  /** Also makes the scene's gravity and other world settings those of `physics`, and without a `position` its origin. Default false. */
  applySettings?: boolean
  /** Called for each node, parents first, once all have their components. If it throws, nothing stays loaded. */
  onNode?: (entity: number, node: SceneNode, index: number) => void
  /** Called for a component that has no codec, which is then left out. Without this, the scene is refused. */
  onUnknownComponent?: (name: string, index: number) => void
}

/** A ragdoll definition that a scene carries. */
export interface LoadedRagdoll {
  name: string
  /** The entity of the node that it was made for, if the scene says. */
  entity: number | null
  definition: RagdollDefinition
}

/** One load of a scene. It says what was made, and does not follow what the game then moves, renames or removes. */
export interface LoadedScene {
  /** The object that was loaded. */
  readonly scene: SceneFile
  /** The entity of each node, by index. */
  readonly entities: readonly number[]
  /** The entities that were given no parent. */
  readonly roots: readonly number[]
  /** Where the scene's origin was put. */
  readonly pose: Readonly<math.Pose>
  readonly settings: SceneSettings
  readonly ragdolls: readonly LoadedRagdoll[]
  /** The scene's own `data`, or `null`. */
  readonly data: SceneData
  /** The first entity of that name. */
  find(name: string): number | undefined
  /** Every entity of that name, in the order of the file. */
  findAll(name: string): number[]
  /**
   * The entity at a path such as `'House/Door'`. In a name, `/`, `[` and `\` have a `\` before them. The second sibling of
   * one name is `'House/Door[1]'`.
   */
  findPath(path: string): number | undefined
  /** The path by which `findPath` finds an entity of this load. */
  pathOf(entity: number): string | undefined
  /** Removes those of its entities that are left, with all that is below them now. Calling it again does nothing. */
  unload(): void
}

function assertRoom(physics: Physics, count: number): void {
  const needed = getAllEntities(physics.world).length + count
  if (needed <= physics.maxEntities) return
  const room = `maxEntities is ${physics.maxEntities}: raise it in createPhysics to at least ${needed}`
  throw new PhysicsError('limit-exceeded', `The scene has ${count} nodes, but ${room}`, { field: 'maxEntities' })
}

/** Checks all that can be checked without entities. */
function read(
  physics: Physics,
  scene: unknown,
  pose: math.Pose,
  options: LoadSceneOptions,
): SceneTables & { plan: LoadPlan } {
  const tables = readTables(scene, pose)
  assertRoom(physics, tables.nodes.length)
  const plan = readNodes(physics, tables, options.onUnknownComponent)
  readContacts(tables.contacts, contextOf(tables.reader))
  return { ...tables, plan }
}

/** The entities of one load. An id that has since passed to another owner is no longer one of them. */
class LoadedEntities {
  readonly entities: number[] = []
  readonly generations: number[] = []

  constructor(private readonly physics: Physics) {}

  add({ nodes, loaders }: LoadPlan): void {
    const { physics, entities } = this
    const { world, components } = physics
    const known = simulationOf(physics).entities
    let node = 0
    try {
      for (; node < nodes.length; node++) {
        const { parent, prefab, loadTransform, info } = nodes[node]
        const entity = prefab ? addPrefab(world) : addEntity(world)
        entities.push(entity)
        this.generations.push(known.generation[physics.slotOf(entity)])
        if (parent >= 0) addComponent(world, entity, components.Parent.with({ entity: entities[parent] }))
        loadTransform?.(entity, entities)
        if (info) addComponent(world, entity, info)
      }
      for (const loader of loaders) {
        node = loader.node
        loader.load(entities[node], entities)
      }
    } catch (thrown) {
      throw atNode(thrown, nodes, node)
    }
  }

  /** Returns the function that removes those that are left. It does not remember a call, so it works after a restore. */
  createRemover(): () => void {
    const { entities, generations } = this
    const { world, status, entities: known } = simulationOf(this.physics)
    const { slotOf } = this.physics
    // An observer of the removal may call it again.
    let isRemoving = false
    return () => {
      if (status.isDisposed || isRemoving) return
      isRemoving = true
      try {
        for (let node = generations.length - 1; node >= 0; node--) {
          const entity = entities[node]
          if (known.generation[slotOf(entity)] === generations[node] && entityExists(world, entity))
            removeEntity(world, entity)
        }
      } finally {
        isRemoving = false
      }
    }
  }
}

/** For a scene that was saved at another origin, which may be far from this one. */
function placeRootsExactly(simulation: Simulation, file: SceneFile, entities: readonly number[], origin: Vec3): void {
  for (const [node, { parent, components }] of file.nodes.entries()) {
    if (parent !== undefined) continue
    const { position = math.vec3() } = checkTransform(components?.Transform ?? {}, 'Transform')
    const exact = math.add(position, position.map(Math.fround), origin)
    keepExactPosition(simulation, simulation.slots.find(entities[node]), exact)
  }
}

function createLookups(plan: LoadPlan['nodes'], entities: readonly number[]) {
  let paths: NodePathIndex | undefined
  let indices: Map<number, number> | undefined
  // Many games look nothing up, so the index is made when first asked for.
  const index = (): NodePathIndex => {
    paths ??= new NodePathIndex(names)
    return paths
  }
  const names = plan.map(({ name, parent }) => ({ name, parent }))
  const entityOf = (node: number | undefined) => (node === undefined ? undefined : entities[node])
  return {
    find: (name: string) => entityOf(index().named(name)[0]),
    findAll: (name: string) => Array.from(index().named(name), (node) => entities[node]),
    findPath: (path: string) => entityOf(index().at(checkText(path, 'findPath: path'))),
    pathOf(entity: number) {
      indices ??= new Map(entities.map((member, node) => [member, node]))
      const node = indices.get(entity)
      return node === undefined ? undefined : index().of(node)
    },
  }
}

/**
 * Adds the entities of a scene, given as parsed JSON: all of them, or none and an error that names the node. It installs
 * the features that the scene uses.
 */
export function loadScene(physics: Physics, scene: unknown, options: LoadSceneOptions = {}): LoadedScene {
  const given = check.settings<LoadSceneOptions & math.Pose>({
    ...POSE_CHECKS,
    applySettings: check.boolean,
    onNode: check.callback<NonNullable<LoadSceneOptions['onNode']>>,
    onUnknownComponent: check.callback<NonNullable<LoadSceneOptions['onUnknownComponent']>>,
  })(options, 'loadScene')
  const simulation = simulationOf(physics)
  const origin = readOrigin(scene)
  const takesOrigin = given.applySettings && !given.position
  const position = given.position ?? (takesOrigin ? math.vec3() : locateOrigin(simulation, origin))
  const pose = { position, rotation: given.rotation ?? math.quat() }
  const { plan, settings, ragdolls, data, ...tables } = read(physics, scene, pose, given)
  // `read` has checked all that the type says.
  const file = scene as SceneFile

  const loaded = new LoadedEntities(physics)
  const { entities, generations } = loaded
  const remove = loaded.createRemover()
  const resumption = new Resumption(physics, tables.reader, plan.nodes, entities)
  const oldOrigin = originOf(simulation)
  if (takesOrigin) setOrigin(physics, origin)
  try {
    loaded.add(plan)
    if (!given.position && !given.rotation && !isZero(position)) placeRootsExactly(simulation, file, entities, position)
    for (const [a, b] of tables.ignoredPairs) ignoreCollision(physics, entities[a], entities[b])
    for (const [a, b] of tables.partingPairs) ignoreUntilParted(physics, entities[a], entities[b])
    resumption.run(plan.states, tables.contacts, (thrown, node) => atNode(thrown, plan.nodes, node))
    if (given.onNode) for (const [node, entity] of entities.entries()) given.onNode(entity, file.nodes[node], node)
  } catch (thrown) {
    remove()
    if (takesOrigin && !simulation.status.isDisposed) setOrigin(physics, oldOrigin)
    throw thrown
  }
  const { layers: _, ...configuration } = settings
  resumption.settle(settings, given.applySettings ? configuration : {})
  const extras = { data: data === null ? tables.moreData : [data, ...tables.moreData], ragdolls, entities, generations }
  const extrasTable = installSceneFeature(physics).extras
  extrasTable.add(extras)

  return {
    scene: file,
    entities,
    roots: entities.filter((_, node) => plan.nodes[node].parent < 0),
    pose,
    settings,
    ragdolls: ragdolls.map(({ node, ...ragdoll }) => ({ ...ragdoll, entity: node === null ? null : entities[node] })),
    data,
    ...createLookups(plan.nodes, entities),
    unload() {
      extrasTable.remove(extras)
      remove()
    },
  }
}
