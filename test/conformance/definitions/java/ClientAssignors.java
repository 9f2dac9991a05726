import java.nio.ByteBuffer;
import java.util.*;
import org.apache.kafka.common.Cluster;

/** Does what a group's leader does. Each member's subscription comes from its own assignor, and through the wire format. */
final class ClientAssignors {
  private static final String PACKAGE = "org.apache.kafka.clients.consumer.";
  private static final boolean IS_PUBLIC = Reflect.exists(PACKAGE + "ConsumerPartitionAssignor");
  private static final String API = PACKAGE + (IS_PUBLIC ? "ConsumerPartitionAssignor$" : "internals.PartitionAssignor$");

  static Map<Object, Object> assign(String name, Group group) throws Exception {
    Class<?> protocol = Reflect.type(PACKAGE + "internals.ConsumerProtocol");
    Map<String, Object> subscriptions = new HashMap<>();
    for (Group.Member member : group.members()) {
      ByteBuffer sent = (ByteBuffer) Reflect.call(protocol, "serializeSubscription", subscription(name, member));
      Object received = Reflect.call(protocol, "deserializeSubscription", sent);
      if (IS_PUBLIC) Reflect.call(received, "setGroupInstanceId", member.instanceId());
      subscriptions.put(member.id(), received);
    }
    Cluster cluster = Clusters.of(group.partitionCounts(), index -> true);
    Object input = IS_PUBLIC ? Reflect.create(API + "GroupSubscription", subscriptions) : subscriptions;
    Object result = Reflect.call(Reflect.create(PACKAGE + name), "assign", cluster, input);
    Map<Object, Object> shares = new TreeMap<>();
    for (var entry : ((Map<?, ?>) (IS_PUBLIC ? Reflect.call(result, "groupAssignment") : result)).entrySet())
      shares.put(entry.getKey(), Reflect.call(entry.getValue(), "partitions"));
    return shares;
  }

  private static Object subscription(String name, Group.Member member) throws Exception {
    Object assignor = Reflect.create(PACKAGE + name);
    if (member.generation() >= 0) tellOfLastAssignment(assignor, member);
    Set<String> topics = new HashSet<>(member.topics());
    if (!IS_PUBLIC) return Reflect.call(assignor, "subscription", topics);
    Object userData = Reflect.call(assignor, "subscriptionUserData", topics);
    // With any other assignor, a member has given up its partitions before it joins.
    List<?> held = name.startsWith("Cooperative") ? member.owned() : List.of();
    return Reflect.responds(Reflect.type(API + "Subscription"), "generationId")
        ? Reflect.create(API + "Subscription", member.topics(), userData, held, member.generation(), Optional.empty())
        : Reflect.create(API + "Subscription", member.topics(), userData, held);
  }

  private static void tellOfLastAssignment(Object assignor, Group.Member member) throws Exception {
    Object assignment = Reflect.create(API + "Assignment", member.owned());
    Object generation = IS_PUBLIC
        ? Reflect.create(PACKAGE + "ConsumerGroupMetadata", "group", member.generation(), member.id(), member.instanceId())
        : member.generation();
    try {
      Reflect.call(assignor, "onAssignment", assignment, generation);
    } catch (NoSuchMethodException beforeKip341) {
      Reflect.call(assignor, "onAssignment", assignment);
    }
  }
}
