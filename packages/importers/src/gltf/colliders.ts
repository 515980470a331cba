import { type CompoundChild, check, math, type SceneComponents, type Shape, type Vec3 } from '@bitphys/core'
import { hasGeometry, type NodePhysics, onlyGathers } from './extensions.js'
import { type Fields, indexInto } from './file/fields.js'
import { pathOf } from './file/node-tree.js'
import { Filters } from './filters.js'
import type { Level, LevelNode } from './level.js'
import { Materials } from './materials.js'
import { areAlike } from './placement.js'
import type { Geometries } from './shapes/geometries.js'

type Collider = NonNullable<SceneComponents['Collider']>

/** As many shapes as a compound can have. */
const MOST_PARTS = 16_384

export function colliderOf(level: Level, { shape, center }: { shape: Shape; center?: Vec3 }): Collider {
  const index = level.addShape(shape)
  return center ? { shape: index, center } : { shape: index }
}

/** Gives nodes their colliders and triggers. */
export class Colliders {
  private readonly materials: Materials
  private readonly filters: Filters
  /** The nodes whose triggers have gone into a compound. */
  private readonly absorbed = new Set<LevelNode>()

  constructor(
    private readonly level: Level,
    private readonly geometries: Geometries,
  ) {
    this.materials = new Materials(level)
    this.filters = new Filters(level)
  }

  /** Returns the names of the layers. */
  async addAll(): Promise<string[]> {
    const { level } = this
    for (const node of level.nodes.values()) {
      const { physics } = node
      if (physics?.collider) {
        await this.addSolid(node, physics, physics.collider).catch((error) =>
          level.excuse(node, 'its collider is left out', error),
        )
      }
      if (physics?.trigger && !this.absorbed.has(node)) {
        await this.addTrigger(node, physics, physics.trigger).catch((error) =>
          level.excuse(node, 'its trigger is left out', error),
        )
      }
    }
    this.materials.warnOfCombineModes()
    return this.filters.finish()
  }

  private async addSolid(node: LevelNode, physics: NodePhysics, fields: Fields): Promise<void> {
    if (onlyGathers(physics)) return
    const conversion = await this.geometries.read(node, physics.dialect, fields)
    const collider = Object.assign(colliderOf(this.level, conversion), this.materials.read(node, physics, fields))
    const filter = this.filters.find(node, physics.dialect, fields)
    if (filter) this.filters.apply(node, physics.dialect, filter, collider)
    node.components.Collider = collider
    node.solid = conversion.shape
  }

  private async addTrigger(node: LevelNode, { dialect }: NodePhysics, fields: Fields): Promise<void> {
    let filter = this.filters.find(node, dialect, fields)
    let collider: Collider
    if (hasGeometry(fields)) {
      collider = colliderOf(this.level, await this.geometries.read(node, dialect, fields))
    } else {
      const members = this.findMembers(node, fields)
      const ownFilters = new Set(members.map((member) => this.filterOf(member) ?? filter))
      const children = this.canJoin(node, members, ownFilters.size) ? await this.joinMembers(node, members) : []
      if (children.length === 0) return
      collider = colliderOf(this.level, { shape: { type: 'compound', children } })
      filter = [...ownFilters][0]
    }
    collider.sensor = true
    if (filter) this.filters.apply(node, dialect, filter, collider)
    if (node.components.Collider) this.level.addChild(node, 'trigger', { Collider: collider })
    else node.components.Collider = collider
  }

  private filterOf(member: LevelNode): Fields | undefined {
    const { physics } = member
    return physics?.trigger && this.filters.find(member, physics.dialect, physics.trigger)
  }

  /** The triggers with shapes that a compound trigger lists, itself or through other compounds. */
  private findMembers(compound: LevelNode, trigger: Fields): LevelNode[] {
    const { level } = this
    const checkNodes = check.listOf(indexInto(level.tree.all, 'nodes'))
    const members: LevelNode[] = []
    const listed = new Set(trigger.optional('nodes', checkNodes))
    for (const index of listed) {
      const source = level.tree.all[index]
      const member = level.nodes.get(source)
      const fields = member?.physics?.trigger
      if (!member || !fields || !isBelow(member, compound)) {
        level.warn(compound, `${pathOf(source)} is left out of its compound trigger, as it is not a trigger below it`)
      } else if (hasGeometry(fields)) members.push(member)
      else for (const inner of fields.optional('nodes', checkNodes) ?? []) listed.add(inner)
    }
    return members
  }

  private canJoin(compound: LevelNode, members: LevelNode[], filterCount: number): boolean {
    const obstacles = {
      'have different collision filters': filterCount > 1,
      'are on different bodies': members.some((member) => member.body !== compound.body),
      'are under an uneven scale': members.length > 0 && !areAlike(...compound.world.scale),
      [`are more than ${MOST_PARTS}`]: members.length > MOST_PARTS,
    }
    const [reason] = Object.entries(obstacles).find(([, holds]) => holds) ?? []
    if (reason)
      this.level.warn(compound, `the parts of its compound trigger stay sensors of their own, as they ${reason}`)
    return !reason
  }

  /** One sensor reports one contact, however many of its parts something is in. */
  private async joinMembers(compound: LevelNode, members: LevelNode[]): Promise<CompoundChild[]> {
    const children: CompoundChild[] = []
    for (const member of members) {
      const { physics } = member
      if (!physics?.trigger) continue
      this.absorbed.add(member)
      try {
        const { shape, center } = await this.geometries.read(member, physics.dialect, physics.trigger)
        const relative = math.relativeScaledPose(math.createScaledPose(), compound.world, member.world)
        const offset = { ...math.createScaledPose(), position: center ?? math.vec3() }
        const { position, rotation, scale } = math.composeScaledPoses(math.createScaledPose(), relative, offset)
        children.push({ shape: this.geometries.scale(member, compound, shape, scale), position, rotation })
      } catch (error) {
        this.level.excuse(member, 'its trigger is left out', error)
      }
    }
    return children
  }
}

function isBelow(node: LevelNode, ancestor: LevelNode): boolean {
  let at = node.parent
  while (at && at !== ancestor) at = at.parent
  return at === ancestor
}
