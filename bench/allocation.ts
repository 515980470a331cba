import { GCProfiler, getHeapStatistics } from 'node:v8'

/** The bytes that `run` allocates on the JavaScript heap, whether they are collected meanwhile or not. */
export function allocatedBy(run: () => void): number {
  const profiler = new GCProfiler()
  profiler.start()
  const before = getHeapStatistics().used_heap_size
  run()
  let bytes = getHeapStatistics().used_heap_size - before
  for (const { beforeGC, afterGC } of profiler.stop().statistics) {
    bytes += beforeGC.heapStatistics.usedHeapSize - afterGC.heapStatistics.usedHeapSize
  }
  return bytes
}
