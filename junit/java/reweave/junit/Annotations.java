package reweave.junit;

import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Finds an annotation wherever JUnit 5 would, without needing JUnit 5. */
final class Annotations {
    private Annotations() {}

    /**
     * Looks at each place in turn: in its own annotations, then in its supertypes and the classes around it.
     */
    static <A extends Annotation> A find(Class<A> wanted, List<? extends AnnotatedElement> places) {
        Set<AnnotatedElement> seen = new HashSet<>();
        for (AnnotatedElement start : places) {
            for (Deque<AnnotatedElement> left = new ArrayDeque<>(List.of(start)); !left.isEmpty();) {
                AnnotatedElement place = left.remove();
                if (place.isAnnotationPresent(wanted)) {
                    return place.getAnnotation(wanted);
                }
                if (seen.add(place)) {
                    addNeighbours(place, left);
                }
            }
        }
        return null;
    }

    private static void addNeighbours(AnnotatedElement place, Deque<AnnotatedElement> left) {
        for (Annotation annotation : place.getDeclaredAnnotations()) {
            left.add(annotation.annotationType());
        }
        if (place instanceof Class && !((Class<?>) place).isAnnotation()) {
            Class<?> type = (Class<?>) place;
            left.addAll(List.of(type.getInterfaces()));
            for (Class<?> other : new Class<?>[] {type.getSuperclass(), type.getEnclosingClass()}) {
                if (other != null) {
                    left.add(other);
                }
            }
        }
    }
}
