// The matrix of a system, J M⁻¹ Jᵀ plus the rows' softness, and its sparse L D Lᵀ factors. For a tree of joints the work
// is linear in their number. A row that is not active gets an inverse pivot of zero, which takes it out of the system.

import { LOCK } from '../../src/kernel/row-kinds'
import { most } from '../math'
import { Block, Body, LINK_BYTES, Link, Row, System } from './records'

/** Every row that is not a lock gives way by this share of its mobility, since two of them can act on one coordinate. */
const LEAST_GIVE: f64 = 1e-9
/** A row is left out if those before it leave it less than this share of its mobility. That much is rounding. */
const LEAST_PIVOT: f64 = 1e-13

/** Adds what one body contributes to a block's diagonal and to its links. */
function addBody(block: Block, body: Body, isB: bool): void {
  const p = isB ? block.row(0).leverB : block.row(0).leverA
  const q = isB ? block.row(1).leverB : block.row(1).leverA
  const r = isB ? block.row(2).leverB : block.row(2).leverA
  const tensor = body.inverseInertia
  // The spin that a unit impulse on each row gives the body.
  const px = tensor.axis(0).dot(p)
  const py = tensor.axis(1).dot(p)
  const pz = tensor.axis(2).dot(p)
  const qx = tensor.axis(0).dot(q)
  const qy = tensor.axis(1).dot(q)
  const qz = tensor.axis(2).dot(q)
  const rx = tensor.axis(0).dot(r)
  const ry = tensor.axis(1).dot(r)
  const rz = tensor.axis(2).dot(r)
  block.d00 += p.times(px, py, pz)
  block.d10 += q.times(px, py, pz)
  block.d11 += q.times(qx, qy, qz)
  block.d20 += r.times(px, py, pz)
  block.d21 += r.times(qx, qy, qz)
  block.d22 += r.times(rx, ry, rz)
  for (let at = block.links; at < block.linksEnd; at += LINK_BYTES) {
    const link = changetype<Link>(at)
    const shared = (isB ? link.shared >> 2 : link.shared) & 3
    const other = link.other
    if (shared === 0 || !other.isActive) continue
    const isMoving = !block.isAngular && !other.isAngular
    const sign: f64 = (shared === 2) === isB ? 1 : -1
    if (block.isPin && other.isPin) {
      const x = shared === 2 ? other.row(0).leverB : other.row(0).leverA
      const y = shared === 2 ? other.row(1).leverB : other.row(1).leverA
      const z = shared === 2 ? other.row(2).leverB : other.row(2).leverA
      link.row(0).add(x.y * py + x.z * pz + body.inverseMass.x * sign, x.y * qy + x.z * qz, x.y * ry + x.z * rz)
      link.row(1).add(y.x * px + y.z * pz, y.x * qx + y.z * qz + body.inverseMass.y * sign, y.x * rx + y.z * rz)
      link.row(2).add(z.x * px + z.y * py, z.x * qx + z.y * qy, z.x * rx + z.y * ry + body.inverseMass.z * sign)
      continue
    }
    for (let i = 0; i < other.rowCount; i++) {
      const row = other.row(i)
      const lever = shared === 2 ? row.leverB : row.leverA
      let first = lever.times(px, py, pz)
      let second = lever.times(qx, qy, qz)
      let third = lever.times(rx, ry, rz)
      if (isMoving) {
        const x = row.direction.x * body.inverseMass.x * sign
        const y = row.direction.y * body.inverseMass.y * sign
        const z = row.direction.z * body.inverseMass.z * sign
        first += block.row(0).direction.times(x, y, z)
        second += block.row(1).direction.times(x, y, z)
        third += block.row(2).direction.times(x, y, z)
      }
      link.row(i).add(first, second, third)
    }
  }
}

/** Returns the row's entry on the diagonal. */
function soften(block: Block, row: Row, mobility: f64): f64 {
  row.slack = mobility * (row.kind === LOCK ? block.give : block.give + LEAST_GIVE)
  return mobility + row.slack + row.softness
}

function assemble(block: Block): void {
  for (let at = block.links; at < block.linksEnd; at += LINK_BYTES) {
    const link = changetype<Link>(at)
    link.row(0).clear()
    link.row(1).clear()
    link.row(2).clear()
  }
  const p = block.row(0).direction
  const q = block.row(1).direction
  const r = block.row(2).direction
  const x = block.a.inverseMass.x + block.b.inverseMass.x
  const y = block.a.inverseMass.y + block.b.inverseMass.y
  const z = block.a.inverseMass.z + block.b.inverseMass.z
  if (block.isPin || block.isAngular) {
    block.d00 = block.isPin ? x : 0
    block.d11 = block.isPin ? y : 0
    block.d22 = block.isPin ? z : 0
    block.d10 = 0
    block.d20 = 0
    block.d21 = 0
  } else {
    block.d00 = p.times(p.x * x, p.y * y, p.z * z)
    block.d10 = q.times(p.x * x, p.y * y, p.z * z)
    block.d20 = r.times(p.x * x, p.y * y, p.z * z)
    block.d11 = q.times(q.x * x, q.y * y, q.z * z)
    block.d21 = r.times(q.x * x, q.y * y, q.z * z)
    block.d22 = r.times(r.x * x, r.y * y, r.z * z)
  }
  if (block.a.isDynamic) addBody(block, block.a, false)
  if (block.b.isDynamic) addBody(block, block.b, true)
  block.d00 = soften(block, block.row(0), block.d00)
  block.d11 = soften(block, block.row(1), block.d11)
  block.d22 = soften(block, block.row(2), block.d22)
  block.unknowns.set(block.d00 * LEAST_PIVOT, block.d11 * LEAST_PIVOT, block.d22 * LEAST_PIVOT)
}

