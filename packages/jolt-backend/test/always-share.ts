// Importing this makes workers take part in every step, however small the world.

import { Workload } from '../src/threads/workload.js'

Workload.prototype.isWorthSharing = () => true
