// A copy of a group's factored system, in floats. It lasts for a step at most, and lies in the order in which it is read.
// Velocities and impulses are the changes since the copy was made.

import { Block } from '../records'
import { FLOAT_MATRIX_BYTES, FLOATS_BYTES, FloatMatrix, Floats } from './vectors'

/** A dynamic body. The others share one record, which stays at rest. */
@unmanaged
export class FloatBody {
  velocityAt: usize
  hasExtra: bool

  /** Its change of velocity, or while poses are corrected its displacement. */
  @inline
  get linear(): Floats {
    return changetype<Floats>(this.slot(1))
  }

  @inline
  get angular(): Floats {
    return changetype<Floats>(this.slot(2))
  }

  /** The impulses that the solve at hand gives it. */
  @inline
  get push(): Floats {
    return changetype<Floats>(this.slot(3))
  }

  @inline
  get twist(): Floats {
    return changetype<Floats>(this.slot(4))
  }

  /** What the engine held when the copy was made. */
  @inline
  get firstLinear(): Floats {
    return changetype<Floats>(this.slot(5))
  }

  @inline
  get firstAngular(): Floats {
    return changetype<Floats>(this.slot(6))
  }

  /** What the engine was last given. */
  @inline
  get writtenLinear(): Floats {
    return changetype<Floats>(this.slot(7))
  }

  @inline
  get writtenAngular(): Floats {
    return changetype<Floats>(this.slot(8))
  }

  @inline
  get inverseMass(): Floats {
    return changetype<Floats>(this.slot(9))
  }

  @inline
  get inverseInertia(): FloatMatrix {
    return changetype<FloatMatrix>(this.slot(10))
  }

  /** With `hasExtra`: the spin that its flywheel takes of a unit spin about each axis of the world. */
  @inline
  get flywheel(): FloatMatrix {
    return changetype<FloatMatrix>(this.slot(13))
  }

  @inline
  private slot(index: usize): usize {
    return changetype<usize>(this) + index * FLOATS_BYTES
  }
}

export const FLOAT_BODY_BYTES: usize = 16 * FLOATS_BYTES

/** It is followed by as much of its geometry as its kind needs, its `bounds` if it has any, and its links. */
@unmanaged
export class FloatBlock {
  a: FloatBody
  b: FloatBody
  source: Block
  /** Null if all its rows are locks. */
  bounds: FloatBounds | null
  links: usize
  /** The next block begins here. */
  linksEnd: usize
  /** The block before it, or 0. */
  previous: usize
  isPin: bool
  isAngular: bool
  isActive: bool

  /** By how much the rates exceed their targets, and then the impulses that undo that. */
  @inline
  get unknowns(): Floats {
    return changetype<Floats>(this.slot(2))
  }

  @inline
  get impulses(): Floats {
    return changetype<Floats>(this.slot(3))
  }

  /** How much of that the rows have been given. */
  @inline
  get returned(): Floats {
    return changetype<Floats>(this.slot(4))
  }

  /** The inverse of its piece of the diagonal, negated. */
  @inline
  get response(): FloatMatrix {
    return changetype<FloatMatrix>(this.slot(5))
  }

  /** A pin has only these two. */
  @inline
  get armA(): Floats {
    return changetype<Floats>(this.slot(GEOMETRY))
  }

  @inline
  get armB(): Floats {
    return changetype<Floats>(this.slot(GEOMETRY + 1))
  }

  /** A block of angles has only the first of these three. */
  @inline
  get leversA(): FloatMatrix {
    return changetype<FloatMatrix>(this.slot(GEOMETRY))
  }

  @inline
  get leversB(): FloatMatrix {
    return changetype<FloatMatrix>(this.slot(GEOMETRY + 3))
  }

  @inline
  get directions(): FloatMatrix {
    return changetype<FloatMatrix>(this.slot(GEOMETRY + 6))
  }

  @inline
  private slot(index: usize): usize {
    return changetype<usize>(this) + index * FLOATS_BYTES
  }
}

const GEOMETRY: usize = 8
export const PIN_BYTES: usize = (GEOMETRY + 2) * FLOATS_BYTES
export const ANGLES_BYTES: usize = GEOMETRY * FLOATS_BYTES + FLOAT_MATRIX_BYTES
export const OFFSETS_BYTES: usize = GEOMETRY * FLOATS_BYTES + 3 * FLOAT_MATRIX_BYTES

/** How far the rows of a block can go before the active set must change. */
@unmanaged
export class FloatBounds {
  @inline
  get softness(): Floats {
    return this.slot(0)
  }

  @inline
  get minImpulses(): Floats {
    return this.slot(1)
  }

  @inline
  get maxImpulses(): Floats {
    return this.slot(2)
  }

  @inline
  get minRates(): Floats {
    return this.slot(3)
  }

  @inline
  get maxRates(): Floats {
    return this.slot(4)
  }

  @inline
  private slot(index: usize): Floats {
    return changetype<Floats>(changetype<usize>(this) + index * FLOATS_BYTES)
  }
}

export const BOUNDS_BYTES: usize = 5 * FLOATS_BYTES

/** A piece of L, negated: a row for each of `other`'s. */
@unmanaged
export class FloatLink {
  other: FloatBlock

  @inline
  get factor(): FloatMatrix {
    return changetype<FloatMatrix>(changetype<usize>(this) + FLOATS_BYTES)
  }
}

export const FLOAT_LINK_BYTES: usize = FLOATS_BYTES + FLOAT_MATRIX_BYTES

/** The most room that a copy takes. It includes the body at rest, and the gap up to a whole vector. */
export function floatBytes(bodies: usize, blocks: usize, links: usize): usize {
  const forBlocks = blocks * (OFFSETS_BYTES + BOUNDS_BYTES) + links * FLOAT_LINK_BYTES
  return FLOATS_BYTES + (bodies + 1) * FLOAT_BODY_BYTES + forBlocks
}
