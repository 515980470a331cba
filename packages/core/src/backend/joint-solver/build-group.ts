import { createPose } from '../../base/math/pose.js'
import { length } from '../../base/math/vector.js'
import { type JointAxis, type JointDescription, type JointEnd, WORLD_BODY } from '../joints.js'
import type { BodyAddresses, JointGroup, JointHost } from './host.js'
import { type Edge, findLoops, GROUND, orderBlocks, type Pivot, planSystems } from './ordering.js'
import type { JointSettings, Records } from './records.js'
import { countBlocks, listTerms, type Term } from './terms.js'

/** A joint that the solver holds. */
export interface HeldJoint {
  readonly description: JointDescription
  readonly terms: readonly Term[]
  readonly address: number
}

/**
 * All joints of a body are coupled, which takes work by the cube of their number. So a body with more than this many is
 * solved as a row of equal pieces that are welded together, with a few of the joints on each.
 */
const MAX_JOINTS_OF_BODY = 8
const JOINTS_OF_PIECE = 3

/**
 * The share of its mobility by which a joint in a loop gives way in one solve, so that joints which repeat each other
 * share their load. It is scaled by the joint's share of the group's mass, or light links would give way too much.
 */
const LOOP_GIVE = 2e-5

/** The same for a contact, whose points repeat each other and never quite agree. */
const CONTACT_GIVE = 1e-3

/** Metres, and a share of the mean length of a link. */
const OFFSET_SLOP = 2e-4
const LEAST_OFFSET_SLOP = 2e-5
const SLOP_SHARE = 2e-3
/** Radians, for one joint and for all of a group. */
const ANGLE_SLOP = 1e-3
const TOTAL_ANGLE_SLOP = 1e-2

const NOWHERE: BodyAddresses = { isDynamic: false, position: 0, rotation: 0, velocity: 0, spin: 0 }
const LOCKED: JointAxis = { min: 0, max: 0, limitSpring: null, spring: null, motor: null, friction: 0 }

function describeWeld(): JointSettings {
  const end = { frame: createPose() }
  const unbreakable = { breakForce: Number.POSITIVE_INFINITY, breakTorque: Number.POSITIVE_INFINITY }
  const axes = new Array<JointAxis>(6).fill(LOCKED)
  return { a: end, b: end, axes, twistAxis: 0, isRadial: false, isCone: false, ...unbreakable }
}

/** A body, or a piece of one. */
interface Node {
  readonly end: JointEnd
  readonly addresses: BodyAddresses
  readonly pieceCount: number
}

/** The nodes, and the two of each joint and then of each weld between pieces. */
interface Graph {
  readonly nodes: Node[]
  readonly pairs: [number, number][]
}

function buildGraph(joints: readonly HeldJoint[], host: JointHost): Graph {
  const ends = joints.flatMap(({ description }) => [description.a, description.b])
  const degrees = new Map<number, number>()
  for (const { body } of ends) degrees.set(body, (degrees.get(body) ?? 0) + 1)
  const nodes: Node[] = []
  const welds: [number, number][] = []
  const places = new Map<number, { first: number; used: number }>()
  const nodeOfEnd = ends.map((end) => {
    const place = places.get(end.body) ?? { first: nodes.length, used: 0 }
    if (place.used === 0) {
      places.set(end.body, place)
      const addresses = end.body === WORLD_BODY ? NOWHERE : host.locate(end.body)
      const degree = degrees.get(end.body) ?? 0
      const pieceCount = addresses.isDynamic && degree > MAX_JOINTS_OF_BODY ? Math.ceil(degree / JOINTS_OF_PIECE) : 1
      for (let piece = 0; piece < pieceCount; piece++) {
        if (piece > 0) welds.push([nodes.length - 1, nodes.length])
        nodes.push({ end, addresses, pieceCount })
      }
    }
    return place.first + Math.min(Math.floor(place.used++ / JOINTS_OF_PIECE), nodes[place.first].pieceCount - 1)
  })
  const pairs = joints.map((_, index): [number, number] => [nodeOfEnd[2 * index], nodeOfEnd[2 * index + 1]])
  return { nodes, pairs: [...pairs, ...welds] }
}

