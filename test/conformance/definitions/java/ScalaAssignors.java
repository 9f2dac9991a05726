import java.util.*;
import java.util.stream.IntStream;
import kafka.common.TopicAndPartition;
import kafka.consumer.*;
import scala.collection.JavaConversions;

/** The 0.8.2 consumer, with one stream a topic. Each member works out its own share from what it would read in ZooKeeper. */
final class ScalaAssignors {
  static Map<String, List<String>> assign(String name, Group group) throws Exception {
    Map<String, Object> readers = new HashMap<>();
    for (Group.Member member : group.members()) {
      for (String topic : member.topics()) {
        var threads = group.members().stream().filter(each -> each.topics().contains(topic)).map(ScalaAssignors::thread);
        readers.put(topic, scalaList(threads.sorted().toList()));
      }
    }
    Map<String, List<String>> shares = new TreeMap<>();
    for (Group.Member member : group.members()) {
      Map<String, Object> threads = new HashMap<>();
      Map<String, Object> partitions = new HashMap<>();
      for (String topic : member.topics()) {
        threads.put(topic, JavaConversions.asScalaSet(Set.of(thread(member))));
        partitions.put(topic, scalaList(IntStream.range(0, group.partitionCounts().get(topic)).boxed().toList()));
      }
      AssignmentContext context = (AssignmentContext) Reflect.blank(AssignmentContext.class);
      Reflect.set(context, "consumerId", member.id());
      Reflect.set(context, "myTopicThreadIds", JavaConversions.mapAsScalaMap(threads));
      Reflect.set(context, "partitionsForTopic", JavaConversions.mapAsScalaMap(partitions));
      Reflect.set(context, "consumersForTopic", JavaConversions.mapAsScalaMap(readers));
      var decision = PartitionAssignor$.MODULE$.createInstance(name).assign(context);
      Set<TopicAndPartition> share = JavaConversions.mapAsJavaMap(decision).keySet();
      shares.put(member.id(), share.stream().map(each -> each.topic() + "-" + each.partition()).toList());
    }
    return shares;
  }

  private static ConsumerThreadId thread(Group.Member member) {
    return new ConsumerThreadId(member.id(), 0);
  }

  private static Object scalaList(List<?> items) {
    return JavaConversions.asScalaBuffer(items).toList();
  }
}
