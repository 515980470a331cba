import type { Dialect, NodePhysics } from './extensions.js'
import { Fields, isObject } from './file/fields.js'

/** The fields that are read of an object. Those that hold objects, or lists of them, have the fields of these. */
type Layout = { readonly [key: string]: Layout }

function layout(keys: string, nested: Layout = {}): Layout {
  return { ...Object.fromEntries(keys.split(' ').map((key) => [key, {}])), ...nested }
}

const geometry = layout('shape node mesh convexHull')
const round = layout('height radius radiusTop radiusBottom')

const NODE = {
  motion: layout(
    'type isKinematic mass centerOfMass inertiaDiagonal inertiaOrientation linearVelocity angularVelocity gravityFactor',
  ),
  collider: layout('shape physicsMaterial collisionFilter', { geometry }),
  trigger: layout('shape nodes collisionFilter', { geometry }),
  joint: layout('connectedNode joint enableCollision'),
}

const LISTS = {
  shapes: layout('type', {
    box: layout('size'),
    sphere: layout('radius'),
    capsule: round,
    cylinder: round,
    plane: layout('sizeX sizeZ doubleSided'),
    convex: layout('mesh'),
    trimesh: layout('mesh'),
  }),
  materials: layout('staticFriction dynamicFriction restitution frictionCombine restitutionCombine'),
  filters: layout('collisionSystems collideWithSystems notCollideWithSystems'),
  joints: {
    limits: layout('linearAxes angularAxes min max stiffness damping'),
    drives: layout('type mode axis maxForce positionTarget velocityTarget stiffness damping'),
  },
}

/** Any object may have these, and they say nothing of physics. */
const LABELS = ['name', 'extras']

function listUnread(fields: Fields, known: Layout): string[] {
  const unread: string[] = []
  for (const [key, value] of Object.entries(fields.values)) {
    if (value === null || LABELS.includes(key)) continue
    if (!Object.hasOwn(known, key)) {
      const isEmpty = isObject(value) && Object.keys(value).length === 0
      if (!isEmpty) unread.push(fields.placeOf(key))
      continue
    }
    if (typeof value !== 'object') continue
    const isList = Array.isArray(value)
    for (const [index, item] of (isList ? value : [value]).entries()) {
      if (!isObject(item)) continue
      const inner = new Fields(item, fields.placeOf(isList ? `${key}[${index}]` : key))
      for (const place of listUnread(inner, known[key])) unread.push(place)
    }
  }
  return unread
}

/** The places of a node's fields that neither specification has. Both are drafts, and may gain some. */
export function listUnreadOfNode(physics: NodePhysics): string[] {
  return (['motion', 'collider', 'trigger', 'joint'] as const)
    .flatMap((key) => (physics[key] ? listUnread(physics[key], NODE[key]) : []))
    .sort()
}

/** The same for the lists at the top of the file. */
export function listUnreadOfLists(dialect: Dialect): string[] {
  return (['shapes', 'materials', 'filters', 'joints'] as const)
    .flatMap((key) => dialect[key].flatMap((fields) => listUnread(fields, LISTS[key])))
    .sort()
}
