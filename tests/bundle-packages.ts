import { join } from 'node:path'
import { ROOT, run } from './packages/workspace.js'

/** Brings the bundles that Node loads up to date with the sources. */
export default async function bundlePackages() {
  for (const name of ['core', 'jolt-backend', 'ammo-backend']) {
    const folder = join(ROOT, 'packages', name)
    await run(folder, join(folder, 'node_modules/.bin/rolldown'), '--config', join(ROOT, 'rolldown.config.mjs'))
  }
}
