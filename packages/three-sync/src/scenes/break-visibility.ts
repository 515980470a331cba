import { getChildren, installDestructibles, type Physics } from '@bitphys/core'
import { getComponent, hasComponent } from 'bitecs'
import type { Object3D } from 'three'

function hasMesh(object: Object3D | undefined): boolean {
  return object !== undefined && ('isMesh' in object || object.children.some(hasMesh))
}

/** Shows a destructible's own mesh until it breaks, and its pieces from then on. */
export class BreakVisibility {
  readonly stop: () => void

  constructor(
    private readonly physics: Physics,
    private readonly objects: ReadonlyMap<number, Object3D>,
  ) {
    this.stop = installDestructibles(physics).onShatter(({ entity, pieces }) => {
      this.setVisible(entity, false)
      for (const piece of pieces) this.show(piece, true)
    })
  }

  /** Sets what is visible at first. Call it once the entity and all below it have their objects. */
  begin(entity: number): void {
    const { physics } = this
    const { Destructible, Debris } = installDestructibles(physics)
    if (hasComponent(physics.world, entity, Debris)) this.show(entity, true)
    if (!hasComponent(physics.world, entity, Destructible)) return
    if (getComponent(physics.world, entity, Destructible).broken) this.setVisible(entity, false)
    else if (this.hidesPieces(entity)) for (const piece of getChildren(physics, entity)) this.show(piece, false)
  }

  private hidesPieces(entity: number): boolean {
    const { Destructible } = installDestructibles(this.physics)
    return hasComponent(this.physics.world, entity, Destructible) && hasMesh(this.objects.get(entity))
  }

  private show(entity: number, visible: boolean): void {
    this.setVisible(entity, visible)
    if (visible && this.hidesPieces(entity)) return
    for (const child of getChildren(this.physics, entity)) this.show(child, visible)
  }

  private setVisible(entity: number, visible: boolean): void {
    const object = this.objects.get(entity)
    if (object) object.visible = visible
  }
}
