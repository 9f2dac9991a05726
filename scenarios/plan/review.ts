import type { ConfigSource } from "../../model/config/configs.ts";
import type { Profile } from "../../model/config/profile.ts";
import type { Release } from "../../model/config/releases.ts";
import { CAPACITY_KEYS } from "../../model/config/settings.ts";
import type { Switches } from "../../model/config/switches.ts";
import { type Path, type Problem, pathText } from "../schema/errors.ts";
import type { Config, Configured } from "../schema/scenario.ts";
import { isHarmless } from "./harmless-keys.ts";
import { unsupportedReason } from "./unsupported.ts";

export type Layer = readonly [path: Path, config: Config | undefined];

/** Something in a scenario that a run does not answer for. */
export interface Undecided {
  /** A short noun phrase. */
  readonly what: string;
  /** A lower-case clause that says what to do. */
  readonly why: string;
}

const UNCLEAN_KEY = "unclean.leader.election.enable";

/** Collects what is wrong with a scenario, and what its author should know, while it is being planned. */
export class Review {
  readonly release: Release;
  readonly switches: Switches;

  constructor(
    profile: Pick<Profile, "release" | "switches">,
    private readonly hasCapacity: boolean,
    readonly problems = new Map<string, Problem>(),
    /** What cannot make the verdict wrong, such as a key that real Kafka would ignore too. */
    readonly notes = new Set<string>(),
    readonly undecided = new Map<string, Undecided>(),
    /** The keys that were written, and that the release lacks. */
    readonly ignoredKeys = new Set<string>(),
  ) {
    ({ release: this.release, switches: this.switches } = profile);
  }

  /** The same review, of a process that has a profile of its own. */
  of(profile: Profile): Review {
    return new Review(profile, this.hasCapacity, this.problems, this.notes, this.undecided, this.ignoredKeys);
  }

  refuse(path: Path, message: string): void {
    this.problems.set(pathText(path) + message, { path, message });
  }

  leaveUndecided(what: string, why: string): void {
    this.undecided.set(what, { what, why });
  }

  /** The config of a client. */
  configOf(path: Path, { config, uncheckedConfig }: Configured): ConfigSource {
    return this.configSource([[...path, "config"], config], [[...path, "uncheckedConfig"], uncheckedConfig]);
  }

  /** Layers of config, of which the last to set a key wins. */
  configSource(...layers: readonly Layer[]): ConfigSource {
    const raw = new Map<string, string>();
    for (const [, config] of layers) for (const key in config) raw.set(key, String(config[key]));
    for (const key of this.hasCapacity ? [] : raw.keys())
      if (CAPACITY_KEYS.includes(key)) this.notes.add(`${key} has no effect unless the scenario has "capacity: on".`);
    if (/^true$/i.test(raw.get(UNCLEAN_KEY) ?? "") && this.switches.kraft && !this.switches.kraftUncleanElection)
      this.notes.add(
        `On KRaft, Kafka ${this.release} ignores ${UNCLEAN_KEY}. Only elect-unclean elects from outside the ISR.`,
      );
    const pathOf = (key: string): Path => [
      ...(layers.findLast(([, config]) => config?.[key] !== undefined) ?? layers[0] ?? [[]])[0],
      key,
    ];
    return {
      release: this.release,
      switches: this.switches,
      raw,
      reporter: {
        refuse: (key: string, reason: string): void => this.refuse(pathOf(key), reason),
        absent: (key: string): void => {
          this.ignoredKeys.add(key);
          this.notes.add(`Kafka ${this.release} has no ${key}, so it is ignored.`);
        },
        sideEffect: (key: string, effect: string): void => {
          this.notes.add(`${key}=${raw.get(key)} ${effect}.`);
        },
        replaced: (key: string, advice: string): void => this.leaveUndecided(`${key}=${raw.get(key)}`, advice),
        unmodelled: (key: string): void => {
          const value = raw.get(key) ?? "";
          const reason = unsupportedReason(key, value, this.release);
          if (reason !== undefined) this.refuse(pathOf(key), reason);
          else if (isHarmless(key, value, this.release)) this.notes.add(`${key} has no effect in the simulation.`);
          else
            this.leaveUndecided(
              `the effect of ${key}`,
              "it is not simulated and could change the verdict, so remove it to judge the rest",
            );
        },
      },
    };
  }
}
