import { childOf, type FbxRecord } from './records.js'

/** What FBX 6 calls the root, in text and in binary files. */
const ROOT_NAMES: unknown[] = ['Model::Scene', 'Scene\0\x01Model']

/**
 * Lays an FBX 6 file out as FBX 7 has it. In FBX 6 an object's name is its id, a model holds its own geometry, and the
 * global settings are among the objects.
 */
export function fromVersion6(root: FbxRecord, rootId: string): FbxRecord {
  const given = childOf(root, 'Objects')?.children ?? []
  const objects = given.map((record) => ({ ...record, properties: [record.properties[0], ...record.properties] }))
  const links = (childOf(root, 'Connections')?.children ?? []).map((link) => ({
    ...link,
    properties: link.properties.map((end) => (ROOT_NAMES.includes(end) ? rootId : end)),
  }))
  for (const [index, model] of given.entries()) {
    if (model.name !== 'Model' || !childOf(model, 'Vertices')) continue
    objects.push({ name: 'Geometry', properties: [`#${index}`, '', 'Mesh'], children: model.children })
    links.push({ name: 'C', properties: ['OO', `#${index}`, model.properties[0]], children: [] })
  }
  const children = [
    ...given.filter(({ name }) => name === 'GlobalSettings'),
    { name: 'Objects', properties: [], children: objects },
    { name: 'Connections', properties: [], children: links },
  ]
  return { ...root, children }
}
