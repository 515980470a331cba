import { colliderOf } from './colliders.js'
import type { Level } from './level.js'
import type { Geometries } from './shapes/geometries.js'
import type { Fit } from './shapes/mesh-shapes.js'

/** Which meshes of a glTF with no physics get a collider. */
export const COLLIDER_CHOICES = ['named', 'mesh', 'hull', 'box', 'none'] as const
export type ColliderChoice = (typeof COLLIDER_CHOICES)[number]

interface Hint {
  /** `null`: no collider. */
  readonly fit: Fit | null
  readonly isDynamic?: boolean
  readonly isSensor?: boolean
  /** The mesh is there only to give its shape. */
  readonly isHidden?: boolean
}

/** Godot's import hints, and two more. */
const SUFFIXES = new Map<string, Hint>([
  ['col', { fit: 'mesh' }],
  ['colonly', { fit: 'mesh', isHidden: true }],
  ['convcol', { fit: 'hull' }],
  ['convcolonly', { fit: 'hull', isHidden: true }],
  ['rigid', { fit: 'hull', isDynamic: true }],
  ['trigger', { fit: 'hull', isSensor: true, isHidden: true }],
  ['nocol', { fit: null }],
])

/** Unreal's. */
const PREFIXES = new Map<string, Hint>([
  ['UCX_', { fit: 'hull', isHidden: true }],
  ['UBX_', { fit: 'box', isHidden: true }],
  ['USP_', { fit: 'sphere', isHidden: true }],
])
const PREFIX_LENGTH = 4

/** Blender puts a number such as `.001` after the name of a copy. */
const SUFFIX = /-([a-z]+)(\.\d+)?$/i

function hintOf(name: string): Hint | undefined {
  const suffix = SUFFIX.exec(name.trim())?.[1].toLowerCase() ?? ''
  return SUFFIXES.get(suffix) ?? PREFIXES.get(name.slice(0, PREFIX_LENGTH))
}

/** Gives colliders to the meshes of a glTF that has no physics of its own. */
export async function addFittedColliders(level: Level, geometries: Geometries, choice: ColliderChoice): Promise<void> {
  if (choice === 'none') return
  for (const node of level.nodes.values()) {
    const { source, components } = node
    const hint = hintOf(source.name)
    if (hint?.isDynamic) components.Rigidbody = {}
    node.body = components.Rigidbody ? node : node.parent?.body
    const fit = hint ? hint.fit : choice
    if (fit === null || fit === 'named') continue
    if (!source.fields.has('mesh')) {
      if (hint && !hint.isDynamic) level.warn(node, 'its name asks for a collider, but it has no mesh')
      continue
    }
    try {
      components.Collider = colliderOf(level, await geometries.fitOwnMesh(node, fit))
      if (hint?.isSensor) components.Collider.sensor = true
      if (hint?.isHidden) level.sceneNodes[node.index].mesh = { type: 'gltf', node: source.index, visible: false }
    } catch (error) {
      level.excuse(node, 'it gets no collider', error)
    }
  }
}
