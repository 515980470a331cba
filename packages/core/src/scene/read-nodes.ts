import { check, math, type Physics, PhysicsError, type Setter } from '../api/index.js'
import { show } from '../base/checks.js'
import { messageOf } from '../base/errors.js'
import { samePose } from '../base/math/pose.js'
import type { ComponentLoader } from './codec.js'
import { readTransform } from './codecs/transform.js'
import { SCENE_LIMITS } from './format.js'
import { checkNodeName, installSceneFeature } from './install.js'
import { checkData, checkRecord, indexBelow, refuseExcess, type Stored } from './json.js'
import { checkMeshWith } from './meshes.js'
import { describeNode, type NamedNode } from './paths.js'
import type { SceneTables } from './read-tables.js'
import { checkNodeState, type NodeState } from './resume.js'

/** A node that has been checked. */
export interface NodePlan extends NamedNode {
  depth: number
  prefab: boolean
  loadTransform?: ComponentLoader
  info?: Setter
}

export interface LoadPlan {
  nodes: NodePlan[]
  /** Each component's loaders, in the order in which they must run. */
  loaders: { node: number; load: ComponentLoader }[]
  states: NodeState[]
}

/** The same error, naming the node. */
export function atNode(thrown: unknown, nodes: readonly NamedNode[], node: number): PhysicsError {
  const where = `scene.nodes[${node}]`
  // The entity is of no use to the reader: it is about to be removed.
  const message = `${describeNode(nodes, node)}: ${messageOf(thrown).replace(/ \(entity -?\d+\)$/, '')}`
  if (!(thrown instanceof PhysicsError)) return new PhysicsError('callback-failed', message, { cause: thrown })
  const field = thrown.field ? `${where}.${thrown.field.replace(/^node\./, '')}` : where
  return new PhysicsError(thrown.code, message, { field, value: thrown.value })
}

/** Checks every node, and makes no entity. */
export function readNodes(
  physics: Physics,
  { nodes: stored, reader, geometryOf }: SceneTables,
  onUnknown: ((name: string, node: number) => void) | undefined,
): LoadPlan {
  const { api, codecs } = installSceneFeature(physics)
  const nodes: NodePlan[] = []
  const loaders = new Map<string, LoadPlan['loaders']>(codecs.names.map((name) => [name, []]))
  const states: NodeState[] = []
  const pose = samePose(reader.pose, math.createPose()) ? undefined : reader.pose
  const checkMesh = checkMeshWith(geometryOf)
  const later: check.Check<unknown> = (value) => value
  const checkNode = check.settings({
    name: checkNodeName,
    parent: (value, field) => indexBelow(nodes.length, 'an earlier node')(value, field),
    prefab: check.boolean,
    components: checkRecord,
    state: checkRecord,
    mesh: later,
    data: later,
  })

  function readComponents(components: Stored, node: number): void {
    for (const [name, settings] of Object.entries(components)) {
      if (name === 'Transform' || settings === undefined) continue
      const codec = codecs.find(name)
      if (codec) loaders.get(name)?.push({ node, load: codec.read(settings, reader) })
      else if (onUnknown) onUnknown(name, node)
      else {
        const known = ['Transform', ...codecs.names].join(', ')
        const message = `there is no component ${show(name)}: give it a codec with addCodec, or use one of ${known}`
        throw new PhysicsError('unknown-setting', message, { field: `components.${name}` })
      }
    }
  }

  function readStates(state: Stored, components: Stored, node: number): void {
    for (const [name, value] of Object.entries(state)) {
      const hasComponent = name !== 'Transform' && Object.hasOwn(components, name) && components[name] !== undefined
      const codec = hasComponent ? codecs.find(name) : undefined
      // The state of an unknown component is left out with it.
      if (value === undefined || (hasComponent && !codec)) continue
      states.push(checkNodeState(physics, { node, name, stored: value }, codec, reader))
    }
  }

  function readNode(node: number): void {
    const {
      name = '',
      parent = -1,
      prefab = false,
      components = {},
      state = {},
      mesh,
      data,
    } = checkNode(stored[node], 'node')
    const plan: NodePlan = { name, parent, prefab, depth: parent < 0 ? 1 : nodes[parent].depth + 1 }
    nodes.push(plan)
    if (plan.depth > SCENE_LIMITS.depth) refuseExcess('the hierarchy', plan.depth, SCENE_LIMITS.depth, 'levels')
    const { Transform = {} } = components
    plan.loadTransform = readTransform(physics, Transform, parent < 0 ? pose : undefined)
    if (name !== '' || mesh !== undefined || data !== undefined) {
      const info = { name, mesh: mesh === undefined ? null : checkMesh(mesh, 'mesh') }
      plan.info = api.NodeInfo.with({ ...info, data: data === undefined ? null : checkData(data, 'data') })
    }
    readComponents(components, node)
    readStates(state, components, node)
  }

  for (let node = 0; node < stored.length; node++) {
    try {
      readNode(node)
    } catch (thrown) {
      throw atNode(thrown, nodes, node)
    }
  }
  return { nodes, loaders: [...loaders.values()].flat(), states }
}
