import java.util.*;

/** The versions of each API, and the levels of each feature, that a release has in production. */
final class Versions {
  private static final String COMMON = "org.apache.kafka.server.common.";

  /** By API key: its name, the oldest and newest version that is accepted, and the oldest that a broker advertises. */
  static Map<Object, List<Object>> apis() throws Exception {
    Map<Object, List<Object>> apis = new LinkedHashMap<>();
    for (Object api : Reflect.type("org.apache.kafka.common.protocol.ApiKeys").getEnumConstants()) {
      List<Integer> range = range(api);
      if (range.isEmpty()) continue;
      apis.put(Reflect.get(api, "id"), List.of(Reflect.get(api, "name"), range.get(0), range.get(1), oldestAdvertised(api, range.get(0))));
    }
    if (!Reflect.exists("kafka.server.KafkaConfig$")) addScalaOnly(apis);
    return apis;
  }

  /** Empty if the API has no stable version. */
  private static List<Integer> range(Object api) throws Exception {
    if (Reflect.responds(api, "toApiVersion")) {
      Optional<?> stable = (Optional<?>) Reflect.call(api, "toApiVersion", false);
      return stable.isEmpty() ? List.of() : List.of(number(stable.get(), "minVersion"), number(stable.get(), "maxVersion"));
    }
    if (Reflect.responds(api, "latestVersion"))
      return Reflect.has(api, "isEnabled") && !(boolean) Reflect.get(api, "isEnabled")
          ? List.of()
          : List.of(number(api, "oldestVersion"), number(api, "latestVersion"));
    Object[][] requests = (Object[][]) Reflect.get(Reflect.type("org.apache.kafka.common.protocol.Protocol"), "REQUESTS");
    Object[] schemas = requests[(short) Reflect.get(api, "id")];
    return schemas == null || schemas.length == 0 ? List.of() : List.of(schemas[0] == null ? 1 : 0, schemas.length - 1);
  }

  private static int oldestAdvertised(Object api, int oldestAccepted) throws Exception {
    if (!Reflect.responds(api, "toApiVersionForApiResponse")) return oldestAccepted;
    Object listener = Reflect.get(Reflect.type("org.apache.kafka.common.message.ApiMessageType$ListenerType"), "BROKER");
    return number(((Optional<?>) Reflect.call(api, "toApiVersionForApiResponse", false, listener)).get(), "minVersion");
  }

  /** What 0.8.2's brokers send each other has no Java schema, and one version. */
  private static void addScalaOnly(Map<Object, List<Object>> apis) throws Exception {
    Object keys = Reflect.scalaObject("kafka.api.RequestKeys");
    for (String name : List.of("LeaderAndIsr", "StopReplica", "UpdateMetadata", "ControlledShutdown"))
      apis.putIfAbsent(Reflect.call(keys, name + "Key"), List.of(name, 0, 0, 0));
  }

  /** By feature: the lowest and highest level that a server registers with. */
  static Map<Object, List<Integer>> supportedLevels() throws Exception {
    Map<Object, List<Integer>> levels = new TreeMap<>();
    if (!Reflect.exists(COMMON + "MetadataVersion")) return levels;
    Class<?> quorum = Reflect.type("org.apache.kafka.controller.QuorumFeatures");
    String method = Reflect.responds(quorum, "defaultFeatureMap") ? "defaultFeatureMap" : "defaultSupportedFeatureMap";
    boolean knowsUnstable = Reflect.responds(Reflect.type(COMMON + "MetadataVersion"), "latestTesting");
    Object ranges = knowsUnstable ? Reflect.call(quorum, method, false) : Reflect.call(quorum, method);
    for (var entry : ((Map<?, ?>) ranges).entrySet())
      levels.put(entry.getKey(), List.of(number(entry.getValue(), "min"), number(entry.getValue(), "max")));
    return levels;
  }

  /** By level: its name, and whether it changed the metadata's records. */
  static Map<Integer, List<Object>> metadataVersions() throws Exception {
    Map<Integer, List<Object>> versions = new TreeMap<>();
    List<Integer> supported = supportedLevels().get("metadata.version");
    if (supported == null) return versions;
    for (Object version : Reflect.type(COMMON + "MetadataVersion").getEnumConstants()) {
      int level = number(version, "featureLevel");
      if (level >= supported.get(0) && level <= supported.get(1))
        versions.put(level, List.of(Reflect.call(version, "version"), Reflect.call(version, "didMetadataChange")));
    }
    return versions;
  }

  /** By "feature level": the metadata.version from which it is the default, and then each "feature level" that it depends on. */
  static Map<String, List<Object>> featureLevels() throws Exception {
    Map<String, List<Object>> levels = new TreeMap<>();
    Map<Object, List<Integer>> supported = supportedLevels();
    if (supported.size() <= 1) return levels;
    for (Object feature : Reflect.type(COMMON + "Feature", COMMON + "Features").getEnumConstants()) {
      Object name = Reflect.call(feature, "featureName");
      if (!supported.containsKey(name)) continue;
      for (Object version : (Object[]) Reflect.call(feature, "featureVersions")) {
        int level = number(version, "featureLevel");
        if (level == 0 || level > supported.get(name).get(1)) continue;
        List<Object> facts = new ArrayList<>(List.of(number(Reflect.call(version, "bootstrapMetadataVersion"), "featureLevel")));
        ((Map<?, ?>) Reflect.call(version, "dependencies")).forEach((other, least) -> facts.add(other + " " + least));
        levels.put(name + " " + level, facts);
      }
    }
    return levels;
  }

  private static int number(Object target, String method) throws Exception {
    return ((Number) Reflect.call(target, method)).intValue();
  }
}
