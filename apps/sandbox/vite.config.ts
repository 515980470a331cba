import { defaultClientConditions, defineConfig } from 'vite'

export default defineConfig({
  // Relative addresses let the build be served from any folder.
  base: './',
  // The packages are read from their sources, so they need no build.
  resolve: { conditions: ['bitphys-source', ...defaultClientConditions] },
  // Kilobytes. three.js and each engine's loader are about a megabyte that cannot be split.
  build: { chunkSizeWarningLimit: 1500 },
})
