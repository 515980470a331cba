import { getOrigin, onDispose, onOriginShift, type Physics, type Vec3 } from '@bitphys/core'
import { createThreeSync, type DebugView, type ThreeSync } from '@bitphys/three-sync'
import { FitCache } from '../meshes/fit-cache.js'

/** What the elements below one `<Physics>` share. */
export class Stage {
  /** Moves the elements' groups and instances. */
  readonly view: ThreeSync
  readonly fits = new FitCache()
  /** Run before each frame, to take in what has changed in the three.js scene. */
  readonly watchers = new Set<() => void>()
  /** Replaced by each shift of the origin. */
  origin: Vec3
  debugView: DebugView | undefined
  /** Also true once the game has disposed the physics. */
  isClosed = false
  private ownView: ThreeSync | undefined
  private readonly subscriptions: (() => void)[]

  constructor(readonly physics: Physics) {
    this.view = createThreeSync(physics)
    this.origin = getOrigin(physics)
    this.subscriptions = [
      onDispose(physics, () => this.close()),
      onOriginShift(physics, () => {
        this.origin = getOrigin(physics)
      }),
    ]
  }

  /** The game's bindings have a view of their own, because a view has only one binding for an entity. */
  get gameView(): ThreeSync {
    this.ownView ??= createThreeSync(this.physics)
    return this.ownView
  }

  draw(): void {
    if (this.isClosed) return
    this.view.update()
    this.ownView?.update()
    this.debugView?.update()
  }

  close(): void {
    this.isClosed = true
    for (const unsubscribe of this.subscriptions) unsubscribe()
    this.view.dispose()
    this.ownView?.dispose()
  }
}
