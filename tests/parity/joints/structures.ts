import type { JointSettings } from '@bitphys/core'
import { box, capsule, sphere, turn } from '../context.js'
import type { JointRig } from './joint-rig.js'

export const Z = [0, 0, 1]

export const distance = (a: ArrayLike<number>, b: ArrayLike<number>) =>
  Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2])

export interface Rope {
  count: number
  /** Metres, and kilograms. */
  pitch: number
  linkMass: number
  loadMass: number
  /** Radians from straight down, toward +X. */
  lean?: number
  /** What it hangs from at the origin. Default: the world. */
  hook?: number
  joint?: JointSettings
}

/** Thin capsules with a ball at their end. `bodies` and `masses` end with the ball's. */
export function hangRope(rig: JointRig, { count, pitch, linkMass, loadMass, lean = 0, hook, joint }: Rope) {
  const at = (links: number) => [Math.sin(lean) * links * pitch, -Math.cos(lean) * links * pitch, 0]
  const masses = [...new Array<number>(count).fill(linkMass), loadMass]
  const bodies = masses.map((mass, index) =>
    rig.spawn({
      shape: index < count ? capsule(0.12 * pitch, 0.38 * pitch) : sphere(pitch),
      position: at(index + (index < count ? 0.5 : 1.2)),
      rotation: turn(Z, lean),
      body: { mass },
    }),
  )
  const joints = bodies.map((a, index) =>
    rig.join({ type: 'point', a, b: bodies[index - 1] ?? hook ?? null, anchor: at(index), ...joint }),
  )
  return { bodies, masses, joints }
}

/** A bar between two points of the XY plane. */
export function spawnBar(rig: JointRig, from: number[], to: number[], mass: number, halfSection: number[], inset = 0) {
  return rig.spawn({
    shape: box(distance(from, to) / 2 - inset, halfSection[0], halfSection[1]),
    position: from.map((start, axis) => (start + to[axis]) / 2),
    rotation: turn(Z, Math.atan2(to[1] - from[1], to[0] - from[0])),
    body: { mass },
  })
}

export interface Bridge {
  count: number
  pitch: number
  plankMass: number
  /** How far its middle hangs down, as a share of its span. */
  sag: number
  /** A hinge between each two planks, or a point joint at each side. Either repeats the others. */
  hinged: boolean
  joint?: JointSettings
}

/** Along X, with both ends on the world. `deck` is the height of the top of its middle. */
export function hangBridge(rig: JointRig, { count, pitch, plankMass, sag, hinged, joint }: Bridge) {
  const at = (index: number, z = 0) => [
    (index - count / 2) * pitch,
    -sag * count * pitch * (1 - ((2 * index) / count - 1) ** 2),
    z * pitch,
  ]
  const planks = Array.from({ length: count }, (_, index) =>
    spawnBar(rig, at(index), at(index + 1), plankMass, [0.08 * pitch, 1.6 * pitch], 0.04 * pitch),
  )
  const joints = Array.from({ length: count + 1 }, (_, index) => {
    const ends = index < count ? { a: planks[index], b: planks[index - 1] ?? null } : { a: planks[index - 1] }
    if (hinged) return [rig.join({ type: 'hinge', axis: Z, anchor: at(index), ...ends, ...joint })]
    return [-1.4, 1.4].map((z) => rig.join({ type: 'point', anchor: at(index, z), ...ends, ...joint }))
  })
  return { planks, joints: joints.flat(), deck: at(count / 2)[1] + 0.08 * pitch }
}

/** A level square of balls, each tied to its neighbours or to the world by a rod, or a rope, of `pitch` metres. */
export function hangNet(rig: JointRig, side: number, pitch: number, knotMass: number, hasRopes: boolean) {
  const at = (x: number, z: number) => [(x - (side - 1) / 2) * pitch, 0, (z - (side - 1) / 2) * pitch]
  const cells = Array.from({ length: side * side }, (_, index) => [Math.floor(index / side), index % side])
  const knots = cells.map(([x, z]) =>
    rig.spawn({ shape: sphere(pitch / 3), position: at(x, z), body: { mass: knotMass } }),
  )
  const knotAt = (x: number, z: number) => (Math.min(x, z) < 0 || Math.max(x, z) >= side ? null : knots[x * side + z])
  return cells.flatMap(([x, z], index) => {
    const neighbours = [[x + 1, z], [x, z + 1], ...(x === 0 ? [[-1, z]] : []), ...(z === 0 ? [[x, -1]] : [])]
    const length = hasRopes ? { limits: [0, pitch] } : {}
    return neighbours.map(([u, v]) =>
      rig.join({ type: 'distance', a: knots[index], b: knotAt(u, v), anchorB: at(u, v), ...length }),
    )
  })
}
