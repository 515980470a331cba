/**
 * The first value of a field that will hold fractions; the value itself is never used. V8 picks a field's storage by its
 * first value, so starting at 0 would throw away the optimised code of every reader when the first fraction arrives.
 */
export const ANY_DOUBLE: number = 0.5
