import { parseArgs } from 'node:util'
import { check } from '@bitphys/core'
import { extensionOf } from '../files/paths.js'
import { COLLIDER_CHOICES } from '../gltf/hints.js'
import type { GltfOptions } from '../gltf/import-gltf.js'
import type { UnityOptions } from '../unity/options.js'

export const HELP = `Usage: bitphys-import <file> -o <scene.json> [options]

Turns a Unity scene or prefab (.unity, .prefab), or a glTF (.gltf, .glb), into a scene for loadScene.

  -o, --output <file>   Where to write the scene; - for standard output. Without it, the file is only checked.
      --project <dir>   The folder that references may not leave. Default: the Unity or Godot project that the
                        file is in, or else the file's own folder.
      --strict          Fail if there is any warning.
  -q, --quiet           Print no summary.
  -h, --help            Print this.

Unity:
      --mirror <axis>   The axis that is mirrored to make the level right-handed: x (default) or z.
      --destructibles   Make a Destructible of each trigger that has inactive bodies below it.

glTF:
      --colliders <how> named (default) gives colliders to nodes such as Floor-col; none does not. In a file with
                        no physics, mesh, hull and box also give one to every other mesh.
      --scene <index>   Which of the file's scenes to import.
      --hard-limits     Make every joint limit hard, whatever its stiffness.

Exit codes:
  0  Imported, with or without warnings.
  1  The file could not be imported, or the scene could not be written.
  2  The arguments are wrong.
  3  There were warnings, and --strict is set.
An existing output file is changed only with exit code 0.
`

export type Source = { kind: 'Unity'; options: UnityOptions } | { kind: 'glTF'; options: GltfOptions }

export interface Request {
  file: string
  output: string | undefined
  project: string | undefined
  isQuiet: boolean
  source: Source
}

const KINDS = new Map<string, Source['kind']>([
  ['.unity', 'Unity'],
  ['.prefab', 'Unity'],
  ['.gltf', 'glTF'],
  ['.glb', 'glTF'],
])

const OWN_OPTIONS = { Unity: ['mirror', 'destructibles'], glTF: ['colliders', 'scene', 'hard-limits'] } as const

/** Editors' own files, which are not read. */
const EDITORS = new Map([
  ['.blend', 'Blender'],
  ['.tscn', 'Godot'],
  ['.scn', 'Godot'],
])

const OPTIONS = {
  output: { type: 'string', short: 'o' },
  project: { type: 'string' },
  strict: { type: 'boolean' },
  quiet: { type: 'boolean', short: 'q' },
  help: { type: 'boolean', short: 'h' },
  mirror: { type: 'string' },
  destructibles: { type: 'boolean' },
  colliders: { type: 'string' },
  scene: { type: 'string' },
  'hard-limits': { type: 'boolean' },
} as const

/** Throws if the arguments are wrong. */
export function parseArguments(args: string[]): Request | 'help' {
  const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true })
  if (values.help) return 'help'
  if (positionals.length === 0) throw new Error('Name the file to import')
  if (positionals.length > 1) {
    throw new Error(
      `Name one file, not ${positionals.length}. A path with spaces needs quotes, and the output needs -o`,
    )
  }
  const [file] = positionals
  const kind = kindOf(file)
  const otherKind = kind === 'Unity' ? 'glTF' : 'Unity'
  const stray = OWN_OPTIONS[otherKind].find((name) => values[name] !== undefined)
  if (stray) throw new Error(`--${stray} is for ${otherKind} files, and ${file} is a ${kind} file`)

  const { output, project, strict, mirror = 'x', destructibles, colliders, scene } = values
  if (output === '') check.refuse('--output', 'the path of a file', output)
  if (output !== undefined && KINDS.has(extensionOf(output)))
    check.refuse('--output', "a scene, not an editor's file", output)
  if (scene !== undefined && !/^\d{1,9}$/.test(scene)) check.refuse('--scene', 'an index, such as 0', scene)
  const unity = { strict, destructibles, mirror: check.oneOf(['x', 'z'])(mirror, '--mirror') }
  const gltf = {
    strict,
    colliders: colliders === undefined ? undefined : check.oneOf(COLLIDER_CHOICES)(colliders, '--colliders'),
    scene: scene === undefined ? undefined : Number(scene),
    hardLimits: values['hard-limits'],
  }
  const source: Source = kind === 'Unity' ? { kind, options: unity } : { kind, options: gltf }
  return { file, output, project, isQuiet: values.quiet ?? false, source }
}

function kindOf(file: string): Source['kind'] {
  const extension = extensionOf(file)
  const kind = KINDS.get(extension)
  if (kind) return kind
  const editor = EDITORS.get(extension)
  const advice = editor ? `. Export it from ${editor} as glTF 2.0` : ''
  throw new Error(`${file} is none of ${[...KINDS.keys()].join(', ')}${advice}`)
}
