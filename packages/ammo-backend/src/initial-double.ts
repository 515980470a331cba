/** The first value of a field that holds fractions. With a whole number, V8 would change the field's layout later. */
export const INITIAL_DOUBLE = 0.5