/** Factors a block's diagonal, and takes the block out of those that follow. `unknowns` has its least pivots. */
function eliminate(block: Block): void {
  const floors = block.unknowns
  const i0 = block.row(0).isActive && block.d00 > floors.x ? 1 / block.d00 : 0
  const l10 = block.d10 * i0
  const l20 = block.d20 * i0
  const pivot1 = block.d11 - l10 * block.d10
  const i1 = block.row(1).isActive && pivot1 > floors.y ? 1 / pivot1 : 0
  const below = block.d21 - l20 * block.d10
  const l21 = below * i1
  const pivot2 = block.d22 - l20 * block.d20 - l21 * below
  const i2 = block.row(2).isActive && pivot2 > floors.z ? 1 / pivot2 : 0
  block.d00 = i0
  block.d11 = i1
  block.d22 = i2
  block.d10 = l10
  block.d20 = l20
  block.d21 = l21

  const end = block.linksEnd
  // Backward, so that the links after this one are ready.
  for (let at = end - LINK_BYTES; at >= block.links; at -= LINK_BYTES) {
    const link = changetype<Link>(at)
    const other = link.other
    if (!other.isActive) continue
    const p = link.row(0)
    const q = link.row(1)
    const r = link.row(2)
    p.y -= l10 * p.x
    q.y -= l10 * q.x
    r.y -= l10 * r.x
    p.z -= l20 * p.x + l21 * p.y
    q.z -= l20 * q.x + l21 * q.y
    r.z -= l20 * r.x + l21 * r.y
    const px = p.x * i0
    const py = p.y * i1
    const pz = p.z * i2
    const qx = q.x * i0
    const qy = q.y * i1
    const qz = q.z * i2
    const rx = r.x * i0
    const ry = r.y * i1
    const rz = r.z * i2
    other.d00 -= p.times(px, py, pz)
    other.d10 -= q.times(px, py, pz)
    other.d11 -= q.times(qx, qy, qz)
    other.d20 -= r.times(px, py, pz)
    other.d21 -= r.times(qx, qy, qz)
    other.d22 -= r.times(rx, ry, rz)
    // The other block has a link to each that follows here, in the same order.
    let targetAt = other.links
    for (let laterAt = at + LINK_BYTES; laterAt < end; laterAt += LINK_BYTES) {
      const later = changetype<Link>(laterAt)
      if (!later.other.isActive) continue
      while (changetype<Link>(targetAt).other !== later.other) targetAt += LINK_BYTES
      for (let i = 0; i < later.other.rowCount; i++) {
        const row = later.row(i)
        changetype<Link>(targetAt)
          .row(i)
          .add(-row.times(px, py, pz), -row.times(qx, qy, qz), -row.times(rx, ry, rz))
      }
    }
  }
}

export function factor(system: System): void {
  const end = system.blocksEnd
  // Backward, so that each block knows which of the later ones are active.
  for (let at = end - 4; at >= system.blocks; at -= 4) {
    const block = load<Block>(at)
    block.isActive = block.row(0).isActive || block.row(1).isActive || block.row(2).isActive
    if (block.isActive) assemble(block)
  }
  let nearest = LEAST_PIVOT
  for (let at = system.blocks; at < end; at += 4) {
    const block = load<Block>(at)
    if (!block.isActive) continue
    eliminate(block)
    const floors = block.unknowns
    nearest = most(nearest, most(most(floors.x * block.d00, floors.y * block.d11), floors.z * block.d22))
  }
  system.pivotShare = LEAST_PIVOT / nearest
  system.isFactored = true
}

/** Turns the right-hand side in the active blocks' `unknowns` into the solution. */
export function substitute(system: System): void {
  const end = system.blocksEnd
  for (let at = system.blocks; at < end; at += 4) {
    const block = load<Block>(at)
    if (!block.isActive) continue
    const first = block.unknowns.x
    const second = block.unknowns.y - block.d10 * first
    const third = block.unknowns.z - block.d20 * first - block.d21 * second
    block.unknowns.set(first, second, third)
    const x = -first * block.d00
    const y = -second * block.d11
    const z = -third * block.d22
    for (let linkAt = block.links; linkAt < block.linksEnd; linkAt += LINK_BYTES) {
      const link = changetype<Link>(linkAt)
      if (!link.other.isActive) continue
      link.other.unknowns.add(link.row(0).times(x, y, z), link.row(1).times(x, y, z), link.row(2).times(x, y, z))
    }
  }
  for (let at = end - 4; at >= system.blocks; at -= 4) {
    const block = load<Block>(at)
    if (!block.isActive) continue
    let x = block.unknowns.x
    let y = block.unknowns.y
    let z = block.unknowns.z
    for (let linkAt = block.links; linkAt < block.linksEnd; linkAt += LINK_BYTES) {
      const link = changetype<Link>(linkAt)
      if (!link.other.isActive) continue
      const known = link.other.unknowns
      x -= known.times(link.row(0).x, link.row(1).x, link.row(2).x)
      y -= known.times(link.row(0).y, link.row(1).y, link.row(2).y)
      z -= known.times(link.row(0).z, link.row(1).z, link.row(2).z)
    }
    z *= block.d22
    y = y * block.d11 - block.d21 * z
    block.unknowns.set(x * block.d00 - block.d10 * y - block.d20 * z, y, z)
  }
}
