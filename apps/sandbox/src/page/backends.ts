async function loadJolt({ threads }: { threads: boolean }) {
  const { joltBackend } = await import('@bitphys/jolt-backend')
  return joltBackend({ threads: threads ? 'auto' : 1 })
}

/** The engines by their names in the address. Each is downloaded when it is first chosen. */
export const BACKENDS = {
  jolt: { title: 'Jolt', load: loadJolt },
  ammo: { title: 'ammo.js', load: async () => (await import('@bitphys/ammo-backend')).ammoBackend() },
}

export type BackendName = keyof typeof BACKENDS

function isBackendName(name: string): name is BackendName {
  return Object.hasOwn(BACKENDS, name)
}

export const BACKEND_NAMES = Object.keys(BACKENDS).filter(isBackendName)
