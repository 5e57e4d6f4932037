#include "analyzers/phases/sieve.h"

#include "base/pattern.h"
#include "support/support.h"

static bool passes(const char *pattern, const char *text)
{
    spf_pattern_sieves sieves = spf_sieves_of_pattern(spf_text_of(pattern));
    return spf_sieve_passes(&sieves, spf_sieve_of_text(spf_text_of(text)));
}

Test(sieve, rules_out_names_that_lack_a_needed_pair)
{
    cr_expect(!passes("^aten::(conv|linear)", "DrawFrame"));
    cr_expect(!passes("SwapBuffers", "DrawFrame"));
    cr_expect(!passes("(?i)^(layout|measure)\\d+$", "DrawFrame"));
    cr_expect(passes("(?i)ask", "as\xE2\x84\xAA"));
    cr_expect(passes("SwapBuffers|Draw", "DrawFrame"));
}

static void make_up(char *out, uint64_t *seed, const char *const *parts, size_t count)
{
    *out = '\0';
    for (uint64_t left = random_below(seed, 8); left; left--)
        out = stpcpy(out, parts[random_below(seed, count)]);
}

Test(sieve, never_rules_out_a_match)
{
    char words[] =
        "a b ab ba abb A ^ ^a | | ( ) (?: (a|b) (ab|b|) ? * + {0} {,1} . [(] [)] []a] [^b] [a\\]] "
        "\\( \\) \\b \\w \\1 \\Q(\\E (?#() (?i) (?!a) (*ACCEPT) $ \xC3\xA9 \\E \\c( \\x61";
    const char *syntax[sizeof words];
    size_t syntax_count = 0;
    for (char *rest = words; rest;)
        syntax[syntax_count++] = strsep(&rest, " ");
    static const char *const letters[] = {"a", "b", "a", "b", "A", "(", "\xC3\xA9"};
    uint64_t seed = 4;
    unsigned matches = 0;
    for (int round = 0; round < 20000; round++) {
        char source[80];
        make_up(source, &seed, syntax, syntax_count);
        spf_pattern *pattern;
        spf_error error;
        if (spf_pattern_compile(spf_text_of(source), "", &pattern, &error) != SPF_OK)
            continue;
        for (int i = 0; i < 10; i++) {
            char text[80];
            make_up(text, &seed, letters, SPF_COUNT(letters));
            bool is_match = spf_pattern_matches(pattern, spf_text_of(text));
            matches += is_match;
            if (is_match && !passes(source, text))
                cr_assert_fail("'%s' matches '%s'", source, text);
        }
        spf_pattern_free(pattern);
    }
    cr_expect(matches > 1000);
}