/** How much each pair gives way. */
function findGives({ nodes, pairs }: Graph, edges: readonly Edge[], joints: readonly HeldJoint[]): number[] {
  const hasLock = ({ end }: Node): boolean => end.inverseMass.includes(0) || end.turns.includes(0)
  const isInLoop = findLoops(edges, nodes.map(hasLock))
  const inverseMasses = nodes.map(({ end, pieceCount }) => Math.max(...end.inverseMass) * pieceCount)
  const mass = inverseMasses.reduce((sum, inverse) => sum + (inverse > 0 ? 1 / inverse : 0), 0)
  return pairs.map(([a, b], index) => {
    const give = joints[index]?.description.isContact ? CONTACT_GIVE : isInLoop[index] ? LOOP_GIVE : 0
    return give / Math.max(mass * Math.max(inverseMasses[a], inverseMasses[b]), 1)
  })
}

/** The errors that are left alone. They add up along a chain, so many joints or short links get smaller ones. */
function findSlops(joints: readonly HeldJoint[]): [offset: number, angle: number] {
  const levers = joints.reduce((sum, { description: { a, b } }) => sum + leverOf(a) + leverOf(b), 0)
  const offset = Math.min(Math.max((SLOP_SHARE * levers) / joints.length, LEAST_OFFSET_SLOP), OFFSET_SLOP)
  return [offset, Math.min(TOTAL_ANGLE_SLOP / joints.length, ANGLE_SLOP)]
}

function leverOf({ frame, inverseMass }: JointEnd): number {
  return length(inverseMass) > 0 ? length(frame.position) : 0
}

function countLinks(systems: readonly Pivot[][], edges: readonly Edge[]): number {
  let count = 0
  for (const { edge, later } of systems.flat()) {
    const own = edges[edge].blockCount
    count += (own * (own - 1)) / 2 + own * later.reduce((sum, other) => sum + edges[other].blockCount, 0)
  }
  return count
}

/** Lays out a group in the engine's memory, as one allocation. The result depends only on `joints` and their order. */
export function buildGroup(joints: readonly HeldJoint[], records: Records, host: JointHost): JointGroup {
  const { kernel } = records
  const graph = buildGraph(joints, host)
  const { nodes, pairs } = graph
  const weld = describeWeld()
  const weldTerms = listTerms(weld)
  const edges = pairs.map(([a, b], index) => ({
    a: nodes[a].addresses.isDynamic ? a : GROUND,
    b: nodes[b].addresses.isDynamic ? b : GROUND,
    blockCount: countBlocks(joints[index]?.terms ?? weldTerms),
  }))
  const systems = planSystems(edges, [...edges.keys()])
  const gives = findGives(graph, edges, joints)

  const linkCount = countLinks(systems, edges)
  const blockCount = edges.reduce((sum, edge) => sum + edge.blockCount, 0)
  const weldBytes = records.bytesOf(weldTerms)
  const weldsAt =
    8 * Math.ceil(kernel.groupBytes(nodes.length, systems.length, edges.length, blockCount, linkCount) / 8)
  const address = records.allocate(weldsAt + weldBytes * (edges.length - joints.length))
  kernel.beginGroup(address, nodes.length, systems.length, edges.length, blockCount, linkCount, host.repeatsZ ?? false)
  kernel.setSlops(address, ...findSlops(joints))

  const bodies = nodes.map(({ end, addresses, pieceCount }) => {
    const { position, rotation, velocity, spin, isDynamic } = addresses
    const body = kernel.addBody(address, position, rotation, velocity, spin, isDynamic)
    const [x, y, z] = end.inverseMass.map((inverse) => inverse * pieceCount)
    kernel.setInverseMass(address, body, x, y, z)
    kernel.setInverseMoments(body, ...end.inverseMoments.map((inverse) => inverse * pieceCount), ...end.turns)
    return body
  })
  const blocks = pairs.map(([a, b], index) => {
    const isWeld = index >= joints.length
    const joint = isWeld ? address + weldsAt + weldBytes * (index - joints.length) : joints[index].address
    if (isWeld) {
      records.addRows(joint, weldTerms)
      records.write(joint, weld)
    }
    kernel.addJoint(address, joint, bodies[a], bodies[b], isWeld ? 0 : gives[index])
    return Array.from({ length: edges[index].blockCount }, (_, block) => kernel.blockOf(joint, block))
  })
  for (const pivots of systems) {
    kernel.addSystem(address)
    for (const [block, ...linked] of orderBlocks(pivots, blocks)) {
      kernel.addBlock(address, block)
      for (const other of linked) kernel.addLink(other)
    }
  }

  const listed = [...nodes.keys()].filter((node) => nodes[node].end.body !== WORLD_BODY)
  return {
    address,
    id: joints[0].description.id,
    bodies: listed.map((node) => nodes[node].end.body),
    records: listed.map((node) => bodies[node]),
  }
}
