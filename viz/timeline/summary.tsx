import type { JSX } from "preact";
import { MODE_NAMES, modesOf, type Release } from "../../model/config/releases.ts";
import { listed, number } from "../../report/words/phrases.ts";
import type { Run } from "../run/run.ts";
import { anomalyOf } from "./view.ts";

interface Props {
  readonly run: Run;
  readonly name: string | undefined;
  readonly anomaly: string | undefined;
  readonly onAnomaly: (kind: string) => void;
}

/** Which run this is, and its verdict. */
export function Summary({ run, name, anomaly, onAnomaly }: Props): JSX.Element {
  const { release, seed, verdict, failure } = run.recording;
  const releases = run.serverReleases;
  const hasTwoModes = modesOf(release as Release).length > 1;
  const finding = anomalyOf(run, anomaly);
  const { sent = 0, acked = 0, failed = 0, read = 0 } = verdict?.records ?? {};
  const counts = `${number(sent)} sent, ${number(acked)} acknowledged, ${number(failed)} failed, ${number(read)} read`;
  return (
    <div class="summary">
      {name && <h2 data-line>{name}</h2>}
      <p class="verdict" data-line>
        {verdict?.findings.map(({ kind }) => (
          <>
            <button
              type="button"
              class="chip bad"
              aria-pressed={kind === finding?.kind}
              onClick={() => onAnomaly(kind)}
            >
              {kind}
            </button>{" "}
          </>
        ))}
        {finding && "· "}
        {finding && (
          <>
            <strong>{finding.summary}.</strong> {finding.blame}
          </>
        )}
        {verdict?.findings.length === 0 &&
          (verdict.undecided.length === 0 ? (
            <strong class="chip good">no anomaly</strong>
          ) : (
            <strong class="chip">undecided</strong>
          ))}
        {failure && <strong>Cut short: {failure}.</strong>}
      </p>
      {[...(verdict?.undecided ?? []), ...(verdict?.disruption ?? [])].map((line) => (
        <p data-line>{line}</p>
      ))}
      <p class="quiet" data-line>
        Kafka {listed(releases, releases.length) || release}
        {hasTwoModes && ` on ${MODE_NAMES[run.quorumRoles.size > 0 ? "kraft" : "zookeeper"]}`}, seed {seed}.{" "}
        {verdict && (
          <>
            Records: {counts}. Digest <span class="digest">{verdict.digest}</span>.
          </>
        )}
      </p>
    </div>
  );
}
