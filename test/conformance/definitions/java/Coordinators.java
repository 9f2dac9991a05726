import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.concurrent.atomic.AtomicBoolean;

/** Which partition of its topic a coordinator keeps a group or a transactional id in. */
final class Coordinators {
  static String partitionFor(String type, String hexUtf8, int count) throws Exception {
    String key = new String(HexFormat.of().parseHex(hexUtf8), StandardCharsets.UTF_8);
    return Reflect.call(type.equals("group") ? ofGroups(count) : ofTransactions(count), "partitionFor", key).toString();
  }

  private static Object ofGroups(int count) throws Exception {
    Class<?> type = Reflect.type(
        "kafka.server.OffsetManager",
        "kafka.coordinator.GroupMetadataManager",
        "kafka.coordinator.group.GroupMetadataManager",
        "org.apache.kafka.coordinator.group.GroupCoordinatorService");
    Object coordinator = Reflect.blank(type);
    switch (type.getSimpleName()) {
      case "OffsetManager" -> {
        Object config = Reflect.blank(Reflect.type("kafka.server.OffsetManagerConfig"));
        Reflect.set(config, "offsetsTopicNumPartitions", count);
        Reflect.set(coordinator, "config", config);
      }
      case "GroupMetadataManager" -> Reflect.set(coordinator, "groupMetadataTopicPartitionCount", count);
      default -> {
        Reflect.set(coordinator, "isActive", new AtomicBoolean(true));
        Reflect.set(coordinator, "numPartitions", count);
      }
    }
    return coordinator;
  }

  private static Object ofTransactions(int count) throws Exception {
    Object coordinator = Reflect.blank(Reflect.type("kafka.coordinator.transaction.TransactionStateManager"));
    Reflect.set(coordinator, "transactionTopicPartitionCount", count);
    return coordinator;
  }
}
