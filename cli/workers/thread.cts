// What a pool's thread runs. It is CommonJS and imports nothing at the top, because the pool would `require` any other
// module, and Node aborts the whole process if a thread is ended in the middle of that.

interface Call {
  readonly url: string;
  readonly name: string;
  readonly job: unknown;
}

export = async ({ url, name, job }: Call): Promise<unknown> => {
  await import("../files/node-heap.js");
  return (await import(url))[name](job);
};
