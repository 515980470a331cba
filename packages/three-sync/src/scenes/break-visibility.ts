import { getChildren, installDestructibles, type Physics, type ShatterEvent } from '@bitphys/core'
import { getComponent, hasComponent } from 'bitecs'
import type { Object3D } from 'three'
import { SilentBreaks } from '../destructibles/silent-breaks.js'
import { setVisibleByBreak } from '../destructibles/visibility.js'
import { createRelay } from '../relay.js'

const onShatter = /* @__PURE__ */ createRelay<ShatterEvent>('shatter relay', (physics, callback) =>
  installDestructibles(physics).onShatter(callback),
)

function hasMesh(object: Object3D | undefined): boolean {
  return object !== undefined && ('isMesh' in object || object.children.some(hasMesh))
}

/** Shows a destructible's own mesh until it breaks, and its pieces from then on. */
export class BreakVisibility {
  readonly stop: () => void
  private readonly silentBreaks: SilentBreaks

  constructor(
    private readonly physics: Physics,
    private readonly objects: ReadonlyMap<number, Object3D>,
  ) {
    const stopHearing = onShatter(physics, ({ entity, pieces }) => this.showBreak(entity, pieces, true))
    this.silentBreaks = new SilentBreaks(physics, this.showBreak)
    this.stop = () => {
      stopHearing()
      this.silentBreaks.stop()
    }
  }

  /** Sets what is visible at first. Call it once the entity and all below it have their objects. */
  begin(entity: number): void {
    const { physics } = this
    const { Destructible, Debris } = installDestructibles(physics)
    if (hasComponent(physics.world, entity, Debris)) this.show(entity, true)
    if (!hasComponent(physics.world, entity, Destructible)) return
    this.silentBreaks.watch(entity)
    const { broken, damaged } = getComponent(physics.world, entity, Destructible)
    if (broken || damaged) {
      this.silentBreaks.noteBreak(entity)
      this.setVisible(entity, false)
    } else if (this.hidesPieces(entity)) for (const piece of getChildren(physics, entity)) this.show(piece, false)
  }

  private readonly showBreak = (entity: number, pieces: readonly number[], isBroken: boolean): void => {
    if (isBroken) this.silentBreaks.noteBreak(entity)
    this.setByBreak(entity, !isBroken)
    if (isBroken || this.hidesPieces(entity)) for (const piece of pieces) this.show(piece, isBroken, this.setByBreak)
  }

  private hidesPieces(entity: number): boolean {
    const { Destructible } = installDestructibles(this.physics)
    return hasComponent(this.physics.world, entity, Destructible) && hasMesh(this.objects.get(entity))
  }

  private show(entity: number, visible: boolean, set = this.setVisible): void {
    set(entity, visible)
    if (visible && this.hidesPieces(entity)) return
    for (const child of getChildren(this.physics, entity)) this.show(child, visible, set)
  }

  private readonly setVisible = (entity: number, visible: boolean): void => {
    const object = this.objects.get(entity)
    if (object) object.visible = visible
  }

  private readonly setByBreak = (entity: number, visible: boolean): void => {
    const object = this.objects.get(entity)
    if (object) setVisibleByBreak(this.physics, entity, object, visible)
  }
}
