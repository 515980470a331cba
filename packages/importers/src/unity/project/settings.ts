import { ImportError } from '../../errors.js'
import type { Warnings } from '../../result.js'
import { Fields, fieldsOf } from '../text/fields.js'
import { isMapping, listOf, type Reference, referenceOf, textOf } from '../text/values.js'
import { orFault, type Project } from './project.js'

export const LAYER_COUNT = 32
const BUILT_IN_LAYERS = ['Default', 'TransparentFX', 'Ignore Raycast', '', 'Water', 'UI']
const MATRIX = /^[0-9a-f]{256}$/i
/** Unity's defaults: rad/s, and seconds. */
const MAX_ANGULAR_SPEED = 7
const FIXED_TIMESTEP = 0.02

export interface ProjectSettings {
  /** In Unity's space. */
  gravity: [number, number, number]
  /** 32 different names, of which `named` says which the project gave. */
  layers: string[]
  named: boolean[]
  /** For each layer, the bits of those that it meets. */
  matrix: number[]
  defaultMaterial: Reference | undefined
  maxAngularSpeed: number
  timestep: number
}

async function readManager(project: Project, name: string, warnings: Warnings, loss?: string): Promise<Fields> {
  const path = `${project.root}ProjectSettings/${name}.asset`
  const fields = await orFault(project.open(path).then(({ documents }) => fieldsOf(documents[0])))
  if (!(fields instanceof ImportError)) return fields
  if (fields.reason !== 'not-found') warnings.add(path, `Unity's defaults are used in its place: ${fields.message}`)
  else if (loss) warnings.add(path, `It is not in the project folder, so ${loss}`)
  return new Fields({}, { file: path, line: 1, type: name })
}

function readMatrix(physics: Fields): number[] {
  const hex = physics.text('m_LayerCollisionMatrix') || 'f'.repeat(8 * LAYER_COUNT)
  if (!MATRIX.test(hex)) physics.refuse('m_LayerCollisionMatrix', '256 hexadecimal digits')
  return Array.from({ length: LAYER_COUNT }, (_, layer) => {
    const bytes = [3, 2, 1, 0].map((byte) => hex.slice(8 * layer + 2 * byte, 8 * layer + 2 * byte + 2))
    return Number.parseInt(bytes.join(''), 16)
  })
}

function nameLayers(given: string[]): string[] {
  const names = ['default']
  for (let layer = 1; layer < LAYER_COUNT; layer++) {
    const name = given[layer] || 'Layer'
    names.push(given[layer] && !names.includes(name) ? name : `${name} ${layer}`)
  }
  return names
}

function readTimestep(time: Fields): number {
  if (!isMapping(time.get('Fixed Timestep'))) return time.number('Fixed Timestep', FIXED_TIMESTEP)
  // Unity 6 counts it in ticks of a rate.
  const step = time.group('Fixed Timestep')
  const rate = step.group('m_Rate')
  return (step.number('m_Count', 0) * rate.number('m_Denominator', 1)) / rate.number('m_Numerator', 1)
}

export async function readSettings(project: Project, warnings: Warnings): Promise<ProjectSettings> {
  const physics = await readManager(project, 'DynamicsManager', warnings, 'gravity is 9.81 m/s² and all layers meet')
  const tags = await readManager(project, 'TagManager', warnings)
  const timestep = readTimestep(await readManager(project, 'TimeManager', warnings))
  const given = tags.get('layers') ? listOf(tags.get('layers')).map(textOf) : BUILT_IN_LAYERS
  const gravity = physics.vector('m_Gravity', [0, -9.81, 0])
  if (!gravity.every(Number.isFinite)) physics.refuse('m_Gravity', 'three finite numbers')
  const speedKey = physics.nameAmong('m_DefaultMaxAngularSpeed', 'm_DefaultMaxAngluarSpeed')
  return {
    gravity,
    layers: nameLayers(given),
    named: Array.from({ length: LAYER_COUNT }, (_, layer) => layer === 0 || Boolean(given[layer])),
    matrix: readMatrix(physics),
    defaultMaterial: referenceOf(physics.get('m_DefaultMaterial')),
    maxAngularSpeed: physics.number(speedKey, MAX_ANGULAR_SPEED),
    timestep: timestep > 0 && timestep < 1 ? timestep : FIXED_TIMESTEP,
  }
}
