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

export function arrayOf(record: FbxRecord | undefined): ArrayLike<number> {
  const first = record?.properties[0]
  return typeof first === 'object' ? first : []
}

/** The numbers of each entry in a record's `Properties70`, which follow its name, two types and flags. */
export function settingsOf(record: FbxRecord | undefined): Map<string, number[]> {
  const entries = childOf(record, 'Properties70')?.children ?? []
  return new Map(entries.map(({ properties }) => [String(properties[0]), properties.slice(4).map(Number)]))
}
