import type { BodyPart } from '../../backend/engine.js'
import { ANY_DOUBLE } from '../../base/math/double.js'
import { composePoses, createPose } from '../../base/math/pose.js'
import { quat, readQuat } from '../../base/math/quaternion.js'
import { add, cross, dot, readVector, scale, subtract, toUnit, vec3 } from '../../base/math/vector.js'
import { Placed } from '../../geometry/placed.js'
import { type ConvexGeometry, isSurface } from '../../geometry/shapes/geometry.js'
import { AREA, Piece } from '../../geometry/volumes/piece.js'
import { OFFSET, PLANE, Planes } from '../../geometry/volumes/planes.js'
import type { BodyTable } from '../../state/bodies/body-table.js'
import type { ColliderTable } from '../../state/colliders/collider-table.js'
import type { Filter } from '../../state/colliders/filter.js'
import type { Region, Regions } from '../../state/fields/regions.js'

/** A piece with less than this share of its part's volume is rounding, as between two volumes with one surface. */
const LEAST_SHARE = 1e-12

const placed = new Placed()
const partPose = createPose()
const piece = new Piece()
/** The planes that cut out the present piece. */
const cuts = new Planes()
const footprint = { spread: ANY_DOUBLE }
const normal = vec3()
const extreme = vec3()

/** A convex piece of a body that lies in one region. */
export class WetPiece {
  /** m³, and from the body's centre of mass to the piece's centre and to that of its part. */
  volume = ANY_DOUBLE
  readonly arm = vec3()
  readonly partArm = vec3()
  readonly partRotation = quat()
  /** As in `Piece`. */
  area = ANY_DOUBLE
  shownArea = ANY_DOUBLE
  readonly waterline = new Float64Array(6)
  /** m/s of the region there. Waves move only what lies at the surface. */
  readonly flow = vec3()
  /** Of the piece's centre through the region: m/s, and its direction. */
  readonly slip = vec3()
  readonly heading = vec3()

  constructor(
    public region: Region,
    public geometry: ConvexGeometry,
  ) {}
}

export interface ImmersionParts {
  bodies: BodyTable
  colliders: ColliderTable
  filter: Filter
}

/** Cuts a body into the pieces that lie in each of the regions around it. No two pieces of one part overlap. */
export class Immersion {
  /** To be set before `find`. */
  readonly pose = createPose()
  readonly linear = vec3()
  readonly angular = vec3()

  readonly pieces: WetPiece[] = []
  count = 0
  /** The regions that reach the present part. Their `planes` are only those that cut it. */
  private readonly reaching: Region[] = []
  /** The share of its hulls' volume that the present collider has. */
  private solidity = ANY_DOUBLE

  constructor(
    private readonly regions: Regions,
    private readonly parts: ImmersionParts,
  ) {}

  find(body: number): void {
    const { bodies, colliders } = this.parts
    const members = bodies.get(body).colliders
    readVector(piece.up, this.regions.up)
    readVector(piece.right, this.regions.right)
    readVector(piece.ahead, this.regions.ahead)
    this.count = 0
    for (let i = 0; i < members.length; i++) {
      if (colliders.sensor[members[i]]) continue
      const { bodyParts } = colliders.get(members[i])
      this.weigh(bodyParts)
      for (let k = 0; k < bodyParts.length; k++) this.addPart(bodyParts[k])
    }
  }

  /** The hulls of a concave mesh overlap and fill some air, and together displace only what the mesh holds. */
  private weigh(parts: readonly BodyPart[]): void {
    let solid = 0
    let hulls = 0
    for (let i = 0; i < parts.length; i++) {
      const { geometry } = parts[i]
      if (geometry.type !== 'hull' || !geometry.massShare) continue
      solid += geometry.massShare.volume
      hulls += geometry.volume
    }
    this.solidity = hulls > 0 ? solid / hulls : 1
  }

  private addPart(part: BodyPart): void {
    const { regions, reaching } = this
    const { geometry, collider } = part
    if (isSurface(geometry)) return
    placed.setPose(geometry, composePoses(partPose, this.pose, part))
    footprint.spread = (geometry.inertia[0] + geometry.inertia[1] + geometry.inertia[2]) / (3 * geometry.volume)
    for (let i = 0, count = 0; i < regions.count; i++) {
      const region = regions.items[i]
      if (!this.parts.filter.accepts(region.field, collider) || !this.keepCuts(region)) continue
      reaching[count] = region
      cuts.end = 0
      for (let at = 0; at < region.planes.end; at += PLANE) cuts.copy(region.planes, at, 1)
      this.carve(geometry, count++, 0)
      if (region.planes.end === 0) return
    }
  }

  /** Leaves a region only the planes that cut `placed`. Returns false if that lies outside. */
  private keepCuts(region: Region): boolean {
    const { planes } = region
    const { outerRadius } = placed.geometry
    this.regions.bound(region, placed.position, footprint)
    const { numbers, end } = planes
    planes.end = 0
    for (let at = 0; at < end; at += PLANE) {
      const offset = numbers[at + OFFSET]
      if (offset >= outerRadius) continue
      if (offset <= -outerRadius) return false
      scale(normal, readVector(normal, numbers, at), offset < 0 ? -1 : 1)
      const isCut = dot(placed.coreSupport(normal, extreme), normal) + placed.rounding > Math.abs(offset)
      if (isCut) planes.copy(planes, at, 1)
      else if (offset < 0) return false
    }
    return true
  }

  /** Takes the regions from `earlier` on out of region `own`. What lies outside a convex one is a convex piece for each plane. */
  private carve(geometry: ConvexGeometry, own: number, earlier: number): void {
    if (earlier === own) {
      this.keepPiece(geometry, this.reaching[own])
      return
    }
    const { planes } = this.reaching[earlier]
    const { end } = cuts
    for (let at = 0; at < planes.end; at += PLANE) {
      cuts.copy(planes, at, -1)
      this.carve(geometry, own, earlier + 1)
      cuts.end -= PLANE
      cuts.copy(planes, at, 1)
    }
    cuts.end = end
  }

  private keepPiece(geometry: ConvexGeometry, region: Region): void {
    const { pieces } = this
    // The waterline of a fluid that lies on this one is left out, which only makes the solver's steps shorter.
    if (!piece.cut(placed, cuts, region.fluid ? region.planes.end : 0)) return
    if (piece.volume < LEAST_SHARE * geometry.volume) return
    if (this.count === pieces.length) pieces.push(new WetPiece(region, geometry))
    const wet = pieces[this.count++]
    const solidity = geometry.type === 'hull' && geometry.massShare ? this.solidity : 1
    wet.region = region
    wet.geometry = geometry
    wet.volume = piece.volume * solidity
    wet.area = piece.area
    for (let k = 0; k < wet.waterline.length; k++) wet.waterline[k] = piece.waterline[k] * solidity
    readQuat(wet.partRotation, partPose.rotation)
    add(wet.arm, subtract(wet.partArm, placed.position, this.pose.position), piece.centre)
    const rise = piece.waterline[AREA] > 0 ? region.rise : 0
    for (let k = 0; k < 3; k++) wet.flow[k] = region.velocity[k] + piece.up[k] * rise
    subtract(wet.slip, add(wet.slip, this.linear, cross(wet.slip, this.angular, wet.arm)), wet.flow)
    if (!toUnit(readVector(wet.heading, wet.slip))) readVector(wet.heading, piece.up)
    piece.show(wet.heading)
    wet.shownArea = piece.shownArea
  }
}
