// What another feature needs to receive attacks. Users get index.ts.

export { type Attack, type AttackReceiver, type AttackSite, bodyOf, createSite, type DamageCause } from './attack.js'
export { type DamageFeature, installDamage } from './install.js'
