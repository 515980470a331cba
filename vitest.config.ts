import { fileURLToPath } from 'node:url'
import { defaultServerConditions } from 'vite'
import { defineConfig } from 'vitest/config'

const ALL = ['packages/*/test/**/*.test.ts', 'tests/**/*.test.ts']
/** These simulate a lot, so they run on fresh bundles: Vitest's wrapping of every import would slow the sources down. */
const SIMULATIONS = ['tests/{parity,golden,soak}/**/*.test.ts', 'tests/browser/headless-scenes.test.ts']
/** Those among them that reach into core's files. */
const INSIDERS = '**/{stacks,prepare,without-simd}.test.ts'

const source = (path: string): string => fileURLToPath(new URL(`packages/${path}`, import.meta.url))
const fromSources = { resolve: { conditions: ['bitphys-source', ...defaultServerConditions] } }

export default defineConfig({
  test: {
    // The engines' loaders and the bundles are generated code that Node can run as it is.
    server: { deps: { external: [/packages\/[^/]+\/(engine|dist)\//] } },
    maxWorkers: '100%',
    testTimeout: 120_000,
    hookTimeout: 120_000,
    projects: [
      { extends: true, ssr: fromSources, test: { name: 'sources', include: ALL, exclude: SIMULATIONS } },
      { extends: true, ssr: fromSources, test: { name: 'insiders', include: [`tests/${INSIDERS}`] } },
      {
        extends: true,
        resolve: {
          alias: {
            '@bitphys/three-sync/cut': source('three-sync/src/cut.ts'),
            '@bitphys/three-sync': source('three-sync/src/index.ts'),
            '@bitphys/importers': source('importers/src/index.ts'),
          },
        },
        test: { name: 'bundles', include: SIMULATIONS, exclude: [INSIDERS], globalSetup: 'tests/bundle-packages.ts' },
      },
    ],
  },
})
