export type { DebrisComponent, DebrisSettings } from './debris.js'
export type { DestructibleComponent, DestructibleSettings, ShatterEvent } from './destructible.js'
export { type Destructibles, installDestructibles, type ShatterOptions, shatter } from './install.js'
