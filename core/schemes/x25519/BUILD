package(default_visibility = [
    "//core:__subpackages__",
    "//loadtest/kernels:__pkg__",
])

cc_library(
    name = "x25519",
    srcs = [
        "bare.cc",
        "dhkem.cc",
        "exchange.h",
        "low_order.h",
        "xwing.cc",
    ],
    hdrs = ["schemes.h"],
    deps = [
        "//core/base:bytes",
        "//core/base:random",
        "//core/base:secret",
        "//core/base:stage_timer",
        "//core/math/curve25519",
        "//core/math/mlkem",
        "//core/schemes:batch_public_key",
        "//core/schemes:scheme",
        "//core/simd:keccak",
        "//core/simd:sha2",
        "@system//:absl",
    ],
)

cc_test(
    name = "schemes_test",
    size = "small",
    srcs = ["schemes_test.cc"],
    deps = [
        ":x25519",
        "//tests/support:testing",
        "//tests/support:vectors",
        "@system//:gtest_main",
        "@system//:sodium",
    ],
)
