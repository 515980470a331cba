import {
  type Component,
  check,
  defineComponent,
  type FeatureKey,
  type FeatureState,
  installFeature,
  type Physics,
  type Plain,
} from '../api/index.js'
import { simulationOf } from '../api/physics.js'
import type { SceneCodec } from './codec.js'
import { BUILT_IN_CODECS } from './codecs/built-in.js'
import { ExtrasTable } from './extras.js'
import { SCENE_LIMITS, type SceneData } from './format.js'
import { checkData, checkRecord, checkText, refuseExcess } from './json.js'
import { checkGeometry, checkMeshWith, type NodeMeshInput } from './meshes.js'

/** What a scene says of a node besides its components. */
export interface NodeInfoSettings {
  /** Default `''`. */
  name?: string
  /** Default `null`. */
  mesh?: NodeMeshInput | null
  /** The game's own. It is kept as a frozen copy. Default `null`. */
  data?: SceneData
}

/** What `installScenes` gives. */
export interface Scenes {
  /** `loadScene` gives it to each node that has a name, a mesh or data, and `saveScene` writes it back. */
  readonly NodeInfo: Component<object, NodeInfoSettings>
  /**
   * Lets a component of the game's be loaded and saved, after the library's and in the order of adding. It takes the
   * place of any other of its name. Returns the function that removes it.
   */
  addCodec(codec: SceneCodec): () => void
}

export const checkNodeName: check.Check<string> = (value, field) => {
  const name = checkText(value, field)
  return name.length > SCENE_LIMITS.nameLength
    ? refuseExcess(field, name.length, SCENE_LIMITS.nameLength, 'characters')
    : name
}

function defineNodeInfo(physics: Physics, infos: Map<number, Plain<NodeInfoSettings>>): Scenes['NodeInfo'] {
  const checkMesh = check.orNull(checkMeshWith(checkGeometry))
  return defineComponent(physics, {
    name: 'NodeInfo',
    live: {},
    check: check.settings<Plain<NodeInfoSettings>>({ name: checkNodeName, mesh: checkMesh, data: checkData }),
    add: (entity) => infos.set(entity, {}),
    set: (entity, settings) => infos.set(entity, { ...infos.get(entity), ...settings }),
    get(entity): NodeInfoSettings {
      const { name = '', mesh = null, data = null } = infos.get(entity) ?? {}
      // Checking makes a copy.
      return { name, mesh: checkMesh(mesh, 'NodeInfo.mesh'), data }
    },
    remove: (entity) => infos.delete(entity),
  })
}

/** The codecs of one `physics`. */
export class CodecRegistry {
  /** The game's codecs, in the order of adding. */
  private readonly own: Map<string, SceneCodec>
  /** The library's codecs that have been made so far. Each holds a component, so a restore must drop it with its feature. */
  private readonly builtIn: Map<string, SceneCodec>

  constructor(
    private readonly physics: Physics,
    state: FeatureState,
  ) {
    this.own = state.map()
    this.builtIn = state.map()
  }

  /** In the order of loading. */
  get names(): string[] {
    return [...Object.keys(BUILT_IN_CODECS).filter((name) => !this.own.has(name)), ...this.own.keys()]
  }

  /** The codecs whose components are defined already. Saving uses only these, so that it installs no feature. */
  get inUse(): SceneCodec[] {
    const defined = new Set(simulationOf(this.physics).registry.all.map((component) => component.name))
    return this.names.filter((name) => defined.has(name) || this.own.has(name)).flatMap((name) => this.find(name) ?? [])
  }

  /** Installs the feature that the component belongs to. */
  find(name: string): SceneCodec | undefined {
    if (!this.own.has(name) && !this.builtIn.has(name) && Object.hasOwn(BUILT_IN_CODECS, name)) {
      this.builtIn.set(name, BUILT_IN_CODECS[name](this.physics))
    }
    return this.own.get(name) ?? this.builtIn.get(name)
  }

  isBuiltIn(codec: SceneCodec): boolean {
    return this.builtIn.get(codec.name) === codec
  }

  add(codec: SceneCodec): () => void {
    const { read, write, component } = checkRecord(codec, 'addCodec: codec')
    const name = check.name(codec.name, 'addCodec: name')
    if (name === 'Transform') check.refuse('addCodec: name', 'another than that which every node has', name)
    check.callback(read, 'addCodec: read')
    check.callback(write, 'addCodec: write')
    if (typeof component !== 'object' || !component) check.refuse('addCodec: component', 'a component', component)
    this.own.set(name, codec)
    return () => {
      if (this.own.get(name) === codec) this.own.delete(name)
    }
  }
}

interface SceneFeature {
  api: Scenes
  codecs: CodecRegistry
  /** By entity, the settings of its `NodeInfo`. A change replaces them. */
  infos: ReadonlyMap<number, Plain<NodeInfoSettings>>
  extras: ExtrasTable
}

const SCENES: FeatureKey<SceneFeature> = { name: 'scenes' }

export function installSceneFeature(physics: Physics): SceneFeature {
  return installFeature(physics, SCENES, (state) => {
    const codecs = new CodecRegistry(physics, state)
    const infos = state.map<number, Plain<NodeInfoSettings>>()
    const api: Scenes = { NodeInfo: defineNodeInfo(physics, infos), addCodec: (codec) => codecs.add(codec) }
    return { api, codecs, infos, extras: new ExtrasTable(physics, state) }
  })
}

/** Gives the `NodeInfo` component, and a way to add the game's own codecs. Calling it again returns the same. */
export function installScenes(physics: Physics): Scenes {
  return installSceneFeature(physics).api
}
