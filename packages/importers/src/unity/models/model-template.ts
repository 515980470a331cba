import type { ModelNode } from '../../models/model.js'
import type { Template } from '../prefabs/templates.js'
import { mirrorRotation, mirrorVector, scaled } from '../space.js'
import { Document } from '../text/documents.js'
import type { Mapping } from '../text/values.js'
import { ModelIds, ROOT_NAME } from './meta.js'
import type { ProjectModel } from './models.js'

const ROOT_PATH = `${ROOT_NAME}/root`
const EMPTY_ROOT: ModelNode = {
  name: '',
  parent: null,
  position: [0, 0, 0],
  rotation: [0, 0, 0, 1],
  scale: [1, 1, 1],
  mesh: null,
}

interface Made {
  path: string
  transform: string
}

function partsOf(numbers: number[]): Mapping {
  return Object.fromEntries(numbers.map((value, index) => ['xyzw'[index], String(value)]))
}

/** Unity makes the only top node of a file the root of the model, and otherwise puts an empty root over them. */
function soleTopOf({ nodes, meta, keepsRoot }: ProjectModel): ModelNode | undefined {
  const tops = nodes.filter(({ parent }) => parent === null)
  const isKept = keepsRoot || meta.keepsRoot || tops.length !== 1 || meta.table.has(`Transform ${tops[0].name}`)
  return isKept ? undefined : tops[0]
}

/** The objects that Unity makes of a model file, with their ids. It mirrors X, and converts lengths to metres. */
export function modelTemplate(model: ProjectModel, guid: string): Template {
  const documents: Document[] = []
  const aliases = new Map<string, string>()
  const ids = new ModelIds(model.meta.table)

  function add(type: string, path: string, name: string, fields: Mapping): string {
    const [id, ...others] = ids.next(type, type === 'GameObject' ? path : `${path}/${type}`, name)
    for (const other of others) aliases.set(other, id)
    documents.push(new Document(model.path, id, type, fields))
    return id
  }

  function addNode(node: ModelNode, parent?: Made): Made {
    const path = parent ? `${parent.path}/${node.name}` : ROOT_PATH
    const unique = ids.uniqueName(node.name)
    const name = parent ? unique : ROOT_NAME
    const shownName = parent ? node.name : model.path.replace(/^.*\/|\.[^./]*$/g, '')
    const m_GameObject = { fileID: add('GameObject', path, name, { m_Name: shownName }) }
    const transform = add('Transform', path, name, {
      m_GameObject,
      m_Father: { fileID: parent?.transform ?? '0' },
      m_LocalPosition: partsOf(mirrorVector(scaled(node.position, model.scale), 'x')),
      m_LocalRotation: partsOf(mirrorRotation(node.rotation, 'x')),
      m_LocalScale: partsOf(node.scale),
    })
    if (node.mesh === null) return { path, transform }
    const m_Mesh = { fileID: model.meshIds[node.mesh], guid }
    add('MeshFilter', path, name, { m_GameObject, m_Mesh })
    add('MeshRenderer', path, name, { m_GameObject })
    if (model.meta.addsColliders) add('MeshCollider', path, name, { m_GameObject, m_Mesh })
    return { path, transform }
  }

  const soleTop = soleTopOf(model)
  const root = addNode(soleTop ?? EMPTY_ROOT)
  const made: Made[] = []
  for (const node of model.nodes) {
    made.push(node === soleTop ? root : addNode(node, node.parent === null ? root : made[node.parent]))
  }
  return { path: model.path, documents, instances: [], aliases, isModel: true }
}
