import type { Object3D } from 'three'
import type { Fit } from '../meshes/fit-cache.js'
import { MeshWatcher } from '../meshes/mesh-watcher.js'
import { isEqual } from '../values.js'
import type { Stage } from '../world/stage.js'
import type { Controller } from './controller.js'
import { holdsCollider, isElementGroup } from './entity-group.js'
import { ManagedEntity } from './managed-entity.js'
import { Placement } from './placement.js'
import type { Pose } from './pose.js'
import type { Scope } from './scope.js'
import { applySettings, kindOf, type Settings } from './settings.js'

export interface EntityState {
  pose: Pose
  settings: Settings
  hasChildren: boolean
  onRemoved?: () => void
}

/** Runs an `<Entity>`, a `<Rigidbody>` or a `<Collider>`. */
export class EntityController implements Controller<EntityState> {
  private readonly entity: ManagedEntity
  private readonly placement: Placement
  private readonly meshes: MeshWatcher
  private state: EntityState | undefined
  private kind: ReturnType<typeof kindOf>
  private fit: Fit | null = null
  /** The game's effects run after a fit, and may yet shape the geometry. The next frame looks once more. */
  private isFitFresh = false
  /** What was made invisible when the game removed the entity. */
  private hidden: Object3D[] = []

  constructor(
    private readonly stage: Stage,
    private readonly scope: Scope,
  ) {
    this.entity = new ManagedEntity(stage)
    this.placement = new Placement(stage, scope.group.parent)
    this.meshes = new MeshWatcher(scope.group)
  }

  update(state: EntityState): void {
    const { entity, placement, scope } = this
    const old = this.state
    this.state = state
    if (!entity.isAlive) return
    if (old) {
      this.followGroups()
      placement.move(entity, old.pose, state.pose)
    } else placement.add(entity, state.pose)
    // A fit reads the group's scale, which the view writes only with the next frame.
    if (!isEqual(old?.pose.scale, state.pose.scale)) scope.group.scale.fromArray(state.pose.scale)
    scope.group.updateWorldMatrix(true, false)
    const kind = kindOf(state.settings)
    if ((kind && this.meshes.poll()) || kind !== this.kind) {
      this.kind = kind
      this.refit()
      this.isFitFresh = true
    }
    this.apply(state)
    if (!old) this.start()
  }

  watch(): void {
    // React takes the group out of the scene before it ends the element's effects.
    if (!this.state || !this.scope.group.parent) return
    this.followGroups()
    if (!this.kind) return
    const hasChanged = this.meshes.poll()
    if (!hasChanged && !this.isFitFresh) return
    this.isFitFresh = false
    this.refit()
    this.apply(this.state)
  }

  dispose(): void {
    const { entity, scope } = this
    scope.delete(entity)
    scope.entity.set(null)
    scope.group.managed = undefined
    entity.dispose()
    this.showAgain()
  }

  private start(): void {
    const { entity, scope, stage } = this
    stage.view.bind(entity.id, scope.group, { onRemove: () => this.removed(), onReturn: () => this.present() })
    scope.group.managed = entity
    scope.add(entity)
    this.present()
  }

  private followGroups(): void {
    if (this.placement.measure(this.scope.group.parent)) this.placement.carry(this.entity)
  }

  private refit(): void {
    this.fit = this.kind ? this.stage.fits.fit(this.scope.group, this.kind, this.fit) : null
  }

  private apply({ settings, hasChildren }: EntityState): void {
    const expectsMeshes = hasChildren && !this.fit && !holdsCollider(this.scope.group)
    applySettings(this.entity, settings, this.fit?.collider, expectsMeshes)
  }

  private present(): void {
    this.showAgain()
    this.entity.setObject(this.scope.group)
    this.scope.entity.set(this.entity.id)
  }

  private removed(): void {
    this.hidden = findOwnBranches(this.scope.group).filter((object) => object.visible)
    for (const object of this.hidden) object.visible = false
    this.entity.setObject(undefined)
    this.scope.entity.set(null)
    this.state?.onRemoved?.()
  }

  private showAgain(): void {
    for (const object of this.hidden.splice(0)) object.visible = true
  }
}

const holdsElement = (object: Object3D): boolean =>
  object.children.some((child) => isElementGroup(child) || holdsElement(child))

/** The fewest objects that hold all of an element's own. Elements in it may outlive its entity, as pieces do. */
function findOwnBranches(object: Object3D): Object3D[] {
  if (!holdsElement(object)) return [object]
  return object.children.filter((child) => !isElementGroup(child)).flatMap(findOwnBranches)
}
