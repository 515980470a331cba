import type { Context } from '../context.js'
import type { UnityNode } from '../hierarchy/nodes.js'
import type { UnityObject } from '../prefabs/objects.js'
import { LAYER_COUNT } from '../project/settings.js'

export interface Filter {
  layer?: string
  ignores?: string[]
}

export function layerOf({ object }: UnityNode): number {
  const layer = object.fields.number('m_Layer', 0)
  const isLayer = Number.isInteger(layer) && layer >= 0 && layer < LAYER_COUNT
  return isLayer ? layer : object.fields.refuse('m_Layer', `a whole number below ${LAYER_COUNT}`)
}

/** Turns the layer matrix, and the overrides that Unity 2022 added, into each collider's filter. */
export class Layers {
  /** Those that the project has named or an object is on. */
  private readonly present: number[]

  constructor(
    nodes: readonly UnityNode[],
    private readonly context: Context,
  ) {
    const used = new Set(nodes.map(layerOf))
    this.present = context.settings.named.flatMap((isNamed, layer) => (isNamed || used.has(layer) ? [layer] : []))
  }

  get names(): string[] {
    return this.present.map((layer) => this.context.settings.layers[layer])
  }

  filter(node: UnityNode, collider: UnityObject): Filter {
    const { settings, warnings } = this.context
    const layer = layerOf(node)
    const overriding = [collider, node.body?.rigidbody]
    const bitsOf = (key: string): number =>
      overriding.reduce((bits, component) => bits | (component?.fields.group(key).number('m_Bits', 0) ?? 0), 0)
    const namesOf = (bits: number): string[] =>
      this.present.filter((other) => bits & (1 << other)).map((other) => settings.layers[other])
    const excluded = bitsOf('m_ExcludeLayers')
    const forced = namesOf(bitsOf('m_IncludeLayers') & ~settings.matrix[layer] & ~excluded)
    if (forced.length > 0) {
      const message = `Its Include Layers (${forced.join(', ')}) are left out: both sides must accept a contact`
      warnings.add(node.path, `${message}, and the layer matrix forbids it`)
    }
    const ignores = namesOf(~settings.matrix[layer] | excluded)
    return { ...(layer !== 0 && { layer: settings.layers[layer] }), ...(ignores.length > 0 && { ignores }) }
  }
}
