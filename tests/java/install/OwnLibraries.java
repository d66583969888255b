// Loads a JNI library that brings its own zstd and zlib, and says whether it got them.
public class OwnLibraries {
    private static native boolean hasOwnZstd();
    private static native boolean hasOwnZlib();

    public static void main(String[] args) {
        System.load(args[0]);
        System.out.println("own zstd: " + hasOwnZstd() + ", own zlib: " + hasOwnZlib());
    }
}
