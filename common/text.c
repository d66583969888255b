#include "common/text.h"

#include "common/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_NON_ASCII = 0x80,
    HIGH_SURROGATES = 0xd800,
    LOW_SURROGATES = 0xdc00,
    SURROGATE_BITS = 10,
    SURROGATE_LENGTH = 3,
    FIRST_SUPPLEMENTARY = 0x10000,
    LAST_CHARACTER = 0x10ffff,
    /* Every byte of a UTF-8 sequence but the first is 10xxxxxx. */
    TAIL_MARK = 0x80,
    TAIL_BITS = 6,
    TAIL_MASK = (1 << TAIL_BITS) - 1,
    FOUR_BYTE_MARK = 0xf0,
    /* No byte grows to more than this. */
    LONGEST_ESCAPE = sizeof "\\xNN" - 1,
};

static const struct {
    uint32_t first, last;
} hidden_characters[] = {
    {0x0000, 0x001f}, /* C0 controls */
    {0x007f, 0x009f}, /* delete and the C1 controls */
    {0x061c, 0x061c}, /* Arabic letter mark */
    {0x200b, 0x200b}, /* zero-width space */
    {0x200e, 0x200f}, /* direction marks */
    {0x2028, 0x202e}, /* line separators, direction overrides */
    {0x2060, 0x2069}, /* invisible operators, direction isolates */
    {0xfeff, 0xfeff}, /* byte order mark */
    {0xfffe, 0xffff}, /* not characters, and XML forbids them */
};

static bool is_hidden(uint32_t character)
{
    for (size_t i = 0; i < COUNT_OF(hidden_characters); i++)
        if (character >= hidden_characters[i].first && character <= hidden_characters[i].last)
            return true;
    return false;
}

static bool is_surrogate(uint32_t character, uint32_t half)
{
    return character >> SURROGATE_BITS == half >> SURROGATE_BITS;
}

/* Like text_decode(), but lets surrogates through. */
static size_t decode_sequence(const char *text, uint32_t *character)
{
    static const uint32_t smallest[] = {[2] = 0x80, [3] = 0x800, [4] = FIRST_SUPPLEMENTARY};
    const unsigned char *bytes = (const unsigned char *)text;

    *character = bytes[0];
    if (bytes[0] < FIRST_NON_ASCII)
        return 1;

    /* The first byte has as many leading ones as the sequence has bytes. */
    size_t length = __builtin_clz(~((uint32_t)bytes[0] << 24));
    if (length < 2 || length >= COUNT_OF(smallest))
        return 0;
    *character &= UINT8_MAX >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & ~TAIL_MASK) != TAIL_MARK)
            return 0;
        *character = *character << TAIL_BITS | (bytes[i] & TAIL_MASK);
    }
    return *character >= smallest[length] && *character <= LAST_CHARACTER ? length : 0;
}

size_t text_decode(const char *text, uint32_t *character)
{
    size_t length = decode_sequence(text, character);

    return is_surrogate(*character, HIGH_SURROGATES) || is_surrogate(*character, LOW_SURROGATES) ? 0 : length;
}

static bool decode_surrogate_pair(const char *text, uint32_t *character)
{
    uint32_t high, low;

    if (!decode_sequence(text, &high) || !is_surrogate(high, HIGH_SURROGATES) ||
        !decode_sequence(text + SURROGATE_LENGTH, &low) || !is_surrogate(low, LOW_SURROGATES))
        return false;
    *character = FIRST_SUPPLEMENTARY + ((high - HIGH_SURROGATES) << SURROGATE_BITS) + (low - LOW_SURROGATES);
    return true;
}

static char *put_supplementary(char *out, uint32_t character)
{
    *out++ = (char)(FOUR_BYTE_MARK | character >> 3 * TAIL_BITS);
    for (int tail = 2; tail >= 0; tail--)
        *out++ = (char)(TAIL_MARK | (character >> tail * TAIL_BITS & TAIL_MASK));
    return out;
}

static char *put_escaped_byte(char *out, unsigned char byte)
{
    switch (byte) {
    case '\n':
        return stpcpy(out, "\\n");
    case '\r':
        return stpcpy(out, "\\r");
    case '\t':
        return stpcpy(out, "\\t");
    default:
        return out + sprintf(out, "\\x%02x", byte);
    }
}

/* Escapes all that is hidden but the ASCII characters in `kept`. */
static char *escape(const char *text, const char *kept)
{
    char *escaped = memory_new(strlen(text) + 1, LONGEST_ESCAPE);
    char *out = escaped;

    while (*text) {
        uint32_t character;
        size_t length = text_decode(text, &character);

        if (length && (!is_hidden(character) || strchr(kept, *text))) {
            out = mempcpy(out, text, length);
        } else if (length > 1) {
            out += sprintf(out, "\\u%04x", character);
        } else if (decode_surrogate_pair(text, &character)) {
            out = put_supplementary(out, character);
            length = 2 * SURROGATE_LENGTH;
        } else {
            out = put_escaped_byte(out, (unsigned char)*text);
            length = 1;
        }
        text += length;
    }
    return escaped;
}

static void print(FILE *out, char *escaped)
{
    fputs(escaped, out);
    free(escaped);
}

void text_print(FILE *out, const char *text)
{
    print(out, text_escape(text));
}

void text_print_lines(FILE *out, const char *text)
{
    print(out, text_escape_lines(text));
}

char *text_escape(const char *text)
{
    return escape(text, "");
}

char *text_escape_lines(const char *text)
{
    return escape(text, "\n\t");
}

bool text_parse_number(const char *text, uint64_t *number)
{
    errno = 0;
    *number = strtoull(text, NULL, 10);
    return *text && !text[strspn(text, "0123456789")] && errno == 0;
}
