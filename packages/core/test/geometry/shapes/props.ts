import {
  BoxGeometry,
  type BufferGeometry,
  CircleGeometry,
  CylinderGeometry,
  LatheGeometry,
  SphereGeometry,
  TorusGeometry,
  Vector2,
} from 'three'

export interface Prop {
  type: 'mesh'
  vertices: number[]
  indices: number[]
}

/** One mesh of all these geometries, as they are. */
export function join(...geometries: BufferGeometry[]): Prop {
  const prop: Prop = { type: 'mesh', vertices: [], indices: [] }
  for (const geometry of geometries) {
    const first = prop.vertices.length / 3
    const { array, count } = geometry.getAttribute('position')
    for (const value of array) prop.vertices.push(value)
    for (const index of geometry.index?.array ?? Array(count).keys()) prop.indices.push(first + index)
  }
  return prop
}

/** 1 m wide and 0.5 m high, standing on y = 0. */
export function bucket(sides = 16, wall = 0.05): Prop {
  const outline = [0, 0, 0.5, 0, 0.5, 0.5, 0.5 - wall, 0.5, 0.5 - wall, wall, 0, wall]
  const points = Array.from({ length: 6 }, (_, index) => new Vector2().fromArray(outline, 2 * index))
  return join(new LatheGeometry(points, sides))
}

/** A bucket without thickness, 1 m wide at the top and 0.8 m high, standing on y = 0. */
export function pail(bottom = 0.4): Prop {
  const side = new CylinderGeometry(0.5, bottom, 0.8, 24, 1, true).translate(0, 0.4, 0)
  return join(side, new CircleGeometry(bottom, 24).rotateX(Math.PI / 2))
}

/** Half a sphere without thickness, 1 m wide, standing on y = 0. */
export const bowl = (): Prop =>
  join(new SphereGeometry(0.5, 32, 12, 0, 2 * Math.PI, Math.PI / 2, Math.PI / 2).translate(0, 0.5, 0))

/** About Z. */
export const ring = (around = 32, across = 12): Prop => join(new TorusGeometry(0.4, 0.1, across, around))

/** Each box of a chair as its size and its centre. They touch, and do not overlap. */
export const CHAIR = [
  [0.5, 0.05, 0.5, 0, 0.475, 0],
  [0.5, 0.5, 0.05, 0, 0.75, -0.225],
  ...[-0.225, 0.225].flatMap((x) => [-0.225, 0.225].map((z) => [0.05, 0.45, 0.05, x, 0.225, z])),
]

export const boxes = (list: number[][]): BufferGeometry[] =>
  list.map(([width, height, depth, x, y, z]) => new BoxGeometry(width, height, depth).translate(x, y, z))

export const chair = (): Prop => join(...boxes(CHAIR))

/** About Z and 2 m across: a hub, two discs and eight paddles, all overlapping. */
export function waterWheel(): Prop {
  const disc = (radius: number, width: number, z: number) =>
    new CylinderGeometry(radius, radius, width, 24).rotateX(Math.PI / 2).translate(0, 0, z)
  const paddles = Array.from({ length: 8 }, (_, index) =>
    new BoxGeometry(0.8, 0.05, 0.6).translate(0.6, 0, 0).rotateZ((index * Math.PI) / 4),
  )
  return join(disc(0.3, 0.8, 0), disc(0.9, 0.05, -0.3), disc(0.9, 0.05, 0.3), ...paddles)
}

/** With the triangles for which `isFlipped` holds wound the other way. */
export function rewound(prop: Prop, isFlipped: (triangle: number) => boolean): Prop {
  const indices = prop.indices.map((index, at) =>
    isFlipped(Math.floor(at / 3)) ? prop.indices[at + 2 - 2 * (at % 3)] : index,
  )
  return { ...prop, indices }
}

/** With vertices of its own for each triangle, each moved a little, so that there are cracks everywhere. */
export function cracked({ vertices, indices }: Prop, width: number): Prop {
  const moved = indices.flatMap((index, at) =>
    [0, 1, 2].map((axis) => vertices[3 * index + axis] + width * Math.sin(12.9898 * (3 * at + axis))),
  )
  return { type: 'mesh', vertices: moved, indices: indices.map((_, at) => at) }
}

/** With every other triangle cut in two, which leaves a vertex in the middle of its neighbour's edge. */
export function withTJunctions(prop: Prop): Prop {
  const vertices = [...prop.vertices]
  const indices: number[] = []
  for (let at = 0; at < prop.indices.length; at += 3) {
    const [a, b, c] = prop.indices.slice(at, at + 3)
    const middle = vertices.length / 3
    vertices.push(...[0, 1, 2].map((axis) => (vertices[3 * a + axis] + vertices[3 * b + axis]) / 2))
    indices.push(...(at % 2 ? [a, b, c] : [a, middle, c, middle, b, c]))
  }
  return { type: 'mesh', vertices, indices }
}
