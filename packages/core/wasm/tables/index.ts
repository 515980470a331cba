// The table kernel: the loops over every awake body and every live field. They take JavaScript three times as long, since
// it checks each index. src/kernel/table-kernel.ts describes these exports.

export { blend, blendAll } from './blend'
export { findWrites } from './scan'
export { land, takeResults } from './states'
