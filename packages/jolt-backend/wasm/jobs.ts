// The jobs module, which wraps three methods of Jolt's job system in a world with workers.
// Joints are solved
// in JavaScript, which only the calling thread can run, so the jobs that would call them stay out of the workers' queue.
// The calling thread still finds them, since it runs any job of the step that is ready.

declare function joltCreateJobs(
  system: usize,
  name: usize,
  color: usize,
  run: usize,
  jobs: usize,
  count: u32,
  waits: u32,
): void
declare function joltQueueJob(system: usize, job: usize): void
declare function joltQueueJobs(system: usize, jobs: usize, count: u32): void

/** The number of this step's jobs that call constraints, and then for each its address and 1 if it sets them up. */
declare const jointJobs: usize
/** A byte that is 1 once a joint has been set up in this step, which is before any job that solves can be queued. */
declare const awakeFlag: usize

/** The first eight letters of those jobs' names. */
declare const SET_UP: u64
declare const SOLVE_VELOCITY: u64
declare const SOLVE_POSITION: u64

const ENTRY_JOB = 0
const ENTRY_SETS_UP = 4
const ENTRY_BYTES = 8

function entryAt(index: u32): usize {
  return jointJobs + 4 + index * ENTRY_BYTES
}

/** Only the calling thread creates the jobs that are noted, and each waits for others, so none is queued yet. */
export function createJobs(
  system: usize,
  name: usize,
  color: usize,
  run: usize,
  jobs: usize,
  count: u32,
  waits: u32,
): void {
  joltCreateJobs(system, name, color, run, jobs, count, waits)
  const letters = load<u64>(name)
  if (letters !== SET_UP && letters !== SOLVE_VELOCITY && letters !== SOLVE_POSITION) return
  for (let index: u32 = 0; index < count; index++) {
    const entry = entryAt(atomic.load<u32>(jointJobs))
    store<usize>(entry, load<usize>(jobs + index * 4), ENTRY_JOB)
    store<bool>(entry, letters === SET_UP, ENTRY_SETS_UP)
    atomic.add<u32>(jointJobs, 1)
  }
}

function callsJoints(job: usize): bool {
  for (let index: u32 = 0, count = atomic.load<u32>(jointJobs); index < count; index++) {
    const entry = entryAt(index)
    if (load<usize>(entry, ENTRY_JOB) === job) return load<bool>(entry, ENTRY_SETS_UP) || load<bool>(awakeFlag)
  }
  return false
}

export function queueJob(system: usize, job: usize): void {
  if (!callsJoints(job)) joltQueueJob(system, job)
}

/** Jobs that Jolt queues together are of one kind. */
export function queueJobs(system: usize, jobs: usize, count: u32): void {
  if (!callsJoints(load<usize>(jobs))) joltQueueJobs(system, jobs, count)
}
