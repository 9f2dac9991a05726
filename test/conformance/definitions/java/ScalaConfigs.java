import java.nio.file.*;
import java.util.*;
import kafka.log.LogConfig;
import kafka.log.LogManager;
import kafka.server.*;
import kafka.utils.VerifiableProperties;
import org.I0Itec.zkclient.ZkClient;
import scala.Tuple2;
import scala.collection.JavaConversions;

/** 0.8.2 has no definitions. Its config classes name each key and default as they read it, so this listens to them. */
final class ScalaConfigs {
  static Map<String, Object> defaults(String scope) throws Exception {
    Properties required = new Properties();
    required.putAll(Map.of("broker.id", "1", "zookeeper.connect", "unused", "group.id", "unused"));
    // The default of dual.commit.enabled is asked for where it has an effect.
    required.put("offsets.storage", "kafka");
    Listener listener = new Listener(required);
    if (scope.equals("topic")) {
      Properties defaults = LogConfig.fromProps(new Properties()).toProps();
      for (String key : JavaConversions.asJavaIterable(LogConfig.ConfigNames())) listener.defaults.put(key, defaults.get(key));
    } else {
      Reflect.create(scope.equals("broker") ? "kafka.server.KafkaConfig" : "kafka.consumer.ConsumerConfig", listener);
    }
    return listener.defaults;
  }

  static Properties logConfig(Properties broker) throws Exception {
    Path folder = Files.createDirectories(Path.of("logs"));
    broker.put("log.dirs", Files.createTempDirectory(folder, "broker").toString());
    broker.put("log.cleaner.enable", "false");
    Object server = Reflect.blank(KafkaServer.class);
    Reflect.set(server, "config", new KafkaConfig(broker));
    LogManager logs = (LogManager) Reflect.call(server, "createLogManager", Reflect.blank(NoTopics.class), new BrokerState());
    Properties applied = logs.defaultConfig().toProps();
    // Those who elect or truncate take this one from the broker's own properties, not from the log.
    applied.put("unclean.leader.election.enable", LogConfig.fromProps(broker, new Properties()).uncleanLeaderElectionEnable());
    return applied;
  }

  private static final class NoTopics extends ZkClient {
    private NoTopics() { super("never constructed"); }
    @Override public List<String> getChildren(String path) { return List.of(); }
  }

  private static final class Listener extends VerifiableProperties {
    final Map<String, Object> defaults = new TreeMap<>();

    Listener(Properties required) { super(required); }

    private <T> T hear(String key, Object fallback, T value) {
      defaults.put(key, fallback);
      return value;
    }

    @Override public boolean containsKey(String key) { defaults.putIfAbsent(key, null); return super.containsKey(key); }
    @Override public String getString(String key) { return hear(key, "(required)", super.getString(key)); }
    @Override public String getString(String key, String fallback) { return hear(key, fallback, super.getString(key, fallback)); }
    @Override public boolean getBoolean(String key, boolean fallback) { return hear(key, fallback, super.getBoolean(key, fallback)); }
    @Override public double getDouble(String key, double fallback) { return hear(key, fallback, super.getDouble(key, fallback)); }
    @Override public int getIntInRange(String key, Tuple2<Object, Object> range) { return hear(key, "(required)", super.getIntInRange(key, range)); }
    @Override public int getIntInRange(String key, int fallback, Tuple2<Object, Object> range) { return hear(key, fallback, super.getIntInRange(key, fallback, range)); }
    @Override public long getLongInRange(String key, long fallback, Tuple2<Object, Object> range) { return hear(key, fallback, super.getLongInRange(key, fallback, range)); }
    @Override public short getShortInRange(String key, short fallback, Tuple2<Object, Object> range) { return hear(key, fallback, super.getShortInRange(key, fallback, range)); }
    @Override public String getProperty(String key) { defaults.putIfAbsent(key, null); return super.getProperty(key); }
  }
}
