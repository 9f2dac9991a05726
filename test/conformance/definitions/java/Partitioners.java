import java.util.*;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Cluster;
import org.apache.kafka.common.utils.Utils;

/** The producer's partitioners, where they use no random numbers. */
final class Partitioners {
  private static final String PACKAGE = "org.apache.kafka.clients.producer.";

  /** The key's hash, and the partition that the release's default gives it. Every third partition has no leader. */
  static List<String> forKey(byte[] key, int count) throws Exception {
    Cluster cluster = Clusters.of(Map.of("topic", count), index -> index % 3 != 0);
    Object partition;
    if (Reflect.exists(PACKAGE + "internals.BuiltInPartitioner"))
      partition = Reflect.call(Reflect.type(PACKAGE + "internals.BuiltInPartitioner"), "partitionForKey", key, count);
    else if (Reflect.exists(PACKAGE + "internals.DefaultPartitioner"))
      partition = Reflect.call(Reflect.create(PACKAGE + "internals.DefaultPartitioner"), "partition", "topic", key, key, null, null, cluster);
    else
      partition = Reflect.call(Reflect.create(PACKAGE + "internals.Partitioner"), "partition", new ProducerRecord<>("topic", key, key), cluster);
    return List.of(String.valueOf(Utils.murmur2(key)), partition.toString());
  }

  /** What one RoundRobinPartitioner says for a row of records. Each is "topic:the partitions that have a leader". */
  static List<String> inTurn(int count, List<String> records) throws Exception {
    Object partitioner = Reflect.create(PACKAGE + "RoundRobinPartitioner");
    List<String> partitions = new ArrayList<>();
    for (String record : records) {
      String[] fields = record.split(":", -1);
      Cluster cluster = Clusters.of(Map.of(fields[0], count), index -> List.of(fields[1].split(",")).contains("" + index));
      partitions.add(Reflect.call(partitioner, "partition", fields[0], null, null, null, null, cluster).toString());
    }
    return partitions;
  }
}
