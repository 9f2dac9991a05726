// How a broker on ZooKeeper learns of config changes: each comes with a notice, which names what to read again.
// Follows ZkConfigManager and ZkNodeChangeNotificationListener.

import { listHas } from "../../sim/collections.ts";
import type { Task } from "../../sim/task.ts";
import { TaskQueue } from "../../sim/task-queue.ts";
import { brokerResource, CLUSTER_DEFAULT, type ConfigResource, type StoredConfig } from "../config/dynamic-config.ts";
import type { BrokerEnvironment } from "../replica/environment.ts";
import { unlessExpired, type ZkClient } from "../zookeeper/client.ts";
import { CONFIG_CHANGES, configPath, TOPIC_CONFIGS } from "../zookeeper/paths.ts";

export class ConfigWatcher {
  private readonly queue = new TaskQueue();
  private seen: readonly string[] = [];

  constructor(
    private readonly environment: BrokerEnvironment,
    private readonly zk: ZkClient,
  ) {}

  /** Reads all that is stored for the broker and for the topics, and starts to watch. */
  *load(): Task {
    const [topics = [], notices = []] = yield* this.zk.childrenOfEach([TOPIC_CONFIGS, CONFIG_CHANGES], this.catchUp);
    const own = [CLUSTER_DEFAULT, brokerResource(this.environment.brokerId)];
    this.seen = notices;
    yield* this.read([...own, ...topics.map((name) => ({ type: "topic", name }) as const)]);
  }

  /** Acts on the notices that it has not seen, and watches for more. A new session must do so too. */
  readonly catchUp = (): void => this.queue.put(() => unlessExpired(this.readNotices()));

  private *readNotices(): Task {
    const notices = yield* this.zk.children(CONFIG_CHANGES, this.catchUp);
    const unseen = notices.filter((name) => !listHas(this.seen, name));
    const nodes = yield* this.zk.getAll<ConfigResource>(unseen.map((name) => `${CONFIG_CHANGES}/${name}`));
    yield* this.read(nodes.flatMap((node) => node?.data ?? []));
    this.seen = notices;
  }

  private *read(resources: readonly ConfigResource[]): Task {
    const nodes = yield* this.zk.getAll<StoredConfig>(resources.map(configPath));
    for (const [index, resource] of resources.entries()) {
      const stored = nodes[index]?.data;
      if (stored !== undefined) this.environment.dynamicConfig.store(resource, stored);
    }
  }
}
