// A record is given by its address in bytes, and a field by its word, as in src/layout.ts and src/records.ts.
// Numbers are stored in single precision, and worked on in double.

/** The address of the doubles that hold the arguments. It is imported, and never changes. */
declare const ARGUMENTS: usize

export function argument(index: i32): f64 {
  return load<f64>(ARGUMENTS + (usize(index) << 3))
}

export function field(record: usize, word: i32): usize {
  return record + (usize(word) << 2)
}

export function get(record: usize, word: i32): f64 {
  return load<f32>(field(record, word))
}

export function set(record: usize, word: i32, value: f64): void {
  store<f32>(field(record, word), f32(value))
}

export function getDouble(record: usize, word: i32): f64 {
  return load<f64>(field(record, word))
}

export function getInt(record: usize, word: i32): i32 {
  return load<i32>(field(record, word))
}

export function setInt(record: usize, word: i32, value: i32): void {
  store<i32>(field(record, word), value)
}

export function setVector(record: usize, word: i32, x: f64, y: f64, z: f64): void {
  set(record, word, x)
  set(record, word + 1, y)
  set(record, word + 2, z)
}

export function addVector(record: usize, word: i32, x: f64, y: f64, z: f64): void {
  setVector(record, word, get(record, word) + x, get(record, word + 1) + y, get(record, word + 2) + z)
}

export function copyVector(record: usize, word: i32, from: usize, fromWord: i32): void {
  store<u64>(field(record, word), load<u64>(field(from, fromWord)))
  setInt(record, word + 2, getInt(from, fromWord + 2))
}

export function dot(record: usize, word: i32, x: f64, y: f64, z: f64): f64 {
  return get(record, word) * x + get(record, word + 1) * y + get(record, word + 2) * z
}
