import { ImportError } from '../../errors.js'
import { checkLimit } from '../../limits.js'
import { entryOf, isMapping, type Mapping } from './values.js'
import { parseYaml } from './yaml.js'

const HEADER = /^--- !u!\d+ &(-?\d{1,20})( stripped)?[ \t]*$/
const TYPE_NAME = /^\s*(\w+):/

/** One object of a Unity file. Its fields are parsed when first asked for, so most of a scene never is. */
export class Document {
  constructor(
    readonly file: string,
    /** Unity's fileID. */
    readonly id: string,
    /** Such as `'BoxCollider'`. */
    readonly type: string,
    /** Its text, its fields, or what reads them. */
    private content: string | Mapping | (() => Mapping),
    /** Of its header. */
    readonly line = 1,
    /** It only stands for an object inside a prefab instance. */
    readonly isStripped = false,
  ) {}

  get fields(): Mapping {
    if (typeof this.content === 'function') this.content = this.content()
    if (typeof this.content !== 'string') return this.content
    const fields = entryOf(parseYaml(this.content, this.file, this.line + 1), this.type)
    this.content = isMapping(fields) ? fields : {}
    return this.content
  }

  /** Whether it may have a field, told without parsing it. */
  mentions(key: string): boolean {
    return typeof this.content === 'string' ? this.content.includes(key) : key in this.fields
  }

  /** The fields of a script are not always valid YAML, and its object must be found all the same. */
  peekReference(key: string): string | undefined {
    if (typeof this.content !== 'string') return undefined
    return new RegExp(`^  ${key}: \\{fileID: (-?\\d+)\\}`, 'm').exec(this.content)?.[1]
  }
}

export interface UnityFile {
  path: string
  documents: Document[]
  byId: Map<string, Document>
  /** Unity ends every file with a line break. */
  endsInLineBreak: boolean
}

function countLines(text: string): number {
  let count = 0
  for (let end = text.indexOf('\n'); end >= 0; end = text.indexOf('\n', end + 1)) count++
  return count
}

/** Unity's headers are not valid YAML, so the text is split on them and each object is parsed by itself. */
export function splitDocuments(text: string, path: string): UnityFile {
  const byId = new Map<string, Document>()
  let start = text.startsWith('---') ? 0 : text.indexOf('\n---') + 1
  let line = countLines(text.slice(0, start)) + 1
  let nodes = 0
  while (text.startsWith('---', start)) {
    const end = text.indexOf('\n---', start) + 1 || text.length
    const bodyStart = text.indexOf('\n', start) + 1 || end
    const body = text.slice(bodyStart, end)
    const header = HEADER.exec(text.slice(start, bodyStart).trimEnd())
    const type = TYPE_NAME.exec(body)?.[1]
    if (!header || !type) {
      if (end === text.length && !body.includes('\n')) throw cutOff(path, line, 'an object has only its start')
      throw new ImportError('malformed', path, 'an object must start with "--- !u!CLASS &ID" and its type', { line })
    }
    const [, id, stripped] = header
    if (byId.has(id)) {
      const message = `has the object &${id} twice, first on line ${byId.get(id)?.line}. A merge may have doubled it`
      throw new ImportError('malformed', path, message, { line })
    }
    if (type === 'GameObject') checkLimit('nodes', ++nodes, path)
    byId.set(id, new Document(path, id, type, body, line, stripped !== undefined))
    line += countLines(body) + 1
    start = end
  }
  if (byId.size > 0) return { path, documents: [...byId.values()], byId, endsInLineBreak: text.endsWith('\n') }
  if ('%YAML'.startsWith(text.trimStart().slice(0, 5))) throw cutOff(path, 1, 'it holds no objects')
  throw new ImportError('unsupported', path, 'is not a Unity text file: no line starts with "--- !u!"')
}

export function cutOff(path: string, line: number, evidence: string): ImportError {
  return new ImportError('cut-off', path, `is cut off: ${evidence}. Get the whole file, or save it again`, { line })
}
