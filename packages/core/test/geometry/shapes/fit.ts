import { Box3, Triangle, Vector3 } from 'three'
import type { Part } from '../../../src/geometry/shapes/geometry.js'
import type { Prop } from './props.js'

function trianglesOf({ vertices, indices }: Prop): Triangle[] {
  const corner = (at: number) => new Vector3().fromArray(vertices, 3 * indices[at])
  return Array.from(
    { length: indices.length / 3 },
    (_, index) => new Triangle(corner(3 * index), corner(3 * index + 1), corner(3 * index + 2)),
  ).filter((triangle) => triangle.getArea() > 1e-12)
}

/** Each hull's planes in the mesh's frame. The parts must not be turned. */
function planesOf(parts: readonly Part[]): number[][] {
  return parts.map(({ geometry, position: [x, y, z] }) => {
    if (geometry.type !== 'hull') throw new Error(`A ${geometry.type} is no hull`)
    const { planes } = geometry
    return Array.from(planes, (value, at) =>
      at % 4 < 3 ? value : value + planes[at - 3] * x + planes[at - 2] * y + planes[at - 1] * z,
    )
  })
}

const along = (planes: number[], at: number, { x, y, z }: Vector3) =>
  planes[at] * x + planes[at + 1] * y + planes[at + 2] * z

function entry(planes: number[], origin: Vector3, direction: Vector3): number {
  let [first, last] = [0, Infinity]
  for (let at = 0; at < planes.length && first <= last; at += 4) {
    const rate = along(planes, at, direction)
    const distance = (planes[at + 3] - along(planes, at, origin)) / rate
    if (rate < 0) first = Math.max(first, distance)
    else last = Math.min(last, distance)
  }
  return first <= last ? first : Infinity
}

function heightOver(planes: number[], point: Vector3): number {
  let height = -Infinity
  for (let at = 0; at < planes.length; at += 4) height = Math.max(height, along(planes, at, point) - planes[at + 3])
  return height
}

/**
 * As shares of the mesh's longest side: the farthest from the mesh that a ray meets the hulls, and the farthest that a
 * point of the mesh lies outside them.
 */
export function measureFit(prop: Prop, parts: readonly Part[], rays = 500): { excess: number; shortfall: number } {
  const triangles = trianglesOf(prop)
  const hulls = planesOf(parts)
  const size = Math.max(...new Box3().setFromArray(prop.vertices).getSize(new Vector3()))
  let seed = 1
  const random = () => {
    seed = (seed * 48271) % 2147483647
    return seed / 2147483647
  }
  const nearest = new Vector3()
  let [excess, shortfall] = [0, 0]
  for (let ray = 0; ray < rays; ray++) {
    const { a, b, c } = triangles[Math.floor(random() * triangles.length)]
    const aim = a.clone().lerp(b, random()).lerp(c, random())
    shortfall = Math.max(shortfall, Math.min(...hulls.map((planes) => heightOver(planes, aim))))
    const direction = new Vector3(random() - 0.5, random() - 0.5, random() - 0.5).normalize()
    const origin = aim.addScaledVector(direction, -3 * size)
    const distance = Math.min(...hulls.map((planes) => entry(planes, origin, direction)))
    if (distance === Infinity) continue
    const hit = origin.addScaledVector(direction, distance)
    let gap = Infinity
    for (let index = 0; index < triangles.length && gap > excess; index++) {
      gap = Math.min(gap, triangles[index].closestPointToPoint(hit, nearest).distanceTo(hit))
    }
    excess = Math.max(excess, gap)
  }
  return { excess: excess / size, shortfall: shortfall / size }
}
