export * from './format.js'
export type * from './format-components.js'
