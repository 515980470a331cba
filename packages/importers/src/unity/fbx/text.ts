import { ImportError } from '../../errors.js'
import { lineAt } from '../../files/reading.js'
import { checkLimit } from '../../limits.js'
import type { FbxRecord } from './records.js'

/** A comment, an array with its numbers, a record's name, text, a brace, or any other word. */
const TOKEN = /;.*|\*\d+\s*\{\s*a:([^}]*)\}?|([^\s,{}";:]+)(:?)|"([^"\n]*)"?|([{}])/g

export function readTextFbx(text: string, path: string): FbxRecord {
  const root: FbxRecord = { name: '', properties: [], children: [] }
  const open = [root]
  let record = root
  for (const { 1: numbers, 2: word, 3: colon, 4: quoted, 5: brace, index } of text.matchAll(TOKEN)) {
    if (colon) {
      record = { name: word, properties: [], children: [] }
      open[open.length - 1].children.push(record)
    } else if (numbers !== undefined) record.properties.push(numbers.trim() ? numbers.split(',').map(Number) : [])
    else if (brace === '{') checkLimit('valueDepth', open.push(record), path)
    else if (brace === '}' && open.pop() === root) {
      throw new ImportError('malformed', path, 'is not a valid FBX file: a "}" closes nothing', {
        line: lineAt(text, index),
      })
    } else if ((word ?? quoted) !== undefined) record.properties.push(word ?? quoted)
  }
  if (open.length > 1) throw new ImportError('cut-off', path, `is cut off: its ${open[1].name} never closes`)
  return root
}
