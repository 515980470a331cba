// One file, since React, its renderer and three.js take a second to import.

import { vi } from 'vitest'
import './physics.js'
import './bodies.js'
import './meshes.js'
import './instances.js'
import './joints.js'
import './components.js'

// React Three Fiber uses layout effects only if it finds a document as it loads, and Suspense ends only those.
await vi.hoisted(async () => {
  vi.stubGlobal('window', { document: { createElement() {} } })
  await import('@react-three/fiber')
  vi.unstubAllGlobals()
})
