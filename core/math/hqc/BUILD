package(default_visibility = ["//core:__subpackages__"])

cc_library(
    name = "params",
    hdrs = ["params.h"],
)

cc_library(
    name = "hqc",
    srcs = [
        "kem.cc",
        "keys.cc",
    ],
    hdrs = [
        "kem.h",
        "keys.h",
    ],
    deps = [
        ":params",
        "//core/base:bytes",
        "//core/base:constant_time",
        "//core/base:hash",
        "//core/base:secret",
        "//core/base:stage_timer",
        "//core/math/gf2x",
        "//core/math/hqc/kernels",
        "//core/math/hqc/kernels:tables",
        "//core/simd:keccak",
    ],
)

cc_test(
    name = "hqc_test",
    size = "small",
    srcs = ["hqc_test.cc"],
    deps = [
        ":hqc",
        "//core/math/hqc/kernels:tables",
        "//tests/support:testing",
        "//tests/support:vectors",
        "@system//:gtest_main",
    ],
)
