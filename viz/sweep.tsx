// The page that `sweep --html` writes. Its results are in the page.

import type { JSX } from "preact";
import { footnotesOf, kindsSeen, type SweepResult, tableOf } from "../experiments/sweep/summary.ts";
import { METRICS, type MetricName } from "../report/metrics/metrics.ts";
import { counted } from "../report/words/phrases.ts";
import { showData } from "./data-page.tsx";
import { Key, SweepChart, seriesOf } from "./sweep/chart.tsx";

interface Props {
  readonly result: SweepResult;
  readonly metrics: readonly MetricName[];
}

function Sweep({ result, metrics }: Props): JSX.Element {
  const { title = "A sweep of highwater", seeds, caveat, fields } = result;
  const [header = [], ...rows] = tableOf(result, metrics);
  const series = seriesOf(result);
  const common = { series, field: fields[0] ?? "" };
  document.title = title;
  return (
    <>
      <h1>{title}</h1>
      <p>
        Each mark is the median of {counted(seeds.length, "seed")}, and its bar runs from the least to the greatest. The
        figures are {caveat}.
      </p>
      <Key series={series} />
      <div class="multiples">
        {metrics.map((name) => (
          <SweepChart
            {...common}
            title={name}
            about={METRICS[name].replaceAll("`", "")}
            pick={(run) => run.metrics[name]}
          />
        ))}
        {kindsSeen(result).map((kind) => (
          <SweepChart
            {...common}
            title={kind}
            about="Instances of this anomaly in a run"
            pick={(run) => run.anomalies[kind] ?? (run.error || run.undecided.length > 0 ? undefined : 0)}
          />
        ))}
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a wide table must scroll from the keyboard too */}
      <section class="card figures" aria-label="The figures" tabIndex={0}>
        <table>
          <thead>
            <tr>
              {header.map((cell) => (
                <th scope="col">{cell}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((row) => (
              <tr>
                {row.map((cell) => (
                  <td>{cell}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </section>
      {footnotesOf(result).map((note) => (
        <p class="quiet">{note}</p>
      ))}
    </>
  );
}

showData("sweep", Sweep);
