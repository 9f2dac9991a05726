// Administers a KRaft cluster through Kafka's Admin client.
import java.util.*;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.*;
import org.apache.kafka.common.*;

public final class KRaftOperator extends Operator {
  @Override
  void act(String action, List<String> words) throws Exception {
    try (Admin admin = Admin.create(Host.section("client"))) {
      var done = switch (action) {
        case "create-topic" -> admin.createTopics(List.of(topic(words.get(0), words.subList(1, words.size())))).all();
        case "delete-topic" -> admin.deleteTopics(words).all();
        case "reassign" -> admin.alterPartitionReassignments(moves(words)).all();
        case "elect-preferred" -> admin.electLeaders(
            ElectionType.PREFERRED, words.stream().map(Operator::partition).collect(Collectors.toSet())).partitions();
        default -> throw new IllegalArgumentException(action);
      };
      done.get();
    }
  }

  /** Each word is a partition's replicas, or a key and its value. */
  private static NewTopic topic(String name, List<String> words) {
    Map<Integer, List<Integer>> assignment = new HashMap<>();
    Map<String, String> config = new HashMap<>();
    for (String word : words) {
      String[] pair = word.split("=");
      if (pair.length == 2) config.put(pair[0], pair[1]);
      else assignment.put(assignment.size(), ids(word));
    }
    return new NewTopic(name, assignment).configs(config);
  }

  /** The words are in pairs: a partition, and its new replicas. */
  private static Map<TopicPartition, Optional<NewPartitionReassignment>> moves(List<String> words) {
    Map<TopicPartition, Optional<NewPartitionReassignment>> moves = new HashMap<>();
    for (int index = 0; index < words.size(); index += 2)
      moves.put(partition(words.get(index)), Optional.of(new NewPartitionReassignment(ids(words.get(index + 1)))));
    return moves;
  }

  private static List<Integer> ids(String list) {
    return Arrays.stream(list.split(",")).map(Integer::valueOf).toList();
  }
}
