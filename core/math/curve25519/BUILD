package(default_visibility = ["//visibility:private"])

cc_library(
    name = "curve25519",
    srcs = ["x25519.cc"],
    hdrs = ["x25519.h"],
    visibility = ["//core:__subpackages__"],
    deps = [
        "//core/base:bytes",
        "//core/base:constant_time",
        "//core/base:secret",
        "//core/base:stage_timer",
        "//core/math/curve25519/kernels",
        "//core/math/curve25519/kernels:tables",
        "//core/simd:dispatch",
        "@system//:sodium",
    ],
)

cc_test(
    name = "x25519_test",
    size = "small",
    srcs = ["x25519_test.cc"],
    deps = [
        ":curve25519",
        "//core/math/curve25519/kernels:tables",
        "//tests/support:testing",
        "@system//:gtest_main",
        "@system//:sodium",
    ],
)
