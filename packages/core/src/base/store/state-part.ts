/** A piece of state that the store can copy and put back. */
export interface StatePart<Copy = unknown> {
  /** Returns a copy that no later change affects. */
  save(): Copy
  /** Takes a copy that this same part made. It leaves the copy as it is, so that it can be used again. */
  restore(copy: Copy): void
}
