// A world in a worker, drawn on the page. Nothing in `page/` imports `host/`, so a page's bundle holds no simulation.

export { type HostOptions, hostPhysics } from './host/host-physics.js'
export type { PhysicsHost, SendContactsOptions } from './host/physics-host.js'
export type { GameTypes } from './messages.js'
export { type ConnectOptions, connectPhysics } from './page/connect-physics.js'
export type { EntityListener, RemotePhysics } from './page/remote-physics.js'
export type { Port } from './port.js'
