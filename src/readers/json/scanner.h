/*
 * JSON values, read in place from padded text. It forgives what hand-written tracers get wrong.
 * Each spf_json_scan_ returns the end of what it read, or NULL with the cause in the scanner. An
 * answer that more text could change is never given: that is a failure, with `ran_out` set.
 */
#ifndef SPF_READERS_JSON_SCANNER_H
#define SPF_READERS_JSON_SCANNER_H

#include "base/digits.h"
#include "base/scan.h"
#include "model/args.h"

#define SPF_JSON_MAX_DEPTH 256

typedef enum spf_json_type {
    SPF_JSON_NULL,
    SPF_JSON_BOOL,
    SPF_JSON_INTEGER, /* its magnitude fits 64 bits */
    SPF_JSON_DECIMAL, /* digits, a point and digits; the magnitude is that of the whole part */
    SPF_JSON_REAL,    /* any other number, NaN and the infinities among them */
    SPF_JSON_STRING,
    SPF_JSON_NESTED,
} spf_json_type;

typedef struct spf_json_value {
    spf_text text; /* as written; a string's is without its quotes */
    uint64_t magnitude;
    spf_name name; /* of a nested value, if it is known already */
    uint8_t type;
    bool is_negative;
    bool is_verbatim; /* a string with no escape; a nested value that is valid and compact */
} spf_json_value;

typedef enum spf_json_repair {
    SPF_REPAIRED_COMMA,
    SPF_REPAIRED_CONTROL,
    SPF_REPAIRED_ESCAPE,
    SPF_REPAIRED_QUOTE,
    SPF_REPAIRED_WORD,
    SPF_REPAIR_COUNT,
} spf_json_repair;

/* A short nested value met lately. It is found by its first bytes, before its end is known. */
typedef struct spf_json_memo {
    char text[122];
    uint8_t length;
    bool is_verbatim;
    spf_name name;
} spf_json_memo;

#define SPF_JSON_MEMO_BITS 10

/* Starts as all zero but for `names`; free `scratch` when done. */
typedef struct spf_json_scanner {
    const char *end;
    bool guesses_quotes; /* take a quote that no punctuation follows as part of its string */
    bool ran_out;
    bool too_deep;
    const char *deep_failure; /* an inner bracket, if it failed with very many of them open */
    unsigned repairs;         /* a bit for each spf_json_repair */
    spf_interner *names;
    spf_buffer scratch;
    spf_json_memo memos[1 << SPF_JSON_MEMO_BITS];
} spf_json_scanner;

static inline void spf_json_start(spf_json_scanner *scanner, const char *end)
{
    scanner->end = end;
    scanner->guesses_quotes = scanner->ran_out = scanner->too_deep = false;
    scanner->deep_failure = NULL;
    scanner->repairs = 0;
}

static inline const char *spf_json_run_out(spf_json_scanner *scanner)
{
    scanner->ran_out = true;
    return NULL;
}

static inline uint32_t spf_json_string_stops_portable(const char *at)
{
    uint32_t mask = 0;
    for (unsigned i = 0; i < 16; i++)
        mask |= (uint32_t)(at[i] == '"' || at[i] == '\\' || (uint8_t)at[i] < ' ') << i;
    return mask;
}

/* Bit i is set where at[i] is a quote, a backslash or a control character, for 16 bytes. */
static inline uint32_t spf_json_string_stops(const char *at)
{
    /* Flipping bit 1 puts the quote just above the control characters. */
#ifdef __SSE2__
    __m128i bytes = _mm_loadu_si128((const void *)at);
    __m128i flipped = _mm_xor_si128(bytes, _mm_set1_epi8(2));
    __m128i low = _mm_cmpeq_epi8(_mm_min_epu8(flipped, _mm_set1_epi8(' ')), flipped);
    __m128i backslashes = _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\'));
    return (uint32_t)_mm_movemask_epi8(_mm_or_si128(low, backslashes));
#elif defined(SPF_NEON)
    uint8x16_t bytes = vld1q_u8((const void *)at);
    uint8x16_t low = vcleq_u8(veorq_u8(bytes, vdupq_n_u8(2)), vdupq_n_u8(' '));
    return spf_lane_mask(vorrq_u8(low, vceqq_u8(bytes, vdupq_n_u8('\\'))));
#else
    return spf_json_string_stops_portable(at);
#endif
}

static inline uint32_t spf_json_differences_portable(const char *a, const char *b)
{
    uint32_t mask = 0;
    for (unsigned i = 0; i < 16; i++)
        mask |= (uint32_t)(a[i] != b[i]) << i;
    return mask;
}

