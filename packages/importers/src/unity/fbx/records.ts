/** Whole numbers of 64 bits are ids, and stay text. */
export type Property = string | number | ArrayLike<number>

/** An FBX file, binary or text, is a tree of these. */
export interface FbxRecord {
  name: string
  properties: Property[]
  children: FbxRecord[]
}

export function childOf(record: FbxRecord | undefined, name: string): FbxRecord | undefined {
  return record?.children.find((child) => child.name === name)
}

/** FBX 7 has a type for an array. In FBX 6 each number is a property. */
export function arrayOf(record: FbxRecord | undefined): ArrayLike<number> {
  const properties = record?.properties ?? []
  return typeof properties[0] === 'object' ? properties[0] : properties.map(Number)
}

/** The numbers of each of a record's settings, which follow its name, its flags, and two types or in FBX 6 one. */
export function settingsOf(record: FbxRecord | undefined): Map<string, number[]> {
  const entries = (childOf(record, 'Properties70') ?? childOf(record, 'Properties60'))?.children ?? []
  return new Map(
    entries.map(({ name, properties }) => [String(properties[0]), properties.slice(name === 'P' ? 4 : 3).map(Number)]),
  )
}
