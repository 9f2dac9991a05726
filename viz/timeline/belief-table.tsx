import type { JSX } from "preact";
import { isrText } from "../../report/words/phrases.ts";
import { type Belief, beliefsAt } from "../run/beliefs.ts";
import type { Partition } from "../run/partition.ts";
import type { Run } from "../run/run.ts";
import { Picture } from "./marks.tsx";
import { shortened, useWidth } from "./measure.ts";

const ROW_HEIGHT = 23;

interface Props {
  readonly run: Run;
  readonly partition: Partition;
  readonly row: number;
  readonly hiddenNodes: readonly string[];
  readonly heading: string;
}

/** A belief that is not what is on record is marked ✗. */
export function BeliefTable({ run, partition, row, hiddenNodes, heading }: Props): JSX.Element {
  const [frame, width] = useWidth();
  const state = partition.state.at(row);
  const truth: Belief = state ? { node: "on record", ...state, isr: isrText(state.isr) } : { node: "on record" };
  const beliefs = [truth, ...beliefsAt(run, partition, row).filter(({ node }) => !hiddenNodes.includes(node))];
  const cellsOf = (belief: Belief): (readonly [text: string, isStale?: boolean | undefined])[] =>
    belief.absence
      ? [[belief.absence]]
      : [
          [(belief.leader ?? -1) < 0 ? "none" : String(belief.leader), belief.isLeaderStale],
          [String(belief.leaderEpoch ?? "–"), belief.isEpochStale],
          [belief.isr ?? "–", belief.isIsrStale],
        ];
  const lefts = [0.3, 0.48, 0.65].map((fraction) => fraction * Math.min(width, 340));
  const summary = beliefs.map(
    (each) =>
      `${each.node}: ${cellsOf(each)
        .map(([text]) => text)
        .join(", ")}`,
  );
  return (
    <div ref={frame} class="frame">
      {width > 0 && (
        <Picture
          class="beliefs"
          label={`Leader, epoch and ISR. ${summary.join("; ")}`}
          heading={heading}
          size={[width, 20 + beliefs.length * ROW_HEIGHT]}
        >
          {["leader", "epoch", "ISR"].map((title, column) => (
            <text class="soft" x={lefts[column]} y="13">
              {title}
            </text>
          ))}
          {beliefs.map((belief, index) => (
            <g data-belief={belief.node} transform={`translate(0,${18 + index * ROW_HEIGHT})`}>
              <rect
                class={index === 0 ? "truth" : index % 2 ? "ground" : "ground shaded"}
                width={width}
                height={ROW_HEIGHT}
              />
              <text class="name" x="4" y="16">
                {shortened(belief.node, (lefts[0] as number) - 8)}
              </text>
              {cellsOf(belief).map(([text, isStale], column) => (
                <text
                  class={isStale ? "mark warning" : index === 0 ? "name" : belief.absence ? "soft" : ""}
                  x={lefts[column]}
                  y="16"
                >
                  {isStale ? `${text} ✗` : text}
                </text>
              ))}
            </g>
          ))}
        </Picture>
      )}
    </div>
  );
}
