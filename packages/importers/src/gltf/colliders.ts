import {
  type CompoundChild,
  check,
  math,
  PhysicsError,
  type SceneComponents,
  type Shape,
  type Vec3,
} from '@bitphys/core'
import { hasGeometry, type NodePhysics, onlyGathers } from './extensions.js'
import { type Fields, indexInto } from './file/fields.js'
import { pathOf } from './file/node-tree.js'
import { Filters } from './filters.js'
import type { Hint } from './hints.js'
import type { Level, LevelNode } from './level.js'
import { Materials } from './materials.js'
import { areAlike } from './placement.js'
import type { Geometries } from './shapes/geometries.js'

type Collider = NonNullable<SceneComponents['Collider']>

/** As many shapes as a compound can have. */
const MOST_PARTS = 16_384

function colliderOf(level: Level, { shape, center }: { shape: Shape; center?: Vec3 }): Collider {
  const index = level.addShape(shape)
  return center ? { shape: index, center } : { shape: index }
}

/** Gives nodes the colliders and triggers that their physics or their names ask for. */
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
  addAll(): string[] {
    for (const node of this.level.nodes.values()) {
      const { physics, hint } = node
      const { collider, trigger } = physics ?? {}
      if (hint) this.attempt(node, 'it gets no collider', () => this.addFitted(node, hint))
      if (physics && collider)
        this.attempt(node, 'its collider is left out', () => this.addSolid(node, physics, collider))
      if (physics && trigger && !this.absorbed.has(node)) {
        this.attempt(node, 'its trigger is left out', () => this.addTrigger(node, physics, trigger))
      }
    }
    this.materials.finish()
    return this.filters.finish()
  }

  private attempt(node: LevelNode, outcome: string, add: () => void): void {
    try {
      add()
    } catch (error) {
      this.level.loseCollider(node, outcome, error)
    }
  }

  private addFitted(node: LevelNode, { fit, parts, isDynamic, isSensor }: Hint): void {
    if (!fit) return
    if (!parts && !node.source.fields.has('mesh')) {
      if (isDynamic) return
      throw new PhysicsError('invalid-value', 'its name asks for one, but it has no mesh')
    }
    const conversion = this.geometries.fitOwnMesh(node, fit, parts)
    node.components.Collider = colliderOf(this.level, conversion)
    if (isSensor) node.components.Collider.sensor = true
    else node.solid = conversion.shape
  }

  private addSolid(node: LevelNode, physics: NodePhysics, fields: Fields): void {
    if (onlyGathers(physics)) return
    const conversion = this.geometries.read(node, physics.dialect, fields)
    const collider = colliderOf(this.level, conversion)
    this.materials.apply(node, physics, fields, collider)
    const filter = this.filters.find(node, physics.dialect, fields)
    if (filter) this.filters.apply(node, physics.dialect, filter, collider)
    node.components.Collider = collider
    node.solid = conversion.shape
  }

  private addTrigger(node: LevelNode, { dialect }: NodePhysics, fields: Fields): void {
    let filter = this.filters.find(node, dialect, fields)
    let collider: Collider
    if (hasGeometry(fields)) {
      collider = colliderOf(this.level, this.geometries.read(node, dialect, fields))
    } else {
      const members = this.findMembers(node, fields)
      const ownFilters = new Set(members.map((member) => this.filterOf(member) ?? filter))
      const children = this.canJoin(node, members, ownFilters.size) ? this.joinMembers(node, members) : []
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
  private joinMembers(compound: LevelNode, members: LevelNode[]): CompoundChild[] {
    const children: CompoundChild[] = []
    for (const member of members) {
      const { physics } = member
      if (!physics?.trigger) continue
      this.absorbed.add(member)
      try {
        const { shape, center } = this.geometries.read(member, physics.dialect, physics.trigger)
        const relative = math.relativeScaledPose(math.createScaledPose(), compound.world, member.world)
        const offset = { ...math.createScaledPose(), position: center ?? math.vec3() }
        const { position, rotation, scale } = math.composeScaledPoses(math.createScaledPose(), relative, offset)
        children.push({ shape: this.geometries.scale(member, compound, shape, scale), position, rotation })
      } catch (error) {
        this.level.loseCollider(member, 'its trigger is left out', error)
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
