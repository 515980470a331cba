import { check, math } from '@bitphys/core'
import { ImportError } from '../../errors.js'
import { checkLimit } from '../../limits.js'
import type { GltfFile } from './container.js'
import { type Fields, indexInto, text } from './fields.js'
import { poseOfMatrix } from './matrices.js'

export interface GltfNode {
  /** In the file's `nodes`. */
  readonly index: number
  readonly fields: Fields
  readonly name: string
  readonly local: math.ScaledPose
  parent: GltfNode | undefined
  readonly children: GltfNode[]
}

export interface NodeTree {
  /** In the file's order. */
  readonly all: GltfNode[]
  readonly scenes: Fields[]
  /** The chosen scene. A file may have none, and then all of its nodes count. */
  readonly scene: Fields | undefined
  /** The chosen scene's nodes, depth first. */
  readonly inScene: GltfNode[]
}

/** The node that stands for one of a node's GPU instances. It is not among that node's `children`. */
export function instanceOf(parent: GltfNode, local: math.ScaledPose, number: number): GltfNode {
  return { index: parent.index, fields: parent.fields, name: `instance ${number}`, local, parent, children: [] }
}

/** The names from the root down. A node with no name stands as its index, such as `#4`. */
export function pathOf(node: GltfNode): string {
  const names: string[] = []
  for (let at: GltfNode | undefined = node; at; at = at.parent) names.push(at.name || `#${at.index}`)
  return names.reverse().join('/')
}

/** The nodes and all that is below them, depth first. */
export function listSubtrees(roots: readonly GltfNode[]): GltfNode[] {
  const nodes: GltfNode[] = []
  const visit = (node: GltfNode): void => {
    nodes.push(node)
    for (const child of node.children) visit(child)
  }
  for (const root of roots) visit(root)
  return nodes
}

export function readNodeTree(file: GltfFile, sceneIndex?: number): NodeTree {
  const { root, path } = file
  if (Array.isArray(root.values.nodes)) checkLimit('nodes', root.values.nodes.length, path)
  const all = root.objects('nodes').map(readNode)
  const nodeIndices = check.listOf(indexInto(all, 'nodes'))
  for (const node of all) {
    for (const index of node.fields.optional('children', nodeIndices) ?? []) adopt(node, all[index], path)
  }
  checkDepths(all, path)

  const scenes = root.objects('scenes')
  const checkScene = indexInto(scenes, 'scenes')
  const chosen = sceneIndex === undefined ? root.optional('scene', checkScene) : checkScene(sceneIndex, 'scene')
  const scene = scenes.at(chosen ?? 0)
  const listed = new Set(scene ? scene.optional('nodes', nodeIndices)?.map((index) => all[index]) : all)
  const roots = [...listed].filter((node) => !node.parent)
  const inScene = listSubtrees(roots)
  const reached = new Set(inScene)
  const stray = [...listed].find((node) => !reached.has(node))
  if (stray) throw new ImportError('malformed', path, `the scene has ${label(stray)} as a root, but it has a parent`)
  return { all, scenes, scene, inScene }
}

function label({ fields, name }: GltfNode): string {
  return name === '' ? fields.place : `${fields.place} ("${name}")`
}

function adopt(parent: GltfNode, child: GltfNode, path: string): void {
  if (child.parent === parent) return
  if (child.parent) {
    const message = `${label(child)} has two parents: ${label(child.parent)} and ${label(parent)}`
    throw new ImportError(contains(child, parent) ? 'cycle' : 'malformed', path, message)
  }
  child.parent = parent
  parent.children.push(child)
}

function contains(ancestor: GltfNode, node: GltfNode): boolean {
  const seen = new Set<GltfNode>()
  for (let at: GltfNode | undefined = node; at && !seen.has(at); at = at.parent) seen.add(at)
  return seen.has(ancestor)
}

/** What cannot be reached from a root hangs from a cycle. */
function checkDepths(all: GltfNode[], path: string): void {
  const depths = new Map(all.filter((node) => !node.parent).map((node) => [node, 1]))
  for (const [node, depth] of depths) {
    checkLimit('depth', depth, path, node.fields.place)
    for (const child of node.children) depths.set(child, depth + 1)
  }
  const seen = new Set<GltfNode>()
  for (let node = all.find((each) => !depths.has(each)); node; node = node.parent) {
    if (seen.has(node)) throw new ImportError('cycle', path, `${label(node)} contains itself`)
    seen.add(node)
  }
}

function readNode(fields: Fields, index: number): GltfNode {
  const name = fields.optional('name', text) ?? ''
  const local = fields.optional('matrix', checkMatrix) ?? {
    position: fields.optional('translation', check.vector) ?? math.vec3(),
    rotation: fields.optional('rotation', check.rotation) ?? math.quat(),
    scale: fields.optional('scale', check.vector) ?? math.vec3(1, 1, 1),
  }
  return { index, fields, name, local, parent: undefined, children: [] }
}

function checkMatrix(value: unknown, field: string): math.ScaledPose {
  const numbers = check.listOf(check.finite)(value, field)
  if (numbers.length !== 16) check.refuse(field, '16 numbers', value)
  const [x, y, z, origin] = [0, 4, 8, 12].map((start) => math.readVector(math.vec3(), numbers, start))
  return poseOfMatrix([x, y, z, origin])
}
