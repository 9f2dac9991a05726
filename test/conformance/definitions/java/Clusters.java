import java.util.*;
import java.util.function.IntPredicate;
import org.apache.kafka.common.*;

/** The metadata that a client holds, for a cluster of one broker. */
final class Clusters {
  static Cluster of(Map<String, Integer> partitionCounts, IntPredicate hasLeader) throws Exception {
    Node[] nodes = {new Node(1, "unused", 1)};
    List<PartitionInfo> partitions = new ArrayList<>();
    partitionCounts.forEach((topic, count) -> {
      for (int index = 0; index < count; index++)
        partitions.add(new PartitionInfo(topic, index, hasLeader.test(index) ? nodes[0] : null, nodes, nodes));
    });
    return (Cluster) (Reflect.responds(Cluster.class, "clusterResource")
        ? Reflect.create(Cluster.class.getName(), "cluster", List.of(nodes), partitions, Set.of(), Set.of())
        : Reflect.create(Cluster.class.getName(), List.of(nodes), partitions));
  }
}
