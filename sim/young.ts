/**
 * Wraps a function that is to be assigned to a property. V8 puts one that is assigned directly in its old
 * generation, from where it keeps the whole run alive, long after its end, and has it copied twice.
 */
export function young<F extends (...args: never[]) => unknown>(callback: F): F {
  return callback;
}
