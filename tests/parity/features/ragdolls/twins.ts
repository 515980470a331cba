import { getWorldTransform } from '@bitphys/core'
import { Quaternion, Vector3 } from 'three'
import { type BonePose, type Casting, difference, type Figure, poseOf, type Theatre } from './figures.js'

/** A walk and a run. */
export const GAITS = {
  'the dummy': ['walk', 'run'],
  Quaternius_Mannequin: ['Walk_Loop', 'Sprint_Loop'],
  KayKit_Knight: ['Walking_A', 'Running_A'],
}

/** Metres along X. */
const APART = 9

/** Two figures in step, side by side or on two `parents`: one to power, and one that shows the animation. */
export function addTwins(theatre: Theatre, figure: Figure, casting: Casting = {}, parents?: number[]) {
  const [x, y, z] = Array.from(casting.position ?? [0, 0, 0])
  const both = [0, 1].map((lane) =>
    theatre.addFigure(figure, {
      ...casting,
      position: [parents ? x : x + APART * lane, y, z],
      parent: parents?.[lane],
    }),
  )
  const [powered, animated] = both
  const moveOver = ({ position, rotation }: BonePose) => ({ position: position.setX(position.x - APART), rotation })
  const names = powered.parts.map(({ name }) => name)
  const wanted = (parts: string[]) => parts.map((name) => moveOver(poseOf(animated.bone(name))))
  return {
    both,
    powered,
    /** How far any bone, or those of some parts, is drawn from the animation. */
    error: (parts?: string[]) =>
      parts
        ? difference(
            parts.map((name) => poseOf(powered.bone(name))),
            wanted(parts),
          )
        : difference(powered.poses(), animated.poses().map(moveOver)),
    /** The same for the bodies. */
    bodyError() {
      const bodies = powered.parts.map(({ entity }) => getWorldTransform(theatre.physics, entity))
      const poses = bodies.map((body) => ({
        position: new Vector3(...body.position),
        rotation: new Quaternion(...body.rotation),
      }))
      return difference(poses, wanted(names))
    },
  }
}

export type Twins = ReturnType<typeof addTwins>

/** Plays frames, and returns the worst error of each pair. `before` is given the frame's number, and returns its seconds. */
export function worstOver({ play }: Theatre, pairs: Twins[], frames: number, before = (_frame: number) => 1 / 60) {
  const worst = pairs.map(() => ({ distance: 0, angle: 0 }))
  for (let frame = 0; frame < frames; frame++) {
    play(1, before(frame))
    for (const [index, pair] of pairs.entries()) {
      const { distance, angle } = pair.error()
      worst[index] = { distance: Math.max(worst[index].distance, distance), angle: Math.max(worst[index].angle, angle) }
    }
  }
  return worst
}
