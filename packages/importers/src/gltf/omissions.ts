import { check } from '@bitphys/core'
import { hasBothDialects, listUnreadExtensions, type NodePhysics, OMI_GRAVITY } from './extensions.js'
import { text } from './file/fields.js'
import type { GltfNode } from './file/node-tree.js'
import type { Level, LevelNode } from './level.js'
import { listUnreadOfLists, listUnreadOfNode } from './unread-fields.js'

/** Extensions that change only how things look or sound, or that are warned of where a collider needs them. */
const HARMLESS = /materials|texture|lights|audio|_compression$|_quantization$|_instancing$|physics|_implicit_shapes$/

/** Warns of what the file holds and the scene does not. */
export function warnOfOmissions(level: Level, physics: ReadonlyMap<GltfNode, NodePhysics>): void {
  const { root } = level.file
  for (const name of listUnreadExtensions(root)) {
    if (name !== OMI_GRAVITY) level.warnOfFile(`the extension ${name} is not read`)
  }
  for (const name of root.optional('extensionsRequired', check.listOf(text)) ?? []) {
    if (!HARMLESS.test(name)) level.warnOfFile(`the extension ${name} is required by the file, but is not read`)
  }
  for (const [index, scene] of level.tree.scenes.entries()) {
    if (scene === level.tree.scene) continue
    const name = scene.optional('name', text)
    level.warnOfFile(
      `scene ${index}${name ? ` ("${name}")` : ''} is left out. Choose it with the option scene (--scene)`,
    )
  }
  for (const source of physics.keys()) {
    if (!level.nodes.has(source)) level.warn({ source }, 'it has physics, but is left out since it is not in the scene')
  }
  for (const dialect of new Set(Array.from(physics.values(), (each) => each.dialect))) {
    for (const place of listUnreadOfLists(dialect)) level.warnOfFile(`${place} is not read`)
  }
  for (const node of level.nodes.values()) {
    const isInstance = node.source.fields === node.parent?.source.fields
    if (node.source.fields.has('extensions') && !isInstance) warnOfExtensions(level, node)
  }
  warnOfAnimations(level)
}

function warnOfExtensions(level: Level, node: LevelNode): void {
  const { source } = node
  for (const name of listUnreadExtensions(source.fields)) level.warn(node, `its extension ${name} is not read`)
  for (const place of node.physics ? listUnreadOfNode(node.physics) : []) level.warn(node, `${place} is not read`)
  if (hasBothDialects(source)) level.warn(node, 'it has both KHR and OMI physics, and only the first is read')
}

/** The extensions let an animation move colliders, but a scene holds no animations. */
function warnOfAnimations(level: Level): void {
  const carriers = new Set<LevelNode>()
  for (const node of level.nodes.values()) {
    if (!node.components.Collider && !node.components.Rigidbody) continue
    for (let at: LevelNode | undefined = node; at && !carriers.has(at); at = at.parent) carriers.add(at)
  }
  for (const animation of level.file.root.objects('animations')) {
    for (const channel of animation.objects('channels')) {
      const target = channel.object('target')
      if (!target?.has('node') || target.values.path === 'weights') continue
      const node = level.nodes.get(target.pick('node', level.tree.all, 'nodes'))
      if (node && carriers.has(node)) level.warn(node, 'its animation is left out, so it does not move its colliders')
    }
  }
}
