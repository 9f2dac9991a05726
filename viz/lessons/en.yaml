# A {name} is filled in from the run, at the moment that the sentence is about.
name: English
labels:
  course: Lessons
  language: Language
  predict: "Predict:"
  reveal: Show what happens
  right: Right
  wrong: Not this time
  tour: Press Step, or the → key, to follow it.
  compare: Compare with one thing changed
  single: Back to the story
  playground: Open in the playground
  next: Next lesson
  done: That was the last lesson.
  simulating: Simulating…
  unknown: There is no lesson of that name. Pick one from the list above.
lessons:
  watermark:
    title: LEO and HW
    intro: >-
      A partition is a log, copied on several brokers. Each copy ends at its log end offset (LEO), where the next record
      will go. The leader also keeps a high watermark (HW): the lowest LEO among the replicas that are in sync. Records
      below the HW are committed.
    question: >-
      broker-3, one of two followers, has just paused for 5 s. The producer keeps writing, with acks=1. Which of the new
      records can the consumer read during the pause?
    choices:
      all: All of them, as soon as the leader appends them
      majority: Those that two of the three brokers have
      nothing: None of them
    explanation: >-
      A consumer is given only what is below the HW. broker-3 still counts as in sync, so the HW stays at its LEO, however
      far the other two logs grow. Kafka does not take a majority.
    contrast: >-
      B uses acks=all. The consumer waits just as long, but now the producer waits too: it hears nothing until the HW has
      passed its record.
    stops:
      healthy: "All is well: billing reads record #{record} moments after it was written."
      ask: broker-3 pauses. The leader's LEO is {leo}, and its HW is {hw}.
      gap: The leader's LEO has reached {leo}, but its HW is still {hw}. The records between are not committed.
      resume: broker-3 resumes, and fetches what it missed.
      rise: Its next fetch tells the leader how far it has got, and the HW rises to {offset}.
      read: "Only now can billing read record #{record}."
  isr:
    title: The ISR
    intro: >-
      The in-sync replicas (ISR) are the leader and the followers that keep up with it. A record is committed when all of
      them have it. The leader drops a follower that has been behind for replica.lag.time.max.ms, here 10 s.
    question: >-
      broker-3 has just been cut off from the leader, for 25 s. The producer uses acks=all, and min.insync.replicas is 2.
      What happens to its writes?
    choices:
      unaffected: They go on as before, since two replicas are enough
      stall: They wait for a while, and then go on without broker-3
      blocked: None succeeds until broker-3 is back
    explanation: >-
      acks=all means all of the present ISR, and not min.insync.replicas of it. Writes wait until the leader has dropped
      broker-3. min.insync.replicas only says how small the ISR may get before writes are refused.
    contrast: >-
      B has min.insync.replicas=3. Once the ISR has shrunk to two, the leader refuses every write until broker-3 is back.
    stops:
      ask: broker-3 is cut off from the leader. The ISR is {isr}.
      waiting: "The leader appends record #{record}, but cannot acknowledge it: broker-3 is in the ISR, and lacks it."
      shrink: broker-3 has been behind for too long, and the ISR shrinks to {isr}.
      acknowledged: "The HW no longer waits for broker-3, and record #{record} is acknowledged at last."
      heal: The network heals, and broker-3 catches up.
      grow: broker-3 has reached the HW, and the ISR is {isr} again.
  acks:
    title: acks
    intro: >-
      acks says what a producer waits for. With 0 it waits for nothing, with 1 for the leader's own append, and with all
      until the whole ISR has the record. This producer uses acks=1.
    question: >-
      The leader, {leader}, has just been cut off from the other brokers and from ZooKeeper. The producer can still reach
      it. What becomes of the next records?
    choices:
      refused: The leader refuses them, since it is alone
      kept: They are acknowledged, and copied to the others when the network heals
      lost: They are acknowledged, and later thrown away
    explanation: >-
      Nothing tells a leader that it has been replaced, so it goes on acknowledging. When it rejoins, it must match the new
      leader's log, and {count} acknowledged records are lost.
    contrast: >-
      B uses acks=all. The isolated leader cannot commit, so it acknowledges nothing. Some sends fail, but the producer is
      told so, and no acknowledged record is lost.
    stops:
      ask: "{leader} is cut off from the cluster, but not from the producer."
      acknowledged: "Record #{record} is acknowledged. No follower has it."
      expiry: ZooKeeper has heard nothing from {node}, and ends its session.
      election: "{leader} is elected. The old leader does not know, and still takes writes."
      heal: The network heals, and the old leader learns that it is a follower.
      truncation: "{node} truncates its log at offset {offset}. All that it acknowledged alone is gone."
  truncation:
    title: HW truncation and leader epochs
    intro: >-
      A follower may hold records that its leader never committed, so it truncates its log before it follows. Before Kafka
      0.11.0 it cut back to its own HW, which after a restart comes from a file that is written every few seconds. This is
      0.10.2, with acks=all.
    question: >-
      broker-2 is restarting, with every acknowledged record on its disk. The leader will crash a moment from now, and
      broker-2 will be elected from the ISR. Do those records survive?
    choices:
      kept: Yes, because broker-2 has them
      lost: No, broker-2 deletes some of them itself
      offline: Yes, because nobody leads until broker-1 is back
    explanation: >-
      broker-2's saved HW is stale, so it cuts off committed records, meaning to fetch them again. The leader dies first,
      and {count} acknowledged records are lost.
    contrast: >-
      B is Kafka 0.11.0. Each record carries its leader's epoch, and a follower asks the leader where its last epoch ends
      (KIP-101). It has no reason to cut committed records, and none is lost.
    stops:
      acknowledged: "Record #{record} is acknowledged. Both brokers have it."
      crash: broker-2 crashes. Its log is intact, but its saved HW is a few seconds old.
      ask: broker-2 restarts. It is still in the ISR, {isr}.
      truncation: broker-2 truncates to its saved HW, {offset}, and so drops committed records.
      leaderCrash: The leader crashes before broker-2 has fetched them again.
      election: broker-2 is elected. Its shortened log is now the truth.
  unclean:
    title: Unclean election
    intro: >-
      A new leader normally comes from the ISR, so it has every committed record. If no member of the ISR is alive, Kafka
      can wait for one, or elect a replica from outside. This topic has unclean.leader.election.enable=true, and its
      producer uses acks=all.
    question: >-
      broker-1 has been the whole ISR for 10 s, and has just crashed. broker-2 will be back first. What becomes of the
      records from those 10 s?
    choices:
      offline: They are safe, and the partition has no leader until broker-1 is back
      kept: broker-2 leads, and gets them from broker-1 when it is back
      lost: broker-2 leads, and broker-1 deletes them when it is back
    explanation: >-
      Records flow only from the leader to its followers. broker-2 leads without them and reuses their offsets, so broker-1
      has to drop {count} committed records. acks=all did not help, because the ISR was a single broker.
    contrast: >-
      B has unclean election off. The partition has no leader until broker-1 is back, and nothing acknowledged is lost. The
      setting is a choice between availability and durability.
    stops:
      stop: broker-2 shuts down, and leaves the ISR.
      acknowledged: "Record #{record} is acknowledged by the whole ISR, which is {isr}."
      ask: broker-1 crashes, with the only copy of those records.
      restart: broker-2 restarts, far behind.
      election: broker-2 is elected from outside the ISR.
      truncation: broker-1 is back as a follower, and truncates at offset {offset} to match its leader.
  controller:
    title: The paused controller
    intro: >-
      One broker is the controller. It chooses leaders, writes each choice to ZooKeeper, and then tells the brokers. Each
      new controller has a higher controller epoch. A process that is paused, as by a long garbage collection, cannot tell
      that time has passed. This is Kafka 0.11.0.
    question: >-
      broker-4 paused as it began to move the leadership to broker-2, and {node} has now replaced it as controller. What
      happens when broker-4 wakes and carries on?
    choices:
      fenced: ZooKeeper refuses its write, and nothing changes
      obeyed: ZooKeeper and the brokers both accept it, and broker-2 leads
      split: ZooKeeper accepts it, but the brokers refuse it
    explanation: >-
      The brokers check the controller epoch, but in this release the write to ZooKeeper does not. The record now names one
      leader while the brokers follow another, and the next failure leaves the partition with none. Watch the table of
      beliefs.
    contrast: >-
      B is Kafka 2.3. Each of the controller's writes is conditional on its still being the controller, so the late write
      fails and the cluster recovers.
    stops:
      pause: broker-4, the controller, pauses at the start of a leader election.
      ask: "{node} becomes the controller. broker-4 does not know."
      write: broker-4 wakes, and records {leader} as the leader in ZooKeeper.
      refusal: "{node} has seen a newer controller epoch, and refuses the news. broker-1 goes on leading."
      crash: broker-2, the leader only on paper, crashes.
      leaderless: The record now says that there is no leader, and clients are told so.
  standing:
    title: The last replica standing
    intro: >-
      This topic has the settings that are usually called safe: three replicas, min.insync.replicas=2, acks=all, and no
      unclean election. Brokers do not flush each write to disk. They count on the other replicas for that.
    question: >-
      broker-1 was the last member of the ISR, and has just lost power, and with it all that it had not flushed. broker-2
      has every acknowledged record, and will be back a little after it. What becomes of those records?
    choices:
      kept: broker-2 leads when it is back, and they are safe
      offline: The partition has no leader until an operator chooses one
      lost: broker-1 leads, and broker-2 deletes its copies to match
    explanation: >-
      The controller goes by the ISR on record, and does not know that broker-1 has lost anything. That election counts as
      clean, so the followers truncate, and {count} acknowledged records go after a single power cut.
    contrast: >-
      B is Kafka 4.1. broker-2 left the ISR when it was too small to commit any more, so it stays on record as an eligible
      leader. broker-1 finds no mark of a clean shutdown, and is not one. The partition waits for broker-2, and nothing is lost.
    stops:
      stop: broker-2 shuts down, with every acknowledged record.
      alone: The ISR is {isr}, which is too small to take more writes.
      ask: broker-1 loses power before its log is flushed.
      restart: broker-1 comes back with an empty log.
      election: broker-1 is elected, since it is the only member of the ISR.
      truncation: broker-2 is back as a follower, and truncates at offset {offset} to match its leader.
  commits:
    title: Commit timing and rebalances
    intro: >-
      A group gives each partition to one of its members, and keeps a committed offset for it. When a member goes silent,
      the group rebalances, and the new owner starts from that offset. These members store each record of a poll in a
      database, and then commit.
    question: >-
      {node} has just crashed, partway through the records of one poll. How many times does the database get the ones that
      it had already stored?
    choices:
      once: Once, since the new owner carries on where it stopped
      twice: Twice
      stuck: Once, since nobody reads the partition until it is back
    explanation: >-
      The group knows only the committed offset, and not how far the member had got. The new owner repeats {count} records.
      To commit after processing is to process at least once.
    contrast: >-
      In B the members commit before they process. Nothing is repeated, but the rest of that poll is never processed: that
      is at most once.
    stops:
      commit: The group commits offset {offset}, after a whole poll has been stored.
      stored: "Record #{record}, from the next poll, is stored. It is not yet covered by a commit."
      ask: "{node} crashes."
      eviction: Its heartbeats have stopped for a whole session timeout, so the group removes it and rebalances.
      handover: "{node} takes over the partition at the committed offset, {offset}."
      again: "Record #{record} is stored a second time."
  idempotence:
    title: Idempotence
    intro: >-
      A producer that gets no answer cannot tell whether its batch arrived, so it sends it again. With
      enable.idempotence=true, as here, each batch carries the producer's id and a sequence number, and the leader
      remembers the last few.
    question: >-
      A record has just been committed, and the connection has broken before the acknowledgement could arrive. What is the
      outcome?
    choices:
      twice: The record is in the log twice
      once: It is in the log once, and the send succeeds
      failed: It is in the log once, and the send fails as a duplicate
    explanation: >-
      The leader recognises the sequence number, appends nothing, and answers with the offset of the first copy. This holds
      for the producer's own retries. It does not cover an application that sends a record again after a restart.
    contrast: B has idempotence off. The leader cannot tell the retry from a new batch, and the record is in the log twice.
    stops:
      appended: "The leader appends record #{record} at offset {offset}, and the followers copy it."
      ask: The connection breaks, with the acknowledgement on its way.
      retry: "shop knows only that it got no answer, and will send record #{record} again."
      acknowledged: "Record #{record} is acknowledged at its first offset, {offset}. There was no second append."
  transactions:
    title: Transactions
    intro: >-
      A transaction's records go into the log as they are sent, and a commit or abort marker follows later. The last stable
      offset (LSO) is where the oldest open transaction begins. Here shop writes in transactions, kiosk writes plain records
      to the same partition, and billing reads with isolation.level=read_committed.
    question: shop has just crashed with a transaction open. kiosk keeps writing. What does billing read next?
    choices:
      skips: kiosk's new records, straight away
      waits: Nothing for a while, and then kiosk's records but not shop's
      everything: Nothing for a while, and then both kiosk's records and shop's
    explanation: >-
      Records are delivered in order of offset, so a read_committed consumer stops at the LSO, whoever wrote what lies beyond
      it. It waits until the coordinator aborts the transaction, some time after transaction.timeout.ms, here 10 s.
    contrast: >-
      In B billing uses read_uncommitted. It reads up to the HW and never waits, but it also gets the records that are later
      aborted.
    stops:
      open: "shop writes record #{record} in a transaction that began at offset {lso}."
      ask: shop crashes, and will neither commit nor abort.
      behind: kiosk's records have taken the HW to {hw}, but the LSO is still {lso}.
      timeout: The transaction has timed out, and its coordinator aborts it.
      marker: An abort marker is written at offset {offset}. Once it is committed, the LSO can move.
      read: "billing passes over the aborted records, and reads record #{record} from kiosk."