/* Bit i is set where a[i] is not b[i], for 16 bytes. */
static inline uint32_t spf_json_differences(const char *a, const char *b)
{
#ifdef __SSE2__
    __m128i same =
        _mm_cmpeq_epi8(_mm_loadu_si128((const void *)a), _mm_loadu_si128((const void *)b));
    return (uint32_t)_mm_movemask_epi8(same) ^ 0xFFFF;
#elif defined(SPF_NEON)
    return spf_lane_mask(vceqq_u8(vld1q_u8((const void *)a), vld1q_u8((const void *)b))) ^ 0xFFFF;
#else
    return spf_json_differences_portable(a, b);
#endif
}

/* Whether the text at `at` starts with `known`. Both are readable to a multiple of 16 bytes. */
static inline bool spf_json_repeats(const char *at, const char *end, const char *known,
                                    size_t length)
{
    /* The subtraction also turns down a length of 0, which marks an empty entry of a cache. */
    if (length - 1 >= (size_t)(end - at))
        return false;
    for (; length > 16; length -= 16, at += 16, known += 16)
        if (spf_json_differences(at, known))
            return false;
    return (spf_json_differences(at, known) << (32 - length)) == 0;
}

/* The first byte that is not white space, or `end`. */
static inline const char *spf_json_skip_space(const char *at, const char *end)
{
    while (at < end && spf_is_space(*at))
        at += at[1] == ' ' ? 1 + __builtin_ctz(~spf_match16(at + 1, ' ')) : 1;
    return SPF_MIN(at, end);
}

const char *spf_json_scan_any_string(spf_json_scanner *scanner, const char *at,
                                     spf_json_value *value);
const char *spf_json_scan_word(spf_json_scanner *scanner, const char *at, spf_json_value *value);
const char *spf_json_scan_nested(spf_json_scanner *scanner, const char *at, spf_json_value *value);

/* `at` is the opening quote. */
static inline const char *spf_json_scan_string(spf_json_scanner *scanner, const char *at,
                                               spf_json_value *value)
{
    const char *stop = at + 1;
    uint32_t stops;
    while (!(stops = spf_json_string_stops(stop)) && stop < scanner->end)
        stop += 16;
    stop += __builtin_ctz(stops | 1U << 16);
    if (stop >= scanner->end || *stop != '"' || scanner->guesses_quotes)
        return spf_json_scan_any_string(scanner, at, value);
    value->text = spf_text_between(at + 1, stop);
    value->type = SPF_JSON_STRING;
    value->is_verbatim = true;
    return stop + 1;
}

/* The common numbers: no exponent, and a whole part of at most 19 digits. */
static inline const char *spf_json_scan_number(spf_json_scanner *scanner, const char *at,
                                               spf_json_value *value)
{
    const char *digits = at + (*at == '-');
    uint64_t sum = 0;
    size_t count = spf_add_digits(digits, &sum);
    if (count == 8 && (count += spf_add_digits(digits + 8, &sum)) == 16 && spf_is_digit(digits[16]))
        count += spf_add_digits(digits + 16, &sum);
    const char *stop = digits + count;
    value->type = SPF_JSON_INTEGER;
    if (*stop == '.' && spf_is_digit(stop[1])) {
        value->type = SPF_JSON_DECIMAL;
        uint64_t unused = 0;
        stop += 1 + spf_add_digits(stop + 1, &unused);
        while (stop < scanner->end && spf_is_digit(*stop))
            stop++;
    }
    bool is_ended = stop < scanner->end && (*stop == ',' || *stop == '}' || *stop == ']');
    if (!is_ended || count - 1 >= 19 || ((*digits == '0') & (count > 1)))
        return spf_json_scan_word(scanner, at, value);
    value->text = spf_text_between(at, stop);
    value->magnitude = sum;
    value->is_negative = digits != at;
    return stop;
}

/* `at` is before the end, and is not white space. */
static inline const char *spf_json_scan_value(spf_json_scanner *scanner, const char *at,
                                              spf_json_value *value)
{
    if (*at == '"')
        return spf_json_scan_string(scanner, at, value);
    if (spf_is_digit(*at) || *at == '-')
        return spf_json_scan_number(scanner, at, value);
    if (*at == '[' || *at == '{')
        return spf_json_scan_nested(scanner, at, value);
    return spf_json_scan_word(scanner, at, value);
}

/* A key and its colon, up to the first byte of the value. `at` is the opening quote. */
const char *spf_json_scan_key(spf_json_scanner *scanner, const char *at, spf_json_value *key);

/*
 * Reads the escape at the front of the text, and returns its length; 0 if it is none that JSON has.
 * Half a surrogate pair is given as it is.
 */
size_t spf_json_read_escape(spf_text text, uint32_t *code_point);

static inline bool spf_is_surrogate(uint32_t code_point)
{
    return code_point >> 11 == 0xD800 >> 11;
}

/* Takes one escape off the text and writes what it stands for, which is never longer. */
char *spf_json_put_unescaped(char *at, spf_text *text);

#endif
