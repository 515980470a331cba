// What another layer needs to have attacks take effect on it. Users get index.ts.

export { installDamageLayer } from './install.js'
export { Listeners } from './listeners.js'
export { type Attack, bodyOf, createStrike, type DamageCause, type Strike, type Target } from './strike.js'
