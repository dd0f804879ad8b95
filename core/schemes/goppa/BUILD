package(default_visibility = ["//core:__subpackages__"])

cc_library(
    name = "goppa",
    srcs = [
        "classic_mceliece.cc",
        "goppa_key.cc",
        "goppa_key.h",
        "mcbits.cc",
        "mceliece_keys.cc",
        "mceliece_keys.h",
        "ntskem.cc",
        "ntskem_keys.cc",
        "ntskem_keys.h",
    ],
    hdrs = ["schemes.h"],
    deps = [
        "//core/base:constant_time",
        "//core/base:hash",
        "//core/base:secret",
        "//core/base:stage_timer",
        "//core/math/goppa",
        "//core/schemes:batch_public_key",
        "//core/schemes:scheme",
        "//core/simd:keccak",
        "//core/simd:narrow",
        "//core/simd:sha2",
        "@system//:absl",
    ],
)

cc_test(
    name = "vectors_test",
    size = "medium",
    srcs = ["vectors_test.cc"],
    deps = [
        ":goppa",
        "//tests/support:testing",
        "//tests/support:vectors",
        "@system//:gtest_main",
    ],
)
