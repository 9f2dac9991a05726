change: A broker that replays a topic's deletion deletes by name, without checking the topic id.
area: controller
file: model/replica/replica-manager.ts
find: "if (this.logs.topicIdOf(name) === topicId) this.delete(name);"
replace: "this.delete(name);"
scenario:
  release: "4.4"
  duration: 12s
  topics:
    orders: { replicas: [[1]], config: { min.insync.replicas: 1 } }
  producers:
    shop: { topic: orders, rate: 2, start: 4s }
  faults:
    - { at: 1s, do: delete-topic, topic: orders }
    - { at: 2s, do: create-topic, topic: orders, replicas: [[1]] }
    - { at: 7s, do: kill, target: broker-1, for: 2s }
