// One row of the table of APIs: how its messages are laid out, and which of the model's requests they stand for.

import type { Release } from "../../model/config/releases.ts";
import type { Switches, SwitchName } from "../../model/config/switches.ts";
import type { Request, Response, ResponseTo } from "../../model/protocol/messages.ts";
import { MalformedError } from "../encoding/bytes.ts";
import { MAX_NAMES, type Type } from "../encoding/schema.ts";

export interface Address {
  readonly host: string;
  readonly port: number;
}

/** What the codec knows of the cluster behind it. */
export interface ClusterInfo {
  readonly release: Release;
  readonly switches: Switches;
  /** The date at which the model's clock read 0. */
  readonly epochMs: number;
  addressOf(brokerId: number): Address;
}

export interface RequestContext {
  readonly version: number;
  readonly clientId: string;
  readonly clusterInfo: ClusterInfo;
}

export interface Exchange<Answer> {
  readonly requests: readonly Request[];
  /** Takes the response to each. It is undefined for a request that gets none. */
  readonly answer: ((responses: readonly Response[]) => Answer) | undefined;
}

export interface Api<Question = unknown, Answer = unknown> {
  readonly key: number;
  /** The newest is that of Kafka 2.3. */
  readonly versions: readonly [oldest: number, newest: number];
  /** The newest on later releases, where a current client gains from it. */
  readonly laterVersion?: number;
  readonly firstFlexibleVersion?: number;
  /** A release without it does not offer the API. */
  readonly needs?: SwitchName;
  readonly request: Type<Question>;
  readonly response: Type<Answer>;
  translate(question: Question, context: RequestContext): Exchange<NoInfer<Answer>>;
}

export function api<Question, Answer>(row: Api<Question, Answer>): Api {
  return row;
}

export function ask<R extends Request, const Answer = ResponseTo<R>>(
  request: R,
  answer: (response: ResponseTo<R>) => Answer = (response): Answer => response as Answer,
): Exchange<Answer> {
  return { requests: [request], answer: ([response]) => answer(response as ResponseTo<R>) };
}

/** The model takes one topic or group at a time. An item with no request is answered without a response. */
export function askEach<Item, R extends Request, const Result>(
  items: readonly Item[],
  requestOf: (item: Item) => R | undefined,
  resultOf: (item: Item, response: ResponseTo<R> | undefined) => Result,
): Exchange<{ readonly results: readonly Result[] }> {
  if (items.length > MAX_NAMES) throw new MalformedError(`a request cannot be about ${items.length} topics or groups`);
  const requests = items.map(requestOf);
  return {
    requests: requests.filter((request) => request !== undefined),
    answer(responses): { readonly results: readonly Result[] } {
      let next = 0;
      const responseTo = (index: number): Response | undefined => requests[index] && responses[next++];
      return { results: items.map((item, index) => resultOf(item, responseTo(index) as ResponseTo<R> | undefined)) };
    },
  };
}
