import { math, type Quat, type Shape, type Vec3 } from '@bitphys/core'
import { ImportError } from '../../errors.js'
import { extensionOf } from '../../files/paths.js'
import { type Context, orLeftOut } from '../context.js'
import { Hierarchy } from '../hierarchy/hierarchy.js'
import { listNodes, type UnityNode } from '../hierarchy/nodes.js'
import { placeNodes } from '../hierarchy/poses.js'
import { centerOf, isCollider, primitiveForm } from '../physics/colliders.js'
import { Expansion } from '../prefabs/expand.js'
import type { UnityObject } from '../prefabs/objects.js'
import { setField } from '../prefabs/overrides.js'
import type { Templates } from '../prefabs/templates.js'
import { orFault, type Project } from '../project/project.js'
import { AXES, mirrorVector, product, rotated, scaled, sum, tidy, turnAbout } from '../space.js'
import type { Tree } from './terrain-data.js'

/** The most shapes in one collider. Each holds trees that stand together, so that a body is near few of them. */
const GROUP_SIZE = 64

interface Prototype {
  colliders: { node: UnityNode; collider: UnityObject; center: Vec3 }[]
  /** Unity turns only trees that have a LODGroup. */
  turns: boolean
}

interface Trunk {
  shape: Shape
  position: Vec3
  rotation?: Quat
}

const NO_COLLIDERS: Prototype = { colliders: [], turns: false }

function trunksOf(tree: Tree, { colliders, turns }: Prototype, foot: Vec3): Trunk[] {
  // A mirror reverses a turn about Y.
  const turn = turnAbout(1, turns ? -tree.heading : 0)
  return colliders.map(({ node: { world }, collider, center }) => {
    const [x, y, z] = AXES.map((axis) => math.length(scaled(rotated(world.rotation, axis), tree.scale)))
    const form = primitiveForm(collider, scaled(world.scale, [x, y, z]))
    const rotation = tidy(product(product(turn, world.rotation), form.rotation ?? math.quat()))
    const position = tidy(sum(foot, rotated(turn, scaled(center, tree.scale))))
    return { shape: form.inMetres(), position, ...(Math.abs(rotation[3]) < 1 && { rotation }) }
  })
}

/** Halves the trunks along X and Z in turn. */
function groupsOf(trunks: Trunk[], axis: number): Trunk[][] {
  if (trunks.length <= GROUP_SIZE) return trunks.length > 0 ? [trunks] : []
  trunks.sort((a, b) => a.position[axis] - b.position[axis])
  const half = trunks.length >> 1
  return [trunks.slice(0, half), trunks.slice(half)].flatMap((part) => groupsOf(part, 2 - axis))
}

/** The colliders of the trees that are painted on terrains. Each prefab is read once. */
export class Trees {
  private readonly prototypes = new Map<string | undefined, Prototype>()

  constructor(
    private readonly project: Project,
    private readonly templates: Templates,
    private readonly context: Context,
  ) {}

  /** Compounds about the corner of a terrain of `size`. */
  async shapes(terrain: UnityNode, trees: Tree[], size: Vec3): Promise<Shape[]> {
    const trunks: Trunk[] = []
    for (const tree of trees) {
      const { guid } = tree.prefab
      const prototype = this.prototypes.get(guid) ?? (await this.read(terrain, guid))
      this.prototypes.set(guid, prototype)
      trunks.push(...trunksOf(tree, prototype, mirrorVector(scaled(tree.position, size), this.context.mirror)))
    }
    return groupsOf(trunks, 0).map((children) => ({ type: 'compound', children }))
  }

  private async read(terrain: UnityNode, guid: string | undefined): Promise<Prototype> {
    const { context } = this
    const leaveOut = (reason: string): Prototype => {
      context.warnings.add(terrain.path, `Some of its trees have no collider: ${reason}`)
      return NO_COLLIDERS
    }
    const path = guid && this.project.pathOf(guid)
    if (!path) return leaveOut(`their prefab (guid ${guid ?? 'none'}) is not in the project folder`)
    const extension = extensionOf(path)
    if (extension === '.spm' || extension === '.st') return leaveOut(`${path} is a SpeedTree, which is not read`)
    // A model has only mesh colliders, which Unity does not give to trees.
    if (extension !== '.prefab') return NO_COLLIDERS
    const template = await orFault(this.templates.read(path))
    if (template instanceof ImportError) return leaveOut(template.message)

    const { roots } = new Hierarchy(new Expansion(template), context.warnings)
    // Of the prefab's own transform, a tree has only the scale.
    for (const { transform } of roots)
      for (const key of ['m_LocalPosition', 'm_LocalRotation']) setField(transform, key, {})
    const nodes = listNodes(roots)
    placeNodes(nodes, context.mirror, context.warnings)
    const colliders: Prototype['colliders'] = []
    for (const node of nodes.filter(({ isActive }) => isActive)) {
      for (const collider of node.components.filter(isCollider)) {
        const { type, fields } = collider
        if (type === 'MeshCollider' || !fields.flag('m_Enabled', true) || fields.flag('m_IsTrigger')) continue
        await orLeftOut(context, node, collider, () => {
          primitiveForm(collider, node.world.scale)
          colliders.push({ node, collider, center: centerOf(node, collider, context) })
        })
      }
    }
    return { colliders, turns: roots.some((root) => root.component('LODGroup')) }
  }
}
