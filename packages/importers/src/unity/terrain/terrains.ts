import { check, math, type Shape, type Vec3 } from '@bitphys/core'
import { ImportError } from '../../errors.js'
import { type Context, orLeftOut, Unusable } from '../context.js'
import type { UnityNode } from '../hierarchy/nodes.js'
import type { ColliderPlan, ColliderSources } from '../physics/colliders.js'
import type { UnityObject } from '../prefabs/objects.js'
import type { Templates } from '../prefabs/templates.js'
import { orFault, type Project } from '../project/project.js'
import { mirrorVector, scaled, sum } from '../space.js'
import type { Document } from '../text/documents.js'
import { referenceOf } from '../text/values.js'
import { groundShape } from './ground.js'
import { readHeightmap, readTrees } from './terrain-data.js'
import { Trees } from './trees.js'

interface Ground {
  shape: Shape | undefined
  size: Vec3
}

/** The component that gives an object its terrain: the collider, or the Terrain that is only drawn. */
export function terrainOf(node: UnityNode): UnityObject | undefined {
  return node.component('TerrainCollider') ?? node.component('Terrain')
}

/** Turns terrains into colliders. Each TerrainData is read once. */
export class Terrains {
  private readonly grounds = new Map<Document, Ground>()
  private readonly trees: Trees

  constructor(
    private readonly project: Project,
    templates: Templates,
    private readonly context: Context,
  ) {
    this.trees = new Trees(project, templates, context)
  }

  /** The ground, then the trees. A terrain has its corner at its object, and is neither turned nor scaled by it. */
  async plan(node: UnityNode, terrain: UnityObject, { materials, layers }: ColliderSources): Promise<ColliderPlan[]> {
    const { context } = this
    const data = await this.find(terrain)
    const { shape, size } = this.grounds.get(data) ?? this.read(data)
    const isSolid = terrain.type === 'TerrainCollider'
    const common = {
      node,
      shape: undefined,
      worldRotation: math.quat(),
      isEnabled: isSolid && terrain.fields.flag('m_Enabled', true),
      isTrigger: terrain.fields.flag('m_IsTrigger'),
      surface: await materials.surface(node, terrain),
      filter: layers.filter(node, terrain),
    }
    const drawing = node.component('Terrain')?.fields
    const isDrawn = node.isActive && drawing?.flag('m_Enabled', true) && drawing.flag('m_DrawHeightmap', true)
    const center = sum(node.origin, mirrorVector(scaled(size, [0.5, 0, 0.5]), context.mirror))
    const mesh = { type: 'collider' as const, ...(!isDrawn && { visible: false }) }
    const ground = shape ? [{ ...common, type: 'TerrainCollider', center, mesh, inMetres: () => shape }] : []

    const { fields } = terrain
    if (!isSolid || !fields.flag(fields.nameAmong('m_EnableTreeColliders', 'm_CreateTreeColliders'), true))
      return ground
    const groups = await orLeftOut(context, node, { type: 'tree collider' }, async () => {
      const shapes = await this.trees.shapes(node, readTrees(data), size)
      for (const group of shapes) check.shape(group, 'A tree')
      return shapes
    })
    const trees = (groups ?? []).map((group) => ({
      ...common,
      type: 'Trees',
      center: node.origin,
      inMetres: () => group,
    }))
    return [...ground, ...trees]
  }

  private read(data: Document): Ground {
    const heightmap = readHeightmap(data)
    const ground = { shape: groundShape(heightmap, this.context.mirror), size: heightmap.size }
    if (ground.shape) check.shape(ground.shape, 'Its terrain')
    this.grounds.set(data, ground)
    return ground
  }

  private async find(terrain: UnityObject): Promise<Document> {
    const { m_TerrainData } = terrain.values
    const reference = referenceOf(m_TerrainData)
    if (!reference) throw new Unusable('It has no TerrainData in the file: a script may give it one when the game runs')
    const { id, guid } = reference
    const path = guid && this.project.pathOf(guid)
    if (guid && !path) throw new Unusable(`Its TerrainData (guid ${guid}) is not in the project folder`)
    const file = path ? await orFault(this.project.open(path)) : undefined
    if (file instanceof ImportError) throw new Unusable(`Its TerrainData cannot be read (${file.message})`)
    const data = file ? file.byId.get(id) : terrain.follow(m_TerrainData)?.document
    if (data?.type !== 'TerrainData')
      throw new Unusable(`Its TerrainData &${id} is not in ${path || terrain.document.file}`)
    return data
  }
}
