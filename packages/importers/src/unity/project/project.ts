import { ImportError } from '../../errors.js'
import type { ProjectFiles } from '../../files/project-files.js'
import { decodeText, readBytes, readText } from '../../files/reading.js'
import type { Warnings } from '../../result.js'
import { isSerializedFile, readSerializedFile } from '../binary/serialized-file.js'
import { splitDocuments, type UnityFile } from '../text/documents.js'

const GUID = /^guid: *["']?([0-9a-f]{32})/im
/** The assets that an import may need. Leaving out the others spares reading a `.meta` for every texture. */
const ASSET = /\.(prefab|asset|mesh|physics?material|cs|fbx|gltf|glb|obj|blend|dae|3ds|ma|mb|max|spm|st)\.meta$/i
const ASSET_FOLDERS = ['Assets', 'Packages']
/** How many `.meta` files are open at once. */
const BATCH = 64

/** The folder that holds the `Assets` that `path` is in, or `''` if there is no such. */
async function findRoot(files: ProjectFiles, path: string): Promise<string> {
  const parts = path.split('/')
  const roots = parts.flatMap((part, index) => (ASSET_FOLDERS.includes(part) ? [parts.slice(0, index)] : []))
  const prefixes = roots.map((root) => root.map((part) => `${part}/`).join(''))
  for (const prefix of prefixes) {
    if ((await files.list(`${prefix}ProjectSettings`)).length > 0) return prefix
  }
  return prefixes[0] ?? ''
}

async function readUnityFile(files: ProjectFiles, path: string): Promise<UnityFile> {
  const bytes = await readBytes(files, path)
  return isSerializedFile(bytes) ? readSerializedFile(bytes, path) : splitDocuments(decodeText(bytes, path), path)
}

/** A Unity project, whose assets are found by the guid in their `.meta` files. */
export class Project {
  private readonly paths = new Map<string, string>()
  private readonly opened = new Map<string, Promise<UnityFile>>()

  private constructor(
    readonly files: ProjectFiles,
    /** Empty, or ending in a slash. */
    readonly root: string,
    private readonly warnings: Warnings,
  ) {}

  static async around(files: ProjectFiles, path: string, warnings: Warnings): Promise<Project> {
    const root = await findRoot(files, path)
    const folders = ASSET_FOLDERS.map((folder) => root + folder)
    // The file may be in a package's own repository, or have been copied out with its neighbours.
    const isInProject = folders.some((folder) => path.startsWith(`${folder}/`))
    const project = new Project(files, root, warnings)
    await project.index(isInProject ? folders : [''])
    return project
  }

  pathOf(guid: string): string | undefined {
    return this.paths.get(guid)
  }

  /** Reads an asset, once. */
  open(path: string): Promise<UnityFile> {
    const file = this.opened.get(path) ?? readUnityFile(this.files, path)
    this.opened.set(path, file)
    return file
  }

  private async index(folders: string[]): Promise<void> {
    const listed = await Promise.all(folders.map((folder) => this.files.list(folder)))
    const metas = listed.flat().filter((path) => ASSET.test(path))
    const faults: ImportError[] = []
    for (let start = 0; start < metas.length; start += BATCH) {
      const batch = metas.slice(start, start + BATCH)
      const texts = await Promise.all(batch.map((meta) => orFault(readText(this.files, meta))))
      for (const [index, text] of texts.entries()) {
        if (text instanceof ImportError) faults.push(text)
        else this.add(GUID.exec(text)?.[1].toLowerCase(), batch[index].slice(0, -'.meta'.length))
      }
    }
    if (faults.length === 0) return
    const others = faults.length > 1 ? `, nor can those of ${faults.length - 1} more .meta files` : ''
    this.warnings.add(faults[0].file, `Its asset cannot be found${others} (${faults[0].message})`)
  }

  private add(guid: string | undefined, path: string): void {
    if (guid && !this.paths.has(guid)) this.paths.set(guid, path)
  }
}

/** For a file that the import can do without. Passing a limit still ends it. */
export async function orFault<T>(work: Promise<T>): Promise<T | ImportError> {
  try {
    return await work
  } catch (error) {
    if (error instanceof ImportError && error.reason !== 'too-large') return error
    throw error
  }
}
