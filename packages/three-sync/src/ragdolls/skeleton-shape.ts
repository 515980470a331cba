// Finds a humanoid in a skeleton whose names say nothing: two pairs of like limbs on one back, with a head above.

import { Matrix4, type Object3D, Vector3 } from 'three'
import { isBelow, nodesOf } from './nodes.js'
import { isSkinnedMesh, localMatrixOf, ownMatrixOf } from './rest-pose.js'

/** The share by which the lengths of a left and a right bone may differ. */
const ASYMMETRY = 0.08
/** The share by which the halves of a limb bone may differ, where a twist bone splits it. */
const UNEVEN_HALVES = 0.3
/** An arm is at least this share of a leg's length. Shorter pairs are breasts, ears or straps. */
const SHORTEST_ARM = 0.35
/** A toe shows the way forward if it is this share of a leg's length ahead of the ankle. */
const SHORTEST_FOOT = 0.05

/** The upper and the lower bone, the hand or foot if there is one, and whatever is furthest out. */
interface Limb {
  upper: Object3D
  lower: Object3D
  end?: Object3D
  tip: Object3D
  length: number
}

interface LimbPair {
  fork: Object3D
  limbs: Limb[]
}

/** The limbs come left first. */
export interface HumanoidShape {
  hips: Object3D
  chest: Object3D
  head: Object3D
  arms: Limb[]
  legs: Limb[]
}

function areAlike(a: number, b: number, share: number): boolean {
  return Math.abs(a - b) <= share * Math.max(a, b)
}

function best<T>(items: readonly T[], score: (item: T) => number): T | undefined {
  const scores = items.map(score)
  return items[scores.indexOf(Math.max(...scores))]
}

/** The bones of a model, where they are now in its entity's space. */
class Skeleton {
  private readonly matrices = new Map<Object3D | null, Matrix4>()
  /** For each bone, the longest way down from it, and its length. */
  private readonly chains = new Map<Object3D, { bones: Object3D[]; length: number }>()
  private vertexCounts: Map<Object3D, number> | undefined

  /** `bones` has parents first. */
  constructor(
    private readonly model: Object3D,
    private readonly bones: readonly Object3D[],
  ) {
    this.matrices.set(model, ownMatrixOf(model))
    for (const node of nodesOf(model)) {
      this.matrices.set(node, localMatrixOf(new Matrix4(), node).premultiply(this.matrixOf(node.parent)))
    }
    for (const bone of [...bones].reverse()) {
      const lengthVia = (child: Object3D): number => this.distance(bone, child) + (this.chains.get(child)?.length ?? 0)
      const next = best(this.childrenOf(bone), lengthVia)
      this.chains.set(bone, { bones: [bone, ...(next ? this.chainOf(next) : [])], length: next ? lengthVia(next) : 0 })
    }
  }

  findHumanoid(): HumanoidShape | undefined {
    const pairs = this.bones.flatMap((fork) => this.findPairs(fork))
    const figures = pairs.flatMap((legs) => this.findFigure(legs, pairs) ?? [])
    // Of skirts, controls and the like, the legs are what reaches furthest down from its own top.
    const figure = best(figures, ({ hips, head, legs: [leg] }) =>
      this.way(leg.end ?? leg.lower, leg.upper).dot(this.way(hips, head).normalize()),
    )
    return figure && this.sortSides(figure)
  }

  private findFigure(legs: LimbPair, pairs: readonly LimbPair[]): HumanoidShape | undefined {
    const [leg] = legs.limbs
    const figures = pairs.flatMap((arms): HumanoidShape[] => {
      const chest = arms.fork
      const hips = isBelow(chest, legs.fork) ? legs.fork : legs.fork.parent
      if (!hips || !isBelow(chest, hips) || chest === legs.fork || arms.limbs[0].length < SHORTEST_ARM * leg.length)
        return []
      if (legs.limbs.some(({ upper }) => chest === upper || isBelow(chest, upper))) return []
      const head = this.findHead(arms, this.way(hips, chest).normalize())
      const hangs = head && this.way(leg.upper, leg.lower).dot(this.way(hips, head)) < 0
      return hangs ? [{ hips, chest, head, arms: arms.limbs, legs: legs.limbs }] : []
    })
    // Plaits fork further up than arms do.
    const lowest = figures.filter(({ chest }) => !figures.some((other) => isBelow(chest, other.chest)))
    return best(lowest, ({ arms: [arm] }) => arm.length)
  }

  /** In the branch beside the arms that rises highest: the bone with the most skin, or else the one after the neck. */
  private findHead({ fork, limbs }: LimbPair, up: Vector3): Object3D | undefined {
    const within = (top: Object3D): Object3D[] => this.bones.filter((bone) => bone === top || isBelow(bone, top))
    const rise = (top: Object3D): number => Math.max(...within(top).map((bone) => this.way(fork, bone).dot(up)))
    const others = this.childrenOf(fork).filter((top) => !limbs.some(({ upper }) => within(top).includes(upper)))
    const neck = best(others, rise)
    if (!neck || !(rise(neck) > 0)) return undefined
    const counts = this.countVertices()
    const skinned = within(neck).filter((bone) => counts.has(bone))
    return best(skinned, (bone) => counts.get(bone) ?? 0) ?? this.chainOf(neck)[1] ?? neck
  }

