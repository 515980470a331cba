import { defaultClientConditions, defineConfig } from 'vite'

/** A page has threads only if it is cross-origin isolated. */
const headers = { 'Cross-Origin-Opener-Policy': 'same-origin', 'Cross-Origin-Embedder-Policy': 'require-corp' }

export default defineConfig({
  // Relative addresses let the build be served from any folder.
  base: './',
  server: { headers },
  preview: { headers },
  // The packages are read from their sources, so they need no build.
  resolve: { conditions: ['bitphys-source', ...defaultClientConditions] },
  // Kilobytes. three.js and each engine's loader are about a megabyte that cannot be split.
  build: { chunkSizeWarningLimit: 1500 },
})
