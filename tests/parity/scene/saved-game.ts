import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import {
  type Backend,
  installDestructibles,
  installImpactDamage,
  type LoadSceneOptions,
  loadScene,
  onJointBreak,
  type Physics,
  type SceneFile,
  saveScene,
} from '@bitphys/core'
import { Ajv } from 'ajv'
import { expect } from 'vitest'
import { type Context, createContext } from '../context.js'

export const schema = JSON.parse(
  readFileSync(createRequire(import.meta.url).resolve('@bitphys/core/scene.schema.json'), 'utf8'),
)
export const fitsSchema = new Ajv({ strictTypes: false }).compile(schema)

/** A save as it comes back from a disk, with the entity of each node. */
export function save(physics: Physics, isWanted = (_entity: number) => true) {
  const entities: number[] = []
  const text = JSON.stringify(saveScene(physics, { filter: (entity) => isWanted(entity) && entities.push(entity) > 0 }))
  return { text, file: JSON.parse(text) as SceneFile, entities }
}

/** Loads a world's save into a new world. `twin` gives the copy of an entity. */
export async function fork(backend: Backend, original: Context, options: LoadSceneOptions = {}) {
  const { file, entities } = save(original.physics)
  const copy = await createContext(backend)
  // Ids are handed out again in reverse, so that the copy's order of entities is not the original's.
  loadScene(copy.physics, { ...file, nodes: file.nodes.map(() => ({})), ...NO_LINKS }).unload()
  const level = loadScene(copy.physics, file, { applySettings: true, ...options })
  if (!options.position && !options.rotation) expect(save(copy.physics).file).toEqual(file)
  return { ...copy, level, file, twin: (entity: number) => level.entities[entities.indexOf(entity)] }
}

const NO_LINKS = { contacts: [], blows: [], partingPairs: [], ignoredPairs: [], ragdolls: [], data: null }

/** Logs each damage, death, shatter and broken joint. */
export function logHarm(physics: Physics) {
  const log: { what: string; entity: number; amount: number }[] = []
  const { onDamage, onDeath } = installImpactDamage(physics)
  onDamage(({ entity, cause, amount }) => log.push({ what: `damage by ${cause}`, entity, amount }))
  onDeath(({ entity }) => log.push({ what: 'death', entity, amount: 0 }))
  installDestructibles(physics).onShatter(({ entity }) => log.push({ what: 'shatter', entity, amount: 0 }))
  onJointBreak(physics, ({ joint }) => log.push({ what: 'break', entity: joint, amount: 0 }))
  return log
}
