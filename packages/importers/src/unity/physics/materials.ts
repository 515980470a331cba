import { ImportError } from '../../errors.js'
import type { Context } from '../context.js'
import type { UnityNode } from '../hierarchy/nodes.js'
import type { UnityObject } from '../prefabs/objects.js'
import { orFault, type Project } from '../project/project.js'
import type { Document } from '../text/documents.js'
import { fieldsOf } from '../text/fields.js'
import { type Reference, referenceOf } from '../text/values.js'

/** By Unity's numbers for them. Of two modes, the higher counts. */
const COMBINES: ((a: number, b: number) => number)[] = [(a, b) => (a + b) / 2, (a, b) => a * b, Math.min, Math.max]
/** Far above what any surface has. */
const MAX_FRICTION = 1000

interface Material {
  friction: number
  staticFriction: number
  bounciness: number
  frictionCombine: number
  bounceCombine: number
}

export interface Surface {
  friction: number
  restitution: number
}

const UNITY_DEFAULT: Material = {
  friction: 0.6,
  staticFriction: 0.6,
  bounciness: 0,
  frictionCombine: 0,
  bounceCombine: 0,
}

function readMaterial(document: Document): Material {
  const fields = fieldsOf(document)
  const read = (name: string, fallback: number, most: number): number => {
    const value = fields.number(fields.nameAmong(name, `m_${name[0].toUpperCase()}${name.slice(1)}`), fallback)
    return Math.min(Math.max(value, 0), most) || 0
  }
  return {
    friction: read('dynamicFriction', UNITY_DEFAULT.friction, MAX_FRICTION),
    staticFriction: read('staticFriction', UNITY_DEFAULT.staticFriction, MAX_FRICTION),
    bounciness: read('bounciness', 0, 1),
    frictionCombine: Math.floor(read('frictionCombine', 0, COMBINES.length - 1)),
    bounceCombine: Math.floor(read('bounceCombine', 0, COMBINES.length - 1)),
  }
}

const rounded = (value: number): number => Number(value.toPrecision(6))

/**
 * Frictions combine as √(ab) and restitutions as the larger, whatever Unity's modes say. Most of what a collider meets
 * has the default material, so it gets the values that give Unity's result against that.
 */
function surfaceOf(own: Material, usual: Material): Surface {
  const friction = COMBINES[Math.max(own.frictionCombine, usual.frictionCombine)](own.friction, usual.friction)
  const bounce = COMBINES[Math.max(own.bounceCombine, usual.bounceCombine)](own.bounciness, usual.bounciness)
  return {
    friction: rounded(usual.friction > 0 ? friction ** 2 / usual.friction : friction),
    restitution: rounded(bounce),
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
    const own = document ? readMaterial(document) : this.usual
    const surface = surfaceOf(own, this.usual)
    const name = document ? `The material "${fieldsOf(document).text('m_Name')}"` : 'The default material'
    const warn = (message: string): void => this.context.warnings.add(path, `${name}, here and elsewhere, ${message}`)
    if (surface.friction !== rounded(own.friction) || surface.restitution !== rounded(own.bounciness)) {
      warn(
        `has friction ${surface.friction} for ${own.friction} and restitution ${surface.restitution} for ` +
          `${own.bounciness}. There are no combine modes, and these give Unity's result against the default material`,
      )
    }
    if (own.staticFriction !== own.friction) {
      warn(`has its dynamic friction at rest too, in place of the static friction ${own.staticFriction}`)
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
