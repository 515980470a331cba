import { addComponent, getComponent } from 'bitecs'
import { type Component, check, math, type Physics } from '../api/index.js'
import { isList } from '../base/checks.js'
import type { RagdollDefinition } from '../features/ragdolls/definition.js'
import type { SceneCodec, SceneReader, SceneWriter } from './codec.js'
import { checkRecord, readInfinite, type Stored, shorten, toStored, withoutDefaults, writeInfinite } from './json.js'

/**
 * What a setting is, where JSON cannot hold it as it stands: an `entity` (or a list of them), a `shape`, a `ragdoll`
 * definition, a `limit` that may be infinite, or a `vector` in world space, which turns with the scene.
 */
export type SettingKind = 'entity' | 'shape' | 'ragdoll' | 'limit' | 'vector'

/** What `createSceneCodec` needs to know of a component. */
export interface SceneCodecOptions<Settings extends object> {
  /** Its key in a node's `components`. */
  name: string
  /** From `defineComponent`. */
  component: Component<object, Settings>
  /** A setting that equals the one here is left out of the file. These must be the component's own defaults. */
  defaults?: Partial<Settings>
  kinds?: { [Key in keyof Settings]?: SettingKind }
}

function readSetting(kind: SettingKind, value: unknown, field: string, reader: SceneReader): unknown {
  switch (kind) {
    case 'entity':
      return isList(value) ? check.listOf(reader.node)(value, field) : reader.node(value, field)
    case 'shape':
      return reader.shape(value, field)
    case 'ragdoll':
      return reader.ragdoll(value, field)
    case 'limit':
      return readInfinite(value)
    case 'vector':
      return math.rotate(math.vec3(), reader.pose.rotation, check.vector(value, field))
  }
}

function writeSetting(kind: SettingKind, value: unknown, field: string, writer: SceneWriter): unknown {
  const nodeOf = (entity: unknown): number | null => writer.node(check.entity(entity, field))
  switch (kind) {
    case 'entity':
      return isList(value) ? Array.from(value, nodeOf).filter((node) => node !== null) : nodeOf(value)
    case 'shape':
      return writer.shape(check.shape(value, field))
    case 'ragdoll':
      return writer.ragdoll(value as RagdollDefinition)
    case 'limit':
      return writeInfinite(value)
    case 'vector':
      return check.vector(value, field).map(shorten)
  }
}

/** The codec of a component that is stored as its settings. Its callbacks are left out. */
export function createSceneCodec<Settings extends object>(
  physics: Physics,
  { name, component, defaults = {}, kinds = {} }: SceneCodecOptions<Settings>,
): SceneCodec {
  const special: [string, SettingKind | undefined][] = Object.entries(kinds)
  const links = special.filter(([, kind]) => kind === 'entity').map(([key]) => key)
  // `with` checks what it is given.
  const store: Component<object, object> = component

  function convert<Context>(given: Stored, context: Context, convertSetting: Converter<Context>): Stored {
    const settings = { ...given }
    for (const [key, kind] of special) {
      const value = settings[key]
      if (kind && value !== undefined && value !== null) {
        settings[key] = convertSetting(kind, value, `${name}.${key}`, context)
      }
    }
    return settings
  }

  return {
    name,
    component,
    defaults,
    read(stored, reader) {
      const settings = convert(checkRecord(stored, name), reader, readSetting)
      const linked = links.filter((key) => settings[key] !== undefined && settings[key] !== null)
      if (linked.length === 0) {
        const setter = store.with(settings)
        return (entity) => addComponent(physics.world, entity, setter)
      }
      // The entities do not exist yet, so the rest is checked without them.
      store.with({ ...settings, ...Object.fromEntries(linked.map((key) => [key, undefined])) })
      return (entity, entities) => {
        const entityOf = (node: unknown): unknown =>
          isList(node) ? Array.from(node, entityOf) : entities[Number(node)]
        const resolved = Object.fromEntries(linked.map((key) => [key, entityOf(settings[key])]))
        addComponent(physics.world, entity, store.with({ ...settings, ...resolved }))
      }
    },
    write(entity, writer) {
      const settings = convert(getComponent(physics.world, entity, component), writer, writeSetting)
      return toStored(withoutDefaults(settings, defaults))
    },
  }
}

type Converter<Context> = (kind: SettingKind, value: unknown, field: string, context: Context) => unknown
