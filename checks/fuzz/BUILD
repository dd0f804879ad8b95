# `./dev fuzz` builds these with --config=asan.
package(default_testonly = True)

cc_binary(
    name = "decoding",
    srcs = ["decoding_fuzzer.cc"],
    linkopts = ["-fsanitize=fuzzer"],
    tags = ["manual"],
    deps = [
        "//checks:require",
        "//core/goppa",
        "//core/goppa:naive_decoder",
        "//core/testing",
    ],
)

cc_binary(
    name = "parsers",
    srcs = [
        "key_parsers.cc",
        "parsers.h",
        "parsers_fuzzer.cc",
        "request_parsers.cc",
    ],
    linkopts = ["-fsanitize=fuzzer"],
    tags = ["manual"],
    deps = [
        "//checks:require",
        "//cli/io:text_forms",
        "//cli/io:user_files",
        "//core/message",
        "//core/mlkem",
        "//core/schemes:registry",
        "//core/testing",
        "//proto:kem_messages",
        "//server/access:policy",
        "//server/calls:messages",
        "//server/keys:key_file",
        "//server/keys:state_file",
        "@system//:absl",
    ],
)
