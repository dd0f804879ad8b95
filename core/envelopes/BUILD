package(default_visibility = ["//visibility:public"])

cc_library(
    name = "envelopes",
    srcs = [
        "envelope.cc",
        "hpke.cc",
        "hpke_schedule.cc",
        "hpke_schedule.h",
        "hpke_suite.cc",
        "kinds.cc",
        "kinds.h",
        "mcbits.cc",
        "standard.cc",
    ],
    hdrs = [
        "envelope.h",
        "hpke_options.h",
        "hpke_suite.h",
    ],
    deps = [
        "//core/base:aead",
        "//core/base:aes_gcm",
        "//core/base:bytes",
        "//core/base:hash",
        "//core/base:secret",
        "//core/base:status",
        "//core/schemes:scheme",
        "//core/simd:keccak",
        "//core/simd:sha2",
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

cc_test(
    name = "hpke_test",
    size = "small",
    srcs = ["hpke_test.cc"],
    deps = [
        ":envelopes",
        "//core/schemes:registry",
        "//core/simd:isa",
        "//tests/support:testing",
        "//tests/support:vectors",
        "@system//:gtest_main",
    ],
)
