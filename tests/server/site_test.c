#include "server/site.h"

#include "support/support.h"

Test(site, writes_the_origin_as_a_browser_does)
{
    static const char *const cases[][3] = {
        {"https://ui.perfetto.dev", "https://ui.perfetto.dev", "https://ui.perfetto.dev/"},
        {"HTTPS://Ui.Test:443/V2/", "https://ui.test", "HTTPS://Ui.Test:443/V2/"},
        {"http://[::1]:10000", "http://[::1]:10000", "http://[::1]:10000/"},
    };
    for (size_t i = 0; i < SPF_COUNT(cases); i++) {
        spf_site site = {.port = 9001};
        cr_assert_eq(spf_site_set_ui(&site, cases[i][0], &(spf_error){0}), SPF_OK);
        spf_site_name_file(&site, "a.pftrace");
        expect_text(site.origin, cases[i][1]);
        expect_text(site.address, format("%s#!/?url=http://127.0.0.1:9001/a.pftrace", cases[i][2]));
    }
}

Test(site, refuses_what_is_no_plain_address)
{
    static const char *const cases[] = {"ui.test",         "file:///ui",   "http://",
                                        "http://a@b",      "http://a:1e9", "http://a/#!/x",
                                        "http://a\r\nX: y"};
    for (size_t i = 0; i < SPF_COUNT(cases); i++)
        cr_expect_eq(spf_site_set_ui(&(spf_site){0}, cases[i], &(spf_error){0}), SPF_ERR_USAGE,
                     "%s", cases[i]);
}

Test(site, makes_any_name_harmless)
{
    spf_site site = {0};
    spf_site_name_file(&site, "a b&c#%2f$(x)\n.json");
    expect_text(site.path, "/a_b_c__2f__x__.json");
    spf_site_name_file(&site, "..");
    expect_text(site.path, "/_.");
    spf_site_name_file(&site, format("%0300d.pftrace", 0));
    expect_text(site.path, format("/%092d.pftrace", 0));
}
