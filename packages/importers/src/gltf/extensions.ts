import { ImportError } from '../errors.js'
import type { GltfFile } from './file/container.js'
import type { Fields } from './file/fields.js'
import type { GltfNode } from './file/node-tree.js'

const KHR_BODIES = 'KHR_physics_rigid_bodies'
const KHR_SHAPES = 'KHR_implicit_shapes'
const OMI_BODIES = 'OMI_physics_body'
const OMI_SHAPES = 'OMI_physics_shape'
const OMI_JOINTS = 'OMI_physics_joint'
export const OMI_GRAVITY = 'OMI_physics_gravity'

const READ = [KHR_BODIES, KHR_SHAPES, OMI_BODIES, OMI_SHAPES, OMI_JOINTS]
const ABOUT_PHYSICS = /physics|rigid|colli|vehicle|trigger/i

const FROM_BLENDER = `Export it again with a Blender add-on that writes ${KHR_BODIES} and ${KHR_SHAPES}`
const FROM_GODOT = `Export it again from Godot 4.3 or later, which writes the current ${OMI_BODIES} and ${OMI_SHAPES}`

const OLDER_DRAFTS = new Map([
  ['MSFT_physics', FROM_BLENDER],
  ['MSFT_rigid_bodies', FROM_BLENDER],
  ['MSFT_collision_primitives', FROM_BLENDER],
  ['KHR_rigid_bodies', FROM_BLENDER],
  ['KHR_collision_shapes', FROM_BLENDER],
  ['OMI_collider', FROM_GODOT],
])

/** One family of extensions, and the lists at the top of the file that its nodes refer to. */
export interface Dialect {
  readonly name: 'KHR' | 'OMI'
  readonly shapes: Fields[]
  readonly materials: Fields[]
  readonly filters: Fields[]
  readonly joints: Fields[]
}

/** What a node says of its physics. */
export interface NodePhysics {
  readonly dialect: Dialect
  readonly motion: Fields | undefined
  readonly collider: Fields | undefined
  readonly trigger: Fields | undefined
  readonly joint: Fields | undefined
}

/** OMI writes −1 for an index that is left out. */
export function hasIndex(fields: Fields, key: string): boolean {
  return fields.has(key) && fields.values[key] !== -1
}

/** Whether a collider or a trigger has a shape of its own, and does not just gather those of other nodes. */
export function hasGeometry(user: Fields): boolean {
  return user.has('geometry') || hasIndex(user, 'shape')
}

/** In OMI, a collider with no shape makes one body of the colliders below it. */
export function onlyGathers({ dialect, collider }: NodePhysics): boolean {
  return dialect.name === 'OMI' && collider !== undefined && !hasGeometry(collider)
}

/** The extensions of an object that seem to be about physics, and are not read. */
export function listUnreadExtensions(fields: Fields): string[] {
  return fields.extensionNames().filter((name) => ABOUT_PHYSICS.test(name) && !READ.includes(name))
}

export function hasBothDialects({ fields }: GltfNode): boolean {
  return Boolean(fields.extension(KHR_BODIES) && (fields.extension(OMI_BODIES) || fields.extension(OMI_JOINTS)))
}

/** The physics of each node that has any. Throws at an older draft, since a level without its physics is of no use. */
export function readPhysics(file: GltfFile, nodes: readonly GltfNode[]): Map<GltfNode, NodePhysics> {
  const { root } = file
  refuseOlderDrafts(file, root)
  const khr = readDialect(root, 'KHR', KHR_BODIES, KHR_SHAPES, KHR_BODIES)
  const omi = readDialect(root, 'OMI', OMI_BODIES, OMI_SHAPES, OMI_JOINTS)
  const physics = new Map<GltfNode, NodePhysics>()
  for (const node of nodes) {
    const { fields } = node
    if (!fields.has('extensions')) continue
    refuseOlderDrafts(file, fields)
    const khrBody = fields.extension(KHR_BODIES)
    const body = khrBody ?? fields.extension(OMI_BODIES)
    const joint = khrBody ? khrBody.object('joint') : fields.extension(OMI_JOINTS)
    const [motion, collider, trigger] = ['motion', 'collider', 'trigger'].map((key) => body?.object(key))
    if (motion || collider || trigger || joint) {
      physics.set(node, { dialect: khrBody ? khr : omi, motion, collider, trigger, joint })
    }
  }
  return physics
}

function readDialect(root: Fields, name: Dialect['name'], bodies: string, shapes: string, joints: string): Dialect {
  return {
    name,
    shapes: root.extension(shapes)?.objects('shapes') ?? [],
    materials: root.extension(bodies)?.objects('physicsMaterials') ?? [],
    filters: root.extension(bodies)?.objects('collisionFilters') ?? [],
    joints: root.extension(joints)?.objects('physicsJoints') ?? [],
  }
}

function refuseOlderDrafts(file: GltfFile, owner: Fields): void {
  const refuse = (name: string, sign: string, remedy: string): never => {
    const place = `${owner.placeOf('extensions')}.${name}`
    throw new ImportError('unsupported', file.path, `${place} is an older draft${sign}, which is not read. ${remedy}`)
  }
  for (const name of owner.extensionNames()) {
    const remedy = OLDER_DRAFTS.get(name)
    if (remedy) refuse(name, '', remedy)
  }
  // These kept their names when their layout changed.
  if (owner.extension(OMI_BODIES)?.has('type')) refuse(OMI_BODIES, ' (its "type" is not in "motion")', FROM_GODOT)
  if (owner.extension(OMI_SHAPES)?.has('shape')) refuse(OMI_SHAPES, ' (it is on a node)', FROM_GODOT)
  if (owner.extension(OMI_JOINTS)?.has('constraints')) {
    refuse(OMI_JOINTS, ' (it has "constraints")', 'Export it again with an add-on that writes "physicsJoints"')
  }
}
