import { describe, expect, test } from "vitest";
import { MS, SECOND, world } from "../support/world.ts";

/** A client connected to a server. Each end logs what it hears. */
function connected(options) {
  const { simulation, start, runFor } = world(options);
  const heard = { client: [], server: [] };
  const sockets = {};
  const handler = (side) => ({
    opened: () => heard[side].push("opened"),
    received: (message) => heard[side].push(message),
    closed: () => heard[side].push("closed"),
  });
  const server = start("server", (context) =>
    context.listen((socket) => {
      sockets.server = socket;
      return handler("server");
    }),
  );
  const client = start("client");
  const connect = () => {
    sockets.client = client.process.connect("server", handler("client"));
  };
  connect();
  runFor(SECOND);
  heard.client.length = 0;
  const { network } = simulation;
  return { client, server, sockets, heard, runFor, connect, network, outbound: network.link(client, server) };
}

describe("a connection", () => {
  test("keeps its order under jitter", () => {
    const { sockets, heard, runFor } = connected({ jitterUs: 50 * MS });
    const numbers = Array.from({ length: 100 }, (_, index) => index);
    for (const number of numbers) sockets.client.send(number, 1);
    runFor(SECOND);
    expect(heard.server).toEqual(numbers);
  });

  test("takes longer for more bytes", () => {
    const { sockets, heard, runFor } = connected();
    sockets.client.send("big", 500_000);
    runFor(490 * MS);
    expect(heard.server).toEqual([]);
    runFor(20 * MS);
    expect(heard.server).toEqual(["big"]);
  });

  test("stalls one way in a one-way partition, and loses nothing", () => {
    const { sockets, heard, runFor, outbound } = connected();
    const heal = outbound.add({ kind: "block" });
    sockets.client.send("up", 1);
    sockets.server.send("down", 1);
    runFor(10 * SECOND);
    expect(heard).toEqual({ client: ["down"], server: [] });
    heal();
    runFor(SECOND);
    expect(heard.server).toEqual(["up"]);
  });

  test("delivers a request late after its sender has given up", () => {
    const { sockets, heard, runFor, outbound } = connected();
    const heal = outbound.add({ kind: "block" });
    sockets.client.send("late", 1);
    sockets.client.close();
    runFor(10 * SECOND);
    heal();
    runFor(SECOND);
    expect(heard).toEqual({ client: [], server: ["late", "closed"] });
  });

  test("holds a chosen message, and all that follows it", () => {
    const { sockets, heard, runFor, outbound } = connected();
    outbound.add({ kind: "hold", matches: ({ message }) => message === "b", forUs: 5 * SECOND });
    for (const message of ["a", "b", "c"]) sockets.client.send(message, 1);
    runFor(4 * SECOND);
    expect(heard.server).toEqual(["a"]);
    runFor(2 * SECOND);
    expect(heard.server).toEqual(["a", "b", "c"]);
  });

  test("loses what is in flight when it is reset, and both ends hear", () => {
    const { sockets, heard, runFor, network, client, server } = connected();
    sockets.client.send("lost", 1);
    network.disconnect(client, server);
    runFor(SECOND);
    expect(heard).toEqual({ client: ["closed"], server: ["closed"] });
  });
});

describe("a peer", () => {
  test("that is killed closes its connections and refuses new ones", () => {
    const { server, heard, runFor, connect } = connected();
    server.kill();
    connect();
    runFor(SECOND);
    expect(heard.client).toEqual(["closed", "closed"]);
  });

  test("that loses power is silent, and resets the connection only when it is back", () => {
    const { server, sockets, heard, runFor } = connected();
    sockets.server.send("never sent", 1);
    server.powerOff("some");
    sockets.client.send("hello", 1);
    runFor(60 * SECOND);
    expect(heard.client).toEqual([]);
    server.powerOn();
    server.start();
    runFor(SECOND);
    expect(heard).toEqual({ client: ["closed"], server: [] });
  });

  test("that is paused accepts connections, and reads only when it resumes", () => {
    const { server, sockets, heard, runFor, connect } = connected();
    const resume = server.process.pause();
    connect();
    runFor(SECOND);
    sockets.client.send("queued", 1);
    runFor(SECOND);
    expect(heard).toEqual({ client: ["opened"], server: [] });
    resume();
    runFor(SECOND);
    expect(heard.server).toEqual(["queued"]);
  });
});

test("an old incarnation's timers never fire", () => {
  const { start, runFor, emitted } = world();
  const host = start("a", (context) => context.after(SECOND, () => context.emit(context.incarnation)));
  runFor(500 * MS);
  host.kill();
  host.start();
  runFor(5 * SECOND);
  expect(emitted).toEqual([2]);
});

test("what falls due in a pause races on resume, so either may come first", () => {
  const firsts = Array.from({ length: 20 }, (_, seed) => {
    const { start, runFor, emitted } = world({ seed });
    const host = start("a", (context) => {
      for (const seconds of [1, 2]) context.after(seconds * SECOND, () => context.emit(seconds));
    });
    runFor(MS);
    const resume = host.process.pause();
    runFor(5 * SECOND);
    expect(emitted).toEqual([]);
    resume();
    runFor(SECOND);
    expect(emitted.toSorted()).toEqual([1, 2]);
    return emitted[0];
  });
  expect(new Set(firsts).size).toBe(2);
});
