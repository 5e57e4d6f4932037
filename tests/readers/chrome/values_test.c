#include "readers/chrome/json.h"
#include "readers/json/scanner.h"

static spf_trace *load_args(const char *args)
{
    return load_json(format("[{'ph':'i','name':'a','ts':1,'args':%s}]", args));
}

static void expect_args(const char *args, const char *expected, const char *diagnostics)
{
    spf_trace *trace = load_args(args);
    expect_text(args_of_span(trace, 0), expected);
    expect_text(dump_json_diagnostics(trace), diagnostics);
}

Test(chrome_values, vector_code_matches_its_portable_twin)
{
    uint64_t seed = 1;
    for (int round = 0; round < 5000; round++) {
        char a[16];
        char b[16];
        for (size_t i = 0; i < sizeof a; i++) {
            a[i] = (char)random_below(&seed, 256);
            b[i] = (char)(a[i] ^ (char)random_below(&seed, 2));
        }
        cr_assert_eq(spf_json_string_stops(a), spf_json_string_stops_portable(a));
        cr_assert_eq(spf_json_differences(a, b), spf_json_differences_portable(a, b));
    }
}

Test(chrome_values, scalars_keep_their_types_and_all_64_bits)
{
    const char *args = "{'a':9223372036854775807,'b':-9223372036854775808,"
                       "'c':18446744073709551615,'d':0.1,'e':2.0,'f':true,'g':false,'h':null,"
                       "'i':'','j':'12','':-7}";
    expect_args(args, args, "");
    expect_args("{'a':1e3,'b':-2.5E-1,'c':36893488147419103232}",
                "{'a':1000.0,'b':-0.25,'c':3.6893488147419103e+19}", "");
}

Test(chrome_values, whole_numbers_of_every_length_are_exact)
{
    uint64_t seed = 2;
    const char *args = "{'n':0";
    for (int bits = 1; bits <= 64; bits++) {
        uint64_t number = random_next(&seed) >> (64 - bits);
        args = format("%s,'u%d':%ju,'i%d':-%ju", args, bits, (uintmax_t)number, bits,
                      (uintmax_t)(number / 2 + 1));
    }
    args = format("%s}", args);
    cr_expect_str_eq(args_of_span(load_args(args), 0), args);
}

Test(chrome_values, nested_values_are_made_compact)
{
    expect_args("{ 'a' : [ 1 , [ ] , { 'k' : 'x y' } ] ,\r\n\t'b':{'c':[1.50,'\\u00e9\\n']} }",
                "{'a':[1,[],{'k':'x y'}],'b':{'c':[1.50,'\\u00e9\\n']}}", "");
}

Test(chrome_values, nested_values_that_start_alike_stay_distinct)
{
    const char *start = "[100000, 200000, 300000, 400000, 500000, ";
    const char *kept = "[100000,200000,300000,400000,500000,";
    expect_args(format("{'a':%s1],'b':%s12],'c':%s1,2],'d':%s1]}", start, start, start, start),
                format("{'a':%s1],'b':%s12],'c':%s1,2],'d':%s1]}", kept, kept, kept, kept), "");
}

Test(chrome_values, nested_values_are_repaired_to_valid_json)
{
    expect_args("{'a':[1,,2 3,],'b':{'c':1 'd':2,}}", "{'a':[1,2,3],'b':{'c':1,'d':2}}",
                "json_repaired (a missing or extra comma) x1\n");
    expect_args("{'a':[NaN,-inf,Infinity,-nan(ind),+1,007,.5,0x10,True,None]}",
                "{'a':['NaN','-Infinity','Infinity','NaN',1,7,0.5,16,true,null]}",
                "json_repaired (a number or word such as NaN) x1\n");
    expect_args("{'a':['C:\\Users\\x','\\ud800','\\ud83d\\ude80']}",
                "{'a':['C:\\\\Users\\\\x','\\ufffd','\\ud83d\\ude80']}",
                "json_repaired (a bad escape in a string) x1\n");
    expect_args("{'a':{'k\t':'\x01'}}", "{'a':{'k\\u0009':'\\u0001'}}",
                "json_repaired (a control character in a string) x1\n");
    expect_args("{'a':['\xFF']}", "{'a':['\xEF\xBF\xBD']}", "");
}

Test(chrome_values, strings_lose_their_escapes)
{
    expect_args("{'\\u006b':'\\/\\u00e9\\u20AC\\uD83D\\uDE80'}", "{'k':'/é€🚀'}", "");
    expect_args("{'a':'\\udc00 \\ud800x \\q \\u12 \\u0x1f'}",
                "{'a':'\xEF\xBF\xBD \xEF\xBF\xBDx \\\\q \\\\u12 \\\\u0x1f'}",
                "json_repaired (a bad escape in a string) x1\n");
}

Test(chrome_values, quotes_that_nobody_escaped_are_kept)
{
    expect_args("{'a':'say 'hi' twice','b':['operator'' _x']}",
                "{'a':'say \\'hi\\' twice','b':['operator\\'\\' _x']}",
                "json_repaired (a quote in a string) x1\n");
}

static int64_t start_of(const char *ts)
{
    return load_json(format("[{'ph':'i','name':'a','ts':%s}]", ts))->start;
}

Test(chrome_values, times_are_exact_in_every_spelling)
{
    cr_expect_eq(start_of("1760000000000102.373"), 1760000000000102373);
    cr_expect_eq(start_of("'1760000000000102.373'"), 1760000000000102373);
    cr_expect_eq(start_of("1.760000000000102373e15"), 1760000000000102373);
    cr_expect_eq(start_of("1760000000000102.373 "), 1760000000000102373);
    cr_expect_eq(start_of("12.5"), 12500);
    cr_expect_eq(start_of("0.0005"), 1);
    cr_expect_eq(start_of("0.00049999999999"), 0);
    cr_expect_eq(start_of("999.9999999999999"), 1000000);
    cr_expect_eq(start_of("-3.0015"), -3002);
}

Test(chrome_values, rounding_never_pushes_a_child_past_its_parent)
{
    spf_trace *trace = load_json("[{'ph':'X','name':'a','ts':1.0000,'dur':1.0011},"
                                 "{'ph':'X','name':'b','ts':1.0005,'dur':1.0006}]");
    expect_text(dump_spans(trace), "1000 1001 1 d0 0/0 a\n1001 1000 1000 d1 0/0 b\n");
}

Test(chrome_values, ever_new_keys_are_all_kept)
{
    spf_buffer text = {0};
    for (int i = 0; i < 3000; i++)
        spf_buffer_printf(&text, "{'ph':'i','ts':%d,'args':{'k%d':%d,'ts':1}}\n", i, i, i);
    spf_trace *trace = load_json(text.data);
    for (int i = 0; i < 3000; i++)
        expect_text(args_of_span(trace, (uint64_t)i), format("{'k%d':%d,'ts':1}", i, i));
    spf_buffer_free(&text);
}
