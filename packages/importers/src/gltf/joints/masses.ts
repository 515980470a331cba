import { math, type Vec3 } from '@bitphys/core'
import { AXES, matrixOfPose, transformPoint } from '../file/matrices.js'
import { isDynamic, type Level, type LevelNode } from '../level.js'
import { boundsOf, type SimpleShape } from '../shapes/measures.js'

/** kg/m³, as a collider has by default. */
const DENSITY = 1000
/** What a body with no solid collider has: kilograms, and kg·m² for each of those. */
const DEFAULT_MASS = 1
const DEFAULT_MOMENT = 0.1

/**
 * For a shape that fills a box from −1 to 1: its share of that box, and the mean square of each coordinate. They are
 * exact for the first three. A capsule counts as a cylinder, and a hull or a mesh as halfway from a box to a sphere.
 */
const BOX = { share: 1, squares: [1 / 3, 1 / 3, 1 / 3] }
const SPHERE = { share: Math.PI / 6, squares: [1 / 5, 1 / 5, 1 / 5] }
const CYLINDER = { share: Math.PI / 4, squares: [1 / 4, 1 / 3, 1 / 4] }
const IRREGULAR = { share: 3 / 4, squares: [4 / 15, 4 / 15, 4 / 15] }
const FILLS: Record<SimpleShape['type'], typeof BOX> = {
  box: BOX,
  sphere: SPHERE,
  cylinder: CYLINDER,
  capsule: CYLINDER,
  hull: IRREGULAR,
  mesh: IRREGULAR,
}

interface Lump {
  volume: number
  center: Vec3
  /** Along each of its axes, how far its mass lies from the centre, as a root mean square. */
  spreads: Vec3[]
}

/** In world space. */
interface BodyMass {
  mass: number
  center: Vec3
  /** kg·m², about a line through `center`. */
  momentAbout(direction: Vec3): number
}

/** Estimates what the bodies of a level weigh, which the simulation works out only once the scene is loaded. */
export class Masses {
  private readonly solids = new Map<LevelNode | undefined, LevelNode[]>()
  private readonly bodies = new Map<LevelNode, BodyMass>()

  constructor(level: Level) {
    for (const node of level.nodes.values()) {
      if (!node.solid) continue
      const solids = this.solids.get(node.body) ?? []
      solids.push(node)
      this.solids.set(node.body, solids)
    }
  }

  /** Kilograms: what a push between the bodies of two nodes has to move. */
  between(ends: readonly LevelNode[]): number {
    return this.combine(ends, ({ mass }) => mass)
  }

  /** kg·m²: what a torque between them has to turn, about the line through `point` along `direction`. */
  about(ends: readonly LevelNode[], point: Vec3, direction: Vec3): number {
    return this.combine(
      ends,
      (body) => body.momentAbout(direction) + body.mass * squareOfArm(body.center, point, direction),
    )
  }

  private combine(ends: readonly LevelNode[], resistanceOf: (body: BodyMass) => number): number {
    let inverse = 0
    for (const { body } of ends) {
      if (!body || !isDynamic(body)) continue
      const measured = this.bodies.get(body) ?? measure(body, this.solids.get(body) ?? [])
      this.bodies.set(body, measured)
      inverse += 1 / resistanceOf(measured)
    }
    return 1 / inverse
  }
}

function squareOfArm(from: Vec3, to: Vec3, direction: Vec3): number {
  const arm = math.subtract(math.vec3(), from, to)
  return math.length(math.cross(arm, arm, direction)) ** 2
}

function lumpOf(node: LevelNode, shape: SimpleShape): Lump {
  const { center, halfExtents } = boundsOf(shape)
  const { share, squares } = FILLS[shape.type]
  const matrix = matrixOfPose(node.world)
  const [x, y, z] = AXES.map((axis) => 2 * halfExtents[axis] * math.length(matrix[axis]))
  return {
    volume: share * x * y * z,
    center: transformPoint(matrix, center),
    spreads: AXES.map((axis) => math.scale(math.vec3(), matrix[axis], halfExtents[axis] * Math.sqrt(squares[axis]))),
  }
}

function measure(body: LevelNode, solids: readonly LevelNode[]): BodyMass {
  const settings = body.components.Rigidbody ?? {}
  const lumps = solids.flatMap((node) => (node.solid ? [lumpOf(node, node.solid)] : []))
  const volume = lumps.reduce((sum, lump) => sum + lump.volume, 0)
  const mass = settings.mass ?? (volume * DENSITY || DEFAULT_MASS)
  const centroid = volume > 0 ? math.vec3() : body.world.position
  if (volume > 0) for (const lump of lumps) math.addScaled(centroid, centroid, lump.center, lump.volume / volume)
  const center = settings.centerOfMass ? transformPoint(matrixOfPose(body.world), settings.centerOfMass) : centroid

  const { inertia, inertiaRotation = math.quat() } = settings
  if (inertia) {
    const axes = math.multiplyQuats(math.quat(), body.world.rotation, inertiaRotation)
    const momentAbout = (direction: Vec3): number => {
      const local = math.rotateBack(math.vec3(), axes, direction)
      return math.dot(inertia, math.multiply(local, local, local))
    }
    return { mass, center, momentAbout }
  }
  if (volume === 0) return { mass, center, momentAbout: () => mass * DEFAULT_MOMENT }

  // The rows of the mean of r·rᵀ over the body.
  const rows = [math.vec3(), math.vec3(), math.vec3()]
  for (const lump of lumps) {
    for (const arm of [...lump.spreads, math.subtract(math.vec3(), lump.center, centroid)]) {
      for (const axis of AXES) math.addScaled(rows[axis], rows[axis], arm, (arm[axis] * lump.volume) / volume)
    }
  }
  const momentAbout = (direction: Vec3): number =>
    mass *
    AXES.reduce<number>((sum, axis) => sum + rows[axis][axis] - direction[axis] * math.dot(rows[axis], direction), 0)
  return { mass, center, momentAbout }
}
