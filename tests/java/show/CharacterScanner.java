// Keeps each character of its input in an int field, as hand-written parsers do.
public class CharacterScanner {
    private static volatile int position;
    private static volatile int current;

    public static void main(String[] args) {
        String input = "pass word 2~";
        int spaces = 0;

        for (; position < input.length(); position++) {
            current = input.charAt(position);
            spaces += current == ' ' ? 1 : 0;
        }
        System.out.println(spaces);
    }
}
