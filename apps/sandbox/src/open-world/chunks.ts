import { getOrigin } from '@bitphys/core'
import { removeEntity } from 'bitecs'
import { BufferGeometry, ConeGeometry, Float32BufferAttribute, Mesh } from 'three'
import { geometryOf } from '../stage/geometry.js'
import { COLORS, paint } from '../stage/paint.js'
import { addProp } from '../stage/props.js'
import { cylinder, terrain } from '../stage/shapes.js'
import type { Stage } from '../stage/stage.js'
import { heightAt, noise, ROAD_REACH, roadAt } from './land.js'

/** Metres across a chunk, and across each of its cells. */
export const CHUNK = 64
const CELL = 2
/** Chunks to each side of the one in the middle. The fog hides what is beyond. */
const REACH = 2
const TREES = 6
const TRUNK = cylinder(0.25, 1.5)
const CROWN = new ConeGeometry(1.8, 5.5, 7).translate(0, 3.2, 0)
const ASPHALT = 0x3a4252
/** Metres by which the road is drawn above the ground. */
const ROAD_LIFT = 0.03

interface Chunk {
  column: number
  row: number
  entity: number
  geometries: BufferGeometry[]
}

/** The picture of the road within a chunk, from the left edge to the right one of each strip. */
function createRoad(middleX: number, middleZ: number, strips: [left: number, right: number][]): BufferGeometry {
  const corners: number[] = []
  for (let z = middleZ - CHUNK / 2; z < middleZ + CHUNK / 2; z += CELL) {
    if (Math.round(roadAt(z) / CHUNK) * CHUNK !== middleX) continue
    for (const [left, right] of strips) {
      for (const corner of [0, 2, 1, 1, 2, 3]) {
        const cornerZ = z + (corner >> 1) * CELL
        const cornerX = roadAt(cornerZ) + (corner & 1 ? right : left)
        corners.push(cornerX - middleX, heightAt(cornerX, cornerZ) + ROAD_LIFT, cornerZ - middleZ)
      }
    }
  }
  const road = new BufferGeometry().setAttribute('position', new Float32BufferAttribute(corners, 3))
  road.computeVertexNormals()
  return road
}

/** Keeps the chunks of land around a place, and drops the others. */
export class Chunks {
  private readonly loaded = new Map<string, Chunk>()

  constructor(private readonly stage: Stage) {}

  get count(): number {
    return this.loaded.size
  }

  /** Makes at most `budget` new chunks around a position on the land, the nearest first, so that no tick takes long. */
  stream(x: number, z: number, budget: number): void {
    const [column, row] = [Math.round(x / CHUNK), Math.round(z / CHUNK)]
    for (const [key, chunk] of this.loaded) {
      // A little further than they are made, so that driving along a border makes none twice.
      if (Math.max(Math.abs(chunk.column - x / CHUNK), Math.abs(chunk.row - z / CHUNK)) < REACH + 0.75) continue
      removeEntity(this.stage.world, chunk.entity)
      for (const geometry of chunk.geometries) geometry.dispose()
      this.loaded.delete(key)
    }
    for (let ring = 0, left = budget; ring <= REACH; ring++) {
      for (let across = column - ring; across <= column + ring; across++) {
        for (let along = row - ring; along <= row + ring; along++) {
          const key = `${across} ${along}`
          if (!this.loaded.has(key) && left-- > 0) this.loaded.set(key, this.create(across, along))
        }
      }
    }
  }

  /** Neighbours work out the heights of their border from the same numbers, so they meet exactly. */
  private create(column: number, row: number): Chunk {
    const { stage } = this
    const { Transform, Collider } = stage.physics.components
    const [middleX, middleZ] = [column * CHUNK, row * CHUNK]
    const [originX, originY, originZ] = getOrigin(stage.physics)
    const shape = terrain(CHUNK, CHUNK / CELL, (x, z) => heightAt(middleX + x, middleZ + z))
    const position = [middleX - originX, -originY, middleZ - originZ]
    const entity = stage.spawn(Transform.with({ position }), Collider.with({ shape, layer: 'ground' }))

    const ground = new Mesh(geometryOf(shape), paint(0x5f937d, 'grid'))
    const [points, normals, coordinates] = ['position', 'normal', 'uv'].map((name) =>
      ground.geometry.getAttribute(name),
    )
    for (let at = 0; at < points.count; at++) {
      const [x, z] = [middleX + points.getX(at), middleZ + points.getZ(at)]
      // Normals from the chunk's own triangles would show its border.
      const [slopeX, slopeZ] = [heightAt(x + 1, z) - points.getY(at), heightAt(x, z + 1) - points.getY(at)]
      normals.setXYZ(at, -slopeX, 1, -slopeZ)
      coordinates.setXY(at, points.getX(at) / CELL / 2, points.getZ(at) / CELL / 2)
    }
    const edge = ROAD_REACH - 0.2
    const lines = createRoad(middleX, middleZ, [
      [-ROAD_REACH, -edge],
      [edge, ROAD_REACH],
    ])
    const road = createRoad(middleX, middleZ, [[-edge, edge]])
    const meshes = [ground, new Mesh(road, paint(ASPHALT)), new Mesh(lines, paint(COLORS.white))]
    for (const mesh of meshes) mesh.receiveShadow = true
    stage.scene.add(ground.add(...meshes.slice(1)))
    stage.view.bind(entity, ground)

    for (let tree = 0; tree < TREES; tree++) {
      const [x, z] = [0, 1].map((axis) => (noise(column, row, 2 * tree + axis) - 0.5) * CHUNK)
      if (Math.abs(middleX + x - roadAt(middleZ + z)) < 2 * ROAD_REACH) continue
      const position = [x, heightAt(middleX + x, middleZ + z) + 1, z]
      addProp(stage, { shape: TRUNK, position, color: 0x7a5c48, parent: entity })
      const crown = new Mesh(CROWN, paint(0x2f7d5b, 'faceted'))
      crown.position.fromArray(position)
      crown.castShadow = true
      ground.add(crown)
    }
    return { column, row, entity, geometries: meshes.map((mesh) => mesh.geometry) }
  }
}
