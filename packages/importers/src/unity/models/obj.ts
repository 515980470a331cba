// three.js's OBJLoader splits a file at each `o`, where Unity makes one mesh of each `g`, wherever its faces stand.

import { ImportError } from '../../errors.js'
import { checkLimit } from '../../limits.js'
import type { Model, ModelMesh } from '../../models/model.js'
import { triangulate } from '../fbx/triangulate.js'

const DEFAULT_GROUP = 'default'

/** The triangles with only the vertices that they use. */
function meshOf(name: string, corners: number[], points: number[]): ModelMesh {
  const used = [...new Set(corners)]
  const places = new Map(used.map((point, place) => [point, place]))
  const vertices = used.flatMap((point) => points.slice(3 * point, 3 * point + 3))
  return { name, vertices, indices: corners.map((point) => places.get(point) ?? 0) }
}

/** A node and a mesh for each group of a Wavefront OBJ file. */
export function readObj(text: string, path: string): Model {
  const points: number[] = []
  const groups = new Map<string, number[]>()
  let group = DEFAULT_GROUP
  let statement = ''
  for (const [row, line] of text.split('\n').entries()) {
    statement += line
    if (statement.endsWith('\\')) {
      statement = `${statement.slice(0, -1)} `
      continue
    }
    const [keyword, ...words] = statement
      .replace(/(^|\s)#.*/, '')
      .trim()
      .split(/\s+/)
    statement = ''
    const refuse = (fault: string): never => {
      throw new ImportError('malformed', path, `is not a valid OBJ file: ${fault}`, { line: row + 1 })
    }
    if (keyword === 'g') group = words.join('_') || DEFAULT_GROUP
    else if (keyword === 'v') {
      const point = [0, 1, 2].map((axis) => Number(words[axis]))
      if (!point.every(Number.isFinite)) refuse('a vertex needs three numbers')
      checkLimit('vertices', points.push(...point) / 3, path)
    } else if (keyword === 'f') {
      // They count from 1, or back from the latest.
      const corners = words
        .map((word) => Number.parseInt(word, 10))
        .map((at) => (at < 0 ? points.length / 3 + at : at - 1))
      if (!corners.every((at) => at >= 0 && 3 * at < points.length))
        refuse('a face names a vertex that does not come before it')
      const indices = groups.get(group) ?? []
      checkLimit('nodes', groups.set(group, indices).size, path)
      triangulate(indices, corners, points)
    }
  }
  if (groups.size === 0) throw new ImportError('malformed', path, 'is not a valid OBJ file: it has no faces')
  const meshes = Array.from(groups, ([name, corners]) => meshOf(name, corners, points))
  const nodes: Model['nodes'] = meshes.map(({ name }, mesh) => ({
    name,
    parent: null,
    position: [0, 0, 0],
    rotation: [0, 0, 0, 1],
    scale: [1, 1, 1],
    mesh,
  }))
  return { nodes, meshes }
}
