# Written by a language model, to match en.yaml. A {name} is filled in from the run.
name: 简体中文
labels:
  course: 课程
  language: 语言
  predict: 请预测：
  reveal: 看看结果
  right: 答对了
  wrong: 没答对
  tour: 点击 Step 或按 → 键，逐步查看经过。
  compare: 只改一处，对比一下
  single: 回到经过
  playground: 在实验场中打开
  next: 下一课
  done: 这是最后一课。
  simulating: 正在模拟……
  unknown: 没有这一课。请从上面的列表中选择。
lessons:
  watermark:
    title: LEO 与高水位
    intro: 一个分区就是一份日志，在多个 broker 上各有一个副本。每个副本的末尾叫日志末端位移（LEO），即下一条消息将写入的位置。leader 还维护一个高水位（HW），它是所有同步副本中最小的 LEO。高水位以下的消息才算已提交。
    question: 两个 follower 之一的 broker-3 刚刚暂停，将持续 5 秒。生产者以 acks=1 继续写入。暂停期间，消费者能读到哪些新消息？
    choices:
      all: 全部，leader 一写入就能读到
      majority: 三个 broker 中有两个已持有的那些
      nothing: 一条也读不到
    explanation: 消费者只能读到高水位以下的消息。broker-3 仍算同步副本，所以无论另外两份日志增长多少，高水位都停在它的 LEO 上。Kafka 在这里并不采用多数派。
    contrast: B 使用 acks=all。消费者等待的时间不变，但生产者也要等：高水位越过它的消息之后，它才会收到确认。
    stops:
      healthy: "一切正常：消息 #{record} 写入后不久，billing 就读到了它。"
      ask: broker-3 暂停。leader 的 LEO 是 {leo}，高水位是 {hw}。
      gap: leader 的 LEO 已到 {leo}，高水位却仍是 {hw}。两者之间的消息尚未提交。
      resume: broker-3 恢复运行，拉取落下的消息。
      rise: 它的下一次拉取让 leader 得知其进度，高水位升到 {offset}。
      read: "直到这时，billing 才能读到消息 #{record}。"
  isr:
    title: ISR
    intro: 同步副本集合（ISR）由 leader 和跟得上它的 follower 组成。ISR 中所有副本都持有某条消息，它才算已提交。follower 落后的时间超过 replica.lag.time.max.ms（这里是 10 秒），leader 就把它移出 ISR。
    question: broker-3 与 leader 之间的网络刚刚中断，将持续 25 秒。生产者使用 acks=all，min.insync.replicas 为 2。写入会怎样？
    choices:
      unaffected: 照常进行，因为两个副本已经够了
      stall: 先等待一段时间，然后不再等 broker-3，继续进行
      blocked: broker-3 回来之前，一条也不会成功
    explanation: acks=all 等的是当前 ISR 的全部成员，而不是其中的 min.insync.replicas 个。leader 移出 broker-3 之前，写入只能等待。min.insync.replicas 只规定 ISR 小到什么程度就拒绝写入。
    contrast: B 的 min.insync.replicas 为 3。ISR 缩小到两个副本后，leader 拒绝所有写入，直到 broker-3 回来。
    stops:
      ask: broker-3 与 leader 断开。ISR 是 {isr}。
      waiting: "leader 写入了消息 #{record}，却不能确认：broker-3 在 ISR 中，而它没有这条消息。"
      shrink: broker-3 落后太久，ISR 缩小为 {isr}。
      acknowledged: "高水位不再等待 broker-3，消息 #{record} 终于得到确认。"
      heal: 网络恢复，broker-3 开始追赶。
      grow: broker-3 追上了高水位，ISR 恢复为 {isr}。
  acks:
    title: acks
    intro: acks 决定生产者等待什么：0 表示不等待，1 表示等 leader 自己写入，all 表示等整个 ISR 都持有这条消息。这里的生产者使用 acks=1。
    question: leader（{leader}）刚刚与其他 broker 和 ZooKeeper 断开，但生产者仍能连上它。接下来的消息会怎样？
    choices:
      refused: leader 已被孤立，会拒绝它们
      kept: 它们得到确认，网络恢复后再复制给其他副本
      lost: 它们得到确认，之后却被丢弃
    explanation: 没有谁告诉旧 leader 它已被取代，所以它继续确认消息。重新加入集群时，它必须与新 leader 的日志保持一致，于是 {count} 条已确认的消息丢失了。
    contrast: B 使用 acks=all。被孤立的 leader 无法提交，也就不会确认任何消息。有些发送会失败，但生产者知道它们失败了，已确认的消息一条不丢。
    stops:
      ask: "{leader} 与集群断开，但与生产者仍然连通。"
      acknowledged: "消息 #{record} 得到确认，而没有任何 follower 持有它。"
      expiry: ZooKeeper 一直收不到 {node} 的心跳，结束了它的会话。
      election: "{leader} 当选。旧 leader 并不知情，仍在接受写入。"
      heal: 网络恢复，旧 leader 得知自己已是 follower。
      truncation: "{node} 把日志截断到位移 {offset}。它独自确认的消息全部消失。"
  truncation:
    title: 高水位截断与 leader epoch
    intro: follower 可能持有 leader 从未提交的消息，所以开始跟随之前要先截断日志。在 Kafka 0.11.0 之前，它截断到自己的高水位；而重启后的高水位来自一个每隔几秒才写一次的文件。这里是 0.10.2，使用 acks=all。
    question: broker-2 正在重启，所有已确认的消息都在它的磁盘上。leader 马上就会崩溃，broker-2 将从 ISR 中当选。这些消息能保住吗？
    choices:
      kept: 能，因为 broker-2 持有它们
      lost: 不能，broker-2 会自己删掉其中一部分
      offline: 能，因为 broker-1 回来之前不会有 leader
    explanation: broker-2 保存的高水位已经过时，于是它截掉了已提交的消息，打算重新拉取。可是 leader 先崩溃了，{count} 条已确认的消息因此丢失。
    contrast: B 是 Kafka 0.11.0。每条消息都带有写入它的 leader epoch，follower 会询问 leader 自己最后一个 epoch 在哪里结束（KIP-101）。它不必截掉已提交的消息，也就一条不丢。
    stops:
      acknowledged: "消息 #{record} 得到确认，两个 broker 都持有它。"
      crash: broker-2 崩溃。日志完好，但保存的高水位是几秒前的。
      ask: broker-2 重启。它仍在 ISR {isr} 中。
      truncation: broker-2 截断到保存的高水位 {offset}，丢掉了已提交的消息。
      leaderCrash: broker-2 还没来得及重新拉取，leader 就崩溃了。
      election: broker-2 当选。从此以它那份变短的日志为准。
  unclean:
    title: Unclean 选举
    intro: 新 leader 通常从 ISR 中选出，因此持有全部已提交的消息。如果 ISR 中没有存活的副本，Kafka 可以等待，也可以从 ISR 之外选一个。这个主题设置了 unclean.leader.election.enable=true，生产者使用 acks=all。
    question: 过去 10 秒，ISR 里只有 broker-1，而它刚刚崩溃。broker-2 会先回来。这 10 秒里的消息会怎样？
    choices:
      offline: 安然无恙，broker-1 回来之前分区没有 leader
      kept: broker-2 成为 leader，等 broker-1 回来后从它那里取回
      lost: broker-2 成为 leader，broker-1 回来后把它们删掉
    explanation: 消息只会从 leader 流向 follower。broker-2 缺少这些消息却成了 leader，还重用了它们的位移，broker-1 只好丢弃 {count} 条已提交的消息。ISR 只剩一个 broker 时，acks=all 也无济于事。
    contrast: B 关闭了 unclean 选举。broker-1 回来之前分区没有 leader，但已确认的消息一条不丢。这项配置是在可用性与持久性之间做取舍。
    stops:
      stop: broker-2 关闭，离开 ISR。
      acknowledged: "消息 #{record} 得到了整个 ISR 的确认，而 ISR 只是 {isr}。"
      ask: broker-1 崩溃，这些消息只有它那一份。
      restart: broker-2 重启，日志远远落后。
      election: broker-2 从 ISR 之外当选。
      truncation: broker-1 作为 follower 回来，为了与 leader 一致，截断到位移 {offset}。
  controller:
    title: 暂停的控制器
    intro: 集群中有一个 broker 担任控制器。它选出 leader，先把结果写入 ZooKeeper，再通知各个 broker。每一任新控制器的 controller epoch 都更大。进程暂停时（例如长时间的垃圾回收），它察觉不到时间已经过去。这里是 Kafka 0.11.0。
    question: broker-4 刚开始把 leader 切换到 broker-2 就暂停了，现在 {node} 已接任控制器。broker-4 醒来并继续执行时，会发生什么？
    choices:
      fenced: ZooKeeper 拒绝它的写入，一切不变
      obeyed: ZooKeeper 和各 broker 都接受，broker-2 成为 leader
      split: ZooKeeper 接受了，各 broker 却拒绝
    explanation: broker 会检查 controller epoch，但在这个版本中，写 ZooKeeper 时并不检查。于是记录上是一个 leader，broker 实际跟随的却是另一个；再出一次故障，分区就没有 leader 了。请留意各节点认知的那张表。
    contrast: B 是 Kafka 2.3。控制器的每次写入都以它仍是控制器为条件，所以迟到的写入会失败，集群得以恢复。
    stops:
      pause: 控制器 broker-4 在一次 leader 选举刚开始时暂停。
      ask: "{node} 成为控制器。broker-4 并不知情。"
      write: broker-4 醒来，在 ZooKeeper 中把 {leader} 记为 leader。
      refusal: "{node} 见过更新的 controller epoch，拒绝了这个通知。broker-1 继续担任 leader。"
      crash: 只是名义上的 leader broker-2 崩溃。
      leaderless: 记录上现在没有 leader，客户端得到的也是这个答复。
  standing:
    title: 最后一个副本
    intro: 这个主题用的是通常认为安全的配置：三个副本、min.insync.replicas=2、acks=all，并且不允许 unclean 选举。broker 不会每次写入都刷盘，而是依靠其他副本来保证持久性。
    question: broker-1 是 ISR 中最后一个成员，刚刚断电，丢掉了所有尚未刷盘的数据。broker-2 有全部已确认的消息，会比它稍晚恢复。这些消息会怎样？
    choices:
      kept: broker-2 恢复后成为 leader，消息都还在
      offline: 分区一直没有 leader，直到运维人员指定一个
      lost: broker-1 成为 leader，broker-2 删除自己的那份以与它一致
    explanation: 控制器只看记录上的 ISR，并不知道 broker-1 丢了数据。这次选举算作正常选举，于是 follower 截断日志。仅仅一次断电，就丢了 {count} 条已确认的消息。
    contrast: B 是 Kafka 4.1。broker-2 离开 ISR 时，ISR 已经小到无法再提交消息，所以它仍被记为有资格当选的副本（ELR）。broker-1 找不到正常关闭的标记，因而没有资格。分区等待 broker-2 恢复，没有消息丢失。
    stops:
      stop: broker-2 关闭，它有全部已确认的消息。
      alone: ISR 变为 {isr}，太小了，不能再接受写入。
      ask: broker-1 在日志刷盘之前断电。
      restart: broker-1 恢复，日志是空的。
      election: broker-1 当选，因为它是 ISR 中唯一的成员。
      truncation: broker-2 作为 follower 恢复，在 offset {offset} 处截断，以与 leader 一致。
  commits:
    title: 提交时机与再均衡
    intro: 消费者组把每个分区交给一名成员，并为它保存一个已提交位移。某名成员失去响应后，组会再均衡，新的接手者从这个位移开始消费。这里的成员先把一次 poll 得到的消息逐条存入数据库，然后才提交位移。
    question: "{node} 在处理一次 poll 的消息时中途崩溃。它已经存过的那几条，数据库总共会收到几次？"
    choices:
      once: 一次，接手者会从它停下的地方继续
      twice: 两次
      stuck: 一次，它回来之前没有人消费这个分区
    explanation: 组只知道已提交位移，不知道成员实际处理到了哪里。接手者重复处理了 {count} 条消息。先处理后提交，就是“至少一次”。
    contrast: B 中的成员先提交后处理。没有重复，但那次 poll 剩下的消息永远不会被处理，这就是“至多一次”。
    stops:
      commit: 一次 poll 的消息全部存完后，组提交了位移 {offset}。
      stored: "下一次 poll 中的消息 #{record} 已存入数据库，但对应的位移还没有提交。"
      ask: "{node} 崩溃。"
      eviction: 它的心跳中断已达会话超时，组将它移除并开始再均衡。
      handover: "{node} 接手分区，从已提交位移 {offset} 开始。"
      again: "消息 #{record} 第二次存入数据库。"
  idempotence:
    title: 幂等
    intro: 生产者收不到响应时，无法判断批次是否已经送达，只能重发。像这里一样设置 enable.idempotence=true 后，每个批次都带有生产者 ID 和序列号，leader 会记住最近的几个。
    question: 一条消息刚刚提交，确认还没送到，连接就断了。结果会怎样？
    choices:
      twice: 这条消息在日志中出现两次
      once: 它在日志中只出现一次，发送成功
      failed: 它在日志中只出现一次，发送因重复而失败
    explanation: leader 认出了这个序列号，不再写入，直接返回第一次写入时的位移。这只对生产者自身的重试有效；应用重启后再次发送同一条消息，不在此列。
    contrast: B 关闭了幂等。leader 分不清重试和新批次，这条消息在日志中出现了两次。
    stops:
      appended: "leader 把消息 #{record} 写在位移 {offset}，follower 随即复制。"
      ask: 确认还在路上，连接断开了。
      retry: "shop 只知道没有收到响应，将重发消息 #{record}。"
      acknowledged: "消息 #{record} 得到确认，位移仍是最初的 {offset}，没有第二次写入。"
  transactions:
    title: 事务
    intro: 事务中的消息一发送就写入日志，提交或中止标记随后才写。最后稳定位移（LSO）是最早的未结束事务开始的位置。这里 shop 用事务写入，kiosk 向同一分区写普通消息，billing 以 isolation.level=read_committed 消费。
    question: shop 在事务尚未结束时崩溃了，kiosk 仍在写入。billing 接下来会读到什么？
    choices:
      skips: 立刻读到 kiosk 的新消息
      waits: 一段时间内什么也读不到，之后读到 kiosk 的消息，但没有 shop 的
      everything: 一段时间内什么也读不到，之后 kiosk 和 shop 的消息都能读到
    explanation: 消息按位移顺序交付，所以 read_committed 消费者会停在 LSO，不管后面的消息是谁写的。它要等到协调器中止这个事务，也就是超过 transaction.timeout.ms（这里是 10 秒）之后。
    contrast: B 中的 billing 使用 read_uncommitted。它一直读到高水位，从不等待，但也会读到后来被中止的消息。
    stops:
      open: "shop 在事务中写入消息 #{record}，这个事务从位移 {lso} 开始。"
      ask: shop 崩溃，既不会提交，也不会中止。
      behind: kiosk 的消息已把高水位推到 {hw}，LSO 却仍是 {lso}。
      timeout: 事务超时，协调器将它中止。
      marker: 中止标记写在位移 {offset}。它提交之后，LSO 才能前进。
      read: "billing 跳过被中止的消息，读到 kiosk 的消息 #{record}。"
