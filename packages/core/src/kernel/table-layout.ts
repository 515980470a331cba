// What the table kernel and its callers share of its memory, in bytes. The kernel compiles this file too.

// Where the address of each table is kept. `TableMemory` describes the tables.
export const STATES = 1024
export const BEFORE = 1028
export const RESULTS = 1032
export const INVERSE_FRAMES = 1036
export const WORLD = 1040
export const FROM = 1044
export const TO = 1048
export const OUTPUT = 1052
export const POSE_FIELDS = 1056
export const VELOCITY_FIELDS = 1060
export const LIST = 1064
/** The bytes from one field to the next. */
export const FIELD_BYTES = 1068
/** A double: how far through the last tick `blend` draws. */
export const ALPHA = 1072
export const HEADER_BYTES = 1088

export const LINE_BYTES = 64

// The numbers in a row.
export const STATE_LENGTH = 13
export const POSE_LENGTH = 7
export const SCALED_POSE_LENGTH = 10
export const VELOCITY_LENGTH = 6

// What `land` does for a body, beyond ending its drawn motion at its pose. These bits lie above those of its entity.
export const ENTITY_MASK = 0xffffff
/** Its drawn motion begins where the last one ended. */
export const BEGINS_MOVE = 0x1000000
/** Its entity's pose differs from its state's. */
export const HAS_FRAME = 0x2000000
/** It writes the world pose, and the fields of `Rigidbody`. */
export const IS_DYNAMIC = 0x4000000
/** With `IS_DYNAMIC`, it also writes the fields of `Transform`. */
export const IS_ROOT = 0x8000000
