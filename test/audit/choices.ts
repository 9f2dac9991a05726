// Shorthands over fast-check, so that a property's input reads as a table of odds.

import fc from "fast-check";

export const oneOf = (...values) => fc.constantFrom(...values);

export const weighted = (...choices) =>
  fc.oneof(...choices.filter(([weight]) => weight > 0).map(([weight, arbitrary]) => ({ weight, arbitrary })));

export const sometimes = (percent, arbitrary) =>
  weighted([100 - percent, fc.constant(undefined)], [percent, arbitrary]);
