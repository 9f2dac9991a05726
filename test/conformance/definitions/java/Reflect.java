import java.lang.invoke.MethodType;
import java.lang.reflect.*;
import java.util.*;

/** Reaches Kafka's classes by name, private ones too, so that one source serves every release. */
final class Reflect {
  static boolean exists(String className) {
    return Reflect.class.getClassLoader().getResource(className.replace('.', '/') + ".class") != null;
  }

  /** The first of these classes that the release has. */
  static Class<?> type(String... classNames) throws Exception {
    for (String name : classNames) if (exists(name)) return Class.forName(name);
    throw new ClassNotFoundException(String.join(", ", classNames));
  }

  static Object create(String className, Object... arguments) throws Exception {
    return matching(List.of(type(className).getDeclaredConstructors()), className, arguments).newInstance(arguments);
  }

  /** An instance whose constructor has not run, for a class that would otherwise need a running broker. */
  static Object blank(Class<?> type) throws Exception {
    return ((sun.misc.Unsafe) get(sun.misc.Unsafe.class, "theUnsafe")).allocateInstance(type);
  }

  static Object scalaObject(String name) throws Exception {
    return get(type(name + "$"), "MODULE$");
  }

  /** Here and below, a class as the target means a static member. */
  static Object call(Object target, String name, Object... arguments) throws Exception {
    return matching(methods(target, name), name, arguments).invoke(target, arguments);
  }

  static boolean responds(Object target, String name) {
    return !methods(target, name).isEmpty();
  }

  static boolean has(Object target, String fieldName) {
    return Arrays.stream(classOf(target).getFields()).anyMatch(field -> field.getName().equals(fieldName));
  }

  static Object get(Object target, String name) throws Exception {
    return field(target, name).get(target);
  }

  static void set(Object target, String name, Object value) throws Exception {
    field(target, name).set(target, value);
  }

  private static Field field(Object target, String name) throws Exception {
    for (Class<?> type = classOf(target); type != null; type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        // Scala puts the class's name before that of a private field which a closure reads.
        if (!field.getName().equals(name) && !field.getName().endsWith("$$" + name)) continue;
        field.setAccessible(true);
        return field;
      }
    }
    throw new NoSuchFieldException(name);
  }

  private static Class<?> classOf(Object target) {
    return target instanceof Class<?> type ? type : target.getClass();
  }

  private static List<Method> methods(Object target, String name) {
    List<Method> all = new ArrayList<>(List.of(classOf(target).getDeclaredMethods()));
    all.addAll(List.of(classOf(target).getMethods()));
    all.removeIf(method -> !method.getName().equals(name));
    return all;
  }

  private static <T extends Executable> T matching(List<T> overloads, String name, Object[] arguments) throws Exception {
    for (T overload : overloads) {
      Class<?>[] types = overload.getParameterTypes();
      boolean fits = types.length == arguments.length;
      for (int index = 0; fits && index < types.length; index++) {
        Class<?> boxed = MethodType.methodType(types[index]).wrap().returnType();
        fits = arguments[index] == null || boxed.isInstance(arguments[index]);
      }
      if (!fits) continue;
      overload.setAccessible(true);
      return overload;
    }
    throw new NoSuchMethodException(name);
  }
}
