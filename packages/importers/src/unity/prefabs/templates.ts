import { ImportError } from '../../errors.js'
import { extensionOf } from '../../files/paths.js'
import { checkLimit } from '../../limits.js'
import type { Warnings } from '../../result.js'
import { modelTemplate } from '../models/model-template.js'
import type { Models } from '../models/models.js'
import { orFault, type Project } from '../project/project.js'
import { checkComplete } from '../text/completeness.js'
import { Document } from '../text/documents.js'
import { entryOf, listOf, referenceOf, textOf, type Value } from '../text/values.js'

/** Components and overrides count toward the limit on nodes, this many as one. */
const OBJECTS_PER_NODE = 20
/** Unity records all of these for the top of every instance, changed or not. */
const ROOT_OVERRIDE = /^m_(LocalPosition|LocalRotation|LocalEulerAnglesHint|RootOrder)/

/** A scene, prefab or model, ready to be copied. */
export interface Template {
  path: string
  documents: Document[]
  instances: Instance[]
  /** Further ids of its documents: Unity has numbered the parts of a model in several ways. */
  aliases?: Map<string, string>
  isModel?: boolean
  /** Why the file could not be read, if this only stands in for it. */
  fault?: string
}

export interface Instance {
  document: Document
  overrides: Value[]
  source: Template
}

/** The ids of the top of an instance, as far as its overrides tell them. */
export function guessRoot(overrides: Value[]): { object: string; transform: string } {
  const counts = new Map<string, number>()
  const renamed = new Set<string>()
  for (const override of overrides) {
    const id = referenceOf(entryOf(override, 'target'))?.id
    const path = textOf(entryOf(override, 'propertyPath'))
    if (id && ROOT_OVERRIDE.test(path)) counts.set(id, (counts.get(id) ?? 0) + 1)
    if (id && path === 'm_Name') renamed.add(id)
  }
  const transform = [...counts].sort((a, b) => b[1] - a[1])[0]?.[0] ?? '2'
  const object = renamed.size === 1 && !renamed.has(transform) ? [...renamed][0] : '1'
  return { object, transform }
}

/** An empty object with the name and the place of an instance whose prefab is not to be had. */
function standIn(instance: Document, overrides: Value[], fault: string): Template {
  const { object, transform } = guessRoot(overrides)
  const { file, line } = instance
  const documents = [
    new Document(file, object, 'GameObject', { m_Name: 'Missing Prefab' }, line),
    new Document(file, transform, 'Transform', { m_GameObject: { fileID: object } }, line),
  ]
  return { path: file, documents, instances: [], fault }
}

/** Old files describe a prefab with a `Prefab` object too, and may hold an instance's objects in full. */
function instancesIn(documents: Document[]): Document[] {
  const old = documents.filter(({ type, isStripped }) => type === 'Prefab' && !isStripped)
  const objects = old.length > 0 ? documents.filter(({ type, isStripped }) => type === 'GameObject' && !isStripped) : []
  const written = new Set(objects.map(({ fields }) => referenceOf(fields.m_PrefabInternal)?.id))
  return [
    ...documents.filter(({ type, isStripped }) => type === 'PrefabInstance' && !isStripped),
    ...old.filter((prefab) => !written.has(prefab.id) && sourceOf(prefab) !== undefined),
  ]
}

function sourceOf({ fields }: Document): string | undefined {
  return referenceOf(fields.m_SourcePrefab ?? fields.m_ParentPrefab)?.guid
}

interface Extent {
  nodes: number
  objects: number
  /** Of prefabs within prefabs. */
  depth: number
}

/** Reads a file and every prefab and model that it has instances of, each once. */
export class Templates {
  private readonly loaded = new Map<string, Template | string>()
  private readonly extents = new Map<Template, Extent>()

  constructor(
    private readonly project: Project,
    private readonly models: Models,
    private readonly warnings: Warnings,
  ) {}

  /** `within` are the files whose instances lead here. */
  async read(path: string, within: string[] = []): Promise<Template> {
    checkLimit('prefabDepth', within.length, within[0], path)
    const file = await this.project.open(path)
    checkComplete(file, this.warnings)
    const instances: Instance[] = []
    for (const document of instancesIn(file.documents)) {
      const overrides = listOf(entryOf(document.fields.m_Modification, 'm_Modifications'))
      const source = await this.source(document, [...within, path])
      instances.push({
        document,
        overrides,
        source: typeof source === 'string' ? standIn(document, overrides, source) : source,
      })
    }
    const template = { path, documents: file.documents, instances }
    this.measure(template)
    return template
  }

  /** The template of an instance, or why there is none. */
  private async source(instance: Document, within: string[]): Promise<Template | string> {
    const guid = sourceOf(instance)
    const path = guid && this.project.pathOf(guid)
    if (!guid || !path) return `Its prefab or model (guid ${guid ?? 'none'}) is not in the project folder`
    if (within.includes(path)) {
      const chain = [...within.slice(within.indexOf(path)), path].join(' > ')
      throw new ImportError('cycle', instance.file, `a prefab contains itself: ${chain}`, { line: instance.line })
    }
    const template = this.loaded.get(path) ?? (await this.load(path, guid, within))
    this.loaded.set(path, template)
    return template
  }

  private async load(path: string, guid: string, within: string[]): Promise<Template | string> {
    if (extensionOf(path) !== '.prefab') {
      const model = await this.models.open(path)
      return typeof model === 'string' ? model : modelTemplate(model, guid)
    }
    const template = await orFault(this.read(path, within))
    if (!(template instanceof ImportError)) return template
    if (template.reason === 'cycle') throw template
    return `Its prefab cannot be read (${template.message})`
  }

  /** Counts before anything is copied, since a few small prefabs within each other can make billions of nodes. */
  private measure(template: Template): Extent {
    const known = this.extents.get(template)
    if (known) return known
    const { path, documents, instances } = template
    const nodes = documents.filter(({ type, isStripped }) => type === 'GameObject' && !isStripped).length
    const extent = { nodes, objects: documents.length, depth: 0 }
    for (const { source, overrides } of instances) {
      const inner = this.measure(source)
      extent.nodes += inner.nodes
      extent.objects += inner.objects + overrides.length
      extent.depth = Math.max(extent.depth, inner.depth + 1)
    }
    checkLimit('nodes', Math.max(extent.nodes, extent.objects / OBJECTS_PER_NODE), path)
    checkLimit('prefabDepth', extent.depth, path)
    this.extents.set(template, extent)
    return extent
  }
}
