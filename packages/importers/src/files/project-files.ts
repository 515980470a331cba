/**
 * The files of one project folder, which is all that an importer can reach. Paths start at that folder and use `/`.
 * Importers pass only paths that are free of `.` and `..`.
 */
export interface ProjectFiles {
  /** The file's bytes, or `null` if there is no such file. */
  read(path: string): Promise<Uint8Array | null>
  /** The paths of all files at any depth in `folder` (`''` for the whole project), sorted. None if it is absent. */
  list(folder: string): Promise<string[]>
}
