import { defaultServerConditions } from 'vite'
import { defineConfig } from 'vitest/config'

export default defineConfig({
  // Tests run on the packages' sources, so they need no build.
  ssr: { resolve: { conditions: ['bitphys-source', ...defaultServerConditions] } },
  test: {
    include: ['packages/*/test/**/*.test.ts', 'tests/**/*.test.ts'],
    // The engines' loaders are a megabyte of generated code that Node can run as it is.
    server: { deps: { external: [/packages\/[^/]+\/engine\//] } },
    maxWorkers: '100%',
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
})
