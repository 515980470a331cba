// Unity writes nearly everything in a small, regular part of YAML. Reading that part directly is many times faster than
// a full parser, which is left for the rest: quotes, wrapped text, comments, and whatever is malformed.

import { IMPORT_LIMITS } from '../../limits.js'
import type { Mapping, Value } from './values.js'

const ENTRY = /^(\w[\w<>.]*|<\w+>\w+):(?: +|$)/
const FLOW_ENTRY = /^(\w+): (-?[\w.][\w.+-]*)$/
/** Plain text starts with none of YAML's indicators, and holds nothing that would end it early. */
const PLAIN_START = /^(?:[^\s!-'*,:>?@[\]`{|}-]|-\S)/
const EARLY_END = /: | #|:$|\t/
const SPACE = 32

class PlainReader {
  private row = 0
  /** The current line from its first character, and that character's column. Past the end, the column is −1. */
  private line = ''
  private column = -1

  constructor(private readonly lines: string[]) {
    this.advance()
  }

  read(): Mapping | undefined {
    const mapping = this.column === 0 ? this.mapping(0) : undefined
    return this.column < 0 ? mapping : undefined
  }

  private advance(): void {
    this.column = -1
    while (this.column < 0 && this.row < this.lines.length) this.enter(this.lines[this.row++], 0)
  }

  private enter(text: string, start: number): void {
    let spaces = 0
    while (text.charCodeAt(spaces) === SPACE) spaces++
    let end = text.length
    while (end > spaces && text.charCodeAt(end - 1) === SPACE) end--
    this.line = text.slice(spaces, end)
    this.column = this.line === '' ? -1 : start + spaces
  }

  private mapping(depth: number): Mapping | undefined {
    if (depth > IMPORT_LIMITS.valueDepth) return undefined
    const { column } = this
    const mapping: Mapping = {}
    while (this.column === column) {
      const entry = ENTRY.exec(this.line)
      if (!entry || entry[1] in mapping) return undefined
      const rest = this.line.slice(entry[0].length)
      this.advance()
      const value = rest === '' ? this.block(column, depth + 1) : this.inline(rest, column)
      if (value === undefined) return undefined
      mapping[entry[1]] = value
    }
    return this.column < column ? mapping : undefined
  }

  /** What stands on the lines below a key. A list may be as little indented as its key. */
  private block(keyColumn: number, depth: number): Value | undefined {
    if (this.column >= keyColumn && this.line.startsWith('- ')) return this.list(depth)
    return this.column > keyColumn ? this.mapping(depth) : ''
  }

  private list(depth: number): Value[] | undefined {
    const { column } = this
    const list: Value[] = []
    while (this.column === column && this.line.startsWith('- ')) {
      this.enter(this.line.slice(1), column + 1)
      const item = this.line
      const isBlock = ENTRY.test(item)
      if (!isBlock) this.advance()
      const value = isBlock ? this.mapping(depth + 1) : this.inline(item, column)
      if (value === undefined) return undefined
      list.push(value)
    }
    return list
  }

  private inline(text: string, column: number): Value | undefined {
    if (text === '[]') return []
    if (text === '{}') return {}
    if (text[0] !== '{') return PLAIN_START.test(text) && !EARLY_END.test(text) ? text : undefined
    if (!text.endsWith(',') || this.column <= column) return flowMapping(text)
    // Unity wraps a long reference after a comma.
    const whole = `${text} ${this.line}`
    this.advance()
    return flowMapping(whole)
  }
}

function flowMapping(text: string): Mapping | undefined {
  if (!text.endsWith('}')) return undefined
  const mapping: Mapping = {}
  for (const part of text.slice(1, -1).split(', ')) {
    const entry = FLOW_ENTRY.exec(part)
    if (!entry || entry[1] in mapping) return undefined
    mapping[entry[1]] = entry[2]
  }
  return mapping
}

/** The mapping that a full parser would give, or `undefined` if it takes one to tell. */
export function readPlainYaml(text: string): Mapping | undefined {
  return new PlainReader(text.split('\n')).read()
}
