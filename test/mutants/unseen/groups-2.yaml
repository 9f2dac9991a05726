change: The coordinator accepts an offset commit from a member that it does not know.
area: groups
file: model/group/offset-requests.ts
find: const member = group?.authenticate(request) ?? "ILLEGAL_GENERATION";
replace: |-
  const member = group?.authenticate(request) ?? "ILLEGAL_GENERATION";
  if (member === "UNKNOWN_MEMBER_ID") return "NONE";
scenario:
  release: "4.4"
  duration: 20s
  topics:
    orders: { replicas: [[1, 2, 3], [2, 1, 3]] }
    __consumer_offsets: { replicas: [[3, 2, 1]] }
  producers:
    shop: { topic: orders, rate: 2, partition: all }
  consumers:
    billing:
      {
        topic: orders,
        instances: 2,
        commit: sync,
        config:
          { group.id: billing, auto.offset.reset: earliest, session.timeout.ms: 6000, heartbeat.interval.ms: 1000 },
      }
  faults:
    - { at: 8s, when: { event: read, node: billing-1 }, do: pause, target: subject, for: 9s }
