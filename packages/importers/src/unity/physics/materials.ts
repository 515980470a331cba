import type { CombineRule } from '@bitphys/core'
import { ImportError } from '../../errors.js'
import type { Context } from '../context.js'
import type { UnityNode } from '../hierarchy/nodes.js'
import type { UnityObject } from '../prefabs/objects.js'
import { orFault, type Project } from '../project/project.js'
import type { Document } from '../text/documents.js'
import { fieldsOf } from '../text/fields.js'
import { type Reference, referenceOf } from '../text/values.js'

/** By Unity's numbers for them. Which of two modes wins is the same there as here. */
const COMBINE_MODES: readonly CombineRule[] = ['average', 'multiply', 'min', 'max']
/** Far above what any surface has. */
const MAX_FRICTION = 1000

export interface Surface {
  friction: number
  restitution: number
  frictionCombine: CombineRule
  restitutionCombine: CombineRule
}

export interface Material extends Surface {
  staticFriction: number
}

export const UNITY_DEFAULT: Material = {
  friction: 0.6,
  staticFriction: 0.6,
  restitution: 0,
  frictionCombine: 'average',
  restitutionCombine: 'average',
}

function readMaterial(document: Document): Material {
  const fields = fieldsOf(document)
  const read = (name: string, fallback: number, most: number): number => {
    const value = fields.number(fields.nameAmong(name, `m_${name[0].toUpperCase()}${name.slice(1)}`), fallback)
    return Number(Math.min(Math.max(value, 0), most).toPrecision(6)) || 0
  }
  const readMode = (name: string): CombineRule => COMBINE_MODES[Math.floor(read(name, 0, COMBINE_MODES.length - 1))]
  return {
    friction: read('dynamicFriction', UNITY_DEFAULT.friction, MAX_FRICTION),
    staticFriction: read('staticFriction', UNITY_DEFAULT.staticFriction, MAX_FRICTION),
    restitution: read('bounciness', 0, 1),
    frictionCombine: readMode('frictionCombine'),
    restitutionCombine: readMode('bounceCombine'),
  }
}

/** Physics materials, each read once. */
export class Materials {
  private usual = UNITY_DEFAULT
  private readonly surfaces = new Map<Document | undefined, Surface>()

  private constructor(
    private readonly project: Project,
    private readonly context: Context,
  ) {}

  static async of(project: Project, context: Context): Promise<Materials> {
    const materials = new Materials(project, context)
    const { defaultMaterial } = context.settings
    const document = defaultMaterial && (await materials.find(defaultMaterial, `${project.root}ProjectSettings`))
    if (document) materials.usual = readMaterial(document)
    return materials
  }

  async surface(node: UnityNode, collider: UnityObject): Promise<Surface> {
    const { m_Material } = collider.values
    const reference = referenceOf(m_Material)
    const document = reference && (await this.find(reference, node.path, collider.follow(m_Material)?.document))
    const surface = this.surfaces.get(document) ?? this.convert(document, node)
    this.surfaces.set(document, surface)
    return surface
  }

  private convert(document: Document | undefined, { path }: UnityNode): Surface {
    const { staticFriction, ...surface } = document ? readMaterial(document) : this.usual
    if (staticFriction !== surface.friction) {
      const name = document ? `The material "${fieldsOf(document).text('m_Name')}"` : 'The default material'
      const change = `has its dynamic friction at rest too, in place of the static friction ${staticFriction}`
      this.context.warnings.add(path, `${name}, here and elsewhere, ${change}`)
    }
    return surface
  }

  private async find({ id, guid }: Reference, path: string, inline?: Document): Promise<Document | undefined> {
    const asset = guid && this.project.pathOf(guid)
    const file = asset ? await orFault(this.project.open(asset)) : undefined
    const document = file instanceof ImportError ? undefined : (file?.byId.get(id) ?? inline)
    if (document && /^Physics?Material$/.test(document.type)) return document
    const fault = file instanceof ImportError ? `cannot be read (${file.message})` : 'is not in the project folder'
    this.context.warnings.add(path, `Its physics material (guid ${guid ?? 'none'}) ${fault}, so it has the default one`)
    return undefined
  }
}
