import java.util.*;
import org.apache.kafka.common.*;
import org.apache.kafka.coordinator.group.api.assignor.*;
import org.apache.kafka.coordinator.group.generated.ConsumerGroupTargetAssignmentMemberValue;
import org.apache.kafka.coordinator.group.modern.*;

/** KIP-848's assignors, given what the coordinator gives them. Topic ids rise with the topics' names. */
final class ServerAssignors {
  static Map<String, List<String>> assign(String name, Group group) throws Exception {
    List<String> topics = group.partitionCounts().keySet().stream().filter(topic -> group.partitionCounts().get(topic) > 0).toList();
    Map<String, MemberSubscriptionAndAssignmentImpl> members = new HashMap<>();
    Map<Uuid, Map<Integer, String>> owners = new HashMap<>();
    for (Group.Member member : group.members()) {
      Set<Uuid> subscribed = new HashSet<>();
      var target = new ConsumerGroupTargetAssignmentMemberValue();
      for (String topic : topics) {
        Uuid id = new Uuid(0, topics.indexOf(topic) + 1);
        if (member.topics().contains(topic)) subscribed.add(id);
        List<Integer> owned = member.owned().stream().filter(each -> each.topic().equals(topic)).map(TopicPartition::partition).toList();
        for (int index : owned) owners.computeIfAbsent(id, unused -> new HashMap<>()).put(index, member.id());
        if (!owned.isEmpty())
          target.topicPartitions().add(new ConsumerGroupTargetAssignmentMemberValue.TopicPartition().setTopicId(id).setPartitions(owned));
      }
      members.put(member.id(), new MemberSubscriptionAndAssignmentImpl(Optional.empty(), member.instanceId(), subscribed, Assignment.fromRecord(target)));
    }
    boolean areEqual = group.members().stream().map(member -> Set.copyOf(member.topics())).distinct().count() == 1;
    var spec = new GroupSpecImpl(members, areEqual ? SubscriptionType.HOMOGENEOUS : SubscriptionType.HETEROGENEOUS, owners);
    var describer = new SubscribedTopicDescriber() {
      public int numPartitions(Uuid id) { return group.partitionCounts().get(nameOf(id, topics)); }
      public Set<String> racksForPartition(Uuid id, int index) { return Set.of(); }
    };
    String className = "org.apache.kafka.coordinator.group.assignor." + (name.equals("range") ? "Range" : "Uniform") + "Assignor";
    Map<String, List<String>> shares = new TreeMap<>();
    for (Group.Member member : group.members()) shares.put(member.id(), new ArrayList<>());
    ((PartitionAssignor) Reflect.create(className)).assign(spec, describer).members().forEach((memberId, share) ->
        share.partitions().forEach((id, indexes) -> indexes.forEach(index -> shares.get(memberId).add(nameOf(id, topics) + "-" + index))));
    return shares;
  }

  private static String nameOf(Uuid id, List<String> topics) {
    return topics.get((int) id.getLeastSignificantBits() - 1);
  }
}
