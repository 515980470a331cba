import { zlibSync } from 'fflate'

type Property = string | number | bigint | Float64Array | Int32Array
type Entry = [name: string, properties: Property[], children?: Entry[]]

export interface FbxNode {
  name: string
  /** The name of an earlier node. */
  parent?: string
  /** Such as `'Lcl Translation'`. */
  settings?: Record<string, number[]>
  /** One polygon. */
  polygon?: number[]
}

function settingsEntry(settings: Record<string, number[]> = {}): Entry {
  return ['Properties70', [], Object.entries(settings).map(([name, values]) => ['P', [name, '', '', '', ...values]])]
}

function entriesOf(nodes: FbxNode[], global: Record<string, number[]>, nameOf: (name: string) => string): Entry[] {
  const objects: Entry[] = []
  const links: Entry[] = []
  for (const [index, { name, parent, settings, polygon }] of nodes.entries()) {
    const id = BigInt(index + 1)
    objects.push(['Model', [id, nameOf(name), 'Null'], [settingsEntry(settings)]])
    links.push(['C', ['OO', id, BigInt(nodes.findIndex((node) => node.name === parent) + 1)]])
    if (!polygon) continue
    const count = polygon.length / 3
    const corners = Int32Array.from({ length: count }, (_, at) => (at === count - 1 ? ~at : at))
    const arrays: Entry[] = [
      ['Vertices', [Float64Array.from(polygon)]],
      ['PolygonVertexIndex', [corners]],
    ]
    objects.push(['Geometry', [id + 1000n, '', 'Mesh'], arrays])
    links.push(['C', ['OO', id + 1000n, id]])
  }
  return [
    ['GlobalSettings', [], [settingsEntry(global)]],
    ['Objects', [], objects],
    ['Connections', [], links],
  ]
}

function entriesOfVersion6(
  nodes: FbxNode[],
  global: Record<string, number[]>,
  nameOf: (name: string) => string,
): Entry[] {
  const settingsOf = (settings: Record<string, number[]> = {}): Entry => [
    'Properties60',
    [],
    Object.entries(settings).map(([name, values]) => ['Property', [name, '', '', ...values]]),
  ]
  const models = nodes.map(({ name, settings, polygon = [] }): Entry => {
    const corners = Array.from({ length: polygon.length / 3 }, (_, at) => (3 * at + 3 === polygon.length ? ~at : at))
    const arrays: Entry[] =
      polygon.length > 0
        ? [
            ['Vertices', polygon],
            ['PolygonVertexIndex', corners],
          ]
        : []
    return ['Model', [nameOf(name), 'Mesh'], [settingsOf(settings), ...arrays]]
  })
  const camera: Entry = ['Model', [nameOf('Producer Top'), 'Camera'], []]
  return [
    ['FBXHeaderExtension', [], [['FBXVersion', [6100]]]],
    ['Objects', [], [camera, ...models, ['GlobalSettings', [], [settingsOf(global)]]]],
    ['Connections', [], nodes.map(({ name, parent = 'Scene' }) => ['Connect', ['OO', nameOf(name), nameOf(parent)]])],
  ]
}

const layoutOf = (version: number) => (version < 7000 ? entriesOfVersion6 : entriesOf)

function textOf([name, properties, children]: Entry): string {
  const values = properties.map((value) => {
    if (typeof value === 'object') return `*${value.length} {\na: ${value.join(',')}\n}`
    return typeof value === 'string' ? `"${value}"` : value
  })
  return `${name}: ${values.join(', ')}${children ? ` {\n${children.map(textOf).join('')}}` : ''}\n`
}

export function textFbx(nodes: FbxNode[], global = {}, version = 7400): Buffer {
  return Buffer.from(
    `; FBX project file\n${layoutOf(version)(nodes, global, (name) => `Model::${name}`)
      .map(textOf)
      .join('')}`,
  )
}

const words = (...values: number[]) => Buffer.from(Uint32Array.from(values).buffer)

function bytesOf(value: Property): Buffer {
  const tagged = (tag: string, ...parts: Uint8Array[]) => Buffer.concat([Buffer.from(tag), ...parts])
  if (typeof value === 'string') return tagged('S', words(Buffer.byteLength(value)), Buffer.from(value))
  if (typeof value === 'number') return tagged('D', Buffer.from(Float64Array.of(value).buffer))
  if (typeof value === 'bigint') return tagged('L', Buffer.from(BigInt64Array.of(value).buffer))
  const packed = zlibSync(new Uint8Array(value.buffer))
  return tagged(value instanceof Int32Array ? 'i' : 'd', words(value.length, 1, packed.length), packed)
}

function appendEntries(start: Buffer, entries: Entry[]): Buffer {
  let file = start
  for (const [name, properties, children] of entries) {
    const at = file.length
    const values = Buffer.concat(properties.map(bytesOf))
    file = Buffer.concat([
      file,
      words(0, properties.length, values.length),
      Buffer.of(name.length),
      Buffer.from(name),
      values,
    ])
    if (children) file = appendEntries(file, children)
    file.writeUInt32LE(file.length, at)
  }
  return Buffer.concat([file, Buffer.alloc(13)])
}

export function binaryFbx(nodes: FbxNode[], global = {}, version = 7400): Buffer {
  const header = Buffer.concat([Buffer.from('Kaydara FBX Binary  \0\x1a\0'), words(version)])
  return appendEntries(
    header,
    layoutOf(version)(nodes, global, (name) => `${name}\0\x01Model`),
  )
}
