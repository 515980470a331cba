/** Folders of a project that hold nothing to import, and often many thousands of files. */
const SKIPPED = /^(\.git|Library|Logs|Temp|node_modules)(\/|$)/

/** A project's paths start below its folder. */
function withoutFolder(path: string): string {
  return path.slice(path.indexOf('/') + 1)
}

async function entriesOf(folder: FileSystemDirectoryEntry): Promise<FileSystemEntry[]> {
  const reader = folder.createReader()
  const entries: FileSystemEntry[] = []
  for (;;) {
    // The reader gives a hundred at a time.
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject))
    if (batch.length === 0) return entries
    entries.push(...batch)
  }
}

const isFolder = (entry: FileSystemEntry): entry is FileSystemDirectoryEntry => entry.isDirectory
const isFile = (entry: FileSystemEntry): entry is FileSystemFileEntry => entry.isFile

async function gather(entry: FileSystemEntry, path: string, files: Map<string, File>): Promise<void> {
  if (SKIPPED.test(path)) return
  if (isFile(entry)) files.set(path, await new Promise((resolve, reject) => entry.file(resolve, reject)))
  if (!isFolder(entry)) return
  await Promise.all((await entriesOf(entry)).map((child) => gather(child, `${path}/${child.name}`, files)))
}

/** The files of a file input, by path. */
export function filesOfList(list: Iterable<File>): Map<string, File> {
  const named = Array.from(list, (file) => [withoutFolder(file.webkitRelativePath) || file.name, file] as const)
  return new Map(named.filter(([path]) => !SKIPPED.test(path)))
}

/** The files of a drop, by path. Call it during the event: the browser takes the items back afterwards. */
export async function filesOfDrop(transfer: DataTransfer): Promise<Map<string, File>> {
  const dropped = Array.from(transfer.items).flatMap((item) => item.webkitGetAsEntry() ?? [])
  if (!dropped.some(isFolder)) return filesOfList(Array.from(transfer.files))
  const entries = dropped.length === 1 && isFolder(dropped[0]) ? await entriesOf(dropped[0]) : dropped
  const files = new Map<string, File>()
  await Promise.all(entries.map((entry) => gather(entry, entry.name, files)))
  return files
}
