/** Expected counts at another base rate. It mirrors `at_prevalence` and `count_icons`. */

import { type CellArrays, POPULATION_SIZE, type Role } from "../protocol.ts";
import { type Counts, createCells } from "./counts.ts";
import { sum } from "./numeric.ts";

/** Scale the positive row to `prevalence`, and all other rows by one common factor. */
export function rescaleCells(
  { actual, predicted, values }: CellArrays,
  positiveIndex: number,
  prevalence: number,
): CellArrays {
  const positiveTotal = sum(values.filter((_, index) => actual[index] === positiveIndex));
  const negativeTotal = sum(values.filter((_, index) => actual[index] !== positiveIndex));
  return createCells(
    values.map((value, index) => {
      const isPositive = actual[index] === positiveIndex;
      const scale = isPositive ? prevalence / positiveTotal : (1 - prevalence) / negativeTotal;
      return [
        [actual[index], predicted[index]],
        +(value * scale * POPULATION_SIZE).toPrecision(13),
      ];
    }),
  );
}

/** Round the four counts by largest remainder, which keeps their total. */
export function countIcons(counts: Counts, positiveIndex: number): [Role, number][] {
  const getCount = (role: Role) => +counts[role][positiveIndex].toFixed(9);
  const getRemainder = (role: Role) => +(getCount(role) % 1).toFixed(9);
  const roles: Role[] = ["tp", "tn", "fn", "fp"];
  const roundedUp = roles
    .toSorted((first, second) => getRemainder(second) - getRemainder(first))
    .slice(0, Math.round(sum(roles.map(getRemainder))));
  return (["fn", "tp", "fp", "tn"] as const).map((role) => [
    role,
    Math.floor(getCount(role)) + Number(roundedUp.includes(role)),
  ]);
}
