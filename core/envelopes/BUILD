package(default_visibility = ["//visibility:public"])

cc_library(
    name = "envelopes",
    srcs = [
        "envelope.cc",
        "kinds.cc",
        "kinds.h",
        "mcbits.cc",
        "standard.cc",
    ],
    hdrs = ["envelope.h"],
    deps = [
        "//core/base:aead",
        "//core/base:bytes",
        "//core/base:hash",
        "//core/base:status",
        "//core/schemes:scheme",
        "@system//:absl",
    ],
)

cc_test(
    name = "envelope_test",
    size = "small",
    srcs = ["envelope_test.cc"],
    deps = [
        ":envelopes",
        "//core/base:aead",
        "//core/base:status",
        "//core/schemes:registry",
        "//core/simd:isa",
        "//tests/support:testing",
        "//tests/support:vectors",
        "@system//:gtest_main",
    ],
)
