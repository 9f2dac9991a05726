import java.util.*;
import org.apache.kafka.common.TopicPartition;

/** What an assignor is given. The topics are in order of name, and the members in the order in which they joined. */
record Group(Map<String, Integer> partitionCounts, List<Member> members) {
  record Member(String id, Optional<String> instanceId, List<String> topics, int generation, List<TopicPartition> owned) {}

  /** After the assignor's name come "topic=count,…" and, for each member, "id|instance|topics|generation|owned". */
  static Group parse(List<String> words) {
    Map<String, Integer> counts = new TreeMap<>();
    for (String topic : items(words.get(1))) counts.put(topic.split("=")[0], Integer.valueOf(topic.split("=")[1]));
    return new Group(counts, words.stream().skip(2).map(Group::member).toList());
  }

  private static Member member(String word) {
    String[] fields = word.split("\\|", -1);
    List<TopicPartition> owned = new ArrayList<>();
    for (String name : items(fields[4])) {
      int dash = name.lastIndexOf('-');
      owned.add(new TopicPartition(name.substring(0, dash), Integer.parseInt(name.substring(dash + 1))));
    }
    return new Member(fields[0], items(fields[1]).stream().findFirst(), items(fields[2]), Integer.parseInt(fields[3]), owned);
  }

  private static List<String> items(String text) {
    return text.isEmpty() ? List.of() : List.of(text.split(","));
  }
}
