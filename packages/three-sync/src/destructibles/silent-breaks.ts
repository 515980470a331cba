import {
  type DestructibleSettings,
  getChildren,
  getIdentity,
  getParent,
  installDestructibles,
  type Physics,
} from '@bitphys/core'
import { getComponent, observe, onRemove, onSet } from 'bitecs'

/** Notices the wholes that a network state breaks or mends. It does that through their components, as a local break does. */
export class SilentBreaks {
  readonly stop: () => void
  /** By the identity of each whole: its pieces, each with its identity. */
  private readonly wholes = new WeakMap<object, ReadonlyMap<number, object | undefined>>()
  private readonly everBroken = new WeakSet<object>()

  /** `onChange` may also be told what is so already. */
  constructor(
    private readonly physics: Physics,
    private readonly onChange: (whole: number, pieces: readonly number[], isBroken: boolean) => void,
  ) {
    const { Destructible } = installDestructibles(physics)
    const stops = [
      observe(physics.world, onSet(Destructible), (whole: number) =>
        this.review(whole, getComponent(physics.world, whole, Destructible)),
      ),
      // The sender may have removed the whole when it broke.
      observe(physics.world, onRemove(Destructible), (whole: number) => this.review(whole, { broken: true })),
    ]
    this.stop = () => {
      for (const stop of stops) stop()
    }
  }

  /** Call once a whole has its pieces. */
  watch(whole: number): void {
    const { physics } = this
    const pieces = new Map(getChildren(physics, whole).map((piece) => [piece, getIdentity(physics, piece)]))
    this.wholes.set(getIdentity(physics, whole) ?? {}, pieces)
  }

  /** Call for each break. Only a whole that has ever broken can be mended. */
  noteBreak(whole: number): void {
    this.everBroken.add(getIdentity(this.physics, whole) ?? {})
  }

  private review(whole: number, { broken, damaged }: DestructibleSettings): void {
    const { physics } = this
    const identity = getIdentity(physics, whole) ?? this
    const watched = [...(this.wholes.get(identity) ?? [])]
    const pieces = watched.flatMap(([piece, old]) => (getIdentity(physics, piece) === old ? piece : []))
    if (damaged || (broken && pieces.length > 0 && pieces.every((piece) => getParent(physics, piece) !== whole))) {
      this.onChange(whole, pieces, true)
    } else if (!broken && this.everBroken.has(identity)) this.mend(whole)
  }

  /** A whole that is a piece of another is then hidden by that. */
  private mend(whole: number): void {
    const { physics } = this
    this.watch(whole)
    this.onChange(whole, getChildren(physics, whole), false)
    const parent = getParent(physics, whole)
    if (parent !== null && this.wholes.has(getIdentity(physics, parent) ?? this)) this.mend(parent)
  }
}
