import { ImportError, type ImportWarning, messageOf } from '../errors.js'
import { importGltf } from '../gltf/import-gltf.js'
import { folderFiles } from '../node/folder-files.js'
import type { ImportResult } from '../result.js'
import { importUnity } from '../unity/import-unity.js'
import { HELP, parseArguments, type Request } from './arguments.js'
import { formatScene, replaceFile } from './output.js'
import { locateInProject } from './project-folder.js'
import { summarize } from './summary.js'

const IMPORTED = 0
const FAILED = 1
const WRONG_ARGUMENTS = 2
const NOT_STRICT = 3

const STANDARD_OUTPUT = '-'

interface Stream {
  write(text: string): unknown
}

export interface Terminal {
  stdout: Stream
  stderr: Stream
}

/** Names come from the file, and may hold characters that would steer the terminal. */
function print(stream: Stream, line: string): void {
  stream.write(`${line.replace(/\p{Cc}/gu, ' ')}\n`)
}

function printWarnings(stream: Stream, warnings: readonly ImportWarning[]): void {
  for (const { path, message } of warnings) print(stream, `warning: ${path}: ${message}`)
}

/** All of `bitphys-import`. Returns the exit code. */
export async function runCommand(args: string[], terminal: Terminal): Promise<number> {
  const { stdout, stderr } = terminal
  let request: Request | 'help'
  try {
    request = parseArguments(args)
  } catch (error) {
    print(stderr, `error: ${messageOf(error)}`)
    print(stderr, 'See bitphys-import --help')
    return WRONG_ARGUMENTS
  }
  if (request === 'help') {
    stdout.write(HELP)
    return IMPORTED
  }

  try {
    return await deliver(request, await importFile(request), terminal)
  } catch (error) {
    if (!(error instanceof ImportError)) throw error
    const isStrict = error.reason === 'strict'
    printWarnings(stderr, error.warnings)
    print(stderr, `error: ${isStrict ? `${error.file}: --strict allows no warnings` : error.message}`)
    return isStrict ? NOT_STRICT : FAILED
  }
}

async function importFile(request: Request): Promise<ImportResult> {
  const { folder, path } = await locateInProject(request)
  const files = folderFiles(folder)
  const { source } = request
  return source.kind === 'Unity' ? importUnity(files, path, source.options) : importGltf(files, path, source.options)
}

async function deliver({ file, output, isQuiet }: Request, result: ImportResult, terminal: Terminal): Promise<number> {
  const { stdout, stderr } = terminal
  printWarnings(stderr, result.warnings)
  try {
    if (output === STANDARD_OUTPUT) for (const chunk of formatScene(result.scene)) stdout.write(chunk)
    else if (output !== undefined) await replaceFile(output, formatScene(result.scene))
  } catch (error) {
    print(stderr, `error: ${output}: cannot be written: ${messageOf(error)}`)
    return FAILED
  }
  if (isQuiet) return IMPORTED
  const stream = output === STANDARD_OUTPUT ? stderr : stdout
  print(stream, `${file}: ${summarize(result)}`)
  if (output !== STANDARD_OUTPUT) print(stream, output ? `Wrote ${output}` : 'Wrote nothing: name a file with -o')
  return IMPORTED
}
