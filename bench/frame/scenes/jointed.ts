import type { Vec3 } from '@bitphys/core'
import { Quaternion, Vector3 } from 'three'
import { type BodyPlan, GRAVITY, type JointPlan, type Scene, type ShapePlan } from '../scene.js'
import { capsule, fixed, floor, noise, sphere } from './parts.js'

const X = new Vector3(1, 0, 0)
const Y = new Vector3(0, 1, 0)

/** A capsule between two points. */
function bone(shape: ShapePlan, from: Vector3, to: Vector3): BodyPlan {
  const { x, y, z, w } = new Quaternion().setFromUnitVectors(Y, to.clone().sub(from).normalize())
  return { shape, position: from.clone().lerp(to, 0.5).toArray(), rotation: [x, y, z, w] }
}

/** Let go at 45 degrees. Every other chain has hinges. */
export function chains(): Scene {
  const bodies: BodyPlan[] = []
  const joints: JointPlan[] = []
  const [link, hook] = [capsule(0.08, 0.15), sphere(0.02)]
  for (let chain = 0; chain < 50; chain++) {
    const at = (links: number) => new Vector3(0.5 * links * Math.SQRT1_2, 12 - 0.5 * links * Math.SQRT1_2, chain - 25)
    bodies.push(fixed(hook, at(-0.2).toArray()))
    for (let i = 0; i < 20; i++) {
      const [parent, child] = [bodies.length - 1, bodies.length]
      joints.push({ type: chain % 2 ? 'hinge' : 'point', parent, child, anchor: at(i).toArray(), axis: [0, 0, 1] })
      bodies.push(bone(link, at(i), at(i + 1)))
    }
  }
  return { bodies, joints, gravity: GRAVITY, warmUp: 90, frames: 120, agreement: { meanHeight: 0.15 } }
}

/** Its joint is at `from`. */
interface Part {
  from: Vec3
  to: Vec3
  radius: number
  parent?: number
  hinge?: { axis: Vec3; limits: [number, number] }
}

const bend = (axis: Vec3, least: number, most: number): Part['hinge'] => ({ axis, limits: [least, most] })

/** Shoulders and hips are free point joints, because Rapier's JavaScript API has no limits for those. */
const FIGURE: Part[] = [
  { from: [0, 0.9, 0], to: [0, 1.16, 0], radius: 0.11 },
  { from: [0, 1.16, 0], to: [0, 1.52, 0], radius: 0.13, parent: 0, hinge: bend([1, 0, 0], -0.4, 0.8) },
  { from: [0, 1.52, 0], to: [0, 1.8, 0], radius: 0.1, parent: 1, hinge: bend([1, 0, 0], -0.5, 0.7) },
  ...[1, -1].flatMap((side, index): Part[] => {
    const at = (x: number, y: number): Vec3 => [x * side, y, 0]
    const [elbow, knee] = [bend([0, -side, 0], -0.1, 2.2), bend([1, 0, 0], -0.1, 2.2)]
    return [
      { from: at(0.16, 1.42), to: at(0.47, 1.42), radius: 0.055, parent: 1 },
      { from: at(0.47, 1.42), to: at(0.8, 1.42), radius: 0.05, parent: 3 + 4 * index, hinge: elbow },
      { from: at(0.1, 0.9), to: at(0.12, 0.47), radius: 0.075, parent: 0 },
      { from: at(0.12, 0.47), to: at(0.12, 0.02), radius: 0.06, parent: 5 + 4 * index, hinge: knee },
    ]
  }),
]

/** Figures that lie flat in nine columns, and land on each other. */
export function ragdolls(): Scene {
  const next = noise(11)
  const bodies = [floor(50)]
  const joints: JointPlan[] = []
  const shapes = FIGURE.map(({ from, to, radius }) =>
    capsule(radius, new Vector3(...from).distanceTo(new Vector3(...to)) / 2 - radius),
  )
  for (let i = 0; i < 80; i++) {
    const turn = new Quaternion().setFromAxisAngle(Y, 6.28 * next())
    turn.multiply(new Quaternion().setFromAxisAngle(X, (i % 3 ? 1.57 : -1.57) + 0.3 * next()))
    const across = (column: number): number => (column % 3) * 2 + 0.1 * next()
    const centre = new Vector3(across(i), 0.5 + Math.floor(i / 9) * 0.6, across(Math.floor(i / 3)))
    const place = ([x, y, z]: Vec3) => new Vector3(x, y - 0.9, z).applyQuaternion(turn).add(centre)
    const first = bodies.length
    for (const [index, { from, to, parent, hinge }] of FIGURE.entries()) {
      bodies.push(bone(shapes[index], place(from), place(to)))
      if (parent === undefined) continue
      joints.push({
        type: hinge ? 'hinge' : 'point',
        parent: first + parent,
        child: first + index,
        anchor: place(from).toArray(),
        axis: (hinge ? new Vector3(...hinge.axis) : X.clone()).applyQuaternion(turn).toArray(),
        limits: hinge?.limits,
      })
    }
  }
  return { bodies, joints, gravity: GRAVITY, warmUp: 60, frames: 90, agreement: { meanHeight: 0.12 } }
}
