import { execFile } from 'node:child_process'
import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { createServer, type PreviewServer, preview, type ViteDevServer } from 'vite'

const ROOT = fileURLToPath(new URL('../../apps/sandbox', import.meta.url))
const VITE = join(ROOT, 'node_modules/vite/bin/vite.js')
/** Port 0 takes any free one. */
const ADDRESS = { host: '127.0.0.1', port: 0 }

export interface Site {
  url: string
  close(): Promise<void>
}

/** Serves the sandbox from a folder that is empty at first, as on a fresh clone. */
async function serve(start: (folder: string) => Promise<ViteDevServer | PreviewServer>): Promise<Site> {
  const folder = await mkdtemp(join(tmpdir(), 'bitphys-sandbox-'))
  const server = await start(folder)
  return {
    url: server.resolvedUrls?.local[0] ?? '',
    async close() {
      await server.close()
      await rm(folder, { recursive: true, force: true })
    },
  }
}

export function serveSources(): Promise<Site> {
  return serve(async (cacheDir) => {
    // An edit must not reload the page. `watch: null` would be lost when Vite merges this with the sandbox's settings.
    const watch = { ignored: () => true }
    const server = await createServer({ root: ROOT, cacheDir, logLevel: 'warn', server: { ...ADDRESS, watch } })
    return server.listen()
  })
}

/** The build is served under a sub-path, where an absolute address of a script or of wasm would fail. */
export function serveBuild(): Promise<Site> {
  return serve(async (outDir) => {
    // Vitest's NODE_ENV would make a development build of it in this process.
    const env = { ...process.env, NODE_ENV: 'production' }
    await promisify(execFile)(process.execPath, [VITE, 'build', ROOT, '--outDir', outDir], { env })
    return preview({ root: ROOT, base: '/games/sandbox/', logLevel: 'warn', build: { outDir }, preview: ADDRESS })
  })
}
