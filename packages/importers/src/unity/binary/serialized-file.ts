// Unity's binary form: a header, the classes, a table of objects, the files referred to, and then the objects' data.

import { ImportError } from '../../errors.js'
import { checkLimit } from '../../limits.js'
import { Document, type UnityFile } from '../text/documents.js'
import { toHex } from '../text/hex.js'
import { Cursor } from './cursor.js'
import { ObjectReader } from './objects.js'
import { readTypeTree, type TypeNode } from './type-tree.js'

/** The numbers of the format from which on each thing holds. 9 is that of Unity 3.5 and 4, and 22 of 2020 to Unity 6. */
const SINCE = {
  supported: 9,
  scriptTable: 11,
  classHashes: 13,
  longIds: 14,
  strippedObjects: 15,
  strippedClasses: 16,
  scriptsInClasses: 17,
  dependencies: 21,
  longOffsets: 22,
  unsupported: 23,
}
const HEADER_BYTES = 48
const GUID_BYTES = 16
const MONO_BEHAVIOUR = 114

interface ObjectClass {
  tree: TypeNode
  isStripped: boolean
}

interface Entry extends ObjectClass {
  id: string
  start: number
  size: number
}

/** A binary file starts with sizes, whose high bytes are zero. UTF-16 has zeros too, but after its mark. */
export function isSerializedFile(bytes: Uint8Array): boolean {
  return bytes.subarray(0, 2).includes(0)
}

/** Leaves the cursor at the classes. */
function readHeader(cursor: Cursor): { format: number; dataStart: number } {
  const { bytes, path } = cursor
  if (bytes.length < HEADER_BYTES)
    throw new ImportError('cut-off', path, 'is cut off: it has only the start of a binary file')
  cursor.take(4)
  let [size, format, dataStart] = [cursor.uint32(), cursor.uint32(), cursor.uint32()]
  const isBigEndian = cursor.slice(4)[0] !== 0
  if (format < SINCE.supported || format >= SINCE.unsupported || isBigEndian) {
    const known = `binary Unity files of formats ${SINCE.supported} to ${SINCE.unsupported - 1} are read`
    const advice =
      'In Unity, set Edit > Project Settings > Editor > Asset Serialization to Force Text, and save it again'
    throw new ImportError('unsupported', path, `is of an unknown kind (format ${format}): ${known}. ${advice}`)
  }
  if (format >= SINCE.longOffsets) {
    cursor.take(4)
    size = Number(cursor.int64())
    dataStart = Number(cursor.int64())
    cursor.take(8)
  }
  if (size !== bytes.length) {
    const what = `${size > bytes.length ? 'is cut off' : 'is damaged'}: it has ${bytes.length} bytes, and should have ${size}`
    const advice = 'If Git has changed its line ends, mark it as binary in .gitattributes and commit the original again'
    throw new ImportError(size > bytes.length ? 'cut-off' : 'malformed', path, `${what}. ${advice}`)
  }
  cursor.isLittleEndian = true
  cursor.name() // Unity's version.
  cursor.take(4) // The platform.
  if (format >= SINCE.classHashes && cursor.uint8() === 0) {
    throw new ImportError('unsupported', path, 'is from a built game, and does not describe its fields')
  }
  return { format, dataStart }
}

/** By what the objects call them: their class's number, or in later formats their index. */
function readClasses(cursor: Cursor, format: number): Map<number, ObjectClass> {
  const classes = new Map<number, ObjectClass>()
  for (let index = 0, count = cursor.count(); index < count; index++) {
    const number = cursor.int32()
    const isStripped = format >= SINCE.strippedClasses && cursor.uint8() !== 0
    const hasScript = format >= SINCE.scriptsInClasses && cursor.uint16() < 0x8000
    if (format >= SINCE.classHashes)
      cursor.take(GUID_BYTES * (hasScript || number < 0 || number === MONO_BEHAVIOUR ? 2 : 1))
    classes.set(format >= SINCE.strippedClasses ? index : number, { tree: readTypeTree(cursor, format), isStripped })
    if (format >= SINCE.dependencies) cursor.take(4 * cursor.count())
  }
  return classes
}

function readEntries(cursor: Cursor, format: number, dataStart: number): Entry[] {
  const classes = readClasses(cursor, format)
  const hasLongIds = format >= SINCE.longIds || cursor.int32() !== 0
  function readId(): string {
    if (format >= SINCE.longIds) cursor.align()
    return String(hasLongIds ? cursor.int64() : cursor.int32())
  }
  const entries: Entry[] = []
  for (let left = cursor.count(); left > 0; left--) {
    const id = readId()
    const start = dataStart + (format >= SINCE.longOffsets ? Number(cursor.int64()) : cursor.uint32())
    const size = cursor.uint32()
    const found = classes.get(cursor.int32())
    if (format < SINCE.strippedClasses) cursor.take(2) // The class's number again.
    if (format < SINCE.scriptsInClasses) cursor.take(2) // The script's index.
    const isStripped = format >= SINCE.strippedObjects && format < SINCE.scriptsInClasses && cursor.uint8() !== 0
    if (!(start >= 0 && start + size <= cursor.bytes.length)) cursor.refuse('an object lies outside the file')
    // A script that was missing when the file was saved has no class.
    if (found) entries.push({ id, start, size, tree: found.tree, isStripped: isStripped || found.isStripped })
  }
  for (let left = format >= SINCE.scriptTable ? cursor.count() : 0; left > 0; left--) {
    cursor.take(4)
    readId()
  }
  return entries
}

function readGuids(cursor: Cursor): string[] {
  return Array.from({ length: cursor.count() }, () => {
    cursor.name()
    // Its text has the low half of each byte first.
    const guid = toHex(cursor.slice(GUID_BYTES).map((byte) => (byte << 4) | (byte >> 4)))
    cursor.take(4)
    cursor.name()
    return guid
  })
}

/** Each object is read when it is first asked for. */
export function readSerializedFile(bytes: Uint8Array, path: string): UnityFile {
  const cursor = new Cursor(bytes, path)
  const { format, dataStart } = readHeader(cursor)
  const entries = readEntries(cursor, format, dataStart)
  const guids = readGuids(cursor)
  if (entries.length === 0) cursor.refuse('it holds no objects')
  checkLimit('nodes', entries.filter(({ tree }) => tree.type === 'GameObject').length, path)
  const documents = entries.map(({ id, start, size, tree, isStripped }) => {
    const data = (): Cursor => Object.assign(new Cursor(bytes, path, start, start + size), { isLittleEndian: true })
    return new Document(path, id, tree.type, () => new ObjectReader(data(), size, guids).group(tree), 1, isStripped)
  })
  return { path, documents, byId: new Map(documents.map((document) => [document.id, document])), endsInLineBreak: true }
}
