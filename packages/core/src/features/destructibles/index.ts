export type { DebrisComponent, DebrisSettings } from './debris.js'
export type { BreakEvent, DestructibleComponent, DestructibleSettings, ShatterEvent } from './destructible.js'
export { type Destructibles, installDestructibles, type ShatterOptions, shatter } from './install.js'
export type { DestructiblePieceComponent, DestructiblePieceSettings } from './piece-table.js'
