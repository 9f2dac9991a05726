// The counts of one check on one release.

export class Tally {
  compared = 0;
  identical = 0;
  /** How often each known difference came up. `docs/definitions.md` explains them. */
  excused = {};
  /** A line for each other difference. */
  disagreements = [];

  constructor(release, check) {
    this.release = release;
    this.check = check;
  }

  expectEqual(input, model, kafka) {
    const [ours, theirs] = [model, kafka].map((value) => JSON.stringify(value));
    this.compared++;
    if (ours === theirs) this.identical++;
    else this.disagreements.push(`${input}: the model has ${ours}, Kafka ${theirs}`);
  }

  excuse(reason) {
    this.compared++;
    this.excused[reason] = (this.excused[reason] ?? 0) + 1;
  }
}
