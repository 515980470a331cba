import { parse, YAMLError } from 'yaml'
import { ImportError, messageOf } from '../../errors.js'
import { lineAt } from '../../files/reading.js'
import { checkLimit, IMPORT_LIMITS } from '../../limits.js'
import { readPlainYaml } from './plain-yaml.js'
import type { Value } from './values.js'

const DEEP_INDENT = '  '.repeat(IMPORT_LIMITS.valueDepth)

function toValue(parsed: unknown, depth: number, file: string, line: number): Value {
  if (depth > IMPORT_LIMITS.valueDepth) checkLimit('valueDepth', depth, file, `line ${line}`)
  if (Array.isArray(parsed)) return parsed.map((item) => toValue(item, depth + 1, file, line))
  if (!(parsed instanceof Map)) return typeof parsed === 'string' ? parsed : ''
  const entries = [...parsed].map(([key, item]): [string, Value] => [String(key), toValue(item, depth + 1, file, line)])
  return Object.fromEntries(entries)
}

/**
 * Parses text that starts on `line` of `file`. The failsafe schema keeps every scalar as text: under YAML 1.1, which
 * Unity declares, the key `y` would be `true`.
 */
export function parseYaml(text: string, file: string, line: number): Value {
  const plain = readPlainYaml(text)
  if (plain) return plain
  // Unity puts the quote that closes text with a final line break at the start of a line, which YAML forbids.
  const repaired = text.replace(/^'$/gm, `${DEEP_INDENT}'`)
  let parsed: unknown
  try {
    const options = { mapAsMap: true, uniqueKeys: false, prettyErrors: false, maxAliasCount: 0 }
    parsed = parse(repaired, { schema: 'failsafe', logLevel: 'error', ...options })
  } catch (cause) {
    const offset = cause instanceof YAMLError ? cause.pos[0] : 0
    const details = { line: line + lineAt(repaired, offset) - 1, cause }
    throw new ImportError('malformed', file, `is not valid YAML: ${messageOf(cause)}`, details)
  }
  return toValue(parsed, 0, file, line)
}
