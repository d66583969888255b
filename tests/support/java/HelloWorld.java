// The least that a program can do, for measuring what recording adds to a JVM's start.
public class HelloWorld {
    public static void main(String[] args) {
        System.out.println("Hello, world");
    }
}
