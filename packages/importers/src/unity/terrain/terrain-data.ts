import type { Vec3 } from '@bitphys/core'
import { checkLimit } from '../../limits.js'
import { Unusable } from '../context.js'
import type { Document } from '../text/documents.js'
import { Fields, fieldsOf } from '../text/fields.js'
import { bytesOf } from '../text/hex.js'
import { listOf, type Reference, referenceOf } from '../text/values.js'

/** The sample that stands for a terrain's full height. */
const FULL_HEIGHT = 32766
/** Heights are rounded to a tenth of a millimetre, which keeps the scene's text short. */
const STEPS_PER_METRE = 1e4

/** In Unity's space, from the terrain's corner. */
export interface Heightmap {
  /** Cells along X and along Z. */
  columns: number
  rows: number
  /** Metres. */
  size: Vec3
  heightAt(x: number, z: number): number
  /** Of a cell. `undefined` if the terrain has no holes. */
  isHole: ((x: number, z: number) => boolean) | undefined
}

export interface Tree {
  prefab: Reference
  /** As shares of the terrain's size. */
  position: Vec3
  scale: Vec3
  /** Radians about Y. */
  heading: number
}

export function readHeightmap(document: Document): Heightmap {
  const fields = fieldsOf(document).group('m_Heightmap')
  const [width, depth] = ['m_Width', 'm_Height'].map((key) => fields.number(fields.nameAmong('m_Resolution', key), 0))
  const samples = bytesOf(fields, 'm_Heights')
  if (
    ![width, depth].every((count) => Number.isInteger(count) && count >= 2) ||
    samples.byteLength !== 2 * width * depth
  ) {
    throw new Unusable(`${document.file} has ${samples.byteLength / 2} heights for its ${width} × ${depth} samples`)
  }
  checkLimit('vertices', width * depth, document.file)
  const [columns, rows] = [width - 1, depth - 1]
  // Unity 2019.3 renamed the mask. It is empty until a hole is painted.
  const mask = bytesOf(fields, fields.nameAmong('m_Holes', 'm_SurfaceMask'))
  if (mask.byteLength > 0 && mask.byteLength !== columns * rows) {
    throw new Unusable(`${document.file} has a mask of ${mask.byteLength} holes for its ${columns} × ${rows} cells`)
  }
  const [cellX, height, cellZ] = fields.vector('m_Scale', [1, 1, 1])
  const steps = (height * STEPS_PER_METRE) / FULL_HEIGHT
  return {
    columns,
    rows,
    size: [columns * cellX, height, rows * cellZ],
    heightAt: (x, z) => Math.round(samples.getInt16(2 * (z * width + x), true) * steps) / STEPS_PER_METRE,
    isHole: mask.byteLength > 0 ? (x, z) => mask.getUint8(z * columns + x) < 128 : undefined,
  }
}

export function readTrees(document: Document): Tree[] {
  const details = fieldsOf(document).group('m_DetailDatabase')
  const entries = (key: string): Fields[] =>
    listOf(details.get(key)).map((entry) => new Fields(entry, document, `${key}.`))
  const prefabs = entries('m_TreePrototypes').map((prototype) => referenceOf(prototype.get('prefab')))
  return entries('m_TreeInstances').flatMap((tree): Tree | [] => {
    const prefab = prefabs[tree.number('index', 0)]
    const [width, height] = [tree.number('widthScale', 1), tree.number('heightScale', 1)]
    if (!prefab) return []
    return {
      prefab,
      position: tree.vector('position'),
      scale: [width, height, width],
      heading: tree.number('rotation', 0),
    }
  })
}
