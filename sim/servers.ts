/** So many equal servers, such as processor cores, each taking one piece of work at a time in order of asking. */
export class Servers {
  private readonly freeAtUs: number[];

  constructor(count: number) {
    this.freeAtUs = new Array<number>(count).fill(0);
  }

  /** Books the server that is free first, and returns the time at which the work ends. */
  occupy(nowUs: number, durationUs: number): number {
    const earliestUs = Math.min(...this.freeAtUs);
    const endUs = Math.max(earliestUs, nowUs) + durationUs;
    this.freeAtUs[this.freeAtUs.indexOf(earliestUs)] = endUs;
    return endUs;
  }
}