  private findPairs(fork: Object3D): LimbPair[] {
    const limbs = this.childrenOf(fork).flatMap((child) => this.findLimb(this.chainOf(child)) ?? [])
    const sizes = ({ upper, lower, length }: Limb): number[] => [
      this.distance(fork, upper),
      this.distance(upper, lower),
      length,
    ]
    const match = (a: Limb, b: Limb): boolean =>
      this.distance(a.lower, b.lower) > 0 && sizes(a).every((size, at) => areAlike(size, sizes(b)[at], ASYMMETRY))
    return limbs.flatMap((a, index) =>
      limbs.slice(index + 1).flatMap((b) => (match(a, b) ? { fork, limbs: [a, b] } : [])),
    )
  }

  /** The two long bones of a chain, which may begin with a collarbone and end in fingers. */
  private findLimb(chain: readonly Object3D[]): Limb | undefined {
    const tip = chain[chain.length - 1]
    if (chain.length < 2) return undefined
    if (chain.length === 2) return { upper: chain[0], lower: tip, tip, length: 2 * this.distance(chain[0], tip) }
    const span = (from: number, to: number): number => this.distance(chain[from], chain[to])
    // A twist bone splits a long bone evenly. A collarbone and half an arm can be near to that, but no nearer.
    const evenness = (at: number): number => {
      const halves = [span(at, at + 1), span(at + 1, at + 2)]
      return Math.max(1 - Math.abs(halves[0] - halves[1]) / (UNEVEN_HALVES * Math.max(...halves)), 0) || 0
    }
    const choices = [...chain.keys()].flatMap((at) => [
      ...(at + 2 < chain.length ? [{ at, step: 1, weight: 1 }] : []),
      ...(at + 4 < chain.length ? [{ at, step: 2, weight: evenness(at) * evenness(at + 2) }] : []),
    ])
    const { at, step } =
      best(choices, ({ at, step, weight }) => weight * span(at, at + step) * span(at + step, at + 2 * step)) ??
      choices[0]
    const [upper, lower, end] = [at, at + step, at + 2 * step]
    return {
      upper: chain[upper],
      lower: chain[lower],
      end: chain[end],
      tip,
      length: span(upper, lower) + span(lower, end),
    }
  }

  /** It faces the way that its toes point, or without any +Z, as glTF has it. */
  private sortSides(figure: HumanoidShape): HumanoidShape {
    const { hips, head, arms, legs } = figure
    const up = this.way(hips, head).normalize()
    const toes = legs
      .reduce((sum, { end, tip }) => sum.add(this.way(end ?? tip, tip)), new Vector3())
      .projectOnPlane(up)
    const forward = toes.length() > 2 * SHORTEST_FOOT * legs[0].length ? toes : new Vector3(0, 0, 1)
    // In a mirror, the bones that are called left are on the right.
    const left = up.cross(forward).multiplyScalar(Math.sign(this.matrixOf(hips).determinant()))
    const sort = ([a, b]: Limb[]): Limb[] => (this.way(b.upper, a.upper).dot(left) > 0 ? [a, b] : [b, a])
    return { ...figure, arms: sort(arms), legs: sort(legs) }
  }

  /** The number of vertices that each bone has half or more of. */
  private countVertices(): Map<Object3D, number> {
    if (this.vertexCounts) return this.vertexCounts
    const counts = new Map<Object3D, number>()
    for (const { geometry, skeleton } of nodesOf(this.model).filter(isSkinnedMesh)) {
      const { skinIndex, skinWeight } = geometry.attributes
      if (!skinIndex || !skinWeight || !skeleton) continue
      for (let vertex = 0; vertex < skinIndex.count; vertex++) {
        for (let slot = 0; slot < skinIndex.itemSize; slot++) {
          const bone = skeleton.bones[skinIndex.getComponent(vertex, slot)]
          if (skinWeight.getComponent(vertex, slot) >= 0.5) counts.set(bone, (counts.get(bone) ?? 0) + 1)
        }
      }
    }
    this.vertexCounts = counts
    return counts
  }

  private childrenOf(bone: Object3D): Object3D[] {
    return bone.children.filter((child) => this.chains.has(child))
  }

  private chainOf(bone: Object3D): Object3D[] {
    return this.chains.get(bone)?.bones ?? []
  }

  private matrixOf(node: Object3D | null): Matrix4 {
    return this.matrices.get(node) ?? new Matrix4()
  }

  private way(from: Object3D, to: Object3D): Vector3 {
    const start = new Vector3().setFromMatrixPosition(this.matrixOf(from))
    return new Vector3().setFromMatrixPosition(this.matrixOf(to)).sub(start)
  }

  private distance(a: Object3D, b: Object3D): number {
    return this.way(a, b).length()
  }
}

/** The humanoid among `bones`, which are a model's with parents first, if they have the shape of one. */
export function findHumanoidShape(model: Object3D, bones: readonly Object3D[]): HumanoidShape | undefined {
  return new Skeleton(model, bones).findHumanoid()
}
