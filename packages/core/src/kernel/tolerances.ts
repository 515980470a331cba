// What counts as touching. The space kernel compiles this file too.

/** Metres. Surfaces this close touch. */
export const TOUCH_GAP = 0.001

/** Metres. Shapes that overlap by no more than this merely touch. */
export const TOUCH_DEPTH = 1e-5

/** A cast that closes in on a surface by less than this for each metre of travel runs along it. */
export const MIN_CLOSING = 1e-6
