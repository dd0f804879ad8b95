package(default_visibility = ["//core:__subpackages__"])

cc_library(
    name = "hybrid",
    srcs = [
        "combiner.cc",
        "combiner.h",
        "schemes.cc",
        "x25519.cc",
        "x25519.h",
    ],
    hdrs = ["schemes.h"],
    deps = [
        "//core/base:bytes",
        "//core/base:constant_time",
        "//core/base:hash",
        "//core/base:random",
        "//core/base:secret",
        "//core/base:stage_timer",
        "//core/base:status",
        "//core/math/curve25519",
        "//core/schemes:scheme",
        "//core/schemes/mlkem",
        "//core/simd:keccak",
    ],
)

cc_test(
    name = "schemes_test",
    size = "small",
    srcs = ["schemes_test.cc"],
    deps = [
        ":hybrid",
        "//core/schemes:registry",
        "//tests/support:testing",
        "@system//:gtest_main",
    ],
)
